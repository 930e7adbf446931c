#include "read/hdf5_file.h"

#define SIGNATURE "\211HDF\r\n\032\n"

/* A writer may put a block of its own before the signature, of this size times a power of two. */
enum { LEAST_USER_BLOCK = 512, SIGNATURE_SIZE = sizeof SIGNATURE - 1 };

static bool is_hdf5(const struct vtkp_input *input)
{
    char bytes[SIGNATURE_SIZE];
    for (int64_t at = 0; at + SIGNATURE_SIZE <= input->size; at = at ? 2 * at : LEAST_USER_BLOCK) {
        if (vtkp_read_input(input, at, sizeof bytes, bytes) != 0)
            return false;
        if (memcmp(bytes, SIGNATURE, sizeof bytes) == 0)
            return true;
    }
    return false;
}

int vtkp_notice_hdf5(const struct vtkp_call *call, const struct vtkp_backend *hdf5_backend,
                     struct vtkp_input_file *file)
{
    if (!is_hdf5(&file->input))
        return VTKP_OK;
    if (!hdf5_backend)
        return VTKP_FAIL(call->error, VTKP_ERROR_UNSUPPORTED,
                         "it is an HDF5 file. Run the command as vtkpress-hdf5, or link "
                         "vtkpress::hdf5 and call vtkp_hdf5_enable(); both need a vtkpress that "
                         "was built with libhdf5-dev");
    file->backend = hdf5_backend;
    return VTKP_OK;
}
