#include "write/snapshot.h"

#include "array/axes.h"
#include "base/arena.h"
#include "base/stream.h"
#include "block/cache.h"
#include "block/prepare.h"
#include "block/sweep.h"
#include "context/background.h"
#include "io/path.h"

/* A thread's share of a copy is worth waking it for, and is gathered within L1. */
enum { LEAST_COPY = 256 << 10, COPY_BATCH = 4096 };

struct held_array {
    struct vtkp_cache cache; /* Its bytes are the encoded blocks, or else a copy of the values. */
    struct vtkp_view view, sorted;
    struct vtkp_source original; /* It gives what is still to be copied, which may be nothing. */
};

struct snapshot {
    struct vtkp_task task;
    const struct vtkp_allocator *allocator;
    struct vtkp_write_request request;
    struct vtkp_xml index;
    struct vtkp_buffer path, arrays, files;
    struct vtkp_arena arena; /* It has the entries, all names, and lists of components. */
};

static struct held_array *array_at(const struct snapshot *snapshot, int64_t index)
{
    return (struct held_array *)(void *)snapshot->arrays.bytes + index;
}

static int64_t count_arrays(const struct snapshot *snapshot)
{
    return (int64_t)(snapshot->arrays.size / sizeof(struct held_array));
}

static struct vtkp_requested_file *files_of(const struct snapshot *snapshot, int64_t *count)
{
    *count = (int64_t)(snapshot->files.size / sizeof(struct vtkp_requested_file));
    return (struct vtkp_requested_file *)(void *)snapshot->files.bytes;
}

static void drop_files_from(struct snapshot *snapshot, int64_t first)
{
    int64_t count;
    struct vtkp_requested_file *files = files_of(snapshot, &count);
    for (; count > first; snapshot->files.size -= sizeof *files)
        vtkp_free_xml(&files[--count].xml);
}

static int run(struct vtkp_task *task, const struct vtkp_call *call)
{
    const struct vtkp_write_request *request = &((struct snapshot *)task)->request;
    const char *path = request->destination.path;
    int status = vtkp_run_request(call, request);
    return path ? vtkp_blame(call->error, status, "%s", path) : status;
}

static void destroy(struct vtkp_task *task)
{
    struct snapshot *snapshot = (struct snapshot *)task;
    for (int64_t i = 0; i < count_arrays(snapshot); i++)
        vtkp_clear_cache(&array_at(snapshot, i)->cache);
    vtkp_buffer_free(&snapshot->arrays);
    drop_files_from(snapshot, 0);
    vtkp_buffer_free(&snapshot->files);
    vtkp_free_xml(&snapshot->index);
    vtkp_buffer_free(&snapshot->path);
    vtkp_arena_free(&snapshot->arena);
    vtkp_free_report(&task->report);
    vtkp_release(snapshot->allocator, snapshot);
}

static struct snapshot *new_snapshot(const struct vtkp_allocator *allocator)
{
    struct snapshot *snapshot = vtkp_allocate(allocator, sizeof *snapshot);
    if (snapshot)
        *snapshot = (struct snapshot){ { run, destroy, .is_reusable = true,
                                         .report = vtkp_empty_report(allocator) },
                                       allocator,
                                       .index = vtkp_empty_xml(allocator),
                                       .files.allocator = allocator,
                                       .path.allocator = allocator,
                                       .arrays.allocator = allocator,
                                       .arena.allocator = allocator };
    return snapshot;
}

static bool is_borrowed(int mode, const struct vtkp_entry *entry)
{
    return !entry->plan.cache && vtkp_may_borrow(mode, entry);
}

static int64_t size_of_xml(const struct vtkp_xml *xml)
{
    return xml ? (int64_t)(xml->text.size + xml->marks.size) : 0;
}

/* For a tiny file, the bookkeeping is far larger than the values. A path and a name are held twice,
 * as the report has them too. An array that is yet to be compressed counts in full. */
