#include "codec/ascii.h"

#include <math.h>

#include "base/decimal.h"
#include "base/number.h"
#include "base/words.h"

enum { VALUES_PER_LINE = 6, SCANNED_VALUES = 1024 };

static bool survives(int type, const uint8_t *value)
{
    bool is_wide = type == VTKP_FLOAT64;
    uint64_t bits = is_wide ? VTKP_LOAD_AS(uint64_t, value) : VTKP_LOAD_AS(uint32_t, value);
    uint64_t infinity = is_wide ? 0x7FF0000000000000 : 0x7F800000;
    uint64_t plain_nan = is_wide ? 0x7FF8000000000000 : 0x7FC00000;
    return (bits & infinity) != infinity || bits == infinity || bits == plain_nan;
}

bool vtkp_survives_ascii(const struct vtkp_source *source)
{
    if (vtkp_is_integer_type(source->type))
        return true;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    bool all_survive = true;
    for (int64_t first = 0; first < source->values && all_survive; first += SCANNED_VALUES) {
        uint8_t scratch[SCANNED_VALUES * sizeof(double)];
        int64_t count = VTKP_MIN(source->values - first, (int64_t)SCANNED_VALUES);
        const uint8_t *values = source->fetch(source, first, count, scratch);
        for (int64_t i = 0; values && i < count; i++)
            all_survive &= survives(source->type, values + i * vtkp_type_size(source->type));
    }
    vtkp_leave_default_arithmetic(&host);
    return all_survive;
}

size_t vtkp_ascii_bound(int type, size_t count)
{
    /* By size: "-128 ", "-32768 ", "-1234567800000000 " and "-1.2345678901234567e-308 ". */
    static const uint8_t longest[] = { [1] = 5, [2] = 7, [4] = 18, [8] = 25 };
    return count * longest[vtkp_type_size(type)] + VTKP_NUMBER_CAPACITY;
}

static size_t format_value(int type, const uint8_t *value, char *text)
{
    if (type == VTKP_FLOAT64)
        return vtkp_format_real(text, VTKP_LOAD_AS(double, value), false);
    if (type == VTKP_FLOAT32)
        return vtkp_format_real(text, (double)VTKP_LOAD_AS(float, value), true);
    int64_t integer = vtkp_load_integer(type, value);
    bool is_negative = integer < 0 && type != VTKP_UINT64;
    return vtkp_format_integer(text, is_negative ? 0 - (uint64_t)integer : (uint64_t)integer,
                               is_negative);
}

size_t vtkp_ascii(const struct vtkp_source *source, int64_t first, size_t count,
                  const uint8_t *values, char *text)
{
    int64_t line = (int64_t)source->components * VTKP_MAX(VALUES_PER_LINE / source->components, 1);
    size_t length = 0;
    for (size_t i = 0; i < count; i++, values += vtkp_type_size(source->type)) {
        length += format_value(source->type, values, text + length);
        text[length++] = ++first % line == 0 ? '\n' : ' ';
    }
    return length;
}

static bool parse_float(bool is_float32, const char *text, size_t length, uint8_t *to)
{
    double value;
    if (!vtkp_parse_decimal(text, length, is_float32, &value)) {
        size_t sign = length > 0 && vtkp_is_sign(*text);
        int word = vtkp_find_word("nan|nan(ind)|inf|infinity", text + sign, length - sign);
        if (word < 0)
            return false;
        value = word < 2 ? (double)NAN : *text == '-' ? -HUGE_VAL : HUGE_VAL;
    }
    if (is_float32)
        memcpy(to, &(float){ (float)value }, sizeof(float));
    else
        memcpy(to, &value, sizeof value);
    return true;
}

/* A double is too coarse for a large integer. So the digits give the value, and `real` only says
 * where their point stands. Returns false if the number is not whole, or overflows. */
static bool parse_large(const char *text, size_t length, double real, uint64_t *magnitude)
{
    *magnitude = 0;
    for (size_t at = 0; at < length && (text[at] == '.' || vtkp_is_digit(text[at])); at++) {
        bool is_fraction = (double)*magnitude > real / 2;
        if (text[at] == '.' || (is_fraction && text[at] == '0'))
            continue;
        if (is_fraction || __builtin_mul_overflow(*magnitude, 10, magnitude) ||
            __builtin_add_overflow(*magnitude, text[at] - '0', magnitude))
            return false;
    }
    while ((double)*magnitude <= real / 2)
        if (__builtin_mul_overflow(*magnitude, 10, magnitude))
            return false;
    return true;
}

/* Also takes "12.0" and "1e3". */
static bool parse_magnitude(const char *text, size_t length, uint64_t *magnitude)
{
    size_t at = 0;
    for (*magnitude = 0; at < length && vtkp_is_digit(text[at]); at++)
        if (__builtin_mul_overflow(*magnitude, 10, magnitude) ||
            __builtin_add_overflow(*magnitude, text[at] - '0', magnitude))
            return false;
    double real;
    if (at == length || at == 0)
        return at > 0;
    if (!vtkp_parse_decimal(text, length, false, &real))
        return false;
    if (real >= 0x1p53)
        return parse_large(text, length, real, magnitude);
    *magnitude = (uint64_t)real;
    return (double)*magnitude == real;
}

bool vtkp_parse_value(int type, const char *text, size_t length, uint8_t *to)
{
    if (!vtkp_is_integer_type(type))
        return parse_float(type == VTKP_FLOAT32, text, length, to);
    bool is_negative = length > 0 && *text == '-';
    size_t sign = is_negative || (length > 0 && *text == '+');
    uint64_t magnitude, most = type == VTKP_UINT64 ? UINT64_MAX : (uint64_t)vtkp_most_integer(type);
    if (!parse_magnitude(text + sign, length - sign, &magnitude) ||
        magnitude > (is_negative ? 0 - (uint64_t)vtkp_least_integer(type) : most))
        return false;
    vtkp_store_integer(to, vtkp_type_size(type), is_negative ? 0 - magnitude : magnitude);
    return true;
}
