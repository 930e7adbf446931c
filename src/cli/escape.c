#include "cli/escape.h"

#include "base/xml.h"

static bool is_control(uint32_t character)
{
    bool reorders_text = (character >= 0x2028 && character <= 0x202E) ||
                         (character >= 0x2066 && character <= 0x2069);
    return character < ' ' || (character >= 0x7F && character < 0xA0) || reorders_text;
}

static int print_escaped(FILE *out, const char *text, const char *also)
{
    const uint32_t replacement = 0xFFFD;
    int printed = 0;
    while (*text) {
        uint32_t character;
        int length = vtkp_decode_character((const uint8_t *)text, &character);
        if (length == 0 || is_control(character))
            printed += fprintf(out, "\\u%04" PRIx32, length == 0 ? replacement : character);
        else
            printed += fprintf(out, "%s%.*s", strchr(also, *text) ? "\\" : "", length, text) > 0;
        text += VTKP_MAX(length, 1);
    }
    return printed;
}

int print_for_terminal(FILE *out, const char *text)
{
    return print_escaped(out, text, "");
}

void print_json_string(FILE *out, const char *text)
{
    (void)fputs(text ? "\"" : "null", out);
    if (text) {
        print_escaped(out, text, "\"\\");
        (void)fputc('"', out);
    }
}
