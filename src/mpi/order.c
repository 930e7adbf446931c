#include "mpi/order.h"

#include <stdlib.h>

#include "codec/speed.h"

/* Sizes are counted in steps of SIZE_STEP bytes, and costs are capped at MOST_COST picoseconds, so
 * that no product overflows. */
enum { SIZE_STEP = 4096, MOST_COST = 1 << 20 };

void vtkp_expect_times(const struct vtkp_contents *contents, const int64_t *sizes, int threads,
                       struct vtkp_turn *turns)
{
    const struct vtkp_settings *settings = &contents->settings;
    int64_t compressing = 0, steps = 1;
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_entry *entry = vtkp_stored_entry(contents, i);
        int64_t raw = vtkp_source_size(&entry->plan.source) / SIZE_STEP;
        int64_t stored = sizes[entry - contents->entries] / SIZE_STEP;
        int64_t cost = vtkp_compression_cost(&entry->plan.method,
                                             VTKP_MIN(stored, raw) * VTKP_WHOLE_SIZE / (raw + 1));
        turns[i] = (struct vtkp_turn){ entry - contents->entries,
                                       entry->plan.is_cached ? 0 : raw * cost / threads, stored };
        compressing += turns[i].compressing;
        steps += stored;
    }
    /* An unknown sink is taken to keep pace, as that is where the order matters. */
    int64_t sink_cost = settings->sink_cost ? settings->sink_cost : compressing / steps;
    for (int64_t i = 0; i < contents->count; i++)
        turns[i].writing *= VTKP_MIN(sink_cost, (int64_t)MOST_COST);
}

/* Arrays that take longer to write than to compress go first, starting with the quickest to
 * compress, so that the writer soon has work. The others follow, ending with the quickest to
 * write. */
static int compare_turns(const void *first, const void *second)
{
    const struct vtkp_turn *a = first, *b = second;
    bool a_fills = a->compressing < a->writing, b_fills = b->compressing < b->writing;
    int64_t lead = a_fills != b_fills ? b_fills - a_fills
                   : a_fills          ? a->compressing - b->compressing
                                      : b->writing - a->writing;
    lead = lead != 0 ? lead : b->entry - a->entry;
    return (lead > 0) - (lead < 0);
}

void vtkp_order_turns(struct vtkp_turn *turns, int64_t count)
{
    qsort(turns, (size_t)count, sizeof *turns, compare_turns);
}
