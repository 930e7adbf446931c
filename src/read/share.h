/* One piece's share of an array of the whole, as numbers. */
#ifndef VTKP_READ_SHARE_H
#define VTKP_READ_SHARE_H

#include "read/reader.h"
#include "read/stored.h"

struct vtkp_share {
    const struct vtkp_item *item;
    struct vtkp_piece *piece; /* NULL for field data */
    int64_t first_point;      /* of the piece, within the whole */
    /* Strings are appended here, and the values are where each starts, as Int64. */
    struct vtkp_buffer *text;
};

/* May read data, for cells and for field data that does not state its length. */
int vtkp_count_share(const vtkp_reader *reader, const struct vtkp_share *share, int64_t *tuples);

/* Fails unless the file has all its `tuples`. Close it whatever the status. */
int vtkp_open_share(const vtkp_reader *reader, const struct vtkp_share *share, int64_t tuples,
                    struct vtkp_stored *stored);

/* Names the piece, unless it is the only one. */
int vtkp_blame_piece(const vtkp_reader *reader, const struct vtkp_piece *piece, int status);

#endif
