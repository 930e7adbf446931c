#include "block/shape.h"

#include <math.h>

#include "block/plan.h"

enum {
    /* Each byte of the values makes a plane, and the encoder spends a fixed time on each. A slab
     * of Float64 then still fits the cache that HDF5 gives a reader by default. */
    LEAST_PLANE = 96 << 10,
    /* HDF5 takes up to 4 GiB, and rounding may add half. */
    LARGEST_CHUNK = 1 << 30,
    /* In a box of 64^3, a twentieth of the tuples lie on a face, and lack a neighbour. */
    USUAL_BOX_TUPLES = 1 << 18,
    /* With wide tuples, a larger box would leave the cache. */
    LARGEST_USUAL_BOX = 4 << 20,
    /* Rows are this many times as long as the other sides, as memory is read fastest along them. */
    ROW_FACTOR = 3,
};

static int64_t product(const int64_t *lengths, int64_t first, int64_t end)
{
    int64_t values = 1;
    for (int64_t axis = first; axis < end; axis++)
        values *= lengths[axis];
    return values;
}

int64_t vtkp_values_from(const struct vtkp_shape *shape, int64_t axis)
{
    return product(shape->lengths, axis, shape->axes);
}

int64_t vtkp_chunk_bytes(const struct vtkp_shape *shape)
{
    return product(shape->chunk_lengths, 0, shape->axes) * vtkp_type_size((int)shape->type);
}

static int64_t chunks_along(const struct vtkp_shape *shape, int64_t axis)
{
    return vtkp_divide_up(shape->lengths[axis], shape->chunk_lengths[axis]);
}

/* Makes the whole array one chunk. Returns false if it is empty, and so has none. */
static bool begin_cut(struct vtkp_shape *shape, bool has_boxes)
{
    shape->has_boxes = has_boxes;
    shape->chunks = vtkp_values_from(shape, 0) > 0;
    for (int64_t axis = 0; axis < shape->axes; axis++)
        shape->chunk_lengths[axis] = shape->chunks ? shape->lengths[axis] : 1;
    return shape->chunks > 0;
}

static void count_chunks(struct vtkp_shape *shape)
{
    shape->chunks = 1;
    for (int64_t axis = 0; axis < shape->axes; axis++)
        shape->chunks *= chunks_along(shape, axis);
}

void vtkp_adopt_chunks(struct vtkp_shape *shape, const struct vtkp_shape *model)
{
    memmove(shape->chunk_lengths, model->chunk_lengths, sizeof shape->chunk_lengths);
    shape->has_boxes = model->has_boxes;
    count_chunks(shape);
}

bool vtkp_has_slabs(const struct vtkp_shape *shape)
{
    int64_t axis = 0;
    while (axis < shape->axes && shape->chunk_lengths[axis] == 1)
        axis++;
    while (++axis < shape->axes)
        if (shape->chunk_lengths[axis] != shape->lengths[axis])
            return false;
    return true;
}

/* Returns the length of equal parts, so that the chunk at the edge needs little padding. */
static int64_t even_out(int64_t length, int64_t most)
{
    return vtkp_divide_up(length, vtkp_divide_up(length, most));
}

void vtkp_cut_slabs(struct vtkp_shape *shape, int64_t wanted)
{
    if (!begin_cut(shape, false))
        return;
    int64_t values = vtkp_values_from(shape, 0), size = vtkp_type_size((int)shape->type), axis = 0;
    if (wanted == 0)
        wanted = VTKP_MAX(vtkp_cut_blocks(values * size, (int)size, 0).size, LEAST_PLANE * size);
    int64_t target = vtkp_divide_up(VTKP_MIN(wanted, (int64_t)LARGEST_CHUNK), size);
    while (vtkp_values_from(shape, axis + 1) > target + target / 2)
        shape->chunk_lengths[axis++] = 1;
    int64_t layer = vtkp_values_from(shape, axis + 1);
    shape->chunk_lengths[axis] =
        even_out(shape->lengths[axis], VTKP_MAX((target + layer / 2) / layer, 1));
    count_chunks(shape);
}

/* Returns the number of axes that are not those of a codec's components. */
static int64_t grid_axes(const struct vtkp_shape *shape)
{
    return shape->axes -
           (shape->has_components && shape->lengths[shape->axes - 1] <= VTKP_MOST_BOX_COMPONENTS);
}

