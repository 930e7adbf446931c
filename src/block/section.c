/* The public header-offset builder. */
#include "block/appended.h"

#include "block/choice.h"

enum { NOT_RESERVED = -1 };

struct member {
    struct vtkp_view view;
    struct vtkp_kept kept;
};

struct vtkp_section {
    vtkp_context *context;
    struct vtkp_settings settings;
    struct vtkp_buffer entries; /* of struct vtkp_entry, each of which owns a member */
    struct vtkp_error error;
    bool is_compressed;
    char attributes[VTKP_ATTRIBUTES_ROOM];
};

static struct vtkp_contents contents_of(const vtkp_section *section)
{
    return (struct vtkp_contents){ section->settings, (void *)section->entries.bytes,
                                   (int64_t)(section->entries.size / sizeof(struct vtkp_entry)) };
}

/* The failure that the section has kept, if any. */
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
    struct vtkp_settings settings;
    VTKP_TRY(vtkp_resolve_settings(&context->options, &settings, &context->error));
    if (settings.encoding == VTKP_ENCODING_ASCII)
        return VTKP_REFUSE(&context->error, "a section is binary, but option 'encoding' is ascii");
    if (settings.encoding == VTKP_ENCODING_INLINE)
        settings.encoding = VTKP_ENCODING_BASE64;

    vtkp_section *made = vtkp_allocate(&context->allocator, sizeof *made);
    if (!made)
        return VTKP_OUT_OF_MEMORY(&context->error);
    *made = (vtkp_section){ .context = vtkp_hold_context(context),
                            .settings = settings,
                            .entries.allocator = &context->allocator };
    vtkp_spell_settings(&settings, made->attributes);
    *section = made;
    return VTKP_OK;
}

static struct member *member_of(const struct vtkp_entry *entry)
{
    return (struct member *)entry->source.state;
}

static void free_member(const struct vtkp_allocator *allocator, struct member *member)
{
    vtkp_view_free(&member->view, allocator);
    vtkp_buffer_free(&member->kept.bytes);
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
    vtkp_release(allocator, section);
    vtkp_drop_context(context);
}

const char *vtkp_section_attributes(const vtkp_section *section)
{
    return section ? section->attributes : "";
}

static int make_entry(vtkp_context *context, const struct vtkp_settings *settings,
                      const vtkp_array *array, int store, struct vtkp_view *view,
                      struct vtkp_entry *entry)
{
    if (store != VTKP_STORE_NATIVE && store != VTKP_STORE_FLOAT32)
        return VTKP_REFUSE(&context->error, "unknown way to store, %d", store);
    VTKP_TRY(vtkp_view_init(view, array, &context->allocator, &context->error));
    *entry = (struct vtkp_entry){ .mark = NOT_RESERVED };
    entry->source = vtkp_view_source(view, vtkp_stored_type(array->type, store), array->components);
    return vtkp_prepare_entry(settings, entry, &context->error);
}

static int add(vtkp_section *section, const vtkp_array *array, int store)
{
    vtkp_context *context = section->context;
    if (section->is_compressed)
        return VTKP_REFUSE(&context->error,
                           "the section is already compressed; add all arrays first");
    struct vtkp_entry *entry = (void *)vtkp_buffer_room(&section->entries, sizeof *entry);
    struct member *member =
        entry ? vtkp_allocate_zeros(&context->allocator, 1, sizeof *member) : NULL;
    if (!member)
        return VTKP_OUT_OF_MEMORY(&context->error);
    member->kept.bytes.allocator = &context->allocator;
    int status = make_entry(context, &section->settings, array, store, &member->view, entry);
    if (status == VTKP_OK)
        section->entries.size += sizeof *entry;
    else
        free_member(&context->allocator, member);
    return status;
}

int vtkp_section_add(vtkp_section *section, const vtkp_array *array, int store)
{
    VTKP_TRY(recall(section));
    int status = add(section, array, store);
    return keep(section, vtkp_blame(&section->context->error, status, "array %" PRId64,
                                    contents_of(section).count));
}

/* Returns once each entry has its bytes kept, and knows that it has. */
static int compress(vtkp_section *section)
{
    vtkp_context *context = section->context;
    const struct vtkp_contents contents = contents_of(section);
    if (section->is_compressed || vtkp_predict_offsets(&contents))
        return VTKP_OK;
    VTKP_TRY(vtkp_choose_methods(context, &contents));
    for (int64_t i = 0; i < contents.count; i++)
        contents.entries[i].kept = &member_of(&contents.entries[i])->kept;
    return vtkp_encode_kept(context, &contents);
}

int vtkp_section_compress(vtkp_section *section)
{
    VTKP_TRY(recall(section));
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
        return contents_of(section).entries[index].offset;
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
    contents_of(section).entries[index].mark = position;
    return VTKP_OK;
}

static int check_reservations(const vtkp_section *section, int64_t position, bool can_seek)
{
    const struct vtkp_contents contents = contents_of(section);
    for (int64_t i = 0; i < contents.count; i++) {
        int64_t mark = contents.entries[i].mark;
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

static int write_and_correct(vtkp_section *section, struct vtkp_sink *sink)
{
    const struct vtkp_contents contents = contents_of(section);
    vtkp_context *context = section->context;
    if (!section->is_compressed)
        VTKP_TRY(vtkp_choose_methods(context, &contents));
    VTKP_TRY(vtkp_write_appended(context, &contents, sink));
    VTKP_TRY(vtkp_make_report(&context->report, &contents, NULL, &context->error));
    for (int64_t i = 0; i < contents.count; i++) {
        uint8_t field[VTKP_OFFSET_ROOM];
        vtkp_spell_offset(&contents.entries[i], field);
        if (contents.entries[i].mark != NOT_RESERVED)
            VTKP_TRY(vtkp_sink_correct(sink, field, sizeof field, contents.entries[i].mark));
    }
    return VTKP_OK;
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
    struct vtkp_sink sink =
        vtkp_open_sink(context, (struct vtkp_target){ write, write_at, user }, position);
    return vtkp_close_sink(&sink, write_and_correct(section, &sink));
}

int vtkp_section_emit_inline(vtkp_section *section, const vtkp_array *array, int store,
                             vtkp_write_fn write, void *user)
{
    VTKP_TRY(recall(section));
    vtkp_context *context = section->context;
    if (!write)
        return VTKP_REFUSE(&context->error, "the write callback is NULL");
    struct vtkp_view view = { .tuples = 0 };
    struct vtkp_entry entry;
    struct vtkp_contents contents = { section->settings, &entry, 1 };
    contents.settings.encoding = VTKP_ENCODING_INLINE;
    int status = make_entry(context, &contents.settings, array, store, &view, &entry);
    if (status == VTKP_OK)
        status = vtkp_choose_methods(context, &contents);
    if (status == VTKP_OK) {
        struct vtkp_sink sink =
            vtkp_open_sink(context, (struct vtkp_target){ write, NULL, user }, 0);
        status = vtkp_close_sink(&sink, vtkp_write_entries(context, &contents, NULL, &sink));
    }
    vtkp_view_free(&view, &context->allocator);
    return keep(section, status);
}
