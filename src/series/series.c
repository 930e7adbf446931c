/* A time series: names the steps' files and keeps their times in order. */
#include "base/number.h"
#include "base/xml.h"
#include "dataset/validate.h"
#include "io/file.h"
#include "io/path.h"
#include "series/pvd.h"
#include "write/elements.h"
#include "write/write.h"

/* More digits than any count of steps has; a longer number in a name is no step number. */
enum { MOST_DIGITS = 15 };

struct vtkp_series {
    vtkp_context *context;
    struct vtkp_buffer path, step_path;
    struct vtkp_pvd pvd;
    double restart_time, last_time;
    bool has_steps;
    int64_t next_number;
    char extension[8]; /* of the latest step; ParaView needs all to be of one kind */
};

static bool wants_sync(const vtkp_series *series)
{
    return vtkp_option(&series->context->options, VTKP_OPT_SYNC) != 0;
}

/* A new step's number lies above that of every listed file, so that none is overwritten. */
static void note_step(vtkp_series *series, const char *file, size_t length, double time)
{
    size_t dot = length;
    while (dot > 0 && file[dot - 1] != '.')
        dot--;
    int64_t number = 0, weight = 1;
    for (size_t at = dot - (dot > 0), digits = 0;
         at > 0 && digits < MOST_DIGITS && file[at - 1] >= '0' && file[at - 1] <= '9';
         at--, digits++, weight *= 10)
        number += (file[at - 1] - '0') * weight;
    series->next_number = VTKP_MAX(series->next_number, number) + 1;
    if (series->has_steps && vtkp_is_before(time, series->last_time))
        return;
    series->has_steps = true;
    series->last_time = time;
    (void)snprintf(series->extension, sizeof series->extension, "%.*s", (int)(length - dot),
                   file + dot);
}

static bool is_before_restart(void *user, const struct vtkp_pvd_step *step)
{
    vtkp_series *series = user;
    if (!vtkp_is_before(step->time, series->restart_time))
        return false;
    note_step(series, step->file, step->file_length, step->time);
    return true;
}

static void free_series(vtkp_series *series)
{
    vtkp_buffer_free(&series->path);
    vtkp_buffer_free(&series->step_path);
    vtkp_release(&series->context->allocator, series);
}

static int start(vtkp_series *series, const char *path, const double *restart_time)
{
    vtkp_context *context = series->context;
    VTKP_TRY(vtkp_check_name(path + vtkp_folder_length(path), "the file's name", &context->error));
    if (restart_time && vtkp_is_nan(*restart_time))
        return VTKP_REFUSE(&context->error, "the time to restart from is NaN");
    VTKP_TRY(vtkp_absolute_path(path, &series->path, &context->error));
    series->pvd = (struct vtkp_pvd){
        (const char *)series->path.bytes, &context->allocator, &context->error, 0, 0, 0
    };
    if (restart_time)
        series->restart_time = *restart_time;
    return vtkp_pvd_start(&series->pvd, restart_time ? is_before_restart : NULL, series,
                          wants_sync(series));
}

static int open_series(vtkp_context *context, const char *path, const double *restart_time,
                       vtkp_series **series)
{
    if (series)
        *series = NULL;
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!series)
        return VTKP_REFUSE(&context->error, "the place for the series is NULL");
    VTKP_TRY(vtkp_check_path(path, "", "pvd", &context->error));
    vtkp_series *made = vtkp_allocate_zeros(&context->allocator, 1, sizeof *made);
    if (!made)
        return VTKP_OUT_OF_MEMORY(&context->error);
    made->context = context;
    made->path.allocator = made->step_path.allocator = &context->allocator;
    int status = start(made, path, restart_time);
    if (status == VTKP_OK)
        *series = made;
    else
        free_series(made);
    return vtkp_blame(&context->error, status, "%s", path);
}

int vtkp_series_create(vtkp_context *context, const char *path, vtkp_series **series)
{
    return open_series(context, path, NULL, series);
}

