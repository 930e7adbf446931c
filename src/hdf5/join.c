#include "hdf5/join.h"

#include <stdlib.h>

#include "hdf5/exchange.h"
#include "hdf5/shares.h"

/* ---- Ids of another width than their dataset's ---- */

static const uint8_t *fetch_resized(const struct vtkp_source *source, int64_t first, int64_t count,
                                    uint8_t *scratch)
{
    enum { BATCH = 2048 };
    const struct vtkp_source given = vtkp_reporting_source(source->state, source->error);
    const int64_t from_size = vtkp_type_size(given.type), size = vtkp_type_size(source->type);
    for (int64_t done = 0; done < count; done += BATCH) {
        int64_t scratch_ids[BATCH], batch = VTKP_MIN(count - done, (int64_t)BATCH);
        const uint8_t *ids = given.fetch(&given, first + done, batch, (uint8_t *)scratch_ids);
        if (!ids)
            return NULL;
        for (int64_t i = 0; i < batch; i++)
            vtkp_store_integer(scratch + (done + i) * size, (int)size,
                               (uint64_t)vtkp_load_integer(given.type, ids + i * from_size));
    }
    return scratch;
}

static struct vtkp_source source_of_share(const struct vtkp_h5_array *array, int64_t piece)
{
    const struct vtkp_source *given = &array->shares[piece - array->unit->first_own].input.source;
    const int type = (int)array->placement.shape.type;
    if (given->type == type || !vtkp_describes_cells(array))
        return *given;
    return (struct vtkp_source){ type, 1, given->values, given, .fetch = fetch_resized };
}

/* ---- Which pieces lie in which tiles ---- */

struct overlap {
    int64_t tile, piece, tuples;
    struct vtkp_tuple_box box; /* It is the box of the piece's whole share. */
};

static int compare_overlaps(const void *first, const void *second)
{
    const struct overlap *a = first, *b = second;
    if (a->tile != b->tile)
        return a->tile > b->tile ? 1 : -1;
    return (a->piece > b->piece) - (a->piece < b->piece);
}

static bool is_own(const struct vtkp_h5_array *array, int64_t piece)
{
    return (uint64_t)(piece - array->unit->first_own) < (uint64_t)array->share_count;
}

static struct vtkp_tuple_box box_of_tile(const struct vtkp_h5_joined *joined, int64_t tile)
{
    struct vtkp_tuple_box box;
    for (int side = 3; side-- > 0; tile /= joined->tiles_along[side]) {
        box.lengths[side] = joined->tiling.lengths[side];
        box.start[side] = tile % joined->tiles_along[side] * box.lengths[side];
    }
    return box;
}

static int64_t number_of_tile(const struct vtkp_h5_joined *joined, const int64_t start[3])
{
    int64_t tile = 0;
    for (int side = 0; side < 3; side++)
        tile = tile * joined->tiles_along[side] + start[side] / joined->tiling.lengths[side];
    return tile;
}

/* Returns the box around the tiles that this rank's pieces touch. */
static struct vtkp_tuple_box own_tiles(const struct vtkp_h5_joined *joined)
{
    const struct vtkp_h5_array *array = joined->array;
    int64_t low[3] = { INT64_MAX, INT64_MAX, INT64_MAX }, high[3] = { 0 };
    for (int64_t i = 0, rows = array->placement.start - joined->first_row;
         i < vtkp_count_shares(array); i++) {
        const struct vtkp_tuple_box box = vtkp_box_of_share(array, i, &rows);
        for (int side = 0; is_own(array, i) && vtkp_box_tuples(box.lengths) > 0 && side < 3;
             side++) {
            low[side] = VTKP_MIN(low[side], box.start[side]);
            high[side] = VTKP_MAX(high[side], box.start[side] + box.lengths[side]);
        }
    }
    struct vtkp_tuple_box hull = { .start = { 0 } };
    for (int side = 0; high[0] > 0 && side < 3; side++) {
        const int64_t length = joined->tiling.lengths[side];
        hull.start[side] = low[side] / length * length;
        hull.lengths[side] = vtkp_divide_up(high[side], length) * length - hull.start[side];
    }
    return hull;
}

