#include "block/bands.h"

#include "base/process.h"
#include "block/chunks.h"
#include "block/encode.h"

struct vtkp_entry_bands {
    /* A band has so many blocks. With 1, each worker gathers its own; with 0 there are no bands. */
    int64_t blocks;
    int64_t first; /* The number of the first band in the ring. */
};

/* Returns the values before rounding and padding. A box is deep enough to be gathered alone. */
static struct vtkp_source exact_source_of(const struct vtkp_entry *entry)
{
    struct vtkp_source source =
        entry->input.chunked ? entry->input.chunked->shaped : entry->plan.source;
    source.rounding = entry->plan.source.rounding;
    return vtkp_exact_source(&source);
}

/* Returns 0 unless the entry's blocks are runs of a transposed view. */
static int64_t wanted_size(const struct vtkp_entry *entry)
{
    const struct vtkp_chunked *chunked = entry->input.chunked;
    const struct vtkp_view *view =
        vtkp_view_behind(chunked ? &chunked->shaped : &entry->plan.source);
    if (!view || entry->plan.is_cached || entry->plan.shape || entry->plan.source.values == 0)
        return 0;
    const struct vtkp_source exact = exact_source_of(entry);
    return vtkp_tuples_to_transpose(&view->array) * exact.components * vtkp_type_size(exact.type);
}

static int64_t block_values(const struct vtkp_array_plan *plan)
{
    return plan->blocks.size / vtkp_type_size(plan->source.type);
}

/* Returns the index in the view of a block's first value. */
static int64_t first_value(const struct vtkp_entry *entry, int64_t block)
{
    const struct vtkp_array_plan *plan = &entry->plan;
    const struct vtkp_chunked *chunked = entry->input.chunked;
    if (block >= plan->blocks.count)
        return chunked ? chunked->shaped.values : plan->source.values;
    int64_t index = block * block_values(plan);
    if (!chunked)
        return index;
    const int64_t chunk = vtkp_chunk_bytes(&chunked->shape) / vtkp_type_size(plan->source.type);
    const struct vtkp_region region = vtkp_chunk_region(&chunked->shape, index / chunk);
    index = VTKP_MIN(index % chunk, region.values);
    for (int64_t axis = 0; axis < chunked->shape.axes; axis++)
        index += region.start[axis] * vtkp_values_from(&chunked->shape, axis + 1);
    return index;
}

static int64_t exact_block_size(const struct vtkp_entry *entry)
{
    return block_values(&entry->plan) * vtkp_type_size(exact_source_of(entry).type);
}

/* Returns the number of blocks that the entry would have in a band of its own choice. */
static int64_t wanted_blocks(const struct vtkp_call *call, const struct vtkp_entry *entry)
{
    const int64_t block = exact_block_size(entry);
    const int64_t wanted = vtkp_divide_up(wanted_size(entry), block) * block;
    return VTKP_MAX(vtkp_band_size(call, wanted, entry->plan.blocks.count * block) / block, 1);
}

static bool is_transposed(const struct vtkp_sweep *sweep, const struct vtkp_entry *entry)
{
    return wanted_size(entry) > 0 && sweep->count_parts(entry, sweep->state) > 0;
}

