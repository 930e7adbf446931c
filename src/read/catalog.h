/* The arrays of the whole dataset, and where each piece keeps its part of one. */
#ifndef VTKP_READ_CATALOG_H
#define VTKP_READ_CATALOG_H

#include "read/reader.h"

int vtkp_list_items(vtkp_reader *reader);

/* The element that holds a list of a piece's cells, or NULL. */
const struct vtkp_node *vtkp_cells_element(const vtkp_reader *reader,
                                           const struct vtkp_piece *piece, int list);

/* NULL if the piece lacks it. */
const struct vtkp_node *vtkp_find_in_piece(const vtkp_reader *reader, const struct vtkp_item *item,
                                           const struct vtkp_piece *piece);

/* Below version 2.0, VTK takes ghost levels for ghost flags. */
bool vtkp_is_ghost_levels(const struct vtkp_xml_file *file, const struct vtkp_node *array);

/* Puts the file and the array before the message. */
int vtkp_blame_item(const vtkp_reader *reader, const struct vtkp_item *item, int status);

/* Of the piece with the largest error, since ranks that write alone may differ in their ranges. */
struct vtkp_rounding vtkp_recorded_loss(const vtkp_reader *reader, const struct vtkp_item *item);

#endif
