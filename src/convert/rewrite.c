#include "convert/rewrite.h"

#include "array/source.h"
#include "base/words.h"
#include "base/xml.h"
#include "block/prepare.h"
#include "block/ranges.h"
#include "convert/draft.h"
#include "convert/file_source.h"
#include "convert/loss.h"
#include "read/queue.h"
#include "write/elements.h"
#include "xml/appended.h"
#include "xml/framing.h"

enum {
    /* A smaller array costs little memory, and is read faster in one go. */
    LEAST_STREAMED = 16 << 20,
    /* Streaming expands a stored block again for each new block within it, so it is done only if
     * there are at most this many. */
    MOST_EXPANSIONS = 4,
};

struct output {
    const struct vtkp_rewrite *rewrite;
    struct vtkp_call call; /* It reports no progress, as that is counted in the sources' bytes. */
    struct vtkp_draft draft;
    struct vtkp_settings settings;
    struct vtkp_sink sink;
    struct vtkp_xml xml;
    /* Both have an element for each array, in the file's order. */
    struct vtkp_buffer nodes, entries;
    int64_t next_part;
    bool has_failed_to_read;
    /* One array is open at a time. Its values are either streamed, or held in the buffer. */
    struct vtkp_file_source file_source;
    struct vtkp_buffer values;
    struct vtkp_view view;
    int64_t length;
};

static bool is_among(const char *names, const char *name)
{
    return vtkp_find_word(names, name, strlen(name)) >= 0;
}

static struct vtkp_rounding rounding_for(const struct output *output, const struct vtkp_node *node)
{
    return vtkp_rounding_for(output->call.options, output->settings.method.cpu, node);
}

/* Tells whether an array that records an earlier loss is rounded or narrowed once more. */
static bool loses_again(const struct output *output, const struct vtkp_node *node)
{
    return node->is_array && vtkp_get_rounding(node).mode &&
           (rounding_for(output, node).mode || vtkp_is_narrowed(&output->settings, node));
}

/* ---- Reading and writing the arrays ---- */

static int64_t count_arrays(const struct output *output)
{
    return (int64_t)(output->nodes.size / sizeof(void *));
}

static const struct vtkp_node *node_at(const struct output *output, int64_t index)
{
    return ((const struct vtkp_node **)(void *)output->nodes.bytes)[index];
}

static struct vtkp_contents all_contents(const struct output *output)
{
    return (struct vtkp_contents){ output->settings, (void *)output->entries.bytes,
                                   count_arrays(output), NULL };
}

static struct vtkp_contents contents_at(const struct output *output, int64_t index)
{
    return (struct vtkp_contents){ output->settings, all_contents(output).entries + index, 1,
                                   NULL };
}

