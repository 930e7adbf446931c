#include "read/xml/tree.h"

#if VTKP_HAVE_EXPAT
#include <expat.h>

#include "base/words.h"

enum {
    /* Both are far above real files: VTK nests under ten deep, and a .vtm adds its own depth. */
    DEEPEST = 128,
    MOST_NODES = 4000000,
    /* A chunk is small, since whatever the last one holds of the appended data is read in vain. */
    CHUNK = 32 * 1024,
    /* Expat takes a chunk's size as an int, and adds what it still holds. */
    LARGEST_CHUNK = 256 << 20,
};

struct builder {
    XML_Parser parser;
    struct vtkp_arena *arena;
    struct vtkp_xml_tree *tree;
    struct vtkp_error *error;
    int status, depth;
    struct vtkp_node *open, *last_child;
    struct vtkp_buffer text;
    int64_t text_end; /* Text that starts here continues the last span; -1 means none can. */
};

static bool has_stopped(const struct builder *builder)
{
    return builder->status != VTKP_OK || builder->tree->appended;
}

static void stop(struct builder *builder, int status)
{
    builder->status = status;
    XML_StopParser(builder->parser, XML_FALSE);
}

/* Stops the parser if memory has run out. */
static void *checked(struct builder *builder, void *memory)
{
    if (!memory && !has_stopped(builder))
        stop(builder, VTKP_OUT_OF_MEMORY(builder->error));
    return memory;
}

static struct vtkp_node *new_node(struct builder *builder, enum vtkp_node_kind kind,
                                  const char *text, size_t length)
{
    if (++builder->tree->nodes > MOST_NODES) {
        stop(builder, VTKP_FAIL(builder->error, VTKP_ERROR_UNSUPPORTED,
                                "the XML has over %d elements", MOST_NODES));
        return NULL;
    }
    struct vtkp_node *node = checked(builder, vtkp_arena_take(builder->arena, sizeof *node));
    char *copy = checked(builder, vtkp_arena_copy(builder->arena, text, length));
    if (!node || !copy)
        return NULL;
    *node = (struct vtkp_node){ .kind = kind, .text = copy, .parent = builder->open };
    return node;
}

static void adopt(struct builder *builder, struct vtkp_node *node)
{
    if (node) {
        *(builder->last_child ? &builder->last_child->next : &builder->open->child) = node;
        builder->last_child = node;
    }
}

/* Runs before each piece of markup, and returns whether to go on. */
static bool end_text(struct builder *builder)
{
    const char *text = vtkp_text_of(&builder->text);
    size_t length = builder->text.size;
    builder->text.size = 0;
    if (!has_stopped(builder) && length > 0 && vtkp_trim(text, length).length > 0)
        adopt(builder, new_node(builder, VTKP_TEXT, text, length));
    return !has_stopped(builder);
}

static bool copy_attributes(struct builder *builder, struct vtkp_node *node,
                            const char **attributes)
{
    size_t count = 0;
    while (attributes[count])
        count++;
    node->attributes =
        checked(builder, vtkp_arena_take(builder->arena, (count + 1) * sizeof *attributes));
    for (size_t i = 0; !has_stopped(builder) && i < count; i++)
        node->attributes[i] = checked(builder, vtkp_arena_string(builder->arena, attributes[i]));
    return !has_stopped(builder);
}

static void XMLCALL start_element(void *user, const char *name, const char **attributes)
{
    struct builder *builder = user;
    struct vtkp_node *node =
        end_text(builder) ? new_node(builder, VTKP_ELEMENT, name, strlen(name)) : NULL;
    if (!node || !copy_attributes(builder, node, attributes))
        return;
    if (builder->depth == 1 && strcmp(name, "AppendedData") == 0) {
        builder->tree->appended = node;
        builder->tree->after_appended =
            XML_GetCurrentByteIndex(builder->parser) + XML_GetCurrentByteCount(builder->parser);
        stop(builder, VTKP_OK);
    } else if (++builder->depth > DEEPEST) {
        stop(builder, VTKP_FAIL(builder->error, VTKP_ERROR_UNSUPPORTED,
                                "the XML is nested over %d deep", DEEPEST));
    } else {
        node->is_array = strcmp(name, "DataArray") == 0 || strcmp(name, "Array") == 0;
        adopt(builder, node);
        builder->open = node;
        builder->last_child = NULL;
    }
}

static void XMLCALL end_element(void *user, const char *name)
{
    struct builder *builder = user;
    (void)name;
    if (!end_text(builder))
        return;
    struct vtkp_node *node = builder->open;
    builder->last_child = node;
    builder->open = node->parent;
    builder->depth--;
}

static void note_array_text(struct builder *builder, const char *text, size_t length)
{
    struct vtkp_node *array = builder->open;
    int64_t position = XML_GetCurrentByteIndex(builder->parser);
    size_t in_file = (size_t)XML_GetCurrentByteCount(builder->parser);
    struct vtkp_word word = vtkp_trim(text, length);
    bool is_as_in_file = in_file == length || (in_file == 2 && text[0] == '\n');
    bool continues = position == builder->text_end && is_as_in_file;
    builder->text_end = continues || word.length > 0 ? position + (int64_t)in_file : -1;
    if (word.length == 0)
        return;
    if (!is_as_in_file) {
        stop(builder, VTKP_FAIL(builder->error, VTKP_ERROR_DATA,
                                "line %lu: the text of an array is not plain ASCII",
                                (unsigned long)XML_GetCurrentLineNumber(builder->parser)));
        return;
    }
    int64_t begin = position + (word.text - text);
    array->has_gaps = array->has_gaps || (array->spans && array->last_span->end != begin) ||
                      memchr(word.text, ' ', word.length) || memchr(word.text, '\t', word.length);
    if (!continues || !array->spans) {
        struct vtkp_span *span = checked(builder, vtkp_arena_take(builder->arena, sizeof *span));
        if (!span)
            return;
        *span = (struct vtkp_span){ begin, begin, NULL };
        *(array->spans ? &array->last_span->next : &array->spans) = span;
        array->last_span = span;
    }
    array->last_span->end = begin + (int64_t)word.length;
}

