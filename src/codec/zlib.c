#define ZLIB_CONST
#include <zlib.h>

#include "codec/codec.h"

static void *allocate(void *allocator, uInt count, uInt size)
{
    return vtkp_allocate(allocator, (size_t)count * size);
}

static void release(void *allocator, void *memory)
{
    vtkp_release(allocator, memory);
}

static size_t bound(size_t size)
{
    return compressBound((uLong)size);
}

/* Returns NULL if memory runs out. */
static z_stream *open_stream(const struct vtkp_allocator *allocator, int level)
{
    z_stream *stream = vtkp_allocate(allocator, sizeof *stream);
    if (!stream)
        return NULL;
    *stream = (z_stream){ .zalloc = allocate, .zfree = release, .opaque = (void *)allocator };
    if (deflateInit(stream, level) == Z_OK)
        return stream;
    vtkp_release(allocator, stream);
    return NULL;
}

static bool deflate_block(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                          const uint8_t *data, size_t size, uint8_t *out, size_t *out_size)
{
    (void)shape;
    if (!compressor->state)
        compressor->state = open_stream(compressor->allocator, compressor->method.level);
    z_stream *stream = compressor->state;
    if (!stream || deflateReset(stream) != Z_OK)
        return false;
    stream->next_in = data;
    stream->avail_in = (uInt)size;
    stream->next_out = out;
    stream->avail_out = (uInt)bound(size);
    int result = deflate(stream, Z_FINISH);
    *out_size = stream->total_out;
    return result == Z_STREAM_END;
}

static void free_state(struct vtkp_compressor *compressor)
{
    deflateEnd(compressor->state);
    vtkp_release(compressor->allocator, compressor->state);
}

const struct vtkp_codec_info vtkp_codec_zlib = {
    .name = "zlib",
    VTKP_ZLIB_STREAM,
    .usual_level = 6,
    .highest_level = 9,
    .is_screened = true,
    .most_expansion = 1032, /* 258 bytes from two bits */
    .bound = bound,
    .compress = deflate_block,
    .free_state = free_state,
};
