/* A vtkp_array that has been checked, simplified, and given its own list of component pointers. */
#ifndef VTKP_ARRAY_VIEW_H
#define VTKP_ARRAY_VIEW_H

#include "array/type.h"
#include "base/memory.h"

/* A constructor cannot return a status. If it fails, it leaves one of these causes in the first
 * extent, and vtkp_view_init() reports it. */
#define VTKP_MISFIT_BOX INT64_MIN
#define VTKP_MISFIT_COMPONENTS (INT64_MIN + 1)
#define VTKP_MISFIT_STRIDES (INT64_MIN + 2)
#define VTKP_MISFIT_MEMBER (INT64_MIN + 3)
#define VTKP_MISFIT_UNALLOCATED (INT64_MIN + 4)
#define VTKP_MISFIT_PARTS (INT64_MIN + 5)
#define VTKP_MISFIT_PADDING (INT64_MIN + 6)

/* The reserved words of a vtkp_array. The width is 0, or the components with their padding. */
enum { VTKP_WORD_OF_FILL, VTKP_WORD_OF_USER, VTKP_WORD_OF_WIDTH, VTKP_WORD_OF_TAG };

/* The tag says which of the other words count. Memory that was never set is unlikely to hold one.
 */
enum { VTKP_PADDED_TAG = 0x766B7001, VTKP_COMPUTED_TAG = 0x766B7002 };

/* Computed values that need converting pass through a buffer of this size on the stack. It stays
 * within L2, and is enough to hide the cost of a call into an interpreter or to a device. */
enum { VTKP_STAGE_BYTES = 64 << 10 };

/* Leaves room to widen values, add framing and encode as text without overflow. */
#define VTKP_LARGEST_ARRAY (INT64_MAX / 64)

/* All zeros is a view of nothing. The strides of a computed view are those that its values would
 * have in memory, but it is never packed. */
struct vtkp_view {
    vtkp_array array; /* axes that continue each other are merged */
    int64_t tuples;
    bool is_packed;
    void *owned; /* the component pointers, or the values themselves */
};

/* Describes packed values that need no checking. The view owns nothing. */
VTKP_INLINE struct vtkp_view vtkp_packed_view(int type, const void *data, int64_t tuples,
                                              int components)
{
    return (struct vtkp_view){ vtkp_packed(type, data, tuples, components), tuples, true, NULL };
}

int vtkp_view_init(struct vtkp_view *view, const vtkp_array *array,
                   const struct vtkp_allocator *allocator, struct vtkp_error *error);

/* Checks an array that has the grid's number of tuples. If it also has as many axes, they must be
 * the grid's: with nx and nz swapped, the values would be scrambled. */
int vtkp_check_shape(const vtkp_array *array, const int64_t grid[3], struct vtkp_error *error);

/* Refuses a destination whose values have no address. */
int vtkp_check_fillable(const vtkp_array *array, struct vtkp_error *error);

/* Tells whether the array has one component and several axes. A table looks like that if the user
 * has forgotten to say which axis holds the components. */
bool vtkp_is_table(const vtkp_array *array);

void vtkp_view_free(struct vtkp_view *view, const struct vtkp_allocator *allocator);

VTKP_INLINE bool vtkp_is_computed(const vtkp_array *array)
{
    return array->reserved[VTKP_WORD_OF_TAG] == VTKP_COMPUTED_TAG;
}

VTKP_INLINE bool vtkp_is_padded(const vtkp_array *array)
{
    return array->reserved[VTKP_WORD_OF_WIDTH] != 0;
}

/* The components that are written: the array's own, and then its padding. */
VTKP_INLINE int vtkp_width(const vtkp_array *array)
{
    return vtkp_is_padded(array) ? (int)array->reserved[VTKP_WORD_OF_WIDTH] : array->components;
}

/* Whether each of its values has an address. */
VTKP_INLINE bool vtkp_is_in_memory(const vtkp_array *array)
{
    return !vtkp_is_computed(array) && !vtkp_is_padded(array);
}

VTKP_INLINE vtkp_fill_fn vtkp_fill_of(const vtkp_array *array)
{
    return VTKP_LOAD_AS(vtkp_fill_fn, &array->reserved[VTKP_WORD_OF_FILL]);
}

/* It counts the padding too. */
VTKP_INLINE int64_t vtkp_view_values(const struct vtkp_view *view)
{
    return view->tuples * vtkp_width(&view->array);
}

/* Returns how far apart neighbours are along an axis, or INT64_MAX if it has only one address. */
VTKP_INLINE int64_t vtkp_spacing(int64_t length, int64_t stride)
{
    return length <= 1 || stride == 0 ? INT64_MAX : stride < 0 ? -stride : stride;
}

/* Returns the address of a component of the first tuple. */
VTKP_INLINE const uint8_t *vtkp_component_start(const vtkp_array *array, int64_t component)
{
    if (array->component_data)
        return array->component_data[component];
    return (const uint8_t *)array->data + component * array->component_stride;
}

/* Returns how many bytes lie between the first tuple and this one. */
VTKP_INLINE int64_t vtkp_tuple_offset(const vtkp_array *array, int64_t tuple)
{
    if (tuple < array->extent[0])
        return tuple * array->stride[0];
    int64_t row = tuple / array->extent[0];
    return tuple % array->extent[0] * array->stride[0] + row % array->extent[1] * array->stride[1] +
           row / array->extent[1] * array->stride[2];
}

/* The next three are for a view that is in memory. `index` counts values, not tuples. */
VTKP_INLINE const uint8_t *vtkp_view_address(const struct vtkp_view *view, int64_t index)
{
    const vtkp_array *array = &view->array;
    if (view->is_packed)
        return (const uint8_t *)array->data + index * array->component_stride;
    return vtkp_component_start(array, index % array->components) +
           vtkp_tuple_offset(array, index / array->components);
}

VTKP_INLINE int64_t vtkp_view_integer(const struct vtkp_view *view, int64_t index)
{
    return vtkp_load_integer(view->array.type, vtkp_view_address(view, index));
}

void vtkp_view_integers(const struct vtkp_view *view, int64_t first, int64_t count, int64_t *to);
void vtkp_store_integers(uint8_t *to, int size, const int64_t *from, int64_t count);

#endif
