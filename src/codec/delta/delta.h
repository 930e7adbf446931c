/* The predictive codec. docs/delta-format.md specifies its chunks. */
#ifndef VTKP_CODEC_DELTA_DELTA_H
#define VTKP_CODEC_DELTA_DELTA_H

#include "codec/chunk.h"
#include "codec/codec.h"

enum {
    /* A chunk is never longer than its values and this, which includes the checksum. */
    VTKP_DELTA_LONGEST_HEADER = 48,
    /* A padded chunk has at most this many bytes. */
    VTKP_DELTA_LARGEST_CHUNK = VTKP_LARGEST_BLOCK,
    /* The working memory grows by at most this much with each byte of a chunk. */
    VTKP_DELTA_STATE_PER_BYTE = 16,
};

/* Returns the capacity that the encoder needs for values of `size` bytes. */
size_t vtkp_delta_bound(size_t size);

/* Encodes the box `chunk->lengths`, whose values are packed and little-endian. Returns false if
 * memory runs out. Of the compressor's method it uses the cpu, and its state is one allocation. */
bool vtkp_delta_encode(struct vtkp_compressor *compressor, const struct vtkp_chunk *chunk,
                       const uint8_t *values, uint8_t *out, size_t *out_size);

/* Reads the type and the boxes from a chunk's header. Returns VTKP_ERROR_DATA if that is damaged,
 * and VTKP_ERROR_UNSUPPORTED for a later version. */
int vtkp_delta_describe(const uint8_t *data, size_t size, struct vtkp_chunk *chunk);

/* Decodes untrusted bytes into the padded box, little-endian, with zeros as padding. Returns
 * VTKP_ERROR_DATA unless the chunk is sound and that box has `out_size` bytes. The second function
 * frees the state that the first has left in the expander. */
int vtkp_delta_decode(struct vtkp_expander *expander, int cpu, const uint8_t *data, size_t size,
                      uint8_t *out, size_t out_size);
void vtkp_delta_free_decoder(struct vtkp_expander *expander);

#endif
