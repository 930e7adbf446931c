/* A VTKHDF series from one process. */
#include "hdf5/series.h"

#include "base/process.h"
#include "context/background.h"
#include "hdf5/detach.h"
#include "io/file.h"
#include "series/series.h"

/* A step depends on what the one before has stored, so only one is ever in the background. */
struct series {
    struct vtkp_task task;
    vtkp_context *context;
    /* While the task runs, the background owns `file`, `output` and `held`. */
    struct vtkp_h5_series_file file;
    struct vtkp_h5_output output;
    struct vtkp_buffer held; /* It has copies of the values, or in mode `hybrid` the chunks. */
    /* The id of the process that has submitted the task, or 0 while there is no task. */
    long busy_process;
    bool holds_chunks;
};

static int blame_file(const struct series *series, struct vtkp_error *error, int status)
{
    return vtkp_blame(error, status, "%s", vtkp_text_of(&series->file.path));
}

/* `encoded` has the chunks, or is NULL if the queue is still to make them. */
static int append_chunks(struct vtkp_h5_output *output, const struct vtkp_h5_series_file *file,
                         const struct vtkp_buffer *encoded, int64_t *end)
{
    const struct vtkp_call *call = &output->layout.call;
    struct vtkp_h5_appender appender;
    VTKP_TRY(vtkp_open_appender(&appender, file, *end, call->error));
    struct vtkp_sink sink =
        vtkp_open_sink(call, (struct vtkp_target){ vtkp_append_at, .user = &appender }, 0);
    int status =
        vtkp_close_sink(&sink, encoded ? vtkp_sink_write(&sink, encoded->bytes, encoded->size)
                                       : vtkp_write_h5_chunks(output, call, &sink));
    VTKP_TRY(vtkp_close_written(appender.descriptor, status, false, call->error));
    vtkp_list_chunks(&output->chunks, &output->join, *end);
    *end = appender.position;
    return VTKP_OK;
}

int vtkp_append_h5_chunks(struct vtkp_h5_output *output, const struct vtkp_h5_series_file *file,
                          int64_t *end)
{
    return append_chunks(output, file, NULL, end);
}

int vtkp_conclude_h5_step(struct vtkp_h5_output *output, struct vtkp_h5_series_file *file,
                          int64_t end, int status)
{
    if (status == VTKP_OK)
        status = vtkp_finish_h5_script(output);
    if (status == VTKP_OK)
        status = vtkp_finish_h5_step(
            file, &output->layout.call,
            (struct vtkp_h5_written_step){ &output->layout.step, &output->script, end });
    if (status != VTKP_OK)
        vtkp_abandon_h5_step(file);
    return status;
}

static int store_step(struct series *series, struct vtkp_report *report)
{
    struct vtkp_h5_output *output = &series->output;
    int64_t end = series->file.anchor.end;
    int status =
        append_chunks(output, &series->file, series->holds_chunks ? &series->held : NULL, &end);
    if (status == VTKP_OK)
        status = vtkp_make_report(report, &output->join.contents, vtkp_text_of(&series->file.path),
                                  output->layout.call.error);
    return vtkp_conclude_h5_step(output, &series->file, end, status);
}

static int store_in_background(struct vtkp_task *task, const struct vtkp_call *call)
{
    struct series *series = (struct series *)task;
    series->output.layout.call = *call;
    series->output.layout.ranks = vtkp_single_rank(call->error);
    return blame_file(series, call->error, store_step(series, &task->report));
}

/* Shows a finished step to VTK. This runs on the caller's thread, which alone may use HDF5. If it
 * fails, the next call on the series tries again and reports the cause. */
static void end_background_step(struct vtkp_task *task)
{
    struct series *series = (struct series *)task;
    struct vtkp_error ignored;
    struct vtkp_call call = vtkp_call_of(series->context);
    call.error = &ignored;
    series->busy_process = 0;
    vtkp_free_h5_output(&series->output);
    (void)vtkp_show_h5_steps(&series->file, &call);
}

