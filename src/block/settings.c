#include "block/settings.h"

#include <math.h>

#include "base/cpu.h"
#include "base/number.h"

int64_t vtkp_cost_of_speed(const struct vtkp_options *options, int key)
{
    /* At a kilobyte a second, the smallest result has long been the best. */
    const double slowest = 1e-3;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    const double speed = vtkp_real_option(options, key);
    const int64_t cost = speed > 0 ? (int64_t)(1e6 / VTKP_MAX(speed, slowest)) : 0;
    vtkp_leave_default_arithmetic(&host);
    return cost;
}

/* The two reals become integers here, and only those decide bytes. */
static void resolve_reals(const struct vtkp_options *options, struct vtkp_settings *settings)
{
    settings->sink_cost = vtkp_cost_of_speed(options, VTKP_OPT_SINK_SPEED);
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    settings->method.min_saving =
        (uint32_t)ceil(vtkp_real_option(options, VTKP_OPT_MIN_SAVING) * VTKP_WHOLE_SAVING);
    vtkp_leave_default_arithmetic(&host);
}

static void resolve_strong(bool may_pick_codec, struct vtkp_settings *settings)
{
    struct vtkp_method *strong = &settings->strong;
    *strong = settings->method;
    if (strong->codec == &vtkp_codec_fast && may_pick_codec) {
        strong->codec = vtkp_codec_libdeflate.compress ? &vtkp_codec_libdeflate : &vtkp_codec_zlib;
        strong->level = strong->codec->usual_level;
    } else if (strong->codec == &vtkp_codec_fast) {
        strong->codec = NULL;
    } else if (!strong->codec->is_screened) {
        settings->sink_cost = 0; /* One file cannot mix this codec with `fast`. */
    }
}

int vtkp_resolve_settings(const struct vtkp_call *call, struct vtkp_settings *settings)
{
    const struct vtkp_options *options = call->options;
    *settings = (struct vtkp_settings){
        .method.cpu = vtkp_cpu_resolve((int)vtkp_option(options, VTKP_OPT_CPU)),
        .method.effort = (int)vtkp_option(options, VTKP_OPT_EFFORT),
        .model_threads = (int)vtkp_option(options, VTKP_OPT_MODEL_THREADS),
        .block_size = vtkp_option(options, VTKP_OPT_BLOCK_SIZE),
        .store = vtkp_option(options, VTKP_OPT_STORE),
    };
    int codec = (int)vtkp_option(options, VTKP_OPT_CODEC);
    VTKP_TRY(vtkp_choose_codec(codec, (int)vtkp_option(options, VTKP_OPT_LEVEL),
                               &settings->method.codec, &settings->method.level, call->error));
    resolve_reals(options, settings);
    resolve_strong(codec == VTKP_CODEC_AUTO, settings);
    return VTKP_OK;
}
