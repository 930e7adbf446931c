#include "hdf5/ranks.h"

static int agree(VTKP_UNUSED const void *error, int status)
{
    return status;
}

static int keep_words(VTKP_UNUSED const void *error, VTKP_UNUSED int64_t *words,
                      VTKP_UNUSED int64_t count)
{
    return VTKP_OK;
}

static int keep_buffer(const void *error, struct vtkp_buffer *buffer)
{
    return vtkp_buffer_status(buffer, (struct vtkp_error *)error);
}

struct vtkp_h5_ranks vtkp_single_rank(struct vtkp_error *error)
{
    return (struct vtkp_h5_ranks){ 0,          1,           error,       agree, keep_words,
                                   keep_words, keep_buffer, keep_buffer, NULL };
}
