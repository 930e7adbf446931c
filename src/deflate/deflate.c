/* Cuts a block into segments, sends each through the stages, and frames the stream. */
#include "deflate/deflate.h"

#include <vtkpress/vtkpress.h>

#include "deflate/analysis.h"
#include "deflate/codes.h"
#include "deflate/effort.h"
#include "deflate/frame.h"
#include "deflate/search/search.h"

enum {
    /* A segment has one strategy and one pair of codes. At this size choosing them takes a fifth
     * of the time on noise, and the segment stays in L2 between the stages. */
    SEGMENT_TARGET = 128 * 1024,
    SEGMENT_ALIGNMENT = 64,
    LONGEST_SINGLE = SEGMENT_TARGET * 3 / 2 + SEGMENT_ALIGNMENT,
    /* With less than one match in this many bytes, the other work is so quick that two segments are
     * taken as one. */
    SPARSE_MATCHES = 16,
    LONGEST_SEGMENT = 2 * (SEGMENT_TARGET + SEGMENT_ALIGNMENT),
    /* A strategy serves up to this many segments, while their size stays within 1 part in 8. */
    SEGMENTS_PER_CHOICE = 4,
    STEADY_SIZE = 8,
    /* In noise, matches cover less than one part in so many. */
    NOISE_MATCHES = 32,
    /* Matches keep clear of a block's ends, so smaller blocks would be misjudged. */
    LEAST_JUDGED = 8192,
    /* A shorter plane does not repay the header of its own codes. */
    LEAST_PLANE = 512,
};

_Static_assert((int)LONGEST_SINGLE <= VTKP_LONGEST_SEARCH, "the search must hold a segment");

struct vtkp_deflate_scratch {
    _Alignas(VTKP_CACHE_LINE) uint32_t tables[VTKP_KEYS][VTKP_HASH_ENTRIES];
    uint32_t trial_tables[VTKP_KEYS][VTKP_HASH_ENTRIES];
    uint8_t literals[LONGEST_SEGMENT + VTKP_COPY_PIECE];
    uint32_t starts[VTKP_MATCH_CAPACITY(LONGEST_SEGMENT)];
    uint32_t shapes[VTKP_MATCH_CAPACITY(LONGEST_SEGMENT)];
};

struct stream {
    const struct vtkp_kernels *kernels;
    struct vtkp_deflate_scratch *scratch;
    struct vtkp_search *search; /* NULL below the most effort */
    struct vtkp_value_shape shape;
    struct vtkp_probe probe;
    struct vtkp_frame frame; /* What it lacks before the current segment is stored. */
    uint32_t chosen_for;     /* the share of the segment for which the strategy was chosen */
    uint32_t uses_left;
    uint32_t min_saving;
    struct vtkp_tradeoff tradeoff;
    int64_t time; /* of all drafts */
    bool keeps_strategy;
    bool is_sparse; /* The latest draft had few matches. */
};

static const struct vtkp_kernels *kernels_for(int cpu)
{
    switch (cpu) {
#if VTKP_HAVE_X86
    case VTKP_CPU_AVX512:
        return &vtkp_kernels_avx512;
    case VTKP_CPU_AVX2:
        return &vtkp_kernels_avx2;
#endif
#if VTKP_HAVE_NEON
    case VTKP_CPU_NEON:
        return &vtkp_kernels_neon;
#endif
    default:
        return &vtkp_kernels_portable;
    }
}

size_t vtkp_deflate_scratch_size(void)
{
    return sizeof(struct vtkp_deflate_scratch);
}

size_t vtkp_deflate_bound(size_t size)
{
    return vtkp_deflate_longest(size) + VTKP_LONGEST_HEADER + VTKP_EMIT_OVERRUN;
}

