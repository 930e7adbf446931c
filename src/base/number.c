/* The C library does the hard part, converting digits. The decimal point, which is all that a
 * locale changes, never passes between it and us. */
#include "base/number.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "base/words.h"

enum {
    /* Digits beyond these can move a result only on a tie that is written out in full. */
    MOST_DIGITS = 40,
    /* From here on a number is written with an exponent, as %g does at full precision. */
    LOWEST_PLAIN_EXPONENT = -4,
    HIGHEST_PLAIN_EXPONENT = 15,
    /* Far beyond any double, and far from overflowing an int. */
    HUGE_EXPONENT = 100000,
};

#define SIGN_BIT 0x8000000000000000U
#define INFINITY_BITS 0x7FF0000000000000U

/* The value is the digits, as a whole number, times ten to the exponent. */
struct decimal {
    char digits[MOST_DIGITS];
    int count, exponent;
};

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

bool vtkp_is_finite(double value)
{
    return (bits_of(value) & ~SIGN_BIT) < INFINITY_BITS;
}

bool vtkp_is_nan(double value)
{
    return (bits_of(value) & ~SIGN_BIT) > INFINITY_BITS;
}

static int64_t rank_of(double value)
{
    int64_t magnitude = (int64_t)(bits_of(value) & ~SIGN_BIT);
    return bits_of(value) & SIGN_BIT ? -magnitude : magnitude;
}

bool vtkp_is_before(double a, double b)
{
    return rank_of(a) < rank_of(b);
}

size_t vtkp_format_integer(char *text, uint64_t magnitude, bool is_negative)
{
    size_t length = is_negative;
    for (uint64_t rest = magnitude; length++, rest >= 10;)
        rest /= 10;
    text[0] = '-';
    text[length] = '\0';
    for (size_t at = length; at > (size_t)is_negative; magnitude /= 10)
        text[--at] = (char)('0' + magnitude % 10);
    return length;
}

static size_t format_exponent(char *text, int exponent)
{
    text[0] = 'e';
    return 1 + vtkp_format_integer(text + 1, (uint64_t)abs(exponent), exponent < 0);
}

static double value_of(const struct decimal *decimal, bool is_float32)
{
    char text[MOST_DIGITS + VTKP_NUMBER_CAPACITY];
    memcpy(text, decimal->digits, (size_t)decimal->count);
    format_exponent(text + decimal->count, decimal->exponent);
    return is_float32 ? (double)strtof(text, NULL) : strtod(text, NULL);
}

static struct decimal round_to_digits(double magnitude, int count)
{
    char text[2 * VTKP_NUMBER_CAPACITY];
    (void)snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
    const char *exponent = strrchr(text, 'e');
    struct decimal decimal = { .exponent = (int)strtol(exponent + 1, NULL, 10) - count + 1 };
    decimal.digits[0] = text[0];
    memcpy(decimal.digits + 1, exponent - (count - 1), (size_t)count - 1);
    for (decimal.count = count; decimal.count > 1 && decimal.digits[decimal.count - 1] == '0';) {
        decimal.count--;
        decimal.exponent++;
    }
    return decimal;
}

static struct decimal shortest_decimal(double magnitude, bool is_float32)
{
    int most = is_float32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int count = is_float32 ? FLT_DIG : DBL_DIG; count < most; count++) {
        struct decimal decimal = round_to_digits(magnitude, count);
        /* Some readers take a Float32 by way of a double, and so round twice. */
        if (value_of(&decimal, is_float32) == magnitude &&
            (!is_float32 || (double)(float)value_of(&decimal, false) == magnitude))
            return decimal;
    }
    return round_to_digits(magnitude, most);
}

static size_t format_decimal(char *text, const struct decimal *decimal)
{
    int leading = decimal->exponent + decimal->count - 1;
    bool is_plain = leading >= LOWEST_PLAIN_EXPONENT && leading <= HIGHEST_PLAIN_EXPONENT;
    int first = is_plain ? leading : 0, last = first - decimal->count + 1;
    size_t length = 0;
    for (int power = VTKP_MAX(first, 0); power >= VTKP_MIN(last, 0); power--) {
        if (power == -1)
            text[length++] = '.';
        text[length++] =
            (char)(power > first || power < last ? '0' : decimal->digits[first - power]);
    }
    text[length] = '\0';
    return is_plain ? length : length + format_exponent(text + length, leading);
}

/* Whole numbers of up to FLT_DIG digits are their own shortest form in either type. They are common
 * as origins and spacings, and are told by their bits, which needs no change of the arithmetic. */
