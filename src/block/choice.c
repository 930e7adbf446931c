#include "block/choice.h"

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

static int64_t size_found(const struct vtkp_entry *entry)
{
    int64_t raw = vtkp_source_size(&entry->source);
    int64_t size = raw < INT32_MAX ? entry->estimate * VTKP_WHOLE_SIZE / VTKP_MAX(raw, 1)
                                   : entry->estimate / (raw / VTKP_WHOLE_SIZE);
    return VTKP_MIN(size, VTKP_WHOLE_SIZE);
}

static struct vtkp_recipe recipe_of_choice(const struct vtkp_settings *settings,
                                           const struct vtkp_entry *entry)
{
    struct vtkp_recipe recipe = vtkp_recipe_of(&entry->source, &settings->strong);
    recipe.header_word = settings->header_word;
    recipe.block_size = vtkp_wanted_block(settings, entry);
    recipe.sink_cost = settings->sink_cost;
    recipe.model_threads = settings->model_threads;
    return recipe;
}

static bool is_known(const struct vtkp_settings *settings, const struct vtkp_entry *entry)
{
    const struct vtkp_recipe recipe = recipe_of_choice(settings, entry);
    return entry->kept && entry->kept->has_choice &&
           memcmp(&recipe, &entry->kept->recipe_of_choice, sizeof recipe) == 0;
}

/* `trials` are copies of the entries, with the estimates of the method before. An array is sampled
 * only if the method could win. */
static int try_method(vtkp_context *context, const struct vtkp_contents *contents,
                      const struct vtkp_contents *trials, const struct vtkp_method *method)
{
    const struct vtkp_settings *settings = &contents->settings;
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *trial = &trials->entries[i];
        int64_t least = cost_of(settings, method, size_found(trial) / MOST_STRONG_GAIN);
        trial->choice.method = *method;
        bool is_worth_trying =
            least < contents->entries[i].choice.cost && !is_known(settings, trial);
        trial->estimate = is_worth_trying ? VTKP_WANTS_ESTIMATE : 0;
    }
    VTKP_TRY(vtkp_estimate_entries(context, trials, VTKP_ROUGHLY));
    for (int64_t i = 0; i < contents->count; i++) {
        int64_t cost = cost_of(settings, method, size_found(&trials->entries[i]));
        if (trials->entries[i].estimate > 0 && cost < contents->entries[i].choice.cost)
            contents->entries[i].choice = (struct vtkp_choice){ *method, cost };
    }
    return VTKP_OK;
}

static int try_methods(vtkp_context *context, const struct vtkp_contents *contents,
                       const struct vtkp_contents *trials)
{
    const struct vtkp_settings *settings = &contents->settings;
    struct vtkp_method method = { &vtkp_codec_stored, 0, settings->method.cpu,
                                  settings->method.min_saving };
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *entry = &contents->entries[i], *trial = &trials->entries[i];
        entry->choice = (struct vtkp_choice){ method, cost_of(settings, &method, VTKP_WHOLE_SIZE) };
        *trial = (struct vtkp_entry){ entry->source,
                                      entry->kept,
                                      entry->kind,
                                      entry->name,
                                      .block_size = entry->block_size,
                                      .form = VTKP_AS_BYTES };
        trial->plan =
            vtkp_plan(vtkp_source_size(&entry->source), vtkp_type_size(entry->source.type),
                      vtkp_wanted_block(settings, entry));
    }
    method.codec = &vtkp_codec_fast;
    VTKP_TRY(try_method(context, contents, trials, &method));
    return settings->strong.codec ? try_method(context, contents, trials, &settings->strong)
                                  : VTKP_OK;
}

int vtkp_choose_methods(vtkp_context *context, const struct vtkp_contents *contents)
{
    const struct vtkp_settings *settings = &contents->settings;
    if (settings->sink_cost == 0)
        return VTKP_OK;
    struct vtkp_contents trials = *contents;
    trials.entries =
        vtkp_allocate_zeros(&context->allocator, contents->count, sizeof(struct vtkp_entry));
    int status = trials.entries ? try_methods(context, contents, &trials)
                                : VTKP_OUT_OF_MEMORY(&context->error);
    vtkp_release(&context->allocator, trials.entries);
    for (int64_t i = 0; status == VTKP_OK && i < contents->count; i++) {
        struct vtkp_entry *entry = &contents->entries[i];
        if (is_known(settings, entry)) {
            entry->choice = entry->kept->choice;
            entry->choice.method.cpu = settings->method.cpu;
        } else if (entry->kept) {
            entry->kept->has_choice = true;
            entry->kept->choice = entry->choice;
            entry->kept->recipe_of_choice = recipe_of_choice(settings, entry);
        }
    }
    return status;
}

int64_t vtkp_gain_of_choices(const struct vtkp_contents *contents)
{
    /* Sizes count in these steps and up to a limit, so that no sum over many ranks overflows. */
    enum { SIZE_STEP = 4096, MOST_STEPS = 1 << 24, COST_STEPS = 1024 };
    int64_t gain = 0, plain = contents->settings.sink_cost;
    for (int64_t i = 0; plain > 0 && i < contents->count; i++) {
        const struct vtkp_entry *entry = &contents->entries[i];
        int64_t steps = vtkp_divide_up(vtkp_source_size(&entry->source), SIZE_STEP);
        gain += VTKP_MIN(steps, MOST_STEPS) * ((plain - entry->choice.cost) * COST_STEPS / plain);
    }
    return gain;
}
