/* Matching without a table: one bit per byte says whether it repeats the near one. */
#ifndef VTKP_DEFLATE_STAGES_RUNS_H
#define VTKP_DEFLATE_STAGES_RUNS_H

#include "deflate/set_bits.h"

/* A word of bits starts with 8 that the word before has dealt with, so that nothing is carried. */
enum { OVERLAP = 64 - VTKP_RUN_STRIDE, STRIDE_BYTES = VTKP_RUN_STRIDE / 8 };

/* Four at a time, wanted or not, as their number is hard to predict. */
LANE_OP uint16_t *list_few_bits(uint64_t bits, uint16_t offset, uint16_t *list)
{
    uint16_t *end = list + count_bits(bits);
    do {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, bits &= bits - 1) {
            *list++ = (uint16_t)(offset + lowest_bit(bits));
            __asm__("" : "+r"(list)); /* or the compiler assembles the four in a vector */
        }
    } while (bits);
    return end;
}

/* Takes the same time however many edges there are. A byte of marks has at most four, which fit a
 * word; that is stored twice as fast as a vector. */
LANE_OP uint16_t *list_many_bits(const uint8_t *bits, size_t size, uint16_t *list)
{
    const uint64_t eights = 0x0008000800080008;
    uint64_t first = 0;
    for (const uint8_t *end = bits + size; bits < end; bits += STRIDE_BYTES)
#pragma GCC unroll 7
        for (size_t i = 0; i < STRIDE_BYTES; i++, first += eights) {
            const size_t byte = bits[i];
            uint64_t four;
            memcpy(&four, vtkp_set_bits[byte], sizeof four);
            four += first;
            memcpy(list, &four, sizeof four);
            list += vtkp_set_bit_counts[byte];
        }
    return list;
}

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
    return marks + (are_many ? STRIDE_BYTES : (changes != 0) * sizeof changes);
}

LANE_OP uint16_t *list_all_edges(const struct vtkp_run_scan *scan, uint32_t position,
                                 bool only_long, bool are_many, uint16_t *edges)
{
    uint8_t marks[(VTKP_RUN_BATCH / VTKP_RUN_STRIDE + 1) * sizeof(uint64_t)], *next = marks;
    const uint8_t *here = scan->data + position - OVERLAP, *near = here - scan->distance;
    const size_t left = scan->stop - position;
    uint64_t mask = position == scan->begin ? UINT64_MAX << OVERLAP : UINT64_MAX;
    size_t at = 0, word = 0, end = VTKP_MIN(left - left % VTKP_RUN_STRIDE, (size_t)VTKP_RUN_BATCH);
    for (; at < end; at += VTKP_RUN_STRIDE, word++, mask = UINT64_MAX)
        next = mark_edges(compare_64(here + at, near + at) & mask, word, only_long, are_many, next);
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
    lane_mask seen = equal(splat(0), splat(1));
    for (size_t at = 0; at < size; at += 128) {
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

#endif
