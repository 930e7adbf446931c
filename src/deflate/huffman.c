#include "deflate/huffman.h"

#include "deflate/format.h"

enum {
    /* A leaf is its weight above its symbol, so that sorting carries the symbol along. */
    SYMBOL_BITS = 9,
    SYMBOL_MASK = (1 << SYMBOL_BITS) - 1,
    /* Weights are scaled to two digits of the sort. A code of 12 bits needs no finer ones. */
    DIGIT_BITS = 7,
    DIGITS = 1 << DIGIT_BITS,
    WEIGHT_BITS = 2 * DIGIT_BITS,
    /* Up to here, sorting by insertion is quicker than clearing and summing the digit counts. */
    FEW_LEAVES = 24,
    MOST_LEAVES = VTKP_LITLEN_SYMBOLS,
};

static uint32_t collect_leaves(const uint32_t *counts, uint32_t symbols, uint32_t max_bits,
                               uint32_t *leaves)
{
    uint32_t total = 0;
    for (uint32_t symbol = 0; symbol < symbols; symbol++)
        total += counts[symbol];
    uint32_t total_bits = vtkp_floor_log2(total | 1) + 1;
    uint32_t shift = total_bits > WEIGHT_BITS ? total_bits - WEIGHT_BITS : 0;
    /* Raising rare symbols to the weight of the longest code leaves little for the limit to mend.
     */
    uint32_t lightest = VTKP_MAX(total >> shift >> max_bits, 1U);

    uint32_t count = 0;
    for (uint32_t symbol = 0; symbol < symbols; symbol++) {
        leaves[count] = VTKP_MAX(counts[symbol] >> shift, lightest) << SYMBOL_BITS | symbol;
        count += counts[symbol] != 0;
    }
    for (uint32_t symbol = 0; count < 2; symbol++)
        if (counts[symbol] == 0)
            leaves[count++] = 1U << SYMBOL_BITS | symbol;
    return count;
}

static void sort_by_insertion(uint32_t *leaves, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        uint32_t leaf = leaves[i];
        uint32_t at = i;
        for (; at > 0 && leaves[at - 1] > leaf; at--)
            leaves[at] = leaves[at - 1];
        leaves[at] = leaf;
    }
}

static void sort_by_digits(uint32_t *leaves, uint32_t count)
{
    uint32_t low[DIGITS] = { 0 }, high[DIGITS] = { 0 };
    uint32_t by_low[MOST_LEAVES];
    for (uint32_t i = 0; i < count; i++) {
        low[(leaves[i] >> SYMBOL_BITS) % DIGITS]++;
        high[leaves[i] >> (SYMBOL_BITS + DIGIT_BITS)]++;
    }
    for (uint32_t digit = 0, low_start = 0, high_start = 0; digit < DIGITS; digit++) {
        uint32_t low_count = low[digit], high_count = high[digit];
        low[digit] = low_start;
        high[digit] = high_start;
        low_start += low_count;
        high_start += high_count;
    }
    for (uint32_t i = 0; i < count; i++)
        by_low[low[(leaves[i] >> SYMBOL_BITS) % DIGITS]++] = leaves[i];
    for (uint32_t i = 0; i < count; i++)
        leaves[high[by_low[i] >> (SYMBOL_BITS + DIGIT_BITS)]++] = by_low[i];
}

/* Builds Huffman's tree over sorted leaves and counts the leaves at each depth. Those deeper than
 * `max_bits` are counted at `max_bits`. */
