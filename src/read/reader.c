/* Opens files, and the files that they list. */
#include "read/reader.h"

#include "io/path.h"
#include "parallel/tasks.h"
#include "read/block_cache.h"
#include "read/catalog.h"
#include "read/hdf5_file.h"
#include "read/legacy/file.h"
#include "read/pieces.h"
#include "read/queue.h"
#include "read/series/file.h"
#include "read/xml/file.h"

/* The first back end whose signature fits reads a file. XML has none, so it comes last. */
static const struct vtkp_backend *const backends[] = { &vtkp_legacy_backend, &vtkp_series_backend,
                                                       &vtkp_xml_backend };

enum { LONGEST_SIGNATURE = 32 };

static int open_input(const struct vtkp_call *call, const char *path, struct vtkp_input_file *file)
{
    VTKP_TRY(vtkp_open_input(&file->input, path, call->error));
    struct vtkp_buffer absolute = { .allocator = call->allocator };
    if (vtkp_absolute_path(path, &absolute, call->error) == VTKP_OK)
        file->absolute = vtkp_arena_string(&file->arena, vtkp_text_of(&absolute));
    vtkp_buffer_free(&absolute);
    return file->absolute ? VTKP_OK : VTKP_OUT_OF_MEMORY(call->error);
}

/* Reads `memory` if the path is NULL. The caller closes the result whatever the status. */
static int open_file(const struct vtkp_call *call, const char *name, const char *path,
                     struct vtkp_input memory, struct vtkp_input_file **result)
{
    struct vtkp_input_file *file = *result = vtkp_allocate(call->allocator, sizeof *file);
    if (!file)
        return VTKP_OUT_OF_MEMORY(call->error);
    *file = (struct vtkp_input_file){ .arena.allocator = call->allocator,
                                      .input = memory,
                                      .parts.allocator = call->allocator,
                                      .spacing = { 1, 1, 1 },
                                      .direction = { 1, 0, 0, 0, 1, 0, 0, 0, 1 } };
    file->name = vtkp_arena_string(&file->arena, name);
    if (!file->name)
        return VTKP_OUT_OF_MEMORY(call->error);
    return path ? open_input(call, path, file) : VTKP_OK;
}

/* `index` is NULL unless one lists the file. */
static int describe_file(const struct vtkp_call *call, const vtkp_context *context,
                         const struct vtkp_input_file *index, struct vtkp_input_file *file)
{
    char head[LONGEST_SIGNATURE + 1] = "";
    size_t size = (size_t)VTKP_MIN(file->input.size, LONGEST_SIGNATURE);
    VTKP_TRY(vtkp_input_status(vtkp_read_input(&file->input, 0, size, head), call->error));
    /* An editor may put a byte-order mark before the text, and Fortran a blank. */
    const char *start = head + strspn(head, "\xEF\xBB\xBF" VTKP_BLANKS);
    for (size_t i = VTKP_COUNT_OF(backends); i-- > 0;)
        if (vtkp_starts_with(start, backends[i]->signature))
            file->backend = backends[i];
    VTKP_TRY(vtkp_notice_hdf5(call, context->hdf5 ? context->hdf5->backend : NULL, file));
    if (index && index->kind && file->backend->needs_calling_thread)
        return VTKP_DAMAGED(call, "an HDF5 file cannot be part of a %.40s", index->type_name);
    return file->backend->describe(call, file);
}

