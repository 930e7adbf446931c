#include "codec/codec.h"

static const struct vtkp_codec_info *const codecs[] = {
    [VTKP_CODEC_NONE] = &vtkp_codec_none, [VTKP_CODEC_FAST] = &vtkp_codec_fast,
    [VTKP_CODEC_ZLIB] = &vtkp_codec_zlib, [VTKP_CODEC_LIBDEFLATE] = &vtkp_codec_libdeflate,
    [VTKP_CODEC_LZ4] = &vtkp_codec_lz4,   [VTKP_CODEC_LZMA] = &vtkp_codec_lzma,
};

int vtkp_check_built_in(const struct vtkp_codec_info *codec, struct vtkp_error *error)
{
    if (!codec->compress)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "codec '%s' is not built in; install %s and build vtkpress again",
                         codec->name, codec->package);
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

void vtkp_compressor_free(struct vtkp_compressor *compressor)
{
    if (compressor->state && compressor->codec->free_state)
        compressor->codec->free_state(compressor);
    else
        vtkp_release(compressor->allocator, compressor->state);
    compressor->state = NULL;
}

void vtkp_compressor_select(struct vtkp_compressor *compressor, const struct vtkp_codec_info *codec,
                            int level, int cpu)
{
    if (compressor->codec != codec || compressor->level != level)
        vtkp_compressor_free(compressor);
    compressor->codec = codec;
    compressor->level = level;
    compressor->cpu = cpu;
}
