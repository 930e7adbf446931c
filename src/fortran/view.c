/* Turns what views.f90 has found out about Fortran's arrays into views. */
#include "array/view.h"

enum { MOST_DIMENSIONS = 15 };

/* The module's vtkp_array. Its vtkp_separate() keeps the pointers to the components here. */
struct fortran_array {
    vtkp_array view;
    const void *parts[9];
};

struct layout {
    int rank;     /* -1 if the array is not allocated */
    int64_t span; /* more than the size of an element, if the start cannot be trusted */
    int64_t extents[MOST_DIMENSIONS];
    /* Of the first element, and then of its neighbour along each dimension. */
    const char *addresses[1 + MOST_DIMENSIONS];
};

void vtkp_describe_array(struct fortran_array *out, int type, int values_each,
                         const struct layout *array, const int *components,
                         const int *component_dim, const char *first, const char *last);
void vtkp_describe_member(struct fortran_array *out, const struct fortran_array *first,
                          const struct fortran_array *last, int count);
void vtkp_describe_computed(struct fortran_array *out, int type, vtkp_fill_fn fill, void *user,
                            int64_t tuples, int components, int components_filled);
void vtkp_join_components(struct fortran_array *out, const struct fortran_array *parts, int count);
void vtkp_pad_components(struct fortran_array *array, int components);

struct axis {
    int64_t extent, stride;
};

struct axes {
    struct axis list[MOST_DIMENSIONS + 1];
    int count;
};

static void remove_axis(struct axes *axes, int at)
{
    memmove(axes->list + at, axes->list + at + 1,
            (size_t)(--axes->count - at) * sizeof(struct axis));
}

/* Merges axes until at most `most` remain, and returns whether that worked. It merges no more than
 * it must, so that the shape of a grid's array can still be checked. */
static bool merge(struct axes *axes, int most)
{
    struct axis *list = axes->list;
    for (int at = axes->count - 1; at >= 0 && axes->count > most; at--)
        if (list[at].extent == 1)
            remove_axis(axes, at);
    for (int at = 1; at < axes->count && axes->count > most; at++)
        if (list[at].stride == list[at - 1].stride * list[at - 1].extent) {
            list[at - 1].extent *= list[at].extent;
            remove_axis(axes, at--);
        }
    return axes->count <= most;
}

/* Moves `wanted` values from dimension `first` on into the components. Only the last dimension may
 * be split: in any other, a remainder means that the caller has the dimensions in another order. */
static bool take_components(struct axes *tuples, int first, int64_t wanted, struct axes *components)
{
    for (int at = first; wanted > 1 && at < tuples->count; at++) {
        struct axis *axis = &tuples->list[at];
        int64_t taken = at == tuples->count - 1 ? wanted : axis->extent;
        if (taken == 0 || wanted % taken != 0 || axis->extent % taken != 0)
            return false;
        components->list[components->count++] = (struct axis){ taken, axis->stride };
        *axis = (struct axis){ axis->extent / taken, axis->stride * taken };
        wanted /= taken;
    }
    return wanted == 1;
}

static vtkp_array misfit(int type, int64_t cause)
{
    return vtkp_packed(type, NULL, cause, 1);
}

static int64_t distance(const void *from, const void *to)
{
    return (int64_t)((uintptr_t)to - (uintptr_t)from);
}

static int64_t stride_of(const struct layout *array, int dimension)
{
    return distance(array->addresses[0], array->addresses[1 + dimension]);
}

/* An element of the array is `values` of the type. The last two arguments may be NULL. */
static vtkp_array view_of(int type, int values, const struct layout *array,
                          const int *component_count, const int *component_dim)
{
    if (array->rank < 0)
        return misfit(type, VTKP_MISFIT_UNALLOCATED);
    struct axes tuples = { .count = array->rank };
    struct axes components = { { { values, vtkp_type_size(type) } }, 1 };
    for (int at = 0; at < tuples.count; at++)
        tuples.list[at] = (struct axis){ VTKP_MAX(array->extents[at], 0), stride_of(array, at) };
    if (component_dim && (*component_dim < 1 || *component_dim > tuples.count))
        return misfit(type, VTKP_MISFIT_COMPONENTS);
    int first = component_dim ? *component_dim - 1 : 0;
    int64_t wanted = component_count ? *component_count
                     : component_dim ? tuples.list[first].extent
                                     : 1;
    if (wanted > INT32_MAX / values || !take_components(&tuples, first, wanted, &components))
        return misfit(type, VTKP_MISFIT_COMPONENTS);

    vtkp_array view = vtkp_packed(type, array->addresses[0], 1, (int)wanted * values);
    for (int at = 0; at < tuples.count; at++)
        if (tuples.list[at].extent == 0)
            return vtkp_packed(type, NULL, 0, view.components);
    if (!merge(&tuples, 3) || !merge(&components, 1))
        return misfit(type, VTKP_MISFIT_STRIDES);
    view.component_stride = components.list[0].stride;
    for (int at = 0; at < tuples.count; at++) {
        view.extent[at] = tuples.list[at].extent;
        view.stride[at] = tuples.list[at].stride;
    }
    return view;
}

