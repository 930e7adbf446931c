/* Opens files, and the files that they list. */
#include "read/reader.h"

#include "base/words.h"
#include "io/path.h"
#include "read/catalog.h"
#include "read/parts.h"
#include "read/pieces.h"

/* Real indexes list an index twice only now and then. A few small ones that list each other a
 * thousand times over would keep a reader busy for days. */
enum { MOST_REPEATED = 100000 };

static int classify(const struct vtkp_xml_file *file, enum vtkp_file_form *form,
                    const struct vtkp_kind **kind)
{
    const char *type = file->body->text;
    int index = vtkp_find_word("vtkMultiBlockDataSet|Collection", type, strlen(type));
    *kind = vtkp_find_kind(type);
    *form = *kind ? VTKP_SERIAL : VTKP_PARALLEL;
    if (index >= 0)
        *form = index == 0 ? VTKP_MULTIBLOCK : VTKP_COLLECTION;
    if (*form == VTKP_PARALLEL && type[0] == 'P')
        *kind = vtkp_find_kind(type + 1);
    if (*form == VTKP_PARALLEL && !*kind)
        return VTKP_FAIL(&file->context->error, VTKP_ERROR_UNSUPPORTED,
                         "files of type %.60s cannot be read", type);
    return VTKP_OK;
}

static int new_file(vtkp_reader *reader, struct vtkp_xml_file **file)
{
    void *room = vtkp_buffer_room(&reader->files, sizeof(void *));
    *file = room ? vtkp_allocate_zeros(&reader->context->allocator, 1, sizeof **file) : NULL;
    if (!*file)
        return VTKP_OUT_OF_MEMORY(&reader->context->error);
    (*file)->input.descriptor = -1;
    vtkp_append(&reader->files, file, sizeof(void *));
    return VTKP_OK;
}

static void join_path(struct vtkp_buffer *joined, const char *index, const char *path,
                      bool turns_backslashes)
{
    vtkp_buffer_reuse(joined, 0);
    vtkp_print(joined, "%.*s", (int)vtkp_base_length(index, path), index);
    size_t own = joined->size;
    vtkp_print(joined, "%s", path);
    for (size_t at = own; turns_backslashes && at < joined->size; at++)
        joined->bytes[at] = joined->bytes[at] == '\\' ? '/' : joined->bytes[at];
}

/* `owner` gets the file. A failure names it. */
static int open_listed_file(const vtkp_reader *index, const char *listed, vtkp_reader *owner,
                            struct vtkp_xml_file **file)
{
    vtkp_context *context = index->context;
    if (!index->file->absolute)
        return VTKP_REFUSE(&context->error, "an index in memory has no folder in which to find %s",
                           listed);
    struct vtkp_buffer name = { .allocator = &context->allocator }, path = name;
    join_path(&path, index->file->absolute, listed, false);
    bool is_from_windows =
        strchr(listed, '\\') && !path.has_failed && vtkp_identify(vtkp_text_of(&path)).inode == 0;
    join_path(&path, index->file->absolute, listed, is_from_windows);
    join_path(&name, index->file->name, listed, is_from_windows);
    int status = name.has_failed || path.has_failed ? VTKP_OUT_OF_MEMORY(&context->error)
                                                    : new_file(owner, file);
    if (status == VTKP_OK)
        status = vtkp_blame(
            &context->error,
            vtkp_open_xml_file(*file, context, vtkp_text_of(&name), vtkp_text_of(&path), NULL, 0),
            "%s", vtkp_text_of(&name));
    vtkp_buffer_free(&name);
    vtkp_buffer_free(&path);
    return status;
}

static int check_listed(const vtkp_reader *index, const struct vtkp_xml_file *file,
                        enum vtkp_file_form *form, const struct vtkp_kind **kind)
{
    struct vtkp_error *error = &index->context->error;
    if (vtkp_is_same_file(file->input.identity, index->file->input.identity))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "the index includes itself");
    VTKP_TRY(classify(file, form, kind));
    if (*form >= index->form || (index->kind && *kind != index->kind))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "a %.40s cannot be part of a %.40s",
                         file->body->text, index->file->body->text);
    return VTKP_OK;
}