static void add_overlaps(const struct vtkp_h5_joined *joined, struct overlap overlap,
                         const struct vtkp_tuple_box *hull, struct vtkp_buffer *overlaps)
{
    const struct vtkp_tuple_box near = vtkp_intersect(&overlap.box, hull);
    const int64_t *lengths = joined->tiling.lengths;
    int64_t first[3], counts[3];
    for (int side = 0; side < 3; side++) {
        first[side] = near.start[side] / lengths[side];
        counts[side] =
            vtkp_divide_up(near.start[side] + near.lengths[side], lengths[side]) - first[side];
    }
    for (int64_t i = 0; vtkp_box_tuples(near.lengths) > 0 && i < vtkp_box_tuples(counts); i++) {
        const int64_t start[3] = { (first[0] + i / counts[2] / counts[1]) * lengths[0],
                                   (first[1] + i / counts[2] % counts[1]) * lengths[1],
                                   (first[2] + i % counts[2]) * lengths[2] };
        overlap.tile = number_of_tile(joined, start);
        const struct vtkp_tuple_box tile = box_of_tile(joined, overlap.tile);
        const struct vtkp_tuple_box common = vtkp_intersect(&tile, &overlap.box);
        overlap.tuples = vtkp_box_tuples(common.lengths);
        vtkp_append(overlaps, &overlap, sizeof overlap);
    }
}

/* Gives a tile to the rank whose piece fills most of it, and lists the transfers that this causes.
 * `overlaps` has all pieces that touch the tile. */
static void assign_tile(struct vtkp_h5_join *join, struct vtkp_h5_joined *joined,
                        const struct overlap *overlaps, int64_t count)
{
    const struct vtkp_h5_array *array = joined->array;
    const struct overlap *largest = overlaps;
    for (int64_t i = 1; i < count; i++)
        largest = overlaps[i].tuples > largest->tuples ? &overlaps[i] : largest;
    const bool owns_tile = is_own(array, largest->piece);
    const struct vtkp_tuple_box box = box_of_tile(joined, overlaps->tile);
    struct vtkp_tile tile = { { box.start[0], box.start[1], box.start[2] },
                              (int64_t)(joined->fragments.size / sizeof(struct vtkp_fragment)),
                              count };
    for (int64_t i = 0; i < count; i++) {
        const int64_t piece = overlaps[i].piece;
        const struct vtkp_tuple_box common = vtkp_intersect(&box, &overlaps[i].box);
        const struct vtkp_fragment fragment =
            is_own(array, piece)
                ? (struct vtkp_fragment){ overlaps[i].box, source_of_share(array, piece) }
                : (struct vtkp_fragment){ .box = common };
        const struct vtkp_h5_transfer transfer = {
            joined,   array->unit->pieces[owns_tile ? piece : largest->piece].rank,
            common,   !owns_tile,
            fragment, .fragment = tile.first_fragment + i
        };
        if (owns_tile)
            vtkp_append(&joined->fragments, &fragment, sizeof fragment);
        if (owns_tile != is_own(array, piece))
            vtkp_append(&join->transfers, &transfer, sizeof transfer);
    }
    if (owns_tile)
        vtkp_append(&joined->tiles, &tile, sizeof tile);
}

static int assign_tiles(struct vtkp_h5_join *join, struct vtkp_h5_joined *joined,
                        const struct vtkp_call *call)
{
    const struct vtkp_h5_array *array = joined->array;
    const struct vtkp_tuple_box hull = own_tiles(joined);
    struct vtkp_buffer list = { .allocator = call->allocator };
    for (int64_t i = 0, rows = array->placement.start - joined->first_row;
         i < vtkp_count_shares(array); i++)
        add_overlaps(joined,
                     (struct overlap){ .piece = i, .box = vtkp_box_of_share(array, i, &rows) },
                     &hull, &list);
    struct overlap *overlaps = (void *)list.bytes;
    const size_t count = list.has_failed ? 0 : list.size / sizeof *overlaps;
    if (count > 0)
        qsort(overlaps, count, sizeof *overlaps, compare_overlaps);
    for (size_t first = 0, end = 1; end <= count; end++)
        if (end == count || overlaps[end].tile != overlaps[first].tile) {
            assign_tile(join, joined, overlaps + first, (int64_t)(end - first));
            first = end;
        }
    const bool has_failed = list.has_failed || joined->tiles.has_failed ||
                            joined->fragments.has_failed || join->transfers.has_failed;
    vtkp_buffer_free(&list);
    return has_failed ? VTKP_OUT_OF_MEMORY(call->error) : VTKP_OK;
}

