/* Builds length-limited Huffman codes. */
#ifndef VTKP_DEFLATE_HUFFMAN_H
#define VTKP_DEFLATE_HUFFMAN_H

#include <stdint.h>

/* Gives a codeword, with the code's bits in stream order, to every symbol that has a count, and 0
 * to the others. The code is complete and has at least two symbols, which every inflater accepts.
 * `max_bits` is at most VTKP_CODEWORD_BITS, and the counts add up to less than 2^22.
 * `flat_rows` has a bit for each row whose symbols all get codes of one length. */
void vtkp_build_code(const uint32_t *counts, uint32_t symbols, uint32_t flat_rows,
                     uint32_t max_bits, uint16_t *codewords);

#endif
