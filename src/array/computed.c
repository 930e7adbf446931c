#include "array/computed.h"

bool vtkp_fill(const vtkp_array *array, int64_t first_tuple, int64_t tuples, uint8_t *to,
               struct vtkp_error *error)
{
    if (error && error->status != VTKP_OK)
        return false;
    void *user;
    memcpy((void *)&user, &array->reserved[VTKP_WORD_OF_USER], sizeof user);
    const int result = vtkp_fill_of(array)(user, first_tuple, tuples, to);
    if (result != 0 && error)
        vtkp_set_error(error, VTKP_ERROR_DATA,
                       "the fill callback returned %d for tuples %" PRId64 " to %" PRId64, result,
                       first_tuple, first_tuple + tuples - 1);
    return result == 0;
}

static int64_t tuple_size(const vtkp_array *array)
{
    return (int64_t)array->components * vtkp_type_size(array->type);
}

/* The two numbers differ where a stride of 0 repeats tuples, as in a flat grid that is thickened.
 */
static int64_t tuple_of_callback(const vtkp_array *array, int64_t tuple)
{
    return vtkp_tuple_offset(array, tuple) / tuple_size(array);
}

bool vtkp_is_staged(const struct vtkp_stage *stage, const vtkp_array *array, int64_t tuple)
{
    const int64_t own = tuple_of_callback(array, tuple);
    return own >= stage->first && own < stage->first + stage->count;
}

bool vtkp_stage_run(struct vtkp_stage *stage, const struct vtkp_view *view, int64_t tuple,
                    struct vtkp_view *run, struct vtkp_error *error)
{
    const vtkp_array *array = &view->array;
    const int64_t size = tuple_size(array), own = tuple_of_callback(array, tuple);
    if (!vtkp_is_staged(stage, array, tuple)) {
        const int64_t left = tuple_of_callback(array, view->tuples - 1) + 1 - own;
        stage->first = own;
        stage->count = VTKP_MIN(VTKP_MIN(stage->end - tuple, left), VTKP_STAGE_BYTES / size);
        if (!vtkp_fill(array, own, stage->count, stage->bytes, error))
            return false;
    }
    const bool repeats = array->stride[0] == 0;
    int64_t tuples = array->extent[0] - tuple % array->extent[0];
    if (!repeats)
        tuples = VTKP_MIN(tuples, stage->first + stage->count - own);
    *run = (struct vtkp_view){ vtkp_member(array->type, stage->bytes + (own - stage->first) * size,
                                           tuples, array->components, array->stride[0]),
                               tuples, !repeats, NULL };
    return true;
}
