#include "block/choice.h"

#include "block/cache.h"
#include "block/estimate.h"
#include "codec/speed.h"

/* Where `fast` is weakest, on labels, a stronger level about halves its result. */
enum { MOST_STRONG_GAIN = 2 };

/* One thread writes. All of them, that one too, share the compressing. */
static int64_t cost_of(const struct vtkp_settings *settings, const struct vtkp_method *method,
                       int64_t size)
{
    int64_t writing = settings->sink_cost * size / VTKP_WHOLE_SIZE;
    int64_t shared = (writing + vtkp_compression_cost(method, size)) / settings->model_threads;
    return VTKP_MAX(writing, shared);
}

/* Returns the estimate as a part of the raw size, in the steps of VTKP_WHOLE_SIZE. */
static int64_t relative_size(const struct vtkp_array_plan *plan, int64_t estimate)
{
    int64_t raw = vtkp_source_size(&plan->source);
    int64_t size = raw < INT32_MAX ? estimate * VTKP_WHOLE_SIZE / VTKP_MAX(raw, 1)
                                   : estimate / (raw / VTKP_WHOLE_SIZE);
    return VTKP_MIN(size, VTKP_WHOLE_SIZE);
}

struct trials {
    const struct vtkp_call *call;
    const struct vtkp_contents *contents;
    struct vtkp_contents copies; /* Their plans have the method that is being tried. */
    int64_t *sizes;              /* They are estimated for the latest method, or 0. */
};

static struct vtkp_cache_key key_of_choice(const struct vtkp_settings *settings,
                                           struct vtkp_entry copy)
{
    copy.plan.method = settings->strong;
    struct vtkp_cache_key key = vtkp_key_of(settings, &copy);
    key.sink_cost = settings->sink_cost;
    key.model_threads = settings->model_threads;
    return key;
}

static bool is_known(const struct vtkp_settings *settings, const struct vtkp_entry *copy)
{
    const struct vtkp_cache_key key = key_of_choice(settings, *copy);
    const struct vtkp_cache *cache = copy->input.cache;
    return cache && cache->has_method && memcmp(&key, &cache->key_of_method, sizeof key) == 0;
}

/* An array is sampled only if the method could win, judged by the size that the one before gave. */
static int try_method(const struct trials *trials, const struct vtkp_method *method)
{
    const struct vtkp_settings *settings = &trials->contents->settings;
    for (int64_t i = 0; i < trials->copies.count; i++) {
        struct vtkp_entry *copy = &trials->copies.entries[i];
        int64_t least_size = relative_size(&copy->plan, trials->sizes[i]) / MOST_STRONG_GAIN;
        bool could_win =
            cost_of(settings, method, least_size) < trials->contents->entries[i].plan.cost;
        copy->plan.method = *method;
        trials->sizes[i] = could_win && !is_known(settings, copy) ? VTKP_UNKNOWN_SIZE : 0;
    }
    VTKP_TRY(vtkp_sample_sizes(trials->call, &trials->copies, VTKP_ROUGHLY, trials->sizes));
    for (int64_t i = 0; i < trials->copies.count; i++) {
        struct vtkp_array_plan *plan = &trials->contents->entries[i].plan;
        int64_t cost = cost_of(settings, method, relative_size(plan, trials->sizes[i]));
        if (trials->sizes[i] > 0 && cost < plan->cost) {
            plan->method = *method;
            plan->cost = cost;
        }
    }
    return VTKP_OK;
}

static void exchange_with_cache(const struct vtkp_settings *settings, const struct vtkp_entry *copy,
                                struct vtkp_array_plan *plan)
{
    struct vtkp_cache *cache = copy->input.cache;
    if (is_known(settings, copy)) {
        plan->method = cache->method;
        plan->method.cpu = settings->method.cpu;
        plan->cost = cache->cost;
    } else if (cache) {
        cache->has_method = true;
        cache->method = plan->method;
        cache->cost = plan->cost;
        cache->key_of_method = key_of_choice(settings, *copy);
    }
}

static int64_t gain_of(const struct vtkp_settings *settings, const struct vtkp_array_plan *plan)
{
    /* Sizes count in these steps and up to a limit, so that no sum over many ranks overflows. */
    enum { SIZE_STEP = 4096, MOST_STEPS = 1 << 24, COST_STEPS = 1024 };
    int64_t steps = vtkp_divide_up(vtkp_source_size(&plan->source), SIZE_STEP);
    return VTKP_MIN(steps, MOST_STEPS) *
           ((settings->sink_cost - plan->cost) * COST_STEPS / settings->sink_cost);
}

static int try_methods(const struct trials *trials, int64_t *gain)
{
    const struct vtkp_contents *contents = trials->contents;
    const struct vtkp_settings *settings = &contents->settings;
    struct vtkp_method method = { &vtkp_codec_stored, 0, settings->method.cpu,
                                  settings->method.min_saving, settings->method.effort };
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *entry = &contents->entries[i], *copy = &trials->copies.entries[i];
        entry->plan.method = method;
        entry->plan.cost = cost_of(settings, &method, VTKP_WHOLE_SIZE);
        *copy = *entry;
        copy->plan.form = VTKP_AS_BYTES;
        copy->plan.blocks = vtkp_cut_blocks(vtkp_source_size(&entry->plan.source),
                                            vtkp_type_size(entry->plan.source.type),
                                            vtkp_wanted_block(settings, entry));
    }
    method.codec = &vtkp_codec_fast;
    VTKP_TRY(try_method(trials, &method));
    if (settings->strong.codec)
        VTKP_TRY(try_method(trials, &settings->strong));
    for (int64_t i = 0; i < contents->count; i++) {
        exchange_with_cache(settings, &trials->copies.entries[i], &contents->entries[i].plan);
        *gain += gain_of(settings, &contents->entries[i].plan);
    }
    return VTKP_OK;
}

int vtkp_choose_methods(const struct vtkp_call *call, const struct vtkp_contents *contents,
                        int64_t *gain)
{
    if (contents->settings.sink_cost == 0 || !vtkp_is_compressed(&contents->settings))
        return VTKP_OK;
    struct trials trials = { call, contents, *contents, NULL };
    trials.copies.entries = vtkp_allocate_zeros(call->allocator, contents->count,
                                                sizeof(struct vtkp_entry) + sizeof(int64_t));
    if (!trials.copies.entries)
        return VTKP_OUT_OF_MEMORY(call->error);
    trials.sizes = (void *)(trials.copies.entries + contents->count);
    int status = try_methods(&trials, gain);
    vtkp_release(call->allocator, trials.copies.entries);
    return status;
}
