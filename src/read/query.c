/* The public questions about an open file. */
#include <math.h>

#include "read/assemble.h"
#include "read/catalog.h"
#include "read/pieces.h"

static int refuse_fact(const vtkp_reader *reader, int fact, int64_t index)
{
    return VTKP_REFUSE(&reader->context->error,
                       "%s: no fact %d with index %" PRId64 " for this call", reader->file->name,
                       fact, index);
}

/* Adds up the stored bytes and the blocks over all pieces. */
static int measure_item(const vtkp_reader *reader, struct vtkp_item *item)
{
    if (item->is_measured)
        return VTKP_OK;
    item->stored_bytes = item->blocks = 0;
    const struct vtkp_call call = vtkp_call_of(reader->context);
    for (int64_t i = 0; i < item->piece_count; i++) {
        const struct vtkp_piece *piece = item->pieces + i;
        const struct vtkp_declaration *array = vtkp_find_in_piece(item, piece);
        if (!array || (piece->points == 0 && item->domain != VTKP_OF_FIELD))
            continue;
        struct vtkp_stored stored;
        int status = vtkp_open_array(&call, piece->file, array->handle, true, &stored);
        item->stored_bytes += stored.length;
        item->blocks += stored.blocks;
        int64_t steps = stored.block_starts ? stored.blocks : 0;
        vtkp_close_stored(&call, &stored);
        VTKP_TRY(vtkp_spend(reader->budget, steps, VTKP_PRICE_OF_STEP, call.error));
        VTKP_TRY(vtkp_blame_piece(call.error, piece, status));
    }
    item->is_measured = true;
    return VTKP_OK;
}

static int array_int(vtkp_reader *reader, int fact, int64_t index, int64_t *value)
{
    VTKP_TRY(vtkp_check_item(reader, index));
    struct vtkp_item *item = vtkp_item_at(reader, index);
    if (fact == VTKP_QUERY_ARRAY_TUPLES)
        VTKP_TRY(vtkp_count_tuples(reader, item));
    if (fact == VTKP_QUERY_ARRAY_STORED_BYTES || fact == VTKP_QUERY_ARRAY_BLOCKS)
        VTKP_TRY(vtkp_blame_item(reader, item, measure_item(reader, item)));
    const int64_t values[] = { item->place,           item->type,
                               item->components,      item->tuples,
                               item->declared->roles, item->stored_bytes,
                               item->blocks };
    *value = values[fact - VTKP_QUERY_ARRAY_PLACE];
    return VTKP_OK;
}

static int query_int(vtkp_reader *reader, int fact, int64_t index, int64_t *value)
{
    const int64_t counts[] = { vtkp_item_total(reader), reader->part_count, reader->points,
                               reader->cells };
    if (fact >= VTKP_QUERY_ARRAY_PLACE && fact <= VTKP_QUERY_ARRAY_BLOCKS)
        return array_int(reader, fact, index, value);
    if (fact == VTKP_QUERY_PART_DEPTH) {
        VTKP_TRY(vtkp_check_part(reader, index));
        *value = reader->parts[index].depth;
    } else if (fact >= VTKP_QUERY_ARRAY_COUNT && fact <= VTKP_QUERY_CELL_COUNT) {
        *value = counts[fact - VTKP_QUERY_ARRAY_COUNT];
    } else if (fact == VTKP_QUERY_EXTENT && index >= 0 && index < 6 && vtkp_is_structured(reader)) {
        *value = reader->whole[index];
    } else {
        return refuse_fact(reader, fact, index);
    }
    return VTKP_OK;
}

int64_t vtkp_query_int(vtkp_reader *reader, int fact, int64_t index)
{
    int64_t value = VTKP_NO_ANSWER;
    return reader && query_int(reader, fact, index, &value) == VTKP_OK ? value : VTKP_NO_ANSWER;
}

static struct vtkp_rounding recorded_rounding(const vtkp_reader *reader, int64_t array)
{
    return vtkp_check_item(reader, array) == VTKP_OK
               ? vtkp_recorded_loss(vtkp_item_at(reader, array))
               : (struct vtkp_rounding){ .mode = 0 };
}

double vtkp_query_real(vtkp_reader *reader, int fact, int64_t index)
{
    if (!reader)
        return (double)NAN;
    if (fact == VTKP_QUERY_PART_TIME)
        return vtkp_check_part(reader, index) == VTKP_OK ? reader->parts[index].time : (double)NAN;
    if (fact == VTKP_QUERY_ARRAY_ERROR_BOUND || fact == VTKP_QUERY_ARRAY_MAX_ERROR) {
        struct vtkp_rounding rounding = recorded_rounding(reader, index);
        if (fact == VTKP_QUERY_ARRAY_ERROR_BOUND)
            return rounding.mode ? rounding.bound : (double)NAN;
        return rounding.mode && rounding.mode != VTKP_OPT_KEEP_BITS ? rounding.max_error
                                                                    : (double)NAN;
    }
    const double *lists[] = { reader->file->origin, reader->file->spacing,
                              reader->file->direction };
    if (fact >= VTKP_QUERY_ORIGIN && fact <= VTKP_QUERY_DIRECTION && index >= 0 &&
        index < (fact == VTKP_QUERY_DIRECTION ? 9 : 3) && reader->kind &&
        reader->kind->flags & VTKP_HAS_SPACING)
        return lists[fact - VTKP_QUERY_ORIGIN][index];
    refuse_fact(reader, fact, index);
    return (double)NAN;
}

const char *vtkp_query_text(vtkp_reader *reader, int fact, int64_t index)
{
    if (!reader)
        return NULL;
    switch (fact) {
    case VTKP_QUERY_KIND:
        return reader->kind                      ? reader->kind->name
               : reader->form == VTKP_MULTIBLOCK ? "vtkMultiBlockDataSet"
                                                 : "Collection";
    case VTKP_QUERY_COMPRESSOR:
        return (vtkp_piece_total(reader) > 0 ? vtkp_piece_at(reader, 0)->file : reader->file)
            ->compressor;
    case VTKP_QUERY_ARRAY_NAME:
        return vtkp_check_item(reader, index) == VTKP_OK ? vtkp_item_at(reader, index)->name : NULL;
    case VTKP_QUERY_ARRAY_ERROR_MODE:
        return vtkp_option_info(recorded_rounding(reader, index).mode, VTKP_OPTION_NAME);
    case VTKP_QUERY_PART_NAME:
        return vtkp_check_part(reader, index) == VTKP_OK ? reader->parts[index].name : NULL;
    case VTKP_QUERY_PART_FILE:
        return vtkp_check_part(reader, index) == VTKP_OK ? reader->parts[index].path : NULL;
    default:
        refuse_fact(reader, fact, index);
        return NULL;
    }
}

const char *vtkp_query_component_name(vtkp_reader *reader, int64_t array, int component)
{
    if (!reader || vtkp_check_item(reader, array) != VTKP_OK)
        return NULL;
    const struct vtkp_map_entry *name =
        vtkp_map_find(&vtkp_item_at(reader, array)->declared->component_names, component, "");
    return name ? name->value : NULL;
}
