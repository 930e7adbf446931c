/* Writes a VTKHDF file from one process. */
#include "block/queue.h"
#include "hdf5/skeleton.h"
#include "io/file.h"

static int write_to_sink(struct vtkp_h5_piece *piece, struct vtkp_h5_driver *driver,
                         const char *path, struct vtkp_sink *sink)
{
    struct vtkp_document *document = &piece->document;
    vtkp_sink_hold(sink);
    VTKP_TRY(vtkp_sink_write(sink, driver->head, sizeof driver->head));
    const struct vtkp_consumer writer = vtkp_chunk_writer(sink);
    VTKP_TRY(vtkp_run_queue(&document->call, &document->contents, &writer));
    VTKP_TRY(vtkp_record_h5_piece(piece, 0, path));
    driver->tail_position = vtkp_sink_position(sink);
    VTKP_TRY(vtkp_build_skeleton(document, piece->record.bytes, 1, driver));
    VTKP_TRY(vtkp_sink_write(sink, driver->tail.bytes, driver->tail.size));
    VTKP_TRY(vtkp_sink_correct(sink, driver->head, sizeof driver->head, 0));
    vtkp_sink_let_go(sink);
    return VTKP_OK;
}

static int write_file(struct vtkp_h5_piece *piece, const char *path)
{
    vtkp_context *context = piece->document.context;
    const struct vtkp_contents *contents = &piece->document.contents;
    int64_t extent[6];
    vtkp_extent_of(piece->document.dataset, extent);
    VTKP_TRY(vtkp_check_whole_extent(piece->document.dataset, extent, &context->error));
    VTKP_TRY(vtkp_chunk_document(&piece->document));
    VTKP_TRY(vtkp_begin_h5_record(piece));
    VTKP_TRY(vtkp_prepare_document(&piece->document, NULL));
    struct vtkp_file file;
    VTKP_TRY(vtkp_file_begin(&file, path, vtkp_raw_size(contents), &context->allocator,
                             &context->error));
    struct vtkp_h5_driver driver = { .tail.allocator = &context->allocator };
    bool sync = vtkp_wants_sync(&context->options);
    struct vtkp_sink sink = vtkp_open_sink(&piece->document.call, vtkp_file_target(&file, sync), 0);
    int status = vtkp_close_sink(&sink, write_to_sink(piece, &driver, path, &sink));
    vtkp_buffer_free(&driver.tail);
    return vtkp_file_finish(&file, status, sync);
}

int vtkp_hdf5_write(vtkp_context *context, const vtkp_dataset *dataset, const char *path)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_h5_piece piece;
    int status = vtkp_open_h5_piece(&piece, context, vtkp_call_of(context), dataset, path);
    if (status == VTKP_OK)
        status = write_file(&piece, path);
    vtkp_free_h5_piece(&piece);
    vtkp_close_document(&piece.document, status);
    return path && *path ? vtkp_blame(&context->error, status, "%s", path) : status;
}
