/* A chunk that straddles pieces costs twice: ranks must exchange its values, and VTK, which opens a
 * dataset anew for each partition, expands it for each. So chunks are cut for a typical piece. */
#include "hdf5/cuts.h"

#include "block/chunks.h"
#include "hdf5/shares.h"

enum {
    /* A smaller chunk takes longer to find than to expand. */
    LEAST_CHUNK = 4096,
    /* The first step fixes the chunks, and may be far smaller than later ones. Padding costs little
     * if it is compressed. */
    LEAST_GROWING_ROWS = 8192,
    LEAST_PLAIN_ROWS = 1024,
    /* Field data rarely grows. */
    LEAST_FIELD_ROWS = 64,
    /* Uncompressed padding takes its full size on disk. With this many chunks in a step, the
     * padding of the last one stays small. */
    PLAIN_CHUNKS_PER_STEP = 16,
};

/* Sets the lengths to those of a typical piece: each axis is divided evenly, into as many parts as
 * pieces of the mean length would fit along it. */
static void take_typical_box(const struct vtkp_h5_array *array, struct vtkp_shape *shape)
{
    int64_t sums[3] = { 0 }, pieces = 0;
    for (int64_t i = 0; i < array->unit->piece_count; i++) {
        const struct vtkp_tuple_box box = vtkp_box_of_share(array, i, NULL);
        if (vtkp_box_tuples(box.lengths) == 0)
            continue;
        pieces++;
        for (int side = 0; side < 3; side++)
            sums[side] += box.lengths[side];
    }
    const int64_t axes = shape->axes - shape->has_components;
    for (int64_t axis = 0; pieces > 1 && axis < axes; axis++) {
        const int64_t mean = vtkp_divide_up(sums[3 - axes + axis], pieces);
        const int64_t whole = shape->lengths[axis];
        shape->lengths[axis] = vtkp_divide_up(whole, VTKP_MAX((whole + mean / 2) / mean, 1));
    }
    /* Small pieces share a chunk. */
    const struct vtkp_shape whole = vtkp_joined_shape(array);
    for (int64_t axis = axes; axis-- > 0 && pieces > 1;)
        while (vtkp_values_from(shape, 0) * vtkp_type_size(array->type) < LEAST_CHUNK &&
               shape->lengths[axis] < whole.lengths[axis])
            shape->lengths[axis] = VTKP_MIN(2 * shape->lengths[axis], whole.lengths[axis]);
}

/* Returns the rows of a list that a chunk should be cut for. If the pieces are equal, that is one
 * piece. Otherwise it is half of the mean piece, so that fewer values lie in shared chunks. */
static int64_t typical_rows(const struct vtkp_h5_layout *layout, const struct vtkp_h5_array *array,
                            int64_t rows)
{
    const int64_t pieces = VTKP_MAX(vtkp_count_shares(array), 1);
    const bool is_plain = !vtkp_is_compressed(&layout->settings);
    const bool may_grow = layout->is_step && array->purpose != VTKP_H5_COORDINATES;
    const int64_t least = array->place == VTKP_FIELD_DATA ? LEAST_FIELD_ROWS
                          : is_plain                      ? LEAST_PLAIN_ROWS
                                                          : LEAST_GROWING_ROWS;
    int64_t most =
        may_grow ? VTKP_MAX(is_plain ? rows / PLAIN_CHUNKS_PER_STEP : rows, least) : rows;
    if (pieces == 1 || most == 0 || array->purpose == VTKP_H5_COORDINATES)
        return most;
    bool are_equal = rows > 0;
    for (int64_t i = 0, before = 0; are_equal && i < pieces; i++) {
        vtkp_box_of_share(array, i, &before);
        are_equal = rows % pieces == 0 && before == rows / pieces * (i + 1);
    }
    const int64_t share =
        are_equal ? rows / pieces : vtkp_divide_up(VTKP_MAX(rows, most), 2 * pieces);
    const int64_t size = share * array->components * vtkp_type_size(array->type);
    return VTKP_MIN(share * vtkp_divide_up(LEAST_CHUNK, size), most);
}

void vtkp_cut_joined(const struct vtkp_h5_layout *layout, const struct vtkp_h5_array *array,
                     struct vtkp_shape *shape)
{
    struct vtkp_shape typical = *shape;
    if (vtkp_spans_grid(array))
        take_typical_box(array, &typical);
    else
        typical.lengths[0] = typical_rows(layout, array, shape->lengths[0]);
    vtkp_cut_shape(&layout->settings, &typical);
    vtkp_adopt_chunks(shape, &typical);
}
