/* Tells each rank what the others have of a dataset, and checks that it fits together. */
#ifndef VTKP_MPI_CENSUS_H
#define VTKP_MPI_CENSUS_H

#include "mpi/group.h"
#include "write/bundle.h"

/* Fails unless all ranks would write the same tree with the same options, the leaves of each
 * node have the same arrays, and boxes nest. A rank may have no leaf of a node. It completes the
 * nodes of the outline with what the other ranks have. */
int vtkp_take_census(const struct vtkp_group *group, struct vtkp_bundle *bundle, const char *path);

/* Gives all ranks the extension of their joint dataset, as vtkp_xml_extension() would. `dataset`
 * must not be NULL. Fails if it is a set of pieces and no rank has any. */
enum { VTKP_EXTENSION_CAPACITY = 8 };
int vtkp_agree_on_extension(const struct vtkp_group *group, const vtkp_dataset *dataset,
                            char extension[VTKP_EXTENSION_CAPACITY]);

#endif
