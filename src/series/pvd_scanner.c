#include "series/pvd_scanner.h"

#include <errno.h>

#include "base/number.h"
#include "series/pvd_attributes.h"

/* Far above a step with the longest path; stops a file that is no index from filling memory. */
enum { LONGEST_TAG = 1 << 20 };

/* Markup within which quotes and '>' mean nothing, until its own ending. */
static const struct {
    const char *start, *end;
} free_texts[] = { { "!--", "--" }, { "![CDATA[", "]]" }, { "?", "?" } };

static int find_free_text(const struct vtkp_buffer *tag)
{
    for (int i = 0; i < (int)VTKP_COUNT_OF(free_texts); i++)
        if (tag->size == strlen(free_texts[i].start) &&
            memcmp(tag->bytes, free_texts[i].start, tag->size) == 0)
            return i;
    return -1;
}

static bool ends_free_text(const struct vtkp_buffer *tag, int kind)
{
    size_t length = strlen(free_texts[kind].end);
    return tag->size >= strlen(free_texts[kind].start) + length &&
           memcmp(tag->bytes + tag->size - length, free_texts[kind].end, length) == 0;
}

static int add_to_tag(struct vtkp_step_scanner *scanner, int c)
{
    if (c == '\0')
        return VTKP_FAIL(scanner->error, VTKP_ERROR_DATA,
                         "it is no .pvd index in UTF-8: a tag has a NUL byte");
    if (scanner->is_latin1 && c >= 0x80)
        vtkp_append(&scanner->tag, (uint8_t[]){ (uint8_t)(0xC0 | c >> 6), (uint8_t)(c & 0xBF) }, 2);
    else
        vtkp_append(&scanner->tag, &(uint8_t){ (uint8_t)c }, 1);
    return vtkp_buffer_status(&scanner->tag, scanner->error);
}

/* Entities and default attributes would give the steps another meaning in a new index. */
static int refuse_declarations(const struct vtkp_step_scanner *scanner, int c)
{
    const struct vtkp_buffer *tag = &scanner->tag;
    if (c == '[' && tag->size > 1 && tag->bytes[0] == '!' && tag->bytes[1] != '[')
        return VTKP_FAIL(scanner->error, VTKP_ERROR_DATA,
                         "an index whose DOCTYPE has declarations cannot be continued");
    return VTKP_OK;
}

/* Gives the quote that is open after this character, or 0. */
static int follow_quotes(int quote, int c)
{
    if (quote)
        return c == quote ? 0 : quote;
    return c == '"' || c == '\'' ? c : 0;
}

/* Reads what lies between the next '<' and its '>'. At the end of the file the tag is empty. */
static int read_tag(struct vtkp_step_scanner *scanner)
{
    struct vtkp_buffer *tag = &scanner->tag;
    int c, quote = 0, free_text = -1;
    do
        c = getc(scanner->file);
    while (c != EOF && c != '<');
    for (tag->size = 0; (c = getc(scanner->file)) != EOF && tag->size < LONGEST_TAG;) {
        if (c == '>' && (free_text < 0 ? !quote : ends_free_text(tag, free_text)))
            break;
        if (free_text < 0)
            quote = follow_quotes(quote, c);
        if (free_text < 0 && !quote)
            VTKP_TRY(refuse_declarations(scanner, c));
        VTKP_TRY(add_to_tag(scanner, c));
        if (free_text < 0)
            free_text = find_free_text(tag);
    }
    if (ferror(scanner->file))
        return VTKP_FAIL_SYSTEM(scanner->error, errno, "read the index");
    if (c != '>')
        tag->size = 0;
    /* Whether an element closes itself makes no difference here. */
    while (tag->size > 0 && strchr(VTKP_BLANKS "/", tag->bytes[tag->size - 1]))
        tag->size--;
    vtkp_print(tag, "%s", "");
    return vtkp_buffer_status(tag, scanner->error);
}

static bool is_element(const char *tag, const char *name)
{
    return strcspn(tag, VTKP_BLANKS) == strlen(name) && vtkp_starts_with(tag, name);
}

static bool declares_latin1(const char *declaration)
{
    struct vtkp_word encoding = vtkp_find_attribute(declaration, "encoding");
    return encoding.text && vtkp_find_word("ISO-8859-1", encoding.text, encoding.length) >= 0;
}

static int parse_step(const char *attributes, struct vtkp_listed_step *step,
                      struct vtkp_error *error)
{
    VTKP_TRY(vtkp_check_attributes(attributes, error));
    struct vtkp_word time = vtkp_find_attribute(attributes, "timestep");
    if (!time.text || !vtkp_parse_real(time.text, time.length, &step->time))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "its timestep is missing or is no finite number");
    struct vtkp_word file = vtkp_find_attribute(attributes, "file");
    if (!file.text)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "it names no file");
    step->file = file.text;
    step->file_length = file.length;
    step->text = attributes;
    return VTKP_OK;
}

int vtkp_next_pvd_step(struct vtkp_step_scanner *scanner, struct vtkp_listed_step *step)
{
    for (step->text = NULL; !scanner->has_ended;) {
        VTKP_TRY(read_tag(scanner));
        const char *tag = vtkp_text_of(&scanner->tag);
        if (!*tag)
            break;
        if (is_element(tag, "?xml"))
            scanner->is_latin1 = declares_latin1(tag + strlen("?xml"));
        scanner->has_collection |= is_element(tag, "Collection");
        scanner->has_ended = is_element(tag, "/VTKFile");
        if (scanner->has_collection && is_element(tag, "DataSet"))
            return vtkp_blame(scanner->error,
                              parse_step(tag + strlen("DataSet"), step, scanner->error),
                              "step %" PRId64, scanner->steps++);
    }
    if (!scanner->has_collection)
        return VTKP_FAIL(scanner->error, VTKP_ERROR_DATA,
                         "it is no .pvd index: there is no Collection element");
    if (!scanner->has_ended)
        return VTKP_FAIL(scanner->error, VTKP_ERROR_DATA,
                         "the index is cut short after %" PRId64 " steps", scanner->steps);
    return VTKP_OK;
}
