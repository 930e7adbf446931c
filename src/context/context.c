#include "context/context.h"

#include "base/cpu.h"
#include "context/background.h"

int vtkp_context_create_with_allocator(vtkp_allocate_fn allocate, vtkp_release_fn release,
                                       void *user, vtkp_context **context)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    *context = NULL;
    if (!allocate != !release)
        return VTKP_ERROR_ARGUMENT;
    const struct vtkp_allocator allocator = { allocate, release, user };
    vtkp_context *made = vtkp_allocate_zeros(&allocator, 1, sizeof *made);
    if (!made)
        return VTKP_ERROR_MEMORY;
    made->allocator = allocator;
    made->holders = 1;
    made->report = vtkp_empty_report(&made->allocator);
    made->plan_rows.allocator = made->plan_texts.allocator = &made->allocator;
    *context = made;
    return VTKP_OK;
}

int vtkp_context_create(vtkp_context **context)
{
    return vtkp_context_create_with_allocator(NULL, NULL, NULL, context);
}

vtkp_context *vtkp_hold_context(vtkp_context *context)
{
    context->holders++;
    return context;
}

void vtkp_drop_context(vtkp_context *context)
{
    if (--context->holders > 0)
        return;
    (void)vtkp_wait(context);
    vtkp_end_background(context);
    const struct vtkp_allocator allocator = context->allocator;
    vtkp_workspace_free(&context->workspace, &allocator);
    vtkp_free_report(&context->report);
    vtkp_buffer_free(&context->plan_rows);
    vtkp_arena_free(&context->plan_texts);
    vtkp_release(&allocator, context);
}

int vtkp_context_destroy(vtkp_context *context)
{
    if (!context)
        return VTKP_OK;
    int status = vtkp_wait(context);
    vtkp_drop_context(context);
    return status;
}

const char *vtkp_message(const vtkp_context *context)
{
    return context ? context->error.message : "the context is NULL";
}

void vtkp_free(vtkp_context *context, void *bytes)
{
    if (context)
        vtkp_release(&context->allocator, bytes);
}

int vtkp_set_progress(vtkp_context *context, vtkp_progress_fn progress, void *user)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    context->progress = (struct vtkp_progress_hook){ progress, user };
    return VTKP_OK;
}

struct vtkp_call vtkp_call_of(vtkp_context *context)
{
    return (struct vtkp_call){ &context->allocator,
                               &context->error,
                               &context->options,
                               &context->workspace,
                               context->progress,
                               (int)vtkp_option(&context->options, VTKP_OPT_THREADS),
                               (int)vtkp_option(&context->options, VTKP_OPT_MODE),
                               .is_background = false };
}

/* Whether a level suits the codec is left to the write, so the two can be set in any order. */
static int adopt_options(vtkp_context *context, const struct vtkp_options *options)
{
    const struct vtkp_codec_info *codec;
    int level, cpu = (int)vtkp_option(options, VTKP_OPT_CPU);
    VTKP_TRY(vtkp_choose_codec((int)vtkp_option(options, VTKP_OPT_CODEC), -1, &codec, &level,
                               &context->error));
    if (!vtkp_cpu_runs(cpu))
        return VTKP_FAIL(&context->error, VTKP_ERROR_UNSUPPORTED,
                         "option 'cpu': this processor lacks that instruction set");
    VTKP_TRY(vtkp_check_error_mode(options, &context->error));
    context->options = *options;
    return VTKP_OK;
}

int vtkp_set_int(vtkp_context *context, int key, int64_t value)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_options options = context->options;
    VTKP_TRY(vtkp_options_set(&options, VTKP_ON_CONTEXT, key, value, &context->error));
    return adopt_options(context, &options);
}

int vtkp_set_options(vtkp_context *context, const char *text)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_options options = context->options;
    VTKP_TRY(vtkp_options_parse(&options, VTKP_ON_CONTEXT, text, &context->error));
    return adopt_options(context, &options);
}

int vtkp_set_real(vtkp_context *context, int key, double value)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_options options = context->options;
    VTKP_TRY(vtkp_options_set_real(&options, VTKP_ON_CONTEXT, key, value, &context->error));
    return adopt_options(context, &options);
}

int vtkp_get_int(vtkp_context *context, int key, int64_t *value)
{
    return context ? vtkp_options_get(&context->options, key, value, NULL, &context->error)
                   : VTKP_ERROR_ARGUMENT;
}

int vtkp_get_real(vtkp_context *context, int key, double *value)
{
    return context ? vtkp_options_get(&context->options, key, NULL, value, &context->error)
                   : VTKP_ERROR_ARGUMENT;
}
