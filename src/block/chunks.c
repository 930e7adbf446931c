#include "block/chunks.h"

int vtkp_chunk_settings(const struct vtkp_call *call, struct vtkp_settings *settings)
{
    VTKP_TRY(vtkp_resolve_settings(call, settings));
    settings->container = (struct vtkp_container){ .is_reversed = true, .shuffles = true };
    settings->may_go_plain = true;
    return VTKP_OK;
}

static const uint8_t *fetch_shaped(const struct vtkp_source *source, int64_t first, int64_t count,
                                   uint8_t *scratch)
{
    const struct vtkp_chunked *chunked = source->state;
    const struct vtkp_source given = vtkp_reporting_source(&chunked->given, source->error);
    int64_t zeros = VTKP_MIN(chunked->leading_zeros - first, count);
    if (zeros <= 0)
        return given.fetch(&given, -zeros, count, scratch);
    size_t size = (size_t)(zeros * vtkp_type_size(source->type));
    memset(scratch, 0, size);
    return zeros == count || vtkp_fetch_into(&given, 0, count - zeros, scratch + size) ? scratch
                                                                                       : NULL;
}

static const uint8_t *fetch_slabs(const struct vtkp_source *source, int64_t first, int64_t count,
                                  uint8_t *scratch)
{
    const struct vtkp_chunked *chunked = source->state;
    const struct vtkp_shape *shape = &chunked->shape;
    struct vtkp_source values = vtkp_reporting_source(&chunked->shaped, source->error);
    values.rounding = source->rounding; /* The plan has made the bound absolute. */
    values.gathered = source->gathered;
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
        else if (!vtkp_fetch_into(&values, at, length, scratch + done * size))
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

void vtkp_cut_shape(const struct vtkp_settings *settings, struct vtkp_shape *shape)
{
    const struct vtkp_box_codec *codec = settings->method.codec->boxes;
    if (takes_boxes(codec, shape))
        vtkp_cut_boxes(shape, codec, settings->block_size);
    else
        vtkp_cut_slabs(shape, settings->block_size);
}

void vtkp_use_chunks(struct vtkp_array_input *input, struct vtkp_chunked *chunked)
{
    struct vtkp_shape *shape = &chunked->shape;
    const int type = input->source.type, components = input->source.components;
    input->cache = NULL;
    input->chunked = chunked;
    chunked->given = chunked->shaped = input->source;
    shape->has_boxes &= shape->chunks > 0;
    if (vtkp_values_from(shape, 0) != input->source.values)
        chunked->shaped = (struct vtkp_source){ type, components, vtkp_values_from(shape, 0),
                                                chunked, .fetch = fetch_shaped };
    const int64_t padded = shape->chunks * vtkp_chunk_bytes(shape) / vtkp_type_size(type);
    chunked->blocked = shape->has_boxes ? chunked->shaped
                                        : (struct vtkp_source){ type, components, padded, chunked,
                                                                .fetch = fetch_slabs };
}

void vtkp_cut_chunks(const struct vtkp_settings *settings, struct vtkp_array_input *input,
                     struct vtkp_chunked *chunked)
{
    vtkp_cut_shape(settings, &chunked->shape);
    vtkp_use_chunks(input, chunked);
}
