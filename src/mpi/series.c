/* A series whose steps all ranks write, and whose index rank 0 keeps. */
#include "mpi/series.h"

#include <stdio.h>

#include "dataset/validate.h"
#include "io/path.h"
#include "mpi/census.h"
#include "mpi/output.h"
#include "series/series.h"

struct vtkp_mpi_series {
    vtkp_context *context;
    MPI_Comm comm;
    /* With a store, `index`, `path` and `output` are unused. */
    const struct vtkp_mpi_series_store *store;
    void *state;
    vtkp_series *index;
    struct vtkp_buffer path; /* It is the path of the latest step. */
    double time;
    struct vtkp_output output;
    bool is_unfinished;
};

static void free_series(vtkp_mpi_series *series)
{
    vtkp_free_output(&series->output);
    vtkp_buffer_free(&series->path);
    vtkp_context *context = series->context;
    if (series->state)
        series->store->free(series->state);
    vtkp_release(&context->allocator, series->state);
    vtkp_release(&context->allocator, series);
    vtkp_drop_context(context);
}

static int open_index(const struct vtkp_group *group, const char *path, const double *restart_time,
                      vtkp_mpi_series *series)
{
    if (group->rank > 0)
        return VTKP_OK;
    if (path && vtkp_has_extension(path, VTKP_HDF5_EXTENSIONS))
        return VTKP_REFUSE(
            group->call.error,
            "%s: open a VTKHDF series by vtkp_mpi_hdf5_series_%s(), from vtkpress::mpi_hdf5", path,
            restart_time ? "restart" : "create");
    return restart_time ? vtkp_series_restart(group->context, path, *restart_time, &series->index)
                        : vtkp_series_create(group->context, path, &series->index);
}

static int open_store(const struct vtkp_group *group, const char *path, const double *restart_time,
                      vtkp_mpi_series *series)
{
    series->state = vtkp_allocate_zeros(group->call.allocator, 1, series->store->state_size);
    VTKP_TRY(vtkp_agree(group, series->state ? VTKP_OK : VTKP_OUT_OF_MEMORY(group->call.error)));
    return series->store->open(group, series->state, path, restart_time);
}

int vtkp_open_mpi_series(vtkp_context *context, MPI_Comm comm, const char *path,
                         const double *restart_time, const struct vtkp_mpi_series_store *store,
                         vtkp_mpi_series **series)
{
    struct vtkp_group group;
    if (series)
        *series = NULL;
    VTKP_TRY(vtkp_open_group(&group, context, comm));
    vtkp_mpi_series *made = series ? vtkp_allocate(&context->allocator, sizeof *made) : NULL;
    if (made)
        *made = (vtkp_mpi_series){ vtkp_hold_context(context), comm, store,
                                   .path.allocator = &context->allocator,
                                   .output = vtkp_new_output(context) };
    int status = vtkp_agree(
        &group, made     ? VTKP_OK
                : series ? VTKP_OUT_OF_MEMORY(&context->error)
                         : VTKP_REFUSE(&context->error, "the place for the series is NULL"));
    if (status == VTKP_OK && made)
        status = store ? open_store(&group, path, restart_time, made)
                       : vtkp_agree(&group, open_index(&group, path, restart_time, made));
    if (status == VTKP_OK && made)
        *series = made;
    else if (made)
        free_series(made);
    return vtkp_leave_group(&group, status, NULL);
}

void *vtkp_state_of_series(const vtkp_mpi_series *series, const struct vtkp_mpi_series_store *store)
{
    return series && series->store == store ? series->state : NULL;
}

vtkp_context *vtkp_context_of_series(const vtkp_mpi_series *series)
{
    return series->context;
}

int vtkp_mpi_series_create(vtkp_context *context, MPI_Comm comm, const char *path,
                           vtkp_mpi_series **series)
{
    return vtkp_open_mpi_series(context, comm, path, NULL, NULL, series);
}

int vtkp_mpi_series_restart(vtkp_context *context, MPI_Comm comm, const char *path, double time,
                            vtkp_mpi_series **series)
{
    return vtkp_open_mpi_series(context, comm, path, &time, NULL, series);
}

