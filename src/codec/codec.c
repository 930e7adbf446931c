#include "codec/codec.h"

static const struct vtkp_codec_info *const codecs[] = {
    [VTKP_CODEC_NONE] = &vtkp_codec_none,   [VTKP_CODEC_FAST] = &vtkp_codec_fast,
    [VTKP_CODEC_ZLIB] = &vtkp_codec_zlib,   [VTKP_CODEC_LIBDEFLATE] = &vtkp_codec_libdeflate,
    [VTKP_CODEC_LZ4] = &vtkp_codec_lz4,     [VTKP_CODEC_LZMA] = &vtkp_codec_lzma,
    [VTKP_CODEC_DELTA] = &vtkp_codec_delta, [VTKP_CODEC_ZFP] = &vtkp_codec_zfp,
};

int vtkp_check_built_in(const struct vtkp_codec_info *codec, struct vtkp_error *error)
{
    if (!codec->compress && !codec->boxes)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "codec '%s' is not built in; install %s and build vtkpress again",
                         codec->name, codec->package);
    return VTKP_OK;
}

int vtkp_check_takes_bytes(const struct vtkp_codec_info *codec, const char *reason,
                           struct vtkp_error *error)
{
    if (codec->boxes)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "codec '%s' is only for HDF5, since %s; write a .vtkhdf file, or set "
                         "codec=fast",
                         codec->name, reason);
    return VTKP_OK;
}

int vtkp_choose_codec(int number, int given_level, const struct vtkp_codec_info **codec, int *level,
                      struct vtkp_error *error)
{
    if (number == VTKP_CODEC_AUTO)
        number = given_level < 0 ? VTKP_CODEC_FAST : VTKP_CODEC_ZLIB;
    const struct vtkp_codec_info *chosen = codecs[given_level == 0 ? VTKP_CODEC_NONE : number];
    VTKP_TRY(vtkp_check_built_in(chosen, error));
    bool has_levels = chosen->highest_level > 0;
    if (has_levels && given_level > chosen->highest_level)
        return VTKP_REFUSE(error, "codec '%s' has levels 1 to %d, not %d", chosen->name,
                           chosen->highest_level, given_level);
    *codec = chosen;
    *level = has_levels && given_level > 0 ? given_level : chosen->usual_level;
    return VTKP_OK;
}

static void free_state(struct vtkp_compressor *compressor)
{
    if (compressor->state && compressor->method.codec->free_state)
        compressor->method.codec->free_state(compressor);
    else
        vtkp_release(compressor->allocator, compressor->state);
    compressor->state = NULL;
}

void vtkp_compressor_free(struct vtkp_compressor *compressor)
{
    free_state(compressor);
    vtkp_release(compressor->allocator, compressor->scratch);
    compressor->scratch = NULL;
}

size_t vtkp_block_bound(const struct vtkp_codec_info *codec, size_t size)
{
    return VTKP_MAX(codec->bound(size), codec->is_screened ? vtkp_codec_stored.bound(size) : 0);
}

static void adopt_method(struct vtkp_compressor *compressor, const struct vtkp_method *method)
{
    if (compressor->method.codec != method->codec || compressor->method.level != method->level)
        free_state(compressor);
    compressor->method = *method;
}

int vtkp_compress_box(struct vtkp_compressor *compressor, const struct vtkp_method *method,
                      struct vtkp_box *box)
{
    adopt_method(compressor, method);
    return method->codec->boxes->compress(compressor, box);
}

bool vtkp_compress(struct vtkp_compressor *compressor, const struct vtkp_method *method,
                   struct vtkp_value_shape shape, const uint8_t *data, size_t size, uint8_t *out,
                   size_t *out_size)
{
    adopt_method(compressor, method);
    if (!method->codec->is_screened || method->min_saving == 0 || size == 0)
        return method->codec->compress(compressor, shape, data, size, out, out_size);

    const struct vtkp_deflater judge = vtkp_deflater_of(compressor);
    if (!judge.scratch)
        return false;
    if (vtkp_deflate_pays(&judge, shape, data, size)) {
        if (!method->codec->compress(compressor, shape, data, size, out, out_size))
            return false;
        if (*out_size + vtkp_part_of(size, method->min_saving) < vtkp_deflate_longest(size))
            return true;
    }
    *out_size = vtkp_deflate_store(method->cpu, data, size, out);
    return true;
}

void vtkp_expander_free(struct vtkp_expander *expander)
{
    if (expander->state)
        expander->codec->free_expander(expander);
    expander->state = NULL;
}

int vtkp_expand_blocks(struct vtkp_expander *expander, const struct vtkp_codec_info *codec,
                       const struct vtkp_expansion *blocks, size_t count, size_t *damaged)
{
    if (expander->codec != codec)
        vtkp_expander_free(expander);
    expander->codec = codec;
    if (codec->expand_blocks)
        return codec->expand_blocks(expander, blocks, count, damaged);
    for (*damaged = 0; *damaged < count; ++*damaged) {
        const struct vtkp_expansion *block = &blocks[*damaged];
        VTKP_TRY(codec->expand(expander, block->data, block->size, block->out, block->out_size));
    }
    return VTKP_OK;
}

int vtkp_expand(struct vtkp_expander *expander, const struct vtkp_codec_info *codec,
                const uint8_t *data, size_t size, uint8_t *out, size_t out_size)
{
    size_t damaged;
    return vtkp_expand_blocks(expander, codec,
                              &(struct vtkp_expansion){ data, size, out, out_size }, 1, &damaged);
}
