/* Puts an array of the whole dataset together from its pieces. */
#ifndef VTKP_READ_ASSEMBLE_H
#define VTKP_READ_ASSEMBLE_H

#include "read/reader.h"

/* Makes item->tuples known. Like the functions below, it names the array in a failure. */
int vtkp_count_tuples(vtkp_reader *reader, struct vtkp_item *item);

/* Fails unless the files' headers hold all its tuples, so that no memory is taken in vain. */
int vtkp_validate_sizes(vtkp_reader *reader, struct vtkp_item *item);

/* Reads all its tuples into packed memory that the view owns. Each string ends in a NUL. */
int vtkp_read_whole(vtkp_reader *reader, struct vtkp_item *item, int type, struct vtkp_view *view);

#endif
