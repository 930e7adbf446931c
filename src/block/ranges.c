#include "block/ranges.h"

#include <float.h>

#include "array/axes.h"
#include "base/number.h"
#include "block/cache.h"
#include "block/sweep.h"

/* A part is long enough to be worth a task; a batch is gathered within L1. */
enum { PART = 1 << 17, BATCH = 2048 };

static bool is_relative(const struct vtkp_entry *entry)
{
    return entry->input.source.rounding.mode == VTKP_OPT_REL_ERROR;
}

static bool loses_again(const struct vtkp_entry *entry)
{
    const struct vtkp_view *view = vtkp_view_behind(&entry->input.source);
    return entry->input.earlier_loss.mode &&
           (entry->input.source.rounding.mode ||
            (view && view->array.type != entry->input.source.type));
}

static bool needs_range(const struct vtkp_entry *entry)
{
    return is_relative(entry) || loses_again(entry);
}

static int64_t fill_bits(const struct vtkp_entry *entry)
{
    return VTKP_LOAD_AS(int64_t, &entry->input.source.rounding.fill);
}

static bool is_known(const struct vtkp_entry *entry)
{
    const struct vtkp_cache *cache = entry->input.cache;
    return entry->input.range ||
           (cache && cache->has_range && cache->fill_of_range == fill_bits(entry));
}

static int64_t count_parts(const struct vtkp_entry *entry, void *state)
{
    (void)state;
    return needs_range(entry) && !is_known(entry) ? vtkp_divide_up(entry->input.source.values, PART)
                                                  : 0;
}

static void measure(const struct vtkp_sweep_part *part, struct vtkp_worker *worker)
{
    const struct vtkp_rounding *rounding = &part->entry->input.source.rounding;
    const struct vtkp_view *given = vtkp_view_behind(&part->entry->input.source);
    const struct vtkp_view view = vtkp_in_memory_order(given);
    struct vtkp_source own = vtkp_view_source(&view, view.array.type, view.array.components);
    own.error = part->error;
    _Alignas(double) uint8_t on_stack[BATCH * sizeof(double)];
    uint8_t *scratch = on_stack;
    int64_t end = VTKP_MIN((part->index + 1) * PART, own.values);
    int64_t batch = view.is_packed ? PART : BATCH;
    if (vtkp_is_computed(&view.array)) { /* A callback is better called seldom. */
        batch = VTKP_STAGE_BYTES / vtkp_type_size(own.type);
        scratch = vtkp_buffer_reuse(&worker->gathered, VTKP_STAGE_BYTES);
    }
    if (!scratch) {
        part->slot->status = VTKP_ERROR_MEMORY;
        return;
    }
    part->slot->range = VTKP_EMPTY_RANGE;
    /* Padding by vtkp_padded() counts, but not the zeros that make 2-D points 3-D. */
    if (vtkp_is_padded(&given->array))
        vtkp_widen_range(rounding, own.type, memset(scratch, 0, sizeof(double)), 1,
                         &part->slot->range);
    for (int64_t first = part->index * PART; first < end; first += batch) {
        int64_t count = VTKP_MIN(end - first, batch);
        const uint8_t *values = own.fetch(&own, first, count, scratch);
        if (!values) {
            part->slot->status = VTKP_ERROR_DATA;
            return;
        }
        vtkp_widen_range(rounding, own.type, values, count, &part->slot->range);
    }
}

static int join(const struct vtkp_sweep_part *part)
{
    part->entry->plan.range = vtkp_range_union(part->entry->plan.range, part->slot->range);
    return VTKP_OK;
}

int vtkp_measure_ranges(const struct vtkp_call *call, const struct vtkp_contents *contents)
{
    struct vtkp_entry *end = contents->entries + contents->count;
    for (struct vtkp_entry *entry = contents->entries; entry < end; entry++)
        entry->plan.range = !needs_range(entry) || !is_known(entry) ? VTKP_EMPTY_RANGE
                            : entry->input.range                    ? *entry->input.range
                                                                    : entry->input.cache->range;
    VTKP_TRY(
        vtkp_sweep(call, contents, &(struct vtkp_sweep){ count_parts, measure, .collect = join }));
    for (struct vtkp_entry *entry = contents->entries; entry < end; entry++)
        if (needs_range(entry) && entry->input.cache) {
            entry->input.cache->has_range = true;
            entry->input.cache->range = entry->plan.range;
            entry->input.cache->fill_of_range = fill_bits(entry);
        }
    return VTKP_OK;
}

void vtkp_scale_bounds(const struct vtkp_contents *contents)
{
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    for (int64_t i = 0; i < contents->count; i++)
        if (is_relative(&contents->entries[i]))
            vtkp_scale_bound(&contents->entries[i].plan.source.rounding,
                             contents->entries[i].plan.range);
    vtkp_leave_default_arithmetic(&host);
}

static double largest_error(const struct vtkp_rounding *rounding, struct vtkp_range range)
{
    double largest = range.low <= range.high ? fmax(-range.low, range.high) : 0;
    if (!rounding->mode) /* Float32's subnormals are no finer than its least normal value */
        return ldexp(fmax(largest, (double)FLT_MIN), -FLT_MANT_DIG);
    return rounding->mode == VTKP_OPT_KEEP_BITS ? ldexp(largest, -1 - (int)rounding->bound)
                                                : rounding->max_error;
}

/* The second step has no mode if it only narrows. `range` is that of the values between the two. */
static struct vtkp_rounding join_roundings(struct vtkp_rounding first, struct vtkp_rounding second,
                                           struct vtkp_range range)
{
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    volatile double sum =
        fmin(largest_error(&first, range) + largest_error(&second, range), DBL_MAX);
    vtkp_leave_default_arithmetic(&host);
    return (struct vtkp_rounding){ VTKP_OPT_ABS_ERROR, .bound = sum, .max_error = sum };
}

struct vtkp_rounding vtkp_total_rounding(const struct vtkp_entry *entry)
{
    if (loses_again(entry))
        return join_roundings(entry->input.earlier_loss, entry->plan.source.rounding,
                              entry->plan.range);
    return entry->input.earlier_loss.mode ? entry->input.earlier_loss : entry->plan.source.rounding;
}

/* Maps a double's bits to an integer of the same order, and back. */
static int64_t in_order(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

void vtkp_range_to_keys(struct vtkp_range range, int64_t keys[2])
{
    keys[0] = in_order(VTKP_LOAD_AS(int64_t, &range.low));
    keys[1] = ~in_order(VTKP_LOAD_AS(int64_t, &range.high));
}

struct vtkp_range vtkp_range_from_keys(const int64_t keys[2])
{
    const int64_t low = in_order(keys[0]), high = in_order(~keys[1]);
    return (struct vtkp_range){ VTKP_LOAD_AS(double, &low), VTKP_LOAD_AS(double, &high) };
}