static int place_of(const struct vtkp_node *array)
{
    const char *parent = array->parent->text;
    int place = vtkp_find_word("PointData|CellData|FieldData", parent, strlen(parent));
    return place < 0 ? VTKP_GEOMETRY : place;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void list_arrays(struct output *output, const struct vtkp_node *node)
{
    if (node->is_array) {
        vtkp_append(&output->nodes, &node, sizeof(void *));
        vtkp_append(&output->entries, &(struct vtkp_entry){ .plan.cost = 0 },
                    sizeof(struct vtkp_entry));
    }
    for (const struct vtkp_node *child = node->child; child; child = child->next)
        list_arrays(output, child);
}

/* Values that were parsed or joined in memory need no further copy. */
static bool is_in_memory(const struct vtkp_stored *stored)
{
    return vtkp_is_held(stored) && !stored->is_base64;
}

/* Measuring a range, sampling, and checking floats for ascii all need the values at hand. */
static bool can_stream(const struct output *output, const struct vtkp_node *array)
{
    const struct vtkp_settings *settings = &output->settings;
    const struct vtkp_stored *stored = &output->file_source.stored;
    int type = vtkp_unit_type(stored->type);
    if (stored->size < LEAST_STREAMED || is_in_memory(stored) || rounding_for(output, array).mode ||
        vtkp_is_narrowed(settings, array) || settings->sink_cost > 0 ||
        (settings->form == VTKP_AS_DIGITS && !vtkp_is_integer_type(type)))
        return false;
    struct vtkp_blocks blocks;
    struct vtkp_error ignored;
    return vtkp_cut_array(settings, stored->size, vtkp_type_size(type), settings->block_size,
                          &blocks, &ignored) == VTKP_OK &&
           (!stored->codec || stored->block_size / MOST_EXPANSIONS <= blocks.size);
}

static int hold_values(struct output *output, const struct vtkp_node *array, int components,
                       struct vtkp_source *source)
{
    struct vtkp_stored *stored = &output->file_source.stored;
    int type = vtkp_unit_type(stored->type);
    if (is_in_memory(stored)) {
        vtkp_buffer_free(&output->values);
        output->values = stored->held;
        stored->held.bytes = NULL;
    } else {
        VTKP_TRY(vtkp_read_stored(&output->call, stored, &output->values));
    }
    vtkp_close_stored(&output->call, stored);
    int64_t tuples = (int64_t)output->values.size / vtkp_type_size(type) / components;
    output->view = vtkp_packed_view(type, output->values.bytes, tuples, components);
    *source = vtkp_view_source(&output->view,
                               vtkp_is_narrowed(&output->settings, array) ? VTKP_FLOAT32 : type,
                               components);
    return VTKP_OK;
}

static int read_input(struct output *output, const struct vtkp_node *array,
                      struct vtkp_array_input *input)
{
    struct vtkp_stored *stored = &output->file_source.stored;
    const struct vtkp_call *call = &output->call;
    vtkp_close_stored(call, stored);
    if (!vtkp_is_xml(output->rewrite->reader))
        vtkp_buffer_free(&output->values);
    VTKP_TRY(vtkp_open_drafted(call, &output->draft, array, stored));
    output->length = stored->length;
    int given_type = stored->type;
    int64_t components = 1, count = stored->size / vtkp_type_size(vtkp_unit_type(given_type));
    VTKP_TRY(vtkp_get_optional_count(array, "NumberOfComponents", &components, call->error));
    if (components < 1 || components > INT32_MAX || count % components != 0)
        components = 1;

    struct vtkp_source source = vtkp_source_from_file(&output->file_source, (int)components);
    if (!can_stream(output, array))
        VTKP_TRY(hold_values(output, array, (int)components, &source));
    const char *name = vtkp_attribute(array, "Name");
    *input = (struct vtkp_array_input){ source, "array", name ? name : array->parent->text,
                                        place_of(array), .earlier_loss = vtkp_get_rounding(array) };
    input->is_binary = given_type == VTKP_BIT; /* As digits, eight bits would become one number. */
    input->source.rounding = rounding_for(output, array);
    return VTKP_OK;
}

/* Reads an array and prepares it, as the only one of `contents`. */
static int load_array(struct output *output, int64_t index, const struct vtkp_agreement *agreement,
                      struct vtkp_contents *contents)
{
    const struct vtkp_node *array = node_at(output, index);
    const char *name = vtkp_attribute(array, "Name");
    *contents = contents_at(output, index);
    int status = read_input(output, array, &contents->entries->input);
    output->has_failed_to_read = status != VTKP_OK;
    /* With other back ends, the reader has already put the file and the array into the message. */
    if (status != VTKP_OK && !vtkp_is_xml(output->rewrite->reader))
        return status;
    vtkp_blame(output->call.error, status, "array '%s'", name ? name : array->parent->text);
    if (status == VTKP_OK)
        status = vtkp_prepare(&output->call, contents, agreement);
    output->has_failed_to_read = status != VTKP_OK;
    return vtkp_blame(output->call.error, status, "%s", output->rewrite->reader->file->name);
}

static int add_gain(void *sum, int status, int64_t *gain)
{
    *gain = *(int64_t *)sum += *gain;
    return status;
}

/* The root element names the compressor, so under option sink-speed all arrays are sampled before
 * anything is printed. The gains add up, so that preparing the last array decides for all. */
static int choose_compressor(struct output *output)
{
    struct vtkp_contents last = all_contents(output);
    int64_t gain = 0;
    for (int64_t i = 0; last.settings.sink_cost > 0 && i < count_arrays(output); i++)
        VTKP_TRY(load_array(output, i, &(struct vtkp_agreement){ NULL, add_gain, &gain }, &last));
    output->settings = last.settings;
    output->settings.may_go_plain = false;
    return VTKP_OK;
}

static int write_array(struct output *output, const struct vtkp_contents *contents)
{
    int status = vtkp_file_source_status(
        &output->file_source, vtkp_write_framed(&output->call, contents, NULL, &output->sink));
    output->has_failed_to_read = output->file_source.failure.status != VTKP_OK;
    if (output->has_failed_to_read)
        vtkp_blame(output->call.error, status, "%s: array '%s'",
                   output->rewrite->reader->file->name, contents->entries->input.name);
    VTKP_TRY(status);
    return output->rewrite->note_progress(output->rewrite->user, output->length);
}

/* ---- Printing the XML ---- */

static int flush_text(struct output *output)
{
    size_t size = output->xml.text.size;
    output->xml.text.size = 0;
    VTKP_TRY(vtkp_xml_status(&output->xml, output->call.error));
    return vtkp_sink_write(&output->sink, output->xml.text.bytes, size);
}

/* Gives the number of the part that the node lists if its path is to change, or else -1. */
static int64_t part_at_node(const struct output *output, const struct vtkp_node *node)
{
    const vtkp_reader *reader = output->rewrite->reader;
    return output->rewrite->part_paths && output->next_part < reader->part_count &&
                   reader->parts[output->next_part].handle == node
               ? output->next_part
               : -1;
}

/* A step whose file is skipped is left out. A block stays as an empty one, so that the others keep
 * their numbers. */
static bool is_dropped(const struct output *output, const struct vtkp_node *node)
{
    const vtkp_reader *reader = output->rewrite->reader;
    int64_t part = part_at_node(output, node);
    return reader->form == VTKP_COLLECTION && part >= 0 && reader->parts[part].path &&
           !output->rewrite->part_paths[part];
}

/* Prints the file's type, which is also the name of its main element. */
static void print_type(struct output *output)
{
    vtkp_print(&output->xml.text, "%s%s", output->rewrite->is_unfinished ? VTKP_UNFINISHED : "",
               output->rewrite->reader->file->type_name);
}

static void print_name(struct output *output, const struct vtkp_node *node)
{
    if (node == output->draft.xml->body)
        print_type(output);
    else
        vtkp_print(&output->xml.text, "%s", node->text);
}

static void print_attributes(struct output *output, const struct vtkp_node *node)
{
    const struct vtkp_rewrite *rewrite = output->rewrite;
    const vtkp_reader *reader = rewrite->reader;
    const char *path = NULL, *replaced = node->is_array ? "format|offset" : "";
    if (node == output->draft.xml->root)
        replaced = "byte_order|header_type|compressor";
    else if (loses_again(output, node) || rounding_for(output, node).mode)
        replaced = "format|offset|" VTKP_MODE_ATTRIBUTE "|" VTKP_BOUND_ATTRIBUTE
                   "|" VTKP_MAX_ERROR_ATTRIBUTE;
    int64_t part = part_at_node(output, node);
    output->next_part += part >= 0;
    if (part >= 0 && reader->parts[part].path && !(path = rewrite->part_paths[part]))
        replaced = vtkp_path_attribute(reader->form);
    bool changes_type =
        node == output->draft.xml->root && (rewrite->is_unfinished || reader->file->is_unfinished);
    for (const char **pair = node->attributes; *pair; pair += 2) {
        const char *value = pair[1];
        if (changes_type && strcmp(*pair, "type") == 0) {
            vtkp_print(&output->xml.text, " type=\"");
            print_type(output);
            vtkp_print(&output->xml.text, "\"");
            continue;
        }
        if (path && strcmp(*pair, vtkp_path_attribute(reader->form)) == 0)
            value = path;
        if (strcmp(*pair, "type") == 0 && vtkp_is_narrowed(&output->settings, node))
            value = vtkp_type_name(VTKP_FLOAT32);
        /* VTK 9.1 may hang on a blank number. */
        if (strcmp(*pair, "NumberOfComponents") == 0 && !value[strspn(value, " \t\r\n")])
            value = "1";
        if (!is_among(replaced, *pair))
            vtkp_text_attribute(&output->xml.text, *pair, value);
    }
    if (node == output->draft.xml->root) {
        vtkp_print(&output->xml.text, " ");
        vtkp_print_settings(&output->xml.text, &output->settings);
    }
}

/* Prints the last attributes of an array. An inline array also gets its '>' and its data, while the
 * tag of an appended one stays open. */
static int print_array(struct output *output, const struct vtkp_node *array)
{
    /* If the recorded bound depends on the values, an appended array is read here and again
     * later. */
    struct vtkp_rounding rounding = rounding_for(output, array);
    bool is_inline = !vtkp_is_appended(&output->settings),
         is_second_loss = loses_again(output, array);
    struct vtkp_contents contents = contents_at(output, vtkp_mark_count(&output->xml));
    if (is_inline || is_second_loss || rounding.mode == VTKP_OPT_REL_ERROR) {
        VTKP_TRY(load_array(output, vtkp_mark_count(&output->xml), NULL, &contents));
        if (is_second_loss || rounding.mode)
            rounding = vtkp_total_rounding(contents.entries);
    }
    vtkp_print_rounding(&output->xml.text, &rounding);
    vtkp_print_format(&output->xml, &output->settings, contents.entries->plan.form);
    if (!is_inline)
        return vtkp_xml_status(&output->xml, output->call.error);
    VTKP_TRY(flush_text(output));
    return write_array(output, &contents);
}

static void print_leaf(struct vtkp_buffer *xml, const struct vtkp_node *node)
{
    if (node->kind == VTKP_TEXT) {
        vtkp_print_escaped(xml, node->text);
        return;
    }
    size_t start = xml->size;
    vtkp_print(xml, "%s", node->kind == VTKP_COMMENT ? "<!--" : "<?");
    vtkp_append(xml, node->text, strlen(node->text));
    vtkp_print(xml, "%s", node->kind == VTKP_COMMENT ? "-->" : "?>");
    /* VTK would stop reading at this text, even in a comment. */
    for (char *at = xml->has_failed ? NULL : (char *)xml->bytes + start;
         at && (at = strstr(at, "<AppendedData"));)
        *at = '[';
}

/* An element with text keeps its own white space, and is not indented. */
static bool has_text(const struct vtkp_node *element)
{
    const struct vtkp_node *child = element->child;
    while (child && child->kind != VTKP_TEXT)
        child = child->next;
    return child != NULL;
}

/* The recursion is as deep as the XML, which the parser limits. It leaves the root open. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int print_node(struct output *output, const struct vtkp_node *node, int depth)
{
    const struct vtkp_xml_file *file = output->draft.xml;
    struct vtkp_buffer *xml = &output->xml.text;
    if (node->kind != VTKP_ELEMENT) {
        print_leaf(xml, node);
        return VTKP_OK;
    }
    if (!node->is_array && file->tree.appended && vtkp_attribute(node, "offset")) {
        output->has_failed_to_read = true;
        return VTKP_FAIL(output->call.error, VTKP_ERROR_UNSUPPORTED,
                         "%s: cannot keep the appended data of <%.40s>, which is no array",
                         output->rewrite->reader->file->name, node->text);
    }
    vtkp_print(xml, "<");
    print_name(output, node);
    print_attributes(output, node);
    if (node->is_array)
        VTKP_TRY(print_array(output, node));
    bool has_inline_data = node->is_array && !vtkp_is_appended(&output->settings);
    bool is_empty = !node->child && !has_inline_data;
    vtkp_print(xml, "%s", is_empty ? "/>" : has_inline_data ? "" : ">");
    bool is_mixed = has_text(node);
    for (const struct vtkp_node *child = node->child; child; child = child->next) {
        if (is_dropped(output, child)) {
            output->next_part++;
            continue;
        }
        if (!is_mixed)
            vtkp_print(xml, "\n%*s", 2 * depth + 2, "");
        VTKP_TRY(print_node(output, child, depth + 1));
    }
    if (!is_empty && node != file->root) {
        vtkp_print(xml, "%s%*s</", is_mixed ? "" : "\n", is_mixed ? 0 : 2 * depth, "");
        print_name(output, node);
        vtkp_print(xml, ">");
    }
    return VTKP_OK;
}

/* The arrays are stored last to first, which keeps meshio from mixing up their offsets. */
static int append_arrays(struct output *output)
{
    struct vtkp_sink *sink = &output->sink;
    VTKP_TRY(vtkp_begin_appended(&output->settings, &output->xml, sink));
    struct vtkp_contents contents;
    int64_t start = vtkp_sink_position(sink);
    for (int64_t i = vtkp_mark_count(&output->xml); i-- > 0;) {
        VTKP_TRY(load_array(output, i, NULL, &contents));
        vtkp_mark_at(&output->xml, i)->offset = vtkp_sink_position(sink) - start;
        VTKP_TRY(write_array(output, &contents));
    }
    return vtkp_end_appended(&output->xml, sink);
}

/* Comments that follow the root are moved before it, since meshio accepts nothing after it. */
static int print_file(struct output *output)
{
    const struct vtkp_xml_file *file = output->draft.xml;
    vtkp_print(&output->xml.text, VTKP_XML_DECLARATION);
    for (const struct vtkp_node *node = file->tree.top.child; node; node = node->next)
        if (node != file->root) {
            print_leaf(&output->xml.text, node);
            vtkp_print(&output->xml.text, "\n");
        }
    VTKP_TRY(print_node(output, file->root, 0));
    vtkp_print(&output->xml.text, "\n");
    if (vtkp_is_appended(&output->settings) && count_arrays(output) > 0) {
        VTKP_TRY(append_arrays(output));
        output->xml.text.size = 0;
    }
    vtkp_print(&output->xml.text, "</%s>\n", file->root->text);
    return flush_text(output);
}

static int write_output(struct output *output, const char *path)
{
    const struct vtkp_call *call = &output->call;
    const vtkp_reader *reader = output->rewrite->reader;
    list_arrays(output, output->draft.xml->root);
    if (output->nodes.has_failed || output->entries.has_failed)
        return VTKP_OUT_OF_MEMORY(call->error);
    VTKP_TRY(choose_compressor(output));
    struct vtkp_file file;
    VTKP_TRY(vtkp_file_begin(&file, path, vtkp_is_xml(reader) ? reader->file->input.size : 0,
                             call->allocator, call->error));
    output->sink = vtkp_open_sink(call, vtkp_file_target(&file, vtkp_wants_sync(call->options)), 0);
    int status = vtkp_close_sink(&output->sink, print_file(output));
    const struct vtkp_contents contents = all_contents(output);
    if (status == VTKP_OK && reader->form == VTKP_SERIAL)
        status = vtkp_make_report(&reader->context->report, &contents, path, call->error);
    return vtkp_stage_file(output->rewrite->transaction, &file, status, output->rewrite->phase);
}

int vtkp_rewrite_file(const struct vtkp_rewrite *rewrite, const char *path)
{
    vtkp_context *context = rewrite->reader->context;
    const struct vtkp_buffer empty = { .allocator = &context->allocator };
    struct output output = {
        rewrite,        vtkp_call_of(context), .xml = vtkp_empty_xml(&context->allocator),
        .nodes = empty, .entries = empty,      .values = empty
    };
    output.call.progress.callback = NULL;
    int64_t encoding = rewrite->reader->form == VTKP_SERIAL
                           ? vtkp_option(&context->options, VTKP_OPT_ENCODING)
                           : VTKP_ENCODING_ASCII;
    VTKP_TRY(vtkp_xml_settings(&output.call, encoding, &output.settings));
    output.file_source = (struct vtkp_file_source){ &output.call, .monitor = VTKP_NEW_MONITOR };
    int status = vtkp_make_draft(&output.draft, rewrite->reader, rewrite->part_paths);
    output.has_failed_to_read = status != VTKP_OK;
    if (status == VTKP_OK)
        status = write_output(&output, path);
    vtkp_free_draft(&output.draft);
    vtkp_close_file_source(&output.file_source);
    vtkp_free_xml(&output.xml);
    vtkp_buffer_free(&output.nodes);
    vtkp_buffer_free(&output.entries);
    vtkp_buffer_free(&output.values);
    return output.has_failed_to_read ? status : vtkp_blame(&context->error, status, "%s", path);
}
