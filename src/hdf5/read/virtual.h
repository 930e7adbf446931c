/* Follows virtual datasets to their sources, so that our threads can expand those chunks. */
#ifndef VTKP_HDF5_READ_VIRTUAL_H
#define VTKP_HDF5_READ_VIRTUAL_H

#include "hdf5/read/slab.h"

struct vtkp_h5_visitor {
    void (*visit)(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab, void *state);
    void *state;
    int64_t visits;
};

/* Visits the slabs of the sources that together cover `slab`, which must not be empty. Where they
 * overlap, the later one counts. A virtual dataset is visited itself only if its mappings are not
 * boxes of whole tuples, or leave a gap. */
void vtkp_h5_visit_sources(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                           struct vtkp_h5_visitor *visitor);

/* Call this before HDF5 reads a dataset. It fails for a missing source, where HDF5 would give
 * zeros, and for sources that form a circle. Returns the bytes that the sources take in their
 * files. */
int64_t vtkp_h5_check_sources(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset);

#endif
