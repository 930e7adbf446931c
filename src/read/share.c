#include "read/share.h"

#include "read/catalog.h"
#include "read/cells.h"
#include "read/expand.h"
#include "read/pieces.h"

static int unpack_bits(struct vtkp_stored *stored, struct vtkp_buffer *bytes,
                       struct vtkp_buffer *made)
{
    VTKP_TRY(vtkp_expand_all(stored, bytes));
    uint8_t *bits = vtkp_buffer_room(made, (size_t)stored->values);
    for (int64_t i = 0; bits && i < stored->values; i++)
        bits[made->size++] = bytes->bytes[i / 8] >> (7 - i % 8) & 1;
    return vtkp_replace_stored(stored, VTKP_UINT8, made);
}

static int flag_ghosts(struct vtkp_stored *stored, struct vtkp_buffer *made)
{
    VTKP_TRY(vtkp_expand_all(stored, made));
    for (size_t i = 0; i < made->size; i++)
        made->bytes[i] = made->bytes[i] != 0;
    return vtkp_replace_stored(stored, VTKP_UINT8, made);
}

static int split_strings(struct vtkp_stored *stored, struct vtkp_buffer *text,
                         struct vtkp_buffer *bytes, struct vtkp_buffer *made)
{
    VTKP_TRY(vtkp_expand_all(stored, bytes));
    for (size_t at = 0, start = 0; at < bytes->size; at++)
        if (bytes->bytes[at] == '\0') {
            vtkp_append(made, &(int64_t){ (int64_t)((text ? text->size : 0) + start) },
                        sizeof(int64_t));
            start = at + 1;
        }
    if (text) {
        vtkp_append(text, bytes->bytes, bytes->size);
        VTKP_TRY(vtkp_buffer_status(text, &stored->context->error));
    }
    return vtkp_replace_stored(stored, VTKP_INT64, made);
}

static int check_shape(const struct vtkp_item *item, const struct vtkp_node *array,
                       const struct vtkp_stored *stored)
{
    struct vtkp_error *error = &stored->context->error;
    int64_t components = 1;
    if (item->span < VTKP_OF_IDS)
        VTKP_TRY(vtkp_get_count(array, "NumberOfComponents", &components, error));
    if (VTKP_MAX(components, 1) != item->components ||
        (stored->type == VTKP_STRING) != (item->type == VTKP_STRING))
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "it has %" PRId64 " components of type %s here, but %d of %s in the whole",
                         components, vtkp_type_name(stored->type), item->components,
                         vtkp_type_name(item->type));
    return VTKP_OK;
}

static int open_numbers(const vtkp_reader *reader, const struct vtkp_share *share,
                        struct vtkp_buffer buffers[2], struct vtkp_stored *stored)
{
    const struct vtkp_item *item = share->item;
    if (item->span == VTKP_OF_FACES) {
        VTKP_TRY(vtkp_gather_faces(reader, share->piece, share->first_point, buffers));
        return vtkp_replace_stored(stored, VTKP_INT64, buffers);
    }
    const struct vtkp_xml_file *file = share->piece ? share->piece->file : item->file;
    const struct vtkp_node *array =
        share->piece ? vtkp_find_in_piece(reader, item, share->piece) : item->declared;
    if (!array)
        return VTKP_FAIL(&reader->context->error, VTKP_ERROR_DATA, "it is missing");
    VTKP_TRY(vtkp_open_stored(file, array, stored));
    VTKP_TRY(check_shape(item, array, stored));
    if (stored->type == VTKP_STRING)
        return split_strings(stored, share->text, buffers, buffers + 1);
    if (stored->type == VTKP_BIT)
        return unpack_bits(stored, buffers, buffers + 1);
    if (share->piece && vtkp_is_ghost_levels(file, array))
        return flag_ghosts(stored, buffers);
    return share->piece && item->span == VTKP_OF_IDS
               ? vtkp_modernise_hexahedra(reader, share->piece, stored)
               : VTKP_OK;
}

int vtkp_open_share(const vtkp_reader *reader, const struct vtkp_share *share, int64_t tuples,
                    struct vtkp_stored *stored)
{
    const struct vtkp_buffer empty = { .allocator = &reader->context->allocator };
    struct vtkp_buffer buffers[2] = { empty, empty };
    *stored = (struct vtkp_stored){ reader->context, .held = empty };
    int status = open_numbers(reader, share, buffers, stored);
    vtkp_buffer_free(buffers);
    vtkp_buffer_free(buffers + 1);
    int64_t values;
    if (status != VTKP_OK)
        return status;
    return vtkp_need_values(
        stored, vtkp_multiply(tuples, share->item->components, &values) ? values : INT64_MAX);
}

static int count_stored(const vtkp_reader *reader, const struct vtkp_share *share, int64_t *tuples)
{
    struct vtkp_stored stored;
    int status = vtkp_open_share(reader, share, 0, &stored);
    if (status == VTKP_OK)
        *tuples = stored.values / share->item->components;
    vtkp_close_stored(&stored);
    return status;
}

int vtkp_count_share(const vtkp_reader *reader, const struct vtkp_share *share, int64_t *tuples)
{
    const struct vtkp_item *item = share->item;
    struct vtkp_piece *piece = share->piece;
    *tuples = item->tuples;
    if (!piece)
        return *tuples == VTKP_UNKNOWN ? count_stored(reader, share, tuples) : VTKP_OK;
    if (item->span == VTKP_OF_IDS)
        VTKP_TRY(vtkp_count_ids(reader, piece, item->list));
    if (item->span == VTKP_OF_FACES && piece->face_values == VTKP_UNKNOWN)
        VTKP_TRY(count_stored(reader, share, &piece->face_values));
    const int64_t counts[] = {
        [VTKP_OF_POINTS] = piece->points,
        [VTKP_OF_CELLS] = piece->cells,
        [VTKP_OF_AXIS] = piece->points > 0 ? vtkp_points_along(piece->extent, item->list % 3) : 0,
        [VTKP_OF_IDS] = piece->ids[item->list],
        [VTKP_OF_OFFSETS] = piece->list_cells[item->list],
        [VTKP_OF_TYPES] = piece->cells,
        [VTKP_OF_FACES] = piece->face_values,
    };
    *tuples = counts[item->span];
    return VTKP_OK;
}

int vtkp_blame_piece(const vtkp_reader *reader, const struct vtkp_piece *piece, int status)
{
    struct vtkp_error *error = &reader->context->error;
    if (piece && piece->file != reader->file)
        return vtkp_blame(error, status, "%s", piece->file->name);
    if (piece && vtkp_piece_total(reader) > 1)
        return vtkp_blame(error, status, "piece %td", piece - vtkp_piece_at(reader, 0));
    return status;
}
