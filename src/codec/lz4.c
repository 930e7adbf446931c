#include "codec/codec.h"

#if VTKP_HAVE_LZ4
#include <lz4.h>

_Static_assert(VTKP_LARGEST_BLOCK <= LZ4_MAX_INPUT_SIZE, "LZ4 takes every block");

static size_t bound(size_t size)
{
    return (size_t)LZ4_compressBound((int)size);
}

static bool compress(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                     const uint8_t *data, size_t size, uint8_t *out, size_t *out_size)
{
    (void)shape;
    if (!compressor->state)
        compressor->state = vtkp_allocate(compressor->allocator, (size_t)LZ4_sizeofState());
    if (!compressor->state)
        return false;
    int acceleration = 10 - compressor->method.level; /* as in VTK */
    *out_size =
        (size_t)LZ4_compress_fast_extState(compressor->state, (const char *)data, (char *)out,
                                           (int)size, (int)bound(size), acceleration);
    return *out_size > 0;
}

static int expand(struct vtkp_expander *expander, const uint8_t *data, size_t size, uint8_t *out,
                  size_t out_size)
{
    (void)expander;
    int expanded = LZ4_decompress_safe((const char *)data, (char *)out, (int)size, (int)out_size);
    return expanded == (int)out_size ? VTKP_OK : VTKP_ERROR_DATA;
}
#endif

const struct vtkp_codec_info vtkp_codec_lz4 = {
    .name = "lz4",
    .vtk_name = "vtkLZ4DataCompressor",
    .package = "liblz4-dev",
    .usual_level = 9,
    .highest_level = 9,
    .largest_block = VTKP_LARGEST_BLOCK,
    .most_expansion = 255,
#if VTKP_HAVE_LZ4
    .bound = bound,
    .compress = compress,
    .expand = expand,
#endif
};
