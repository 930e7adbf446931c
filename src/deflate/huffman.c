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
    /* A flat row is one leaf, whose symbols lie four levels below it. */
    FIRST_ROW_LEAF = VTKP_LITLEN_SYMBOLS,
};

struct alphabet {
    const uint32_t *counts;
    uint32_t symbols, flat_rows, max_bits;
};

static bool is_flat(const struct alphabet *alphabet, uint32_t first_symbol)
{
    return alphabet->flat_rows >> first_symbol / VTKP_ROW & 1;
}

/* A flat row weighs at least `row_floor` halves of what the deepest place for it stands for. */
static uint32_t collect_leaves(const struct alphabet *alphabet, uint32_t row_floor,
                               uint32_t *leaves)
{
    const uint32_t *counts = alphabet->counts;
    uint32_t total = 0;
    for (uint32_t symbol = 0; symbol < alphabet->symbols; symbol++)
        total += counts[symbol];
    uint32_t total_bits = vtkp_floor_log2(total | 1) + 1;
    uint32_t shift = total_bits > WEIGHT_BITS ? total_bits - WEIGHT_BITS : 0;
    /* Raising rare symbols to the weight of the longest code leaves little for the limit to mend.
     */
    uint32_t lightest = VTKP_MAX(total >> shift >> alphabet->max_bits, 1U);
    uint32_t lightest_row = (total >> shift) * row_floor * VTKP_ROW / 2 >> alphabet->max_bits;

    uint32_t count = 0;
    for (uint32_t first = 0; first < alphabet->symbols; first += VTKP_ROW) {
        if (is_flat(alphabet, first)) {
            uint32_t sum = 0;
            for (uint32_t i = 0; i < VTKP_ROW; i++)
                sum += counts[first + i];
            leaves[count++] = VTKP_MAX(sum >> shift, VTKP_MAX(lightest_row, 1U)) << SYMBOL_BITS |
                              (FIRST_ROW_LEAF + first / VTKP_ROW);
            continue;
        }
        uint32_t end = VTKP_MIN(first + VTKP_ROW, alphabet->symbols);
        for (uint32_t symbol = first; symbol < end; symbol++) {
            leaves[count] = VTKP_MAX(counts[symbol] >> shift, lightest) << SYMBOL_BITS | symbol;
            count += counts[symbol] != 0;
        }
    }
    for (uint32_t symbol = 0; count < 2; symbol++)
        if (counts[symbol] == 0 && !is_flat(alphabet, symbol))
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

/* Sets the length of each symbol in `codewords`, and counts the symbols of each length. Returns
 * false if a flat row lies too deep. */
static bool assign_lengths(const struct alphabet *alphabet, uint32_t row_floor, uint16_t *codewords,
                           uint32_t *with_length)
{
    uint32_t leaves[MOST_LEAVES];
    uint32_t count = collect_leaves(alphabet, row_floor, leaves);
    if (count <= FEW_LEAVES)
        sort_by_insertion(leaves, count);
    else
        sort_by_digits(leaves, count);

    uint32_t at_depth[VTKP_CODEWORD_BITS + 1] = { 0 };
    count_depths(leaves, count, alphabet->max_bits, at_depth);
    complete_code(at_depth, alphabet->max_bits);

    memset(codewords, 0, alphabet->symbols * sizeof *codewords);
    memcpy(with_length, at_depth, sizeof at_depth);
    for (uint32_t depth = alphabet->max_bits, leaf = 0; depth > 0; depth--)
        for (uint32_t end = leaf + at_depth[depth]; leaf < end; leaf++) {
            size_t symbol = leaves[leaf] & SYMBOL_MASK;
            if (symbol < FIRST_ROW_LEAF) {
                codewords[symbol] = (uint16_t)depth;
                continue;
            }
            if (depth + VTKP_ROW_BITS > alphabet->max_bits)
                return false;
            for (size_t i = 0; i < VTKP_ROW; i++)
                codewords[(symbol - FIRST_ROW_LEAF) * VTKP_ROW + i] =
                    (uint16_t)(depth + VTKP_ROW_BITS);
            with_length[depth]--;
            with_length[depth + VTKP_ROW_BITS] += VTKP_ROW;
        }
    return true;
}

/* Turns the lengths in `codewords` into whole codewords, with deflate's canonical codes. */
static void assign_codes(const struct alphabet *alphabet, const uint32_t *with_length,
                         uint16_t *codewords)
{
    uint32_t next_code[VTKP_CODEWORD_BITS + 1] = { 0 };
    for (uint32_t length = 1; length < alphabet->max_bits; length++)
        next_code[length + 1] = (next_code[length] + with_length[length]) * 2;
    uint16_t codes[MOST_LEAVES];
    for (size_t first = 0; first < alphabet->symbols; first += VTKP_ROW) {
        if (is_flat(alphabet, (uint32_t)first)) {
            for (size_t i = 0; i < VTKP_ROW; i++)
                codes[first + i] = (uint16_t)(next_code[codewords[first]] + i);
            next_code[codewords[first]] += VTKP_ROW;
            continue;
        }
        for (size_t symbol = first; symbol < VTKP_MIN(first + VTKP_ROW, alphabet->symbols);
             symbol++)
            codes[symbol] = (uint16_t)next_code[codewords[symbol]]++;
    }
    for (uint32_t symbol = 0; symbol < alphabet->symbols; symbol++)
        codewords[symbol] |= reverse_bits(codes[symbol]) & (codewords[symbol] ? UINT16_MAX : 0);
}

void vtkp_build_code(const uint32_t *counts, uint32_t symbols, uint32_t flat_rows,
                     uint32_t max_bits, uint16_t *codewords)
{
    const struct alphabet alphabet = { counts, symbols, flat_rows, max_bits };
    uint32_t with_length[VTKP_CODEWORD_BITS + 1];
    /* The first floor nearly always does, and eight times that is sure to. */
    for (uint32_t row_floor = 3; !assign_lengths(&alphabet, row_floor, codewords, with_length);)
        row_floor *= 2;
    assign_codes(&alphabet, with_length, codewords);
}