static int count_visit(struct vtkp_visits *visits, const struct vtkp_xml_file *file)
{
    struct vtkp_error *error = &file->context->error;
    if (!visits)
        return VTKP_OK;
    visits->repeated += vtkp_set_has(&visits->files, file->input.identity) ? file->tree.nodes : 0;
    if (visits->repeated > MOST_REPEATED)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "files that are listed again and again add up to over %d elements",
                         MOST_REPEATED);
    return vtkp_set_add(&visits->files, file->input.identity, error);
}

bool vtkp_repeats_file(const vtkp_reader *reader, int64_t part)
{
    if (reader->form != VTKP_PARALLEL || part < 1 || part >= vtkp_part_total(reader))
        return false;
    return strcmp(vtkp_part_at(reader, part)->path, vtkp_part_at(reader, part - 1)->path) == 0;
}

static bool is_listed_by(const struct vtkp_node *piece, const struct vtkp_part *part)
{
    const char *own = vtkp_attribute(piece, "Extent"),
               *listed = vtkp_attribute(part->node, "Extent");
    return own && listed && strcmp(own, listed) == 0;
}

static int add_piece_file(vtkp_reader *reader, int64_t index, struct vtkp_visits *visits)
{
    const struct vtkp_part *part = vtkp_part_at(reader, index);
    if (vtkp_repeats_file(reader, index) && vtkp_piece_total(reader) > 0) {
        const struct vtkp_piece *last = vtkp_piece_at(reader, vtkp_piece_total(reader) - 1);
        const struct vtkp_node *next = vtkp_sibling(last->node, "Piece");
        if (is_listed_by(next, part))
            return vtkp_add_piece(reader, last->file, next, part->node);
    }
    struct vtkp_xml_file *file;
    enum vtkp_file_form form;
    const struct vtkp_kind *kind;
    VTKP_TRY(open_listed_file(reader, part->path, reader, &file));
    vtkp_close_input(&file->input);
    int status = check_listed(reader, file, &form, &kind);
    if (status == VTKP_OK)
        status = count_visit(visits, file);
    const struct vtkp_node *node = vtkp_child(file->body, "Piece");
    bool takes_first_only = vtkp_repeats_file(reader, index + 1) && is_listed_by(node, part);
    for (; node && status == VTKP_OK; node = takes_first_only ? NULL : vtkp_sibling(node, "Piece"))
        status = vtkp_add_piece(reader, file, node, part->node);
    return vtkp_blame(&reader->context->error, status, "%s", file->name);
}

static int describe(vtkp_reader *reader)
{
    VTKP_TRY(vtkp_list_parts(reader));
    struct vtkp_visits visits = { .files.allocator = &reader->context->allocator };
    int status = VTKP_OK;
    for (int64_t i = 0; reader->kind && status == VTKP_OK && i < vtkp_part_total(reader); i++)
        status = reader->form == VTKP_PARALLEL
                     ? add_piece_file(reader, i, &visits)
                     : vtkp_add_piece(reader, reader->file, vtkp_part_at(reader, i)->node, NULL);
    vtkp_set_free(&visits.files);
    VTKP_TRY(status);
    if (reader->kind)
        VTKP_TRY(vtkp_join_pieces(reader));
    return vtkp_list_items(reader);
}

static int new_reader(vtkp_context *context, vtkp_reader **reader)
{
    if (reader)
        *reader = NULL;
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!reader)
        return VTKP_REFUSE(&context->error, "the place for the reader is NULL");
    vtkp_reader *made = *reader = vtkp_allocate_zeros(&context->allocator, 1, sizeof *made);
    if (!made)
        return VTKP_OUT_OF_MEMORY(&context->error);
    made->context = vtkp_hold_context(context);
    made->holders = 1;
    made->files.allocator = made->parts.allocator = made->pieces.allocator = made->items.allocator =
        &context->allocator;
    made->own_visits.files.allocator = &context->allocator;
    return VTKP_OK;
}

static int keep_if_sound(vtkp_reader **reader, int status)
{
    if (status != VTKP_OK) {
        vtkp_reader_close(*reader);
        *reader = NULL;
    }
    return status;
}

