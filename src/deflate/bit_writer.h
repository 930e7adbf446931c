/* Appends bits to a buffer that has at least 8 bytes to spare. */
#ifndef VTKP_DEFLATE_BIT_WRITER_H
#define VTKP_DEFLATE_BIT_WRITER_H

#include "base/bits.h"

struct vtkp_bit_writer {
    uint8_t *next;
    uint64_t pending;       /* the bits of the byte at `next` so far */
    uint64_t pending_count; /* below 8 */
};

/* `count` is at most 56, and `bits` has nothing set above it. */
VTKP_INLINE void vtkp_put_bits(struct vtkp_bit_writer *writer, uint64_t bits, uint64_t count)
{
    uint64_t word = writer->pending | bits << writer->pending_count;
    uint64_t total = writer->pending_count + count;
    vtkp_store64(writer->next, word);
    writer->next += total / 8;
    writer->pending = word >> (total & 56);
    writer->pending_count = total % 8;
}

VTKP_INLINE void vtkp_finish_byte(struct vtkp_bit_writer *writer)
{
    vtkp_put_bits(writer, 0, (8 - writer->pending_count) % 8);
}

#endif
