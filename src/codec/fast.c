#include "codec/codec.h"

static bool compress(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                     const uint8_t *data, size_t size, uint8_t *out, size_t *out_size)
{
    if (!compressor->state)
        compressor->state =
            vtkp_allocate(compressor->allocator, vtkp_deflate_scratch_size() + VTKP_CACHE_LINE);
    if (!compressor->state)
        return false;
    void *scratch =
        (char *)compressor->state + (0 - (uintptr_t)compressor->state) % VTKP_CACHE_LINE;
    *out_size = vtkp_deflate(scratch, compressor->cpu, shape, data, size, out);
    return true;
}

const struct vtkp_codec_info vtkp_codec_fast = {
    .name = "fast",
    .vtk_name = VTKP_ZLIB_COMPRESSOR,
    .largest_block = VTKP_LARGEST_BLOCK,
    .room = vtkp_deflate_room,
    .compress = compress,
    .expand = vtkp_inflate,
};
