/* What stages/emit.h needs of NEON: turning literals into codewords, and codewords into bytes. */
#ifndef VTKP_DEFLATE_ARM_CODEWORDS_H
#define VTKP_DEFLATE_ARM_CODEWORDS_H

#define STEP static __attribute__((noinline))

enum {
    /* A quad is four codewords, joined in one word. The lengths of 16 quads fill a vector. */
    QUADS = 16,
    PACK_CODEWORDS = 4 * QUADS,
};

LANE_OP lanes look_up(const uint32_t *table, lanes index)
{
    uint8x16x4_t entries;
    for (size_t i = 0; i < 4; i++)
        entries.val[i] = (uint8x16_t)vuzp1q_u16((uint16x8_t)load(table + 8 * i),
                                                (uint16x8_t)load(table + 8 * i + 4));
    /* Indices of 0xFF clear the upper half of each lane. */
    return (lanes)vqtbl4q_u8(entries, (uint8x16_t)((index & 31) * 0x0202 + 0xFFFF0100));
}

/* Flat rows of literals are computed, and each of the others takes two lookups of one register.
 * Lookups of four registers would be fewer, but each is three to five micro-operations. */
struct literal_table {
    uint8x16_t offset; /* for each row; a literal plus this is the last 8 bits of its code */
    uint8x16_t low;    /* for each row; the low byte of its codewords */
    struct uneven_row {
        uint8x16_t first_literal, low, high;
    } uneven[VTKP_ROWS];
    size_t uneven_count;
};

/* Gives the low bytes of the codewords, and the high ones. */
LANE_OP uint8x16x2_t flat_codewords(const struct literal_table *table, uint8x16_t literals)
{
    uint8x16_t rows = literals >> VTKP_ROW_BITS;
    return (uint8x16x2_t){ { vqtbl1q_u8(table->low, rows),
                             vrbitq_u8(literals + vqtbl1q_u8(table->offset, rows)) } };
}

STEP void tabulate_literals(const uint16_t *codewords, struct literal_table *table)
{
    const uint8x16_t columns = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
    uint16_t first_codewords[VTKP_ROWS];
    for (size_t row = 0; row < VTKP_ROWS; row++)
        first_codewords[row] = codewords[row * VTKP_ROW];
    uint8x16x2_t first = vld2q_u8((const uint8_t *)first_codewords);
    table->low = first.val[0];
    table->offset = vrbitq_u8(first.val[1]) - (columns << VTKP_ROW_BITS);

    table->uneven_count = 0;
    for (size_t row = 0; row < VTKP_ROWS; row++) {
        uint8x16_t first_literal = vdupq_n_u8((uint8_t)(row * VTKP_ROW));
        uint8x16x2_t flat = flat_codewords(table, first_literal + columns);
        uint8x16x2_t wanted = vld2q_u8((const uint8_t *)(codewords + row * VTKP_ROW));
        uint8x16_t difference = (flat.val[0] ^ wanted.val[0]) | (flat.val[1] ^ wanted.val[1]);
        /* What a literal without a code would get does not matter. */
        if (vmaxvq_u8(vminq_u8(difference, wanted.val[0])) != 0)
            table->uneven[table->uneven_count++] =
                (struct uneven_row){ first_literal, wanted.val[0], wanted.val[1] };
    }
}

/* Four vectors share each load of a row. */
LANE_OP void code_64_literals(const struct literal_table *restrict table, const uint8_t *from,
                              uint16_t *restrict codewords)
{
    uint8x16_t literals[4], low[4], high[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        literals[i] = vld1q_u8(from + 16 * i);
        uint8x16x2_t flat = flat_codewords(table, literals[i]);
        low[i] = flat.val[0];
        high[i] = flat.val[1];
    }
#pragma GCC unroll 1
    for (size_t n = 0; n < table->uneven_count; n++) {
        const struct uneven_row *row = &table->uneven[n];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            /* The literals of other rows are out of range, and keep what they have. */
            uint8x16_t column = literals[i] - row->first_literal;
            low[i] = vqtbx1q_u8(low[i], row->low, column);
            high[i] = vqtbx1q_u8(high[i], row->high, column);
        }
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        vst1q_u16(codewords + 16 * i, (uint16x8_t)vzip1q_u8(low[i], high[i]));
        vst1q_u16(codewords + 16 * i + 8, (uint16x8_t)vzip2q_u8(low[i], high[i]));
    }
}

STEP void code_literals(const struct literal_table *restrict table, const uint8_t *literals,
                        uint32_t count, uint16_t *restrict codewords, const uint8_t *upcoming)
{
    size_t at = 0;
    for (; at + 64 <= count; at += 64) {
        __builtin_prefetch(upcoming + at, 0, 2);
        code_64_literals(table, literals + at, codewords + at);
    }
    if (at < count) {
        uint8_t last[64] = { 0 };
        code_64_literals(table, memcpy(last, literals + at, count - at), codewords + at);
    }
}

/* Quads that are ready to be written. Each starts at the bit that it will have within its byte. */
struct quads {
    uint64_t words[QUADS];
    uint8_t finished[QUADS]; /* the bits of the whole bytes that it completes */
};

