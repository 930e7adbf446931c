/* One stream while it is being expanded, and the steps that check every bound. */
#ifndef VTKP_INFLATE_LANE_H
#define VTKP_INFLATE_LANE_H

#include "inflate/codes.h"
#include "inflate/inflate.h"

enum vtkp_lane_state { VTKP_IN_BLOCK, VTKP_BETWEEN_BLOCKS, VTKP_STREAM_SOUND, VTKP_STREAM_DAMAGED };

/* The loops reach the tables of all lanes from one register, so a lane holds them in itself. */
struct vtkp_inflate_lane {
    struct vtkp_expansion stream;
    uint64_t position; /* It counts bits, and may pass the end. All bits there read as 0. */
    uint8_t *out;
    enum vtkp_lane_state state;
    bool is_last_block, has_fixed_codes;
    bool goes_alone; /* This block does not gain from the company of other lanes. */
    uint32_t adler;
    const uint8_t *summed; /* The checksum covers the output up to here. */
    size_t index;          /* This is the stream's place among those of the call. */
    struct vtkp_decoding_tables tables;
};

/* A load at any bit gives at least this many. */
enum { VTKP_PEEKED_BITS = 57 };

VTKP_INLINE uint64_t vtkp_peek_unchecked(const uint8_t *data, uint64_t position)
{
    return vtkp_load64(data + position / 8) >> position % 8;
}

VTKP_INLINE uint64_t vtkp_peek(const struct vtkp_expansion *stream, uint64_t position)
{
    if (!VTKP_RARELY(position / 8 + sizeof(uint64_t) > stream->size))
        return vtkp_peek_unchecked(stream->data, position);
    uint64_t word = 0;
    for (size_t at = stream->size; at > position / 8; at--)
        word = word << 8 | stream->data[at - 1];
    return word >> position % 8;
}

VTKP_INLINE uint32_t vtkp_take_bits(struct vtkp_inflate_lane *lane, uint32_t count)
{
    uint64_t word = vtkp_peek(&lane->stream, lane->position);
    lane->position += count;
    return (uint32_t)vtkp_low_bits(word, count);
}

/* Both are negative past the end. */
VTKP_INLINE int64_t vtkp_input_left(const struct vtkp_inflate_lane *lane, uint64_t position)
{
    return (int64_t)lane->stream.size - (int64_t)(position / 8);
}

VTKP_INLINE int64_t vtkp_output_left(const struct vtkp_inflate_lane *lane, const uint8_t *out)
{
    return lane->stream.out + lane->stream.out_size - out;
}

/* Reads a block's header, and then builds its tables, or copies it if it is stored. */
enum vtkp_lane_state vtkp_begin_deflate_block(struct vtkp_inflate_lane *lane);

/* Decodes one literal, match or end of the block, whatever it is and wherever it lies. The loops
 * leave to it all that is unusual, so it alone decides that a block's symbols are damaged. */
enum vtkp_lane_state vtkp_decode_symbol(struct vtkp_inflate_lane *lane);

#endif