static int64_t size_to_hold(int mode, const struct vtkp_write_request *request)
{
    /* These cover the allocator's headers, and the spare capacity of buffers. */
    enum { SLACK_PER_FILE = 1024, SLACK_PER_ARRAY = 256 };
    const struct vtkp_contents *contents = &request->contents;
    const char *path = request->destination.path;
    int64_t size =
        (int64_t)(sizeof(struct snapshot) + VTKP_ARENA_CHUNK) + size_of_xml(request->index);
    for (int64_t i = 0; i < request->file_count; i++)
        size += SLACK_PER_FILE + size_of_xml(&request->files[i].xml) +
                (int64_t)(path ? 2 * strlen(path) : 0);
    for (int64_t i = 0; i < contents->count && size < VTKP_LARGEST_ARRAY; i++) {
        const struct vtkp_array_plan *plan = &contents->entries[i].plan;
        const struct vtkp_source copied = vtkp_source_to_copy(&plan->source);
        size += (int64_t)(sizeof(struct vtkp_entry) + sizeof(struct held_array) +
                          sizeof(struct vtkp_report_row) + SLACK_PER_ARRAY +
                          2 * strlen(contents->entries[i].input.name));
        size += plan->is_cached                            ? (int64_t)plan->cache->bytes.size
                : is_borrowed(mode, &contents->entries[i]) ? 0
                                                           : vtkp_source_size(&copied);
    }
    return size;
}

static bool copy_buffer(struct vtkp_buffer *to, const struct vtkp_buffer *from)
{
    vtkp_buffer_reuse(to, from->size);
    vtkp_append(to, from->bytes, from->size);
    return !to->has_failed;
}

static bool copy_xml(struct vtkp_xml *to, const struct vtkp_xml *from)
{
    return copy_buffer(&to->text, &from->text) && copy_buffer(&to->marks, &from->marks);
}

static bool copy_files(struct snapshot *snapshot, const struct vtkp_write_request *request)
{
    drop_files_from(snapshot, request->file_count);
    for (int64_t i = 0, count; i < request->file_count; i++) {
        const struct vtkp_requested_file *from = &request->files[i];
        files_of(snapshot, &count);
        if (i == count)
            vtkp_append(&snapshot->files,
                        &(struct vtkp_requested_file){ .xml = vtkp_empty_xml(snapshot->allocator) },
                        sizeof *from);
        if (snapshot->files.has_failed)
            return false;
        struct vtkp_requested_file *to = files_of(snapshot, &count) + i;
        *to = (struct vtkp_requested_file){
            to->xml, from->name ? vtkp_arena_string(&snapshot->arena, from->name) : NULL,
            from->first_entry, from->entry_count
        };
        if (!copy_xml(&to->xml, &from->xml) || (from->name && !to->name))
            return false;
    }
    return !request->index || copy_xml(&snapshot->index, request->index);
}

static int copy_request(struct snapshot *snapshot, const struct vtkp_write_request *request,
                        struct vtkp_error *error)
{
    const struct vtkp_contents *contents = &request->contents;
    vtkp_arena_free(&snapshot->arena);
    snapshot->arena = (struct vtkp_arena){ .allocator = snapshot->allocator };
    struct vtkp_entry *entries =
        vtkp_arena_take(&snapshot->arena, (size_t)contents->count * sizeof *entries);
    bool has_all = entries && copy_files(snapshot, request);
    for (int64_t i = 0; has_all && i < contents->count; i++) {
        entries[i] = contents->entries[i];
        entries[i].input.name = vtkp_arena_string(&snapshot->arena, entries[i].input.name);
        if (i == count_arrays(snapshot))
            vtkp_append(&snapshot->arrays,
                        &(struct held_array){ .cache = vtkp_empty_cache(snapshot->allocator) },
                        sizeof(struct held_array));
        has_all = entries[i].input.name && !snapshot->arrays.has_failed;
    }
    for (int64_t i = contents->count; i < count_arrays(snapshot); i++)
        vtkp_clear_cache(&array_at(snapshot, i)->cache);
    if (!has_all)
        return VTKP_OUT_OF_MEMORY(error);
    snapshot->request =
        (struct vtkp_write_request){ { contents->settings, entries, contents->count, NULL },
                                     (void *)snapshot->files.bytes,
                                     request->file_count,
                                     request->index ? &snapshot->index : NULL,
                                     request->destination,
                                     &snapshot->task.report };
    if (!request->destination.path)
        return VTKP_OK;
    vtkp_buffer_reuse(&snapshot->path, 0);
    VTKP_TRY(vtkp_absolute_path(request->destination.path, &snapshot->path, error));
    snapshot->request.destination.path = vtkp_text_of(&snapshot->path);
    return VTKP_OK;
}