static int prepare_step(struct series *series, const struct vtkp_bundle *bundle, double time)
{
    struct vtkp_h5_output *output = &series->output;
    const struct vtkp_call *call = &bundle->call;
    struct vtkp_h5_step step;
    VTKP_TRY(vtkp_begin_h5_step(&series->file, series->context, time, &step));
    VTKP_TRY(vtkp_begin_h5_output(output, bundle, vtkp_single_rank(call->error), &step));
    VTKP_TRY(vtkp_plan_h5_output(output));
    if (call->mode == VTKP_MODE_ASYNC || call->mode == VTKP_MODE_BORROW)
        VTKP_TRY(vtkp_detach_layout(&output->layout, &series->held));
    VTKP_TRY(vtkp_prepare_h5_output(output));
    series->holds_chunks = call->mode == VTKP_MODE_HYBRID;
    if (!series->holds_chunks)
        return VTKP_OK;
    vtkp_buffer_reuse(&series->held, 0);
    return vtkp_write_h5_chunks(
        output, call, &(struct vtkp_sink){ .waiting = &series->held, .error = call->error });
}

/* A step that the parent was writing at a fork may be in any state, so the child refuses. */
static int await_step(struct series *series)
{
    if (series->busy_process != 0 && series->busy_process != vtkp_process_id())
        return VTKP_FAIL(
            &series->context->error, VTKP_ERROR_IO,
            "the parent process was writing a step when it forked; restart the series");
    return series->busy_process != 0 ? vtkp_wait(series->context) : VTKP_OK;
}

static int write_step(void *state, const vtkp_dataset *dataset, double time)
{
    struct series *series = state;
    vtkp_context *context = series->context;
    const struct vtkp_call call = vtkp_call_of(context);
    VTKP_TRY(await_step(series));
    VTKP_TRY(vtkp_begin_write(context, call.mode));
    VTKP_TRY(blame_file(series, call.error, vtkp_show_h5_steps(&series->file, &call)));
    struct vtkp_bundle bundle;
    series->output = (struct vtkp_h5_output){ .script.size = 0 };
    int status = vtkp_open_chunked_bundle(&bundle, context, call, dataset);
    if (status == VTKP_OK)
        status = prepare_step(series, &bundle, time);
    if (status == VTKP_OK && call.mode == VTKP_MODE_SYNC)
        status = store_step(series, &context->report);
    vtkp_close_bundle(&bundle, status);
    if (status != VTKP_OK || call.mode == VTKP_MODE_SYNC) {
        vtkp_free_h5_output(&series->output);
        return blame_file(series, call.error, status);
    }
    series->busy_process = vtkp_process_id();
    series->task.size = (int64_t)series->held.size;
    vtkp_submit(context, &series->task);
    return VTKP_OK;
}

static int close_series(void *state, int status)
{
    struct series *series = state;
    struct vtkp_error later;
    struct vtkp_call call = vtkp_call_of(series->context);
    if (series->busy_process != 0)
        return status;
    call.error = status == VTKP_OK ? call.error : &later;
    const int shown = blame_file(series, call.error, vtkp_show_h5_steps(&series->file, &call));
    vtkp_free_series_file(&series->file);
    vtkp_free_report(&series->task.report);
    vtkp_buffer_free(&series->held);
    vtkp_release(call.allocator, series);
    return status == VTKP_OK ? shown : status;
}

static int open_series(vtkp_context *context, const char *path, const double *restart_time,
                       vtkp_series **opened)
{
    static const struct vtkp_series_store store = { write_step, close_series };
    VTKP_TRY(vtkp_check_opening(context, opened));
    const struct vtkp_call call = vtkp_call_of(context);
    struct series *series = vtkp_allocate(call.allocator, sizeof *series);
    if (!series)
        return VTKP_OUT_OF_MEMORY(call.error);
    *series = (struct series){ { store_in_background, end_background_step,
                                 .report = vtkp_empty_report(call.allocator) },
                               context,
                               .held.allocator = call.allocator };
    int status = vtkp_open_series_file(&series->file, &call, path, restart_time);
    if (status == VTKP_OK)
        return vtkp_series_of_store(context, &store, series, opened);
    vtkp_free_series_file(&series->file);
    vtkp_release(call.allocator, series);
    return path && *path ? vtkp_blame(call.error, status, "%s", path) : status;
}

int vtkp_hdf5_series_create(vtkp_context *context, const char *path, vtkp_series **series)
{
    return open_series(context, path, NULL, series);
}

int vtkp_hdf5_series_restart(vtkp_context *context, const char *path, double time,
                             vtkp_series **series)
{
    return open_series(context, path, &time, series);
}
