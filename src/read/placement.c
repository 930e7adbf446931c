#include "read/placement.h"

/* Whole rows, and then whole slices, that follow each other in the whole too make one long row. */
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

static bool is_empty(const struct vtkp_placement *box)
{
    return box->low[0] >= box->high[0] || box->low[1] >= box->high[1] ||
           box->low[2] >= box->high[2];
}

static int64_t index_of(const struct vtkp_placement *box, const int64_t corner[3], int64_t less)
{
    return ((corner[2] - less) * box->dims[1] + corner[1] - less) * box->dims[0] + corner[0] - less;
}

struct vtkp_interval vtkp_narrow(struct vtkp_placement *box,
                                 const struct vtkp_destination *destination)
{
    if (is_empty(box))
        return (struct vtkp_interval){ 0, 0 };
    *box = simplified(*box);
    int axis = box->whole[2] > 1 ? 2 : box->whole[1] > 1 ? 1 : 0;
    int64_t layer = VTKP_MAX((axis > 0 ? box->whole[0] : 1) * (axis > 1 ? box->whole[1] : 1), 1);
    int64_t end = vtkp_divide_up(destination->first + destination->view.tuples, layer);
    box->low[axis] = VTKP_MAX(box->low[axis], destination->first / layer - box->origin[axis]);
    box->high[axis] = VTKP_MIN(box->high[axis], end - box->origin[axis]);
    int64_t width = destination->view.array.components;
    return is_empty(box) ? (struct vtkp_interval){ 0, 0 }
                         : (struct vtkp_interval){ index_of(box, box->low, 0) * width,
                                                   (index_of(box, box->high, 1) + 1) * width };
}

static bool can_copy(const struct vtkp_placement *box, const struct vtkp_view *view, int type)
{
    return view->is_packed && view->array.type == type && box->shift == 0;
}

uint8_t *vtkp_target_of(const struct vtkp_placement *box,
                        const struct vtkp_destination *destination, int type, int64_t value)
{
    const struct vtkp_view *view = &destination->view;
    bool is_one_row = box->dims[1] * box->dims[2] == 1 && box->whole[1] * box->whole[2] == 1;
    if (!is_one_row || !can_copy(box, view, type))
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
        /* A whole row brings along those after it in its slice that are whole too. */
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
