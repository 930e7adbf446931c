#include "read/legacy/scanner.h"

#include <stdio.h>

#include "base/number.h"
#include "base/words.h"
#include "base/xml.h"
#include "read/legacy/numbers.h"

enum { END = -1, LONGEST_QUOTE = 40 };

struct vtkp_scanner *vtkp_new_scanner(const struct vtkp_call *call, const struct vtkp_input *input,
                                      const struct vtkp_word_index *index, int64_t position)
{
    struct vtkp_scanner *scanner = vtkp_allocate(call->allocator, sizeof *scanner);
    if (!scanner)
        return NULL;
    /* The large buffers are not cleared, as a file may need a scanner for each of thousands of
     * small arrays of strings. */
    scanner->call = call;
    scanner->input = input;
    scanner->index = index;
    scanner->position = scanner->word_begin = position;
    scanner->failure.status = VTKP_OK;
    scanner->word_length = 0;
    scanner->word[0] = '\0';
    scanner->window.begin = scanner->window.end = 0;
    return scanner;
}

int vtkp_scan_status(const struct vtkp_scanner *scanner, int status)
{
    if (scanner->failure.status == VTKP_OK)
        return status;
    *scanner->call->error = scanner->failure;
    return scanner->failure.status;
}

static int byte_at(struct vtkp_scanner *scanner, int64_t position)
{
    struct vtkp_text_window *window = &scanner->window;
    if (position >= scanner->input->size || scanner->failure.status != VTKP_OK)
        return END;
    /* Most keywords are followed by values that the scanner jumps over, so it fetches little. */
    const int64_t begin = position / VTKP_STRETCH * VTKP_STRETCH;
    if ((position < window->begin || position >= window->end) &&
        vtkp_move_window(window, scanner->input, begin, begin + (int64_t)2 * VTKP_STRETCH,
                         &scanner->failure) != VTKP_OK)
        return END;
    return (uint8_t)*vtkp_text_at(window, position);
}

static int peek(struct vtkp_scanner *scanner)
{
    return byte_at(scanner, scanner->position);
}

/* A carriage return alone ends a line too. Windows may put two before a line feed. */
static bool ends_line(struct vtkp_scanner *scanner, int64_t position)
{
    const int c = byte_at(scanner, position);
    if (c != '\r')
        return c == '\n' || c == END;
    const int next = byte_at(scanner, position + 1);
    return (next == '\r' ? byte_at(scanner, position + 2) : next) != '\n';
}

void vtkp_pass_line(struct vtkp_scanner *scanner)
{
    while (!ends_line(scanner, scanner->position))
        scanner->position++;
    scanner->position += peek(scanner) != END;
}

int vtkp_words_in_line(struct vtkp_scanner *scanner, int most)
{
    int count = 0;
    bool is_in_word = false;
    for (int64_t at = scanner->position; count < most && !ends_line(scanner, at); at++) {
        count += !is_in_word && byte_at(scanner, at) > ' ';
        is_in_word = byte_at(scanner, at) > ' ';
    }
    return count;
}

bool vtkp_scan_word(struct vtkp_scanner *scanner)
{
    int c = peek(scanner);
    for (; c != END && c <= ' '; c = peek(scanner))
        scanner->position++;
    size_t length = 0;
    for (scanner->word_begin = scanner->position; c > ' ' && length <= VTKP_LONGEST_WORD;
         c = byte_at(scanner, ++scanner->position))
        scanner->word[length++] = (char)c;
    scanner->word[VTKP_MIN(length, (size_t)VTKP_LONGEST_WORD)] = '\0';
    scanner->word_length = length;
    return length > 0;
}

bool vtkp_word_starts_with(const struct vtkp_scanner *scanner, const char *keyword)
{
    const size_t length = strlen(keyword);
    return scanner->word_length >= length && vtkp_same_word(scanner->word, length, keyword, length);
}

bool vtkp_accept_word(struct vtkp_scanner *scanner, const char *keyword)
{
    const int64_t position = scanner->position, word_begin = scanner->word_begin;
    if (vtkp_scan_word(scanner) &&
        vtkp_same_word(scanner->word, scanner->word_length, keyword, strlen(keyword)))
        return true;
    scanner->position = position;
    scanner->word_begin = word_begin;
    return false;
}

int vtkp_refuse_word(struct vtkp_scanner *scanner, const char *expected)
{
    if (scanner->word_length == 0)
        return VTKP_BAD_WORD(scanner, "the file ends before %s", expected);
    /* Escapes show what an editor hides, such as a no-break space. */
    char quote[4 * LONGEST_QUOTE + 1] = "", *end = quote;
    for (size_t i = 0; i < VTKP_MIN(scanner->word_length, (size_t)LONGEST_QUOTE); i++) {
        const uint8_t c = (uint8_t)scanner->word[i];
        end += snprintf(end, sizeof "\\xFF", c > '~' ? "\\x%02X" : "%c", c);
    }
    return VTKP_BAD_WORD(scanner, "expected %s, but found '%s'", expected, quote);
}

int vtkp_scan_number(struct vtkp_scanner *scanner, const char *what, int type, void *number)
{
    if (!vtkp_scan_word(scanner) || scanner->word_length >= VTKP_LONGEST_NUMBER)
        return vtkp_refuse_word(scanner, what);
    /* The next word may follow without a blank, as in "POINTS 8float". */
    (void)byte_at(scanner, scanner->word_begin);
    const char *text = vtkp_text_at(&scanner->window, scanner->word_begin);
    size_t length = 1;
    while (scanner->failure.status == VTKP_OK && length < scanner->word_length &&
           !vtkp_splits_word(text + length))
        length++;
    if (vtkp_is_integer_type(type)) { /* The D of "8double" starts no exponent. */
        const size_t digits = strspn(scanner->word, "0123456789");
        length = digits > 0 && vtkp_same_word(scanner->word + digits, 2, "do", 2) ? digits : length;
    }
    scanner->position = scanner->word_begin + (int64_t)length;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    const bool is_number = vtkp_parse_legacy_value(type, scanner->word, length, number);
    vtkp_leave_default_arithmetic(&host);
    return is_number ? VTKP_OK : vtkp_refuse_word(scanner, what);
}

