#include "read/legacy/numbers.h"

#include "base/number.h"
#include "base/words.h"
#include "codec/ascii.h"
#include "read/queue.h"

enum {
    LONGEST_QUOTE = 40,
    /* Few numbers take more characters than this with their blanks, so one read usually fetches a
     * short range. */
    USUAL_WIDTH = 32,
    /* A number of this many digits fits an int64_t. */
    MOST_INTEGER_DIGITS = 18,
};

/* Microsoft's C library once printed 1.#INF, 1.#QNAN and -1.#IND, and padded them with zeros. */
static bool parse_microsoft_word(int type, const char *text, size_t length, uint8_t *to)
{
    const size_t sign = vtkp_is_sign(*text), prefix = sign + strlen("1.#");
    if (length < prefix + 3 || memcmp(text + sign, "1.#", prefix - sign) != 0)
        return false;
    const int word = vtkp_find_word("INF|IND|QNA|SNA", text + prefix, 3);
    const char *usual = word > 0 ? "nan" : *text == '-' ? "-inf" : "inf";
    return word >= 0 && vtkp_parse_value(type, usual, strlen(usual), to);
}

bool vtkp_parse_legacy_value(int type, const char *text, size_t length, uint8_t *to)
{
    if (vtkp_parse_value(type, text, length, to))
        return true;
    if (!vtkp_is_integer_type(type))
        return parse_microsoft_word(type, text, length, to);
    /* VTK writes a char of -3 as 253, and takes -1 for the largest value of an unsigned type. */
    if (vtkp_is_signed(type))
        return type == VTKP_INT8 && vtkp_parse_value(VTKP_UINT8, text, length, to);
    return vtkp_parse_value(type - 1, text, length, to);
}

VTKP_INLINE bool ends_word(const char *at)
{
    return vtkp_is_gap(*at) || vtkp_splits_word(at);
}

static size_t word_length(const char *word)
{
    size_t length = 1;
    while (length < VTKP_LONGEST_NUMBER && !ends_word(word + length))
        length++;
    return length;
}

/* These two return the end of the word, or NULL if they cannot take it. */
static const char *parse_unusual(int type, const char *word, uint8_t *to)
{
    const size_t length = word_length(word);
    return length < VTKP_LONGEST_NUMBER && vtkp_parse_legacy_value(type, word, length, to)
               ? word + length
               : NULL;
}

VTKP_INLINE const char *parse_usual(int type, const char *word, uint8_t *to)
{
    uint64_t bits = 0;
    const char *end;
    if (vtkp_is_integer_type(type)) {
        const bool is_negative = *word == '-';
        const char *digits = word + is_negative;
        end = vtkp_scan_digits(digits, &bits);
        bits = is_negative ? 0 - bits : bits;
        if (VTKP_RARELY(end == digits || end - digits > MOST_INTEGER_DIGITS ||
                        (int64_t)bits < vtkp_least_integer(type) ||
                        (int64_t)bits > vtkp_most_integer(type)))
            return NULL;
    } else {
        end = vtkp_scan_real(word, type == VTKP_FLOAT32, &bits);
        /* The window's margin may have cut off a longer one. */
        if (VTKP_RARELY(!end || end - word >= VTKP_LONGEST_NUMBER))
            return NULL;
    }
    vtkp_store_integer(to, vtkp_type_size(type), bits);
    return ends_word(end) ? end : NULL;
}

struct parsing {
    const char *at, *limit;
    uint8_t *to, *full;
};

/* Takes the words that start before the limit. Returns false at one that is no such value. */
VTKP_INLINE bool parse_words(int type, struct parsing *parsing)
{
    const char *at = parsing->at, *const limit = parsing->limit;
    uint8_t *to = parsing->to, *const full = parsing->full;
    bool is_sound = true;
    while (at < limit && to < full) {
        if (vtkp_is_gap(*at)) {
            at++;
            continue;
        }
        const char *end = parse_usual(type, at, to);
        if (VTKP_RARELY(!end) && !(end = parse_unusual(type, at, to))) {
            is_sound = false;
            break;
        }
        at = end;
        to += vtkp_type_size(type);
    }
    parsing->at = at;
    parsing->to = to;
    return is_sound;
}

/* The usual types get loops of their own. */
static bool parse_window(int type, struct parsing *parsing)
{
    switch (type) {
    case VTKP_FLOAT32:
        return parse_words(VTKP_FLOAT32, parsing);
    case VTKP_FLOAT64:
        return parse_words(VTKP_FLOAT64, parsing);
    case VTKP_INT32:
        return parse_words(VTKP_INT32, parsing);
    case VTKP_INT64:
        return parse_words(VTKP_INT64, parsing);
    default:
        return parse_words(type, parsing);
    }
}

