#include "deflate/search/progress.h"

#include "deflate/codes.h"

enum {
    /* The trial lasts until the window has been full for a while. */
    LEAST_TRIAL = VTKP_WINDOW + 4096,
    /* It also covers one part in so many of the usual draft's bits, and of its matches beyond a
     * short distance, since a segment may start with a masked or a noisy stretch. */
    TRIAL_SHARE = 4,
    SHORT_DISTANCE = 256,
    /* The search goes on if it has saved one part in so many. */
    LEAST_GAIN = 64,
    /* It also goes on if one value in so many recurs in the rest. That is probed at one value in
     * seven, which falls into step with no usual tuple or row. */
    LEAST_REPEATS = 32,
    PROBE_SPACING = 7,
    PROBE_HASH_BITS = 13,
};

struct vtkp_search_trial vtkp_begin_trial(const struct vtkp_kernels *kernels,
                                          const struct vtkp_index *index,
                                          const struct vtkp_usual_draft *usual, uint32_t begin,
                                          uint32_t end)
{
    const struct vtkp_matches *matches = &usual->tokens->matches;
    uint32_t far_count = 0, size = 0;
    for (size_t i = 0; i < matches->count; i++)
        far_count += (matches->shapes[i] & UINT16_MAX) > SHORT_DISTANCE;
    for (size_t i = 0, left = far_count / TRIAL_SHARE; left > 0; i++) {
        left -= (matches->shapes[i] & UINT16_MAX) > SHORT_DISTANCE;
        size += matches->starts[i] + (matches->shapes[i] >> 16);
    }
    const uint32_t due = begin + VTKP_MAX(size, (uint32_t)LEAST_TRIAL);
    return (struct vtkp_search_trial){ kernels, index, usual, begin, end, due };
}

/* Returns the bits that the usual draft takes for the segment's first `size` bytes. */
static uint32_t usual_bits(const struct vtkp_search_trial *trial, uint32_t size)
{
    const struct vtkp_tokens *tokens = trial->usual->tokens;
    const struct vtkp_matches *matches = &tokens->matches;
    uint32_t count = 0, literals = 0, at = 0;
    for (; count < matches->count && at + matches->starts[count] < size; count++) {
        literals += matches->starts[count];
        at += matches->starts[count] + (matches->shapes[count] >> 16);
    }
    struct vtkp_histogram histogram = { .litlen = { 0 } };
    vtkp_count_literals(&histogram, tokens->literals, literals + size - VTKP_MIN(at, size));
    trial->kernels->count_matches(matches->shapes, count, &histogram);
    const struct vtkp_codes *codes = trial->usual->codes;
    uint32_t bits = vtkp_extra_bits(&histogram);
    for (size_t symbol = 0; symbol < VTKP_LITLEN_SYMBOLS; symbol++)
        bits += histogram.litlen[symbol] * (codes->litlen[symbol] & VTKP_CODEWORD_COUNT_MASK);
    for (size_t symbol = 0; symbol < VTKP_DISTANCE_SYMBOLS; symbol++)
        bits += histogram.distance[symbol] * (codes->distance[symbol] & VTKP_CODEWORD_COUNT_MASK);
    return bits;
}

/* Whether values recur from `position` on, as they do in the second half of a mirrored plane. */
static bool has_later_repeats(const struct vtkp_search_trial *trial, uint32_t position)
{
    const struct vtkp_index *index = trial->index;
    const size_t step = index->value_size, stride = PROBE_SPACING * step;
    const uint32_t unused_bits = step == 8 ? 8 : 32;
    uint16_t tags[1 << PROBE_HASH_BITS] = { 0 };
    size_t repeats = 0;
    for (size_t at = (position - VTKP_WINDOW) / step * step; at + stride + 8 <= trial->end;
         at += stride) {
        uint64_t hashes[PROBE_SPACING];
        for (size_t i = 0; i < PROBE_SPACING; i++)
            hashes[i] =
                (vtkp_load64(index->data + at + i * step) << unused_bits) * 0x9E3779B185EBCA87 >>
                32;
        const uint8_t *probed = index->data + at;
        if (at >= position && tags[hashes[0] >> (32 - PROBE_HASH_BITS)] == (uint16_t)hashes[0])
            repeats += (vtkp_load64(probed) ^ vtkp_load64(probed - index->near_distance))
                           << unused_bits !=
                       0;
        for (size_t i = 0; i < PROBE_SPACING; i++)
            tags[hashes[i] >> (32 - PROBE_HASH_BITS)] = (uint16_t)hashes[i];
    }
    return repeats * LEAST_REPEATS * stride > trial->end - position;
}

bool vtkp_should_give_up(struct vtkp_search_trial *trial, const struct vtkp_histogram *histogram,
                         uint32_t bits, uint32_t position, bool is_sparse)
{
    if (position < trial->due)
        return false;
    struct vtkp_codes codes;
    struct vtkp_histogram whole = *histogram;
    whole.litlen[VTKP_END_OF_BLOCK] = 1;
    bits += vtkp_build_codes(&codes, &whole);
    if (bits < trial->usual->bits / TRIAL_SHARE)
        return false;
    trial->due = trial->end;
    return bits + bits / LEAST_GAIN >= usual_bits(trial, position - trial->begin) &&
           !(is_sparse && has_later_repeats(trial, position));
}
