/* Transposes a small matrix that lies in cache. */
#ifndef VTKP_ARRAY_MATRIX_H
#define VTKP_ARRAY_MATRIX_H

#include "base/bits.h"

enum { VTKP_VECTOR_BYTES = 16 };

struct vtkp_matrix {
    uint8_t *bytes;
    size_t pitch; /* The bytes from one row to the next. */
};

/* Returns the side of the squares in which elements of this size are transposed. */
VTKP_INLINE size_t vtkp_square_side(size_t element)
{
    return VTKP_VECTOR_BYTES % element == 0 ? VTKP_VECTOR_BYTES / element : 1;
}

/* `rows` and `columns` are those of `from`. Both matrices are padded to whole squares. */
void vtkp_transpose_matrix(struct vtkp_matrix to, struct vtkp_matrix from, size_t rows,
                           size_t columns, size_t element);

#endif