static bool is_small_whole(double value, uint64_t *magnitude)
{
    enum { FRACTION_BITS = DBL_MANT_DIG - 1, BIAS = DBL_MAX_EXP - 1, MOST_BITS = 19 };
    const uint64_t bits = bits_of(value) & ~SIGN_BIT, one = (uint64_t)1 << FRACTION_BITS;
    const int exponent = (int)(bits >> FRACTION_BITS) - BIAS;
    *magnitude = 0;
    if (exponent < 0 || exponent >= MOST_BITS)
        return bits == 0;
    *magnitude = (one | bits % one) >> (FRACTION_BITS - exponent);
    return bits % (one >> exponent) == 0;
}

size_t vtkp_format_real(char *text, double value, bool is_float32)
{
    size_t sign = bits_of(value) >> 63;
    text[0] = '-';
    if (!vtkp_is_finite(value)) {
        memcpy(text + sign, vtkp_is_nan(value) ? "nan" : "inf", 4);
        return sign + 3;
    }
    uint64_t magnitude;
    if (is_small_whole(value, &magnitude))
        return vtkp_format_integer(text, magnitude, sign != 0);
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    struct decimal decimal = shortest_decimal(sign ? -value : value, is_float32);
    vtkp_leave_default_arithmetic(&host);
    return sign + format_decimal(text + sign, &decimal);
}

static const char *skip_sign(const char *at, const char *end, bool *is_negative)
{
    *is_negative = at < end && *at == '-';
    return at + (at < end && vtkp_is_sign(*at));
}

/* Both return NULL if there is no digit. */
static const char *parse_digits(const char *at, const char *end, struct decimal *decimal)
{
    bool has_point = false, has_digit = false;
    for (; at < end && (vtkp_is_digit(*at) || (*at == '.' && !has_point)); at++) {
        if (*at == '.') {
            has_point = true;
            continue;
        }
        has_digit = true;
        decimal->count -= decimal->count == 1 && decimal->digits[0] == '0';
        if (decimal->count < MOST_DIGITS)
            decimal->digits[decimal->count++] = *at;
        else
            decimal->exponent++;
        decimal->exponent -= has_point;
    }
    return has_digit ? at : NULL;
}

static const char *parse_exponent(const char *at, const char *end, struct decimal *decimal)
{
    bool is_negative;
    const char *first = skip_sign(at, end, &is_negative);
    int exponent = 0;
    for (at = first; at < end && vtkp_is_digit(*at); at++)
        exponent = VTKP_MIN(10 * exponent + (*at - '0'), (int)HUGE_EXPONENT);
    decimal->exponent += is_negative ? -exponent : exponent;
    return at > first ? at : NULL;
}

static bool parse_quickly(const char *text, size_t length, bool is_float32, double *value)
{
    char padded[VTKP_NUMBER_CAPACITY + VTKP_SCAN_PADDING] = "";
    uint64_t bits;
    if (length > VTKP_NUMBER_CAPACITY ||
        vtkp_scan_real(memcpy(padded, text, length), is_float32, &bits) != padded + length)
        return false;
    float narrow;
    memcpy(&narrow, &(uint32_t){ (uint32_t)bits }, sizeof narrow);
    if (is_float32)
        *value = (double)narrow;
    else
        memcpy(value, &bits, sizeof bits);
    return true;
}

bool vtkp_parse_decimal(const char *text, size_t length, bool is_float32, double *value)
{
    if (parse_quickly(text, length, is_float32, value))
        return true;
    const char *end = text + length;
    struct decimal decimal = { .count = 0 };
    bool is_negative;
    const char *at = parse_digits(skip_sign(text, end, &is_negative), end, &decimal);
    /* Fortran may write the exponent with a D, and leaves the letter out before three digits. */
    if (at && at < end && vtkp_is_exponent_letter(*at))
        at = parse_exponent(at + 1, end, &decimal);
    else if (at && end - at == 4 && vtkp_is_sign(*at) && memchr(text, '.', length))
        at = parse_exponent(at, end, &decimal);
    if (at != end || length > HUGE_EXPONENT)
        return false;
    double magnitude = value_of(&decimal, is_float32);
    *value = is_negative ? -magnitude : magnitude;
    return vtkp_is_finite(magnitude);
}

bool vtkp_parse_real(const char *text, size_t length, double *value)
{
    struct vtkp_word word = vtkp_trim(text, length);
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    bool is_sound = vtkp_parse_decimal(word.text, word.length, false, value);
    vtkp_leave_default_arithmetic(&host);
    return is_sound;
}
