#include "write/parcel.h"

#include "base/arena.h"
#include "base/stream.h"
#include "block/background.h"
#include "block/sweep.h"
#include "io/file.h"
#include "io/path.h"

/* A thread's share of a copy is worth waking it for, and is gathered within L1. */
enum { LEAST_COPY = 256 << 10, COPY_BATCH = 4096 };

/* What a parcel has of one array. */
struct holding {
    struct vtkp_kept kept; /* its bytes are encoded, or else the copy of the values */
    struct vtkp_view view;
    struct vtkp_source original; /* of what is still to be copied; else it has no values */
};

struct parcel {
    struct vtkp_task task;
    const struct vtkp_allocator *allocator;
    struct vtkp_delivery delivery;
    struct vtkp_buffer xml, path, holdings;
    struct vtkp_arena arena; /* entries, their names, and lists of components */
};

static struct holding *holding_at(const struct parcel *parcel, int64_t index)
{
    return (struct holding *)(void *)parcel->holdings.bytes + index;
}

static int64_t count_holdings(const struct parcel *parcel)
{
    return (int64_t)(parcel->holdings.size / sizeof(struct holding));
}

static int deliver(struct vtkp_task *task, vtkp_context *writer)
{
    struct vtkp_delivery *delivery = &((struct parcel *)task)->delivery;
    delivery->contents.settings.threads =
        (int)vtkp_option(&writer->options, VTKP_OPT_BACKGROUND_THREADS);
    int status = vtkp_deliver(writer, delivery);
    return delivery->path ? vtkp_blame(&writer->error, status, "%s", delivery->path) : status;
}

static void destroy(struct vtkp_task *task)
{
    struct parcel *parcel = (struct parcel *)task;
    for (int64_t i = 0; i < count_holdings(parcel); i++)
        vtkp_buffer_free(&holding_at(parcel, i)->kept.bytes);
    vtkp_buffer_free(&parcel->holdings);
    vtkp_buffer_free(&parcel->xml);
    vtkp_buffer_free(&parcel->path);
    vtkp_arena_free(&parcel->arena);
    vtkp_free_report(&task->report);
    vtkp_release(parcel->allocator, parcel);
}

static struct parcel *new_parcel(const struct vtkp_allocator *allocator)
{
    const struct vtkp_buffer empty = { .allocator = allocator };
    struct parcel *parcel = vtkp_allocate(allocator, sizeof *parcel);
    if (parcel)
        *parcel = (struct parcel){ { deliver, destroy, .report = vtkp_empty_report(allocator) },
                                   allocator,
                                   .xml = empty,
                                   .path = empty,
                                   .holdings = empty,
                                   .arena.allocator = allocator };
    return parcel;
}

/* Cells are made as they are fetched, and what the dataset owns may go with it. */
static bool is_borrowed(int mode, const struct vtkp_entry *entry)
{
    const struct vtkp_view *view = vtkp_view_behind(&entry->source);
    return mode == VTKP_MODE_BORROW && !entry->kept && view &&
           (!view->owned || view->owned != view->array.data);
}

/* An array that is yet to be compressed counts in full. */
static int64_t size_to_hold(int mode, const struct vtkp_delivery *delivery)
{
    const struct vtkp_contents *contents = &delivery->contents;
    int64_t size = (int64_t)(sizeof(struct parcel) + delivery->xml->size);
    for (int64_t i = 0; i < contents->count && size < VTKP_LARGEST_ARRAY; i++) {
        const struct vtkp_entry *entry = &contents->entries[i];
        const struct vtkp_source exact = vtkp_exact_source(&entry->source);
        size += (int64_t)(sizeof *entry + sizeof(struct holding));
        size += entry->is_reused           ? (int64_t)entry->kept->bytes.size
                : is_borrowed(mode, entry) ? 0
                                           : vtkp_source_size(&exact);
    }
    return size;
}

