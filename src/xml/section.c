/* The public calls for a host that prints its own XML, and has us write only the arrays. */
#include "block/cache.h"
#include "block/prepare.h"
#include "context/context.h"
#include "xml/appended.h"
#include "xml/framing.h"

enum { NOT_RESERVED = -1 };

/* It has an allocation of its own, since its entry points into it. */
struct member {
    struct vtkp_view view;
    struct vtkp_cache cache;
};

struct vtkp_section {
    vtkp_context *context;
    struct vtkp_options options; /* They stay as they were when the section was created. */
    struct vtkp_settings settings;
    struct vtkp_buffer entries; /* Each is a vtkp_entry, and owns a member. */
    struct vtkp_xml xml;        /* It has only marks, which are positions in the host's file. */
    struct vtkp_buffer attributes;
    struct vtkp_error error;
    bool is_compressed;
};

static struct vtkp_contents contents_of(const vtkp_section *section)
{
    return (struct vtkp_contents){ section->settings, (void *)section->entries.bytes,
                                   (int64_t)(section->entries.size / sizeof(struct vtkp_entry)),
                                   NULL };
}

static struct vtkp_call call_of(const vtkp_section *section)
{
    struct vtkp_call call = vtkp_call_of(section->context);
    call.options = &section->options;
    call.threads = (int)vtkp_option(call.options, VTKP_OPT_THREADS);
    return call;
}

/* The host prints the compressor before any array is seen, so it stays even where it does not pay.
 */
static int resolve_settings(const struct vtkp_call *call, int64_t encoding,
                            struct vtkp_settings *settings)
{
    VTKP_TRY(vtkp_xml_settings(call, encoding, settings));
    settings->may_go_plain = false;
    return VTKP_OK;
}

/* Repeats the failure that the section has kept, if it has one. */
static int recall(const vtkp_section *section)
{
    if (!section)
        return VTKP_ERROR_ARGUMENT;
    if (section->error.status != VTKP_OK)
        section->context->error = section->error;
    return section->error.status;
}

static int keep(vtkp_section *section, int status)
{
    if (status != VTKP_OK)
        section->error = section->context->error;
    return status;
}

int vtkp_section_create(vtkp_context *context, vtkp_section **section)
{
    if (section)
        *section = NULL;
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!section)
        return VTKP_REFUSE(&context->error, "the place for the section is NULL");
    const struct vtkp_call call = vtkp_call_of(context);
    int64_t encoding = vtkp_option(call.options, VTKP_OPT_ENCODING);
    struct vtkp_settings settings;
    VTKP_TRY(resolve_settings(
        &call, encoding == VTKP_ENCODING_INLINE ? VTKP_ENCODING_BASE64 : encoding, &settings));
    if (encoding == VTKP_ENCODING_ASCII)
        return VTKP_REFUSE(call.error, "a section is binary, but option 'encoding' is ascii");

    struct vtkp_buffer attributes = { .allocator = call.allocator };
    vtkp_print_settings(&attributes, &settings);
    *section = attributes.has_failed ? NULL : vtkp_allocate(call.allocator, sizeof **section);
    if (!*section) {
        vtkp_buffer_free(&attributes);
        return VTKP_OUT_OF_MEMORY(call.error);
    }
    **section = (vtkp_section){ vtkp_hold_context(context),
                                context->options,
                                settings,
                                .entries.allocator = call.allocator,
                                .xml = vtkp_empty_xml(call.allocator),
                                .attributes = attributes };
    return VTKP_OK;
}

static struct member *member_of(const struct vtkp_entry *entry)
{
    return (struct member *)entry->input.source.state;
}

static void free_member(const struct vtkp_allocator *allocator, struct member *member)
{
    vtkp_view_free(&member->view, allocator);
    vtkp_clear_cache(&member->cache);
    vtkp_release(allocator, member);
}