static bool is_same_strategy(const struct vtkp_strategy *a, const struct vtkp_strategy *b)
{
    return a->near_distance == b->near_distance && a->least_run == b->least_run &&
           a->near_mask == b->near_mask && a->step == b->step && a->keys[0] == b->keys[0] &&
           a->keys[1] == b->keys[1];
}

static struct vtkp_probe trial_probe_of(const struct stream *stream)
{
    struct vtkp_probe probe = stream->probe;
    probe.tables = stream->scratch->trial_tables;
    return probe;
}

/* Returns whether it has changed. `has_searched` says that the tables already hold this segment. */
static bool update_strategy(struct stream *stream, uint32_t begin, uint32_t end, bool has_searched)
{
    if (stream->keeps_strategy)
        return false;
    struct vtkp_probe *probe = &stream->probe;
    const struct vtkp_probe trial_probe = trial_probe_of(stream);
    struct vtkp_strategy strategy =
        vtkp_choose_strategy(stream->kernels, &trial_probe, stream->shape, begin, end,
                             stream->tradeoff.size_per_doubling);
    if (is_same_strategy(&strategy, &probe->strategy))
        return false;

    /* While a key stays the same, matches can reach into the segment before. */
    for (uint32_t k = 0; k < strategy.key_count; k++)
        if (has_searched || strategy.keys[k] != probe->strategy.keys[k])
            memset(probe->tables[k], 0, sizeof probe->tables[k]);
    probe->strategy = strategy;
    return true;
}

static struct vtkp_tokens tokenize(struct stream *stream, uint32_t begin, uint32_t end)
{
    struct vtkp_deflate_scratch *scratch = stream->scratch;
    struct vtkp_tokens tokens = { { scratch->starts, scratch->shapes, 0, 0 },
                                  stream->probe.data + begin,
                                  end - begin,
                                  stream->probe.data +
                                      VTKP_MIN(end, stream->probe.size - (end - begin)) };
    const uint32_t hits =
        vtkp_find_matches(stream->kernels, &stream->probe, begin, end, &tokens.matches);
    if (tokens.matches.count > 0) {
        tokens.literals = scratch->literals;
        tokens.literal_count = vtkp_gather_literals(stream->kernels, &stream->probe, begin, end,
                                                    &tokens.matches, scratch->literals);
    }
    stream->time += vtkp_time_of((struct vtkp_work){
        end - begin, tokens.literal_count, vtkp_count_hashes(&stream->probe.strategy, end - begin),
        hits, tokens.matches.count });
    return tokens;
}

struct draft {
    struct vtkp_tokens tokens;
    struct vtkp_codes codes;
    uint32_t expected; /* in bytes */
    uint32_t share;    /* the same, in parts of VTKP_WHOLE_SAVING of the segment */
};

static void make_draft(struct stream *stream, uint32_t begin, uint32_t end, struct draft *draft)
{
    struct vtkp_histogram histogram = { .litlen[VTKP_END_OF_BLOCK] = 1 };
    draft->tokens = tokenize(stream, begin, end);
    vtkp_estimate_literals(&histogram, draft->tokens.literals, draft->tokens.literal_count,
                           stream->tradeoff.literals_per_gain);
    vtkp_estimate_matches(stream->kernels, &histogram, &draft->tokens.matches);
    draft->expected = vtkp_build_codes(&draft->codes, &histogram) / 8;
    draft->share = (uint32_t)((uint64_t)draft->expected * VTKP_WHOLE_SAVING / (end - begin));
}

static bool is_steady(const struct stream *stream, const struct draft *draft)
{
    uint32_t play = stream->chosen_for / STEADY_SIZE;
    return draft->share + play - stream->chosen_for <= 2 * play;
}

