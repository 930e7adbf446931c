/* Matching without a table: one bit per byte says whether it repeats the near one. */
#ifndef VTKP_DEFLATE_STAGES_RUNS_H
#define VTKP_DEFLATE_STAGES_RUNS_H

/* A word of bits starts with 8 that the word before has dealt with, so that nothing is carried. */
enum { OVERLAP = 64 - VTKP_RUN_STRIDE };

LANE_OP uint32_t *list_edges(uint64_t equal_bytes, uint32_t position, bool only_long,
                             uint32_t *edges)
{
    uint64_t inside = equal_bytes & equal_bytes << 1;
    inside &= inside << (only_long ? 2 : 1);
    inside &= inside << (only_long ? 4 : 0);
    uint64_t changes = (inside ^ inside << 1) >> OVERLAP;
    if (only_long && !VTKP_RARELY(changes))
        return edges;
    /* Four at a time, wanted or not, as their number is hard to predict. */
    uint32_t *end = edges + count_bits(changes);
    do {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, changes &= changes - 1)
            *edges++ = position + lowest_bit(changes);
    } while (changes);
    return end;
}

LANE_OP uint32_t *list_all_edges(const struct vtkp_run_scan *scan, uint32_t position,
                                 uint32_t words, bool only_long, uint32_t *edges)
{
    const uint8_t *here = scan->data + position - OVERLAP, *near = here - scan->distance;
    const uint32_t stop = scan->stop;
    uint64_t first_mask = position == scan->begin ? UINT64_MAX << OVERLAP : UINT64_MAX;
    uint32_t whole_words = VTKP_MIN(words, (stop - position) / VTKP_RUN_STRIDE);
    size_t at = 0, end = (size_t)whole_words * VTKP_RUN_STRIDE;
    for (; at < end; at += VTKP_RUN_STRIDE, first_mask = UINT64_MAX)
        edges = list_edges(compare_64(here + at, near + at) & first_mask, position + (uint32_t)at,
                           only_long, edges);
    if (whole_words == words)
        return edges;
    position += (uint32_t)at;
    uint64_t last_mask = ~(UINT64_MAX << OVERLAP << (stop - position));
    return list_edges(compare_64(here + at, near + at) & first_mask & last_mask, position,
                      only_long, edges);
}

/* Any long run holds a whole lane. */
LANE_OP bool may_have_long_runs(const struct vtkp_run_scan *scan, uint32_t position, uint32_t words)
{
    const uint8_t *here = scan->data + position - OVERLAP, *near = here - scan->distance;
    size_t size = VTKP_MIN(words * VTKP_RUN_STRIDE, scan->stop - position) + OVERLAP;
    lane_mask seen = equal(splat(0), splat(1));
    for (size_t at = 0; at < size; at += 128) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 128; i += sizeof(lanes))
            seen |= equal(load_words(here + at + i, 4), load_words(near + at + i, 4));
    }
    return count_chosen(seen) > 0;
}

/* Lists, in turn, the byte with which a run reaches its least length, and the first after the run.
 * It covers `words` strides from `position`, or up to the stop, and returns the end of the list. */
KERNEL uint32_t *find_edges(const struct vtkp_run_scan *scan, uint32_t position, uint32_t words,
                            uint32_t *edges)
{
    if (scan->least_run != VTKP_LONG_RUN)
        return list_all_edges(scan, position, words, false, edges);
    return may_have_long_runs(scan, position, words)
               ? list_all_edges(scan, position, words, true, edges)
               : edges;
}

#endif
