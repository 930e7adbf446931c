/* The vectors are the compiler's, so one kernel serves SSE2, NEON and plain registers. Memory, not
 * their width, limits the speed. */
#include "array/matrix.h"

typedef uint8_t lanes_8 __attribute__((vector_size(VTKP_VECTOR_BYTES)));
typedef uint16_t lanes_16 __attribute__((vector_size(VTKP_VECTOR_BYTES)));
typedef uint32_t lanes_32 __attribute__((vector_size(VTKP_VECTOR_BYTES)));
typedef uint64_t lanes_64 __attribute__((vector_size(VTKP_VECTOR_BYTES)));

#ifdef __clang__
#define SHUFFLE(type, a, b, ...)                                                                   \
    (lanes_8) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define SHUFFLE(type, a, b, ...)                                                                   \
    (lanes_8) __builtin_shuffle((type)(a), (type)(b), (type){ __VA_ARGS__ })
#endif

/* Takes the elements of `a` and `b` in turns. */
VTKP_INLINE void interleave(lanes_8 a, lanes_8 b, size_t element, lanes_8 to[2])
{
    if (element == 1) {
        to[0] = SHUFFLE(lanes_8, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        to[1] =
            SHUFFLE(lanes_8, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    } else if (element == 2) {
        to[0] = SHUFFLE(lanes_16, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
        to[1] = SHUFFLE(lanes_16, a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    } else if (element == 4) {
        to[0] = SHUFFLE(lanes_32, a, b, 0, 4, 1, 5);
        to[1] = SHUFFLE(lanes_32, a, b, 2, 6, 3, 7);
    } else {
        to[0] = SHUFFLE(lanes_64, a, b, 0, 2);
        to[1] = SHUFFLE(lanes_64, a, b, 1, 3);
    }
}

/* Interleaving the upper rows with the lower ones, once for each bit of the side, transposes. */
VTKP_INLINE void transpose_square(struct vtkp_matrix to, struct vtkp_matrix from, size_t element)
{
    const size_t side = VTKP_VECTOR_BYTES / element, rounds = vtkp_floor_log2((uint32_t)side);
    lanes_8 rows[2][VTKP_VECTOR_BYTES];
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(&rows[0][i], from.bytes + i * from.pitch, sizeof(lanes_8));
#pragma GCC unroll 4
    for (size_t round = 0; round < rounds; round++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < side / 2; i++)
            interleave(rows[round % 2][i], rows[round % 2][i + side / 2], element,
                       &rows[(round + 1) % 2][2 * i]);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(to.bytes + i * to.pitch, &rows[rounds % 2][i], sizeof(lanes_8));
}

VTKP_INLINE void transpose_sized(struct vtkp_matrix to, struct vtkp_matrix from, size_t rows,
                                 size_t columns, size_t element, size_t side)
{
    /* The longer way makes the inner loop. */
    const bool is_tall = rows > columns;
    const size_t inner = is_tall ? rows : columns, outer = is_tall ? columns : rows;
    const size_t to_step = side * (is_tall ? element : to.pitch);
    const size_t from_step = side * (is_tall ? from.pitch : element);
    for (size_t i = 0; i < outer; i += side) {
        struct vtkp_matrix square = { to.bytes + i * (is_tall ? to.pitch : element), to.pitch };
        struct vtkp_matrix source = { from.bytes + i * (is_tall ? element : from.pitch),
                                      from.pitch };
        for (size_t j = 0; j < inner; j += side, square.bytes += to_step, source.bytes += from_step)
            if (side > 1)
                transpose_square(square, source, element);
            else
                memcpy(square.bytes, source.bytes, element);
    }
}

/* Beside single values, the cases have the usual tuples, so that their copies are plain moves. */
void vtkp_transpose_matrix(struct vtkp_matrix to, struct vtkp_matrix from, size_t rows,
                           size_t columns, size_t element)
{
    switch (element) {
#define SIZED(size)                                                                                \
    case size:                                                                                     \
        transpose_sized(to, from, rows, columns, size, vtkp_square_side(size));                    \
        break
        SIZED(1);
        SIZED(2);
        SIZED(3);
        SIZED(4);
        SIZED(6);
        SIZED(8);
        SIZED(12);
        SIZED(16);
        SIZED(24);
    default:
        transpose_sized(to, from, rows, columns, element, 1);
    }
}