/* ---- Entries ---- */

/* Makes the entry read the tiles that this rank owns, stacked along the first axis as one array. */
static int join_in_tiles(struct vtkp_h5_join *join, struct vtkp_h5_joined *joined,
                         const struct vtkp_call *call, struct vtkp_array_input *input)
{
    struct vtkp_shape *shape = &joined->chunked.shape;
    struct vtkp_tile_list *tiling = &joined->tiling;
    vtkp_lengths_as_box(shape, shape->chunk_lengths, tiling->lengths);
    vtkp_lengths_as_box(shape, shape->lengths, joined->tiles_along);
    for (int side = 0; side < 3; side++)
        joined->tiles_along[side] =
            vtkp_divide_up(joined->tiles_along[side], tiling->lengths[side]);
    VTKP_TRY(assign_tiles(join, joined, call));
    tiling->tiles = (const void *)joined->tiles.bytes;
    tiling->fragments = (const void *)joined->fragments.bytes;
    tiling->count = (int64_t)(joined->tiles.size / sizeof *tiling->tiles);
    tiling->exact_type = joined->array->exact_type;
    for (int64_t axis = 0; axis < shape->axes - shape->has_components; axis++)
        shape->lengths[axis] = shape->chunk_lengths[axis] * (axis == 0 ? tiling->count : 1);
    const struct vtkp_rounding rounding = input->source.rounding;
    input->source = vtkp_tiled_source(tiling, (int)shape->type, joined->array->components);
    input->source.rounding = rounding;
    return VTKP_OK;
}

/* Returns the number of chunks that lie side by side at one place along the first axis. */
static int64_t chunks_across(const struct vtkp_shape *shape)
{
    int64_t chunks = 1;
    for (int64_t axis = 1; axis < shape->axes; axis++)
        chunks *= vtkp_divide_up(shape->lengths[axis], shape->chunk_lengths[axis]);
    return chunks;
}

/* Narrows the shape to what this write adds to the dataset, counted from the start of a chunk. */
static void take_new_rows(struct vtkp_h5_joined *joined)
{
    const struct vtkp_h5_placement *placement = &joined->array->placement;
    struct vtkp_shape *shape = &joined->chunked.shape;
    const int64_t rows = shape->chunk_lengths[0];
    if (vtkp_spans_grid(joined->array)) {
        joined->first_row = placement->start;
        joined->first_chunk =
            placement->start * vtkp_divide_up(shape->lengths[0], rows) * chunks_across(shape);
        return;
    }
    joined->first_row = placement->start / rows * rows;
    joined->first_chunk = placement->start / rows * chunks_across(shape);
    shape->lengths[0] -= joined->first_row;
}

static int add_entry(struct vtkp_h5_join *join, struct vtkp_h5_layout *layout, int64_t index)
{
    const struct vtkp_h5_array *array = layout->due[index];
    struct vtkp_h5_joined *joined = &join->joined[index];
    struct vtkp_array_input *input = &join->contents.entries[index].input;
    struct vtkp_shape *shape = &joined->chunked.shape;
    *input = (struct vtkp_array_input){ { array->type, array->components, .values = 0 },
                                        vtkp_place_nouns[array->place],
                                        array->name,
                                        array->place,
                                        .range = &array->range };
    if (array->share_count > 0)
        input->source = source_of_share(array, array->unit->first_own);
    *shape = array->placement.shape;
    const int64_t zeros =
        vtkp_spans_grid(array) || array->is_text
            ? 0
            : array->placement.start % shape->chunk_lengths[0] + vtkp_holds_offsets(array);
    if (array->placement.is_reused || array->is_text || array->share_count == 0 ||
        vtkp_values_from(shape, 0) == 0) {
        *shape = (struct vtkp_shape){ input->source.type, 1, .chunk_lengths = { 1 } };
        input->source.values = array->is_text ? input->source.values : 0;
    } else if (vtkp_count_shares(array) == 1 && (shape->has_boxes || vtkp_has_slabs(shape))) {
        take_new_rows(joined);
        joined->chunked.leading_zeros = zeros;
        if (!vtkp_spans_grid(array))
            shape->lengths[0] = zeros + input->source.values / array->components;
    } else {
        take_new_rows(joined);
        VTKP_TRY(join_in_tiles(join, joined, &layout->call, input));
    }
    vtkp_adopt_chunks(shape, shape);
    vtkp_use_chunks(input, &joined->chunked);
    uint32_t *sizes = joined->chunked.sizes =
        vtkp_layout_take(layout, shape->chunks, sizeof *sizes);
    for (int64_t chunk = 0; sizes && chunk < shape->chunks; chunk++)
        sizes[chunk] = (uint32_t)vtkp_chunk_bytes(shape);
    return vtkp_layout_status(layout);
}

