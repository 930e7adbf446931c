#include "base/xml.h"

#include "base/number.h"

int vtkp_decode_character(const uint8_t *text, uint32_t *character)
{
    static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
    *character = text[0];
    if (text[0] < 0x80)
        return 1;
    int length = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
    if (text[0] < 0xC0 || text[0] > 0xF4)
        return 0;
    *character &= 0x7FU >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (text[i] & 0x3F);
    }
    bool is_surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character < least[length] || *character > 0x10FFFF || is_surrogate ? 0 : length;
}

bool vtkp_is_xml_character(uint32_t character)
{
    if (character < ' ')
        return character == '\t' || character == '\n' || character == '\r';
    return character < 0xD800 || (character > 0xDFFF && character < 0xFFFE) ||
           (character > 0xFFFF && character <= 0x10FFFF);
}

int vtkp_check_name(const char *name, const char *what, struct vtkp_error *error)
{
    if (!name || !*name)
        return VTKP_REFUSE(error, "%s is %s", what, name ? "empty" : "NULL");
    for (size_t at = 0; name[at];) {
        uint32_t character;
        int length = vtkp_decode_character((const uint8_t *)name + at, &character);
        if (length == 0)
            return VTKP_REFUSE(error, "%s is not valid UTF-8 at byte %zu", what, at);
        if (!vtkp_is_xml_character(character))
            return VTKP_REFUSE(
                error, "%s has the character U+%04" PRIX32 " at byte %zu, which XML cannot hold",
                what, character, at);
        at += (size_t)length;
    }
    return VTKP_OK;
}

void vtkp_print_escaped(struct vtkp_buffer *xml, const char *value)
{
    /* XML allows a bare '>', but VTK would take it for the start of inline data. */
    static const char special[] = "&<>\"\t\n\r";
    static const char *const escapes[] = { "&amp;", "&lt;",  "&gt;", "&quot;",
                                           "&#9;",  "&#10;", "&#13;" };
    while (*value) {
        size_t plain = strcspn(value, special);
        vtkp_append(xml, value, plain);
        value += plain;
        if (*value)
            vtkp_print(xml, "%s", escapes[strchr(special, *value++) - special]);
    }
}

static void begin_attribute(struct vtkp_buffer *xml, const char *name)
{
    vtkp_append_text(xml, " ");
    vtkp_append_text(xml, name);
    vtkp_append_text(xml, "=\"");
}

void vtkp_text_attribute(struct vtkp_buffer *xml, const char *name, const char *value)
{
    begin_attribute(xml, name);
    vtkp_print_escaped(xml, value);
    vtkp_append_text(xml, "\"");
}

/* What follows the number takes the place of its NUL. */
static void append_number(struct vtkp_buffer *xml, char *number, size_t length, bool is_last)
{
    number[length] = is_last ? '"' : ' ';
    vtkp_append(xml, number, length + 1);
}

void vtkp_integers_attribute(struct vtkp_buffer *xml, const char *name, const int64_t *values,
                             int count)
{
    begin_attribute(xml, name);
    for (int i = 0; i < count; i++) {
        char number[VTKP_NUMBER_CAPACITY];
        uint64_t magnitude = values[i] < 0 ? 0 - (uint64_t)values[i] : (uint64_t)values[i];
        append_number(xml, number, vtkp_format_integer(number, magnitude, values[i] < 0),
                      i + 1 == count);
    }
}

void vtkp_reals_attribute(struct vtkp_buffer *xml, const char *name, const double *values,
                          int count)
{
    begin_attribute(xml, name);
    for (int i = 0; i < count; i++) {
        char number[VTKP_NUMBER_CAPACITY];
        append_number(xml, number, vtkp_format_real(number, values[i], false), i + 1 == count);
    }
}
