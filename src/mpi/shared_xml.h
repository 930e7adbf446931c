/* One XML file with a Piece for each rank of a group. */
#ifndef VTKP_MPI_SHARED_XML_H
#define VTKP_MPI_SHARED_XML_H

#include "mpi/shared_file.h"
#include "write/document.h"

/* This comes before the document is prepared, and is not collective. */
int vtkp_adapt_to_shared_xml(const struct vtkp_group *group, struct vtkp_document *document);

/* Leaves the file to be finished. `path` is absolute. */
int vtkp_write_shared_xml(const struct vtkp_group *group, struct vtkp_document *document,
                          struct vtkp_shared_file *file, const char *path);

#endif
