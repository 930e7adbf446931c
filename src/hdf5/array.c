/* Writes one array into the caller's own HDF5 file. */
#include "block/chunks.h"
#include "block/prepare.h"
#include "block/queue.h"
#include "context/context.h"
#include "hdf5/filters.h"

struct array_write {
    struct vtkp_call call;
    struct vtkp_h5 h5;
    hid_t dataset;
    struct vtkp_view view;
    struct vtkp_chunked chunked;
    struct vtkp_entry entry;
    struct vtkp_contents contents;
    struct vtkp_buffer partial; /* It collects an uncompressed chunk. */
    int64_t chunks_written;
};

static int take_shape(struct vtkp_shape *shape, int axes, const int64_t *lengths, int64_t values,
                      struct vtkp_error *error)
{
    if (axes < 1 || axes > VTKP_MOST_AXES || !lengths)
        return VTKP_REFUSE(error, "the shape must list 1 to %d lengths", VTKP_MOST_AXES);
    int64_t product = 1, span = 1;
    shape->axes = axes;
    for (int axis = 0; axis < axes; axis++) {
        shape->lengths[axis] = lengths[axis];
        if (lengths[axis] < 0 || !vtkp_multiply(span, VTKP_MAX(lengths[axis], 1), &span) ||
            span > VTKP_LARGEST_ARRAY)
            return VTKP_REFUSE(error, "the shape has a negative length, or overflows");
        product *= lengths[axis];
    }
    if (product != values)
        return VTKP_REFUSE(error, "the shape has %" PRId64 " values, but the array has %" PRId64,
                           product, values);
    return VTKP_OK;
}

/* Guesses whether the last axis holds the components of tuples. The caller may pass vectors as a
 * view of scalars, so an axis also counts if it is very short, or if a chunk could not have so many
 * axes of space. */
static bool ends_in_components(const struct vtkp_shape *shape, int components)
{
    enum { LONGEST_VECTOR = 4 };
    int64_t last = shape->lengths[shape->axes - 1];
    return shape->axes > 1 &&
           (last == components || last <= LONGEST_VECTOR || shape->axes > VTKP_CHUNK_AXES);
}

static int prepare(struct array_write *write, int axes, const int64_t *shape)
{
    const struct vtkp_call *call = &write->call;
    struct vtkp_settings *settings = &write->contents.settings;
    const vtkp_array *array = &write->view.array;
    VTKP_TRY(take_shape(&write->chunked.shape, axes, shape, vtkp_view_values(&write->view),
                        call->error));
    VTKP_TRY(vtkp_chunk_settings(call, settings));
    VTKP_TRY(vtkp_h5_adapt_settings(call, settings));
    struct vtkp_source *source = &write->entry.input.source;
    *source = vtkp_view_source(&write->view, vtkp_stored_type(array->type, settings->store),
                               vtkp_width(array));
    if (!vtkp_is_integer_type(array->type))
        source->rounding = vtkp_rounding_from(call->options, NULL, settings->method.cpu);
    write->chunked.shape.type = source->type;
    write->chunked.shape.has_components =
        ends_in_components(&write->chunked.shape, source->components);
    vtkp_cut_chunks(settings, &write->entry.input, &write->chunked);
    return vtkp_prepare(call, &write->contents, NULL);
}

static int put_chunk(struct array_write *write, const uint8_t *bytes, size_t size)
{
    vtkp_h5_put_chunk(&write->h5, write->dataset, &write->chunked.shape, write->chunks_written++,
                      bytes, size);
    return write->h5.status;
}

