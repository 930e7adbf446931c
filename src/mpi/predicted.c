#include "mpi/predicted.h"

#include "base/number.h"
#include "block/estimate.h"
#include "mpi/order.h"

/* Parallel file systems want writes of at least a stripe, which is this by default. */
enum { LEAST_WRITE = 1 << 20 };

struct reservations {
    struct vtkp_shared_layout *layout;
    int64_t *estimates, *sizes, *offsets, *order; /* Each has one for every entry. */
    struct vtkp_turn *turns;
    size_t written;              /* This much of the current array is in the file. */
    size_t fitting;              /* This much fits its reservation, in whole blocks. */
    struct vtkp_buffer overflow; /* An array that waits here has its offset in this buffer. */
};

static bool has_overflowed(const struct vtkp_array_result *result)
{
    return result->stored_bytes > result->reserved_bytes;
}

/* Moves an array that exceeds its reservation to the overflow. HDF5 lists each chunk with its
 * address, so there only the chunks that do not fit need to move. */
static int put_aside(struct reservations *reservations, struct vtkp_entry *entry,
                     const struct vtkp_buffer *array)
{
    struct vtkp_shared_layout *layout = reservations->layout;
    const size_t split = entry->plan.shape ? reservations->fitting : 0,
                 written = reservations->written;
    if (split > written)
        VTKP_TRY(vtkp_shared_put(layout->file, array->bytes + written, split - written,
                                 layout->start + entry->result.offset + (int64_t)written));
    entry->result.split = (int64_t)split;
    reservations->offsets[entry - layout->contents->entries] = (int64_t)reservations->overflow.size;
    vtkp_append(&reservations->overflow, array->bytes + split, array->size - split);
    return vtkp_buffer_status(&reservations->overflow, layout->group->call.error);
}

/* An array is written into its reservation as it grows. It also stays in memory, in case it turns
 * out not to fit. */
static int place_block(void *state, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    struct reservations *reservations = state;
    struct vtkp_shared_layout *layout = reservations->layout;
    const struct vtkp_buffer *array;
    VTKP_TRY(vtkp_assemble(layout, entry, block, &array));
    const int64_t index = entry - layout->contents->entries;
    const int64_t position = layout->start + reservations->offsets[index];
    bool fits = (int64_t)array->size <= reservations->sizes[index];
    if (block->index == 0)
        reservations->written = reservations->fitting = 0;
    if (fits)
        reservations->fitting = array->size;
    const size_t written = reservations->written; /* It does not count this block. */
    if (fits && (block->is_last || array->size - written >= LEAST_WRITE)) {
        VTKP_TRY(vtkp_shared_put(layout->file, array->bytes + written, array->size - written,
                                 position + (int64_t)written));
        reservations->written = array->size;
    }
    if (!block->is_last)
        return VTKP_OK;
    entry->result.reserved_bytes = reservations->sizes[index];
    entry->result.offset = reservations->offsets[index];
    if (fits) { /* A header that went out early lacked the sizes of the later blocks. */
        size_t header = (size_t)vtkp_overhead(&layout->contents->settings, entry);
        return vtkp_shared_put(layout->file, array->bytes, VTKP_MIN(header, written), position);
    }
    return put_aside(reservations, entry, array);
}

static int reserve(struct reservations *reservations)
{
    enum { PARTS = 4096 }; /* The extra space counts in these, so that integers decide the file. */
    struct vtkp_shared_layout *layout = reservations->layout;
    const struct vtkp_contents *contents = layout->contents;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    volatile int64_t extra =
        (int64_t)(vtkp_real_option(layout->group->call.options, VTKP_OPT_MPI_EXTRA_SPACE) * PARTS);
    vtkp_leave_default_arithmetic(&host);
    int64_t size = 0, before;
    for (int64_t turn = 0; turn < contents->count; turn++) {
        int64_t i = vtkp_stored_entry(contents, turn) - contents->entries;
        int64_t estimate = reservations->estimates[i];
        int64_t spare = estimate / PARTS * extra + estimate % PARTS * extra / PARTS;
        reservations->sizes[i] = estimate + (contents->entries[i].plan.is_cached ? 0 : spare);
        reservations->offsets[i] = size;
        size += reservations->sizes[i];
    }
    VTKP_TRY(vtkp_exclusive_scan(layout->group, size, &before, &layout->size));
    for (int64_t i = 0; i < contents->count; i++)
        reservations->offsets[i] += before;
    return VTKP_OK;
}

