/* The operations of stages/all.h that the compiler can express for any processor, 4 lanes wide. */
#ifndef VTKP_DEFLATE_LANES_H
#define VTKP_DEFLATE_LANES_H

#include "deflate/words.h"

#define KERNEL static
#define LANE_OP VTKP_INLINE

enum { LANES = 4 };
typedef uint32_t lanes __attribute__((vector_size(16)));
typedef lanes lane_mask; /* all bits or none */

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (lanes){ __VA_ARGS__ })
#endif

LANE_OP lanes splat(uint32_t word)
{
    return (lanes){ word, word, word, word };
}

LANE_OP lanes load(const void *from)
{
    lanes v;
    memcpy(&v, from, sizeof v);
    return v;
}

LANE_OP void store(uint32_t *to, lanes v)
{
    memcpy(to, &v, sizeof v);
}

LANE_OP lanes lane_numbers(void)
{
    return (lanes){ 0, 1, 2, 3 };
}

LANE_OP lanes load_words(const uint8_t *from, size_t step)
{
    if (!VTKP_BIG_ENDIAN && step == 4)
        return load(from);
    if (!VTKP_BIG_ENDIAN && step == 8)
        return SHUFFLE(load(from), load(from + 16), 0, 2, 4, 6);
    return (lanes){ (uint32_t)vtkp_load64(from), (uint32_t)vtkp_load64(from + step),
                    (uint32_t)vtkp_load64(from + 2 * step),
                    (uint32_t)vtkp_load64(from + 3 * step) };
}

LANE_OP lane_mask equal(lanes a, lanes b)
{
    return (lane_mask)(a == b);
}

LANE_OP lane_mask less(lanes a, lanes b)
{
    return (lane_mask)(a < b);
}

LANE_OP lanes choose(lane_mask mask, lanes a, lanes b)
{
    return b ^ ((a ^ b) & mask);
}

LANE_OP lanes larger(lanes a, lanes b)
{
    return choose(less(a, b), b, a);
}

LANE_OP lanes shift_in(lanes v, lanes before)
{
    lanes none = splat(0);
    return SHUFFLE(none, v, 3, 4, 5, 6) | SHUFFLE(before, none, 3, 4, 5, 6);
}

LANE_OP lanes running_max(lanes v)
{
    v = larger(v, SHUFFLE(v, v, 0, 0, 2, 2));
    return larger(v, SHUFFLE(v, v, 0, 1, 1, 1));
}

LANE_OP lanes last_lane(lanes v)
{
    return SHUFFLE(v, v, 3, 3, 3, 3);
}

LANE_OP uint32_t add_lanes(lanes v)
{
    return v[0] + v[1] + v[2] + v[3];
}

/* The conversion is exact, so no rounding mode or trap can affect it. */
LANE_OP lanes float_bits(lanes v)
{
    typedef int32_t integers __attribute__((vector_size(16)));
    typedef float floats __attribute__((vector_size(16)));
    return (lanes) __builtin_convertvector((integers)v, floats);
}

LANE_OP lanes floor_log2(lanes v)
{
    return (float_bits(v) >> 23) - 127;
}

LANE_OP uint32_t lowest_bit(uint64_t word)
{
    return vtkp_trailing_zeros(word | (uint64_t)1 << 63);
}

LANE_OP void copy_piece(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
}

#endif
