/* A time series: names the steps' files and keeps their times in order. */
#include "series/series.h"

#include "base/number.h"
#include "base/xml.h"
#include "context/background.h"
#include "dataset/validate.h"
#include "io/file.h"
#include "io/path.h"
#include "series/leftovers.h"
#include "series/pvd.h"
#include "write/elements.h"
#include "write/write.h"

/* More digits than any count of steps has; a longer number in a name is no step number. */
enum { MOST_DIGITS = 15 };

struct vtkp_series {
    vtkp_context *context;
    struct vtkp_buffer path, step_path;
    struct vtkp_pvd pvd; /* the background's, while it has tasks */
    double restart_time, last_time;
    bool has_steps;
    int64_t next_number;
    char extension[8]; /* of the latest step; ParaView needs all to be of one kind */
};

/* The caller's thread must take the path from here, since the background rewrites all of `pvd`. */
static const char *index_path(const vtkp_series *series)
{
    return vtkp_text_of(&series->path);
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
    vtkp_pvd_free(&series->pvd);
    vtkp_buffer_free(&series->path);
    vtkp_buffer_free(&series->step_path);
    vtkp_context *context = series->context;
    vtkp_release(&context->allocator, series);
    vtkp_drop_context(context);
}

static int start(vtkp_series *series, const char *path, const double *restart_time)
{
    vtkp_context *context = series->context;
    VTKP_TRY(vtkp_check_name(path + vtkp_folder_length(path), "the file's name", &context->error));
    if (restart_time && vtkp_is_nan(*restart_time))
        return VTKP_REFUSE(&context->error, "the time to restart from is NaN");
    VTKP_TRY(vtkp_absolute_path(path, &series->path, &context->error));
    VTKP_TRY(
        vtkp_pvd_claim(&series->pvd, index_path(series), &context->allocator, &context->error));
    if (restart_time)
        series->restart_time = *restart_time;
    /* Leftovers go first, since they may be what fills the disk. The steps are not known yet. */
    vtkp_clear_leftovers(index_path(series), INT64_MAX);
    VTKP_TRY(vtkp_pvd_start(&series->pvd, restart_time ? is_before_restart : NULL, series,
                            vtkp_wants_sync(&context->options)));
    vtkp_clear_leftovers(index_path(series), series->next_number);
    return VTKP_OK;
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
    made->context = vtkp_hold_context(context);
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
    return vtkp_blame(&series->context->error, status, "%s", index_path(series));
}