static int fill_reservations(struct reservations *reservations)
{
    const struct vtkp_call *call = &reservations->layout->group->call;
    struct vtkp_contents contents = *reservations->layout->contents;
    struct vtkp_consumer schedule = { .block = place_block,
                                      .state = reservations,
                                      .arrays_ahead = VTKP_ARRAYS_AHEAD };
    if (vtkp_option(call->options, VTKP_OPT_MPI_REORDER)) {
        vtkp_expect_times(&contents, reservations->estimates, vtkp_team_size(call->threads),
                          reservations->turns);
        vtkp_order_turns(reservations->turns, contents.count);
        for (int64_t i = 0; i < contents.count; i++)
            reservations->order[i] = reservations->turns[i].entry;
        contents.order = reservations->order;
        schedule.arrays_ahead = contents.count; /* That order builds up a backlog on purpose. */
    }
    return vtkp_run_schedule(reservations->layout, &contents, schedule);
}

static int place_overflow(struct reservations *reservations)
{
    struct vtkp_shared_layout *layout = reservations->layout;
    const struct vtkp_buffer *overflow = &reservations->overflow;
    int64_t offset, total;
    VTKP_TRY(vtkp_exclusive_scan(layout->group, (int64_t)overflow->size, &offset, &total));
    offset += layout->size;
    layout->size += total;
    for (int64_t turn = 0; turn < layout->contents->count; turn++) {
        int64_t i = vtkp_stored_entry(layout->contents, turn) - layout->contents->entries;
        struct vtkp_array_result *result = &layout->contents->entries[i].result;
        if (!has_overflowed(result))
            continue;
        int64_t size = result->stored_bytes - result->split;
        VTKP_TRY(vtkp_shared_put(layout->file, overflow->bytes + reservations->offsets[i],
                                 (size_t)size, layout->start + offset));
        *(result->split ? &result->rest_offset : &result->offset) = offset;
        offset += size;
    }
    return VTKP_OK;
}

static int place(struct reservations *reservations)
{
    const struct vtkp_group *group = reservations->layout->group;
    const struct vtkp_contents *contents = reservations->layout->contents;
    if (!reservations->estimates || !reservations->turns)
        return vtkp_agree(group, VTKP_OUT_OF_MEMORY(group->call.error));
    reservations->sizes = reservations->estimates + contents->count;
    reservations->offsets = reservations->sizes + contents->count;
    reservations->order = reservations->offsets + contents->count;
    VTKP_TRY(
        vtkp_agree(group, vtkp_estimate_sizes(&group->call, contents, reservations->estimates)));
    VTKP_TRY(reserve(reservations));
    VTKP_TRY(vtkp_agree(group, fill_reservations(reservations)));
    return vtkp_agree(group, place_overflow(reservations));
}

int vtkp_place_predicted(struct vtkp_shared_layout *layout)
{
    const struct vtkp_allocator *allocator = layout->group->call.allocator;
    int64_t count = layout->contents->count;
    struct reservations reservations = {
        layout, vtkp_allocate_zeros(allocator, count, 4 * sizeof(int64_t)),
        .turns = vtkp_allocate_zeros(allocator, count, sizeof(struct vtkp_turn)),
        .overflow.allocator = allocator
    };
    int status = place(&reservations);
    vtkp_release(allocator, reservations.estimates);
    vtkp_release(allocator, reservations.turns);
    vtkp_buffer_free(&reservations.overflow);
    return status;
}
