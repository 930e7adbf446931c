#include "series/json_scanner.h"

#include <errno.h>

#include "base/number.h"
#include "base/words.h"
#include "base/xml.h"

/* Far above a step with the longest path; stops a file that is no index from filling memory. */
enum { LONGEST_STEP = 1 << 20 };

/* A token is one of these, a bracket, a brace or a colon. */
enum { STRING = '"', WORD = 'w' };

#define BAD(scanner, ...) VTKP_FAIL((scanner)->error, VTKP_ERROR_DATA, __VA_ARGS__)

static int skip_blanks(FILE *file)
{
    for (;;) {
        int c = getc(file);
        if (c == ',' || vtkp_is_blank((char)c))
            continue;
        if (c != '/')
            return c;
        const int kind = getc(file);
        for (int before = 0; (c = getc(file)) != EOF; before = c)
            if (kind == '*' ? before == '*' && c == '/' : c == '\n')
                break;
    }
}

static int add_character(struct vtkp_step_scanner *scanner, int c)
{
    if (ferror(scanner->file))
        return VTKP_FAIL_SYSTEM(scanner->error, errno, "read the index");
    if (c == EOF)
        return BAD(scanner, "the index is cut short after %" PRId64 " steps", scanner->steps);
    if (c < ' ' || scanner->tag.size > LONGEST_STEP)
        return BAD(scanner,
                   "it is no .series index: it has a control character or an endless text");
    vtkp_print(&scanner->tag, "%c", c);
    return vtkp_buffer_status(&scanner->tag, scanner->error);
}

static int read_string(struct vtkp_step_scanner *scanner)
{
    for (int escaped = 0, digits = 0;;) {
        const int c = getc(scanner->file);
        VTKP_TRY(add_character(scanner, c));
        if ((digits > 0 && !strchr("0123456789abcdefABCDEF", c)) ||
            (escaped && !strchr("\"\\/bfnrtu", c)))
            return BAD(scanner, "a string has an escape that JSON lacks");
        if (c == '"' && !escaped)
            return VTKP_OK;
        digits = escaped && c == 'u' ? 4 : digits - (digits > 0);
        escaped = !escaped && c == '\\';
    }
}

/* Appends the next token to the scanner's text, and sets its kind. */
static int read_token(struct vtkp_step_scanner *scanner, int *kind)
{
    int c = *kind = skip_blanks(scanner->file);
    VTKP_TRY(add_character(scanner, c));
    if (c == STRING)
        return read_string(scanner);
    if (strchr("{}[]:", c))
        return VTKP_OK;
    *kind = WORD;
    while ((c = getc(scanner->file)) > ' ' && !strchr("{}[]:,/\"", c))
        VTKP_TRY(add_character(scanner, c));
    (void)ungetc(c, scanner->file);
    return VTKP_OK;
}

/* Reads up to the start of the list of files, or once that has ended, to the end of the index. */
static int read_surroundings(struct vtkp_step_scanner *scanner)
{
    int64_t depth = scanner->has_collection;
    for (bool follows_key = false;;) {
        int kind;
        scanner->tag.size = 0;
        VTKP_TRY(read_token(scanner, &kind));
        if (kind == '[' && follows_key) {
            if (scanner->has_collection)
                return BAD(scanner, "it has two lists of files");
            scanner->has_collection = true;
            return VTKP_OK;
        }
        const char *text = vtkp_text_of(&scanner->tag);
        follows_key = kind == ':' ? follows_key : depth == 1 && strcmp(text, "\"files\"") == 0;
        depth += (kind == '{' || kind == '[') - (kind == '}' || kind == ']');
        if (depth <= 0 && strcmp(text, "\xEF\xBB\xBF") != 0)
            return scanner->has_collection
                       ? VTKP_OK
                       : BAD(scanner, "it is no .series index: there is no list of files");
    }
}

