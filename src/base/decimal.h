/* The quick way from decimal text to numbers. It uses only integers, and gives up on the rare text
 * that it cannot round with certainty, which vtkp_parse_decimal() then takes. */
#ifndef VTKP_BASE_DECIMAL_H
#define VTKP_BASE_DECIMAL_H

#include "base/bits.h"

enum {
    /* The text must end in something other than a digit, and this many bytes from there on must be
     * readable. */
    VTKP_SCAN_PADDING = 8,
    VTKP_MOST_SCANNED_DIGITS = 19,
    VTKP_POWER_STEP = 16,
    VTKP_LEAST_POWER = -352,
    VTKP_COARSE_POWERS = 42,
};

/* The first has 10^i. The second has the leading 64 bits of 10^(LEAST_POWER + POWER_STEP * i). */
extern const uint64_t vtkp_fine_powers[VTKP_POWER_STEP], vtkp_coarse_powers[VTKP_COARSE_POWERS];

VTKP_INLINE bool vtkp_is_digit(char c)
{
    return (uint8_t)(c - '0') < 10;
}

/* Each byte of the word holds a digit, with the most significant one in the lowest byte. */
VTKP_INLINE uint64_t vtkp_join_digits(uint64_t word)
{
    word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return word * (1 + (10000ULL << 32)) >> 32;
}

/* Appends a run of digits to `value`, which may overflow. Returns the end of the run. */
VTKP_INLINE const char *vtkp_scan_digits(const char *at, uint64_t *value)
{
    for (;; at += 8) {
        uint64_t word = vtkp_load64(at) ^ 0x3030303030303030;
        uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
        if (others) {
            uint32_t count = vtkp_trailing_zeros(others) / 8;
            *value =
                *value * vtkp_fine_powers[count] + vtkp_join_digits(word << 8 << (56 - 8 * count));
            return at + count;
        }
        *value = *value * vtkp_fine_powers[8] + vtkp_join_digits(word);
    }
}

VTKP_INLINE uint64_t vtkp_high_product(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    return (uint64_t)((__uint128_t)a * b >> 64);
#else
    uint64_t middle = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) +
           (((uint32_t)a * (b >> 32) + (uint32_t)middle) >> 32);
#endif
}

/* Gives the bits of the float nearest to digits * 10^power, where `digits` is not 0. */
VTKP_INLINE bool vtkp_round_decimal(uint64_t digits, int64_t power, bool is_float32, uint64_t *bits)
{
    /* Two truncated products and a rounded table lose 2.5 units, which a shift by 2 makes 10. */
    enum { MOST_ERROR = 12 };
    const int precision = is_float32 ? 24 : 53, bias = is_float32 ? 127 : 1023;
    const uint64_t index = (uint64_t)(power - VTKP_LEAST_POWER), row = index / VTKP_POWER_STEP;
    if (VTKP_RARELY(row >= VTKP_COARSE_POWERS))
        return false;
    const uint64_t fine = vtkp_fine_powers[index % VTKP_POWER_STEP];
    const int fine_shift = __builtin_clzll(fine), digit_shift = __builtin_clzll(digits);
    uint64_t product = vtkp_high_product(
        digits << digit_shift, vtkp_high_product(fine << fine_shift, vtkp_coarse_powers[row]));
    const int shift = __builtin_clzll(product);
    product <<= shift;
    /* 217706 / 65536 is close enough to log2(10) to give the exponent of each coarse power. */
    const int coarse = ((int)row * VTKP_POWER_STEP + VTKP_LEAST_POWER) * 217706 >> 16;
    const int exponent = bias + 128 + coarse - fine_shift - digit_shift - shift;
    const uint64_t half = (uint64_t)1 << (63 - precision), rest = product % (2 * half);
    *bits =
        ((uint64_t)(exponent - 1) << (precision - 1)) + (product >> (64 - precision)) + rest / half;
    return rest - half + MOST_ERROR > (uint64_t)2 * MOST_ERROR && exponent > 0 &&
           exponent < 2 * bias;
}

VTKP_INLINE bool vtkp_is_exponent_letter(char c)
{
    return (c | ' ' | 1) == 'e'; /* Fortran also writes a D. */
}

VTKP_INLINE bool vtkp_is_sign(char c)
{
    return (c == '-') | (c == '+');
}

/* Gives the bits of the number that starts the text. Returns its end, or NULL to give up. */
VTKP_INLINE const char *vtkp_scan_real(const char *at, bool is_float32, uint64_t *bits)
{
    const uint64_t sign = *at == '-';
    const char *first = at += vtkp_is_sign(*at);
    uint64_t digits = 0;
    int64_t power = 0;
    /* One digit before the point is so usual that it pays to expect it. */
    if (vtkp_is_digit(at[0]) && at[1] == '.')
        digits = (uint64_t)(*at++ - '0');
    else
        at = vtkp_scan_digits(at, &digits);
    int64_t count = at - first;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = vtkp_scan_digits(fraction, &digits);
        power = fraction - at;
        count -= power;
    }
    if (VTKP_RARELY(count == 0))
        return NULL;
    for (; VTKP_RARELY(count > VTKP_MOST_SCANNED_DIGITS); count -= *first++ == '0')
        if (*first != '0' && *first != '.')
            return NULL;
    if (vtkp_is_exponent_letter(*at)) {
        const bool is_negative = at[1] == '-';
        uint64_t exponent = 0;
        first = at + 1 + vtkp_is_sign(at[1]);
        for (at = first; vtkp_is_digit(*at); at++)
            exponent = 10 * exponent + (uint64_t)(*at - '0');
        if (VTKP_RARELY(at == first || at - first > 4))
            return NULL;
        power += is_negative ? -(int64_t)exponent : (int64_t)exponent;
    }
    *bits = 0;
    if (digits != 0 && VTKP_RARELY(!vtkp_round_decimal(digits, power, is_float32, bits)))
        return NULL;
    *bits |= sign << (is_float32 ? 31 : 63);
    return at;
}

#endif