/* A static array is compressed here in any mode, so that its dataset can cache the result. */
static int encode_now(const struct vtkp_call *call, struct snapshot *snapshot)
{
    const struct vtkp_contents *contents = &snapshot->request.contents;
    for (int64_t i = 0; call->mode == VTKP_MODE_HYBRID && i < contents->count; i++) {
        struct vtkp_array_plan *plan = &contents->entries[i].plan;
        bool is_plain = plan->form == VTKP_AS_BYTES && !vtkp_is_compressed(&contents->settings);
        if (!plan->cache && !is_plain)
            plan->cache = &array_at(snapshot, i)->cache;
    }
    /* The background thread reports the progress. */
    struct vtkp_call silent = *call;
    silent.progress.callback = NULL;
    return vtkp_fill_caches(&silent, contents);
}

static bool borrow(struct snapshot *snapshot, struct held_array *held, struct vtkp_array_plan *plan)
{
    held->view = *vtkp_view_behind(&plan->source);
    plan->source.state = &held->view;
    vtkp_array *array = &held->view.array;
    if (!array->component_data)
        return true;
    size_t size = (size_t)array->components * sizeof(void *);
    void *list = vtkp_arena_take(&snapshot->arena, size);
    if (list)
        array->component_data = memcpy(list, array->component_data, size);
    return list != NULL;
}

/* Points the plan at the snapshot's memory, and notes what is to be copied there. Rounding, padding
 * and transposing are left to the background. */
static bool plan_copy(struct held_array *held, struct vtkp_array_plan *plan)
{
    struct vtkp_source *original = &held->original;
    struct vtkp_buffer *copy = &held->cache.bytes;
    *original = vtkp_source_to_copy(&plan->source);
    if (plan->is_cached) {
        const struct vtkp_buffer *bytes = &plan->cache->bytes;
        held->view = vtkp_packed_view(VTKP_UINT8, bytes->bytes, (int64_t)bytes->size, 1);
        *original = vtkp_view_source(&held->view, VTKP_UINT8, 1);
        held->cache.plain_blocks = plan->cache->plain_blocks;
        if (!copy_buffer(&held->cache.blocks, &plan->cache->blocks))
            return false;
        plan->cache = &held->cache;
    }
    size_t size = (size_t)vtkp_source_size(original);
    if (copy->capacity / 2 > size)
        vtkp_buffer_free(copy);
    if ((int64_t)size != vtkp_source_size(original) || !vtkp_buffer_reuse(copy, size))
        return false;
    copy->size = size;
    if (plan->is_cached)
        return true;
    int64_t tuples = original->values / original->components;
    held->view = vtkp_packed_view(original->type, copy->bytes, tuples, original->components);
    const struct vtkp_view *view = vtkp_view_behind(original);
    if (view && vtkp_tuples_to_transpose(&view->array) > 0) {
        held->sorted = vtkp_in_memory_order(view);
        held->view = vtkp_view_of_sorted_copy(view, original->type, copy->bytes);
        *original = vtkp_view_source(&held->sorted, original->type, held->sorted.array.components);
    }
    const struct vtkp_rounding rounding = plan->source.rounding;
    plan->source = vtkp_view_source(&held->view, plan->source.type, plan->source.components);
    plan->source.rounding = rounding;
    return true;
}

