/* The predicted schedule: a slot for each array, from its estimate. */
#include "base/number.h"
#include "block/frame.h"
#include "mpi/order.h"
#include "mpi/schedule.h"
#include "parallel/pool.h"

/* Parallel file systems want writes of at least a stripe, which is this by default. */
enum { LEAST_WRITE = 1 << 20 };

struct slots {
    struct vtkp_placing *placing;
    struct vtkp_contents queued; /* copies of the entries, whose `mark` is the slot's offset */
    struct vtkp_turn *turns;
    struct vtkp_sink sink;
    size_t written; /* of the current array */
    struct vtkp_buffer overflow;
};

static bool has_overflowed(const struct vtkp_entry *entry)
{
    return entry->account.stored_bytes > entry->room;
}

/* An array goes into its slot as it grows. It is also held to its end, in case it does not fit. */
static int fill_slot(void *state, struct vtkp_entry *entry, bool is_last)
{
    struct slots *slots = state;
    struct vtkp_shared_file *file = slots->placing->file;
    const struct vtkp_buffer *array = slots->sink.waiting;
    int64_t position = slots->placing->start + entry->mark;
    if (!has_overflowed(entry) && (is_last || array->size - slots->written >= LEAST_WRITE)) {
        VTKP_TRY(vtkp_shared_put(file, array->bytes + slots->written, array->size - slots->written,
                                 position + (int64_t)slots->written));
        size_t header = (size_t)vtkp_header_size(&slots->queued.settings, &entry->plan);
        if (is_last)
            VTKP_TRY(
                vtkp_shared_put(file, array->bytes, VTKP_MIN(header, slots->written), position));
        slots->written = array->size;
    }
    if (!is_last)
        return VTKP_OK;
    entry->offset = has_overflowed(entry) ? (int64_t)slots->overflow.size : entry->mark;
    if (has_overflowed(entry))
        vtkp_append(&slots->overflow, array->bytes, array->size);
    slots->written = 0;
    vtkp_sink_drop(&slots->sink);
    return vtkp_buffer_status(&slots->overflow, &file->context->error);
}

/* Returns the size of all slots, and leaves the offset of each within that. */
static int64_t size_slots(const vtkp_context *context, const struct vtkp_contents *contents)
{
    enum { PARTS = 4096 };
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    volatile int64_t extra =
        (int64_t)(vtkp_real_option(&context->options, VTKP_OPT_MPI_EXTRA_SPACE) * PARTS);
    vtkp_leave_default_arithmetic(&host);
    int64_t size = 0;
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *entry = vtkp_stored_entry(contents, i);
        int64_t spare = entry->estimate / PARTS * extra + entry->estimate % PARTS * extra / PARTS;
        entry->room = entry->estimate + (entry->is_reused ? 0 : spare);
        entry->offset = size;
        size += entry->room;
    }
    return size;
}

static int fill_slots(struct slots *slots, int64_t before)
{
    vtkp_context *context = slots->placing->team->context;
    const struct vtkp_contents *contents = &slots->placing->document->contents;
    vtkp_expect_times(contents, vtkp_team_size(contents->settings.threads), slots->turns);
    int64_t lead = VTKP_USUAL_LEAD;
    if (vtkp_option(&context->options, VTKP_OPT_MPI_REORDER)) {
        vtkp_order_turns(slots->turns, contents->count);
        lead = contents->count; /* that order builds up a backlog on purpose */
    }
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *queued = vtkp_stored_entry(&slots->queued, i);
        *queued = contents->entries[slots->turns[i].entry];
        queued->mark = before + queued->offset;
    }
    slots->sink = vtkp_open_sink(context, (struct vtkp_target){ .write = NULL }, 0);
    VTKP_TRY(vtkp_stream_for(slots->placing, &slots->queued,
                             (struct vtkp_listener){ fill_slot, slots, lead }, &slots->sink));
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_entry *queued = vtkp_stored_entry(&slots->queued, i);
        contents->entries[slots->turns[i].entry].offset = queued->offset;
        contents->entries[slots->turns[i].entry].account = queued->account;
    }
    return VTKP_OK;
}

static int place_overflow(struct slots *slots)
{
    struct vtkp_placing *placing = slots->placing;
    const struct vtkp_contents *contents = &placing->document->contents;
    int64_t offset, total;
    VTKP_TRY(vtkp_line_up(placing->team, (int64_t)slots->overflow.size, &offset, &total));
    offset += placing->size;
    placing->size += total;
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *entry = vtkp_stored_entry(contents, i);
        if (!has_overflowed(entry))
            continue;
        VTKP_TRY(vtkp_shared_put(placing->file, slots->overflow.bytes + entry->offset,
                                 (size_t)entry->account.stored_bytes, placing->start + offset));
        entry->offset = offset;
        offset += entry->account.stored_bytes;
    }
    return VTKP_OK;
}

static int place(struct slots *slots)
{
    struct vtkp_placing *placing = slots->placing;
    const struct vtkp_team *team = placing->team;
    VTKP_TRY(vtkp_agree(team, slots->queued.entries && slots->turns
                                  ? vtkp_estimate_document(placing->document)
                                  : VTKP_OUT_OF_MEMORY(&team->context->error)));
    int64_t before;
    VTKP_TRY(vtkp_line_up(team, size_slots(team->context, &placing->document->contents), &before,
                          &placing->size));
    VTKP_TRY(vtkp_agree(team, fill_slots(slots, before)));
    return vtkp_agree(team, place_overflow(slots));
}

int vtkp_place_predicted(struct vtkp_placing *placing)
{
    const struct vtkp_allocator *allocator = &placing->team->context->allocator;
    struct slots slots = { placing, placing->document->contents, .overflow.allocator = allocator };
    slots.queued.entries =
        vtkp_allocate_zeros(allocator, slots.queued.count, sizeof(struct vtkp_entry));
    slots.turns = vtkp_allocate_zeros(allocator, slots.queued.count, sizeof(struct vtkp_turn));
    int status = place(&slots);
    vtkp_release(allocator, slots.queued.entries);
    vtkp_release(allocator, slots.turns);
    vtkp_buffer_free(&slots.overflow);
    return status;
}
