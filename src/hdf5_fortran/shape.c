/* Checks the shape for vtkp_hdf5_write_array(). For a view of the vectors in u(nx, ny, nz, 3),
 * shape(u) has the right size, but would scramble the values. */
#include "array/view.h"
#include "context/context.h"

int vtkp_fortran_check_shape(vtkp_context *context, const char *name, const vtkp_array *array,
                             int axes, const int64_t *shape);

/* `shape` has Fortran's order. It may be flat, and a tensor's components may take several axes. */
int vtkp_fortran_check_shape(vtkp_context *context, const char *name, const vtkp_array *array,
                             int axes, const int64_t *shape)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    int64_t left = vtkp_width(array);
    for (int axis = 0; axis < axes && left > 1 && shape[axis] > 0 && left % shape[axis] == 0;
         axis++)
        left /= shape[axis];
    if (left <= 1 || axes <= 1)
        return VTKP_OK;
    return vtkp_blame(
        &context->error,
        VTKP_REFUSE(&context->error, "the shape must start with the components, which come first"),
        "dataset '%s'", name);
}
