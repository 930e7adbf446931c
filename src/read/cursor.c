#include "read/cursor.h"

#include "read/pieces.h"
#include "read/queue.h"

enum {
    /* A window is large enough for several threads to fill, and the five that faces need still take
     * little memory. */
    WINDOW_BYTES = 4 << 20,
    /* An array that is loaded this many times over is used out of order, and is held whole. */
    MOST_PASSES = 2,
};

int vtkp_open_cursor(const struct vtkp_call *call, const struct vtkp_piece *piece, int place,
                     const char *name, int64_t least_values, struct vtkp_cursor *cursor)
{
    *cursor = (struct vtkp_cursor){ call, name, .window.allocator = call->allocator };
    const struct vtkp_declaration *array = vtkp_declared(piece->part, place, name);
    if (!array)
        return VTKP_DAMAGED(call, "the array '%s' is missing", name);
    int status = vtkp_open_declared(call, piece, array, &cursor->stored);
    int type = cursor->stored.type;
    if (status == VTKP_OK && !vtkp_is_type(type))
        status =
            VTKP_DAMAGED(call, "it must hold numbers, not be of type %s", vtkp_type_name(type));
    if (status == VTKP_OK)
        status = vtkp_need_values(call, &cursor->stored, least_values);
    cursor->is_narrow = type <= VTKP_INT32;
    vtkp_blame(call->error, status, "'%s'", name);
    return status;
}

bool vtkp_move_cursor(struct vtkp_cursor *cursor, int64_t index)
{
    if (cursor->failure.status != VTKP_OK)
        return false;
    const struct vtkp_stored *stored = &cursor->stored;
    int type = cursor->is_narrow ? VTKP_INT32 : VTKP_INT64, size = vtkp_type_size(type);
    int64_t per_block = VTKP_MAX(stored->block_size / vtkp_type_size(stored->type), 1);
    int64_t step = cursor->loaded >= MOST_PASSES * stored->values
                       ? stored->values
                       : vtkp_divide_up(WINDOW_BYTES / size, per_block) * per_block;
    cursor->first = index / step * step;
    int64_t count = VTKP_MIN(step, stored->values - cursor->first);
    cursor->loaded += count;
    struct vtkp_call call = *cursor->call;
    call.error = &cursor->failure;
    void *window = (uint64_t)(count * size) <= SIZE_MAX
                       ? vtkp_buffer_reuse(&cursor->window, (size_t)(count * size))
                       : NULL;
    int status = window ? vtkp_read_values(&call, stored, cursor->first, count, type, window)
                        : VTKP_OUT_OF_MEMORY(call.error);
    cursor->failure.status = vtkp_blame(call.error, status, "'%s'", cursor->name);
    cursor->count = status == VTKP_OK ? count : 0;
    return status == VTKP_OK;
}

int vtkp_close_cursors(struct vtkp_cursor *cursors, size_t count, int status)
{
    while (count-- > 0) {
        struct vtkp_cursor *cursor = cursors + count;
        if (!cursor->call)
            continue;
        if (cursor->failure.status != VTKP_OK) {
            *cursor->call->error = cursor->failure;
            status = cursor->failure.status;
        }
        vtkp_close_stored(cursor->call, &cursor->stored);
        vtkp_buffer_free(&cursor->window);
    }
    return status;
}
