#include "deflate/set_bits.h"

/* Each level lists all masks without its bit, and then all with it. */
#define ROW(a, b, c, d, e, f, g, h, ...)                                                           \
    {                                                                                              \
        a, b, c, d, e, f, g, h                                                                     \
    }
#define BIT_0(...) ROW(__VA_ARGS__), ROW(0, __VA_ARGS__)
#define BIT_1(...) BIT_0(__VA_ARGS__), BIT_0(1, __VA_ARGS__)
#define BIT_2(...) BIT_1(__VA_ARGS__), BIT_1(2, __VA_ARGS__)
#define BIT_3(...) BIT_2(__VA_ARGS__), BIT_2(3, __VA_ARGS__)
#define BIT_4(...) BIT_3(__VA_ARGS__), BIT_3(4, __VA_ARGS__)
#define BIT_5(...) BIT_4(__VA_ARGS__), BIT_4(5, __VA_ARGS__)
#define BIT_6(...) BIT_5(__VA_ARGS__), BIT_5(6, __VA_ARGS__)
#define BIT_7(...) BIT_6(__VA_ARGS__), BIT_6(7, __VA_ARGS__)

_Alignas(16) const uint16_t vtkp_set_bits[256][8] = { BIT_7(0, 0, 0, 0, 0, 0, 0, 0, 0) };

#define COUNTS_4(n) n, (n) + 1, (n) + 1, (n) + 2
#define COUNTS_16(n) COUNTS_4(n), COUNTS_4((n) + 1), COUNTS_4((n) + 1), COUNTS_4((n) + 2)
#define COUNTS_64(n) COUNTS_16(n), COUNTS_16((n) + 1), COUNTS_16((n) + 1), COUNTS_16((n) + 2)

const uint8_t vtkp_set_bit_counts[256] = { COUNTS_64(0), COUNTS_64(1), COUNTS_64(1), COUNTS_64(2) };
