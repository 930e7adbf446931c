#include "block/chunks.h"

int vtkp_chunk_settings(const struct vtkp_call *call, struct vtkp_settings *settings)
{
    VTKP_TRY(vtkp_resolve_settings(call, settings));
    settings->container = (struct vtkp_container){ .is_reversed = true, .shuffles = true };
    settings->may_go_plain = true;
    return VTKP_OK;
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

static const uint8_t *fetch_shaped(const struct vtkp_source *source, int64_t first, int64_t count,
                                   uint8_t *scratch)
{
    const struct vtkp_chunked *chunked = source->state;
    const struct vtkp_source *given = &chunked->given;
    int64_t size = vtkp_type_size(source->type), at = first - chunked->leading_zeros;
    if (at >= 0 && size == vtkp_type_size(given->type))
        return given->fetch(given, at, count, scratch);
    int64_t zeros = VTKP_MIN(VTKP_MAX(-at, 0), count);
    memset(scratch, 0, (size_t)(zeros * size));
    return zeros == count ||
                   fetch_values(given, size, at + zeros, count - zeros, scratch + zeros * size)
               ? scratch
               : NULL;
}

static const uint8_t *fetch_slabs(const struct vtkp_source *source, int64_t first, int64_t count,
                                  uint8_t *scratch)
{
    const struct vtkp_chunked *chunked = source->state;
    const struct vtkp_shape *shape = &chunked->shape;
    struct vtkp_source values = chunked->shaped;
    values.rounding = source->rounding; /* The plan has made the bound absolute. */
    /* A line is a row of slabs along the axis that is cut. Only its last one is padded. */
    int64_t size = vtkp_type_size(source->type), axis = 0;
    while (vtkp_values_from(shape, axis + 1) * size > vtkp_chunk_bytes(shape))
        axis++;
    int64_t line = vtkp_values_from(shape, axis);
    int64_t padded_line = source->values / (values.values / line);
    for (int64_t done = 0, length; done < count; done += length) {
        int64_t within = (first + done) % padded_line;
        int64_t at = (first + done) / padded_line * line + within;
        length = VTKP_MIN((within < line ? line : padded_line) - within, count - done);
        if (within >= line)
            memset(scratch + done * size, 0, (size_t)(length * size));
        else if (length == count)
            return values.fetch(&values, at, count, scratch);
        else if (!fetch_values(&values, size, at, length, scratch + done * size))
            return NULL;
    }
    return scratch;
}

/* Where the codec cannot take the array, `fast` does. */
static bool takes_boxes(const struct vtkp_box_codec *codec, const struct vtkp_shape *shape)
{
    int64_t components = shape->has_components ? shape->lengths[shape->axes - 1] : 1;
    return codec && (codec->takes_integers || !vtkp_is_integer_type((int)shape->type)) &&
           vtkp_values_from(shape, 0) >= codec->least_tuples * components;
}

void vtkp_cut_chunks(const struct vtkp_settings *settings, struct vtkp_array_input *input,
                     struct vtkp_chunked *chunked)
{
    struct vtkp_shape *shape = &chunked->shape;
    const struct vtkp_box_codec *codec = settings->method.codec->boxes;
    const int type = (int)shape->type, components = input->source.components;
    input->cache = NULL;
    input->chunked = chunked;
    chunked->given = chunked->shaped = input->source;
    if (type != input->source.type || vtkp_values_from(shape, 0) != input->source.values)
        chunked->shaped = (struct vtkp_source){ type, components, vtkp_values_from(shape, 0),
                                                chunked, .fetch = fetch_shaped };
    if (takes_boxes(codec, shape)) {
        vtkp_cut_boxes(shape, codec, settings->block_size);
        chunked->blocked = chunked->shaped;
        return;
    }
    vtkp_cut_slabs(shape, settings->block_size);
    chunked->blocked =
        (struct vtkp_source){ type, components,
                              shape->chunks * vtkp_chunk_bytes(shape) / vtkp_type_size(type),
                              chunked, .fetch = fetch_slabs };
}
