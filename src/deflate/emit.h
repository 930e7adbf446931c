/* Writes the body of a deflate block: literals and matches, as slots, through the bit packer. */
#ifndef VTKP_DEFLATE_EMIT_H
#define VTKP_DEFLATE_EMIT_H

#include "deflate/codes.h"

enum {
    /* Literals and matches per round. Their slots, twice over, take 12 KiB and stay in L1. */
    VTKP_EMIT_LITERALS = 2048,
    VTKP_EMIT_MATCHES = 256,
    VTKP_EMIT_SLOTS = VTKP_EMIT_LITERALS + VTKP_EMIT_MATCHES * VTKP_SLOTS_PER_MATCH,
    /* The furthest that one round can store. */
    VTKP_EMIT_OVERRUN = VTKP_EMIT_SLOTS * VTKP_SLOT_BITS / 8 + 80,
};

/* A segment after vtkp_gather_literals. */
struct vtkp_tokens {
    struct vtkp_matches matches;
    const uint8_t *literals;
    uint32_t literal_count;
};

/* Returns false, with the writer wherever it got to, once the writer has passed `limit`. */
bool vtkp_emit_body(const struct vtkp_kernels *kernels, const struct vtkp_codes *codes,
                    struct vtkp_tokens tokens, const uint8_t *limit,
                    struct vtkp_bit_writer *writer);

#endif
