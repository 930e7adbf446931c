/* One XML file with the pieces of all ranks of a group. */
#ifndef VTKP_MPI_SHARED_XML_H
#define VTKP_MPI_SHARED_XML_H

#include "mpi/shared_file.h"
#include "write/bundle.h"

/* Each rank gives one or more consecutive leaves of its prepared bundle. The file is left closed,
 * to be finished. `path` is absolute. */
int vtkp_write_shared_xml(const struct vtkp_group *group, const struct vtkp_bundle *bundle,
                          int64_t first_leaf, int64_t leaf_count, struct vtkp_shared_file *file,
                          const char *path);

#endif
