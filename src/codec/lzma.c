#include "codec/codec.h"

#if VTKP_HAVE_LZMA
#include <lzma.h>

static void *allocate(void *allocator, size_t count, size_t size)
{
    return vtkp_allocate(allocator, count * size); /* liblzma always passes a count of 1 */
}

static void release(void *allocator, void *memory)
{
    vtkp_release(allocator, memory);
}

static size_t bound(size_t size)
{
    return lzma_stream_buffer_bound(size);
}

static bool compress(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                     const uint8_t *data, size_t size, uint8_t *out, size_t *out_size)
{
    const lzma_allocator hooks = { allocate, release, (void *)compressor->allocator };
    lzma_options_lzma options;
    if (lzma_lzma_preset(&options, (uint32_t)compressor->method.level))
        return false;
    /* A dictionary beyond the block only costs memory, here and in the reader. */
    options.dict_size = VTKP_MIN(options.dict_size, VTKP_MAX((uint32_t)size, LZMA_DICT_SIZE_MIN));
    /* Model each byte by its place in the value. Context and place share four bits. */
    options.lp = options.pb = vtkp_floor_log2((uint32_t)shape.value_size);
    options.lc = VTKP_MIN(options.lc, LZMA_LCLP_MAX - options.lp);
    lzma_filter filters[] = { { LZMA_FILTER_LZMA2, &options }, { LZMA_VLI_UNKNOWN, NULL } };
    *out_size = 0;
    return lzma_stream_buffer_encode(filters, LZMA_CHECK_CRC32, &hooks, data, size, out, out_size,
                                     bound(size)) == LZMA_OK;
}

/* It keeps no state, since a stream's dictionary is too large to hold between calls. */
static int expand(struct vtkp_expander *expander, const uint8_t *data, size_t size, uint8_t *out,
                  size_t out_size)
{
    const lzma_allocator hooks = { allocate, release, (void *)expander->allocator };
    /* The stream names its dictionary's size. The largest preset has 64 MiB. */
    uint64_t memory_limit = 2 * (uint64_t)out_size + (128 << 20);
    size_t used = 0, expanded = 0;
    lzma_ret result = lzma_stream_buffer_decode(&memory_limit, 0, &hooks, data, &used, size, out,
                                                &expanded, out_size);
    if (result == LZMA_MEM_ERROR)
        return VTKP_ERROR_MEMORY;
    return result == LZMA_OK && expanded == out_size ? VTKP_OK : VTKP_ERROR_DATA;
}
#endif

const struct vtkp_codec_info vtkp_codec_lzma = {
    .name = "lzma",
    .vtk_name = "vtkLZMADataCompressor",
    .package = "liblzma-dev",
    .usual_level = 5,
    .highest_level = 9,
    .largest_block = VTKP_LARGEST_BLOCK,
    .most_expansion = 8192, /* zeros reach about 7000 */
    .state_per_byte = 12,   /* the match finder's binary tree */
#if VTKP_HAVE_LZMA
    .bound = bound,
    .compress = compress,
    .expand = expand,
#endif
};
