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

static z_stream new_stream(const struct vtkp_allocator *allocator)
{
    return (z_stream){ .zalloc = allocate, .zfree = release, .opaque = (void *)allocator };
}

static void aim(z_stream *stream, const uint8_t *data, size_t size, uint8_t *out, size_t room)
{
    stream->next_in = data;
    stream->avail_in = (uInt)size;
    stream->next_out = out;
    stream->avail_out = (uInt)room;
}

static size_t room(size_t size)
{
    return compressBound((uLong)size);
}

static z_stream *open_stream(const struct vtkp_compressor *compressor)
{
    z_stream *stream = vtkp_allocate(compressor->allocator, sizeof *stream);
    if (!stream)
        return NULL;
    *stream = new_stream(compressor->allocator);
    if (deflateInit(stream, compressor->method.level) == Z_OK)
        return stream;
    vtkp_release(compressor->allocator, stream);
    return NULL;
}

static bool deflate_block(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                          const uint8_t *data, size_t size, uint8_t *out, size_t *out_size)
{
    (void)shape;
    if (!compressor->state)
        compressor->state = open_stream(compressor);
    z_stream *stream = compressor->state;
    if (!stream || deflateReset(stream) != Z_OK)
        return false;
    aim(stream, data, size, out, room(size));
    int result = deflate(stream, Z_FINISH);
    *out_size = stream->total_out;
    return result == Z_STREAM_END;
}

static void free_state(struct vtkp_compressor *compressor)
{
    deflateEnd(compressor->state);
    vtkp_release(compressor->allocator, compressor->state);
}

#if !VTKP_HAVE_LIBDEFLATE
int vtkp_inflate(const struct vtkp_allocator *allocator, const uint8_t *data, size_t size,
                 uint8_t *out, size_t out_size)
{
    z_stream stream = new_stream(allocator);
    if (inflateInit(&stream) != Z_OK)
        return VTKP_ERROR_MEMORY;
    aim(&stream, data, size, out, out_size);
    int result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (result == Z_MEM_ERROR)
        return VTKP_ERROR_MEMORY;
    return result == Z_STREAM_END && stream.avail_out == 0 ? VTKP_OK : VTKP_ERROR_DATA;
}
#endif

const struct vtkp_codec_info vtkp_codec_zlib = {
    .name = "zlib",
    .vtk_name = VTKP_ZLIB_COMPRESSOR,
    .usual_level = 6,
    .highest_level = 9,
    .largest_block = VTKP_LARGEST_BLOCK,
    .is_screened = true,
    .most_expansion = 1032, /* 258 bytes from two bits */
    .room = room,
    .compress = deflate_block,
    .free_state = free_state,
    .expand = vtkp_inflate,
};
