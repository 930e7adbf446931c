/* A VTKHDF series into which all ranks write their chunks, and whose metadata rank 0 keeps. */
#include <vtkpress/mpi_hdf5.h>

#include "hdf5/series_file.h"
#include "mpi/consistency.h"
#include "mpi/series.h"
#include "mpi_hdf5/shared_hdf5.h"

struct series {
    struct vtkp_task task; /* It writes the chunks that were deferred. */
    struct vtkp_error failure;
    struct vtkp_shared_file shared;
    struct vtkp_h5_series_file file;
    /* These describe the latest step, until it is finished. */
    struct vtkp_h5_step step;
    struct vtkp_buffer script;
    int64_t end;
    bool is_unfinished;
};

static const char *path_of(const struct series *series)
{
    return vtkp_text_of(&series->shared.name);
}

/* The failure is kept here, since the context's may be that of another write, or already taken. */
static int write_deferred(struct vtkp_task *task, const struct vtkp_call *call)
{
    struct series *series = (struct series *)task;
    int status = series->shared.task.run(&series->shared.task, call);
    if (status != VTKP_OK)
        series->failure = *call->error;
    return status;
}

static int open_series(const struct vtkp_group *group, void *state, const char *path,
                       const double *restart_time)
{
    struct series *series = state;
    series->task.run = write_deferred;
    series->shared = vtkp_new_shared_file(group->context);
    int status = VTKP_OK;
    if (group->rank == 0)
        status = vtkp_open_series_file(&series->file, &group->call, path, restart_time);
    if (group->rank == 0 && status == VTKP_OK)
        vtkp_print(&series->shared.name, "%s", vtkp_text_of(&series->file.path));
    VTKP_TRY(vtkp_agree(group, path && *path ? vtkp_blame(group->call.error, status, "%s", path)
                                             : status));
    return vtkp_broadcast_buffer(group, &series->shared.name);
}

/* No rank is writing any more, and `status` is that of all. */
static int conclude_step(const struct vtkp_group *group, struct series *series, int status)
{
    if (group->rank == 0 && status == VTKP_OK)
        status = vtkp_finish_h5_step(
            &series->file, &group->call,
            (struct vtkp_h5_written_step){ &series->step, &series->script, series->end });
    if (group->rank == 0 && status != VTKP_OK)
        vtkp_abandon_h5_step(&series->file);
    vtkp_buffer_free(&series->script);
    return vtkp_blame(group->call.error, vtkp_agree(group, status), "%s", path_of(series));
}

static int finish_deferred_step(const struct vtkp_group *group, struct series *series)
{
    struct vtkp_error *error = group->call.error;
    if (!series->is_unfinished)
        return VTKP_OK;
    series->is_unfinished = false;
    const int waited = vtkp_wait(group->context), own = series->failure.status;
    const struct vtkp_error unrelated = *error;
    if (own != VTKP_OK)
        *error = series->failure;
    VTKP_TRY(conclude_step(group, series,
                           vtkp_agree(group, vtkp_blame(error, own, "in the background"))));
    *error = unrelated;
    return vtkp_agree(group, waited);
}

static int open_for_chunks(const struct vtkp_group *group, struct series *series)
{
    struct vtkp_shared_file *shared = &series->shared;
    const int mode = (int)vtkp_option(group->call.options, VTKP_OPT_MODE);
    shared->defers = mode != VTKP_MODE_SYNC;
    shared->size_limit = vtkp_os_size_limit();
    vtkp_buffer_reuse(&shared->deferred, 0);
    return shared->defers
               ? vtkp_begin_write(group->context, mode)
               : vtkp_open_range_writer(&shared->writer, path_of(series), group->call.error);
}

static int write_chunks(const struct vtkp_group *group, struct series *series,
                        struct vtkp_h5_output *output, const struct vtkp_bundle *bundle,
                        double time)
{
    VTKP_TRY(vtkp_agree(group, group->rank == 0 ? vtkp_begin_h5_step(&series->file, group->context,
                                                                     time, &series->step)
                                                : VTKP_OK));
    series->end = series->file.anchor.end;
    VTKP_TRY(vtkp_broadcast(group, &series->end, sizeof series->end));
    VTKP_TRY(vtkp_prepare_shared_hdf5(group, output, bundle, &series->step));
    VTKP_TRY(vtkp_agree(group, open_for_chunks(group, series)));
    return vtkp_write_shared_hdf5(group, output, &series->shared, path_of(series), &series->end);
}

static int write_step(const struct vtkp_group *group, void *state, const vtkp_dataset *piece,
                      double time)
{
    struct series *series = state;
    struct vtkp_bundle bundle;
    struct vtkp_h5_output output = { .script.size = 0 };
    VTKP_TRY(finish_deferred_step(group, series));
    int status = vtkp_open_shared_bundle(group, &bundle, piece, path_of(series));
    if (status == VTKP_OK)
        status =
            vtkp_shared_close(&series->shared, write_chunks(group, series, &output, &bundle, time));
    status = vtkp_close_bundles(group, &bundle, status);
    series->script = output.script;
    output.script = (struct vtkp_buffer){ .size = 0 };
    vtkp_free_h5_output(&output);
    if (status != VTKP_OK || !series->shared.defers)
        return conclude_step(group, series, status);
    series->failure.status = VTKP_OK;
    series->is_unfinished = true;
    vtkp_submit(group->context, &series->task);
    return VTKP_OK;
}

static int finish_series(const struct vtkp_group *group, void *state)
{
    struct series *series = state;
    VTKP_TRY(finish_deferred_step(group, series));
    int status = group->rank == 0 ? vtkp_show_h5_steps(&series->file, &group->call) : VTKP_OK;
    return vtkp_agree(group, vtkp_blame(group->call.error, status, "%s", path_of(series)));
}

static void free_series(void *state)
{
    struct series *series = state;
    vtkp_free_series_file(&series->file);
    vtkp_free_shared_file(&series->shared);
    vtkp_buffer_free(&series->script);
}

static const struct vtkp_mpi_series_store store = { sizeof(struct series), open_series, write_step,
                                                    finish_series,         free_series, NULL };

int vtkp_mpi_hdf5_series_create(vtkp_context *context, MPI_Comm comm, const char *path,
                                vtkp_mpi_series **series)
{
    return vtkp_open_mpi_series(context, comm, path, NULL, &store, series);
}

int vtkp_mpi_hdf5_series_restart(vtkp_context *context, MPI_Comm comm, const char *path,
                                 double time, vtkp_mpi_series **series)
{
    return vtkp_open_mpi_series(context, comm, path, &time, &store, series);
}
