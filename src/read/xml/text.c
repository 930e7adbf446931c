#include "read/xml/text.h"

#include "base/number.h"
#include "base/words.h"
#include "codec/ascii.h"

/* Any number fits many times over. */
enum { WINDOW = 16 * 1024, LONGEST_QUOTE = 40 };

/* Fortran prints an exponent that leaves no room for its letter as a sign and three digits. */
enum { BARE_EXPONENT = 4 };

struct words {
    int (*take)(struct words *words, const char *text, size_t length);
    bool may_be_split;
    int type;
    int64_t count;
    struct vtkp_buffer *out;
    struct vtkp_error *error;
};

static bool is_sign(char c)
{
    return c == '-' || c == '+';
}

/* Tells whether the sign at `at` belongs to the exponent of the number that starts the text. */
static bool signs_exponent(const char *text, size_t at, size_t size)
{
    if (vtkp_fold(text[at - 1]) == 'e' || vtkp_fold(text[at - 1]) == 'd')
        return true;
    size_t end = at + BARE_EXPONENT, points = 0;
    if (end > size || (end < size && !vtkp_is_blank(text[end]) && !is_sign(text[end])))
        return false;
    for (size_t i = is_sign(*text); i < end; i++) {
        if (i < at && text[i] == '.')
            points++;
        else if (i != at && (text[i] < '0' || text[i] > '9'))
            return false;
    }
    return points == 1;
}

/* A number also ends at the sign of the next, as fixed formats may leave no blank before that. */
static size_t word_length(const char *text, size_t size, bool is_number)
{
    size_t end = 0;
    while (end < size && !vtkp_is_blank(text[end]) &&
           !(is_sign(text[end]) && is_number && end > 0 && !signs_exponent(text, end, size)))
        end++;
    return end;
}

static int visit_span(const struct vtkp_input *input, const struct vtkp_span *span,
                      struct words *words)
{
    char text[WINDOW];
    for (int64_t position = span->begin; position < span->end;) {
        size_t size = (size_t)VTKP_MIN(span->end - position, WINDOW), at = 0;
        bool goes_on = position + (int64_t)size < span->end;
        VTKP_TRY(vtkp_input_status(vtkp_read_input(input, position, size, text), words->error));
        while (at < size) {
            size_t length = word_length(text + at, size - at, !words->may_be_split);
            /* A number that the window may have cut is read again with the next. */
            if (at + length + BARE_EXPONENT >= size && goes_on && at > 0 && !words->may_be_split)
                break;
            if (length > 0)
                VTKP_TRY(words->take(words, text + at, length));
            at += VTKP_MAX(length, (size_t)1);
        }
        position += (int64_t)at;
    }
    return VTKP_OK;
}

static int visit_words(const struct vtkp_input *input, const struct vtkp_node *array,
                       struct words *words)
{
    for (const struct vtkp_span *span = array->spans; span; span = span->next)
        VTKP_TRY(visit_span(input, span, words));
    return vtkp_buffer_status(words->out, words->error);
}

static int append_word(struct words *words, const char *text, size_t length)
{
    vtkp_append(words->out, text, length);
    return VTKP_OK;
}

int vtkp_join_text(const struct vtkp_input *input, const struct vtkp_node *array,
                   struct vtkp_buffer *joined, struct vtkp_error *error)
{
    return visit_words(input, array,
                       &(struct words){ append_word, true, .out = joined, .error = error });
}

static bool append_byte(struct words *words, const char *text, size_t length)
{
    int16_t number;
    if (!vtkp_parse_value(VTKP_INT16, text, length, (uint8_t *)&number))
        return false;
    if (words->type != VTKP_BIT || words->count % 8 == 0)
        vtkp_append(words->out, &(uint8_t){ words->type == VTKP_BIT ? 0 : (uint8_t)number }, 1);
    if (words->type == VTKP_BIT && !words->out->has_failed)
        words->out->bytes[words->count / 8] |= (uint8_t)((number & 1) << (7 - words->count % 8));
    /* The bytes of a string come with or without a sign. */
    return words->type == VTKP_BIT ? number == 0 || number == 1
                                   : number >= INT8_MIN && number <= UINT8_MAX;
}

static int append_value(struct words *words, const char *text, size_t length)
{
    uint8_t value[sizeof(double)];
    bool is_number = vtkp_is_type(words->type);
    if (length == WINDOW || !(is_number ? vtkp_parse_value(words->type, text, length, value)
                                        : append_byte(words, text, length)))
        return VTKP_FAIL(words->error, VTKP_ERROR_DATA, "value %" PRId64 ", '%.*s', is no %s",
                         words->count, (int)VTKP_MIN(length, (size_t)LONGEST_QUOTE), text,
                         vtkp_type_name(words->type));
    if (is_number)
        vtkp_append(words->out, value, (size_t)vtkp_type_size(words->type));
    words->count++;
    return VTKP_OK;
}

int vtkp_parse_text(const struct vtkp_input *input, const struct vtkp_node *array, int type,
                    struct vtkp_buffer *values, int64_t *count, struct vtkp_error *error)
{
    struct words words = { append_value, false, type, 0, values, error };
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    int status = visit_words(input, array, &words);
    vtkp_leave_default_arithmetic(&host);
    *count = words.count;
    return status;
}
