/* Makes readers of files and of their parts, and joins the pieces of a parallel index. */
#include "read/reader.h"

#include "parallel/tasks.h"
#include "read/block_cache.h"
#include "read/catalog.h"
#include "read/pieces.h"
#include "read/queue.h"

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
    int status =
        vtkp_open_listed_file(call, reader->context, reader->file, reader->parts[part].path, file);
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

static int close_on_failure(vtkp_reader **reader, int status)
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
    VTKP_TRY(vtkp_open_input_file(&call, path ? path : "memory", path,
                                  vtkp_memory_input(bytes, size), &reader->own_file));
    VTKP_TRY(vtkp_describe_input_file(&call, reader->context, NULL, reader->own_file));
    return take_file(reader, reader->own_file, NULL);
}

static int open_path(vtkp_context *context, const char *path, bool only_lists, vtkp_reader **reader)
{
    VTKP_TRY(new_reader(context, reader));
    (*reader)->only_lists = only_lists;
    if (!path || !*path)
        return close_on_failure(
            reader, VTKP_REFUSE(&context->error, "the path is %s", path ? "empty" : "NULL"));
    return close_on_failure(
        reader, vtkp_blame(&context->error, open_top(*reader, path, NULL, 0), "%s", path));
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
        return close_on_failure(
            reader,
            VTKP_REFUSE(&context->error, "the bytes are NULL, or their number is negative"));
    return close_on_failure(reader, open_top(*reader, NULL, bytes, size));
}

static int open_state(vtkp_reader *reader, const struct vtkp_backend *backend, const char *name,
                      void *state)
{
    const struct vtkp_call call = vtkp_call_of(reader->context);
    VTKP_TRY(vtkp_open_input_file(&call, name, NULL, vtkp_memory_input("", 0), &reader->own_file));
    reader->own_file->backend = backend;
    reader->own_file->state = state;
    VTKP_TRY(backend->describe(&call, reader->own_file));
    return take_file(reader, reader->own_file, NULL);
}

int vtkp_open_backend(vtkp_context *context, const struct vtkp_backend *backend, const char *name,
                      void *state, vtkp_reader **reader)
{
    VTKP_TRY(new_reader(context, reader));
    return close_on_failure(reader, open_state(*reader, backend, name, state));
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
    VTKP_TRY(is_inner ? vtkp_open_inner_file(&call, index->file, number, &reader->own_file)
                      : vtkp_open_listed_file(&call, index->context, index->file, part->path,
                                              &reader->own_file));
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
    return close_on_failure(part_reader, vtkp_blame(&reader->context->error,
                                                    open_part(reader, part, *part_reader), "%s",
                                                    reader->file->name));
}

void vtkp_reader_close(vtkp_reader *reader)
{
    while (reader && --reader->holders == 0) {
        vtkp_reader *parent = reader->parent;
        vtkp_context *context = reader->context;
        for (int64_t i = 0; reader->piece_files && i < reader->part_count; i++)
            vtkp_close_input_file(reader->piece_files[i]);
        vtkp_close_input_file(reader->own_file);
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