void vtkp_section_destroy(vtkp_section *section)
{
    if (!section)
        return;
    vtkp_context *context = section->context;
    const struct vtkp_allocator *allocator = &context->allocator;
    const struct vtkp_contents contents = contents_of(section);
    for (int64_t i = 0; i < contents.count; i++)
        free_member(allocator, member_of(&contents.entries[i]));
    vtkp_buffer_free(&section->entries);
    vtkp_buffer_free(&section->attributes);
    vtkp_free_xml(&section->xml);
    vtkp_release(allocator, section);
    vtkp_drop_context(context);
}

const char *vtkp_section_attributes(const vtkp_section *section)
{
    return section ? vtkp_text_of(&section->attributes) : "";
}

static int make_entry(const struct vtkp_call *call, const struct vtkp_settings *settings,
                      const vtkp_array *array, int store, struct vtkp_view *view,
                      struct vtkp_entry *entry)
{
    if (store != VTKP_STORE_NATIVE && store != VTKP_STORE_FLOAT32)
        return VTKP_REFUSE(call->error, "unknown way to store, %d", store);
    VTKP_TRY(vtkp_view_init(view, array, call->allocator, call->error));
    int type = vtkp_stored_type(array->type, store);
    *entry = (struct vtkp_entry){ .input.source = vtkp_view_source(view, type, vtkp_width(array)) };
    /* An array that is too large is refused now, before the host prints its tag. */
    struct vtkp_blocks blocks;
    return vtkp_cut_array(settings, vtkp_source_size(&entry->input.source), vtkp_type_size(type),
                          settings->block_size, &blocks, call->error);
}

static int add(vtkp_section *section, const vtkp_array *array, int store)
{
    vtkp_context *context = section->context;
    if (section->is_compressed)
        return VTKP_REFUSE(&context->error,
                           "the section is already compressed; add all arrays first");
    const struct vtkp_call call = call_of(section);
    vtkp_append(&section->xml.marks, &(struct vtkp_mark){ NOT_RESERVED, 0 },
                sizeof(struct vtkp_mark));
    VTKP_TRY(vtkp_xml_status(&section->xml, call.error));
    struct vtkp_entry *entry = (void *)vtkp_buffer_reserve(&section->entries, sizeof *entry);
    struct member *member = entry ? vtkp_allocate(call.allocator, sizeof *member) : NULL;
    if (!member)
        return VTKP_OUT_OF_MEMORY(call.error);
    *member = (struct member){ .cache = vtkp_empty_cache(call.allocator) };
    int status = make_entry(&call, &section->settings, array, store, &member->view, entry);
    if (status == VTKP_OK)
        section->entries.size += sizeof *entry;
    else
        free_member(call.allocator, member);
    return status;
}

int vtkp_section_add(vtkp_section *section, const vtkp_array *array, int store)
{
    VTKP_TRY(recall(section));
    int status = add(section, array, store);
    return keep(section, vtkp_blame(&section->context->error, status, "array %" PRId64,
                                    contents_of(section).count));
}

static int compress(vtkp_section *section)
{
    const struct vtkp_call call = call_of(section);
    struct vtkp_contents contents = contents_of(section);
    for (int64_t i = 0; vtkp_is_compressed(&contents.settings) && i < contents.count; i++)
        contents.entries[i].input.cache = &member_of(&contents.entries[i])->cache;
    VTKP_TRY(vtkp_prepare(&call, &contents, NULL));
    VTKP_TRY(vtkp_fill_caches(&call, &contents));
    vtkp_predict_offsets(&contents, &section->xml);
    return VTKP_OK;
}

int vtkp_section_compress(vtkp_section *section)
{
    VTKP_TRY(recall(section));
    if (!section->is_compressed)
        VTKP_TRY(keep(section, compress(section)));
    section->is_compressed = true;
    return VTKP_OK;
}

static int check_index(vtkp_section *section, int64_t index)
{
    VTKP_TRY(recall(section));
    int64_t count = contents_of(section).count;
    if (index < 0 || index >= count)
        return keep(section,
                    VTKP_REFUSE(&section->context->error,
                                "no array %" PRId64 " in a section of %" PRId64, index, count));
    return VTKP_OK;
}