int vtkp_join_h5_arrays(struct vtkp_h5_join *join, struct vtkp_h5_layout *layout)
{
    const struct vtkp_buffer empty = { .allocator = layout->call.allocator };
    *join = (struct vtkp_h5_join){
        { layout->settings, vtkp_layout_take(layout, layout->due_count, sizeof(struct vtkp_entry)),
          0, NULL },
        vtkp_layout_take(layout, layout->due_count, sizeof *join->joined),
        empty,
        empty,
    };
    int status = vtkp_layout_status(layout);
    for (int64_t i = 0; status == VTKP_OK && i < layout->due_count; i++) {
        join->joined[join->contents.count++] =
            (struct vtkp_h5_joined){ layout->due[i], .tiles = empty, .fragments = empty };
        status = add_entry(join, layout, i);
    }
    VTKP_TRY(vtkp_ranks_agree(&layout->ranks, status));
    return vtkp_exchange_values(join, layout);
}

void vtkp_free_join(struct vtkp_h5_join *join)
{
    for (int64_t i = 0; i < join->contents.count; i++) {
        vtkp_buffer_free(&join->joined[i].tiles);
        vtkp_buffer_free(&join->joined[i].fragments);
    }
    vtkp_buffer_free(&join->transfers);
    vtkp_buffer_free(&join->received);
    join->contents.count = 0;
}

/* ---- Writing ---- */

static int write_block(void *sink, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    const struct vtkp_chunked *chunked = entry->input.chunked;
    if (block->index == 0)
        entry->result.offset = vtkp_sink_position(sink);
    if (chunked->shape.chunks == 0)
        return VTKP_OK;
    if (entry->plan.method.codec != &vtkp_codec_none)
        chunked->sizes[block->index] = (uint32_t)block->size;
    entry->result.stored_bytes += (int64_t)block->size;
    return vtkp_sink_write(sink, block->bytes, block->size);
}

struct vtkp_consumer vtkp_chunk_writer(struct vtkp_sink *sink)
{
    return (struct vtkp_consumer){ .block = write_block, .state = sink };
}

static int64_t number_in_dataset(const struct vtkp_h5_joined *joined, int64_t chunk)
{
    if (joined->tiling.count == 0)
        return joined->first_chunk + chunk;
    const int64_t per_tile = joined->chunked.shape.chunks / joined->tiling.count;
    return joined->first_chunk + chunk % per_tile +
           per_tile * number_of_tile(joined, joined->tiling.tiles[chunk / per_tile].start);
}

void vtkp_list_chunks(struct vtkp_buffer *script, const struct vtkp_h5_join *join, int64_t start)
{
    for (int64_t i = 0; i < join->contents.count; i++) {
        const struct vtkp_h5_joined *joined = &join->joined[i];
        const struct vtkp_array_result *result = &join->contents.entries[i].result;
        if (joined->chunked.shape.chunks == 0)
            continue;
        const size_t begun =
            vtkp_begin_instruction(script, VTKP_H5_CHUNKS, joined->array->path, NULL);
        int64_t position = start + result->offset, listed = 0;
        for (int64_t chunk = 0; chunk < joined->chunked.shape.chunks; chunk++) {
            const int64_t size = joined->chunked.sizes[chunk];
            vtkp_put_word(script, number_in_dataset(joined, chunk));
            vtkp_put_word(script, position);
            vtkp_put_word(script, size);
            listed += size;
            position = listed == result->split ? start + result->rest_offset : position + size;
        }
        vtkp_end_instruction(script, begun);
    }
}
