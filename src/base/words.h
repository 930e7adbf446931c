/* Compares words that people type, whatever the locale. */
#ifndef VTKP_BASE_WORDS_H
#define VTKP_BASE_WORDS_H

#include "base/bits.h"

VTKP_INLINE int vtkp_fold(char c)
{
    if (c == '_')
        return '-';
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Ignores ASCII case, and takes '_' for '-'. */
VTKP_INLINE bool vtkp_same_word(const char *a, size_t a_length, const char *b, size_t b_length)
{
    if (a_length != b_length)
        return false;
    for (size_t i = 0; i < a_length; i++)
        if (vtkp_fold(a[i]) != vtkp_fold(b[i]))
            return false;
    return true;
}

#define VTKP_BLANKS " \t\r\n"

VTKP_INLINE bool vtkp_is_blank(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

struct vtkp_word {
    const char *text;
    size_t length;
};

VTKP_INLINE struct vtkp_word vtkp_trim(const char *text, size_t length)
{
    for (; length > 0 && vtkp_is_blank(*text); length--)
        text++;
    while (length > 0 && vtkp_is_blank(text[length - 1]))
        length--;
    return (struct vtkp_word){ text, length };
}

/* The position of a word in a list such as "raw|base64", or -1. */
VTKP_INLINE int vtkp_find_word(const char *list, const char *word, size_t length)
{
    for (int index = 0;; index++) {
        size_t item = strcspn(list, "|");
        if (vtkp_same_word(list, item, word, length))
            return index;
        if (!list[item])
            return -1;
        list += item + 1;
    }
}

/* Unlike the functions above, this compares exactly. */
VTKP_INLINE bool vtkp_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

#endif
