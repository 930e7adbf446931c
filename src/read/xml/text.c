#include "read/xml/text.h"

#include "base/number.h"
#include "base/words.h"
#include "codec/ascii.h"

/* Any number fits many times over. */
enum { WINDOW = 16 * 1024, LONGEST_QUOTE = 40 };

struct words {
    int (*take)(struct words *words, const char *text, size_t length);
    bool may_be_split;
    int type;
    int64_t count;
    struct vtkp_buffer *out;
    struct vtkp_error *error;
};

static int visit_span(const struct vtkp_input *input, const struct vtkp_span *span,
                      struct words *words)
{
    char text[WINDOW];
    for (int64_t position = span->begin; position < span->end;) {
        size_t size = (size_t)VTKP_MIN(span->end - position, WINDOW), at = 0;
        bool goes_on = position + (int64_t)size < span->end;
        VTKP_TRY(vtkp_input_status(vtkp_read_input(input, position, size, text), words->error));
        for (size_t end = 0; at < size; at = end + (end < size)) {
            for (end = at; end < size && !vtkp_is_blank(text[end]);)
                end++;
            /* A word that the window cuts is read again with the next. */
            if (end == size && goes_on && at > 0 && !words->may_be_split)
                break;
            if (end > at)
                VTKP_TRY(words->take(words, text + at, end - at));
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
