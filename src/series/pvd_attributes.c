#include "series/pvd_attributes.h"

#include <stdlib.h>

#include "base/xml.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_:"
#define DIGITS "0123456789"

/* ParaView writes at most five. The limit keeps the search for a repeated name short. */
enum { MOST_ATTRIBUTES = 64 };

struct attribute {
    struct vtkp_word name, value;
};

/* Returns the text after the next attribute, or NULL if there is no well-formed one. */
static const char *read_attribute(const char *at, struct attribute *attribute)
{
    const char *name = at + strspn(at, VTKP_BLANKS);
    if (name == at || strspn(name, LETTERS) == 0)
        return NULL;
    attribute->name = (struct vtkp_word){ name, strspn(name, LETTERS DIGITS ".-") };
    at = name + attribute->name.length;
    at += strspn(at, VTKP_BLANKS);
    if (*at++ != '=')
        return NULL;
    at += strspn(at, VTKP_BLANKS);
    const char *end = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    if (!end)
        return NULL;
    attribute->value = (struct vtkp_word){ at + 1, (size_t)(end - at - 1) };
    return end + 1;
}

static bool is_word(struct vtkp_word word, const char *text, size_t length)
{
    return word.length == length && memcmp(word.text, text, length) == 0;
}

/* The text is what follows an '&'. */
static bool is_reference(const char *text)
{
    static const char *const entities[] = { "amp;", "lt;", "gt;", "quot;", "apos;" };
    for (size_t i = 0; i < VTKP_COUNT_OF(entities); i++)
        if (vtkp_starts_with(text, entities[i]))
            return true;
    if (*text++ != '#')
        return false;
    bool is_hexadecimal = *text == 'x';
    text += is_hexadecimal;
    size_t digits = strspn(text, is_hexadecimal ? DIGITS "abcdefABCDEF" : DIGITS);
    if (digits == 0 || text[digits] != ';')
        return false;
    unsigned long long character = strtoull(text, NULL, is_hexadecimal ? 16 : 10);
    return character <= UINT32_MAX && vtkp_is_xml_character((uint32_t)character);
}

static bool is_escaped(struct vtkp_word value)
{
    for (size_t i = 0; i < value.length; i++)
        if (value.text[i] == '<' || (value.text[i] == '&' && !is_reference(value.text + i + 1)))
            return false;
    return true;
}

int vtkp_check_attributes(const char *text, struct vtkp_error *error)
{
    if (*text && vtkp_check_name(text, "its text", error) != VTKP_OK)
        return error->status = VTKP_ERROR_DATA;
    struct attribute found[MOST_ATTRIBUTES];
    for (int count = 0; text[strspn(text, VTKP_BLANKS)]; count++) {
        if (count == MOST_ATTRIBUTES)
            return VTKP_FAIL(error, VTKP_ERROR_DATA, "it has over %d attributes", MOST_ATTRIBUTES);
        text = read_attribute(text, &found[count]);
        if (!text)
            return VTKP_FAIL(error, VTKP_ERROR_DATA,
                             "attribute %d is not a blank, a plain name, '=' and a quoted value",
                             count + 1);
        const struct vtkp_word name = found[count].name;
        if (!is_escaped(found[count].value))
            return VTKP_FAIL(error, VTKP_ERROR_DATA, "'%.*s' has a '<' or '&' that XML forbids",
                             (int)name.length, name.text);
        for (int earlier = 0; earlier < count; earlier++)
            if (is_word(found[earlier].name, name.text, name.length))
                return VTKP_FAIL(error, VTKP_ERROR_DATA, "'%.*s' is given twice", (int)name.length,
                                 name.text);
    }
    return VTKP_OK;
}

struct vtkp_word vtkp_find_attribute(const char *text, const char *name)
{
    for (struct attribute attribute; (text = read_attribute(text, &attribute));)
        if (is_word(attribute.name, name, strlen(name)))
            return attribute.value;
    return (struct vtkp_word){ NULL, 0 };
}
