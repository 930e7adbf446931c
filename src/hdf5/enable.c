/* Lets the core's readers and vtkp_convert() reach this add-on. */
#include <vtkpress/hdf5.h>

#include "context/context.h"
#include "hdf5/convert.h"
#include "hdf5/read/backend.h"

int vtkp_hdf5_enable(vtkp_context *context)
{
    static const struct vtkp_hdf5_add_on add_on = { &vtkp_h5_backend, vtkp_convert_to_vtkhdf };
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    context->hdf5 = &add_on;
    return VTKP_OK;
}
