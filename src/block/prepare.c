#include "block/prepare.h"

#include "block/cache.h"
#include "block/choice.h"
#include "block/chunks.h"
#include "block/queue.h"
#include "block/ranges.h"
#include "codec/ascii.h"

static void look_up_blocks(const struct vtkp_settings *settings, struct vtkp_entry *entry)
{
    struct vtkp_cache *cache = entry->input.cache;
    /* Plain bytes cost less to fetch again than to cache. */
    if (!cache || (entry->plan.form == VTKP_AS_BYTES && !vtkp_is_compressed(settings)))
        return;
    const struct vtkp_cache_key key = vtkp_key_of(settings, entry);
    if (!cache->has_blocks || memcmp(&key, &cache->key_of_blocks, sizeof key) != 0) {
        vtkp_buffer_free(&cache->bytes);
        cache->key_of_blocks = key;
        cache->has_blocks = false;
    }
    entry->plan.cache = cache;
    entry->plan.is_cached = cache->has_blocks;
}

static int plan_chunks(const struct vtkp_settings *settings, const struct vtkp_chunked *chunked,
                       struct vtkp_array_plan *plan, struct vtkp_error *error)
{
    const struct vtkp_shape *shape = &chunked->shape;
    const struct vtkp_rounding rounding = plan->source.rounding;
    const int64_t size = vtkp_chunk_bytes(shape);
    plan->source = chunked->blocked;
    plan->source.rounding = rounding;
    if (shape->has_boxes) {
        plan->shape = shape;
        plan->blocks = (struct vtkp_blocks){ size, shape->chunks, size };
        return VTKP_OK;
    }
    if (plan->method.codec->boxes)
        plan->method.codec = &vtkp_codec_fast;
    return vtkp_cut_array(settings, vtkp_source_size(&plan->source),
                          vtkp_type_size(plan->source.type), size, &plan->blocks, error);
}

static int choose_form(const struct vtkp_settings *settings, struct vtkp_entry *entry,
                       struct vtkp_error *error)
{
    struct vtkp_array_plan *plan = &entry->plan;
    plan->form = settings->form;
    if (plan->form != VTKP_AS_DIGITS)
        return VTKP_OK;
    struct vtkp_error cause = { .status = VTKP_OK };
    const struct vtkp_source source = vtkp_reporting_source(&plan->source, &cause);
    if (entry->input.is_binary || !vtkp_survives_ascii(&source))
        plan->form = VTKP_AS_BASE64;
    if (cause.status != VTKP_OK)
        *error = cause;
    return cause.status;
}

static int plan_blocks(const struct vtkp_settings *settings, struct vtkp_entry *entry,
                       struct vtkp_error *error)
{
    const struct vtkp_array_input *input = &entry->input;
    struct vtkp_array_plan *plan = &entry->plan;
    if (!vtkp_is_compressed(settings))
        plan->method = settings->method;
    VTKP_TRY(input->chunked
                 ? plan_chunks(settings, input->chunked, plan, error)
                 : vtkp_cut_array(settings, vtkp_source_size(&plan->source),
                                  vtkp_type_size(plan->source.type),
                                  vtkp_wanted_block(settings, entry), &plan->blocks, error));
    VTKP_TRY(choose_form(settings, entry, error));
    look_up_blocks(settings, entry);
    return VTKP_OK;
}

int vtkp_prepare(const struct vtkp_call *call, struct vtkp_contents *contents,
                 const struct vtkp_agreement *agreement)
{
    struct vtkp_settings *settings = &contents->settings;
    struct vtkp_entry *end = contents->entries + contents->count;
    for (struct vtkp_entry *entry = contents->entries; entry < end; entry++)
        entry->plan = (struct vtkp_array_plan){ entry->input.source, .method = settings->method };

    int status = vtkp_measure_ranges(call, contents);
    if (agreement && agreement->join_ranges)
        status = agreement->join_ranges(agreement->state, status, contents);
    VTKP_TRY(status);
    vtkp_scale_bounds(contents);

    int64_t gain = 0;
    status = vtkp_choose_methods(call, contents, &gain);
    VTKP_TRY(agreement ? agreement->sum_gain(agreement->state, status, &gain) : status);
    /* A file without a compressor saves copying and checksums. */
    if (settings->sink_cost > 0 && gain <= 0 && settings->may_go_plain)
        settings->method.codec = &vtkp_codec_none;

    for (struct vtkp_entry *entry = contents->entries; entry < end; entry++)
        VTKP_TRY(vtkp_blame_entry(call->error, plan_blocks(settings, entry, call->error), contents,
                                  entry));
    return VTKP_OK;
}

int vtkp_fill_caches(const struct vtkp_call *call, const struct vtkp_contents *contents)
{
    VTKP_TRY(vtkp_run_queue(call, contents, NULL));
    for (int64_t i = 0; i < contents->count; i++)
        contents->entries[i].plan.is_cached = contents->entries[i].plan.cache != NULL;
    return VTKP_OK;
}
