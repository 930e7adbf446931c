/* Copies a match in whole pieces. That may read and write up to VTKP_COPY_BYTES past its end. */
#ifndef VTKP_INFLATE_COPY_H
#define VTKP_INFLATE_COPY_H

#include "base/bits.h"

/* One piece holds a tuple of three or four float64, and with that most matches in numbers. */
enum { VTKP_COPY_BYTES = 32 };

/* Every processor has registers for half a piece. */
typedef uint64_t vtkp_half_piece __attribute__((vector_size(VTKP_COPY_BYTES / 2)));

struct vtkp_copy_piece {
    vtkp_half_piece low, high;
};

VTKP_INLINE struct vtkp_copy_piece vtkp_load_piece(const uint8_t *from)
{
    vtkp_half_piece low, high;
    memcpy(&low, from, sizeof low);
    memcpy(&high, from + sizeof low, sizeof high);
    return (struct vtkp_copy_piece){ low, high };
}

VTKP_INLINE void vtkp_store_piece(uint8_t *to, struct vtkp_copy_piece piece)
{
    const vtkp_half_piece low = piece.low, high = piece.high;
    memcpy(to, &low, sizeof low);
    memcpy(to + sizeof low, &high, sizeof high);
}

/* Fills a piece with the `period` bytes at `from`, of which there are up to 8. Each word starts
 * them anew. */
VTKP_INLINE struct vtkp_copy_piece vtkp_repeat_bytes(const uint8_t *from, size_t period)
{
    static const uint64_t repeaters[] = { 0,
                                          0x0101010101010101,
                                          0x0001000100010001,
                                          0x0001000001000001,
                                          0x0000000100000001,
                                          0x0000010000000001,
                                          0x0001000000000001,
                                          0x0100000000000001,
                                          1 };
    uint64_t word = (vtkp_load64(from) & UINT64_MAX >> (64 - 8 * period)) * repeaters[period];
    word = VTKP_BIG_ENDIAN ? __builtin_bswap64(word) : word;
    return (struct vtkp_copy_piece){ { word, word }, { word, word } };
}

VTKP_INLINE void vtkp_copy_match(uint8_t *out, size_t distance, size_t length)
{
    const uint8_t *const end = out + length;
    struct vtkp_copy_piece piece = vtkp_load_piece(out - distance);
    if (distance >= VTKP_MIN(length, VTKP_COPY_BYTES)) {
        vtkp_store_piece(out, piece);
        while ((out += VTKP_COPY_BYTES) < end)
            vtkp_store_piece(out, vtkp_load_piece(out - distance));
        return;
    }
    /* The match overlaps itself. Loading what was just stored would be slow, so one piece is stored
     * again and again, each time after the whole periods that it got right. */
    static const uint8_t strides[] = { 0, 32, 32, 6, 32, 5, 6, 7, 32 };
    size_t stride = distance;
    if (distance < sizeof strides) {
        piece = vtkp_repeat_bytes(out - distance, distance);
        stride = strides[distance];
    }
    do
        vtkp_store_piece(out, piece);
    while ((out += stride) < end);
}

#endif
