/* The half of reading a tile that runs on any thread. */
#include <stdio.h>

#include "array/strided.h"
#include "codec/unshuffle.h"
#include "hdf5/read/tile.h"

/* This many chunks are expanded in one call. No codec gets faster with more. */
enum { TOGETHER = 4 };

/* A shorter row is copied faster by a loop along the next direction. */
enum { LEAST_ROW = 8 };

struct expansion {
    const struct vtkp_call *call;
    struct vtkp_h5_tile tile;
    int unit;
    int64_t strides[VTKP_H5_DIRECTIONS];
    uint8_t *out;
};

struct fetched {
    struct vtkp_h5_chunk chunk;
    const uint8_t *data;
};

int vtkp_h5_blame_chunk(struct vtkp_error *error, int status, const struct vtkp_h5_dataset *dataset,
                        const int64_t *corner)
{
    if (status == VTKP_OK)
        return status;
    char place[VTKP_H5_MOST_AXES * sizeof ", -9223372036854775808"] = "";
    for (int axis = 0; axis < dataset->axes; axis++)
        (void)snprintf(place + strlen(place), sizeof place - strlen(place), "%s%" PRId64,
                       axis > 0 ? ", " : "", corner[axis]);
    return vtkp_blame(error, status, "%s: the %s at (%s)", dataset->name,
                      dataset->layout == H5D_CHUNKED ? "chunk" : "data", place);
}

/* Gives the number of directions along which the box is one run, in the chunk and in the tile. */
static int joined_directions(const struct expansion *expansion, const struct vtkp_h5_chunk *chunk,
                             int64_t *run)
{
    *run = 1;
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++) {
        if (chunk->counts[direction] > 1 &&
            (chunk->strides[direction] != *run || expansion->strides[direction] != *run))
            return direction;
        *run *= chunk->counts[direction];
    }
    return VTKP_H5_DIRECTIONS;
}

/* Gives the chunk's place in the tile if it is one run there, or else NULL. */
static uint8_t *run_of(const struct expansion *expansion, const struct vtkp_h5_chunk *chunk,
                       int64_t *values)
{
    return joined_directions(expansion, chunk, values) == VTKP_H5_DIRECTIONS
               ? expansion->out + chunk->first_in_tile * expansion->unit
               : NULL;
}

static void copy_box(const struct expansion *expansion, const struct vtkp_h5_chunk *chunk,
                     const uint8_t *values)
{
    const int unit = expansion->unit;
    const int64_t *to = expansion->strides, *from = chunk->strides;
    int64_t run, counts[VTKP_H5_DIRECTIONS];
    const int joined = joined_directions(expansion, chunk, &run);
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++)
        counts[direction] = direction < joined && run >= LEAST_ROW ? 1 : chunk->counts[direction];
    for (int64_t row = 0; row < counts[3] * counts[2]; row++) {
        const int64_t k = row / counts[2], j = row % counts[2];
        for (int64_t c = 0; c < counts[0]; c++) {
            const struct vtkp_run along_x = {
                expansion->out + (chunk->first_in_tile + k * to[3] + j * to[2] + c) * unit,
                values + (chunk->first + k * from[3] + j * from[2] + c * from[0]) * unit,
                to[1] * unit, from[1] * unit, counts[1]
            };
            if (run < LEAST_ROW)
                vtkp_copy_run(along_x, unit, unit);
            for (int64_t i = 0; run >= LEAST_ROW && i < along_x.count; i++)
                memcpy(along_x.to + i * along_x.to_stride, along_x.from + i * along_x.from_stride,
                       (size_t)(run * unit));
        }
    }
}

static int place_chunk(const struct expansion *expansion, const struct fetched *fetched)
{
    const struct vtkp_h5_chunk *chunk = &fetched->chunk;
    const size_t values = (size_t)chunk->values;
    const int unit = expansion->unit;
    int64_t count;
    uint8_t *run = run_of(expansion, chunk, &count);
    if (run && chunk->is_shuffled) {
        vtkp_unshuffle(unit, fetched->data + chunk->first, values, (size_t)count, run);
    } else if (chunk->is_shuffled) {
        uint8_t *whole =
            vtkp_buffer_reuse(&expansion->call->workspace->slots->binary, values * (size_t)unit);
        if (!whole)
            return VTKP_OUT_OF_MEMORY(expansion->call->error);
        vtkp_unshuffle(unit, fetched->data, values, values, whole);
        copy_box(expansion, chunk, whole);
    } else if (fetched->data != run) {
        copy_box(expansion, chunk, fetched->data);
    }
    return VTKP_OK;
}

