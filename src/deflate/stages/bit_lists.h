/* list_few_bits() and list_many_bits(), for instruction sets that cannot squeeze bytes. */
#ifndef VTKP_DEFLATE_STAGES_BIT_LISTS_H
#define VTKP_DEFLATE_STAGES_BIT_LISTS_H

#include "deflate/set_bits.h"

enum { STRIDE_BYTES = VTKP_RUN_STRIDE / 8 };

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

#endif
