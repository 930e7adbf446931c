/* The shapes that a document's arrays have in VTKHDF. Writing that needs HDF5, but estimating its
 * size does not. */
#ifndef VTKP_WRITE_SHAPES_H
#define VTKP_WRITE_SHAPES_H

#include "block/chunks.h"
#include "write/document.h"

/* Sets the axes of an image's array, slowest first. VTK wants none for a flat end. */
void vtkp_shape_of_image(const int64_t dims[3], int place, struct vtkp_shape *shape);

/* Cuts the entries into chunks. This comes before the document is prepared. */
int vtkp_chunk_document(struct vtkp_document *document);

#endif