int64_t vtkp_section_offset(vtkp_section *section, int64_t index)
{
    if (check_index(section, index) != VTKP_OK)
        return -1;
    if (section->is_compressed)
        return vtkp_mark_at(&section->xml, index)->offset;
    keep(section, VTKP_REFUSE(&section->context->error,
                              "offsets are known only after vtkp_section_compress()"));
    return -1;
}

int vtkp_section_reserve(vtkp_section *section, int64_t index, int64_t position)
{
    VTKP_TRY(check_index(section, index));
    if (position < 0)
        return keep(section,
                    VTKP_REFUSE(&section->context->error,
                                "array %" PRId64 ": the reserved position is negative", index));
    vtkp_mark_at(&section->xml, index)->position = position;
    return VTKP_OK;
}

static int check_reservations(const vtkp_section *section, int64_t position, bool can_seek)
{
    for (int64_t i = 0; i < vtkp_mark_count(&section->xml); i++) {
        int64_t mark = vtkp_mark_at(&section->xml, i)->position;
        const char *fault = NULL;
        if (mark == NOT_RESERVED && !section->is_compressed)
            fault = "nothing can have its offset; compress the section first, or reserve room";
        else if (mark != NOT_RESERVED && !can_seek)
            fault = "room is reserved for its offset, but write_at is NULL";
        else if (mark != NOT_RESERVED && mark > position - VTKP_OFFSET_ROOM)
            fault = "the room for its offset does not lie before the section";
        if (fault)
            return VTKP_REFUSE(&section->context->error, "array %" PRId64 ": %s", i, fault);
    }
    return VTKP_OK;
}

static int emit(const struct vtkp_call *call, vtkp_section *section, struct vtkp_sink *sink)
{
    struct vtkp_contents contents = contents_of(section);
    if (!section->is_compressed)
        VTKP_TRY(vtkp_prepare(call, &contents, NULL));
    VTKP_TRY(vtkp_write_appended(call, &contents, &section->xml, sink));
    return vtkp_make_report(&section->context->report, &contents, NULL, call->error);
}

int vtkp_section_emit(vtkp_section *section, int64_t position, vtkp_write_fn write,
                      vtkp_write_at_fn write_at, void *user)
{
    VTKP_TRY(recall(section));
    vtkp_context *context = section->context;
    if (!write)
        return VTKP_REFUSE(&context->error, "the write callback is NULL");
    if (position < 0 || position > INT64_MAX / 2)
        return VTKP_REFUSE(&context->error, "%" PRId64 " is no position in a file", position);
    VTKP_TRY(check_reservations(section, position, write_at != NULL));
    const struct vtkp_call call = call_of(section);
    struct vtkp_sink sink =
        vtkp_open_sink(&call, (struct vtkp_target){ write, write_at, .user = user }, position);
    return vtkp_close_sink(&sink, emit(&call, section, &sink));
}

int vtkp_section_emit_inline(vtkp_section *section, const vtkp_array *array, int store,
                             vtkp_write_fn write, void *user)
{
    VTKP_TRY(recall(section));
    vtkp_context *context = section->context;
    if (!write)
        return VTKP_REFUSE(&context->error, "the write callback is NULL");
    const struct vtkp_call call = call_of(section);
    struct vtkp_view view = { .tuples = 0 };
    struct vtkp_entry entry;
    struct vtkp_contents contents = { .entries = &entry, .count = 1 };
    int status = resolve_settings(&call, VTKP_ENCODING_INLINE, &contents.settings);
    if (status == VTKP_OK)
        status = make_entry(&call, &contents.settings, array, store, &view, &entry);
    if (status == VTKP_OK)
        status = vtkp_prepare(&call, &contents, NULL);
    if (status == VTKP_OK) {
        struct vtkp_sink sink =
            vtkp_open_sink(&call, (struct vtkp_target){ write, .user = user }, 0);
        status = vtkp_close_sink(&sink, vtkp_write_framed(&call, &contents, NULL, &sink));
    }
    vtkp_view_free(&view, &context->allocator);
    return keep(section, status);
}
