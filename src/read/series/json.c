#include "read/series/json.h"

#include "base/number.h"
#include "base/words.h"

enum { DEEPEST = 128 };

#define ENDS_OF_WORDS VTKP_BLANKS ",:[]{}\"/"

int vtkp_json_expected(struct vtkp_json *json, const char *what)
{
    size_t line = 1, column = 1;
    for (const char *at = json->text; at < json->at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    if (json->at == json->end)
        return VTKP_FAIL(json->error, VTKP_ERROR_DATA, "the file is cut short, in line %zu", line);
    return VTKP_FAIL(json->error, VTKP_ERROR_DATA, "line %zu, column %zu: expected %s", line,
                     column, what);
}

char vtkp_json_peek(struct vtkp_json *json)
{
    for (;;) {
        const char *at = json->at += strspn(json->at, VTKP_BLANKS);
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
            return *at;
        const char *closing = at[1] == '/' ? "\n" : "*/", *end = strstr(at + 2, closing);
        json->at = end ? end + strlen(closing) : json->end;
    }
}

static bool accept(struct vtkp_json *json, char c)
{
    const bool is_there = vtkp_json_peek(json) == c;
    json->at += is_there;
    return is_there;
}

int vtkp_json_next(struct vtkp_json *json, char bracket, int64_t *count)
{
    const bool is_object = bracket == '{';
    if (*count == 0 && !accept(json, bracket))
        return vtkp_json_expected(json, is_object ? "an object" : "a list");
    const bool may_go_on = *count == 0 || accept(json, ',');
    if (accept(json, is_object ? '}' : ']')) {
        *count = -1;
        return VTKP_OK;
    }
    if (!may_go_on)
        return vtkp_json_expected(json, is_object ? "',' or '}'" : "',' or ']'");
    ++*count;
    if (!is_object)
        return VTKP_OK;
    VTKP_TRY(vtkp_json_string(json));
    return accept(json, ':') ? VTKP_OK : vtkp_json_expected(json, "':'");
}

/* Gives 0 unless the text starts with \u and four hex digits. */
static uint32_t code_unit_at(const char *at)
{
    static const char digits[] = "0123456789abcdef";
    uint32_t unit = 0;
    if (at[0] != '\\' || at[1] != 'u')
        return 0;
    for (int i = 2; i < 6; i++) {
        const char *digit = at[i] ? strchr(digits, vtkp_fold(at[i])) : NULL;
        if (!digit)
            return 0;
        unit = 16 * unit + (uint32_t)(digit - digits);
    }
    return unit;
}

static void append_utf8(struct vtkp_buffer *text, uint32_t character)
{
    static const uint8_t leads[] = { 0, 0xC0, 0xE0, 0xF0 };
    const int further = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    vtkp_append(text, &(uint8_t){ (uint8_t)(leads[further] | character >> 6 * further) }, 1);
    for (int i = further; i-- > 0;)
        vtkp_append(text, &(uint8_t){ (uint8_t)(0x80 | (character >> 6 * i & 0x3F)) }, 1);
}

static int take_escape(struct vtkp_json *json)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = json->at[1] ? strchr(letters, json->at[1]) : NULL;
    uint32_t character = letter ? (uint32_t)meanings[letter - letters] : code_unit_at(json->at);
    if (character == 0)
        return vtkp_json_expected(json, "an escape; a backslash must be written twice");
    json->at += letter ? 2 : 6;
    const uint32_t low = code_unit_at(json->at);
    if (character >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
        character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
        json->at += 6;
    }
    append_utf8(&json->string, character);
    return VTKP_OK;
}

int vtkp_json_string(struct vtkp_json *json)
{
    if (!accept(json, '"'))
        return vtkp_json_expected(json, "a string in double quotes");
    json->string.size = 0;
    for (;;) {
        const size_t plain = strcspn(json->at, "\"\\\n");
        vtkp_append(&json->string, json->at, plain);
        json->at += plain;
        if (*json->at != '\\')
            break;
        VTKP_TRY(take_escape(json));
    }
    if (*json->at != '"')
        return vtkp_json_expected(json, "the end of the string");
    json->at++;
    vtkp_append(&json->string, "", 1);
    return vtkp_buffer_status(&json->string, json->error);
}

int vtkp_json_number(struct vtkp_json *json, double *number)
{
    const bool is_quoted = vtkp_json_peek(json) == '"';
    const char *first = json->at + is_quoted;
    const size_t length = strcspn(first, is_quoted ? "\"" : ENDS_OF_WORDS);
    if (!vtkp_parse_real(first, length, number) || (is_quoted && first[length] != '"'))
        return vtkp_json_expected(json, "a finite number");
    json->at = first + length + is_quoted;
    return VTKP_OK;
}

static int pass_plain_value(struct vtkp_json *json)
{
    if (*json->at == '"')
        return vtkp_json_string(json);
    const size_t length = strcspn(json->at, ENDS_OF_WORDS);
    json->at += length;
    return length > 0 ? VTKP_OK : vtkp_json_expected(json, "a value");
}

int vtkp_json_pass(struct vtkp_json *json)
{
    char brackets[DEEPEST];
    int64_t counts[DEEPEST];
    int depth = 0;
    do {
        const char next = vtkp_json_peek(json);
        if (next != '{' && next != '[') {
            VTKP_TRY(pass_plain_value(json));
        } else if (depth < DEEPEST) {
            brackets[depth] = next;
            counts[depth++] = 0;
        } else {
            return VTKP_FAIL(json->error, VTKP_ERROR_UNSUPPORTED, "it nests over %d deep", DEEPEST);
        }
        for (; depth > 0; depth--) {
            VTKP_TRY(vtkp_json_next(json, brackets[depth - 1], counts + depth - 1));
            if (counts[depth - 1] >= 0)
                break;
        }
    } while (depth > 0);
    return VTKP_OK;
}
