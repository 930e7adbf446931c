/* Matching without a table: one bit per byte says whether it repeats the near one. */
#ifndef VTKP_DEFLATE_STAGES_RUNS_H
#define VTKP_DEFLATE_STAGES_RUNS_H

/* A word of bits starts with 8 that the word before has dealt with, so that nothing is carried. */
enum { OVERLAP = 64 - VTKP_RUN_STRIDE };

/* A load across two cache lines is slow from L2, so lines are fetched this far ahead. */
enum { RUN_PREFETCH = 768 };

/* Where edges are many, their bits are kept without a gap. Otherwise only the words that have any
 * are kept, each with its number in the low byte. Returns the end of the marks. */
LANE_OP uint8_t *mark_edges(uint64_t equal_bytes, size_t word, bool only_long, bool are_many,
                            uint8_t *marks)
{
    uint64_t inside = equal_bytes & equal_bytes << 1;
    inside &= inside << (only_long ? 2 : 1);
    inside &= inside << (only_long ? 4 : 0);
    uint64_t changes = (inside ^ inside << 1) >> OVERLAP;
    vtkp_store64(marks, are_many ? changes : changes << OVERLAP | word);
    return marks + (are_many ? VTKP_RUN_STRIDE / 8 : (changes != 0) * sizeof changes);
}

LANE_OP uint16_t *list_all_edges(const struct vtkp_run_scan *scan, uint32_t position,
                                 bool only_long, bool are_many, uint16_t *edges)
{
    uint8_t marks[(VTKP_RUN_BATCH / VTKP_RUN_STRIDE + 1) * sizeof(uint64_t)], *next = marks;
    const uint8_t *here = scan->data + position - OVERLAP, *near = here - scan->distance;
    const size_t left = scan->stop - position;
    uint64_t mask = position == scan->begin ? UINT64_MAX << OVERLAP : UINT64_MAX;
    size_t at = 0, word = 0, end = VTKP_MIN(left - left % VTKP_RUN_STRIDE, (size_t)VTKP_RUN_BATCH);
    for (; at < end; at += VTKP_RUN_STRIDE, word++, mask = UINT64_MAX) {
        __builtin_prefetch(here + at + RUN_PREFETCH);
        next = mark_edges(compare_64(here + at, near + at) & mask, word, only_long, are_many, next);
    }
    if (at < VTKP_RUN_BATCH) {
        mask &= ~(UINT64_MAX << OVERLAP << (left - at));
        next = mark_edges(compare_64(here + at, near + at) & mask, word, only_long, are_many, next);
    }
    if (are_many)
        return list_many_bits(marks, (size_t)(next - marks), edges);
    for (const uint8_t *mark = marks; mark < next; mark += sizeof(uint64_t))
        edges =
            list_few_bits(vtkp_load64(mark) >> OVERLAP, (uint16_t)(*mark * VTKP_RUN_STRIDE), edges);
    return edges;
}

/* Any long run holds a whole lane. */
LANE_OP bool may_have_long_runs(const struct vtkp_run_scan *scan, uint32_t position)
{
    const uint8_t *here = scan->data + position - OVERLAP, *near = here - scan->distance;
    size_t size = VTKP_MIN((uint32_t)VTKP_RUN_BATCH, scan->stop - position) + OVERLAP;
    lane_mask seen = equal(load_words(here, 4), load_words(near, 4));
    /* Half of the loads then straddle no cache line. The address decides no byte. */
    for (size_t at = (0 - (uintptr_t)here) % sizeof(lanes) / 4 * 4; at < size; at += 128) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 128; i += sizeof(lanes))
            seen |= equal(load_words(here + at + i, 4), load_words(near + at + i, 4));
    }
    return count_chosen(seen) > 0;
}

/* Lists, in turn, the byte with which a run reaches its least length, and the first after the run.
 * It covers a batch from `position`, or up to the stop, counts from there, and returns the number
 * of edges. `expected` only picks the quicker way to list them. */
KERNEL size_t find_edges(const struct vtkp_run_scan *scan, uint32_t position, size_t expected,
                         uint16_t *edges)
{
    /* From here on, the loop over a word's edges often needs a second round. */
    const bool are_many = expected > VTKP_RUN_BATCH / VTKP_RUN_STRIDE;
    uint16_t *end = edges;
    if (scan->least_run != VTKP_LONG_RUN)
        end = are_many ? list_all_edges(scan, position, false, true, edges)
                       : list_all_edges(scan, position, false, false, edges);
    else if (expected > 0 || may_have_long_runs(scan, position))
        end = list_all_edges(scan, position, true, false, edges);
    return (size_t)(end - edges);
}

/* Makes a match of each two edges, counting from `first`. Returns whether deflate has all their
 * lengths. The three lists have a group to spare. */
KERNEL bool pair_edges(const struct vtkp_run_scan *scan, uint32_t first, const uint16_t *edges,
                       size_t runs, uint32_t *starts, uint32_t *shapes)
{
    const uint32_t lag = scan->least_run - 1, distance = scan->distance;
    lane_mask too_long = equal(splat(0), splat(1));
    lanes left = splat((uint32_t)runs);
    for (size_t i = 0; i < runs; i += LANES, left -= LANES) {
        lanes pair;
        memcpy(&pair, edges + 2 * i, sizeof pair);
        lanes start = VTKP_BIG_ENDIAN ? pair >> 16 : pair & 0xFFFF;
        lanes length = (VTKP_BIG_ENDIAN ? pair & 0xFFFF : pair >> 16) - start + lag;
        store(starts + i, start + first);
        store(shapes + i, length << 16 | distance);
        too_long |= less(splat(VTKP_MAX_MATCH), length) & less(lane_numbers(), left);
    }
    return count_chosen(too_long) == 0;
}

#endif