static int parse_range(const struct vtkp_input *input, struct vtkp_legacy_source source,
                       struct vtkp_interval values, uint8_t *to, struct vtkp_error *error)
{
    const struct vtkp_word_run *run = &source.array->run;
    const int type = source.array->type;
    struct parsing parsing = { .to = to,
                               .full = to + (values.end - values.begin) * vtkp_type_size(type) };
    struct vtkp_text_window window;
    window.begin = window.end = 0;
    int64_t position;
    VTKP_TRY(
        vtkp_find_word_in_run(source.index, input, &window, run, values.begin, &position, error));
    while (parsing.to < parsing.full) {
        const int64_t left = (parsing.full - parsing.to) / vtkp_type_size(type);
        if (position >= run->end)
            return VTKP_FAIL(error, VTKP_ERROR_IO, "the file has changed since it was opened");
        if (position >= window.end)
            VTKP_TRY(vtkp_move_window(
                &window, input, position,
                VTKP_MIN(run->end, position + VTKP_MAX(USUAL_WIDTH * left, VTKP_STRETCH)), error));
        const char *first = parsing.at = vtkp_text_at(&window, position);
        parsing.limit = vtkp_text_at(&window, window.end);
        const bool is_sound = parse_window(type, &parsing);
        position += parsing.at - first;
        if (!is_sound)
            return vtkp_blame_position(
                source.index, input, position,
                VTKP_FAIL(error, VTKP_ERROR_DATA, "'%.*s' is no %s",
                          (int)VTKP_MIN(word_length(parsing.at), (size_t)LONGEST_QUOTE), parsing.at,
                          vtkp_type_name(type)),
                error);
    }
    return VTKP_OK;
}

int vtkp_load_numbers(const struct vtkp_call *call, const struct vtkp_input *input,
                      struct vtkp_legacy_source source, struct vtkp_interval values, uint8_t *to)
{
    if (values.begin == values.end)
        return VTKP_OK;
    if (source.index->stretches) {
        fenv_t host;
        vtkp_enter_default_arithmetic(&host);
        const int status = parse_range(input, source, values, to, call->error);
        vtkp_leave_default_arithmetic(&host);
        return status;
    }
    const int64_t unit = sizeof(int32_t);
    const size_t size = (size_t)((values.end - values.begin) * unit);
    VTKP_TRY(vtkp_input_status(
        vtkp_read_input(input, source.array->run.begin + values.begin * unit, size, to),
        call->error));
    if (!VTKP_BIG_ENDIAN)
        vtkp_swap_bytes(to, to, size, sizeof(int32_t));
    return VTKP_OK;
}

static int load_text(const struct vtkp_call *call, const struct vtkp_stored *stored,
                     struct vtkp_interval range, uint8_t *target, const uint8_t **values)
{
    const int64_t unit = vtkp_type_size(stored->type);
    if (!(*values = target = vtkp_output_buffer(call, range, target)))
        return VTKP_OUT_OF_MEMORY(call->error);
    return vtkp_load_numbers(call, &stored->input, vtkp_source_held(stored),
                             (struct vtkp_interval){ range.begin / unit, range.end / unit },
                             target);
}

int vtkp_open_numbers(const struct vtkp_call *call, struct vtkp_legacy_source source,
                      struct vtkp_stored *stored)
{
    const struct vtkp_word_run *run = &source.array->run;
    stored->type = source.array->type;
    stored->values = run->count;
    stored->start = run->begin;
    stored->size = stored->length = run->end - run->begin;
    stored->needs_swap = !VTKP_BIG_ENDIAN;
    if (source.index->stretches) {
        stored->size = run->count * vtkp_type_size(stored->type);
        stored->load = load_text;
    }
    vtkp_append(&stored->held, &source, sizeof source);
    return vtkp_buffer_status(&stored->held, call->error);
}

int vtkp_read_numbers(const struct vtkp_call *call, const struct vtkp_input_file *file,
                      const struct vtkp_legacy_array *array, struct vtkp_interval values, int type,
                      void *to)
{
    struct vtkp_stored stored;
    int status = vtkp_open_array(call, file, array, false, &stored);
    if (status == VTKP_OK)
        status = vtkp_read_values(call, &stored, values.begin, values.end - values.begin, type, to);
    vtkp_close_stored(call, &stored);
    return status;
}
