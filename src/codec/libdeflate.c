/* Before 1.19 libdeflate's allocator is global, so its memory does not go through the hooks. */
#include "codec/codec.h"

#if VTKP_HAVE_LIBDEFLATE
#include <libdeflate.h>

static size_t bound(size_t size)
{
    return libdeflate_zlib_compress_bound(NULL, size);
}

static bool compress(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                     const uint8_t *data, size_t size, uint8_t *out, size_t *out_size)
{
    (void)shape;
    if (!compressor->state)
        compressor->state = libdeflate_alloc_compressor(compressor->method.level);
    if (!compressor->state)
        return false;
    *out_size = libdeflate_zlib_compress(compressor->state, data, size, out, bound(size));
    return *out_size > 0;
}

static void free_state(struct vtkp_compressor *compressor)
{
    libdeflate_free_compressor(compressor->state);
}
#endif

const struct vtkp_codec_info vtkp_codec_libdeflate = {
    .name = "libdeflate",
    VTKP_ZLIB_STREAM,
    .package = "libdeflate-dev",
    .usual_level = 6,
    .highest_level = 12,
    .is_screened = true,
#if VTKP_HAVE_LIBDEFLATE
    .bound = bound,
    .compress = compress,
    .free_state = free_state,
#endif
};
