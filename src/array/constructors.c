/* The public one-line ways to describe values. */
#include "array/view.h"

static vtkp_array row_of(int type, const void *data, int64_t tuples, int components)
{
    return (vtkp_array){
        .data = data,
        .type = type,
        .components = components,
        .extent = { tuples, 1, 1 },
        .component_stride = vtkp_is_type(type) ? vtkp_type_size(type) : 0,
    };
}

vtkp_array vtkp_packed(int type, const void *data, int64_t tuples, int components)
{
    vtkp_array array = row_of(type, data, tuples, components);
    array.stride[0] = array.component_stride * components;
    return array;
}

vtkp_array vtkp_member(int type, const void *data, int64_t tuples, int components,
                       int64_t struct_size)
{
    vtkp_array array = row_of(type, data, tuples, components);
    array.stride[0] = struct_size;
    return array;
}

vtkp_array vtkp_separate(int type, const void *const *component_data, int64_t tuples,
                         int components)
{
    vtkp_array array = row_of(type, NULL, tuples, components);
    array.component_data = component_data;
    array.stride[0] = array.component_stride;
    array.component_stride = 0;
    return array;
}

vtkp_array vtkp_computed(int type, vtkp_fill_fn fill, void *user, int64_t tuples, int components)
{
    _Static_assert(sizeof fill <= sizeof(int64_t) && sizeof user <= sizeof(int64_t),
                   "a pointer fits a reserved word");
    vtkp_array array = vtkp_packed(type, NULL, tuples, components);
    memcpy(&array.reserved[VTKP_WORD_OF_FILL], (const void *)&fill, sizeof fill);
    memcpy(&array.reserved[VTKP_WORD_OF_USER], (const void *)&user, sizeof user);
    array.reserved[VTKP_WORD_OF_TAG] = VTKP_COMPUTED_TAG;
    return array;
}

vtkp_array vtkp_padded(const vtkp_array *array, int components)
{
    if (!array || components < vtkp_width(array))
        return vtkp_packed(VTKP_UINT8, NULL, VTKP_MISFIT_PADDING, 1);
    vtkp_array padded = *array;
    if (components == vtkp_width(array))
        return padded;
    padded.reserved[VTKP_WORD_OF_WIDTH] = components;
    if (padded.reserved[VTKP_WORD_OF_TAG] == 0)
        padded.reserved[VTKP_WORD_OF_TAG] = VTKP_PADDED_TAG;
    return padded;
}

vtkp_array vtkp_box(int type, const void *data, const int64_t whole[3], const int64_t first[3],
                    const int64_t extent[3], int components)
{
    const vtkp_array misfit = vtkp_packed(type, data, VTKP_MISFIT_BOX, components);
    if (!whole || !first || !extent || components < 1)
        return misfit;
    vtkp_array array = misfit;
    int64_t stride = array.stride[0], start = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (first[axis] < 0 || extent[axis] < 0 || whole[axis] < extent[axis] ||
            first[axis] > whole[axis] - extent[axis])
            return misfit;
        array.extent[axis] = extent[axis];
        array.stride[axis] = stride;
        if (!vtkp_multiply(stride, whole[axis], &stride))
            return misfit;
        start += extent[axis] > 0 ? first[axis] * array.stride[axis] : 0;
    }
    if (data && extent[0] > 0 && extent[1] > 0 && extent[2] > 0)
        array.data = (const char *)data + start;
    return array;
}

static vtkp_array inside(int type, const void *data, const int64_t extent[3],
                         const int64_t ghosts[3])
{
    int64_t whole[3];
    for (int axis = 0; axis < 3; axis++)
        if (!vtkp_add(extent[axis], ghosts[axis], &whole[axis]) ||
            !vtkp_add(whole[axis], ghosts[axis], &whole[axis]))
            whole[axis] = -1;
    return vtkp_box(type, data, whole, ghosts, extent, 1);
}

vtkp_array vtkp_interior(int type, const void *data, int64_t nx, int64_t ny, int64_t nz,
                         int64_t ghosts)
{
    return inside(type, data, (const int64_t[]){ nx, ny, nz },
                  (const int64_t[]){ ghosts, ghosts, ghosts });
}

vtkp_array vtkp_interior_2d(int type, const void *data, int64_t nx, int64_t ny, int64_t ghosts)
{
    return inside(type, data, (const int64_t[]){ nx, ny, 1 },
                  (const int64_t[]){ ghosts, ghosts, 0 });
}
