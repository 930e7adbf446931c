/* The stages that decide what goes into the stream. They are written once, for any number of
 * 32-bit lanes, and each file of kernels includes them after defining:
 *
 *   KERNEL, LANE_OP       how to declare a kernel and an inline helper for its instruction set
 *   LANES, lanes          a vector of uint32_t that takes C's operators
 *   lane_mask             one truth value per lane, which takes & | ~
 *   splat, load, store, lane_numbers
 *   load_words(p, step)   the little-endian words at p, p + step, ...; may read 128 bytes
 *   equal, less           `less` compares without sign
 *   choose(mask, a, b), larger(a, b)
 *   squeeze(to, v, mask)  stores the chosen lanes side by side, and up to LANES in all
 *   count_chosen(mask)
 *   shift_in(v, before)   each lane's predecessor; the first takes the last lane of `before`
 *   running_max(v), last_lane(v), add_lanes(v)
 *   floor_log2(v)         for values from 1 to 2^24
 *   compare_around(a, b)  a bit for each equal byte from a - 8 to a + 24. Only the runs of set bits
 *                         that meet at a have to be there.
 *   count_equal(a, b, n)  the number of equal leading bytes, up to n
 *   compare_64(a, b)      a bit for each equal byte among 64
 *   count_bits(word), lowest_bit(word)  the latter may give anything for 0
 *   list_few_bits(word, offset, list), list_many_bits(bytes, size, list)  append the numbers of
 *                         the set bits, which are at most every other; may store 32 entries more
 *   copy_piece(to, from, n)  for a constant n of 8, 16 or 64
 *
 * lanes.h, bit_lists.h and portable.c have the plainest form of each. */
#ifndef VTKP_DEFLATE_STAGES_ALL_H
#define VTKP_DEFLATE_STAGES_ALL_H

#include "deflate/stages/gather.h"
#include "deflate/stages/parse.h"
#include "deflate/stages/probe.h"
#include "deflate/stages/runs.h"
#include "deflate/stages/symbols.h"

#define VTKP_SHARED_STAGES                                                                         \
    .find_edges = find_edges, .pair_edges = pair_edges, .remember = remember,                      \
    .find_hits = find_hits, .parse = parse, .copy = copy, .gather_literals = gather_literals,      \
    .count_matches = count_matches, .entropy = entropy

#endif
