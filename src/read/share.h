/* One piece's share of an array of the whole, as numbers. */
#ifndef VTKP_READ_SHARE_H
#define VTKP_READ_SHARE_H

#include "read/reader.h"

struct vtkp_share {
    struct vtkp_item *item;
    /* The values of an array of strings are the positions at which they start. Unless this is NULL,
     * the strings themselves are appended to it. */
    struct vtkp_buffer *text;
};

/* Reads what it takes to know the share's length and place: the last offset, the faces, or field
 * data that does not state its length. */
int vtkp_count_share(const struct vtkp_call *call, const struct vtkp_share *share,
                     struct vtkp_piece *piece);

/* The share must have been counted. */
int64_t vtkp_share_tuples(const struct vtkp_item *item, const struct vtkp_piece *piece);

/* Fails unless the file has all its tuples. The caller closes `stored` whatever the status. */
int vtkp_open_share(const struct vtkp_call *call, const struct vtkp_share *share,
                    struct vtkp_piece *piece, struct vtkp_stored *stored);

#endif
