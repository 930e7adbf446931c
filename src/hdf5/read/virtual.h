/* Follows virtual datasets to those that have the values, so that their chunks are ours to expand.
 */
#ifndef VTKP_HDF5_READ_VIRTUAL_H
#define VTKP_HDF5_READ_VIRTUAL_H

#include "hdf5/read/slab.h"

struct vtkp_h5_visitor {
    void (*visit)(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab, void *state);
    void *state;
    int64_t visits;
};

/* Visits slabs that together cover one that is not empty; where they overlap, the later counts. A
 * virtual dataset is visited itself only if its mappings are no boxes of whole tuples, or leave a
 * gap. */
void vtkp_h5_visit_sources(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                           struct vtkp_h5_visitor *visitor);

/* Before HDF5 reads a dataset, this fails for a source that is missing, where HDF5 would give
 * zeros, and for sources that form a circle. Returns the bytes that they have in their files. */
int64_t vtkp_h5_check_sources(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset);

#endif
