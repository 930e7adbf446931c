/* What surrounds the Huffman blocks of a zlib stream: its header, stored blocks and checksum. */
#ifndef VTKP_DEFLATE_FRAME_H
#define VTKP_DEFLATE_FRAME_H

#include "deflate/kernels.h"

enum { VTKP_STORED_FRAMING = 5 };

struct vtkp_frame {
    const struct vtkp_kernels *kernels;
    const uint8_t *data;
    struct vtkp_bit_writer writer;
    uint32_t written, checked; /* The stream and the checksum cover so much of the data. */
    uint32_t adler;
};

struct vtkp_frame vtkp_open_frame(const struct vtkp_kernels *kernels, const uint8_t *data,
                                  uint8_t *out);

/* Extends the checksum, which also brings the data into the cache. */
void vtkp_check_up_to(struct vtkp_frame *frame, uint32_t end);

/* Writes all that is left before `end` as stored blocks, or one empty block. */
void vtkp_store_up_to(struct vtkp_frame *frame, uint32_t end, bool is_last);

/* Stores the rest of `size` bytes, and returns the end of the stream. */
uint8_t *vtkp_close_frame(struct vtkp_frame *frame, uint32_t size);

#endif