/* Data that shrinks as the segment before did is taken to be of its kind. */
static void make_best_draft(struct stream *stream, uint32_t begin, uint32_t end,
                            struct draft *draft)
{
    bool has_draft = stream->uses_left > 0;
    if (has_draft) {
        stream->uses_left--;
        make_draft(stream, begin, end, draft);
        if (is_steady(stream, draft))
            return;
    }
    if (update_strategy(stream, begin, end, has_draft) || !has_draft)
        make_draft(stream, begin, end, draft);
    /* A draft may have to be made again, so one is risked only where it is cheap or likely to do.
     */
    bool is_noise = draft->tokens.literal_count >= end - begin - (end - begin) / NOISE_MATCHES;
    stream->uses_left = is_noise || is_steady(stream, draft) ? SEGMENTS_PER_CHOICE - 1 : 0;
    stream->chosen_for = draft->share;
}

/* Where much is stored, a draft would take longer than storing. Noise mostly follows noise. */
static bool is_stored_at_once(const struct stream *stream, uint32_t begin, uint32_t end)
{
    const uint32_t saving = stream->tradeoff.least_saving_of_noise;
    if (saving == 0 || (begin > 0 && stream->frame.written == begin))
        return false;
    const struct vtkp_probe probe = trial_probe_of(stream);
    return vtkp_is_noise(stream->kernels, &probe, stream->shape, begin, end,
                         VTKP_MAX(saving, stream->min_saving));
}

/* Writes the segment as a Huffman block if that pays, and otherwise leaves it to be stored. */
static void encode_segment(struct stream *stream, uint32_t begin, uint32_t end)
{
    if (is_stored_at_once(stream, begin, end))
        return;
    vtkp_check_up_to(&stream->frame, end);
    struct draft draft;
    make_best_draft(stream, begin, end, &draft);
    stream->is_sparse = draft.tokens.matches.count < (end - begin) / SPARSE_MATCHES;
    bool is_searched =
        stream->search && vtkp_search_segment(stream->search, begin, end, &draft.tokens,
                                              &draft.codes, &draft.expected);
    /* A Huffman block also has to pay for its partial bytes, and for cutting a stored block in two.
     */
    uint32_t overhead = 2 + VTKP_STORED_FRAMING;
    if (draft.expected + overhead + vtkp_part_of(end - begin, stream->min_saving) >= end - begin)
        return;

    struct vtkp_frame frame = stream->frame;
    if (frame.written < begin)
        vtkp_store_up_to(&frame, begin, false);
    const uint8_t *limit = frame.writer.next + (end - begin - overhead);
    bool is_last = end == stream->probe.size;
    if (!is_searched)
        vtkp_write_header(&draft.codes, is_last, &frame.writer);
    frame.written = end;
    if (is_searched ? vtkp_write_searched(stream->search, is_last, limit, &frame.writer)
                    : stream->kernels->emit(&draft.codes, draft.tokens, limit, &frame.writer))
        stream->frame = frame;
}

static struct stream open_stream(const struct vtkp_deflater *deflater,
                                 struct vtkp_value_shape shape, const uint8_t *data, size_t size)
{
    return (struct stream){
        .kernels = kernels_for(deflater->cpu),
        .scratch = deflater->scratch,
        .shape = shape,
        .probe = { .data = data, .size = (uint32_t)size, .tables = deflater->scratch->tables },
        .min_saving = deflater->min_saving,
        .tradeoff = vtkp_tradeoff_of(deflater->effort, shape),
    };
}

static size_t segment_size(size_t size, struct vtkp_value_shape shape)
{
    size_t planes =
        size >= (size_t)shape.planes * LEAST_PLANE ? (size_t)VTKP_MAX(shape.planes, 1) : 1;
    size_t segments =
        planes * VTKP_MAX((size / planes + SEGMENT_TARGET / 2) / SEGMENT_TARGET, (size_t)1);
    size_t segment = (size + segments - 1) / segments;
    return (segment + SEGMENT_ALIGNMENT - 1) / SEGMENT_ALIGNMENT * SEGMENT_ALIGNMENT;
}

