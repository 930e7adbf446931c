#include "block/settings.h"

#include <math.h>
#include <stdio.h>

#include "base/cpu.h"
#include "base/number.h"

/* The two reals become integers here, and only those decide bytes. */
static void resolve_reals(const struct vtkp_options *options, struct vtkp_settings *settings)
{
    /* At a kilobyte a second, the smallest result has long been the best. */
    const double slowest = 1e-3;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    double speed = vtkp_real_option(options, VTKP_OPT_SINK_SPEED);
    settings->sink_cost = speed > 0 ? (int64_t)(1e6 / VTKP_MAX(speed, slowest)) : 0;
    settings->method.min_saving =
        (uint32_t)ceil(vtkp_real_option(options, VTKP_OPT_MIN_SAVING) * VTKP_WHOLE_SAVING);
    vtkp_leave_default_arithmetic(&host);
}

static void resolve_strong(bool is_open, struct vtkp_settings *settings)
{
    struct vtkp_method *strong = &settings->strong;
    *strong = settings->method;
    if (strong->codec == &vtkp_codec_fast && is_open) {
        strong->codec = vtkp_codec_libdeflate.compress ? &vtkp_codec_libdeflate : &vtkp_codec_zlib;
        strong->level = strong->codec->usual_level;
    } else if (strong->codec == &vtkp_codec_fast) {
        strong->codec = NULL;
    } else if (!strong->codec->is_screened) {
        settings->sink_cost = 0; /* one file cannot mix it with `fast` */
    }
}

int vtkp_resolve_settings(const struct vtkp_options *options, struct vtkp_settings *settings,
                          struct vtkp_error *error)
{
    *settings = (struct vtkp_settings){
        .method.cpu = vtkp_cpu_resolve((int)vtkp_option(options, VTKP_OPT_CPU)),
        .threads = (int)vtkp_option(options, VTKP_OPT_THREADS),
        .model_threads = (int)vtkp_option(options, VTKP_OPT_MODEL_THREADS),
        .encoding = (int)vtkp_option(options, VTKP_OPT_ENCODING),
        .header_word = vtkp_option(options, VTKP_OPT_HEADER_TYPE) == VTKP_HEADER_UINT32 ? 4 : 8,
        .block_size = vtkp_option(options, VTKP_OPT_BLOCK_SIZE),
        .max_memory = vtkp_option(options, VTKP_OPT_MAX_MEMORY),
        .store = vtkp_option(options, VTKP_OPT_STORE),
        .sync = vtkp_option(options, VTKP_OPT_SYNC) != 0,
    };
    int codec = (int)vtkp_option(options, VTKP_OPT_CODEC);
    VTKP_TRY(vtkp_choose_codec(codec, (int)vtkp_option(options, VTKP_OPT_LEVEL),
                               &settings->method.codec, &settings->method.level, error));
    if (settings->encoding == VTKP_ENCODING_ASCII)
        settings->method.codec = &vtkp_codec_none;
    resolve_reals(options, settings);
    resolve_strong(codec == VTKP_CODEC_AUTO, settings);
    return VTKP_OK;
}

void vtkp_spell_settings(const struct vtkp_settings *settings, char text[VTKP_ATTRIBUTES_ROOM])
{
    int length =
        snprintf(text, VTKP_ATTRIBUTES_ROOM, "byte_order=\"LittleEndian\" header_type=\"UInt%d\"",
                 8 * settings->header_word);
    if (vtkp_is_compressed(settings))
        (void)snprintf(text + length, VTKP_ATTRIBUTES_ROOM - (size_t)length, " compressor=\"%s\"",
                       settings->method.codec->vtk_name);
}
