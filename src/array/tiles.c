/* An element is a tuple, or one value if the components lie apart. A tile has a row for each of
 * some elements along x, and a column for each of some places in y and z. So its rows are close
 * together in the array, and its columns follow each other in the packed values. */
#include "array/tiles.h"

#include "array/matrix.h"
#include "array/strided.h"

enum {
    /* With the strip and the lines that are on their way, a tile fits an L1 of 32 KiB. */
    TILE_BYTES = 16 << 10,
    /* Memory gives runs of four lines nearly as fast as longer ones. */
    ROW_BYTES = 256,
    /* A row may be longer by half, which saves a second tile for a few more columns. */
    MOST_COLUMNS = ROW_BYTES * 3 / 2,
    LONGEST_COLUMN = 1024,
    /* Rows often lie a power of two apart, and then a cache holds only as many as it has ways. */
    ROWS_AHEAD = 8,
    COLUMNS_AHEAD = 4,
};

/* The axes of the columns, by their spacing in the array. */
enum { NEAR, FAR };

struct axis {
    int64_t length, step; /* The lengths of the box and of a tile. */
    int64_t stride, packed_stride;
};

struct tiling {
    const struct vtkp_transposition *transposition;
    int64_t lanes;          /* The elements of a tuple. */
    int64_t element_values; /* The values of an element. */
    int size, array_size;   /* The bytes of a value, when packed and in the array. */
    size_t element, side;
    int64_t offset; /* It leads to the box's first tuple in the array. */
    uint8_t *packed;
    struct axis rows, columns[2];
};

struct tile {
    int64_t first_row, rows, lengths[2];
    int64_t offset;
    uint8_t *packed;
    struct vtkp_matrix matrix;
};

/* Goes through the rows of a tile, and on into the next. */
struct cursor {
    int64_t lane, offset;
};

VTKP_INLINE size_t round_up(size_t count, size_t unit)
{
    return (count + unit - 1) / unit * unit;
}

/* Returns the length of equal steps, none longer than `most`, and whole squares if they can be. */
static int64_t even_step(int64_t length, int64_t most, size_t side)
{
    most = VTKP_MAX(most, 1);
    int64_t step = vtkp_divide_up(length, vtkp_divide_up(length, most));
    return VTKP_MIN(VTKP_MIN((int64_t)round_up((size_t)step, side), most), length);
}

static size_t pitch_of(const struct tiling *tiling)
{
    return round_up((size_t)(tiling->columns[NEAR].step * tiling->columns[FAR].step),
                    tiling->side) *
           tiling->element;
}

static void shape_tiles(struct tiling *tiling)
{
    struct axis *near = &tiling->columns[NEAR], *far = &tiling->columns[FAR];
    const int64_t element = (int64_t)tiling->element, side = (int64_t)tiling->side;
    const int64_t usual = ROW_BYTES / element;
    near->step =
        even_step(near->length, near->length <= usual * 3 / 2 ? near->length : usual, tiling->side);
    /* The second axis helps if it is nearer than the next row, or if the rows are few. */
    bool takes_both = vtkp_spacing(far->length, far->stride) <
                          vtkp_spacing(tiling->rows.length, tiling->rows.stride) ||
                      tiling->rows.length * element < ROW_BYTES;
    far->step = even_step(far->length, takes_both ? usual / near->step : 1, 1);
    int64_t most_rows = VTKP_MIN(TILE_BYTES / VTKP_MAX((int64_t)pitch_of(tiling), 1),
                                 VTKP_MAX(LONGEST_COLUMN / element, 16));
    tiling->rows.step = even_step(tiling->rows.length, most_rows / side * side, tiling->side);
}

static struct tiling plan_tiles(const struct vtkp_transposition *transposition,
                                const struct vtkp_tuple_bounds *box, struct vtkp_packed_range range)
{
    const vtkp_array *array = &transposition->array;
    const int64_t width = transposition->components;
    struct tiling tiling = { transposition,
                             width,
                             1,
                             vtkp_type_size(transposition->type),
                             vtkp_type_size(array->type),
                             .offset = transposition->offset };
    if (width == array->components && vtkp_has_packed_tuples(array) &&
        width * tiling.size <= VTKP_LARGEST_ELEMENT) {
        tiling.lanes = 1;
        tiling.element_values = width;
    }
    tiling.element = (size_t)VTKP_MAX(tiling.element_values * tiling.size, 1);
    tiling.side = vtkp_square_side(tiling.element);

    struct axis axes[3];
    int64_t packed_offset = -range.first * tiling.size, packed_stride = width * tiling.size;
    for (int i = 0; i < 3; packed_stride *= array->extent[i++]) {
        axes[i] = (struct axis){ box->high[i] - box->low[i], 1, array->stride[i], packed_stride };
        /* Columns are taken by rising addresses. */
        bool turns = i > 0 && array->stride[i] < 0;
        int64_t first = turns ? box->high[i] - 1 : box->low[i];
        tiling.offset += first * array->stride[i];
        packed_offset += first * packed_stride;
        if (turns)
            axes[i] = (struct axis){ axes[i].length, 1, -array->stride[i], -packed_stride };
    }
    tiling.packed = range.bytes + packed_offset;
    bool is_z_near =
        vtkp_spacing(axes[2].length, axes[2].stride) < vtkp_spacing(axes[1].length, axes[1].stride);
    tiling.rows = axes[0];
    tiling.rows.length *= tiling.lanes;
    tiling.columns[NEAR] = axes[1 + is_z_near];
    tiling.columns[FAR] = axes[2 - is_z_near];
    shape_tiles(&tiling);
    return tiling;
}