int vtkp_scan_count(struct vtkp_scanner *scanner, const char *what, int64_t *count)
{
    VTKP_TRY(vtkp_scan_number(scanner, what, VTKP_INT64, count));
    return *count >= 0 && *count <= VTKP_LARGEST_ARRAY / 8 ? VTKP_OK
                                                           : vtkp_refuse_word(scanner, what);
}

static int hex_digit(uint8_t c)
{
    if (vtkp_is_digit((char)c))
        return c - '0';
    return (c | ' ') >= 'a' && (c | ' ') <= 'f' ? (c | ' ') - 'a' + 10 : -1;
}

/* Decodes each %XX in place, but for a NUL, which would end the string. Returns the new length. */
static size_t unescape(uint8_t *text, size_t length)
{
    size_t decoded = 0;
    for (size_t at = 0; at < length; at++) {
        const int high = text[at] == '%' && length - at > 2 ? hex_digit(text[at + 1]) : -1;
        const int low = high >= 0 ? hex_digit(text[at + 2]) : -1;
        const bool is_escape = low >= 0 && high + low > 0;
        text[decoded++] = is_escape ? (uint8_t)(16 * high + low) : text[at];
        at += is_escape ? 2 : 0;
    }
    return decoded;
}

int vtkp_scan_name(struct vtkp_scanner *scanner, struct vtkp_arena *arena, const char **name)
{
    if (!vtkp_scan_word(scanner))
        return vtkp_refuse_word(scanner, "a name");
    if (scanner->word_length > VTKP_LONGEST_WORD)
        return VTKP_FAIL_AT_WORD(scanner, VTKP_ERROR_UNSUPPORTED, "a name has over %d characters",
                                 VTKP_LONGEST_WORD);
    uint8_t *word = (uint8_t *)scanner->word;
    word[unescape(word, scanner->word_length)] = '\0';
    /* The file names no encoding, so a byte that is no UTF-8 stays an escape. */
    struct vtkp_buffer text = { .allocator = arena->allocator };
    while (*word) {
        uint32_t character;
        const int length = vtkp_decode_character(word, &character);
        const bool is_text = length > 0 && vtkp_is_xml_character(character);
        if (is_text)
            vtkp_append(&text, word, (size_t)length);
        else
            vtkp_print(&text, "%%%02X", *word);
        word += is_text ? length : 1;
    }
    *name = text.has_failed ? NULL : vtkp_arena_copy(arena, vtkp_text_of(&text), text.size);
    vtkp_buffer_free(&text);
    return *name ? VTKP_OK : VTKP_OUT_OF_MEMORY(scanner->call->error);
}

static void take_bytes(struct vtkp_scanner *scanner, int64_t end, struct vtkp_buffer *text)
{
    for (int64_t at = scanner->position; text && at < end; at++) {
        const uint8_t byte = (uint8_t)byte_at(scanner, at);
        if (byte != 0)
            vtkp_append(text, &byte, 1);
        else
            vtkp_append_text(text, "%00");
    }
    scanner->position = end;
}

/* The first two bits tell whether the length has 8, 4, 2 or 1 bytes. */
static bool scan_counted(struct vtkp_scanner *scanner, struct vtkp_buffer *text)
{
    const int first = peek(scanner), bytes = 8 >> (first >> 6 & 3);
    uint64_t length = (uint64_t)first & 0x3F;
    if (scanner->input->size - scanner->position < bytes || first == END)
        return false;
    for (int i = 1; i < bytes; i++)
        length = length << 8 | (uint8_t)byte_at(scanner, scanner->position + i);
    scanner->position += bytes;
    if (length > (uint64_t)(scanner->input->size - scanner->position))
        return false;
    take_bytes(scanner, scanner->position + (int64_t)length, text);
    return true;
}

static bool scan_line(struct vtkp_scanner *scanner, bool is_variant, struct vtkp_buffer *text)
{
    if (peek(scanner) == END)
        return false;
    while (is_variant && peek(scanner) > ' ')
        scanner->position++;
    scanner->position += is_variant && peek(scanner) == ' ';
    int64_t end = scanner->position;
    while (byte_at(scanner, end) != '\r' && !ends_line(scanner, end))
        end++;
    /* VTK escapes each blank of a string, so bare ones at the end are padding. */
    while (end > scanner->position && vtkp_is_blank((char)byte_at(scanner, end - 1)))
        end--;
    const size_t start = text ? text->size : 0;
    take_bytes(scanner, end, text);
    if (text && text->size > start)
        text->size = start + unescape(text->bytes + start, text->size - start);
    vtkp_pass_line(scanner);
    return true;
}

int vtkp_scan_strings(struct vtkp_scanner *scanner, const struct vtkp_legacy_array *array,
                      struct vtkp_buffer *text)
{
    for (int64_t i = 0; i < array->run.count; i++) {
        scanner->word_begin = scanner->position;
        if (array->encoding == VTKP_AS_COUNTED
                ? !scan_counted(scanner, text)
                : !scan_line(scanner, array->encoding == VTKP_AS_VARIANTS, text))
            return VTKP_BAD_WORD(scanner, "the file ends after %" PRId64 " of %" PRId64 " strings",
                                 i, array->run.count);
        if (text)
            vtkp_append(text, "", 1);
    }
    return VTKP_OK;
}
