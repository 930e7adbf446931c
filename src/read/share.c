#include "read/share.h"

#include "read/catalog.h"
#include "read/cells.h"
#include "read/faces.h"
#include "read/pieces.h"
#include "read/queue.h"
#include "read/tiles.h"

/* These three turn the bytes of an array into numbers, and return their type. */
static int unpack_bits(const struct vtkp_buffer *bytes, int64_t count, struct vtkp_buffer *numbers)
{
    uint8_t *bits = vtkp_buffer_reserve(numbers, (size_t)count);
    for (int64_t i = 0; bits && i < count; i++)
        bits[numbers->size++] = bytes->bytes[i / 8] >> (7 - i % 8) & 1;
    return VTKP_UINT8;
}

static int flag_ghosts(const struct vtkp_buffer *levels, struct vtkp_buffer *numbers)
{
    uint8_t *flags = vtkp_buffer_reserve(numbers, levels->size);
    for (size_t i = 0; flags && i < levels->size; i++)
        flags[numbers->size++] = levels->bytes[i] != 0;
    return VTKP_UINT8;
}

static int split_strings(const struct vtkp_buffer *bytes, struct vtkp_buffer *text,
                         struct vtkp_buffer *numbers)
{
    int64_t before = text ? (int64_t)text->size : 0, start = before;
    for (size_t at = 0; at < bytes->size; at++)
        if (bytes->bytes[at] == '\0') {
            vtkp_append(numbers, &start, sizeof start);
            start = before + (int64_t)at + 1;
        }
    if (text)
        vtkp_append(text, bytes->bytes, bytes->size);
    numbers->has_failed |= text && text->has_failed;
    return VTKP_INT64;
}

static int convert_to_numbers(const struct vtkp_call *call, struct vtkp_buffer *text,
                              struct vtkp_stored *stored)
{
    struct vtkp_buffer bytes = { .allocator = call->allocator }, numbers = bytes;
    int64_t stated_size = stored->stated_size;
    int status = vtkp_read_stored(call, stored, &bytes);
    if (status == VTKP_OK) {
        int type = stored->type == VTKP_STRING ? split_strings(&bytes, text, &numbers)
                   : stored->type == VTKP_BIT  ? unpack_bits(&bytes, stored->values, &numbers)
                                               : flag_ghosts(&bytes, &numbers);
        status = vtkp_replace_stored(call, stored, type, &numbers);
        stored->stated_size = stated_size;
    }
    vtkp_buffer_free(&bytes);
    return status;
}

/* Reads a whole array into memory. A flattened array needs this, since its tiles are no boxes of
 * the piece's grid. */
static int hold_values(const struct vtkp_call *call, struct vtkp_stored *stored)
{
    struct vtkp_buffer values = { .allocator = call->allocator };
    int status = vtkp_read_stored(call, stored, &values);
    if (status == VTKP_OK)
        status = vtkp_replace_stored(call, stored, stored->type, &values);
    vtkp_buffer_free(&values);
    return status;
}

static int open_numbers(const struct vtkp_call *call, const struct vtkp_share *share,
                        struct vtkp_piece *piece, struct vtkp_stored *stored)
{
    const struct vtkp_item *item = share->item;
    if (item->domain == VTKP_OF_FACES)
        return vtkp_open_faces(call, piece, stored);
    const struct vtkp_declaration *array = vtkp_find_in_piece(item, piece);
    if (!array || array->fault)
        return VTKP_DAMAGED(call, "%s", array ? array->fault : "it is missing");
    if (array->components != item->components ||
        (array->type == VTKP_STRING) != (item->type == VTKP_STRING))
        return VTKP_DAMAGED(
            call, "it has %" PRId64 " components of type %s here, but %d of %s in the whole",
            array->components, vtkp_type_name(array->type), item->components,
            vtkp_type_name(item->type));
    VTKP_TRY(vtkp_open_declared(call, piece, array, stored));
    if (vtkp_tiling_of(stored) && vtkp_tiling_of(stored)->is_flattened)
        return hold_values(call, stored);
    if (!vtkp_is_type(stored->type) || array->holds_ghost_levels)
        return convert_to_numbers(call, share->text, stored);
    return item->domain == VTKP_OF_IDS && piece->file->kind->cell_lists == 1
               ? vtkp_modernise_hexahedra(call, piece, stored)
               : VTKP_OK;
}

/* GridFormat writes no coordinate for a flat axis, which is then taken to lie at 0. */
static int place_at_zero(const struct vtkp_call *call, struct vtkp_stored *stored)
{
    struct vtkp_buffer zero = { .allocator = call->allocator };
    vtkp_append(&zero, &(uint8_t){ 0 }, 1);
    return vtkp_replace_stored(call, stored, VTKP_UINT8, &zero);
}

int vtkp_open_share(const struct vtkp_call *call, const struct vtkp_share *share,
                    struct vtkp_piece *piece, struct vtkp_stored *stored)
{
    int64_t tuples = vtkp_share_tuples(share->item, piece), values;
    VTKP_TRY(open_numbers(call, share, piece, stored));
    if (share->item->domain == VTKP_OF_AXIS && tuples == 1 && stored->values == 0 &&
        stored->stated_size == 0)
        return place_at_zero(call, stored);
    return vtkp_need_values(
        call, stored, vtkp_multiply(tuples, share->item->components, &values) ? values : INT64_MAX);
}

int vtkp_count_share(const struct vtkp_call *call, const struct vtkp_share *share,
                     struct vtkp_piece *piece)
{
    struct vtkp_item *item = share->item;
    if (item->domain == VTKP_OF_IDS || item->domain == VTKP_OF_OFFSETS)
        return vtkp_count_ids(call, piece, item->list);
    if (item->domain == VTKP_OF_FACES)
        return vtkp_count_faces(call, piece);
    struct vtkp_stored stored = { 0 };
    int status = open_numbers(call, share, piece, &stored);
    /* Nothing but the header tells the length here, so that must be right. */
    if (status == VTKP_OK && stored.stated_size > 0)
        status = vtkp_need_values(call, &stored, INT64_MAX);
    if (status == VTKP_OK)
        item->tuples = stored.values / item->components;
    vtkp_close_stored(call, &stored);
    return status;
}

int64_t vtkp_share_tuples(const struct vtkp_item *item, const struct vtkp_piece *piece)
{
    const int64_t counts[] = {
        [VTKP_OF_POINTS] = piece->points,
        [VTKP_OF_CELLS] = piece->cells,
        [VTKP_OF_FIELD] = item->tuples,
        [VTKP_OF_AXIS] =
            piece->points > 0 ? vtkp_points_along(piece->part->extent, item->list % 3) : 0,
        [VTKP_OF_IDS] = piece->ids[item->list],
        [VTKP_OF_OFFSETS] = piece->part->list_cells[item->list],
        [VTKP_OF_TYPES] = piece->cells,
        [VTKP_OF_FACES] = piece->face_values,
    };
    return counts[item->domain];
}
