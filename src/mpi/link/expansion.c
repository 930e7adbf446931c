#include "mpi/link/expansion.h"

#include "array/scatter.h"

/* The types are equal, so nothing is converted and nothing can fail. */
static void place_run(const struct vtkp_view *view, int64_t first, const uint8_t *values,
                      int64_t count)
{
    vtkp_scatter(view, first, (struct vtkp_values){ values, view->array.type, count, 0 });
}

/* A chunk's values follow each other in the array along this axis and all after it. */
static int64_t axis_of_runs(const struct vtkp_shape *shape)
{
    int64_t axis = shape->axes - 1;
    while (axis > 0 && shape->chunk_lengths[axis] == shape->lengths[axis])
        axis--;
    return axis;
}

/* `values` is the chunk with its padding. */
static void place_chunk(const struct vtkp_shape *shape, const struct vtkp_region *region,
                        const uint8_t *values, const struct vtkp_view *view)
{
    const int64_t inner = axis_of_runs(shape), layer = vtkp_values_from(shape, inner + 1);
    const int64_t run = region->lengths[inner] * layer, size = vtkp_type_size((int)shape->type);
    for (int64_t number = 0; number < region->values / run; number++) {
        int64_t to = region->start[inner] * layer, to_step = shape->lengths[inner] * layer;
        int64_t from = 0, from_step = shape->chunk_lengths[inner] * layer;
        for (int64_t axis = inner, rest = number; axis-- > 0; rest /= region->lengths[axis]) {
            to += (region->start[axis] + rest % region->lengths[axis]) * to_step;
            from += rest % region->lengths[axis] * from_step;
            to_step *= shape->lengths[axis];
            from_step *= shape->chunk_lengths[axis];
        }
        place_run(view, to, values + from * size, run);
    }
}

/* Returns where the chunk lies in the view if it can be expanded right there, or else NULL. */
static uint8_t *place_in_view(const struct vtkp_shape *shape, const struct vtkp_region *region,
                              const struct vtkp_view *view)
{
    if (!view->is_packed || !vtkp_has_slabs(shape) ||
        region->values * vtkp_type_size((int)shape->type) != vtkp_chunk_bytes(shape))
        return NULL;
    int64_t first = 0;
    for (int64_t axis = 0; axis < shape->axes; axis++)
        first = first * shape->lengths[axis] + region->start[axis];
    return (uint8_t *)vtkp_view_address(view, first);
}

static int expand_chunk(const struct vtkp_call *call, const struct vtkp_envelope *envelope,
                        const uint8_t *bytes, size_t size, uint8_t *values)
{
    struct vtkp_worker *worker = call->workspace->workers;
    const size_t raw_size = (size_t)vtkp_chunk_bytes(&envelope->shape);
    const struct vtkp_codec_info *codec;
    int level;
    VTKP_TRY(vtkp_choose_codec((int)envelope->codec, -1, &codec, &level, call->error));
    const int status = values ? vtkp_expand(&worker->expander, codec, bytes, size, values, raw_size)
                              : VTKP_ERROR_MEMORY;
    if (status == VTKP_ERROR_MEMORY)
        return VTKP_OUT_OF_MEMORY(call->error);
    if (status != VTKP_OK)
        return VTKP_FAIL(call->error, status, "a block has arrived damaged");
    vtkp_to_host_order(values, raw_size, (int)envelope->type);
    return VTKP_OK;
}

int vtkp_expand_into_view(const struct vtkp_call *call, const struct vtkp_envelope *envelope,
                          int64_t block, uint8_t *bytes, size_t size, const struct vtkp_view *view)
{
    const int64_t value_size = vtkp_type_size((int)envelope->type);
    if (envelope->codec == VTKP_CODEC_NONE) {
        vtkp_to_host_order(bytes, size, (int)envelope->type);
        place_run(view, block * envelope->block_bound / value_size, bytes,
                  (int64_t)size / value_size);
        return VTKP_OK;
    }
    const struct vtkp_shape *shape = &envelope->shape;
    const struct vtkp_region region = vtkp_chunk_region(shape, block);
    uint8_t *in_view = place_in_view(shape, &region, view);
    if (in_view)
        return expand_chunk(call, envelope, bytes, size, in_view);
    uint8_t *values =
        vtkp_buffer_reuse(&call->workspace->workers->gathered, (size_t)vtkp_chunk_bytes(shape));
    VTKP_TRY(expand_chunk(call, envelope, bytes, size, values));
    place_chunk(shape, &region, values, view);
    return VTKP_OK;
}
