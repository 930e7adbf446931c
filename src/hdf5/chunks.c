#include "hdf5/chunks.h"

enum {
    /* Each byte of the values makes a plane, and the encoder spends a fixed time on each. A chunk
     * of Float64 then still fits the cache that HDF5 gives a reader by default. */
    LEAST_PLANE = 96 << 10,
    /* HDF5 takes up to 4 GiB, and rounding may add half. */
    LARGEST_CHUNK = 1 << 30,
};

int vtkp_adapt_to_hdf5(const struct vtkp_call *call, struct vtkp_settings *settings)
{
    struct vtkp_error *error = call->error;
    const struct vtkp_codec_info *codec = settings->method.codec;
    if (codec->vtk_name && strcmp(codec->vtk_name, VTKP_ZLIB_COMPRESSOR) != 0)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "HDF5 reads codec '%s' only with a plugin; use fast, zlib or libdeflate",
                         codec->name);
    if (vtkp_option(call->options, VTKP_OPT_ENCODING) != VTKP_ENCODING_RAW)
        return VTKP_REFUSE(error, "HDF5 is binary, so option 'encoding' must be raw");
    settings->container = (struct vtkp_container){ .is_reversed = true, .shuffles = true };
    settings->may_go_plain = true;
    return VTKP_OK;
}

static int64_t values_after(const struct vtkp_shape *shape, int64_t axis)
{
    int64_t values = 1;
    while (++axis < shape->axes)
        values *= shape->lengths[axis];
    return values;
}

static int64_t chunks_per_line(const struct vtkp_shape *shape)
{
    return vtkp_divide_up(shape->lengths[shape->cut_axis], shape->thickness);
}

int64_t vtkp_chunk_bytes(const struct vtkp_shape *shape)
{
    return shape->thickness * values_after(shape, shape->cut_axis) *
           vtkp_type_size((int)shape->type);
}

void vtkp_chunk_start(const struct vtkp_shape *shape, int64_t chunk, int64_t *start)
{
    memset(start, 0, (size_t)shape->axes * sizeof *start);
    start[shape->cut_axis] = chunk % chunks_per_line(shape) * shape->thickness;
    chunk /= chunks_per_line(shape);
    for (int64_t axis = shape->cut_axis; axis-- > 0; chunk /= shape->lengths[axis])
        start[axis] = chunk % shape->lengths[axis];
}

/* Chunks are evened out, since one at an edge is encoded at full size. */
static void cut(struct vtkp_shape *shape, int64_t wanted)
{
    int64_t values = values_after(shape, -1), size = vtkp_type_size((int)shape->type);
    shape->cut_axis = shape->chunks = 0;
    shape->thickness = 1;
    if (values == 0)
        return;
    if (wanted == 0)
        wanted = VTKP_MAX(vtkp_cut_blocks(values * size, (int)size, 0).size, LEAST_PLANE * size);
    int64_t target = vtkp_divide_up(VTKP_MIN(wanted, (int64_t)LARGEST_CHUNK), size);
    while (values_after(shape, shape->cut_axis) > target + target / 2)
        shape->cut_axis++;
    int64_t layer = values_after(shape, shape->cut_axis), length = shape->lengths[shape->cut_axis];
    int64_t most = VTKP_MAX((target + layer / 2) / layer, 1);
    shape->thickness = vtkp_divide_up(length, vtkp_divide_up(length, most));
    shape->chunks = values / layer / length * chunks_per_line(shape);
}

/* Narrower values are fetched into the second half, and widened from the front. */
static bool fetch_values(const struct vtkp_source *source, int64_t size, int64_t first,
                         int64_t count, uint8_t *to)
{
    int64_t own = vtkp_type_size(source->type);
    const uint8_t *values = source->fetch(source, first, count, to + count * (size - own));
    if (values && values != to && own == size)
        memcpy(to, values, (size_t)(count * size));
    for (int64_t i = 0; values && own < size && i < count; i++)
        vtkp_store_integer(to + 8 * i, 8, VTKP_LOAD_AS(uint32_t, values + 4 * i));
    return values != NULL;
}

static const uint8_t *fetch_chunks(const struct vtkp_source *source, int64_t first, int64_t count,
                                   uint8_t *scratch)
{
    const struct vtkp_chunked *chunked = source->state;
    const struct vtkp_shape *shape = &chunked->shape;
    struct vtkp_source values = chunked->values;
    values.rounding = source->rounding; /* The plan has made the bound absolute. */
    int64_t size = vtkp_type_size(source->type), line = values_after(shape, shape->cut_axis - 1);
    int64_t padded_line = chunks_per_line(shape) * vtkp_chunk_bytes(shape) / size;
    for (int64_t done = 0, length; done < count; done += length) {
        int64_t within = (first + done) % padded_line;
        int64_t at = (first + done) / padded_line * line + within - chunked->leading_zeros;
        length = at < 0 ? -at : (within < line ? line : padded_line) - within;
        length = VTKP_MIN(length, count - done);
        if (at < 0 || within >= line)
            memset(scratch + done * size, 0, (size_t)(length * size));
        else if (length == count && size == vtkp_type_size(values.type))
            return values.fetch(&values, at, count, scratch);
        else if (!fetch_values(&values, size, at, length, scratch + done * size))
            return NULL;
    }
    return scratch;
}

void vtkp_cut_chunks(const struct vtkp_settings *settings, struct vtkp_array_input *input,
                     struct vtkp_chunked *chunked)
{
    struct vtkp_shape *shape = &chunked->shape;
    cut(shape, settings->block_size);
    input->cache = NULL;
    input->padded = &chunked->padded;
    input->chunk_size = vtkp_chunk_bytes(shape);
    chunked->values = input->source;
    chunked->padded =
        (struct vtkp_source){ (int)shape->type, input->source.components,
                              shape->chunks * input->chunk_size / vtkp_type_size((int)shape->type),
                              chunked, .fetch = fetch_chunks };
}
