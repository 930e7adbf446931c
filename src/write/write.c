/* The public calls that write one dataset, or tell what that would take. */
#include "write/write.h"

#include "block/background.h"
#include "write/elements.h"
#include "write/parcel.h"
#include "write/text.h"

static struct vtkp_delivery delivery_of(struct vtkp_document *document, const char *path,
                                        struct vtkp_target target)
{
    return (struct vtkp_delivery){
        document->contents, &document->xml, path, target, &document->context->report, NULL
    };
}

int vtkp_dispatch(struct vtkp_document *document, const char *path, struct vtkp_target target,
                  struct vtkp_file *staged)
{
    VTKP_TRY(vtkp_print_document(document));
    struct vtkp_delivery delivery = delivery_of(document, path, target);
    delivery.staged = staged;
    return (vtkp_writes_in_background(document->context) ? vtkp_post : vtkp_deliver)(
        document->context, &delivery);
}

static int write_dataset(vtkp_context *context, const vtkp_dataset *dataset, const double *time,
                         const char *path, struct vtkp_target target)
{
    struct vtkp_document document;
    int status = vtkp_lay_out(&document, context, dataset, time);
    if (status == VTKP_OK)
        status = vtkp_dispatch(&document, path, target, NULL);
    return vtkp_close_document(&document, status);
}

int vtkp_write_at_time(vtkp_context *context, const vtkp_dataset *dataset, const double *time,
                       const char *path)
{
    if (dataset || !path)
        VTKP_TRY(
            vtkp_check_path(path, "", dataset ? dataset->kind->extension : "", &context->error));
    int status = write_dataset(context, dataset, time, path, (struct vtkp_target){ .write = NULL });
    return vtkp_blame(&context->error, status, "%s", path);
}

int vtkp_write(vtkp_context *context, const vtkp_dataset *dataset, const char *path)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    VTKP_TRY(vtkp_take_turn(context));
    return vtkp_write_at_time(context, dataset, NULL, path);
}

int vtkp_write_callback(vtkp_context *context, const vtkp_dataset *dataset, vtkp_write_fn write,
                        vtkp_write_at_fn write_at, void *user)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!write)
        return VTKP_REFUSE(&context->error, "the write callback is NULL");
    VTKP_TRY(vtkp_take_turn(context));
    return write_dataset(context, dataset, NULL, NULL,
                         (struct vtkp_target){ write, write_at, user });
}

int vtkp_write_memory(vtkp_context *context, const vtkp_dataset *dataset, void **bytes,
                      int64_t *size)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!bytes || !size)
        return VTKP_REFUSE(&context->error, "the place for the bytes or for their number is NULL");
    struct vtkp_buffer file = { .allocator = &context->allocator };
    struct vtkp_sink sink = { .waiting = &file, .error = &context->error };
    struct vtkp_document document;
    int status = vtkp_lay_out(&document, context, dataset, NULL);
    if (status == VTKP_OK)
        status = vtkp_print_document(&document);
    const struct vtkp_delivery delivery = delivery_of(&document, NULL, sink.target);
    if (status == VTKP_OK)
        status = vtkp_send(context, &delivery, &sink);
    if (status != VTKP_OK)
        vtkp_buffer_free(&file);
    *bytes = file.bytes;
    *size = (int64_t)file.size;
    return vtkp_close_document(&document, status);
}

/* Drops the entries that are not meant, so that their values are not read. */
static int keep_only(struct vtkp_document *document, int place, const char *name)
{
    struct vtkp_error *error = &document->context->error;
    if (place < 0 || place >= VTKP_PLACES)
        return VTKP_REFUSE(error, "unknown place %d", place);
    if (name && !vtkp_array_called(document->dataset, place, name))
        return VTKP_REFUSE(error, "%s '%.200s': there is no such array", vtkp_place_nouns[place],
                           name);
    struct vtkp_contents *contents = &document->contents;
    int64_t count = 0;
    for (int64_t i = 0; i < contents->count; i++)
        if (contents->entries[i].place == place &&
            (!name || strcmp(document->arrays[i]->name, name) == 0))
            contents->entries[count++] = contents->entries[i];
    contents->count = count;
    return VTKP_OK;
}

static int estimate(struct vtkp_document *document, int place, const char *name, int64_t *size)
{
    const struct vtkp_contents *contents = &document->contents;
    VTKP_TRY(keep_only(document, place, name));
    VTKP_TRY(vtkp_settle_entries(document));
    VTKP_TRY(vtkp_estimate_document(document));
    for (int64_t i = 0; i < contents->count; i++)
        if (!vtkp_add(*size, contents->entries[i].estimate, size))
            *size = INT64_MAX;
    return VTKP_OK;
}

int vtkp_estimate_size(vtkp_context *context, const vtkp_dataset *dataset, int place,
                       const char *name, int64_t *size)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!size)
        return VTKP_REFUSE(&context->error, "the place for the size is NULL");
    *size = 0;
    struct vtkp_document document;
    int status = vtkp_list_entries(&document, context, dataset, NULL);
    if (status == VTKP_OK)
        status = estimate(&document, place, name, size);
    return vtkp_close_document(&document, status);
}