/* The runs are too short to pay for a call of memcpy(). */
VTKP_INLINE void copy_bytes(uint8_t *to, const uint8_t *from, size_t size)
{
#pragma GCC unroll 5
    for (size_t piece = VTKP_VECTOR_BYTES; piece > 0; piece /= 2) {
        if (size < piece)
            continue;
        for (size_t at = 0; piece == VTKP_VECTOR_BYTES && at + piece < size; at += piece) {
            memcpy(to + at, from + at, piece);
            __asm__(""); /* Otherwise compilers turn the loop into that call. */
        }
        if (piece < VTKP_VECTOR_BYTES)
            memcpy(to, from, piece);
        memcpy(to + size - piece, from + size - piece, piece);
        return;
    }
}

VTKP_INLINE void prefetch_bytes(const uint8_t *from, int64_t size, int64_t step)
{
    for (int64_t at = 0; at < size; at += step)
        __builtin_prefetch(from + at);
    __builtin_prefetch(from + size - 1);
}

static struct cursor cursor_at(const struct tiling *tiling, const struct tile *tile, int64_t row)
{
    return (struct cursor){ row % tiling->lanes,
                            tile->offset + row / tiling->lanes * tiling->rows.stride };
}

/* Returns NULL for a component that the array does not have. */
VTKP_INLINE uint8_t *next_row(const struct tiling *tiling, struct cursor *cursor)
{
    const vtkp_array *array = &tiling->transposition->array;
    uint8_t *row = cursor->lane < array->components
                       ? (uint8_t *)vtkp_component_start(array, cursor->lane) + cursor->offset
                       : NULL;
    if (++cursor->lane == tiling->lanes)
        *cursor = (struct cursor){ 0, cursor->offset + tiling->rows.stride };
    return row;
}

/* Copies elements that have gaps between them, or that change their type. */
static void copy_uneven_run(const struct tiling *tiling, uint8_t *in_tile, uint8_t *in_array,
                            int64_t length, bool gathers)
{
    int64_t stride = tiling->columns[NEAR].stride, element = (int64_t)tiling->element;
    int64_t values = tiling->element_values;
    if (stride == values * tiling->array_size) {
        length *= values;
        values = 1;
        stride = tiling->array_size;
        element = tiling->size;
    }
    for (int64_t i = 0; i < values; i++, in_tile += tiling->size, in_array += tiling->array_size)
        vtkp_copy_run(gathers ? (struct vtkp_run){ in_tile, in_array, element, stride, length }
                              : (struct vtkp_run){ in_array, in_tile, stride, element, length },
                      tiling->size, tiling->array_size);
}

VTKP_INLINE void copy_rows(const struct tiling *tiling, const struct tile *tile, bool gathers)
{
    const int64_t stride = tiling->columns[NEAR].stride, far_stride = tiling->columns[FAR].stride;
    const int64_t length = tile->lengths[NEAR], runs = tile->lengths[FAR];
    const size_t run_size = (size_t)length * tiling->element;
    const int64_t span = (length - 1) * stride + tiling->element_values * tiling->array_size;
    const int64_t line_step = VTKP_MAX(stride, (int64_t)VTKP_CACHE_LINE);
    const bool is_dense =
        tiling->size == tiling->array_size && (length == 1 || stride == (int64_t)tiling->element);
    const int64_t rows_to_prefetch = tiling->rows.length - tile->first_row - ROWS_AHEAD;
    struct cursor cursor = cursor_at(tiling, tile, tile->first_row);
    struct cursor ahead =
        rows_to_prefetch > 0 ? cursor_at(tiling, tile, tile->first_row + ROWS_AHEAD) : cursor;
    for (int64_t i = 0; i < tile->rows; i++) {
        const uint8_t *upcoming = i < rows_to_prefetch ? next_row(tiling, &ahead) : NULL;
        uint8_t *in_array = next_row(tiling, &cursor);
        uint8_t *in_tile = tile->matrix.bytes + (size_t)i * tile->matrix.pitch;
        if (!in_array)
            memset(in_tile, 0, tile->matrix.pitch);
        for (int64_t run = 0; in_array && run < runs; run++, in_tile += run_size) {
            if (upcoming)
                prefetch_bytes(upcoming + run * far_stride, span, line_step);
            if (!is_dense)
                copy_uneven_run(tiling, in_tile, in_array + run * far_stride, length, gathers);
            else if (gathers)
                copy_bytes(in_tile, in_array + run * far_stride, run_size);
            else
                copy_bytes(in_array + run * far_stride, in_tile, run_size);
        }
    }
}

