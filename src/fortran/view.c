/* Turns the descriptors of Fortran arrays into views; views.f90 tells why it takes this form. */
#include <ISO_Fortran_binding.h>

#include "array/view.h"

/* The module's vtkp_array. Its vtkp_separate() keeps the pointers to the components here. */
struct fortran_array {
    vtkp_array view;
    const void *parts[9];
};

/* The start of gfortran's own descriptor, as it has been since version 8. */
struct gfortran_descriptor {
    const void *base;
    size_t offset, element_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span; /* the size of the struct, for one of its members */
};

int64_t vtkp_span_(const struct gfortran_descriptor *array);
struct fortran_array vtkp_describe_array(int type, int values_each, const CFI_cdesc_t *array,
                                         int64_t span, const int *components,
                                         const int *component_dim, const char *first,
                                         const char *last);
struct fortran_array vtkp_describe_member(const struct fortran_array *first,
                                          const struct fortran_array *last, int count);
struct fortran_array vtkp_join_components(const struct fortran_array *parts, int count);

struct axis {
    int64_t extent, stride;
};

struct axes {
    struct axis list[CFI_MAX_RANK + 1];
    int count;
};

static void remove_axis(struct axes *axes, int at)
{
    memmove(axes->list + at, axes->list + at + 1,
            (size_t)(--axes->count - at) * sizeof(struct axis));
}

/* Only until `most` remain: a grid's axes stay apart, so that its shape can be checked. */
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

/* An element of the array is `values` of the type. The last two arguments may be NULL. */
static vtkp_array view_of(int type, int values, const CFI_cdesc_t *array,
                          const int *component_count, const int *component_dim)
{
    if (!array->base_addr) /* not allocated, so the rest means nothing */
        return misfit(type, VTKP_MISFIT_UNALLOCATED);
    struct axes tuples = { .count = array->rank };
    struct axes components = { { { values, vtkp_type_size(type) } }, 1 };
    for (int at = 0; at < tuples.count; at++)
        tuples.list[at] = (struct axis){ VTKP_MAX(array->dim[at].extent, 0), array->dim[at].sm };
    if (component_dim && (*component_dim < 1 || *component_dim > tuples.count))
        return misfit(type, VTKP_MISFIT_COMPONENTS);
    int first = component_dim ? *component_dim - 1 : 0;
    int64_t wanted = component_count ? *component_count
                     : component_dim ? tuples.list[first].extent
                                     : 1;
    if (wanted > INT32_MAX / values || !take_components(&tuples, first, wanted, &components))
        return misfit(type, VTKP_MISFIT_COMPONENTS);

    vtkp_array view = vtkp_packed(type, array->base_addr, 1, (int)wanted * values);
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

int64_t vtkp_span_(const struct gfortran_descriptor *array)
{
    return array->rank > 0 ? array->span : 0;
}

static int64_t distance(const void *from, const void *to)
{
    return (int64_t)((uintptr_t)to - (uintptr_t)from);
}

/* The descriptor's start may be that of the struct, and its strides those of a parent type. */
static bool has_ends(const CFI_cdesc_t *array, int64_t span, const char *first, const char *last)
{
    int64_t reach = 0, offset = distance(array->base_addr, first);
    for (int at = 0; at < array->rank; at++)
        reach += (array->dim[at].extent - 1) * array->dim[at].sm;
    return first && last && offset >= 0 && offset < span && distance(first, last) == reach;
}

struct fortran_array vtkp_describe_array(int type, int values_each, const CFI_cdesc_t *array,
                                         int64_t span, const int *components,
                                         const int *component_dim, const char *first,
                                         const char *last)
{
    vtkp_array view = view_of(type, values_each, array, components, component_dim);
    int64_t size = (int64_t)values_each * vtkp_type_size(type);
    if (!view.data || (span <= size && !first && !last))
        return (struct fortran_array){ .view = view };
    view.data = first;
    return (struct fortran_array){ .view = has_ends(array, VTKP_MAX(span, size), first, last)
                                               ? view
                                               : misfit(type, VTKP_MISFIT_MEMBER) };
}

struct fortran_array vtkp_describe_member(const struct fortran_array *first,
                                          const struct fortran_array *last, int count)
{
    const vtkp_array *member = &first->view;
    if (member->extent[0] < 0 || !vtkp_is_type(member->type))
        return *first;
    struct axes values = { { { member->components, member->component_stride } }, 4 };
    for (int axis = 0; axis < 3; axis++)
        values.list[1 + axis] = (struct axis){ member->extent[axis], member->stride[axis] };
    if (member->component_data || !merge(&values, 1) || values.list[0].extent > INT32_MAX)
        return (struct fortran_array){ .view = misfit(member->type, VTKP_MISFIT_STRIDES) };
    int64_t reach = distance(member->data, last->view.data);
    if (count > 0 &&
        (!last->view.data || (count == 1 ? reach != 0 : reach == 0 || reach % (count - 1) != 0)))
        return (struct fortran_array){ .view = misfit(member->type, VTKP_MISFIT_MEMBER) };
    vtkp_array view = vtkp_member(member->type, member->data, VTKP_MAX(count, -1),
                                  (int)values.list[0].extent, count > 1 ? reach / (count - 1) : 0);
    view.component_stride = values.list[0].stride;
    return (struct fortran_array){ .view = view };
}

static bool is_laid_out_like(const vtkp_array *part, const vtkp_array *first)
{
    bool is_alike = part->type == first->type && part->components == 1 && !part->component_data;
    for (int axis = 0; axis < 3; axis++)
        is_alike = is_alike && part->extent[axis] == first->extent[axis] &&
                   (part->extent[axis] <= 1 || part->stride[axis] == first->stride[axis]);
    return is_alike;
}

/* component_data only marks the view; the module points it at `parts` for each call. */
struct fortran_array vtkp_join_components(const struct fortran_array *parts, int count)
{
    static const void *const mark = NULL;
    struct fortran_array joined = { .view = misfit(VTKP_INT8, VTKP_MISFIT_PARTS) };
    if (count < 1 || count > (int)VTKP_COUNT_OF(joined.parts))
        return joined;
    for (int at = 0; at < count; at++) {
        if (parts[at].view.extent[0] < 0)
            return parts[at];
        if (!is_laid_out_like(&parts[at].view, &parts[0].view))
            return joined;
        joined.parts[at] = parts[at].view.data;
    }
    joined.view = parts[0].view;
    joined.view.components = count;
    joined.view.component_data = &mark;
    return joined;
}