static void XMLCALL take_text(void *user, const char *text, int length)
{
    struct builder *builder = user;
    if (has_stopped(builder) || length == 0)
        return;
    if (builder->open->is_array) {
        note_array_text(builder, text, (size_t)length);
        return;
    }
    vtkp_append(&builder->text, text, (size_t)length);
    checked(builder, builder->text.has_failed ? NULL : builder);
}

static void XMLCALL take_comment(void *user, const char *text)
{
    if (end_text(user))
        adopt(user, new_node(user, VTKP_COMMENT, text, strlen(text)));
}

static void XMLCALL take_instruction(void *user, const char *target, const char *text)
{
    struct builder *builder = user;
    if (!end_text(builder))
        return;
    vtkp_print(&builder->text, "%s %s", target, text);
    if (checked(builder, builder->text.has_failed ? NULL : builder))
        adopt(builder, new_node(builder, VTKP_INSTRUCTION, vtkp_text_of(&builder->text),
                                builder->text.size));
    builder->text.size = 0;
}

/* Entities and default attributes can both make a small file expand without bound. */
static void XMLCALL check_doctype(void *user, const char *name, const char *system,
                                  const char *public_id, int has_declarations)
{
    struct builder *builder = user;
    (void)name;
    (void)system;
    (void)public_id;
    if (has_declarations)
        stop(builder,
             VTKP_FAIL(builder->error, VTKP_ERROR_UNSUPPORTED,
                       "the DOCTYPE declares entities or the like, which VTK files do not use"));
}

static int explain(const struct builder *builder, bool is_at_end)
{
    enum XML_Error code = XML_GetErrorCode(builder->parser);
    if (code == XML_ERROR_NO_MEMORY)
        return VTKP_OUT_OF_MEMORY(builder->error);
    if (is_at_end && (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
                      code == XML_ERROR_PARTIAL_CHAR))
        return VTKP_FAIL(builder->error, VTKP_ERROR_DATA, "the file is cut short, in line %lu",
                         (unsigned long)XML_GetCurrentLineNumber(builder->parser));
    return VTKP_FAIL(
        builder->error, VTKP_ERROR_DATA, "%sline %lu, column %lu: %s",
        builder->tree->nodes == 0 ? "not a VTK XML file, nor of another known format; " : "",
        (unsigned long)XML_GetCurrentLineNumber(builder->parser),
        (unsigned long)XML_GetCurrentColumnNumber(builder->parser) + 1, XML_ErrorString(code));
}

/* Expat scans an unfinished comment or tag anew with each chunk. The chunks double for as long as
 * it does not advance, which keeps the time linear. */
static int feed(struct builder *builder, const struct vtkp_input *input)
{
    XML_Index parsed = -1;
    for (int64_t position = 0, wanted = CHUNK;;) {
        int size = (int)VTKP_MIN(input->size - position, wanted);
        bool is_last = position + size == input->size;
        void *chunk = XML_GetBuffer(builder->parser, size);
        if (!chunk)
            return VTKP_OUT_OF_MEMORY(builder->error);
        VTKP_TRY(vtkp_input_status(vtkp_read_input(input, position, (size_t)size, chunk),
                                   builder->error));
        if (XML_ParseBuffer(builder->parser, size, is_last) != XML_STATUS_OK)
            return has_stopped(builder) ? builder->status : explain(builder, is_last);
        if (is_last)
            return builder->status;
        position += size;
        XML_Index now = XML_GetCurrentByteIndex(builder->parser);
        wanted = now > parsed ? CHUNK : VTKP_MIN(2 * wanted, LARGEST_CHUNK);
        parsed = VTKP_MAX(parsed, now);
    }
}

int vtkp_parse_xml(const struct vtkp_input *input, struct vtkp_arena *arena,
                   struct vtkp_xml_tree *tree, struct vtkp_error *error)
{
    *tree = (struct vtkp_xml_tree){ .top.text = "" };
    if (input->size == 0)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "the file is empty");
    struct builder builder = { XML_ParserCreate(NULL),
                               arena,
                               tree,
                               error,
                               .open = &tree->top,
                               .text.allocator = arena->allocator };
    if (!builder.parser)
        return VTKP_OUT_OF_MEMORY(error);
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, start_element, end_element);
    XML_SetCharacterDataHandler(builder.parser, take_text);
    XML_SetCommentHandler(builder.parser, take_comment);
    XML_SetProcessingInstructionHandler(builder.parser, take_instruction);
    XML_SetStartDoctypeDeclHandler(builder.parser, check_doctype);
    int status = feed(&builder, input);
    XML_ParserFree(builder.parser);
    vtkp_buffer_free(&builder.text);
    return status;
}
#else
int vtkp_parse_xml(const struct vtkp_input *input, struct vtkp_arena *arena,
                   struct vtkp_xml_tree *tree, struct vtkp_error *error)
{
    (void)input;
    (void)arena;
    (void)tree;
    return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                     "the reader is not built in; install libexpat1-dev and build vtkpress again");
}
#endif
