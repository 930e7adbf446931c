#include "array/axes.h"

/* The components count as an axis, which comes after the three of the tuples. */
enum { COMPONENTS = 3, AXES = 4 };

struct axis {
    int64_t length, stride;
    int index;
};

struct order {
    struct axis axes[AXES];
    int count;
    bool has_tuples; /* The components stay the fastest axis, and are not among the others. */
    bool may_turn;   /* Axes with a negative stride are taken backwards. */
};

static struct order sort_axes(const vtkp_array *array, bool has_tuples)
{
    struct order order = { .has_tuples = has_tuples, .may_turn = !array->component_data };
    for (int index = 0; index < (has_tuples ? COMPONENTS : AXES); index++) {
        const struct axis axis =
            index == COMPONENTS
                ? (struct axis){ array->components, array->component_stride, index }
                : (struct axis){ array->extent[index], array->stride[index], index };
        if (axis.length == 1)
            continue;
        int at = order.count++;
        for (; at > 0 && vtkp_spacing(axis.length, axis.stride) <
                             vtkp_spacing(order.axes[at - 1].length, order.axes[at - 1].stride);
             at--)
            order.axes[at] = order.axes[at - 1];
        order.axes[at] = axis;
    }
    return order;
}

/* Returns false if more than three axes are left after merging. */
static bool apply_order(const vtkp_array *array, const struct order *order, vtkp_array *sorted)
{
    *sorted = vtkp_packed(array->type, array->data, 1, order->has_tuples ? array->components : 1);
    if (order->has_tuples) {
        sorted->component_data = array->component_data;
        sorted->component_stride = array->component_stride;
    }
    for (int i = 0, last = -1; i < order->count; i++) {
        struct axis axis = order->axes[i];
        if (axis.stride < 0 && order->may_turn) {
            sorted->data = (const uint8_t *)sorted->data + (axis.length - 1) * axis.stride;
            axis.stride = -axis.stride;
        }
        if (last >= 0 && axis.stride == sorted->stride[last] * sorted->extent[last]) {
            sorted->extent[last] *= axis.length;
            continue;
        }
        if (++last == COMPONENTS)
            return false;
        sorted->extent[last] = axis.length;
        sorted->stride[last] = axis.stride;
    }
    return true;
}

static struct order choose_order(const vtkp_array *array, vtkp_array *sorted)
{
    struct order order = sort_axes(array, array->component_data != NULL);
    if (!apply_order(array, &order, sorted)) {
        order = sort_axes(array, true);
        apply_order(array, &order, sorted);
    }
    return order;
}

struct vtkp_view vtkp_in_memory_order(const struct vtkp_view *view)
{
    struct vtkp_view sorted = { view->array, view->tuples, view->is_packed, NULL };
    if (view->is_packed || view->tuples == 0 || vtkp_is_computed(&view->array))
        return sorted;
    choose_order(&view->array, &sorted.array);
    sorted.tuples = view->tuples * view->array.components / sorted.array.components;
    sorted.is_packed = sorted.array.components == 1 && sorted.array.extent[0] == sorted.tuples &&
                       sorted.array.stride[0] == vtkp_type_size(sorted.array.type);
    return sorted;
}

struct vtkp_view vtkp_view_of_sorted_copy(const struct vtkp_view *view, int type, const void *copy)
{
    struct vtkp_view result = { vtkp_packed(type, copy, view->tuples, view->array.components),
                                view->tuples, view->is_packed, NULL };
    if (view->is_packed || view->tuples == 0)
        return result;
    vtkp_array sorted, *array = &result.array;
    const struct order order = choose_order(&view->array, &sorted);
    int64_t stride = (int64_t)vtkp_type_size(type) * sorted.components;
    memcpy(array->extent, view->array.extent, sizeof array->extent);
    for (int i = 0; i < order.count; stride *= order.axes[i++].length) {
        const struct axis *axis = &order.axes[i];
        bool turns = axis->stride < 0 && order.may_turn;
        if (turns)
            array->data = (const uint8_t *)array->data + (axis->length - 1) * stride;
        *(axis->index == COMPONENTS ? &array->component_stride : &array->stride[axis->index]) =
            turns ? -stride : stride;
    }
    return result;
}

bool vtkp_reshape(const struct vtkp_view *view, const int64_t extent[3], vtkp_array *reshaped)
{
    const vtkp_array *array = &view->array;
    *reshaped = *array;
    /* A view has its axes merged, so each new one must be a factor of one of them. */
    int64_t taken = 1;
    for (int axis = 0, own = 0; axis < 3; axis++) {
        reshaped->extent[axis] = extent[axis];
        reshaped->stride[axis] = 0;
        if (extent[axis] == 1)
            continue;
        if (own == 3 || array->extent[own] / taken % extent[axis] != 0)
            return false;
        reshaped->stride[axis] = array->stride[own] * taken;
        taken *= extent[axis];
        if (taken == array->extent[own]) {
            own++;
            taken = 1;
        }
    }
    return true;
}