/* Checks a word. If it is a number, it is formatted anew, in a way that JSON allows. */
static int take_word(struct vtkp_step_scanner *scanner, size_t start, bool *is_number,
                     double *number)
{
    struct vtkp_buffer *tag = &scanner->tag;
    const char *word = vtkp_text_of(tag) + start;
    *is_number = vtkp_parse_real(word, tag->size - start, number);
    if (!*is_number)
        return strcmp(word, "true") == 0 || strcmp(word, "false") == 0 || strcmp(word, "null") == 0
                   ? VTKP_OK
                   : BAD(scanner, "'%.40s' is no finite number", word);
    char text[VTKP_NUMBER_CAPACITY];
    vtkp_format_real(text, *number, false);
    tag->size = start;
    vtkp_print(tag, "%s", text);
    return vtkp_buffer_status(tag, scanner->error);
}

/* What is known of a step so far. The file's name is at a position in the scanner's text. */
struct members {
    size_t file, file_length;
    bool has_time;
    double time;
};

/* The member's name has been read, and starts at `start`. */
static int read_value(struct vtkp_step_scanner *scanner, size_t start, struct members *members)
{
    struct vtkp_buffer *tag = &scanner->tag;
    const bool is_name = strcmp(vtkp_text_of(tag) + start, "\"name\"") == 0,
               is_time = strcmp(vtkp_text_of(tag) + start, "\"time\"") == 0;
    int colon, kind;
    VTKP_TRY(read_token(scanner, &colon));
    vtkp_print(tag, " ");
    start = tag->size;
    VTKP_TRY(read_token(scanner, &kind));
    if (colon != ':' || (kind != STRING && kind != WORD))
        return BAD(scanner, "a member is not a name, a colon and a plain value");
    bool is_number = false;
    double number = 0;
    if (kind == WORD)
        VTKP_TRY(take_word(scanner, start, &is_number, &number));
    if (is_time) {
        members->has_time = is_number;
        members->time = number;
    }
    if (is_name && kind == STRING) {
        members->file = start + 1;
        members->file_length = tag->size - start - 2;
    }
    return VTKP_OK;
}

static int read_step(struct vtkp_step_scanner *scanner, struct vtkp_listed_step *step)
{
    struct vtkp_buffer *tag = &scanner->tag;
    struct members members = { 0 };
    size_t end = tag->size = 0;
    for (int kind;; end = tag->size) {
        vtkp_print(tag, "%s", end > 0 ? ", " : "");
        const size_t start = tag->size;
        VTKP_TRY(read_token(scanner, &kind));
        if (kind == '}')
            break;
        if (kind != STRING)
            return BAD(scanner, "a member's name is not in quotes");
        VTKP_TRY(read_value(scanner, start, &members));
    }
    tag->bytes[end] = 0;
    if (!members.has_time)
        return BAD(scanner, "its time is missing or is no finite number");
    if (!members.file)
        return BAD(scanner, "it names no file");
    if (vtkp_check_name(vtkp_text_of(tag), "its text", scanner->error) != VTKP_OK)
        return scanner->error->status = VTKP_ERROR_DATA;
    *step = (struct vtkp_listed_step){ vtkp_text_of(tag), vtkp_text_of(tag) + members.file,
                                       members.file_length, members.time };
    return VTKP_OK;
}

int vtkp_next_json_step(struct vtkp_step_scanner *scanner, struct vtkp_listed_step *step)
{
    step->text = NULL;
    if (scanner->has_ended)
        return VTKP_OK;
    if (!scanner->has_collection)
        VTKP_TRY(read_surroundings(scanner));
    int kind;
    VTKP_TRY(read_token(scanner, &kind));
    scanner->has_ended = kind == ']';
    if (scanner->has_ended)
        return read_surroundings(scanner);
    int status = kind == '{' ? read_step(scanner, step) : BAD(scanner, "it is no object");
    return vtkp_blame(scanner->error, status, "step %" PRId64, scanner->steps++);
}
