#include "block/choice.h"

#include "block/cache.h"
#include "block/estimate.h"
#include "codec/speed.h"

/* Hardly any array takes `fast` fewer picoseconds per byte. If even that loses, no sample is taken,
 * which would delay so fast a sink by a fifth. */
enum { LEAST_MODELLED_COST = 300 };

/* One thread writes. All of them, that one too, share the rounding and compressing. */
static int64_t shared_cost(const struct vtkp_settings *settings, const struct vtkp_array_plan *plan,
                           int64_t size, int64_t compressing)
{
    int64_t writing = settings->sink_cost * size / VTKP_WHOLE_SIZE;
    int64_t rounding = plan->source.rounding.mode ? VTKP_ROUNDING_COST : 0;
    return VTKP_MAX(writing, (writing + rounding + compressing) / settings->model_threads);
}

static int64_t cost_of(const struct vtkp_settings *settings, const struct vtkp_array_plan *plan,
                       int64_t size, int64_t modelled_cost)
{
    return shared_cost(settings, plan, size, vtkp_sampled_cost(&plan->method, size, modelled_cost));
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
    int64_t *latest, *costs;     /* The relative size and the cost that each latest sample had. */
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

/* A method, and what it can at best make of the latest sample's size and cost, in percent. */
struct candidate {
    struct vtkp_method method;
    int64_t least_size, least_cost;
};

/* The least effort differs only on integers, and on noise, which it stores. */
static bool could_win(const struct trials *trials, const struct candidate *candidate, int64_t i)
{
    const struct vtkp_array_plan *plan = &trials->copies.entries[i].plan;
    if (candidate->least_size == 100 && !vtkp_is_integer_type(plan->source.type) &&
        trials->latest[i] < VTKP_WHOLE_SIZE * 3 / 4)
        return false;
    const int64_t cost =
        VTKP_MAX(trials->costs[i] * candidate->least_cost / 100, LEAST_MODELLED_COST);
    return cost_of(&trials->contents->settings, plan,
                   trials->latest[i] * candidate->least_size / 100,
                   cost) < trials->contents->entries[i].plan.cost;
}

/* An array is sampled only if the method could win, judged by the latest sample. */
static int try_method(const struct trials *trials, const struct candidate *candidate)
{
    const struct vtkp_settings *settings = &trials->contents->settings;
    for (int64_t i = 0; i < trials->copies.count; i++) {
        struct vtkp_entry *copy = &trials->copies.entries[i];
        copy->plan.method = candidate->method;
        trials->sizes[i] =
            could_win(trials, candidate, i) && !is_known(settings, copy) ? VTKP_UNKNOWN_SIZE : 0;
    }
    VTKP_TRY(vtkp_sample_sizes(trials->call, &trials->copies, VTKP_ROUGHLY, trials->sizes,
                               trials->costs));
    for (int64_t i = 0; i < trials->copies.count; i++) {
        struct vtkp_array_plan *plan = &trials->contents->entries[i].plan;
        if (trials->sizes[i] == 0)
            continue;
        trials->latest[i] = relative_size(plan, trials->sizes[i]);
        int64_t cost =
            cost_of(settings, &trials->copies.entries[i].plan, trials->latest[i], trials->costs[i]);
        if (cost < plan->cost) {
            plan->method = candidate->method;
            plan->cost = cost;
        }
    }
    return VTKP_OK;
}

/* An effort other than the default is the user's own choice. */
static int try_efforts(const struct trials *trials, struct vtkp_method method)
{
    method.codec = &vtkp_codec_fast;
    VTKP_TRY(try_method(trials, &(struct candidate){ method, 0, 0 }));
    if (method.effort != VTKP_EFFORT_USUAL)
        return VTKP_OK;
    /* Where `fast` is weakest, on labels, a thorough search about halves its result. */
    method.effort = VTKP_EFFORT_MOST;
    VTKP_TRY(try_method(trials, &(struct candidate){ method, 50, 100 }));
    method.effort = VTKP_EFFORT_LEAST;
    return try_method(trials, &(struct candidate){ method, 100, 0 });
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
    int64_t plain = shared_cost(settings, plan, VTKP_WHOLE_SIZE, 0);
    return VTKP_MIN(steps, MOST_STEPS) * ((plain - plan->cost) * COST_STEPS / plain);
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
        entry->plan.cost = cost_of(settings, &entry->plan, VTKP_WHOLE_SIZE, 0);
        *copy = *entry;
        copy->plan.form = VTKP_AS_BYTES;
        copy->plan.blocks = vtkp_cut_blocks(vtkp_source_size(&entry->plan.source),
                                            vtkp_type_size(entry->plan.source.type),
                                            vtkp_wanted_block(settings, entry));
    }
    VTKP_TRY(try_efforts(trials, method));
    if (settings->strong.codec)
        VTKP_TRY(try_method(trials, &(struct candidate){ settings->strong, 50, 0 }));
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
    struct trials trials = { call, contents, .copies = *contents };
    trials.copies.entries = vtkp_allocate_zeros(call->allocator, contents->count,
                                                sizeof(struct vtkp_entry) + 3 * sizeof(int64_t));
    if (!trials.copies.entries)
        return VTKP_OUT_OF_MEMORY(call->error);
    trials.sizes = (void *)(trials.copies.entries + contents->count);
    trials.latest = trials.sizes + contents->count;
    trials.costs = trials.latest + contents->count;
    int status = try_methods(&trials, gain);
    vtkp_release(call->allocator, trials.copies.entries);
    return status;
}
