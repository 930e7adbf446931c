#include "read/xml/file.h"

#include <stdlib.h>

#include "base/words.h"

/* This holds the closing tags with any usual indentation. */
enum { WINDOW = 256 };

static int read_version(const char *text)
{
    char *end;
    long major = strtol(text ? text : "0", &end, 10),
         minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return (int)(100 * VTKP_MIN(VTKP_MAX(major, 0), 99) + VTKP_MIN(VTKP_MAX(minor, 0), 99));
}

static int find_codec(struct vtkp_xml_file *file, struct vtkp_error *error)
{
    static const struct vtkp_codec_info *const codecs[] = { &vtkp_codec_none, &vtkp_codec_zlib,
                                                            &vtkp_codec_lz4, &vtkp_codec_lzma };
    const char *given = vtkp_attribute(file->root, "compressor");
    struct vtkp_word word = vtkp_trim(given ? given : "", given ? strlen(given) : 0);
    for (size_t i = 0; i < VTKP_COUNT_OF(codecs); i++) {
        file->codec = codecs[i];
        if (vtkp_find_word(codecs[i]->vtk_name ? codecs[i]->vtk_name : "", word.text,
                           word.length) == 0)
            return VTKP_OK;
    }
    return VTKP_FAIL(error, VTKP_ERROR_DATA,
                     "compressor=\"%.100s\" of <VTKFile> is none of those that VTK has", given);
}

static int read_root(struct vtkp_xml_file *file, struct vtkp_error *error)
{
    const struct vtkp_node *root = file->root = vtkp_child(&file->tree.top, "VTKFile");
    const char *type = vtkp_attribute(root, "type");
    if (!type)
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "not a VTK XML file; it lacks <VTKFile type=\"...\">");
    struct vtkp_word word = vtkp_trim(type, strlen(type));
    for (const struct vtkp_node *node = root->child; node && !file->body; node = node->next)
        if (node->kind == VTKP_ELEMENT &&
            vtkp_same_word(node->text, strlen(node->text), word.text, word.length))
            file->body = node;
    if (!file->body)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "its type is %.60s, but it has no such element",
                         type);

    /* If the file states no byte order, it is taken as little-endian on every host, since nearly
     * all machines write that. */
    int is_wide = 0, is_big_endian = 0;
    VTKP_TRY(vtkp_get_choice(root, "header_type", "UInt32|UInt64", &is_wide, error));
    VTKP_TRY(vtkp_get_choice(root, "byte_order", "LittleEndian|BigEndian", &is_big_endian, error));
    file->version = read_version(vtkp_attribute(root, "version"));
    file->header_word = is_wide ? 8 : 4;
    file->is_big_endian = is_big_endian;
    return find_codec(file, error);
}

static int find_appended_begin(const struct vtkp_input *input, struct vtkp_xml_file *file,
                               struct vtkp_error *error)
{
    for (int64_t position = file->tree.after_appended; position < input->size;) {
        char text[WINDOW + 1] = { 0 };
        size_t size = (size_t)VTKP_MIN(input->size - position, WINDOW);
        VTKP_TRY(vtkp_input_status(vtkp_read_input(input, position, size, text), error));
        size_t blanks = strspn(text, VTKP_BLANKS);
        position += (int64_t)blanks;
        if (blanks == size)
            continue;
        /* A section without arrays may lack the underscore. */
        if (text[blanks] != '_' && text[blanks] != '<')
            return VTKP_FAIL(error, VTKP_ERROR_DATA, "the appended data does not start with '_'");
        file->appended_begin = position + (text[blanks] == '_');
        return VTKP_OK;
    }
    return vtkp_input_status(VTKP_PAST_THE_END, error);
}

static size_t without_ending(const char *text, size_t length, const char *tag)
{
    struct vtkp_word word = vtkp_trim(text, length);
    size_t end = (size_t)(word.text - text) + word.length, tag_length = strlen(tag);
    return word.length >= tag_length && memcmp(text + end - tag_length, tag, tag_length) == 0
               ? end - tag_length
               : length;
}

/* The closing tags must not pass for the end of an array that has lost bytes. */
static int find_appended_end(const struct vtkp_input *input, struct vtkp_xml_file *file,
                             struct vtkp_error *error)
{
    char text[WINDOW];
    size_t size = (size_t)VTKP_MIN(input->size - file->appended_begin, WINDOW);
    int64_t position = input->size - (int64_t)size;
    VTKP_TRY(vtkp_input_status(vtkp_read_input(input, position, size, text), error));
    file->appended_end =
        position +
        (int64_t)without_ending(text, without_ending(text, size, "</VTKFile>"), "</AppendedData>");
    file->has_closing_tags = file->appended_end < input->size;
    return VTKP_OK;
}

/* An offset that is no number fails when its array is opened. */
static int note_offset(void *state, const void *array)
{
    struct vtkp_xml_file *file = state;
    struct vtkp_error ignored;
    int64_t offset = -1;
    if (vtkp_get_count(array, "offset", &offset, &ignored) == VTKP_OK && offset >= 0)
        file->offsets[file->offset_count++] = offset;
    return VTKP_OK;
}

static int compare_offsets(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int list_offsets(struct vtkp_xml_file *file, struct vtkp_arena *arena,
                        struct vtkp_error *error)
{
    file->offsets = vtkp_arena_take(arena, (size_t)file->tree.nodes * sizeof *file->offsets);
    if (!file->offsets)
        return VTKP_OUT_OF_MEMORY(error);
    VTKP_TRY(vtkp_visit_array_nodes(file->root, note_offset, file));
    qsort(file->offsets, (size_t)file->offset_count, sizeof *file->offsets, compare_offsets);
    return VTKP_OK;
}

int vtkp_parse_xml_file(struct vtkp_input_file *document, struct vtkp_error *error)
{
    struct vtkp_xml_file *file = document->state = vtkp_arena_take(&document->arena, sizeof *file);
    if (!file)
        return VTKP_OUT_OF_MEMORY(error);
    VTKP_TRY(vtkp_parse_xml(&document->input, &document->arena, &file->tree, error));
    VTKP_TRY(read_root(file, error));
    if (!file->tree.appended)
        return VTKP_OK;
    int is_base64 = 1; /* VTK assumes so too. */
    VTKP_TRY(vtkp_get_choice(file->tree.appended, "encoding", "raw|base64", &is_base64, error));
    file->is_appended_as_base64 = is_base64;
    VTKP_TRY(find_appended_begin(&document->input, file, error));
    VTKP_TRY(find_appended_end(&document->input, file, error));
    return file->codec->vtk_name ? VTKP_OK : list_offsets(file, &document->arena, error);
}
