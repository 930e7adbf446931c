#include "read/placement.h"

#include "array/axes.h"

/* Merges axes where it can: full rows that also follow each other in the whole become one long row,
 * and then full slices do. */
static struct vtkp_placement simplified(struct vtkp_placement box)
{
    for (int round = 0; round < 2; round++) {
        int64_t row = box.dims[0];
        if (box.low[0] != 0 || box.high[0] != row || box.whole[0] != row)
            break;
        box = (struct vtkp_placement){
            { row * box.dims[1], box.dims[2], 1 },   { row * box.low[1], box.low[2], 0 },
            { row * box.high[1], box.high[2], 1 },   { row * box.origin[1], box.origin[2], 0 },
            { row * box.whole[1], box.whole[2], 1 }, box.shift
        };
    }
    return box;
}

static bool is_one_row(const struct vtkp_placement *box)
{
    return box->dims[1] * box->dims[2] == 1 && box->whole[1] * box->whole[2] == 1;
}

static int slowest_axis(const struct vtkp_placement *box)
{
    return box->whole[2] > 1 ? 2 : box->whole[1] > 1 ? 1 : 0;
}

/* Returns the number of tuples in the whole from one index along that axis to the next. */
static int64_t layer_of(const struct vtkp_placement *box, int axis)
{
    return VTKP_MAX((axis > 0 ? box->whole[0] : 1) * (axis > 1 ? box->whole[1] : 1), 1);
}

static int64_t index_of(const struct vtkp_placement *box, const int64_t corner[3], int64_t less)
{
    return ((corner[2] - less) * box->dims[1] + corner[1] - less) * box->dims[0] + corner[0] - less;
}

struct vtkp_interval vtkp_narrow(struct vtkp_placement *box,
                                 const struct vtkp_destination *destination)
{
    if (vtkp_is_empty_box(box))
        return (struct vtkp_interval){ 0, 0 };
    *box = simplified(*box);
    int axis = slowest_axis(box);
    int64_t layer = layer_of(box, axis);
    int64_t end = vtkp_divide_up(destination->first + destination->view.tuples, layer);
    box->low[axis] = VTKP_MAX(box->low[axis], destination->first / layer - box->origin[axis]);
    box->high[axis] = VTKP_MIN(box->high[axis], end - box->origin[axis]);
    int64_t width = destination->view.array.components;
    return vtkp_is_empty_box(box)
               ? (struct vtkp_interval){ 0, 0 }
               : (struct vtkp_interval){ index_of(box, box->low, 0) * width,
                                         (index_of(box, box->high, 1) + 1) * width };
}

struct vtkp_grid_box vtkp_box_for_range(const struct vtkp_placement *box,
                                        const struct vtkp_destination *destination)
{
    struct vtkp_grid_box wanted;
    int64_t first = destination->first, last = first + destination->view.tuples - 1;
    for (int axis = 2; axis >= 0; axis--) {
        const int64_t layer = layer_of(box, axis);
        wanted.low[axis] = VTKP_MAX(box->low[axis], first / layer - box->origin[axis]);
        wanted.high[axis] = VTKP_MIN(box->high[axis], last / layer + 1 - box->origin[axis]);
        /* Only a range within one layer says anything about the next axis. */
        const bool is_within = first / layer == last / layer;
        first = is_within ? first % layer : 0;
        last = is_within ? last % layer : layer - 1;
    }
    return wanted;
}

int64_t vtkp_next_in_box(const struct vtkp_placement *box, int64_t width, int64_t value)
{
    const int64_t row_values = box->dims[0] * width, row = value / row_values;
    int64_t i = value % row_values, j = row % box->dims[1], k = row / box->dims[1];
    const bool is_past_row = i >= box->high[0] * width;
    j += is_past_row;
    const bool is_past_slice = j >= box->high[1];
    k += is_past_slice;
    if (k >= box->high[2])
        return INT64_MAX;
    const bool starts_slice = is_past_slice || k < box->low[2] || j < box->low[1];
    j = starts_slice ? box->low[1] : j;
    i = starts_slice || is_past_row ? box->low[0] * width : VTKP_MAX(i, box->low[0] * width);
    return (VTKP_MAX(k, box->low[2]) * box->dims[1] + j) * row_values + i;
}

/* The last value is the first one of the mirrored box. */
int64_t vtkp_end_in_box(const struct vtkp_placement *box, int64_t width, int64_t end)
{
    struct vtkp_placement mirrored = *box;
    for (int axis = 0; axis < 3; axis++) {
        mirrored.low[axis] = box->dims[axis] - box->high[axis];
        mirrored.high[axis] = box->dims[axis] - box->low[axis];
    }
    const int64_t all = box->dims[0] * box->dims[1] * box->dims[2] * width;
    return all - vtkp_next_in_box(&mirrored, width, all - end);
}