static int open_top(vtkp_reader *reader, const char *name, const char *path, const void *bytes,
                    int64_t size)
{
    struct vtkp_xml_file *file;
    VTKP_TRY(new_file(reader, &file));
    VTKP_TRY(vtkp_open_xml_file(file, reader->context, name, path, bytes, size));
    reader->file = file;
    reader->visits = &reader->own_visits;
    VTKP_TRY(classify(file, &reader->form, &reader->kind));
    return describe(reader);
}

int vtkp_reader_open(vtkp_context *context, const char *path, vtkp_reader **reader)
{
    VTKP_TRY(new_reader(context, reader));
    if (!path || !*path)
        return keep_if_sound(
            reader, VTKP_REFUSE(&context->error, "the path is %s", path ? "empty" : "NULL"));
    return keep_if_sound(
        reader, vtkp_blame(&context->error, open_top(*reader, path, path, NULL, 0), "%s", path));
}

int vtkp_reader_open_memory(vtkp_context *context, const void *bytes, int64_t size,
                            vtkp_reader **reader)
{
    VTKP_TRY(new_reader(context, reader));
    if (size < 0 || (!bytes && size > 0))
        return keep_if_sound(
            reader,
            VTKP_REFUSE(&context->error, "the bytes are NULL, or their number is negative"));
    return keep_if_sound(reader, open_top(*reader, "memory", NULL, bytes, size));
}

static int open_own_piece(const vtkp_reader *whole, const struct vtkp_part *part,
                          vtkp_reader *reader)
{
    reader->file = whole->file;
    reader->kind = whole->kind;
    vtkp_append(&reader->parts, part, sizeof *part);
    VTKP_TRY(vtkp_buffer_status(&reader->parts, &reader->context->error));
    VTKP_TRY(vtkp_add_piece(reader, reader->file, part->node, NULL));
    VTKP_TRY(vtkp_join_pieces(reader));
    return vtkp_list_items(reader);
}

static int open_listed(const vtkp_reader *index, struct vtkp_part *part, vtkp_reader *reader)
{
    struct vtkp_xml_file *file;
    if (!part->path)
        return VTKP_REFUSE(&reader->context->error, "that part has no file");
    VTKP_TRY(open_listed_file(index, part->path, reader, &file));
    reader->file = file;
    /* A program may go back to a step as often as it likes. */
    reader->visits = part->was_opened ? NULL : index->visits;
    part->was_opened = true;
    int status = check_listed(index, file, &reader->form, &reader->kind);
    if (status == VTKP_OK && reader->form != VTKP_SERIAL)
        status = count_visit(reader->visits, file);
    return vtkp_blame(&reader->context->error, status == VTKP_OK ? describe(reader) : status, "%s",
                      file->name);
}

int vtkp_reader_open_part(vtkp_reader *reader, int64_t part, vtkp_reader **part_reader)
{
    VTKP_TRY(new_reader(reader ? reader->context : NULL, part_reader));
    (*part_reader)->parent = reader;
    reader->holders++;
    int status = vtkp_check_part(reader, part);
    if (status == VTKP_OK)
        status = reader->form == VTKP_SERIAL
                     ? open_own_piece(reader, vtkp_part_at(reader, part), *part_reader)
                     : open_listed(reader, vtkp_part_at(reader, part), *part_reader);
    return keep_if_sound(part_reader,
                         vtkp_blame(&reader->context->error, status, "%s", reader->file->name));
}

static void free_reader(vtkp_reader *reader)
{
    vtkp_context *context = reader->context;
    const struct vtkp_allocator *allocator = &context->allocator;
    struct vtkp_xml_file **files = (void *)reader->files.bytes;
    for (size_t i = 0; i < reader->files.size / sizeof(void *); i++) {
        vtkp_close_xml_file(files[i]);
        vtkp_release(allocator, files[i]);
    }
    vtkp_buffer_free(&reader->files);
    vtkp_buffer_free(&reader->parts);
    vtkp_buffer_free(&reader->pieces);
    vtkp_buffer_free(&reader->items);
    vtkp_set_free(&reader->own_visits.files);
    vtkp_release(allocator, reader);
    vtkp_drop_context(context);
}

void vtkp_reader_close(vtkp_reader *reader)
{
    while (reader && --reader->holders == 0) {
        vtkp_reader *parent = reader->parent;
        free_reader(reader);
        reader = parent;
    }
}
