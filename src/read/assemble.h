/* Puts an array of the whole dataset together from its pieces. */
#ifndef VTKP_READ_ASSEMBLE_H
#define VTKP_READ_ASSEMBLE_H

#include "read/reader.h"

/* All name the array in a failure. */

/* Makes item->tuples known. */
int vtkp_count_tuples(vtkp_reader *reader, struct vtkp_item *item);

/* Fails unless the files' headers hold that many, so that memory for them is not asked for in vain.
 */
int vtkp_vouch_for(vtkp_reader *reader, struct vtkp_item *item);

/* All its tuples, packed in memory that the view owns. Strings are bytes, each ending in a NUL. */
int vtkp_read_whole(vtkp_reader *reader, struct vtkp_item *item, int type, struct vtkp_view *view);

#endif
