/* Our own elementary functions, since the last bits of the C library's differ between systems. They
 * use only operations that IEEE 754 defines exactly, which include the square root. */
#ifndef VTKP_PARTICLES_ELEMENTARY_H
#define VTKP_PARTICLES_ELEMENTARY_H

#include <math.h>

#include "array/type.h"

#define VTKP_LN_2 0.6931471805599453
#define VTKP_LN_2_PI 1.8378770664093453

/* The top bit of the result is set if the sign of x is, or if x is not finite. Unlike comparisons,
 * such words are gathered by vector instructions on any processor. */
VTKP_INLINE uint64_t vtkp_negative_or_not_finite(double x)
{
    const uint64_t bits = VTKP_LOAD_AS(uint64_t, &x);
    return bits | (bits + (UINT64_C(1) << 52));
}

/* The natural logarithm of a positive, normal number, within 1e-12. */
VTKP_INLINE double vtkp_log(double x)
{
    const uint64_t root_of_half = 0x3FE6A09E667F3BCD, one = 0x3FF0000000000000;
    uint64_t bits = VTKP_LOAD_AS(uint64_t, &x);
    const int exponent = (int)((bits - root_of_half + one) >> 52) - 1023;
    bits -= (uint64_t)exponent << 52;
    /* What is left lies within a factor of sqrt(2) of 1, where the series of artanh is short. */
    const double rest = VTKP_LOAD_AS(double, &bits), t = (rest - 1) / (rest + 1);
    double series = 0;
    for (int power = 13; power > 0; power -= 2)
        series = series * (t * t) + 2.0 / power;
    return exponent * VTKP_LN_2 + t * series;
}

/* The share of a standard normal distribution below x, within 2e-7. This is formula 26.2.19 of
 * Abramowitz and Stegun. */
VTKP_INLINE double vtkp_normal_below(double x)
{
    static const double terms[] = {
        0.0000053830, 0.0000488906, 0.0000380036, 0.0032776263, 0.0211410061, 0.0498673470, 1
    };
    double power = 0;
    for (size_t i = 0; i < VTKP_COUNT_OF(terms); i++)
        power = power * fabs(x) + terms[i];
    for (int squaring = 0; squaring < 4; squaring++)
        power *= power;
    return x < 0 ? 0.5 / power : 1 - 0.5 / power;
}

#endif
