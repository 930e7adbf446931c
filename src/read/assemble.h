/* Puts an array of the whole dataset together from its pieces. */
#ifndef VTKP_READ_ASSEMBLE_H
#define VTKP_READ_ASSEMBLE_H

#include "read/selection.h"

/* Makes item->tuples known. Like the functions below, it names the array in a failure. */
int vtkp_count_tuples(vtkp_reader *reader, struct vtkp_item *item);

/* Fails unless the files' headers hold all its tuples, so that no memory is taken in vain. */
int vtkp_validate_sizes(vtkp_reader *reader, struct vtkp_item *item);

/* Expands all its values and drops them, which shows any damage and takes little memory. */
int vtkp_expand_item(vtkp_reader *reader, struct vtkp_item *item);

/* Reads a run of a counted item's numbers, which may begin and end within a tuple. */
int vtkp_read_item_values(vtkp_reader *reader, struct vtkp_item *item, int64_t first, int64_t count,
                          void *memory);

/* Fills a destination that has been checked. Unlike the other functions, it does not name the array
 * in a failure. */
int vtkp_read_selection(vtkp_reader *reader, const struct vtkp_selection *selection);

/* Reads all its tuples into packed memory that the view owns. Each string ends in a NUL. */
int vtkp_read_whole(const struct vtkp_call *call, vtkp_reader *reader, struct vtkp_item *item,
                    int type, struct vtkp_view *view);

#endif
