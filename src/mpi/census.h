/* Tells each rank what the others have of a dataset, and checks that it fits together. */
#ifndef VTKP_MPI_CENSUS_H
#define VTKP_MPI_CENSUS_H

#include "mpi/group.h"
#include "write/bundle.h"

/* Fails unless all ranks would write the same tree with the same options, the leaves of each
 * node have the same arrays, and boxes nest. A rank may have no leaf of a node. It completes the
 * nodes of the outline with what the other ranks have. */
int vtkp_take_census(const struct vtkp_group *group, struct vtkp_bundle *bundle, const char *path);

/* Gives vtkp_xml_extension() of the dataset of all ranks, which must not be NULL. Fails if it is
 * pieces, and no rank has one. */
enum { VTKP_EXTENSION_CAPACITY = 8 };
int vtkp_agree_on_extension(const struct vtkp_group *group, const vtkp_dataset *dataset,
                            char extension[VTKP_EXTENSION_CAPACITY]);

#endif
