/* The arrays of the whole dataset, and where each piece keeps its share of one. */
#ifndef VTKP_READ_CATALOG_H
#define VTKP_READ_CATALOG_H

#include "read/reader.h"

/* Fills the reader's items from what its pieces, or its index, declare. */
int vtkp_list_items(vtkp_reader *reader);

/* Fails unless there is such an array. */
int vtkp_check_item(const vtkp_reader *reader, int64_t array);

/* Returns NULL if the dataset lacks that array. */
struct vtkp_item *vtkp_item_called(const vtkp_reader *reader, int place, const char *name);

/* Returns NULL if the piece lacks the array. */
const struct vtkp_declaration *vtkp_find_in_piece(const struct vtkp_item *item,
                                                  const struct vtkp_piece *piece);

/* Tells whether all its values are those of the step before, as a static mesh's are. */
bool vtkp_is_repeated(const struct vtkp_item *item);

/* Puts the names of the file and the array before the message. */
int vtkp_blame_item(const vtkp_reader *reader, const struct vtkp_item *item, int status);

/* Gives the largest error that a piece records, since ranks may differ in their ranges. */
struct vtkp_rounding vtkp_recorded_loss(const struct vtkp_item *item);

#endif