/* Checks that `first` and `last` are the ends of the array. Under gfortran, the array's own start
 * may be that of the struct, and its strides those of a parent type. */
static bool has_ends(const struct layout *array, int64_t span, const char *first, const char *last)
{
    int64_t reach = 0, offset = distance(array->addresses[0], first);
    for (int at = 0; at < array->rank; at++)
        reach += (array->extents[at] - 1) * stride_of(array, at);
    return first && last && offset >= 0 && offset < span && distance(first, last) == reach;
}

void vtkp_describe_array(struct fortran_array *out, int type, int values_each,
                         const struct layout *array, const int *components,
                         const int *component_dim, const char *first, const char *last)
{
    *out = (struct fortran_array){ .view = view_of(type, values_each, array, components,
                                                   component_dim) };
    int64_t size = (int64_t)values_each * vtkp_type_size(type);
    if (!out->view.data || (array->span <= size && !first && !last))
        return;
    out->view.data = first;
    if (!has_ends(array, VTKP_MAX(array->span, size), first, last))
        out->view = misfit(type, VTKP_MISFIT_MEMBER);
}

/* Returns false for a view that is separate, computed or padded. */
static bool is_strided(const vtkp_array *view)
{
    return !view->component_data && vtkp_is_in_memory(view);
}

static vtkp_array member_of(const vtkp_array *first, const vtkp_array *last, int count)
{
    if (first->extent[0] < 0 || !vtkp_is_type(first->type))
        return *first;
    struct axes values = { { { first->components, first->component_stride } }, 4 };
    for (int axis = 0; axis < 3; axis++)
        values.list[1 + axis] = (struct axis){ first->extent[axis], first->stride[axis] };
    if (!is_strided(first) || !merge(&values, 1) || values.list[0].extent > INT32_MAX)
        return misfit(first->type, VTKP_MISFIT_STRIDES);
    int64_t reach = distance(first->data, last->data);
    if (count > 0 &&
        (!last->data || (count == 1 ? reach != 0 : reach == 0 || reach % (count - 1) != 0)))
        return misfit(first->type, VTKP_MISFIT_MEMBER);
    vtkp_array view = vtkp_member(first->type, first->data, VTKP_MAX(count, -1),
                                  (int)values.list[0].extent, count > 1 ? reach / (count - 1) : 0);
    view.component_stride = values.list[0].stride;
    return view;
}

void vtkp_describe_member(struct fortran_array *out, const struct fortran_array *first,
                          const struct fortran_array *last, int count)
{
    *out = (struct fortran_array){ .view = member_of(&first->view, &last->view, count) };
}

/* The filler writes `components_filled` components. In a view with fewer, it would overrun the
 * block, so the two numbers must agree. */
void vtkp_describe_computed(struct fortran_array *out, int type, vtkp_fill_fn fill, void *user,
                            int64_t tuples, int components, int components_filled)
{
    *out = (struct fortran_array){ .view = vtkp_computed(type, fill, user, tuples, components) };
    if (components != components_filled)
        out->view = misfit(type, VTKP_MISFIT_COMPONENTS);
}

static bool is_laid_out_like(const vtkp_array *part, const vtkp_array *first)
{
    bool is_alike = part->type == first->type && part->components == 1 && is_strided(part);
    for (int axis = 0; axis < 3; axis++)
        is_alike = is_alike && part->extent[axis] == first->extent[axis] &&
                   (part->extent[axis] <= 1 || part->stride[axis] == first->stride[axis]);
    return is_alike;
}

/* component_data only marks the view; the module points it at `parts` for each call. */
void vtkp_join_components(struct fortran_array *out, const struct fortran_array *parts, int count)
{
    static const void *const mark = NULL;
    *out = (struct fortran_array){ .view = misfit(VTKP_INT8, VTKP_MISFIT_PARTS) };
    if (count < 1 || count > (int)VTKP_COUNT_OF(out->parts))
        return;
    for (int at = 0; at < count; at++) {
        if (parts[at].view.extent[0] < 0) {
            *out = parts[at];
            return;
        }
        if (!is_laid_out_like(&parts[at].view, &parts[0].view))
            return;
        out->parts[at] = parts[at].view.data;
    }
    out->view = parts[0].view;
    out->view.components = count;
    out->view.component_data = &mark;
}

void vtkp_pad_components(struct fortran_array *array, int components)
{
    array->view = vtkp_padded(&array->view, components);
}
