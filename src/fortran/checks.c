/* Refuses the arguments that only Fortran can get wrong, with a message in the context. */
#include "array/view.h"
#include "context/context.h"

int vtkp_fortran_fail(vtkp_context *context, int status, const char *message);
int vtkp_fortran_refuse_creation(vtkp_context *context, const char *message);
int vtkp_fortran_find_bytes(vtkp_context *context, const vtkp_array *array, void **bytes,
                            int64_t *size);

int vtkp_fortran_fail(vtkp_context *context, int status, const char *message)
{
    return context ? VTKP_FAIL(&context->error, status, "%s", message) : VTKP_ERROR_ARGUMENT;
}

/* As after a _create call of C that has failed, writing the missing dataset repeats the message. */
int vtkp_fortran_refuse_creation(vtkp_context *context, const char *message)
{
    int status = vtkp_fortran_fail(context, VTKP_ERROR_ARGUMENT, message);
    if (context)
        context->creation_error = context->error;
    return status;
}

int vtkp_fortran_find_bytes(vtkp_context *context, const vtkp_array *array, void **bytes,
                            int64_t *size)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_view view;
    VTKP_TRY(vtkp_view_init(&view, array, &context->allocator, &context->error));
    bool is_run = view.is_packed && vtkp_is_in_memory(array);
    *bytes = (void *)view.array.data;
    *size = vtkp_view_values(&view) * vtkp_type_size(array->type);
    vtkp_view_free(&view, &context->allocator);
    return is_run ? VTKP_OK
                  : VTKP_REFUSE(&context->error, "the array must be contiguous in memory");
}
