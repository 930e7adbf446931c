/* The public calls that write one dataset. */
#include "write/write.h"

#include "context/background.h"
#include "io/path.h"
#include "write/files.h"
#include "write/index/listing.h"

static int list_files(const struct vtkp_spread *spread, struct vtkp_xml *index)
{
    if (!vtkp_needs_listing(spread))
        return VTKP_OK;
    struct vtkp_buffer records = { .allocator = spread->bundle->call.allocator };
    vtkp_record_leaves(&records, spread);
    int status = vtkp_list_leaves(spread, &records, index);
    vtkp_buffer_free(&records);
    return status;
}

static int write_bundle(struct vtkp_bundle *bundle, struct vtkp_xml *index,
                        struct vtkp_write_destination destination)
{
    struct vtkp_spread spread;
    VTKP_TRY(vtkp_plan_spread(&spread, bundle, destination.path, false));
    VTKP_TRY(vtkp_adapt_to_spread(&spread, vtkp_has_polyhedra(bundle)));
    VTKP_TRY(list_files(&spread, index));
    VTKP_TRY(vtkp_prepare_bundle(bundle, NULL));
    return vtkp_write_own_files(&spread, 0, bundle->outline.leaf_count,
                                spread.form == VTKP_ONE_FILE ? NULL : index, destination);
}

static int write_dataset(vtkp_context *context, const vtkp_dataset *dataset, const double *time,
                         struct vtkp_write_destination destination)
{
    struct vtkp_call call = vtkp_call_of(context);
    if (destination.memory)
        call.mode = VTKP_MODE_SYNC;
    struct vtkp_bundle bundle;
    struct vtkp_xml index = vtkp_empty_xml(call.allocator);
    int status = vtkp_open_bundle(&bundle, context, call, dataset, time);
    if (status == VTKP_OK)
        status = write_bundle(&bundle, &index, destination);
    vtkp_free_xml(&index);
    return vtkp_close_bundle(&bundle, status);
}

int vtkp_write_at_time(vtkp_context *context, const vtkp_dataset *dataset, const double *time,
                       struct vtkp_write_destination destination)
{
    const char *path = destination.path;
    if (!path || !*path)
        return vtkp_check_path(path, "", "", &context->error);
    int status = write_dataset(context, dataset, time, destination);
    return vtkp_blame(&context->error, status, "%s", path);
}

int vtkp_write(vtkp_context *context, const vtkp_dataset *dataset, const char *path)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    VTKP_TRY(vtkp_begin_write(context, vtkp_call_of(context).mode));
    return vtkp_write_at_time(context, dataset, NULL,
                              (struct vtkp_write_destination){ .path = path });
}

int vtkp_write_callback(vtkp_context *context, const vtkp_dataset *dataset, vtkp_write_fn write,
                        vtkp_write_at_fn write_at, void *user)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!write)
        return VTKP_REFUSE(&context->error, "the write callback is NULL");
    VTKP_TRY(vtkp_begin_write(context, vtkp_call_of(context).mode));
    return write_dataset(
        context, dataset, NULL,
        (struct vtkp_write_destination){ .target = { write, write_at, .user = user } });
}

int vtkp_write_memory(vtkp_context *context, const vtkp_dataset *dataset, void **bytes,
                      int64_t *size)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!bytes || !size)
        return VTKP_REFUSE(&context->error, "the place for the bytes or for their number is NULL");
    struct vtkp_buffer file = { .allocator = &context->allocator };
    int status =
        write_dataset(context, dataset, NULL, (struct vtkp_write_destination){ .memory = &file });
    if (status != VTKP_OK)
        vtkp_buffer_free(&file);
    *bytes = file.bytes;
    *size = (int64_t)file.size;
    return status;
}
