/* Prints a document's XML, with a mark for each entry. */
#ifndef VTKP_WRITE_TEXT_H
#define VTKP_WRITE_TEXT_H

#include "write/document.h"

/* Prints all up to the end of the dataset's element. */
int vtkp_print_document(struct vtkp_document *document);

/* These print its two parts, for a file with the pieces of many ranks. The head has the field data.
 */
void vtkp_print_head(struct vtkp_document *document, const int64_t whole[6]);
void vtkp_print_piece(struct vtkp_document *document);

#endif
