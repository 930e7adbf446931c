#include "read/placement.h"

struct move {
    struct vtkp_placement box;
    const struct vtkp_destination *destination;
};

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

static bool is_one_row(const struct vtkp_placement *box)
{
    return box->dims[1] * box->dims[2] == 1 && box->whole[1] * box->whole[2] == 1;
}

/* Narrows the box to the destination: exactly if it is one row, or else to its rows or slices. */
static struct vtkp_placement narrowed(struct vtkp_placement box,
                                      const struct vtkp_destination *destination)
{
    box = simplified(box);
    int axis = box.whole[2] > 1 ? 2 : box.whole[1] > 1 ? 1 : 0;
    int64_t layer = VTKP_MAX((axis > 0 ? box.whole[0] : 1) * (axis > 1 ? box.whole[1] : 1), 1);
    int64_t end = vtkp_divide_up(destination->first + destination->view.tuples, layer);
    box.low[axis] = VTKP_MAX(box.low[axis], destination->first / layer - box.origin[axis]);
    box.high[axis] = VTKP_MIN(box.high[axis], end - box.origin[axis]);
    return box;
}

static bool is_empty(const struct vtkp_placement *box)
{
    return box->low[0] >= box->high[0] || box->low[1] >= box->high[1] ||
           box->low[2] >= box->high[2];
}

bool vtkp_is_wanted(struct vtkp_placement placement, const struct vtkp_destination *destination)
{
    if (is_empty(&placement))
        return false;
    placement = narrowed(placement, destination);
    return !is_empty(&placement);
}

static bool take_rows(const void *state, int64_t first, struct vtkp_values values)
{
    const struct move *move = state;
    const struct vtkp_placement *box = &move->box;
    const struct vtkp_view *view = &move->destination->view;
    int64_t width = view->array.components, row_values = box->dims[0] * width,
            end = first + values.count;
    for (int64_t row = first / row_values; row * row_values < end; row++) {
        int64_t j = row % box->dims[1], k = row / box->dims[1];
        if (j < box->low[1] || j >= box->high[1] || k < box->low[2] || k >= box->high[2])
            continue;
        int64_t whole_row = (k + box->origin[2]) * box->whole[1] + j + box->origin[1];
        /* From a value's index in the stored array to that in the view. */
        int64_t offset =
            (whole_row * box->whole[0] + box->origin[0] - move->destination->first) * width -
            row * row_values;
        int64_t begin = VTKP_MAX(VTKP_MAX(first, row * row_values + box->low[0] * width), -offset);
        int64_t stop = VTKP_MIN(VTKP_MIN(end, row * row_values + box->high[0] * width),
                                vtkp_view_values(view) - offset);
        if (begin < stop &&
            !vtkp_scatter(
                view, begin + offset,
                (struct vtkp_values){ values.bytes + (begin - first) * vtkp_type_size(values.type),
                                      values.type, stop - begin, box->shift }))
            return false;
    }
    return true;
}

static int64_t index_of(const struct vtkp_placement *box, const int64_t corner[3], int64_t less)
{
    return ((corner[2] - less) * box->dims[1] + corner[1] - less) * box->dims[0] + corner[0] - less;
}

int vtkp_place(struct vtkp_stored *stored, struct vtkp_placement placement,
               const struct vtkp_destination *destination)
{
    if (!vtkp_is_wanted(placement, destination))
        return VTKP_OK;
    const struct move move = { narrowed(placement, destination), destination };
    const struct vtkp_view *view = &destination->view;
    int64_t width = view->array.components;
    int64_t first = index_of(&move.box, move.box.low, 0),
            end = index_of(&move.box, move.box.high, 1) + 1;
    struct vtkp_receiver receiver = { NULL, take_rows, &move, destination->progress };
    if (is_one_row(&move.box) && view->is_packed && view->array.type == stored->type &&
        move.box.shift == 0)
        receiver.memory = (uint8_t *)vtkp_view_address(
            view, (first + move.box.origin[0] - destination->first) * width);
    return vtkp_expand(stored, first * width, (end - first) * width, &receiver);
}
