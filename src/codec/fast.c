#include "codec/codec.h"

struct vtkp_deflater vtkp_deflater_of(struct vtkp_compressor *compressor)
{
    if (!compressor->scratch)
        compressor->scratch =
            vtkp_allocate(compressor->allocator, vtkp_deflate_scratch_size() + VTKP_CACHE_LINE);
    char *memory = compressor->scratch;
    void *aligned = memory ? vtkp_align_up(memory, VTKP_CACHE_LINE) : NULL;
    const struct vtkp_method *method = &compressor->method;
    int effort = method->codec == &vtkp_codec_fast ? method->effort : VTKP_EFFORT_USUAL;
    return (struct vtkp_deflater){ aligned, method->cpu, method->min_saving,
                                   effort,  NULL,        &compressor->time };
}

static bool compress(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                     const uint8_t *data, size_t size, uint8_t *out, size_t *out_size)
{
    struct vtkp_deflater deflater = vtkp_deflater_of(compressor);
    if (deflater.effort == VTKP_EFFORT_MOST) {
        if (!compressor->state)
            compressor->state = vtkp_allocate(compressor->allocator, vtkp_search_size());
        deflater.search = compressor->state;
        if (!deflater.search)
            return false;
    }
    if (deflater.scratch)
        *out_size = vtkp_deflate(&deflater, shape, data, size, out);
    return deflater.scratch != NULL;
}

static bool store(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                  const uint8_t *data, size_t size, uint8_t *out, size_t *out_size)
{
    (void)shape;
    *out_size = vtkp_deflate_store(compressor->method.cpu, data, size, out);
    return true;
}

const struct vtkp_codec_info vtkp_codec_fast = {
    .name = "fast",
    VTKP_ZLIB_STREAM,
    .bound = vtkp_deflate_bound,
    .compress = compress,
};

const struct vtkp_codec_info vtkp_codec_stored = {
    .name = "stored",
    VTKP_ZLIB_STREAM,
    .bound = vtkp_deflate_bound,
    .compress = store,
};
