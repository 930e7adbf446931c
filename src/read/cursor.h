/* Reads an array of a piece as integers through a window, so that a walk over cells takes little
 * memory. */
#ifndef VTKP_READ_CURSOR_H
#define VTKP_READ_CURSOR_H

#include "read/reader.h"

/* All zeros is a closed cursor. */
struct vtkp_cursor {
    const struct vtkp_call *call;
    const char *name;
    struct vtkp_stored stored;
    struct vtkp_buffer window;
    bool is_narrow;       /* The window holds Int32, or else Int64. */
    int64_t first, count; /* These are the values in the window. */
    int64_t loaded;       /* This counts the values of all windows so far. */
    struct vtkp_error failure;
};

/* Fails unless the piece has such an array, with at least that many values. */
int vtkp_open_cursor(const struct vtkp_call *call, const struct vtkp_piece *piece, int place,
                     const char *name, int64_t least_values, struct vtkp_cursor *cursor);

/* Closes the cursors. If one has failed to read, returns that failure, as it explains any other.
 * Otherwise returns `status`. */
int vtkp_close_cursors(struct vtkp_cursor *cursors, size_t count, int status);

/* Moves the window to the index, and returns whether it could. */
bool vtkp_move_cursor(struct vtkp_cursor *cursor, int64_t index);

/* The index must lie in the array. A value that cannot be read is -1, and closing reports it. */
VTKP_INLINE int64_t vtkp_integer_at(struct vtkp_cursor *cursor, int64_t index)
{
    if (VTKP_RARELY((uint64_t)(index - cursor->first) >= (uint64_t)cursor->count) &&
        !vtkp_move_cursor(cursor, index))
        return -1;
    const uint8_t *window = cursor->window.bytes;
    return cursor->is_narrow ? VTKP_LOAD_AS(int32_t, window + 4 * (index - cursor->first))
                             : VTKP_LOAD_AS(int64_t, window + 8 * (index - cursor->first));
}

/* Tells whether the indices from `begin` up to `end` lie in the array. */
VTKP_INLINE bool vtkp_is_range(int64_t begin, int64_t end, const struct vtkp_cursor *within)
{
    return begin >= 0 && begin <= end && end <= within->stored.values;
}

#endif
