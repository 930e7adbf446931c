/* The small datasets that say where steps, partitions and boxes lie. Each is read whole, once. */
#ifndef VTKP_HDF5_READ_TABLES_H
#define VTKP_HDF5_READ_TABLES_H

#include "hdf5/read/dataset.h"

/* Gives a table that must be there. */
struct vtkp_h5_dataset *vtkp_h5_table(struct vtkp_h5_session *session, const char *group,
                                      const char *name);

/* Both give 0 if the table is NULL. A count must not be negative, and must be small enough to be
 * added to others. An index must fit 32 bits. */
int64_t vtkp_h5_count_at(struct vtkp_h5_session *session, struct vtkp_h5_dataset *table,
                         int64_t row, int column);
int64_t vtkp_h5_index_at(struct vtkp_h5_session *session, struct vtkp_h5_dataset *table,
                         int64_t row, int column);

/* Reads a table of at least `count` rows as reals. They last until the session ends. */
const double *vtkp_h5_reals(struct vtkp_h5_session *session, struct vtkp_h5_dataset *table,
                            int64_t count);

#endif
