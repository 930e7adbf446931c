/* What the pieces of a dataset must have in common, as text with a line for each thing. */
#ifndef VTKP_WRITE_LIKENESS_H
#define VTKP_WRITE_LIKENESS_H

#include "write/document.h"

/* Counts the entries that all pieces have alike. They come after the field data and before the
 * cells, whose types and parts may differ from piece to piece. */
int64_t vtkp_common_entries(const vtkp_dataset *dataset);

/* `box` is NULL, or the extent of a box of AMR, whose origin and spacing are its own affair. */
void vtkp_describe_piece(struct vtkp_buffer *text, const struct vtkp_document *document,
                         const int64_t *box);

/* Fails with the first line that differs. For the message, `other` names who has the description
 * `wanted`, such as "rank 0", and `all` names those who must agree, such as "ranks". */
int vtkp_compare_descriptions(const char *own, const char *wanted, const char *other,
                              const char *all, struct vtkp_error *error);

#endif