static void count_depths(const uint32_t *leaves, uint32_t count, uint32_t max_bits,
                         uint32_t *at_depth)
{
    uint32_t weight[MOST_LEAVES];
    /* Nodes are made, and used up, in order of weight; so one number per node records the tree. */
    uint16_t nodes_used_before[MOST_LEAVES];
    uint32_t leaf = 0, node = 0;
    for (uint32_t made = 0; made + 1 < count; made++) {
        nodes_used_before[made] = (uint16_t)node;
        uint32_t sum = 0;
        for (int child = 0; child < 2; child++) {
            bool take_leaf =
                leaf < count && (node == made || leaves[leaf] >> SYMBOL_BITS <= weight[node]);
            sum += take_leaf ? leaves[leaf++] >> SYMBOL_BITS : weight[node++];
        }
        weight[made] = sum;
    }

    /* The nodes of one depth are adjacent: `first` to `end`. The root is the last one made. */
    for (uint32_t first = count - 2, end = count - 1, depth = 1; first < end; depth++) {
        uint32_t first_below = nodes_used_before[first];
        at_depth[VTKP_MIN(depth, max_bits)] += 2 * (end - first) - (first - first_below);
        end = first;
        first = first_below;
    }
}

/* Makes room for the leaves that were lifted to `max_bits`, at the expense of the next rarest. */
static void complete_code(uint32_t *at_depth, uint32_t max_bits)
{
    uint32_t used = 0;
    for (uint32_t depth = 1; depth <= max_bits; depth++)
        used += at_depth[depth] << (max_bits - depth);
    for (; used > 1U << max_bits; used--) {
        uint32_t depth = max_bits - 1;
        while (at_depth[depth] == 0)
            depth--;
        at_depth[depth]--;
        at_depth[depth + 1] += 2;
        at_depth[max_bits]--;
    }
}

VTKP_INLINE uint16_t reverse_bits(uint16_t word)
{
    word = (uint16_t)((word & 0x5555) << 1 | (word >> 1 & 0x5555));
    word = (uint16_t)((word & 0x3333) << 2 | (word >> 2 & 0x3333));
    word = (uint16_t)((word & 0x0F0F) << 4 | (word >> 4 & 0x0F0F));
    return (uint16_t)(word << 8 | word >> 8);
}

/* Turns the lengths in `slots` into whole slots, with deflate's canonical codes. */
static void assign_codes(const uint32_t *at_depth, uint32_t max_bits, uint16_t *slots,
                         uint32_t symbols)
{
    /* Codes are counted at the top of 12 bits, so that reversing 16 puts them above the length. */
    uint32_t next_code[VTKP_SLOT_BITS + 1] = { 0 };
    uint32_t increment[VTKP_SLOT_BITS + 1] = { 0 };
    for (uint32_t depth = 1, code = 0; depth <= max_bits; depth++) {
        next_code[depth] = code;
        increment[depth] = 1U << (VTKP_SLOT_BITS - depth);
        code += at_depth[depth] * increment[depth];
    }
    uint16_t codes[MOST_LEAVES];
    for (uint32_t symbol = 0; symbol < symbols; symbol++) {
        codes[symbol] = (uint16_t)next_code[slots[symbol]];
        next_code[slots[symbol]] += increment[slots[symbol]];
    }
    for (uint32_t symbol = 0; symbol < symbols; symbol++)
        slots[symbol] |= reverse_bits(codes[symbol]);
}

void vtkp_build_code(const uint32_t *counts, uint32_t symbols, uint32_t max_bits, uint16_t *slots)
{
    uint32_t leaves[MOST_LEAVES];
    uint32_t count = collect_leaves(counts, symbols, max_bits, leaves);
    if (count <= FEW_LEAVES)
        sort_by_insertion(leaves, count);
    else
        sort_by_digits(leaves, count);

    uint32_t at_depth[VTKP_SLOT_BITS + 1] = { 0 };
    count_depths(leaves, count, max_bits, at_depth);
    complete_code(at_depth, max_bits);

    memset(slots, 0, symbols * sizeof *slots);
    for (uint32_t depth = max_bits, leaf = 0; depth > 0; depth--)
        for (uint32_t end = leaf + at_depth[depth]; leaf < end; leaf++)
            slots[leaves[leaf] & SYMBOL_MASK] = (uint16_t)depth;
    assign_codes(at_depth, max_bits, slots, symbols);
}
