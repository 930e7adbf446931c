#include "block/box.h"

#include "array/strided.h"
#include "block/tiles.h"
#include "block/transposed_box.h"

/* The processor's own prefetching stops at each gap between rows. */
enum { ROWS_AHEAD = 4, BYTES_AHEAD = 1024 };

/* Runs of values that follow each other in the array, at a fixed distance. */
struct rows {
    int64_t first, length, count, stride;
};

/* Where a box has one component, a row is a single value. Fetching whole tuples, and picking from
 * those, spares a callback a call for each. */
static bool pick_component(const struct vtkp_source *source, struct rows rows, uint8_t *to)
{
    _Alignas(double) uint8_t scratch[VTKP_BATCH_BYTES];
    const int size = vtkp_type_size(source->type);
    const int64_t most = VTKP_MAX(VTKP_BATCH_BYTES / size / rows.stride, 1);
    for (int64_t done = 0, count; done < rows.count; done += count) {
        count = VTKP_MIN(rows.count - done, most);
        const uint8_t *from = source->fetch(source, rows.first + done * rows.stride,
                                            (count - 1) * rows.stride + 1, scratch);
        if (!from)
            return false;
        vtkp_copy_run((struct vtkp_run){ to + done * size, from, size, rows.stride * size, count },
                      size, size);
    }
    return true;
}

static bool gather_rows(const struct vtkp_source *source, struct rows rows, uint8_t *to)
{
    if (rows.length == 1 && rows.stride == source->components)
        return pick_component(source, rows, to);
    const int64_t size = vtkp_type_size(source->type), bytes = rows.length * size;
    for (int64_t row = 0; row < rows.count; row++, to += bytes) {
        const uint8_t *from =
            source->fetch(source, rows.first + row * rows.stride, rows.length, to);
        if (!from)
            return false;
        if (from == to)
            continue;
        int64_t ahead = row + ROWS_AHEAD < rows.count ? VTKP_MIN(bytes, (int64_t)BYTES_AHEAD) : 0;
        for (int64_t at = 0; at < ahead; at += VTKP_CACHE_LINE)
            __builtin_prefetch(from + ROWS_AHEAD * rows.stride * size + at);
        memcpy(to, from, (size_t)bytes);
    }
    return true;
}

/* Returns the index in the array of the value that has this one in the region. */
static int64_t index_in_array(const struct vtkp_shape *shape, const struct vtkp_region *region,
                              int64_t index)
{
    int64_t result = 0;
    for (int64_t axis = shape->axes, stride = 1; axis-- > 0; stride *= shape->lengths[axis]) {
        result += (region->start[axis] + index % region->lengths[axis]) * stride;
        index /= region->lengths[axis];
    }
    return result;
}

static const uint8_t *gather_region(const struct vtkp_source *source,
                                    const struct vtkp_shape *shape,
                                    const struct vtkp_region *region, uint8_t *scratch)
{
    int64_t axis = shape->axes - 1;
    while (axis > 0 && region->lengths[axis] == shape->lengths[axis])
        axis--;
    const int64_t length = region->lengths[axis] * vtkp_values_from(shape, axis + 1);
    if (length == region->values)
        return source->fetch(source, index_in_array(shape, region, 0), length, scratch);
    struct rows rows = { 0, length, region->lengths[axis - 1], vtkp_values_from(shape, axis) };
    for (int64_t done = 0; done < region->values; done += rows.count * length) {
        rows.first = index_in_array(shape, region, done);
        if (!gather_rows(source, rows, scratch + done * vtkp_type_size(source->type)))
            return NULL;
    }
    return scratch;
}

int vtkp_gather_box(const struct vtkp_array_plan *plan, int64_t index, struct vtkp_buffer *buffer,
                    struct vtkp_box *box)
{
    const struct vtkp_rounding *rounding = &plan->source.rounding;
    const bool is_bounded = rounding->mode && rounding->mode != VTKP_OPT_KEEP_BITS;
    const struct vtkp_source source = is_bounded ? vtkp_unrounded(&plan->source) : plan->source;
    const struct vtkp_region region = vtkp_chunk_region(plan->shape, index);
    struct vtkp_chunk *chunk = &box->chunk;
    *chunk = vtkp_describe_box(plan->shape, index);
    if (is_bounded) {
        box->array_error = chunk->max_error = rounding->max_error;
        chunk->fill = chunk->type == VTKP_FLOAT32 ? (double)(float)rounding->fill : rounding->fill;
    }
    uint8_t *scratch =
        vtkp_buffer_reuse(buffer, (size_t)(region.values * vtkp_type_size(source.type)));
    if (!scratch)
        return VTKP_ERROR_MEMORY;
    struct vtkp_transposition transposition;
    if (vtkp_transposes_region(&source, plan->shape, &region, &transposition))
        VTKP_TRY(vtkp_gather_transposed_box(&source, &transposition, scratch, box));
    else
        box->values = gather_region(&source, plan->shape, &region, scratch);
    if (box->values && source.type != chunk->type)
        box->values =
            vtkp_narrow_within(rounding, box->values, region.values, scratch, &chunk->max_error)
                ? scratch
                : NULL;
    if (!box->values)
        return VTKP_ERROR_DATA;
    if (VTKP_BIG_ENDIAN) {
        vtkp_swap_bytes(scratch, box->values, vtkp_box_bytes(chunk, chunk->lengths),
                        (size_t)vtkp_type_size(chunk->type));
        box->values = scratch;
    }
    return VTKP_OK;
}
