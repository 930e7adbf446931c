/* The public questions about an open file. */
#include <math.h>
#include <stdio.h>

#include "read/assemble.h"
#include "read/catalog.h"
#include "read/share.h"

static int refuse_fact(const vtkp_reader *reader, int fact, int64_t index)
{
    return VTKP_REFUSE(&reader->context->error,
                       "%s: no fact %d with index %" PRId64 " for this call", reader->file->name,
                       fact, index);
}

static int measure(const struct vtkp_xml_file *file, const struct vtkp_node *array, int64_t sums[2])
{
    int64_t length = 0, blocks = 0;
    if (array)
        VTKP_TRY(vtkp_measure_stored(file, array, &length, &blocks));
    sums[0] += length;
    sums[1] += blocks;
    return VTKP_OK;
}

/* The stored bytes and the blocks, over all pieces. */
static int measure_item(const vtkp_reader *reader, const struct vtkp_item *item, int64_t sums[2])
{
    if (item->span == VTKP_OF_NOTHING)
        return measure(item->file, item->declared, sums);
    for (int64_t i = 0; i < vtkp_piece_total(reader); i++) {
        const struct vtkp_piece *piece = vtkp_piece_at(reader, i);
        if (piece->points > 0)
            VTKP_TRY(vtkp_blame_piece(
                reader, piece,
                measure(piece->file, vtkp_find_in_piece(reader, item, piece), sums)));
    }
    return VTKP_OK;
}

static int array_int(vtkp_reader *reader, int fact, int64_t index, int64_t *value)
{
    VTKP_TRY(vtkp_check_item(reader, index));
    struct vtkp_item *item = vtkp_item_at(reader, index);
    int64_t sums[2] = { 0, 0 };
    if (fact == VTKP_QUERY_ARRAY_TUPLES)
        VTKP_TRY(vtkp_count_tuples(reader, item));
    if (fact == VTKP_QUERY_ARRAY_STORED_BYTES || fact == VTKP_QUERY_ARRAY_BLOCKS)
        VTKP_TRY(vtkp_blame_item(reader, item, measure_item(reader, item, sums)));
    const int64_t values[] = { item->place, item->type, item->components, item->tuples,
                               item->roles, sums[0],    sums[1] };
    *value = values[fact - VTKP_QUERY_ARRAY_PLACE];
    return VTKP_OK;
}

static int query_int(vtkp_reader *reader, int fact, int64_t index, int64_t *value)
{
    const int64_t counts[] = { vtkp_item_total(reader), vtkp_part_total(reader), reader->points,
                               reader->cells };
    if (fact >= VTKP_QUERY_ARRAY_PLACE && fact <= VTKP_QUERY_ARRAY_BLOCKS)
        return array_int(reader, fact, index, value);
    if (fact == VTKP_QUERY_PART_DEPTH) {
        VTKP_TRY(vtkp_check_part(reader, index));
        *value = vtkp_part_at(reader, index)->depth;
    } else if (fact >= VTKP_QUERY_ARRAY_COUNT && fact <= VTKP_QUERY_CELL_COUNT) {
        *value = counts[fact - VTKP_QUERY_ARRAY_COUNT];
    } else if (fact == VTKP_QUERY_EXTENT && index >= 0 && index < 6 && reader->kind &&
               reader->kind->flags & VTKP_HAS_EXTENT) {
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
               ? vtkp_recorded_loss(reader, vtkp_item_at(reader, array))
               : (struct vtkp_rounding){ .mode = 0 };
}

double vtkp_query_real(vtkp_reader *reader, int fact, int64_t index)
{
    if (!reader)
        return (double)NAN;
    if (fact == VTKP_QUERY_PART_TIME)
        return vtkp_check_part(reader, index) == VTKP_OK ? vtkp_part_at(reader, index)->time
                                                         : (double)NAN;
    if (fact == VTKP_QUERY_ARRAY_ERROR_BOUND || fact == VTKP_QUERY_ARRAY_MAX_ERROR) {
        struct vtkp_rounding rounding = recorded_rounding(reader, index);
        if (fact == VTKP_QUERY_ARRAY_ERROR_BOUND)
            return rounding.mode ? rounding.bound : (double)NAN;
        return rounding.mode && rounding.mode != VTKP_OPT_KEEP_BITS ? rounding.max_error
                                                                    : (double)NAN;
    }
    const double *lists[] = { reader->origin, reader->spacing, reader->direction };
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
            ->codec->name;
    case VTKP_QUERY_ARRAY_NAME:
        return vtkp_check_item(reader, index) == VTKP_OK ? vtkp_item_at(reader, index)->name : NULL;
    case VTKP_QUERY_ARRAY_ERROR_MODE:
        return vtkp_option_info(recorded_rounding(reader, index).mode, VTKP_OPTION_NAME);
    case VTKP_QUERY_PART_NAME:
        return vtkp_check_part(reader, index) == VTKP_OK
                   ? vtkp_attribute(vtkp_part_at(reader, index)->node, "name")
                   : NULL;
    case VTKP_QUERY_PART_FILE:
        return vtkp_check_part(reader, index) == VTKP_OK ? vtkp_part_at(reader, index)->path : NULL;
    default:
        refuse_fact(reader, fact, index);
        return NULL;
    }
}

const char *vtkp_query_component_name(vtkp_reader *reader, int64_t array, int component)
{
    char attribute[32];
    if (!reader || vtkp_check_item(reader, array) != VTKP_OK)
        return NULL;
    (void)snprintf(attribute, sizeof attribute, "ComponentName%d", component);
    return vtkp_attribute(vtkp_item_at(reader, array)->declared, attribute);
}
