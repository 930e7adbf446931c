#include "block/estimate.h"

#include "block/frame.h"
#include "block/sweep.h"

/* Slices from all over the array are joined, and encoded as if they were one. Many short ones see
 * an uneven field; long ones keep the matches with earlier rows. */
static const struct {
    int64_t share, least, most, slices;
} sampling[] = {
    [VTKP_ROUGHLY] = { 64, 8 << 10, 1 << 20, 32 },
    [VTKP_CLOSELY] = { 12, 32 << 10, 8 << 20, 128 },
};

enum { SHORTEST_SLICE = 2048, LONGEST_BLOCK = 128 << 10, SAMPLE_MEMORY = 2 << 20 };

struct sample {
    const struct vtkp_source *whole;
    int64_t unit;           /* a tuple, unless that is longer than a slice */
    int64_t slice, spacing; /* in values */
};

/* Each slice lies at another place in its stretch, so that no row length falls into step. */
static int64_t slice_start(const struct sample *sample, int64_t slice)
{
    enum { FRACTION_BITS = 12 };
    int64_t golden_fraction = (uint32_t)(slice + 1) * 0x9E3779B9U >> (32 - FRACTION_BITS);
    int64_t play = (sample->spacing - sample->slice) / sample->unit;
    return slice * sample->spacing + (play * golden_fraction >> FRACTION_BITS) * sample->unit;
}

static const uint8_t *fetch_slices(const struct vtkp_source *source, int64_t first, int64_t count,
                                   uint8_t *scratch)
{
    const struct sample *sample = source->state;
    int64_t size = vtkp_type_size(source->type);
    for (int64_t done = 0, length; done < count; done += length) {
        int64_t within = (first + done) % sample->slice;
        uint8_t *to = scratch + done * size;
        length = VTKP_MIN(count - done, sample->slice - within);
        const uint8_t *values = sample->whole->fetch(
            sample->whole, slice_start(sample, (first + done) / sample->slice) + within, length,
            to);
        if (!values)
            return NULL;
        if (values != to)
            memcpy(to, values, (size_t)(length * size));
    }
    return scratch;
}

/* Makes the entry one of the sample. */
static void take_sample(enum vtkp_care care, struct vtkp_entry *entry, struct sample *sample)
{
    struct vtkp_source *source = &entry->source;
    int64_t size = vtkp_type_size(source->type), whole = vtkp_source_size(source);
    int64_t wanted =
        VTKP_MIN(VTKP_MAX(whole / sampling[care].share, sampling[care].least), sampling[care].most);
    if (wanted < whole) {
        int64_t slice = VTKP_MAX(wanted / sampling[care].slices, SHORTEST_SLICE) / size;
        int64_t slices = wanted / size / slice;
        sample->unit = source->components <= slice ? source->components : 1;
        sample->slice = slice / sample->unit * sample->unit;
        sample->spacing = source->values / slices / sample->unit * sample->unit;
        source->values = slices * sample->slice;
        source->state = sample;
        source->fetch = fetch_slices;
    }
    int64_t bytes = vtkp_source_size(source);
    int64_t block = vtkp_divide_up(bytes, VTKP_MAX(bytes / LONGEST_BLOCK, 1));
    entry->plan = vtkp_plan(bytes, (int)size, VTKP_MIN(block, entry->plan.block_size));
    entry->estimate = 0;
}

static int64_t count_blocks(const struct vtkp_entry *entry, void *state)
{
    (void)state;
    return entry->plan.blocks;
}

static void encode(const struct vtkp_part_of_entry *part, struct vtkp_worker *worker)
{
    vtkp_encode_block(&part->contents->settings, part->entry, part->index, worker, part->slot);
}

static void add_up(const struct vtkp_part_of_entry *part)
{
    part->entry->estimate += (int64_t)part->slot->size;
}

static int64_t scale_up(const struct vtkp_settings *settings, const struct vtkp_entry *entry,
                        const struct vtkp_entry *sampled)
{
    int64_t seen = VTKP_MAX(sampled->source.values, 1), all = VTKP_MAX(entry->source.values, 1);
    int64_t size = all / seen * sampled->estimate + all % seen * sampled->estimate / seen;
    if (entry->form == VTKP_AS_DIGITS)
        return size;
    int64_t header = vtkp_header_size(settings, &entry->plan);
    return entry->form == VTKP_AS_BYTES ? header + size
                                        : vtkp_base64_length(header) + vtkp_base64_length(size);
}

static bool needs_sample(const struct vtkp_settings *settings, struct vtkp_entry *entry)
{
    if (entry->estimate != VTKP_WANTS_ESTIMATE)
        return false;
    if (!vtkp_is_compressed(settings) && entry->form != VTKP_AS_DIGITS)
        entry->estimate = vtkp_plain_length(settings, entry);
    return entry->estimate == VTKP_WANTS_ESTIMATE;
}

int vtkp_estimate_entries(vtkp_context *context, const struct vtkp_contents *contents,
                          enum vtkp_care care)
{
    struct vtkp_contents sampled = *contents;
    sampled.entries = vtkp_allocate_zeros(&context->allocator, contents->count,
                                          sizeof(struct vtkp_entry) + sizeof(struct sample));
    if (!sampled.entries)
        return VTKP_OUT_OF_MEMORY(&context->error);
    struct sample *samples = (void *)(sampled.entries + contents->count);
    for (int64_t i = 0; i < contents->count; i++)
        if (needs_sample(&contents->settings, &contents->entries[i])) {
            sampled.entries[i] = contents->entries[i];
            samples[i].whole = &contents->entries[i].source;
            take_sample(care, &sampled.entries[i], &samples[i]);
        }
    int status =
        vtkp_sweep(context, &sampled,
                   &(struct vtkp_sweep){ count_blocks, encode, add_up, .memory = SAMPLE_MEMORY });
    for (int64_t i = 0; i < contents->count; i++)
        if (samples[i].whole)
            contents->entries[i].estimate =
                scale_up(&contents->settings, &contents->entries[i], &sampled.entries[i]);
    vtkp_release(&context->allocator, sampled.entries);
    return status;
}