int vtkp_open_bands(const struct vtkp_call *call, const struct vtkp_contents *contents,
                    struct vtkp_sweep *sweep, struct vtkp_bands *bands)
{
    int64_t band_size = 0, block_size = 0, own_size = 0, count = 0;
    *bands = (struct vtkp_bands){ .of_entries = NULL };
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_entry *entry = &contents->entries[i];
        if (!is_transposed(sweep, entry))
            continue;
        if (!bands->of_entries)
            bands->of_entries = vtkp_allocate_zeros(call->allocator, contents->count,
                                                    sizeof(struct vtkp_entry_bands));
        if (!bands->of_entries)
            return VTKP_OUT_OF_MEMORY(call->error);
        const int64_t blocks = wanted_blocks(call, entry), size = exact_block_size(entry);
        /* Rounding fetches a few values at a time, so it cannot gather for itself. */
        bands->of_entries[i].blocks = blocks > 1 ? blocks : entry->plan.source.rounding.mode != 0;
        if (bands->of_entries[i].blocks == 1)
            own_size = VTKP_MAX(own_size, size);
        if (blocks > 1 && blocks * size > band_size) {
            band_size = blocks * size;
            block_size = size;
        }
    }
    /* Each band fills its buffer, so that the ring holds work for all threads. */
    for (int64_t turn = 0; band_size > 0 && turn < contents->count; turn++) {
        const struct vtkp_entry *entry = vtkp_stored_entry(contents, turn);
        struct vtkp_entry_bands *own = &bands->of_entries[entry - contents->entries];
        if (own->blocks <= 1)
            continue;
        *own = (struct vtkp_entry_bands){ band_size / exact_block_size(entry), count };
        count += vtkp_divide_up(entry->plan.blocks.count, own->blocks);
    }
    if (count > 0)
        VTKP_TRY(vtkp_open_ring(call, band_size, block_size, count, &bands->ring));
    sweep->per_worker += own_size;
    sweep->shared = bands->ring.count * band_size;
    return VTKP_OK;
}

void vtkp_close_bands(const struct vtkp_call *call, struct vtkp_bands *bands)
{
    vtkp_close_ring(call, &bands->ring);
    vtkp_release(call->allocator, bands->of_entries);
}

/* Whoever needs a band takes parts of it until none is left. */
static void gather_band(const struct vtkp_ring *ring, int64_t band, const struct vtkp_source *exact,
                        struct vtkp_packed_range range)
{
    range.parts = vtkp_band_parts(ring, range.count * vtkp_type_size(exact->type));
    while ((range.part = vtkp_claim_fill(ring, band)) < range.parts) {
        vtkp_gather_transposed(exact, range);
        vtkp_end_fill(ring, band);
    }
    vtkp_await_fills(ring, band, range.parts);
}

void vtkp_encode_in_band(const struct vtkp_bands *bands, const struct vtkp_sweep_part *part,
                         struct vtkp_worker *worker)
{
    const struct vtkp_entry *entry = part->entry;
    const struct vtkp_settings *settings = &part->contents->settings;
    const struct vtkp_entry_bands *own =
        bands->of_entries ? &bands->of_entries[entry - part->contents->entries] : NULL;
    if (!own || own->blocks == 0) {
        vtkp_encode_block(settings, &entry->plan, part->index, worker, part->slot, part->error);
        return;
    }
    const int64_t start = vtkp_nanoseconds(), band = own->first + part->index / own->blocks;
    const int64_t first = part->index / own->blocks * own->blocks;
    const int64_t blocks = VTKP_MIN(own->blocks, entry->plan.blocks.count - first);
    const struct vtkp_source exact = exact_source_of(entry);
    struct vtkp_packed_range range = { .first = first_value(entry, first), .parts = 1 };
    range.count = first_value(entry, first + blocks) - range.first;
    if (own->blocks > 1) {
        range.bytes = vtkp_await_buffer(&bands->ring, band);
        gather_band(&bands->ring, band, &exact, range);
    } else {
        /* Shuffling needs this buffer only when the values are rounded, and so have left it. */
        range.bytes = vtkp_buffer_reuse(&worker->shuffled, (size_t)exact_block_size(entry));
        if (!range.bytes) {
            part->slot->status = VTKP_ERROR_MEMORY;
            return;
        }
        vtkp_gather_transposed(&exact, range);
    }
    struct vtkp_array_plan plan = entry->plan;
    plan.source.gathered = &range;
    vtkp_encode_block(settings, &plan, part->index, worker, part->slot, part->error);
    if (own->blocks > 1)
        vtkp_end_drain(&bands->ring, band, blocks);
    part->slot->nanoseconds = vtkp_nanoseconds() - start;
}
