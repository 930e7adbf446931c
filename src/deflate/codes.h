/* The two codes of a deflate block, and the header that describes them. */
#ifndef VTKP_DEFLATE_CODES_H
#define VTKP_DEFLATE_CODES_H

#include "deflate/histogram.h"

/* 7 bits for each code length and 10 bytes of preamble, rounded up. */
enum { VTKP_LONGEST_HEADER = 320 };

/* Returns the bits that the counted symbols will take, without the header. */
uint32_t vtkp_build_codes(struct vtkp_codes *codes, const struct vtkp_histogram *histogram);

void vtkp_write_header(const struct vtkp_codes *codes, bool is_last,
                       struct vtkp_bit_writer *writer);

#endif