/* Each codeword's count less 16: the shift that brings its bits to the bottom. */
LANE_OP int8x16_t drops_of(uint16x8_t first, uint16x8_t second)
{
    return vuzp1q_s8((int8x16_t)first, (int8x16_t)second) | -16;
}

/* Two neighbouring lanes are joined by one shift, which moves the bits of the first to its top and
 * those of the second to its bottom. They then lie in the middle of a lane twice as wide. A shift
 * heeds only the low byte of each lane, which a lookup fills; an index of 0xFF gives 0.
 * `half` tells which eight of the `drops` belong to these codewords. */
LANE_OP uint64x2_t join_codewords(uint16x8_t codewords, int8x16_t drops, uint8_t half)
{
    const uint16x8_t second_codewords = { 0x80, 1, 0x80, 3, 0x80, 5, 0x80, 7 };
    const uint32x4_t inner_codewords = { 1, 2, 5, 6 };
    const int8x16_t directions = { 0, -1, 1, 0, 0, -1, 1, 0, 0, -1, 1, 0, 0, -1, 1, 0 };
    uint16x8_t pairs =
        vshlq_u16(vbicq_u16(codewords, vdupq_n_u16(VTKP_CODEWORD_COUNT_MASK)),
                  (int16x8_t)vqtbl1q_s8(drops, (uint8x16_t)second_codewords + (uint8_t)(8 * half)));
    return (uint64x2_t)vshlq_u32(
        (uint32x4_t)pairs,
        (int32x4_t)vqtbl1q_s8(vmulq_s8(drops, directions),
                              (uint8x16_t)inner_codewords + (uint8_t)(8 * half)));
}

/* Sums wrap around, which does no harm to a position within a byte. */
LANE_OP int8x16_t running_sum(int8x16_t v)
{
    const int8x16_t zero = vdupq_n_s8(0);
    v = vaddq_s8(v, vextq_s8(zero, v, 15));
    v = vaddq_s8(v, vextq_s8(zero, v, 14));
    v = vaddq_s8(v, vextq_s8(zero, v, 12));
    return vaddq_s8(v, vextq_s8(zero, v, 8));
}

LANE_OP void write_word(struct vtkp_bit_writer *writer, uint64_t word, uint64_t finished)
{
    __asm__("" : "+r"(finished)); /* or GCC divides the byte apart from adding it */
    word |= writer->pending;
    vtkp_store64(writer->next, word);
    writer->next += finished / 8;
    writer->pending = word >> finished;
}

LANE_OP void write_two_quads(const struct quads *quads, size_t at, struct vtkp_bit_writer *writer)
{
    uint64_t first = quads->words[at], second = quads->words[at + 1];
    write_word(writer, first, quads->finished[at]);
    write_word(writer, second, quads->finished[at + 1]);
}

/* Writes the `quads`, and replaces them by those of the next codewords. Taking turns keeps the
 * integer and the vector units busy together. Each lane of `position` is the number of pending
 * bits, modulo 8, after the quads; the new one is returned. */
LANE_OP int8x16_t pack_step(const uint16_t *from, struct quads *quads, int8x16_t position,
                            struct vtkp_bit_writer *writer)
{
    uint16x8_t codewords[8];
    int8x16_t drops[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        codewords[2 * i] = vld1q_u16(from + 16 * i);
        codewords[2 * i + 1] = vld1q_u16(from + 16 * i + 8);
        drops[i] = drops_of(codewords[2 * i], codewords[2 * i + 1]);
    }
    int8x16_t early_pairs = vpaddq_s8(drops[0], drops[1]),
              late_pairs = vpaddq_s8(drops[2], drops[3]);
    int8x16_t lengths = vpaddq_s8(early_pairs, late_pairs) + 64;
    int8x16_t ends = vaddq_s8(running_sum(lengths), position);
    int8x16_t starts = vsubq_s8(ends, lengths) & 7;
    int8x16_t shifts = vuzp1q_s8(early_pairs, late_pairs) + starts;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        const uint64x2_t these_quads = { 2 * i, 2 * i + 1 };
        write_two_quads(quads, 2 * i, writer);
        vst1q_u64(quads->words + 2 * i,
                  vshlq_u64(join_codewords(codewords[i], drops[i / 2], i % 2),
                            (int64x2_t)vqtbl1q_s8(shifts, (uint8x16_t)these_quads)));
    }
    vst1q_u8(quads->finished, (uint8x16_t)((starts + lengths) & 56));
    return vdupq_laneq_s8(ends, QUADS - 1);
}

STEP void pack(const uint16_t *codewords, size_t count, struct vtkp_bit_writer *writer)
{
    struct vtkp_bit_writer w = *writer;
    struct quads quads = { { 0 }, { 0 } };
    int8x16_t position = vdupq_n_s8((int8_t)w.pending_count);
    for (size_t at = 0; at < count; at += PACK_CODEWORDS) {
        position = pack_step(codewords + at, &quads, position, &w);
        __asm__("" : "+m"(quads)); /* or the compiler takes the words out of vectors one by one */
    }
    for (size_t at = 0; at < QUADS; at += 2)
        write_two_quads(&quads, at, &w);
    w.pending_count = (uint64_t)position[0] & 7;
    *writer = w;
}

#endif