static size_t encode_stream(struct stream *stream, uint8_t *out)
{
    const size_t size = stream->probe.size, segment = segment_size(size, stream->shape);
    const bool may_double =
        !stream->search && stream->shape.planes <= 1 && 2 * segment <= LONGEST_SEGMENT;
    struct vtkp_frame *frame = &stream->frame;
    *frame = vtkp_open_frame(stream->kernels, stream->probe.data, out);
    for (size_t begin = 0, end; begin < size; begin = end) {
        end = VTKP_MIN(begin + (may_double && stream->is_sparse ? 2 : 1) * segment, size);
        encode_segment(stream, (uint32_t)begin, (uint32_t)end);
        /* What fills whole stored blocks is copied while it is in cache. */
        while (end - frame->written > VTKP_MAX_STORED)
            vtkp_store_up_to(frame, frame->written + VTKP_MAX_STORED, false);
    }
    return (size_t)(vtkp_close_frame(frame, (uint32_t)size) - out);
}

size_t vtkp_deflate(const struct vtkp_deflater *deflater, struct vtkp_value_shape shape,
                    const uint8_t *data, size_t size, uint8_t *out)
{
    struct stream stream = open_stream(deflater, shape, data, size);
    if (deflater->effort == VTKP_EFFORT_MOST) {
        stream.search = deflater->search;
        vtkp_open_search(stream.search, stream.kernels, shape, data, (uint32_t)size);
    }
    const size_t length = encode_stream(&stream, out);
    if (deflater->time)
        *deflater->time += stream.time;
    return length;
}

size_t vtkp_deflate_runs(const struct vtkp_deflater *deflater, const uint8_t *data, size_t size,
                         uint8_t *out)
{
    struct stream stream =
        open_stream(deflater, (struct vtkp_value_shape){ 1, 1, .planes = 1 }, data, size);
    /* Four bytes is the longest distance that costs no extra bits. */
    stream.probe.strategy = (struct vtkp_strategy){ 4, VTKP_LONG_RUN, .near_mask = UINT64_MAX };
    stream.keeps_strategy = true;
    return encode_stream(&stream, out);
}

size_t vtkp_deflate_store(int cpu, const uint8_t *data, size_t size, uint8_t *out)
{
    struct vtkp_frame frame = vtkp_open_frame(kernels_for(cpu), data, out);
    return (size_t)(vtkp_close_frame(&frame, (uint32_t)size) - out);
}

/* This looks only at the frequencies of bytes. For most arrays that shows within microseconds
 * whether compressing pays. */
static size_t saving_without_matches(const struct stream *stream, uint32_t begin, uint32_t end)
{
    struct vtkp_histogram histogram = { .litlen[VTKP_END_OF_BLOCK] = 1 };
    struct vtkp_codes codes;
    vtkp_estimate_literals(&histogram, stream->probe.data + begin, end - begin,
                           stream->tradeoff.literals_per_gain);
    return end - begin - VTKP_MIN(vtkp_build_codes(&codes, &histogram) / 8, end - begin);
}

bool vtkp_deflate_pays(const struct vtkp_deflater *deflater, struct vtkp_value_shape shape,
                       const uint8_t *data, size_t size)
{
    if (size < LEAST_JUDGED)
        return true;
    struct stream stream = open_stream(deflater, shape, data, size);
    /* Other encoders find matches that this one does not, so half of the saving is enough. */
    size_t needed = vtkp_part_of(size, deflater->min_saving) / 2, saved = 0;
    for (size_t at = 0, segment = segment_size(size, shape); at < size && saved < needed;
         at += segment) {
        uint32_t begin = (uint32_t)at, end = (uint32_t)VTKP_MIN(at + segment, size);
        if (begin == 0 && saving_without_matches(&stream, begin, end) >= needed)
            return true;
        struct draft draft;
        make_best_draft(&stream, begin, end, &draft);
        saved += end - begin - VTKP_MIN(draft.expected, end - begin);
    }
    return saved >= needed;
}
