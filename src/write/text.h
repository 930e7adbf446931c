/* Prints a document's XML, with a mark for each entry. */
#ifndef VTKP_WRITE_TEXT_H
#define VTKP_WRITE_TEXT_H

#include "write/document.h"

/* A file's text is a head, which has the field data, then each piece, and a tail that ends the
 * dataset's element. */
void vtkp_print_head(struct vtkp_xml *xml, const struct vtkp_document *document,
                     const int64_t whole[6], bool needs_new_version);
void vtkp_print_piece(struct vtkp_xml *xml, const struct vtkp_document *document);
void vtkp_print_tail(struct vtkp_xml *xml, const struct vtkp_document *document);

#endif