static int copy_description(struct parcel *parcel, const struct vtkp_delivery *delivery,
                            struct vtkp_error *error)
{
    const struct vtkp_contents *contents = &delivery->contents;
    vtkp_arena_free(&parcel->arena);
    parcel->arena = (struct vtkp_arena){ .allocator = parcel->allocator };
    struct vtkp_entry *entries =
        vtkp_arena_take(&parcel->arena, (size_t)contents->count * sizeof *entries);
    bool has_all = entries != NULL;
    for (int64_t i = 0; has_all && i < contents->count; i++) {
        entries[i] = contents->entries[i];
        entries[i].name = vtkp_arena_string(&parcel->arena, entries[i].name);
        if (i == count_holdings(parcel))
            vtkp_append(&parcel->holdings,
                        &(struct holding){ .kept.bytes.allocator = parcel->allocator },
                        sizeof(struct holding));
        has_all = entries[i].name && !parcel->holdings.has_failed;
    }
    for (int64_t i = contents->count; i < count_holdings(parcel); i++)
        vtkp_buffer_free(&holding_at(parcel, i)->kept.bytes);
    vtkp_buffer_reuse(&parcel->xml, 0);
    vtkp_append(&parcel->xml, delivery->xml->bytes, delivery->xml->size);
    if (!has_all || parcel->xml.has_failed)
        return VTKP_OUT_OF_MEMORY(error);
    vtkp_buffer_reuse(&parcel->path, 0);
    if (delivery->path)
        VTKP_TRY(vtkp_absolute_path(delivery->path, &parcel->path, error));
    parcel->delivery = (struct vtkp_delivery){ { contents->settings, entries, contents->count },
                                               &parcel->xml,
                                               delivery->path ? vtkp_text_of(&parcel->path) : NULL,
                                               delivery->target,
                                               &parcel->task.report,
                                               delivery->staged };
    return VTKP_OK;
}

/* A static array is compressed here in any mode, so that its dataset can keep the result. */
static int encode_now(vtkp_context *context, struct parcel *parcel, int mode)
{
    const struct vtkp_contents *contents = &parcel->delivery.contents;
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *entry = &contents->entries[i];
        bool is_plain = entry->form == VTKP_AS_BYTES && !vtkp_is_compressed(&contents->settings);
        if (mode == VTKP_MODE_HYBRID && !entry->kept && !is_plain) {
            entry->kept = &holding_at(parcel, i)->kept;
            vtkp_buffer_reuse(&entry->kept->bytes, 0);
        }
    }
    /* The writer's thread reports the progress. */
    vtkp_progress_fn progress = context->progress;
    context->progress = NULL;
    int status = vtkp_encode_kept(context, contents);
    context->progress = progress;
    return status;
}

static bool borrow(struct parcel *parcel, struct holding *holding, struct vtkp_entry *entry)
{
    holding->view = *vtkp_view_behind(&entry->source);
    entry->source.state = &holding->view;
    vtkp_array *array = &holding->view.array;
    if (!array->component_data)
        return true;
    size_t size = (size_t)array->components * sizeof(void *);
    void *list = vtkp_arena_take(&parcel->arena, size);
    if (list)
        array->component_data = memcpy(list, array->component_data, size);
    return list != NULL;
}

/* Points the entry at the parcel's memory, and notes what is to be copied there. Rounding is left
 * to the background. */
static bool make_room_for_copy(struct holding *holding, struct vtkp_entry *entry)
{
    struct vtkp_source *original = &holding->original;
    struct vtkp_buffer *copy = &holding->kept.bytes;
    *original = vtkp_exact_source(&entry->source);
    if (entry->is_reused) {
        const struct vtkp_buffer *bytes = &entry->kept->bytes;
        int64_t size = (int64_t)bytes->size;
        holding->view =
            (struct vtkp_view){ vtkp_packed(VTKP_UINT8, bytes->bytes, size, 1), size, true, NULL };
        *original = vtkp_view_source(&holding->view, VTKP_UINT8, 1);
        holding->kept.plain_blocks = entry->kept->plain_blocks;
        entry->kept = &holding->kept;
    }
    size_t size = (size_t)vtkp_source_size(original);
    if (copy->capacity / 2 > size)
        vtkp_buffer_free(copy);
    if ((int64_t)size != vtkp_source_size(original) || !vtkp_buffer_reuse(copy, size))
        return false;
    copy->size = size;
    if (entry->is_reused)
        return true;
    int64_t tuples = original->values / original->components;
    holding->view =
        (struct vtkp_view){ vtkp_packed(original->type, copy->bytes, tuples, original->components),
                            tuples, true, NULL };
    const struct vtkp_rounding rounding = entry->source.rounding;
    entry->source = vtkp_view_source(&holding->view, entry->source.type, original->components);
    entry->source.rounding = rounding;
    return true;
}