static int check_step(const vtkp_series *series, const char *extension, double time)
{
    struct vtkp_error *error = &series->context->error;
    VTKP_TRY(vtkp_check_finite("the time", &time, 1, error));
    if (!series->has_steps)
        return VTKP_OK;
    if (!vtkp_is_before(series->last_time, time)) {
        char given[VTKP_NUMBER_CAPACITY], last[VTKP_NUMBER_CAPACITY];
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

/* Puts a step into the index, now or in the background. */
struct listing {
    struct vtkp_task task;
    vtkp_series *series;
    double time;
    size_t file; /* where its name in the index starts */
    char path[];
};

static int append_step(const struct listing *listing, const struct vtkp_call *call)
{
    struct vtkp_error *error = call->error;
    if (listing->task.has_failed_dependency)
        return VTKP_FAIL(error, VTKP_ERROR_IO, "%s: not listed, as a write before it has failed",
                         listing->path);
    VTKP_TRY(vtkp_blame(error, vtkp_check_exists(listing->path, error), "%s", listing->path));
    struct vtkp_pvd *pvd = &listing->series->pvd;
    pvd->error = error;
    return vtkp_pvd_append(pvd, listing->path + listing->file, listing->time,
                           vtkp_wants_sync(call->options));
}

static int run_listing(struct vtkp_task *task, const struct vtkp_call *call)
{
    const struct listing *listing = (struct listing *)task;
    return vtkp_blame(call->error, append_step(listing, call), "%s", index_path(listing->series));
}

static void destroy_listing(struct vtkp_task *task)
{
    vtkp_release(&((struct listing *)task)->series->context->allocator, task);
}

/* For the file at step_path. Gives NULL, with the message, on failure. */
static struct listing *new_listing(vtkp_series *series, size_t file, double time)
{
    const struct vtkp_buffer *path = &series->step_path;
    size_t size = sizeof(struct listing) + path->size + 1;
    struct listing *listing =
        path->has_failed ? NULL : vtkp_allocate(&series->context->allocator, size);
    if (!listing) {
        blame_index(series, VTKP_OUT_OF_MEMORY(&series->context->error));
        return NULL;
    }
    *listing = (struct listing){
        { run_listing, destroy_listing, .size = (int64_t)size }, series, time, file
    };
    memcpy(listing->path, path->bytes, path->size + 1);
    return listing;
}

static int list_step(const struct vtkp_call *call, vtkp_series *series, struct listing *listing)
{
    const char *file = listing->path + listing->file;
    bool is_later = call->mode != VTKP_MODE_SYNC;
    int status = is_later ? VTKP_OK : run_listing(&listing->task, call);
    if (status == VTKP_OK)
        note_step(series, file, strlen(file), listing->time);
    if (is_later)
        vtkp_submit(series->context, &listing->task);
    else
        destroy_listing(&listing->task);
    return status;
}

/* Starts the step's path with the first `length` bytes of the index's. */
static struct vtkp_buffer *start_step_path(vtkp_series *series, size_t length)
{
    vtkp_buffer_reuse(&series->step_path, 0);
    vtkp_append(&series->step_path, index_path(series), length);
    return &series->step_path;
}

int vtkp_name_step(vtkp_series *series, const char *extension, double time, const char **path)
{
    const char *index = index_path(series);
    VTKP_TRY(blame_index(series, check_step(series, extension, time)));
    vtkp_print(start_step_path(series, vtkp_stem_length(index)), "_%06" PRId64 ".%s",
               series->next_number, extension);
    *path = vtkp_text_of(&series->step_path);
    return blame_index(series, vtkp_buffer_status(&series->step_path, &series->context->error));
}

int vtkp_check_sole_writer(vtkp_series *series, struct vtkp_error *error)
{
    series->pvd.error = error;
    return vtkp_blame(error, vtkp_pvd_check(&series->pvd), "%s", index_path(series));
}

static int approve_step(void *series, struct vtkp_error *error)
{
    return vtkp_check_sole_writer(series, error);
}

int vtkp_series_write(vtkp_series *series, const vtkp_dataset *dataset, double time)
{
    if (!series)
        return VTKP_ERROR_ARGUMENT;
    vtkp_context *context = series->context;
    const struct vtkp_call call = vtkp_call_of(context);
    const char *path;
    VTKP_TRY(vtkp_begin_write(context, call.mode));
    VTKP_TRY(blame_index(series, vtkp_check_writable(context, dataset)));
    VTKP_TRY(vtkp_name_step(series, dataset->kind->extension, time, &path));
    struct listing *listing = new_listing(series, vtkp_folder_length(path), time);
    if (!listing)
        return VTKP_ERROR_MEMORY;
    listing->task.depends_on = 1;
    const struct vtkp_write_destination destination = { listing->path, .approve = approve_step,
                                                        .approver = series };
    int status = vtkp_write_at_time(context, dataset, &time, destination);
    if (status == VTKP_OK)
        return list_step(&call, series, listing);
    destroy_listing(&listing->task);
    return status;
}

int vtkp_add_step(const struct vtkp_call *call, vtkp_series *series, const char *file, double time)
{
    vtkp_context *context = series->context;
    VTKP_TRY(vtkp_begin_write(context, call->mode));
    VTKP_TRY(blame_index(series, vtkp_check_name(file, "the step's file name", &context->error)));
    VTKP_TRY(blame_index(series, check_step(series, vtkp_extension(file), time)));
    size_t folder = vtkp_base_length(index_path(series), file);
    vtkp_print(start_step_path(series, folder), "%s", file);
    struct listing *listing = new_listing(series, folder, time);
    if (!listing)
        return VTKP_ERROR_MEMORY;
    listing->task.depends_on = vtkp_open_tasks(context);
    return list_step(call, series, listing);
}

int vtkp_series_add(vtkp_series *series, const char *file, double time)
{
    if (!series)
        return VTKP_ERROR_ARGUMENT;
    const struct vtkp_call call = vtkp_call_of(series->context);
    return vtkp_add_step(&call, series, file, time);
}

int vtkp_series_close(vtkp_series *series)
{
    if (!series)
        return VTKP_OK;
    vtkp_context *context = series->context;
    struct vtkp_error later;
    int status = vtkp_wait(context);
    series->pvd.error = status == VTKP_OK ? &context->error : &later;
    int trimmed = vtkp_pvd_trim(&series->pvd, vtkp_wants_sync(&context->options));
    status = status == VTKP_OK ? blame_index(series, trimmed) : status;
    free_series(series);
    return status;
}