/* A few columns at a time pass through a strip, so that each is copied in one piece. */
VTKP_INLINE void copy_columns(const struct tiling *tiling, const struct tile *tile, bool gathers)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t strip_bytes[VTKP_VECTOR_BYTES * LONGEST_COLUMN];
    uint8_t *starts[MOST_COLUMNS];
    size_t columns = 0;
    for (int64_t far = 0; far < tile->lengths[FAR]; far++)
        for (int64_t near = 0; near < tile->lengths[NEAR]; near++)
            starts[columns++] = tile->packed + (far * tiling->columns[FAR].packed_stride +
                                                near * tiling->columns[NEAR].packed_stride);
    const size_t rows = (size_t)tile->rows, element = tiling->element, size = rows * element;
    const struct vtkp_matrix strip = { strip_bytes, round_up(rows, tiling->side) * element };
    for (size_t first = 0; first < columns; first += tiling->side) {
        const struct vtkp_matrix part = { tile->matrix.bytes + first * element,
                                          tile->matrix.pitch };
        const size_t count = VTKP_MIN(tiling->side, columns - first);
        if (gathers)
            vtkp_transpose_matrix(strip, part, rows, count, element);
        for (size_t i = 0; i < count; i++) {
            if (first + i + COLUMNS_AHEAD < columns)
                prefetch_bytes(starts[first + i + COLUMNS_AHEAD], (int64_t)size, VTKP_CACHE_LINE);
            if (gathers)
                copy_bytes(starts[first + i], strip.bytes + i * strip.pitch, size);
            else
                copy_bytes(strip.bytes + i * strip.pitch, starts[first + i], size);
        }
        if (!gathers)
            vtkp_transpose_matrix(part, strip, count, rows, element);
    }
}

static int64_t count_steps(const struct axis *axis)
{
    return vtkp_divide_up(axis->length, VTKP_MAX(axis->step, 1));
}

/* The tiles are numbered along x first. */
static struct tile tile_at(const struct tiling *tiling, int64_t index)
{
    struct tile tile = { index % count_steps(&tiling->rows) * tiling->rows.step,
                         .offset = tiling->offset };
    tile.rows = VTKP_MIN(tiling->rows.step, tiling->rows.length - tile.first_row);
    tile.packed = tiling->packed + tile.first_row * (int64_t)tiling->element;
    index /= count_steps(&tiling->rows);
    for (int i = NEAR; i <= FAR; i++) {
        const struct axis *axis = &tiling->columns[i];
        int64_t first = index % count_steps(axis) * axis->step;
        tile.lengths[i] = VTKP_MIN(axis->step, axis->length - first);
        tile.offset += first * axis->stride;
        tile.packed += first * axis->packed_stride;
        index /= count_steps(axis);
    }
    return tile;
}

void vtkp_copy_tiles(const struct vtkp_transposition *transposition,
                     const struct vtkp_tuple_bounds *box, struct vtkp_packed_range range,
                     bool gathers)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t bytes[TILE_BYTES];
    const struct tiling tiling = plan_tiles(transposition, box, range);
    const int64_t tiles = count_steps(&tiling.rows) * count_steps(&tiling.columns[NEAR]) *
                          count_steps(&tiling.columns[FAR]);
    const int64_t share = vtkp_divide_up(tiles, range.parts);
    for (int64_t i = range.part * share; i < VTKP_MIN(tiles, (range.part + 1) * share); i++) {
        struct tile tile = tile_at(&tiling, i);
        tile.matrix = (struct vtkp_matrix){ bytes, pitch_of(&tiling) };
        if (gathers) {
            copy_rows(&tiling, &tile, true);
            copy_columns(&tiling, &tile, true);
        } else {
            copy_columns(&tiling, &tile, false);
            copy_rows(&tiling, &tile, false);
        }
    }
}