struct copying {
    const struct parcel *parcel;
    int threads;
};

static struct holding *holding_of(const struct parcel *parcel, const struct vtkp_entry *entry)
{
    return holding_at(parcel, entry - parcel->delivery.contents.entries);
}

static int64_t count_stretches(const struct vtkp_entry *entry, void *state)
{
    const struct copying *copying = state;
    int64_t size = vtkp_source_size(&holding_of(copying->parcel, entry)->original);
    return VTKP_MIN(vtkp_divide_up(size, LEAST_COPY), copying->threads);
}

static void copy_stretch(const struct vtkp_part_of_entry *part, struct vtkp_worker *worker)
{
    (void)worker;
    const struct holding *holding =
        holding_of(((struct copying *)part->state)->parcel, part->entry);
    const struct vtkp_source *original = &holding->original;
    int64_t length = vtkp_divide_up(original->values, count_stretches(part->entry, part->state));
    int64_t first = part->index * length, count = VTKP_MIN(length, original->values - first);
    int64_t size = vtkp_type_size(original->type);
    /* Whole rows are gathered fastest. */
    const struct vtkp_view *view = vtkp_view_behind(original);
    int64_t row = view ? view->array.extent[0] * original->components : 1;
    _Alignas(VTKP_CACHE_LINE) uint8_t scratch[COPY_BATCH];
    part->slot->status = VTKP_OK;
    for (int64_t at = first, batch; at < first + count; at += batch) {
        batch = COPY_BATCH / size;
        batch = VTKP_MIN(first + count - at, row < batch ? batch - (at + batch) % row : batch);
        const uint8_t *values = original->fetch(original, at, batch, scratch);
        if (!values) {
            part->slot->status = VTKP_ERROR_DATA;
            break;
        }
        vtkp_stream_copy(holding->kept.bytes.bytes + at * size, values, (size_t)(batch * size));
    }
    vtkp_end_streaming();
}

static int fill(vtkp_context *context, struct parcel *parcel, const struct vtkp_delivery *delivery,
                int mode)
{
    VTKP_TRY(copy_description(parcel, delivery, &context->error));
    VTKP_TRY(encode_now(context, parcel, mode));
    const struct vtkp_contents *contents = &parcel->delivery.contents;
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *entry = &contents->entries[i];
        struct holding *holding = holding_at(parcel, i);
        holding->original = (struct vtkp_source){ VTKP_UINT8, .values = 0 };
        if (entry->kept != &holding->kept &&
            !(is_borrowed(mode, entry) ? borrow(parcel, holding, entry)
                                       : make_room_for_copy(holding, entry)))
            return VTKP_OUT_OF_MEMORY(&context->error);
    }
    struct copying copying = { parcel, vtkp_team_size(contents->settings.threads) };
    return vtkp_sweep(context, contents,
                      &(struct vtkp_sweep){ count_stretches, copy_stretch, .state = &copying });
}

int vtkp_post(vtkp_context *context, const struct vtkp_delivery *delivery)
{
    int mode = (int)vtkp_option(&context->options, VTKP_OPT_MODE);
    int64_t size = size_to_hold(mode, delivery);
    struct parcel *parcel = (struct parcel *)vtkp_make_room(context, size);
    if (!parcel)
        parcel = new_parcel(&context->allocator);
    if (!parcel)
        return VTKP_OUT_OF_MEMORY(&context->error);
    parcel->task.size = size;
    int status = fill(context, parcel, delivery, mode);
    if (status == VTKP_OK)
        vtkp_submit(context, &parcel->task);
    else
        destroy(&parcel->task);
    return status;
}
