/* One XML file with a Piece for each rank of a team. */
#ifndef VTKP_MPI_SHARED_XML_H
#define VTKP_MPI_SHARED_XML_H

#include "mpi/shared_file.h"
#include "write/document.h"

/* Before the entries are settled. Not collective. */
int vtkp_suit_shared_xml(const struct vtkp_team *team, struct vtkp_document *document);

/* Leaves the file to be finished. `path` is absolute. */
int vtkp_write_shared_xml(const struct vtkp_team *team, struct vtkp_document *document,
                          struct vtkp_shared_file *file, const char *path);

#endif