static int refuse_chunk(const struct expansion *expansion, const struct fetched *fetched,
                        int status)
{
    struct vtkp_error *error = expansion->call->error;
    if (status == VTKP_ERROR_MEMORY)
        return VTKP_OUT_OF_MEMORY(error);
    vtkp_set_error(error, status, "it is damaged%s",
                   status == VTKP_ERROR_UNSUPPORTED ? ", or needs a later vtkpress" : "");
    return vtkp_h5_blame_chunk(error, status, expansion->tile.dataset, fetched->chunk.corner);
}

/* Leaves each `data` pointing at expanded bytes. */
static int expand_chunks(const struct expansion *expansion, struct fetched *fetched, size_t count)
{
    const struct vtkp_h5_dataset *dataset = expansion->tile.dataset;
    struct vtkp_worker *worker = expansion->call->workspace->workers;
    const size_t size = (size_t)(dataset->chunk_values * expansion->unit);
    struct vtkp_expansion blocks[TOGETHER];
    struct fetched *owners[TOGETHER];
    size_t listed = 0, damaged = 0;
    for (struct fetched *at = fetched; at < fetched + count; at++) {
        const struct vtkp_h5_chunk *chunk = &at->chunk;
        const int64_t expected = chunk->values * expansion->unit;
        if (chunk->is_compressed ? expected / dataset->most_expansion > chunk->size &&
                                       dataset->filters.codec->most_expansion > 0
                                 : chunk->size != expected)
            return refuse_chunk(expansion, at, VTKP_ERROR_DATA);
        if (!chunk->is_compressed)
            continue;
        int64_t values;
        uint8_t *out = run_of(expansion, chunk, &values);
        if (!out || chunk->is_shuffled || values != chunk->values) {
            /* The size is the same for each, so the buffer moves at most for the first. */
            out = size <= SIZE_MAX / count ? vtkp_buffer_reuse(&worker->shuffled, count * size)
                                           : NULL;
            if (!out)
                return VTKP_OUT_OF_MEMORY(expansion->call->error);
            out += listed * size;
        }
        owners[listed] = at;
        blocks[listed++] = (struct vtkp_expansion){ at->data, (size_t)chunk->size, out, size };
        at->data = out;
    }
    if (listed == 0)
        return VTKP_OK;
    int status =
        vtkp_expand_blocks(&worker->expander, dataset->filters.codec, blocks, listed, &damaged);
    return status == VTKP_OK ? status : refuse_chunk(expansion, owners[damaged % listed], status);
}

static int expand_all(const struct expansion *expansion, const uint8_t *next)
{
    for (int64_t left = expansion->tile.chunks; left > 0; left -= TOGETHER) {
        struct fetched fetched[TOGETHER];
        const size_t count = (size_t)VTKP_MIN(left, TOGETHER);
        for (size_t i = 0; i < count; i++) {
            memcpy(&fetched[i].chunk, next, sizeof fetched[i].chunk);
            fetched[i].data = next + sizeof fetched[i].chunk;
            next = fetched[i].data + fetched[i].chunk.size;
        }
        VTKP_TRY(expand_chunks(expansion, fetched, count));
        for (size_t i = 0; i < count; i++)
            VTKP_TRY(place_chunk(expansion, fetched + i));
    }
    return VTKP_OK;
}

int vtkp_h5_expand_tile(const struct vtkp_call *call, const struct vtkp_stored *stored,
                        struct vtkp_interval range, uint8_t *target, const uint8_t **values)
{
    const uint8_t *bytes = stored->input.memory + stored->start;
    struct expansion expansion = { call, .unit = vtkp_type_size(stored->type) };
    memcpy(&expansion.tile, bytes, sizeof expansion.tile);
    int64_t count = 1;
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++) {
        expansion.strides[direction] = count;
        count *= expansion.tile.lengths[direction];
    }
    const size_t size = (size_t)(count * expansion.unit);
    expansion.out = target && (size_t)(range.end - range.begin) == size
                        ? target
                        : vtkp_buffer_reuse(&call->workspace->workers->gathered, size);
    if (!expansion.out)
        return VTKP_OUT_OF_MEMORY(call->error);
    if (expansion.out == target)
        vtkp_prefault(target, size);
    VTKP_TRY(expand_all(&expansion, bytes + sizeof expansion.tile));
    if (expansion.tile.dataset->is_big_endian != VTKP_BIG_ENDIAN && expansion.unit > 1)
        vtkp_swap_bytes(expansion.out, expansion.out, size, (size_t)expansion.unit);
    *values = expansion.out + range.begin;
    return VTKP_OK;
}
