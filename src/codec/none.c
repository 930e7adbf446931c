/* Copies. Files never pass through it; it completes the table for the one-block calls. */
#include "codec/codec.h"

static size_t bound(size_t size)
{
    return size;
}

static bool compress(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                     const uint8_t *data, size_t size, uint8_t *out, size_t *out_size)
{
    (void)compressor;
    (void)shape;
    memcpy(out, data, size);
    *out_size = size;
    return true;
}

static int expand(struct vtkp_expander *expander, const uint8_t *data, size_t size, uint8_t *out,
                  size_t out_size)
{
    (void)expander;
    if (size != out_size)
        return VTKP_ERROR_DATA;
    memcpy(out, data, size);
    return VTKP_OK;
}

const struct vtkp_codec_info vtkp_codec_none = {
    .name = "none",
    .largest_block = PTRDIFF_MAX,
    .bound = bound,
    .compress = compress,
    .expand = expand,
};
