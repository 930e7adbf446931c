/* base64 in pieces that can be encoded apart and joined into one run. */
#ifndef VTKP_CODEC_BASE64_H
#define VTKP_CODEC_BASE64_H

#include "base/bits.h"

/* Bytes that come before a piece and have not been encoded yet. */
struct vtkp_carry {
    uint8_t bytes[8];
    size_t count;
};

/* The length of a whole run, with its padding. */
VTKP_INLINE int64_t vtkp_base64_length(int64_t size)
{
    return vtkp_divide_up(size, 3) * 4;
}

/* What encoding this piece leaves for the next. */
struct vtkp_carry vtkp_carry_after(struct vtkp_carry carry, const uint8_t *data, size_t size);

/* Encodes the carry and the piece, and returns the length. Only the last piece is padded. */
size_t vtkp_base64(int cpu, struct vtkp_carry carry, const uint8_t *data, size_t size, bool is_last,
                   uint8_t *text);

/* Replaces the start of the text by its first `size` bytes, without looking at padding. Returns
 * false if it meets a character that is no digit. */
bool vtkp_unbase64(uint8_t *text, size_t size);

#endif