int vtkp_series_restart(vtkp_context *context, const char *path, double time, vtkp_series **series)
{
    return open_series(context, path, &time, series);
}

static int blame_index(vtkp_series *series, int status)
{
    return vtkp_blame(&series->context->error, status, "%s", series->pvd.path);
}

static int check_step(const vtkp_series *series, const char *extension, double time)
{
    struct vtkp_error *error = &series->context->error;
    VTKP_TRY(vtkp_check_finite("the time", &time, 1, error));
    if (!series->has_steps)
        return VTKP_OK;
    if (!vtkp_is_before(series->last_time, time)) {
        char given[VTKP_NUMBER_ROOM], last[VTKP_NUMBER_ROOM];
        vtkp_format_real(given, time, false);
        vtkp_format_real(last, series->last_time, false);
        return VTKP_REFUSE(
            error,
            "time %s does not come after the latest step, at %s; to go back, restart the series",
            given, last);
    }
    size_t length = VTKP_MIN(strlen(extension), sizeof series->extension - 1);
    if (vtkp_find_word(series->extension, extension, length) != 0)
        return VTKP_REFUSE(error,
                           "the steps so far are .%s files, and ParaView cannot change to .%.7s",
                           series->extension, extension);
    return VTKP_OK;
}

static int list_step(vtkp_series *series, const char *file, double time)
{
    VTKP_TRY(vtkp_pvd_append(&series->pvd, file, time, wants_sync(series)));
    note_step(series, file, strlen(file), time);
    return VTKP_OK;
}

/* Starts the step's path with the first `length` bytes of the index's. */
static struct vtkp_buffer *start_step_path(vtkp_series *series, size_t length)
{
    vtkp_buffer_reuse(&series->step_path, 0);
    vtkp_append(&series->step_path, series->pvd.path, length);
    return &series->step_path;
}

int vtkp_series_write(vtkp_series *series, const vtkp_dataset *dataset, double time)
{
    if (!series)
        return VTKP_ERROR_ARGUMENT;
    vtkp_context *context = series->context;
    const char *index = series->pvd.path;
    VTKP_TRY(blame_index(series, vtkp_check_writable(context, dataset)));
    VTKP_TRY(blame_index(series, check_step(series, dataset->kind->extension, time)));
    size_t stem = strlen(index) - (vtkp_has_extension(index, "pvd") ? strlen(".pvd") : 0);
    struct vtkp_buffer *path = start_step_path(series, stem);
    vtkp_print(path, "_%06" PRId64 ".%s", series->next_number, dataset->kind->extension);
    VTKP_TRY(vtkp_buffer_status(path, &context->error));
    VTKP_TRY(vtkp_write_at_time(context, dataset, &time, (const char *)path->bytes));
    return blame_index(
        series, list_step(series, (const char *)path->bytes + vtkp_folder_length(index), time));
}

static int add_file(vtkp_series *series, const char *file, double time)
{
    struct vtkp_error *error = &series->context->error;
    VTKP_TRY(vtkp_check_name(file, "the step's file name", error));
    VTKP_TRY(check_step(series, vtkp_extension(file), time));
    struct vtkp_buffer *path =
        start_step_path(series, file[0] == '/' ? 0 : vtkp_folder_length(series->pvd.path));
    vtkp_print(path, "%s", file);
    VTKP_TRY(vtkp_buffer_status(path, error));
    VTKP_TRY(vtkp_blame(error, vtkp_check_exists((const char *)path->bytes, error), "%s",
                        (const char *)path->bytes));
    return list_step(series, file, time);
}

int vtkp_series_add(vtkp_series *series, const char *file, double time)
{
    return series ? blame_index(series, add_file(series, file, time)) : VTKP_ERROR_ARGUMENT;
}

int vtkp_series_close(vtkp_series *series)
{
    if (!series)
        return VTKP_OK;
    int status = blame_index(series, vtkp_pvd_trim(&series->pvd, wants_sync(series)));
    free_series(series);
    return status;
}
