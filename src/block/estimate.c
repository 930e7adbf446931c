#include "block/estimate.h"

#include "block/cache.h"
#include "block/encode.h"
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
    int64_t unit;            /* It is a tuple, unless that is longer than a slice. */
    int64_t slice, spacing;  /* Both count values. */
    struct vtkp_shape shape; /* Boxes are sampled from a cut of their own. */
    int64_t values_seen, time;
};

/* This is vtkp_jitter() for a range that may exceed 32 bits. */
static int64_t wide_jitter(int64_t turn, int64_t range)
{
    enum { FRACTION_BITS = 12 };
    return range * vtkp_jitter((uint32_t)turn, 1 << FRACTION_BITS) >> FRACTION_BITS;
}

static int64_t slice_start(const struct sample *sample, int64_t slice)
{
    int64_t play = (sample->spacing - sample->slice) / sample->unit;
    return slice * sample->spacing + wide_jitter(slice, play) * sample->unit;
}

static const uint8_t *fetch_slices(const struct vtkp_source *source, int64_t first, int64_t count,
                                   uint8_t *scratch)
{
    const struct sample *sample = source->state;
    const struct vtkp_source whole = vtkp_reporting_source(sample->whole, source->error);
    int64_t size = vtkp_type_size(source->type);
    for (int64_t done = 0, length; done < count; done += length) {
        int64_t within = (first + done) % sample->slice;
        length = VTKP_MIN(count - done, sample->slice - within);
        int64_t start = slice_start(sample, (first + done) / sample->slice);
        if (!vtkp_fetch_into(&whole, start + within, length, scratch + done * size))
            return NULL;
    }
    return scratch;
}

/* Narrows the plan to a sample of its values. */
static void take_sample(enum vtkp_care care, struct vtkp_array_plan *plan, struct sample *sample)
{
    struct vtkp_source *source = &plan->source;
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
    plan->blocks = vtkp_cut_blocks(bytes, (int)size, VTKP_MIN(block, plan->blocks.size));
}

/* Narrows the plan to some small boxes, one from each of as many stretches of the array. */
static void take_boxes(enum vtkp_care care, struct vtkp_array_plan *plan, struct sample *sample)
{
    const struct vtkp_box_codec *codec = plan->method.codec->boxes;
    sample->shape = *plan->shape;
    plan->shape = &sample->shape;
    vtkp_shrink_boxes(&sample->shape, codec, codec->sample_tuples);
    int64_t size = vtkp_chunk_bytes(&sample->shape), chunks = sample->shape.chunks;
    int64_t count = VTKP_MIN(chunks / sampling[care].share, sampling[care].most / size);
    plan->blocks =
        (struct vtkp_blocks){ size, VTKP_MIN(VTKP_MAX(count, codec->least_samples), chunks), size };
}

static int64_t block_of(const struct vtkp_sweep_part *part)
{
    const struct vtkp_array_plan *plan = &part->entry->plan;
    if (!plan->shape)
        return part->index;
    int64_t first = part->index * plan->shape->chunks / plan->blocks.count;
    int64_t end = (part->index + 1) * plan->shape->chunks / plan->blocks.count;
    return first + wide_jitter(part->index, end - first);
}

static int64_t count_blocks(const struct vtkp_entry *entry, void *state)
{
    (void)state;
    return entry->plan.blocks.count;
}

static void encode(const struct vtkp_sweep_part *part, struct vtkp_worker *worker)
{
    vtkp_encode_block(&part->contents->settings, &part->entry->plan, block_of(part), worker,
                      part->slot, part->error);
}

static int add_up(const struct vtkp_sweep_part *part)
{
    const struct vtkp_array_plan *plan = &part->entry->plan;
    struct sample *sample = (struct sample *)part->state + (part->entry - part->contents->entries);
    sample->time += part->slot->modelled_time;
    sample->values_seen +=
        vtkp_raw_block_size(plan, block_of(part)) / vtkp_type_size(plan->source.type);
    part->entry->result.stored_bytes += (int64_t)part->slot->size;
    return VTKP_OK;
}

/* Returns the size of an array whose blocks add up to `size` before base64. */
static int64_t stored_size(const struct vtkp_settings *settings, const struct vtkp_entry *entry,
                           int64_t size)
{
    if (entry->plan.form == VTKP_AS_BASE64)
        size = vtkp_base64_length((int64_t)vtkp_prefix(settings, entry).count + size);
    return vtkp_overhead(settings, entry) + size;
}

static int64_t scale_up(const struct vtkp_entry *entry, int64_t values_seen, int64_t size)
{
    int64_t seen = VTKP_MAX(values_seen, 1);
    int64_t all = VTKP_MAX(entry->plan.source.values, 1);
    return all / seen * size + all % seen * size / seen;
}

int64_t vtkp_known_size(const struct vtkp_settings *settings, const struct vtkp_entry *entry)
{
    if (entry->plan.is_cached)
        return vtkp_overhead(settings, entry) + (int64_t)entry->plan.cache->bytes.size;
    return vtkp_is_compressed(settings) || entry->plan.form == VTKP_AS_DIGITS
               ? VTKP_UNKNOWN_SIZE
               : stored_size(settings, entry, vtkp_source_size(&entry->plan.source));
}

int vtkp_sample_sizes(const struct vtkp_call *call, const struct vtkp_contents *contents,
                      enum vtkp_care care, int64_t *sizes, int64_t *costs)
{
    struct vtkp_contents sampled = *contents;
    sampled.entries = vtkp_allocate_zeros(call->allocator, contents->count,
                                          sizeof(struct vtkp_entry) + sizeof(struct sample));
    if (!sampled.entries)
        return VTKP_OUT_OF_MEMORY(call->error);
    struct sample *samples = (void *)(sampled.entries + contents->count);
    struct vtkp_sweep sweep = { count_blocks, encode, add_up, samples, .per_slot = SAMPLE_MEMORY };
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_entry *entry = &contents->entries[i];
        if (sizes[i] != VTKP_UNKNOWN_SIZE)
            continue;
        sampled.entries[i] = (struct vtkp_entry){ entry->input, .plan = entry->plan };
        samples[i].whole = &entry->plan.source;
        struct vtkp_array_plan *plan = &sampled.entries[i].plan;
        (plan->shape ? take_boxes : take_sample)(care, plan, &samples[i]);
        if (plan->shape) {
            sweep.per_worker =
                VTKP_MAX(sweep.per_worker, vtkp_worker_need(&contents->settings, plan));
            sweep.per_slot = VTKP_MAX(sweep.per_slot, vtkp_slot_need(plan));
        }
    }
    int status = vtkp_sweep(call, &sampled, &sweep);
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_entry *entry = &contents->entries[i], *part = &sampled.entries[i];
        if (!samples[i].whole)
            continue;
        sizes[i] = stored_size(&contents->settings, entry,
                               scale_up(entry, samples[i].values_seen, part->result.stored_bytes));
        if (costs)
            costs[i] = samples[i].time * VTKP_TIME_STEP /
                       VTKP_MAX(vtkp_source_size(&part->plan.source), 1);
    }
    vtkp_release(call->allocator, sampled.entries);
    return status;
}

int vtkp_estimate_sizes(const struct vtkp_call *call, const struct vtkp_contents *contents,
                        int64_t *sizes)
{
    for (int64_t i = 0; i < contents->count; i++)
        sizes[i] = vtkp_known_size(&contents->settings, &contents->entries[i]);
    return vtkp_sample_sizes(call, contents, VTKP_CLOSELY, sizes, NULL);
}