/* Returns the axis along which a box is to be shortened next, or -1. A codec sees the axes beyond
 * its three as part of the slowest, which can have only one ragged edge. So those go first. */
static int64_t axis_to_shorten(const struct vtkp_shape *shape, int64_t tile)
{
    int64_t chosen = -1, longest = 0;
    for (int64_t axis = grid_axes(shape), seen = 0; axis-- > 0;) {
        int64_t length = shape->chunk_lengths[axis];
        seen += shape->lengths[axis] > 1;
        int64_t weighed = seen == 1 ? length : length * ROW_FACTOR;
        if (seen > VTKP_CHUNK_AXES ? length > 1 : length > tile && weighed >= longest) {
            chosen = axis;
            longest = weighed;
        }
    }
    return chosen;
}

static int64_t shorten(int64_t whole, int64_t length, int64_t tile)
{
    /* Steps of a sixteenth come close to any aim, and soon. */
    int64_t tiles = vtkp_divide_up(length, tile);
    if (tiles == 1)
        return even_out(whole, length - 1);
    return tile * even_out(vtkp_divide_up(whole, tile), tiles - vtkp_divide_up(tiles, 16));
}

void vtkp_shrink_boxes(struct vtkp_shape *shape, const struct vtkp_box_codec *codec,
                       int64_t most_tuples)
{
    while (product(shape->chunk_lengths, 0, grid_axes(shape)) > most_tuples) {
        int64_t axis = axis_to_shorten(shape, codec->tile);
        if (axis < 0)
            break;
        shape->chunk_lengths[axis] =
            shorten(shape->lengths[axis], shape->chunk_lengths[axis], codec->tile);
    }
    count_chunks(shape);
}

void vtkp_cut_boxes(struct vtkp_shape *shape, const struct vtkp_box_codec *codec, int64_t wanted)
{
    if (!begin_cut(shape, true))
        return;
    const int64_t axes = grid_axes(shape);
    if (axes < shape->axes && !codec->takes_tuples)
        shape->chunk_lengths[axes] = 1;
    int64_t tuple =
        product(shape->chunk_lengths, axes, shape->axes) * vtkp_type_size((int)shape->type);
    int64_t aim = wanted ? vtkp_divide_up(VTKP_MIN(wanted, (int64_t)LARGEST_CHUNK), tuple)
                         : VTKP_MIN(LARGEST_USUAL_BOX / tuple, (int64_t)USUAL_BOX_TUPLES);
    /* An array that is not much larger than the aim stays whole. */
    bool stays_whole = product(shape->lengths, 0, axes) <= aim + aim / 2;
    vtkp_shrink_boxes(shape, codec,
                      VTKP_MIN(aim + aim / (stays_whole ? 2 : 8), codec->most_tuples));
}

struct vtkp_region vtkp_chunk_region(const struct vtkp_shape *shape, int64_t chunk)
{
    struct vtkp_region region = { .values = 1 };
    for (int64_t axis = shape->axes; axis-- > 0; chunk /= chunks_along(shape, axis)) {
        region.start[axis] = chunk % chunks_along(shape, axis) * shape->chunk_lengths[axis];
        region.lengths[axis] =
            VTKP_MIN(shape->chunk_lengths[axis], shape->lengths[axis] - region.start[axis]);
        region.values *= region.lengths[axis];
    }
    return region;
}

struct vtkp_chunk vtkp_describe_box(const struct vtkp_shape *shape, int64_t chunk)
{
    const struct vtkp_region region = vtkp_chunk_region(shape, chunk);
    const int64_t axes = grid_axes(shape);
    struct vtkp_chunk box = { .type = (int)shape->type,
                              .components = product(shape->chunk_lengths, axes, shape->axes),
                              .lengths = { 1, 1, 1 },
                              .padded = { 1, 1, 1 },
                              .fill = (double)NAN };
    for (int64_t axis = axes, side = VTKP_CHUNK_AXES - 1; axis-- > 0;) {
        box.lengths[side] *= region.lengths[axis];
        box.padded[side] *= shape->chunk_lengths[axis];
        side -= side > 0 && box.padded[side] > 1;
    }
    return box;
}
