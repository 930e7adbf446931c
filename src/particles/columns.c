#include "particles/columns.h"

#include <float.h>

#include "array/source.h"

static int open_view(const struct vtkp_call *call, const vtkp_array *array, int most_components,
                     const struct vtkp_view *positions, struct vtkp_view *view)
{
    VTKP_TRY(vtkp_view_init(view, array, call->allocator, call->error));
    if (vtkp_width(&view->array) > most_components)
        return VTKP_REFUSE(call->error, "%d components, but the most is %d",
                           vtkp_width(&view->array), most_components);
    if (view->tuples != positions->tuples)
        return VTKP_REFUSE(call->error, "%" PRId64 " tuples, but there are %" PRId64 " positions",
                           view->tuples, positions->tuples);
    return VTKP_OK;
}

int vtkp_open_particle_views(const struct vtkp_call *call, const vtkp_array *positions,
                             const vtkp_array *velocities, const vtkp_array *weights,
                             struct vtkp_particle_views *views)
{
    *views = (struct vtkp_particle_views){ .has_weights = weights != NULL };
    int status = open_view(call, positions, 3, &views->positions, &views->positions);
    VTKP_TRY(vtkp_blame(call->error, status, "the positions"));
    status = open_view(call, velocities, 3, &views->positions, &views->velocities);
    VTKP_TRY(vtkp_blame(call->error, status, "the velocities"));
    if (weights)
        status = open_view(call, weights, 1, &views->positions, &views->weights);
    return vtkp_blame(call->error, status, "the weights");
}

void vtkp_close_particle_views(const struct vtkp_call *call, struct vtkp_particle_views *views)
{
    vtkp_view_free(&views->positions, call->allocator);
    vtkp_view_free(&views->velocities, call->allocator);
    vtkp_view_free(&views->weights, call->allocator);
}

int vtkp_make_addressable(const struct vtkp_call *call, struct vtkp_view *view)
{
    return vtkp_is_computed(&view->array) ? vtkp_view_keep_copy(view, call->allocator, call->error)
                                          : VTKP_OK;
}

double vtkp_value_at(const struct vtkp_view *view, int64_t tuple, int component)
{
    const vtkp_array *array = &view->array;
    if (component >= array->components)
        return 0;
    const uint8_t *from = vtkp_component_start(array, component) + vtkp_tuple_offset(array, tuple);
    if (array->type == VTKP_UINT64)
        return (double)VTKP_LOAD_AS(uint64_t, from);
    return vtkp_is_integer_type(array->type) ? (double)vtkp_load_integer(array->type, from)
                                             : vtkp_load_real(array->type, from);
}

/* Nearly all particles are floats along one axis of memory, which gets loops of its own. */
static bool is_row_of_floats(const struct vtkp_view *view, int component)
{
    return !vtkp_is_integer_type(view->array.type) && view->array.extent[0] == view->tuples &&
           component < view->array.components;
}

void vtkp_load_column(const struct vtkp_view *view, int component, int64_t first, int count,
                      double *to)
{
    if (!is_row_of_floats(view, component)) {
        for (int i = 0; i < count; i++)
            to[i] = vtkp_value_at(view, first + i, component);
        return;
    }
    const uint8_t *start = vtkp_component_start(&view->array, component);
    const int64_t stride = view->array.stride[0];
    for (int i = 0, type = view->array.type; i < count; i++)
        to[i] = vtkp_load_real(type, start + (first + i) * stride);
}

void vtkp_gather_column(const struct vtkp_view *view, int component, const int64_t *tuples,
                        int count, double *to)
{
    if (!is_row_of_floats(view, component)) {
        for (int i = 0; i < count; i++)
            to[i] = vtkp_value_at(view, tuples[i], component);
        return;
    }
    const uint8_t *start = vtkp_component_start(&view->array, component);
    const int64_t stride = view->array.stride[0];
    for (int i = 0, type = view->array.type; i < count; i++)
        to[i] = vtkp_load_real(type, start + tuples[i] * stride);
}

void vtkp_prefetch_tuples(const struct vtkp_view *view, const int64_t *tuples, int count)
{
    if (!is_row_of_floats(view, 0))
        return;
    const uint8_t *first = vtkp_component_start(&view->array, 0);
    const uint8_t *last = vtkp_component_start(&view->array, view->array.components - 1);
    for (int i = 0; i < count; i++) {
        __builtin_prefetch(first + tuples[i] * view->array.stride[0], 0, 2);
        __builtin_prefetch(last + tuples[i] * view->array.stride[0], 0, 2);
    }
}

void vtkp_store_column(const struct vtkp_view *view, int component, int64_t first, int count,
                       const double *from)
{
    const vtkp_array array = view->array;
    uint8_t *start = (uint8_t *)vtkp_component_start(&array, component);
    for (int i = 0; i < count; i++) {
        uint8_t *to = start + vtkp_tuple_offset(&array, first + i);
        if (array.type == VTKP_FLOAT32)
            memcpy(to, &(float){ (float)from[i] }, sizeof(float));
        else
            memcpy(to, &from[i], sizeof(double));
    }
}

double vtkp_epsilon_of(const struct vtkp_view *view)
{
    return view->array.type == VTKP_FLOAT32 ? (double)FLT_EPSILON : DBL_EPSILON;
}
