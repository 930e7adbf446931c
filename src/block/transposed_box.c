#include "block/transposed_box.h"

#include "array/axes.h"

/* Narrows the array to the region's components. Returns false if those may be padding. */
static bool take_components(const struct vtkp_region *region, int64_t axis, int components,
                            vtkp_array *array)
{
    if (region->lengths[axis] == components)
        return true;
    if (components != array->components)
        return false;
    if (array->component_data)
        array->component_data += region->start[axis];
    else
        array->data = vtkp_component_start(array, region->start[axis]);
    array->components = (int32_t)region->lengths[axis];
    return true;
}

bool vtkp_transposes_region(const struct vtkp_source *source, const struct vtkp_shape *shape,
                            const struct vtkp_region *region,
                            struct vtkp_transposition *transposition)
{
    const struct vtkp_view *view = vtkp_view_behind(source);
    const int64_t last = shape->axes - 1;
    const bool has_tuples = source->components > 1;
    if (!view || vtkp_tuples_to_transpose(&view->array) == 0 ||
        (has_tuples && shape->lengths[last] != source->components))
        return false;
    int64_t whole[3] = { 1, 1, 1 }, start[3] = { 0 }, lengths[3] = { 1, 1, 1 };
    for (int64_t axis = last - has_tuples, own = 0; axis >= 0; axis--) {
        if (shape->lengths[axis] == 1)
            continue;
        if (own == 3)
            return false;
        whole[own] = shape->lengths[axis];
        start[own] = region->start[axis];
        lengths[own++] = region->lengths[axis];
    }
    vtkp_array array;
    if (!vtkp_reshape(view, whole, &array) ||
        (has_tuples && !take_components(region, last, source->components, &array)))
        return false;
    memcpy(array.extent, lengths, sizeof lengths);
    *transposition = vtkp_transposition_of(&array, vtkp_exact_source(source).type,
                                           has_tuples ? (int)region->lengths[last] : 1);
    for (int axis = 0; axis < 3; axis++)
        transposition->offset += start[axis] * array.stride[axis];
    return vtkp_tuples_to_transpose(&array) > 0;
}

int vtkp_gather_transposed_box(const struct vtkp_source *source,
                               const struct vtkp_transposition *transposition, uint8_t *to,
                               struct vtkp_box *box)
{
    const int64_t *extent = transposition->array.extent;
    struct vtkp_packed_range range = {
        to, 0, extent[0] * extent[1] * extent[2] * transposition->components, 0, 1
    };
    if (source->rounding.mode)
        range.bytes = vtkp_buffer_reuse(
            box->scratch, (size_t)(range.count * vtkp_type_size(transposition->type)));
    if (!range.bytes)
        return VTKP_ERROR_MEMORY;
    vtkp_transpose_from(transposition, range);
    /* Only keep-bits rounds a box, and that does not ask where a value lies. */
    struct vtkp_source packed = *source;
    packed.gathered = &range;
    box->values = packed.fetch(&packed, 0, range.count, to);
    return VTKP_OK;
}