static int finish_step(const struct vtkp_group *group, vtkp_mpi_series *series, int status)
{
    const char *path = vtkp_text_of(&series->path);
    series->is_unfinished = false;
    if (status == VTKP_OK && group->rank == 0)
        status = vtkp_check_sole_writer(series->index, &group->context->error);
    VTKP_TRY(vtkp_blame(&group->context->error, vtkp_finish_output(group, &series->output, status),
                        "%s", path));
    if (group->rank == 0)
        status = vtkp_add_step(&group->call, series->index, path + vtkp_folder_length(path),
                               series->time);
    if (status == VTKP_OK && series->output.unrelated.status != VTKP_OK) {
        group->context->error = series->output.unrelated;
        status = group->context->error.status;
    }
    return vtkp_agree(group, status);
}

static int name_step(const struct vtkp_group *group, vtkp_mpi_series *series,
                     const vtkp_dataset *piece)
{
    char kind[VTKP_EXTENSION_CAPACITY], extension[VTKP_EXTENSION_CAPACITY + 1];
    VTKP_TRY(vtkp_agree(group, vtkp_check_writable(group->context, piece)));
    VTKP_TRY(vtkp_agree_on_extension(group, piece, kind));
    vtkp_buffer_reuse(&series->path, 0);
    if (group->rank > 0)
        return VTKP_OK;
    const bool has_index = vtkp_option(group->call.options, VTKP_OPT_MPI_FILES) > 1 &&
                           !vtkp_is_multiblock(piece) && !vtkp_is_amr(piece);
    const char *path;
    (void)snprintf(extension, sizeof extension, "%s%s", has_index ? "p" : "", kind);
    VTKP_TRY(vtkp_name_step(series->index, extension, series->time, &path));
    vtkp_print(&series->path, "%s", path);
    return VTKP_OK;
}

static int write_step(const struct vtkp_group *group, vtkp_mpi_series *series,
                      const vtkp_dataset *piece, double time)
{
    if (series->is_unfinished)
        VTKP_TRY(finish_step(group, series, VTKP_OK));
    series->time = time;
    VTKP_TRY(vtkp_broadcast(group, &series->time, sizeof series->time));
    if (series->store)
        return series->store->write(group, series->state, piece, series->time);
    VTKP_TRY(vtkp_agree(group, name_step(group, series, piece)));
    VTKP_TRY(vtkp_broadcast_buffer(group, &series->path));
    const struct vtkp_output_request request = { piece, vtkp_text_of(&series->path), &series->time,
                                                 (int)vtkp_option(group->call.options,
                                                                  VTKP_OPT_MODE) };
    int status = vtkp_start_output(group, &series->output, &request);
    series->is_unfinished = status == VTKP_OK && request.mode != VTKP_MODE_SYNC;
    return series->is_unfinished ? VTKP_OK : finish_step(group, series, status);
}

static int open_group_of(const vtkp_mpi_series *series, struct vtkp_group *group)
{
    const int status = vtkp_open_group(group, series->context, series->comm);
    if (status != VTKP_OK && series->store && series->store->abandon)
        series->store->abandon(series->state);
    return status;
}

int vtkp_mpi_series_write(vtkp_mpi_series *series, const vtkp_dataset *piece, double time)
{
    struct vtkp_group group;
    if (!series)
        return VTKP_ERROR_ARGUMENT;
    VTKP_TRY(open_group_of(series, &group));
    return vtkp_leave_group(&group, write_step(&group, series, piece, time), NULL);
}

/* Keeps the message of an earlier failure. */
static int close_index(vtkp_mpi_series *series, int status)
{
    vtkp_context *context = series->context;
    const struct vtkp_error earlier = context->error;
    int closed = series->index ? vtkp_series_close(series->index) : vtkp_wait(context);
    if (status != VTKP_OK)
        context->error = earlier;
    return status == VTKP_OK ? closed : status;
}

static int close_together(vtkp_mpi_series *series)
{
    struct vtkp_group group;
    int status = open_group_of(series, &group);
    if (status != VTKP_OK)
        return close_index(series, status);
    status = series->store           ? series->store->finish(&group, series->state)
             : series->is_unfinished ? finish_step(&group, series, VTKP_OK)
                                     : VTKP_OK;
    int closed = close_index(series, status);
    return vtkp_leave_group(&group, status == VTKP_OK ? vtkp_agree(&group, closed) : status, NULL);
}

int vtkp_mpi_series_close(vtkp_mpi_series *series)
{
    if (!series)
        return VTKP_OK;
    int status = close_together(series);
    free_series(series);
    return status;
}