static int put_block(void *state, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    struct array_write *write = state;
    entry->result.stored_bytes += (int64_t)block->size;
    if (write->chunked.shape.chunks == 0)
        return VTKP_OK;
    if (vtkp_is_compressed(&write->contents.settings))
        return put_chunk(write, block->bytes, block->size);
    /* Without a codec, a chunk may take several blocks, and end within one. */
    struct vtkp_buffer *partial = &write->partial;
    size_t size = (size_t)vtkp_chunk_bytes(&write->chunked.shape),
           taken = VTKP_MIN(size - partial->size, block->size);
    vtkp_append(partial, block->bytes, taken);
    if (partial->size == size) {
        VTKP_TRY(put_chunk(write, partial->bytes, size));
        partial->size = 0;
    }
    vtkp_append(partial, block->bytes + taken, block->size - taken);
    return vtkp_buffer_status(partial, write->call.error);
}

/* Under the MPI-IO driver, a direct chunk write reports success but corrupts the file. */
static int refuse_parallel_file(struct vtkp_h5 *h5, hid_t location)
{
    hid_t file = vtkp_h5_check(h5, H5Iget_file_id(location));
    bool is_parallel = false;
#ifdef H5_HAVE_PARALLEL
    hid_t access = vtkp_h5_check(h5, H5Fget_access_plist(file));
    is_parallel = access >= 0 && H5Pget_driver(access) == H5FD_MPIO;
    vtkp_h5_close(h5, access);
#endif
    vtkp_h5_close(h5, file);
    if (is_parallel)
        return VTKP_FAIL(h5->error, VTKP_ERROR_UNSUPPORTED,
                         "the file is open under MPI-IO, where HDF5 cannot take compressed chunks");
    return h5->status;
}

static int write_dataset(vtkp_context *context, struct array_write *write, hid_t location,
                         const char *name)
{
    struct vtkp_h5 *h5 = &write->h5;
    VTKP_TRY(refuse_parallel_file(h5, location));
    const struct vtkp_settings *settings = &write->contents.settings;
    const struct vtkp_shape *shape = &write->chunked.shape;
    const hid_t properties = vtkp_h5_storage(
        h5, &(struct vtkp_h5_placement){
                *shape, .filter = vtkp_h5_filter_of(settings), .level = settings->method.level,
                .zfp_error = write->entry.plan.source.rounding.max_error });
    write->dataset = vtkp_h5_dataset(h5, location, name, vtkp_h5_stored_type((int)shape->type),
                                     vtkp_h5_space(h5, shape->axes, shape->lengths), properties);
    if (write->dataset < 0)
        return h5->status;
    vtkp_h5_rounding(h5, write->dataset, &write->entry.plan.source.rounding);
    if (h5->status == VTKP_OK)
        h5->status = vtkp_run_queue(&write->call, &write->contents,
                                    &(struct vtkp_consumer){ .block = put_block, .state = write });
    vtkp_h5_close(h5, write->dataset);
    if (h5->status == VTKP_OK)
        h5->status = vtkp_make_report(&context->report, &write->contents, NULL, &context->error);
    if (h5->status != VTKP_OK)
        H5Ldelete(location, name, H5P_DEFAULT);
    return h5->status;
}

int vtkp_hdf5_write_array(vtkp_context *context, hid_t location, const char *name,
                          const vtkp_array *array, int axes, const int64_t *shape)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!name || !*name)
        return VTKP_REFUSE(&context->error, "the dataset's name is %s", name ? "empty" : "NULL");
    VTKP_TRY(vtkp_wait(context));
    struct array_write write = { vtkp_call_of(context),
                                 .contents = { .entries = &write.entry, .count = 1 },
                                 .partial.allocator = &context->allocator };
    int status = vtkp_view_init(&write.view, array, &context->allocator, &context->error);
    if (status == VTKP_OK)
        status = prepare(&write, axes, shape);
    if (status == VTKP_OK) {
        write.h5 = vtkp_enter_h5(&context->error);
        status = write_dataset(context, &write, location, name);
        vtkp_leave_h5(&write.h5);
    }
    vtkp_buffer_free(&write.partial);
    vtkp_view_free(&write.view, &context->allocator);
    return vtkp_blame(&context->error, status, "dataset '%s'", name);
}
