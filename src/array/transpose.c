#include "array/transpose.h"

#include "array/strided.h"
#include "array/tiles.h"

enum {
    /* A run of this many bytes wastes at most one cache line in five, wherever it starts. */
    LEAST_RUN = 256,
    /* Even where neighbours share no line, they share pages. */
    LEAST_ROWS = 16,
};

/* Makes tuples of packed rows that are too short to fill cache lines. Returns whether it has. */
static bool fold_short_rows(vtkp_array *array)
{
    int64_t tuple = (int64_t)array->components * vtkp_type_size(array->type);
    if (!vtkp_has_packed_tuples(array) || array->stride[0] != tuple ||
        array->extent[0] > VTKP_LARGEST_ELEMENT / tuple)
        return false;
    array->data = vtkp_component_start(array, 0);
    array->component_data = NULL;
    array->components *= (int32_t)array->extent[0];
    array->component_stride = vtkp_type_size(array->type);
    for (int axis = 0; axis < 3; axis++) {
        array->extent[axis] = axis < 2 ? array->extent[axis + 1] : 1;
        array->stride[axis] = axis < 2 ? array->stride[axis + 1] : 0;
    }
    return true;
}

int64_t vtkp_tuples_to_transpose(const vtkp_array *array)
{
    if ((array->extent[1] == 1 && array->extent[2] == 1) || vtkp_is_computed(array))
        return 0;
    vtkp_array folded = *array;
    int64_t layer = fold_short_rows(&folded) ? array->extent[0] : 1, tuples = 0;
    if (folded.stride[0] == 0 ||
        (vtkp_has_packed_tuples(&folded) &&
         folded.components > VTKP_LARGEST_ELEMENT / vtkp_type_size(folded.type)))
        return 0;
    for (int axis = 1; axis < 3; axis++) {
        int64_t spacing = vtkp_spacing(folded.extent[axis], folded.stride[axis]);
        layer *= folded.extent[axis - 1];
        if (spacing >= vtkp_spacing(folded.extent[0], folded.stride[0]))
            continue;
        int64_t layers = VTKP_MAX(vtkp_divide_up(LEAST_RUN, spacing), axis == 1 ? LEAST_ROWS : 1);
        if (layers > 1 || tuples == 0)
            tuples = VTKP_MAX(tuples, layer * VTKP_MIN(VTKP_MAX(layers, 2), folded.extent[axis]));
    }
    return tuples;
}

struct vtkp_transposition vtkp_transposition_of(const vtkp_array *array, int type, int components)
{
    struct vtkp_transposition whole = { *array, .type = type, .components = components };
    if (components == array->components && fold_short_rows(&whole.array))
        whole.components = whole.array.components;
    memcpy(whole.high, whole.array.extent, sizeof whole.high);
    return whole;
}

/* A range of values may start and end within a tuple. */
static void copy_single_values(const struct vtkp_transposition *transposition,
                               struct vtkp_packed_range range, int64_t begin, int64_t end,
                               bool gathers)
{
    const vtkp_array *array = &transposition->array;
    const int size = vtkp_type_size(transposition->type);
    int64_t offset = transposition->offset, rest = begin / transposition->components;
    for (int axis = 0; axis < 3 && begin < end; rest /= array->extent[axis++]) {
        int64_t index = rest % array->extent[axis];
        if (index < transposition->low[axis] || index >= transposition->high[axis])
            return;
        offset += index * array->stride[axis];
    }
    for (int64_t value = begin; value < end; value++) {
        uint8_t *packed = range.bytes + (value - range.first) * size;
        int64_t component = value % transposition->components;
        if (component >= array->components) {
            memset(packed, 0, (size_t)size);
            continue;
        }
        uint8_t *own = (uint8_t *)vtkp_component_start(array, component) + offset;
        vtkp_copy_run(
            (struct vtkp_run){ gathers ? packed : own, gathers ? own : packed, .count = 1 }, size,
            vtkp_type_size(array->type));
    }
}

/* A prism has the places from `begin` to `end` in each of the layers from `low` to `high`. */
struct prism {
    int64_t begin, end, low, high;
};

/* A range that starts and ends within layers is three prisms, each about as deep as the range.
 * Cutting off the ragged layers instead would leave them to use a sliver of each cache line. */
static struct prism prism_of(int64_t begin, int64_t end, int64_t layer, int which)
{
    const int64_t from = begin % layer, to = end % layer;
    const int64_t cuts[] = { 0, VTKP_MIN(from, to), VTKP_MAX(from, to), layer };
    return (struct prism){ cuts[which], cuts[which + 1], begin / layer + (cuts[which] < from),
                           end / layer + (cuts[which] < to) };
}

static bool clip(const struct vtkp_transposition *transposition, struct vtkp_tuple_bounds *box)
{
    bool has_tuples = true;
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = VTKP_MAX(box->low[axis], transposition->low[axis]);
        box->high[axis] = VTKP_MIN(box->high[axis], transposition->high[axis]);
        has_tuples &= box->low[axis] < box->high[axis];
    }
    return has_tuples;
}

static void transpose(const struct vtkp_transposition *transposition,
                      struct vtkp_packed_range range, bool gathers)
{
    const int64_t *extent = transposition->array.extent, width = transposition->components;
    const int64_t end = range.first + range.count;
    const int64_t first_tuple = vtkp_divide_up(range.first, width), end_tuple = end / width;
    if (range.part == 0) {
        int64_t head_end = VTKP_MIN(first_tuple * width, end);
        copy_single_values(transposition, range, range.first, head_end, gathers);
        copy_single_values(transposition, range, VTKP_MAX(end_tuple * width, head_end), end,
                           gathers);
    }
    for (int i = 0; i < 3 && first_tuple < end_tuple; i++) {
        const struct prism slices = prism_of(first_tuple, end_tuple, extent[0] * extent[1], i);
        for (int j = 0; j < 3; j++) {
            const struct prism rows = prism_of(slices.begin, slices.end, extent[0], j);
            struct vtkp_tuple_bounds box = { { rows.begin, rows.low, slices.low },
                                             { rows.end, rows.high, slices.high } };
            if (clip(transposition, &box))
                vtkp_copy_tiles(transposition, &box, range, gathers);
        }
    }
}

void vtkp_transpose_from(const struct vtkp_transposition *transposition,
                         struct vtkp_packed_range to)
{
    transpose(transposition, to, true);
}

void vtkp_transpose_into(const struct vtkp_transposition *transposition,
                         struct vtkp_packed_range from)
{
    transpose(transposition, from, false);
}