struct copying {
    const struct snapshot *snapshot;
    int threads;
};

static struct held_array *array_of(const struct copying *copying, const struct vtkp_entry *entry)
{
    return array_at(copying->snapshot, entry - copying->snapshot->request.contents.entries);
}

static int64_t count_stretches(const struct vtkp_entry *entry, void *state)
{
    const struct copying *copying = state;
    int64_t size = vtkp_source_size(&array_of(copying, entry)->original);
    return VTKP_MIN(vtkp_divide_up(size, LEAST_COPY), copying->threads);
}

static void copy_stretch(const struct vtkp_sweep_part *part, struct vtkp_worker *worker)
{
    (void)worker;
    const struct held_array *array = array_of(part->state, part->entry);
    const struct vtkp_source own = vtkp_reporting_source(&array->original, part->error);
    const struct vtkp_source *original = &own;
    int64_t length = vtkp_divide_up(original->values, count_stretches(part->entry, part->state));
    int64_t first = part->index * length, count = VTKP_MIN(length, original->values - first);
    int64_t size = vtkp_type_size(original->type);
    const struct vtkp_view *view = vtkp_view_behind(original);
    if (view && vtkp_is_computed(&view->array)) { /* A callback is better called seldom. */
        if (!vtkp_fetch_into(original, first, count, array->cache.bytes.bytes + first * size))
            part->slot->status = VTKP_ERROR_DATA;
        return;
    }
    /* Whole rows are gathered fastest. */
    int64_t row = view ? view->array.extent[0] * original->components : 1;
    _Alignas(VTKP_CACHE_LINE) uint8_t scratch[COPY_BATCH];
    for (int64_t at = first, batch; at < first + count; at += batch) {
        batch = COPY_BATCH / size;
        batch = VTKP_MIN(first + count - at, row < batch ? batch - (at + batch) % row : batch);
        const uint8_t *values = original->fetch(original, at, batch, scratch);
        if (!values) {
            part->slot->status = VTKP_ERROR_DATA;
            break;
        }
        vtkp_stream_copy(array->cache.bytes.bytes + at * size, values, (size_t)(batch * size));
    }
    vtkp_end_streaming();
}

static int fill(const struct vtkp_call *call, struct snapshot *snapshot,
                const struct vtkp_write_request *request)
{
    VTKP_TRY(copy_request(snapshot, request, call->error));
    VTKP_TRY(encode_now(call, snapshot));
    const struct vtkp_contents *contents = &snapshot->request.contents;
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_array_plan *plan = &contents->entries[i].plan;
        struct held_array *held = array_at(snapshot, i);
        held->original = (struct vtkp_source){ VTKP_UINT8, .values = 0 };
        if (plan->cache != &held->cache &&
            !(is_borrowed(call->mode, &contents->entries[i]) ? borrow(snapshot, held, plan)
                                                             : plan_copy(held, plan)))
            return VTKP_OUT_OF_MEMORY(call->error);
    }
    struct copying copying = { snapshot, vtkp_team_size(call->threads) };
    return vtkp_sweep(call, contents,
                      &(struct vtkp_sweep){ count_stretches, copy_stretch, .state = &copying });
}

int vtkp_enqueue_request(vtkp_context *context, const struct vtkp_call *call,
                         const struct vtkp_write_request *request)
{
    int64_t size = size_to_hold(call->mode, request);
    struct snapshot *snapshot = (struct snapshot *)vtkp_await_memory(context, size);
    if (!snapshot)
        snapshot = new_snapshot(call->allocator);
    if (!snapshot)
        return VTKP_OUT_OF_MEMORY(call->error);
    snapshot->task.size = size;
    int status = fill(call, snapshot, request);
    if (status == VTKP_OK)
        vtkp_submit(context, &snapshot->task);
    else
        destroy(&snapshot->task);
    return status;
}
