/* Writes a VTKHDF file from one process. */
#include "hdf5/output.h"
#include "io/file.h"
#include "io/folders.h"
#include "io/path.h"

static int write_to_sink(vtkp_context *context, struct vtkp_h5_output *output,
                         struct vtkp_h5_driver *driver, const char *path, struct vtkp_sink *sink)
{
    vtkp_sink_hold(sink);
    VTKP_TRY(vtkp_sink_write(sink, (const uint8_t[VTKP_H5_HEAD]){ 0 }, VTKP_H5_HEAD));
    VTKP_TRY(vtkp_write_h5_chunks(output, &output->layout.call, sink));
    VTKP_TRY(vtkp_make_report(&context->report, &output->join.contents, path, &context->error));
    vtkp_list_chunks(&output->chunks, &output->join, 0);
    VTKP_TRY(vtkp_finish_h5_script(output));
    driver->tail_position = vtkp_sink_position(sink);
    VTKP_TRY(vtkp_build_h5_file(output, driver));
    VTKP_TRY(vtkp_sink_write(sink, driver->tail.bytes, driver->tail.size));
    VTKP_TRY(vtkp_sink_correct(sink, driver->superblock, sizeof driver->superblock, 0));
    vtkp_sink_let_go(sink);
    return VTKP_OK;
}

static int write_file(const struct vtkp_bundle *bundle, struct vtkp_h5_output *output,
                      const char *path)
{
    vtkp_context *context = bundle->context;
    VTKP_TRY(vtkp_check_extension(path, "", "vtkhdf", &context->error));
    VTKP_TRY(vtkp_check_no_open_series(&bundle->call, path));
    VTKP_TRY(vtkp_begin_h5_output(output, bundle, vtkp_single_rank(&context->error), NULL));
    VTKP_TRY(vtkp_wait(context));
    VTKP_TRY(vtkp_plan_h5_output(output));
    VTKP_TRY(vtkp_prepare_h5_output(output));
    VTKP_TRY(vtkp_provide_folders(path, &context->options, &context->error));
    struct vtkp_file file;
    VTKP_TRY(vtkp_file_begin(&file, path, vtkp_raw_size(&output->join.contents),
                             &context->allocator, &context->error));
    struct vtkp_h5_driver driver = vtkp_new_driver(&context->allocator, 0);
    bool sync = vtkp_wants_sync(&context->options);
    struct vtkp_sink sink = vtkp_open_sink(&bundle->call, vtkp_file_target(&file, sync), 0);
    int status = vtkp_close_sink(&sink, write_to_sink(context, output, &driver, path, &sink));
    vtkp_free_driver(&driver);
    if (status == VTKP_OK) /* A series may have begun in the meantime. */
        status = vtkp_check_no_open_series(&bundle->call, path);
    return vtkp_file_finish(&file, status, sync);
}

int vtkp_hdf5_write(vtkp_context *context, const vtkp_dataset *dataset, const char *path)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_bundle bundle;
    struct vtkp_h5_output output = { .script.size = 0 };
    int status = vtkp_open_chunked_bundle(&bundle, context, vtkp_call_of(context), dataset);
    if (status == VTKP_OK)
        status = write_file(&bundle, &output, path);
    vtkp_free_h5_output(&output);
    vtkp_close_bundle(&bundle, status);
    return path && *path ? vtkp_blame(&context->error, status, "%s", path) : status;
}
