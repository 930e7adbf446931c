#include "series/pvd_scanner.h"

#include <errno.h>

#include "base/number.h"
#include "base/xml.h"

#define BLANKS " \t\r\n"

/* Far above a step with the longest path; stops a file that is no index from filling memory. */
enum { LONGEST_TAG = 1 << 20 };

static bool is_open_comment(const struct vtkp_buffer *tag)
{
    return tag->size >= 3 && memcmp(tag->bytes, "!--", 3) == 0;
}

/* Reads what lies between the next '<' and its '>'. At the end of the file the tag is empty. */
static int read_tag(struct vtkp_pvd_scanner *scanner)
{
    struct vtkp_buffer *tag = &scanner->tag;
    int c, quote = 0;
    do
        c = getc(scanner->file);
    while (c != EOF && c != '<');
    for (tag->size = 0; (c = getc(scanner->file)) != EOF && tag->size < LONGEST_TAG;) {
        bool is_comment = is_open_comment(tag);
        if (c == '>' && !quote &&
            (!is_comment || (tag->size >= 5 && memcmp(tag->bytes + tag->size - 2, "--", 2) == 0)))
            break;
        if (!is_comment && (c == '"' || c == '\'') && (!quote || c == quote))
            quote = quote ? 0 : c;
        vtkp_append(tag, &(uint8_t){ (uint8_t)c }, 1);
        VTKP_TRY(vtkp_buffer_status(tag, scanner->error));
    }
    if (ferror(scanner->file))
        return VTKP_FAIL_SYSTEM(scanner->error, errno, "read the index");
    if (c != '>')
        tag->size = 0;
    /* Whether an element closes itself makes no difference here. */
    while (tag->size > 0 && strchr(BLANKS "/", tag->bytes[tag->size - 1]))
        tag->size--;
    vtkp_print(tag, "%s", "");
    return vtkp_buffer_status(tag, scanner->error);
}

static bool is_element(const char *tag, const char *name)
{
    return strcspn(tag, BLANKS) == strlen(name) && strncmp(tag, name, strlen(name)) == 0;
}

/* Returns the value and sets its length, or returns NULL. */
static const char *find_attribute(const char *at, const char *name, size_t *length)
{
    for (;;) {
        at += strspn(at, BLANKS);
        size_t name_length = strcspn(at, BLANKS "=");
        bool is_wanted = name_length == strlen(name) && strncmp(at, name, name_length) == 0;
        at += name_length + strspn(at + name_length, BLANKS "=");
        const char *end = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        if (!end)
            return NULL;
        *length = (size_t)(end - at - 1);
        if (is_wanted)
            return at + 1;
        at = end + 1;
    }
}

static int parse_step(const char *attributes, struct vtkp_pvd_step *step, struct vtkp_error *error)
{
    size_t length = 0;
    const char *time = find_attribute(attributes, "timestep", &length);
    if (!time || !vtkp_parse_real(time, length, &step->time))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "its timestep is missing or is no finite number");
    step->file = find_attribute(attributes, "file", &step->file_length);
    if (!step->file)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "it names no file");
    step->attributes = attributes;
    if (vtkp_check_name(attributes, "its text", error) != VTKP_OK)
        return error->status = VTKP_ERROR_DATA;
    return VTKP_OK;
}

int vtkp_next_step(struct vtkp_pvd_scanner *scanner, struct vtkp_pvd_step *step)
{
    for (step->attributes = NULL; !scanner->has_ended;) {
        VTKP_TRY(read_tag(scanner));
        const char *tag = vtkp_text_of(&scanner->tag);
        if (!*tag)
            break;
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