static void close_file(struct vtkp_input_file *file)
{
    if (!file)
        return;
    if (file->backend && file->backend->close)
        file->backend->close(file);
    vtkp_close_input(&file->input);
    vtkp_buffer_free(&file->parts);
    vtkp_arena_free(&file->arena);
    vtkp_release(file->arena.allocator, file);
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

int vtkp_find_listed(const struct vtkp_input_file *index, const char *listed,
                     struct vtkp_buffer *name, struct vtkp_buffer *path, struct vtkp_error *error)
{
    join_path(path, index->absolute, listed, false);
    VTKP_TRY(vtkp_buffer_status(path, error));
    bool is_from_windows = strchr(listed, '\\') && vtkp_identify(vtkp_text_of(path)).inode == 0;
    join_path(path, index->absolute, listed, is_from_windows);
    join_path(name, index->name, listed, is_from_windows);
    return name->has_failed || path->has_failed ? VTKP_OUT_OF_MEMORY(error) : VTKP_OK;
}

static int check_listed(const struct vtkp_call *call, const struct vtkp_input_file *index,
                        const struct vtkp_input_file *file)
{
    if (vtkp_is_same_file(file->input.identity, index->input.identity))
        return VTKP_DAMAGED(call, "the index includes itself");
    if (file->form >= index->form || (index->kind && file->kind != index->kind))
        return VTKP_DAMAGED(call, "a %.40s cannot be part of a %.40s", file->type_name,
                            index->type_name);
    return VTKP_OK;
}

/* A failure names the file. */
static int open_listed(const struct vtkp_call *call, const vtkp_reader *reader, const char *listed,
                       struct vtkp_input_file **file)
{
    const struct vtkp_input_file *index = reader->file;
    if (!index->absolute)
        return VTKP_REFUSE(call->error, "an index in memory has no folder in which to find %s",
                           listed);
    struct vtkp_buffer name = { .allocator = call->allocator }, path = name;
    int status = vtkp_find_listed(index, listed, &name, &path, call->error);
    if (status == VTKP_OK)
        status = open_file(call, vtkp_text_of(&name), vtkp_text_of(&path),
                           vtkp_memory_input(NULL, 0), file);
    if (status == VTKP_OK)
        status = describe_file(call, reader->context, index, *file);
    status = vtkp_blame(call->error, status == VTKP_OK ? check_listed(call, index, *file) : status,
                        "%s", name.has_failed || !name.bytes ? listed : vtkp_text_of(&name));
    vtkp_buffer_free(&name);
    vtkp_buffer_free(&path);
    return status;
}

bool vtkp_repeats_file(const vtkp_reader *reader, int64_t part)
{
    return reader->form == VTKP_PARALLEL && part >= 1 && part < reader->part_count &&
           strcmp(reader->parts[part].path, reader->parts[part - 1].path) == 0;
}

int vtkp_check_part(const vtkp_reader *reader, int64_t part)
{
    if (part < 0 || part >= reader->part_count)
        return VTKP_REFUSE(&reader->context->error, "no part %" PRId64 " among %" PRId64, part,
                           reader->part_count);
    return VTKP_OK;
}

static struct vtkp_part *parts_of(const struct vtkp_input_file *file, int64_t *count)
{
    *count = (int64_t)(file->parts.size / sizeof(struct vtkp_part));
    return (struct vtkp_part *)(void *)file->parts.bytes;
}

static bool has_same_extent(const struct vtkp_part *a, const struct vtkp_part *b)
{
    return a->has_extent && b->has_extent && memcmp(a->extent, b->extent, sizeof a->extent) == 0;
}

/* The files of a parallel index are described on all threads, and join the dataset in order. */
struct joining {
    vtkp_reader *reader;
    const struct vtkp_input_file *file; /* This is the latest to join, */
    int64_t next;                       /* and this is the first of its pieces that has not. */
};

static int open_piece_file(void *state, const struct vtkp_call *call, int64_t part)
{
    const vtkp_reader *reader = ((struct joining *)state)->reader;
    struct vtkp_input_file **file = &reader->piece_files[part];
    if (vtkp_repeats_file(reader, part))
        return VTKP_OK;
    int status = open_listed(call, reader, reader->parts[part].path, file);
    if (*file)
        vtkp_set_input_aside(&(*file)->input);
    return status;
}

/* An entry usually adds all pieces of its file. But where an index lists a file once for each of
 * them, with that piece's extent, an entry adds only its own. */
static int join_piece_file(void *state, int64_t part)
{
    struct joining *joining = state;
    vtkp_reader *reader = joining->reader;
    const struct vtkp_part *listing = reader->parts + part;
    const struct vtkp_input_file *opened = reader->piece_files[part],
                                 *file = joining->file = opened ? opened : joining->file;
    int64_t count;
    const struct vtkp_part *pieces = parts_of(file, &count);
    /* If the file is listed again, the entry may stand for its next piece. */
    if (!opened && joining->next < count && has_same_extent(pieces + joining->next, listing))
        return vtkp_add_piece(reader, file, pieces + joining->next++, listing);
    /* The first of several such entries stands for the first piece alone. */
    if (count > 0 && vtkp_repeats_file(reader, part + 1) && has_same_extent(pieces, listing))
        count = 1;
    reader->disk_size += opened ? file->input.size : 0;
    struct vtkp_error *error = &reader->context->error;
    int status = opened ? vtkp_admit_file(reader->budget, file, error)
                        : vtkp_spend(reader->budget, file->elements, VTKP_PRICE_OF_ELEMENT, error);
    for (joining->next = 0; joining->next < count && status == VTKP_OK; joining->next++)
        status = vtkp_add_piece(reader, file, pieces + joining->next, listing);
    return vtkp_blame(error, status, "%s", file->name);
}

static int add_piece_files(vtkp_reader *reader)
{
    const struct vtkp_call call = vtkp_call_of(reader->context);
    struct joining joining = { .reader = reader };
    reader->piece_files =
        vtkp_arena_take(&reader->arena, (size_t)reader->part_count * sizeof(void *));
    if (!reader->piece_files)
        return VTKP_OUT_OF_MEMORY(call.error);
    return vtkp_run_tasks(&call,
                          &(struct vtkp_tasks){ reader->part_count, VTKP_MOST_OPENERS, &joining,
                                                open_piece_file, join_piece_file });
}

/* Sets up the reader for the whole file, or for just one of its pieces if `only` is not NULL. */
static int take_file(vtkp_reader *reader, const struct vtkp_input_file *file,
                     struct vtkp_part *only)
{
    reader->file = file;
    reader->form = file->form;
    reader->kind = file->kind;
    reader->disk_size = file->input.size;
    reader->part_count = 1;
    reader->parts = only ? only : parts_of(file, &reader->part_count);
    if (!reader->budget) {
        reader->budget = &reader->own_budget;
        VTKP_TRY(vtkp_admit_file(reader->budget, file, &reader->context->error));
    }
    if (file->fault)
        return VTKP_FAIL(&reader->context->error, VTKP_ERROR_DATA, "%s", file->fault);
    if (reader->only_lists && reader->form != VTKP_SERIAL)
        return VTKP_OK;
    if (file->is_unfinished)
        return VTKP_FAIL(&reader->context->error, VTKP_ERROR_DATA, VTKP_UNFINISHED_MESSAGE);
    if (reader->form == VTKP_PARALLEL)
        VTKP_TRY(add_piece_files(reader));
    for (int64_t i = 0; reader->form == VTKP_SERIAL && i < reader->part_count; i++)
        VTKP_TRY(vtkp_add_piece(reader, file, reader->parts + i, NULL));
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
    made->arena.allocator = made->pieces.allocator = made->items.allocator =
        made->own_budget.files.allocator = &context->allocator;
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

static int open_top(vtkp_reader *reader, const char *path, const void *bytes, int64_t size)
{
    const struct vtkp_call call = vtkp_call_of(reader->context);
    VTKP_TRY(open_file(&call, path ? path : "memory", path, vtkp_memory_input(bytes, size),
                       &reader->own_file));
    VTKP_TRY(describe_file(&call, reader->context, NULL, reader->own_file));
    return take_file(reader, reader->own_file, NULL);
}

static int open_path(vtkp_context *context, const char *path, bool only_lists, vtkp_reader **reader)
{
    VTKP_TRY(new_reader(context, reader));
    (*reader)->only_lists = only_lists;
    if (!path || !*path)
        return keep_if_sound(
            reader, VTKP_REFUSE(&context->error, "the path is %s", path ? "empty" : "NULL"));
    return keep_if_sound(reader,
                         vtkp_blame(&context->error, open_top(*reader, path, NULL, 0), "%s", path));
}

int vtkp_reader_open(vtkp_context *context, const char *path, vtkp_reader **reader)
{
    return open_path(context, path, false, reader);
}

int vtkp_open_listing(vtkp_context *context, const char *path, vtkp_reader **reader)
{
    return open_path(context, path, true, reader);
}

int vtkp_reader_open_memory(vtkp_context *context, const void *bytes, int64_t size,
                            vtkp_reader **reader)
{
    VTKP_TRY(new_reader(context, reader));
    if (size < 0 || (!bytes && size > 0))
        return keep_if_sound(
            reader,
            VTKP_REFUSE(&context->error, "the bytes are NULL, or their number is negative"));
    return keep_if_sound(reader, open_top(*reader, NULL, bytes, size));
}

static int open_state(vtkp_reader *reader, const struct vtkp_backend *backend, const char *name,
                      void *state)
{
    const struct vtkp_call call = vtkp_call_of(reader->context);
    VTKP_TRY(open_file(&call, name, NULL, vtkp_memory_input("", 0), &reader->own_file));
    reader->own_file->backend = backend;
    reader->own_file->state = state;
    VTKP_TRY(backend->describe(&call, reader->own_file));
    return take_file(reader, reader->own_file, NULL);
}

int vtkp_open_backend(vtkp_context *context, const struct vtkp_backend *backend, const char *name,
                      void *state, vtkp_reader **reader)
{
    VTKP_TRY(new_reader(context, reader));
    return keep_if_sound(reader, open_state(*reader, backend, name, state));
}

/* Decides which budget pays for a part. A program may open any step as often as it likes, so each
 * dataset has a budget of its own. The index pays only for further indexes, whose entries could
 * multiply. With `covers_parts`, it pays for everything. */
static int charge_index(const vtkp_reader *index, vtkp_reader *reader)
{
    const struct vtkp_input_file *file = reader->own_file;
    bool is_covered = index->budget->covers_parts;
    if (is_covered || !file->kind)
        reader->budget = index->budget;
    /* A parallel index admitted its pieces when it was opened. */
    bool is_admitted = index->form == VTKP_PARALLEL && !index->only_lists;
    return !is_admitted && (is_covered || file->form != VTKP_SERIAL)
               ? vtkp_admit_file(index->budget, file, &reader->context->error)
               : VTKP_OK;
}

/* Opens a step or a block that lies within the file of its index. A failure names the part. */
static int open_inner(const struct vtkp_call *call, const vtkp_reader *reader, int64_t part,
                      struct vtkp_input_file **file)
{
    const struct vtkp_input_file *index = reader->file;
    struct vtkp_buffer name = { .allocator = call->allocator };
    vtkp_print(&name, "%s: part %" PRId64, index->name, part);
    int status = vtkp_buffer_status(&name, call->error);
    if (status == VTKP_OK)
        status = open_file(call, vtkp_text_of(&name), index->absolute,
                           vtkp_memory_input(index->input.memory, index->input.size), file);
    vtkp_buffer_free(&name);
    VTKP_TRY(status);
    (*file)->backend = index->backend;
    return vtkp_blame(call->error,
                      index->backend->describe_part(call, index, reader->parts + part, *file),
                      "part %" PRId64, part);
}

static int open_part(const vtkp_reader *index, int64_t number, vtkp_reader *reader)
{
    const struct vtkp_call call = vtkp_call_of(reader->context);
    VTKP_TRY(vtkp_check_part(index, number));
    struct vtkp_part *part = index->parts + number;
    if (index->form == VTKP_SERIAL)
        return take_file(reader, index->file, part);
    if (!part->path)
        return VTKP_REFUSE(call.error, "that part has no file");
    const bool is_inner = index->file->backend->describe_part;
    VTKP_TRY(is_inner ? open_inner(&call, index, number, &reader->own_file)
                      : open_listed(&call, index, part->path, &reader->own_file));
    const struct vtkp_input_file *file = reader->own_file;
    int status = part->was_opened ? VTKP_OK : charge_index(index, reader);
    part->was_opened = true;
    status = status == VTKP_OK ? take_file(reader, file, NULL) : status;
    return is_inner ? vtkp_blame(call.error, status, "part %" PRId64, number)
                    : vtkp_blame(call.error, status, "%s", file->name);
}

int vtkp_reader_open_part(vtkp_reader *reader, int64_t part, vtkp_reader **part_reader)
{
    VTKP_TRY(new_reader(reader ? reader->context : NULL, part_reader));
    (*part_reader)->parent = reader;
    (*part_reader)->only_lists = reader->only_lists;
    reader->holders++;
    return keep_if_sound(part_reader,
                         vtkp_blame(&reader->context->error, open_part(reader, part, *part_reader),
                                    "%s", reader->file->name));
}

void vtkp_reader_close(vtkp_reader *reader)
{
    while (reader && --reader->holders == 0) {
        vtkp_reader *parent = reader->parent;
        vtkp_context *context = reader->context;
        for (int64_t i = 0; reader->piece_files && i < reader->part_count; i++)
            close_file(reader->piece_files[i]);
        close_file(reader->own_file);
        vtkp_free_block_cache(reader);
        vtkp_arena_free(&reader->arena);
        vtkp_buffer_free(&reader->pieces);
        vtkp_buffer_free(&reader->items);
        vtkp_set_free(&reader->own_budget.files);
        vtkp_release(&context->allocator, reader);
        vtkp_drop_context(context);
        reader = parent;
    }
}