/* Lays the piece's grid over a destination that is made of whole layers. */
static bool transpose_box(const struct vtkp_placement *box,
                          const struct vtkp_destination *destination,
                          struct vtkp_transposition *transposition)
{
    const struct vtkp_view *view = &destination->view;
    const int slowest = slowest_axis(box);
    const int64_t layer = layer_of(box, slowest);
    int64_t extent[3] = { box->whole[0], box->whole[1], box->whole[2] };
    extent[slowest] = view->tuples / layer;
    vtkp_array *array = &transposition->array;
    *transposition = (struct vtkp_transposition){ .type = view->array.type,
                                                  .components = view->array.components };
    if (destination->first % layer != 0 || view->tuples % layer != 0 ||
        !vtkp_reshape(view, extent, array))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        int64_t origin = box->origin[axis] - (axis == slowest ? destination->first / layer : 0);
        transposition->low[axis] = VTKP_MAX(box->low[axis], -origin);
        transposition->high[axis] = VTKP_MIN(box->high[axis], extent[axis] - origin);
        array->extent[axis] = box->dims[axis];
        /* A piece may claim to start anywhere. */
        int64_t reach;
        if (!vtkp_multiply(origin, array->stride[axis], &reach) ||
            !vtkp_add(transposition->offset, reach, &transposition->offset))
            return false;
    }
    return array->stride[0] != (int64_t)array->components * vtkp_type_size(array->type);
}

struct vtkp_transposed_placement
vtkp_transposed_placement(const struct vtkp_placement *box,
                          const struct vtkp_destination *destination, int type)
{
    const vtkp_array *array = &destination->view.array;
    struct vtkp_transposed_placement placement = { .band_values = 0 };
    if (vtkp_tuples_to_transpose(array) == 0)
        return placement;
    const struct vtkp_placement row = simplified(*box);
    /* Transposing also converts the values outside the box, so it is used only if no conversion can
     * fail. */
    bool always_fits =
        !vtkp_is_integer_type(array->type) || (type == array->type && box->shift == 0);
    if (is_one_row(&row)) {
        placement.transposition = vtkp_transposition_of(array, array->type, array->components);
        placement.first = (row.origin[0] - destination->first) * array->components;
        placement.band_values = vtkp_tuples_to_transpose(array) * array->components;
    } else if (always_fits && transpose_box(box, destination, &placement.transposition)) {
        placement.band_values =
            vtkp_tuples_to_transpose(&placement.transposition.array) * array->components;
    }
    return placement;
}

static bool can_copy(const struct vtkp_placement *box, const struct vtkp_view *view, int type)
{
    return view->is_packed && view->array.type == type && box->shift == 0;
}

uint8_t *vtkp_target_of(const struct vtkp_placement *box,
                        const struct vtkp_destination *destination, int type, int64_t value)
{
    const struct vtkp_view *view = &destination->view;
    if (!is_one_row(box) || !can_copy(box, view, type))
        return NULL;
    return (uint8_t *)vtkp_view_address(view, value + (box->origin[0] - destination->first) *
                                                          view->array.components);
}

/* Each short row of a thin piece misses the cache, so several are asked for at once. */
static void copy_rows(uint8_t *to, int64_t to_stride, const uint8_t *from, int64_t from_stride,
                      int64_t rows, size_t size)
{
    enum { ROWS_AHEAD = 12 };
    for (int64_t row = 0; row < rows; row++) {
        if (row + ROWS_AHEAD < rows)
            __builtin_prefetch(to + (row + ROWS_AHEAD) * to_stride, 1);
        memcpy(to + row * to_stride, from + row * from_stride, size);
    }
}

bool vtkp_place(const struct vtkp_placement *box, const struct vtkp_destination *destination,
                int64_t first, struct vtkp_values values)
{
    const struct vtkp_view *view = &destination->view;
    int64_t width = view->array.components, row_values = box->dims[0] * width,
            end = first + values.count, size = vtkp_type_size(values.type);
    /* The rows of a thin piece are short, so a row must cost neither a division nor a scatter. */
    bool only_copies = can_copy(box, view, values.type);
    int64_t row = first / row_values, j = row % box->dims[1], k = row / box->dims[1];
    for (; row * row_values < end; row++, j++) {
        if (j == box->dims[1]) {
            j = 0;
            k++;
        }
        if (j < box->low[1] || j >= box->high[1] || k < box->low[2] || k >= box->high[2])
            continue;
        int64_t whole_row = (k + box->origin[2]) * box->whole[1] + j + box->origin[1];
        /* This leads from a value's index in the stored array to its index in the view. */
        int64_t offset = (whole_row * box->whole[0] + box->origin[0] - destination->first) * width -
                         row * row_values;
        int64_t begin = VTKP_MAX(VTKP_MAX(first, row * row_values + box->low[0] * width), -offset);
        int64_t stop = VTKP_MIN(VTKP_MIN(end, row * row_values + box->high[0] * width),
                                vtkp_view_values(view) - offset);
        if (begin >= stop)
            continue;
        const struct vtkp_values run = { values.bytes + (begin - first) * size, values.type,
                                         stop - begin, box->shift };
        if (!only_copies) {
            if (!vtkp_scatter(view, begin + offset, run))
                return false;
            continue;
        }
        /* After a complete row, the complete rows that follow in its slice are copied in the same
         * go. */
        int64_t stride = box->whole[0] * width, more = 0;
        if (run.count == (box->high[0] - box->low[0]) * width)
            more = VTKP_MIN(box->high[1] - 1 - j,
                            VTKP_MIN((end - stop) / row_values,
                                     (vtkp_view_values(view) - offset - stop) / stride));
        copy_rows((uint8_t *)vtkp_view_address(view, begin + offset), stride * size, run.bytes,
                  row_values * size, 1 + more, (size_t)(run.count * size));
        row += more;
        j += more;
    }
    return true;
}
