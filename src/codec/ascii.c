#include "codec/ascii.h"

#include "base/number.h"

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

size_t vtkp_ascii_room(int type, size_t count)
{
    /* By size: "-128 ", "-32768 ", "-1234567800000000 " and "-1.2345678901234567e-308 ". */
    static const uint8_t longest[] = { [1] = 5, [2] = 7, [4] = 18, [8] = 25 };
    return count * longest[vtkp_type_size(type)] + VTKP_NUMBER_ROOM;
}

static size_t spell(int type, const uint8_t *value, char *text)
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
        length += spell(source->type, values, text + length);
        text[length++] = ++first % line == 0 ? '\n' : ' ';
    }
    return length;
}
