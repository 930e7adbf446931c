/* A time series: names the steps' files and keeps their times in order. */
#include "series/series.h"

#include "base/decimal.h"
#include "base/number.h"
#include "base/xml.h"
#include "context/background.h"
#include "dataset/composite.h"
#include "dataset/validate.h"
#include "io/file.h"
#include "io/folders.h"
#include "io/path.h"
#include "series/leftovers.h"
#include "series/names.h"
#include "series/step_index.h"
#include "write/write.h"

/* More digits than any count of steps has; a longer number in a name is no step number. */
enum { MOST_DIGITS = 15 };

#define STEP_NUMBER "_%06" PRId64 "."

struct vtkp_series {
    vtkp_context *context;
    const struct vtkp_series_store *store; /* If there is one, only it and its state are used. */
    void *state;
    struct vtkp_buffer path, step_path;
    struct vtkp_step_index index; /* the background's, while it has tasks */
    double restart_time, last_time;
    bool has_steps;
    bool may_overwrite; /* The latest step is one file, with the last name that was given out. */
    int64_t next_number;
    char extension[8]; /* of the latest step; ParaView needs all to be of one kind */
};

/* The caller's thread must take the path from here, since the background rewrites all of `index`.
 */
static const char *index_path(const vtkp_series *series)
{
    return vtkp_text_of(&series->path);
}

static bool repeats_time(const vtkp_series *series, double time)
{
    return series->has_steps && !vtkp_is_before(series->last_time, time);
}

static bool is_own_file(const vtkp_series *series, const char *file, size_t length, int64_t number)
{
    const char *index = index_path(series);
    const size_t folder = vtkp_folder_length(index), stem = vtkp_stem_length(index) - folder;
    char digits[VTKP_NUMBER_CAPACITY];
    const size_t end = stem + (size_t)snprintf(digits, sizeof digits, STEP_NUMBER, number);
    return length > end && memcmp(file, index + folder, stem) == 0 &&
           memcmp(file + stem, digits, end - stem) == 0 &&
           vtkp_find_word(VTKP_SERIAL_EXTENSIONS, file + end, length - end) >= 0;
}

/* A new step's number lies above that of every listed file, so that none is overwritten. */
static void note_step(vtkp_series *series, const char *file, size_t length, double time)
{
    size_t dot = length;
    while (dot > 0 && file[dot - 1] != '.')
        dot--;
    int64_t number = 0, weight = 1;
    for (size_t at = dot - (dot > 0), digits = 0;
         at > 0 && digits < MOST_DIGITS && vtkp_is_digit(file[at - 1]);
         at--, digits++, weight *= 10)
        number += (file[at - 1] - '0') * weight;
    if (series->may_overwrite && repeats_time(series, time) &&
        is_own_file(series, file, length, series->next_number - 1))
        return;
    series->next_number = VTKP_MAX(series->next_number, number) + 1;
    series->may_overwrite = false;
    if (series->has_steps && vtkp_is_before(time, series->last_time))
        return;
    series->has_steps = true;
    series->may_overwrite = is_own_file(series, file, length, series->next_number - 1);
    series->last_time = time;
    (void)snprintf(series->extension, sizeof series->extension, "%.*s", (int)(length - dot),
                   file + dot);
}

static bool is_before_restart(void *user, const struct vtkp_listed_step *step)
{
    vtkp_series *series = user;
    if (!vtkp_is_before(step->time, series->restart_time))
        return false;
    note_step(series, step->file, step->file_length, step->time);
    return true;
}

static void free_series(vtkp_series *series)
{
    vtkp_index_free(&series->index);
    vtkp_buffer_free(&series->path);
    vtkp_buffer_free(&series->step_path);
    vtkp_context *context = series->context;
    vtkp_release(&context->allocator, series);
    vtkp_drop_context(context);
}

int vtkp_check_restart_time(const double *time, struct vtkp_error *error)
{
    return time && vtkp_is_nan(*time) ? VTKP_REFUSE(error, "the time to restart from is NaN")
                                      : VTKP_OK;
}

static int start(vtkp_series *series, const char *path, const double *restart_time)
{
    vtkp_context *context = series->context;
    VTKP_TRY(vtkp_check_name(path + vtkp_folder_length(path), "the file's name", &context->error));
    VTKP_TRY(vtkp_check_restart_time(restart_time, &context->error));
    VTKP_TRY(vtkp_provide_folders(path, &context->options, &context->error));
    VTKP_TRY(vtkp_absolute_path(path, &series->path, &context->error));
    VTKP_TRY(
        vtkp_index_claim(&series->index, index_path(series), &context->allocator, &context->error));
    if (restart_time)
        series->restart_time = *restart_time;
    /* Leftovers go first, since they may be what fills the disk. The steps are not known yet. */
    vtkp_clear_leftovers(index_path(series), INT64_MAX);
    VTKP_TRY(vtkp_index_start(&series->index, restart_time ? is_before_restart : NULL, series,
                              vtkp_wants_sync(&context->options)));
    vtkp_clear_leftovers(index_path(series), series->next_number);
    return VTKP_OK;
}

int vtkp_check_opening(vtkp_context *context, vtkp_series **series)
{
    if (series)
        *series = NULL;
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    return series ? VTKP_OK : VTKP_REFUSE(&context->error, "the place for the series is NULL");
}

int vtkp_series_of_store(vtkp_context *context, const struct vtkp_series_store *store, void *state,
                         vtkp_series **series)
{
    *series = vtkp_allocate_zeros(&context->allocator, 1, sizeof **series);
    if (!*series)
        return store->close(state, VTKP_OUT_OF_MEMORY(&context->error));
    **series = (vtkp_series){ vtkp_hold_context(context), store, .state = state };
    return VTKP_OK;
}

static int open_series(vtkp_context *context, const char *path, const double *restart_time,
                       vtkp_series **series)
{
    VTKP_TRY(vtkp_check_opening(context, series));
    if (path && vtkp_has_extension(path, VTKP_HDF5_EXTENSIONS))
        return VTKP_REFUSE(&context->error,
                           "%s: open a VTKHDF series by vtkp_hdf5_series_%s(), from vtkpress::hdf5",
                           path, restart_time ? "restart" : "create");
    VTKP_TRY(vtkp_check_path(path, "", vtkp_index_format_of(path)->extension, &context->error));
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

int vtkp_check_step_time(vtkp_context *context, const double *last, double time)
{
    VTKP_TRY(vtkp_check_finite("the time", &time, 1, &context->error));
    if (!last || vtkp_is_before(*last, time))
        return VTKP_OK;
    const bool is_same = !vtkp_is_before(time, *last);
    if (is_same && vtkp_option(&context->options, VTKP_OPT_SAME_TIME) == VTKP_SAME_TIME_REPLACE)
        return VTKP_OK;
    char given[VTKP_NUMBER_CAPACITY], latest[VTKP_NUMBER_CAPACITY];
    vtkp_format_real(given, time, false);
    vtkp_format_real(latest, *last, false);
    return VTKP_REFUSE(
        &context->error, "time %s does not come after the latest step, at %s; %s", given, latest,
        is_same ? "to replace that step, set same-time=replace" : "to go back, restart the series");
}

static int check_step(const vtkp_series *series, const char *extension, double time)
{
    struct vtkp_error *error = &series->context->error;
    VTKP_TRY(
        vtkp_check_step_time(series->context, series->has_steps ? &series->last_time : NULL, time));
    const struct vtkp_word promised = vtkp_promised_extension(index_path(series));
    if (promised.text &&
        !vtkp_same_word(promised.text, promised.length, extension, strlen(extension)))
        return VTKP_REFUSE(error,
                           "the step is a .%.7s file, so the name must end in .%.7s.series, or "
                           "ParaView picks the wrong reader",
                           extension, extension);
    if (!series->has_steps)
        return VTKP_OK;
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
    struct vtkp_step_index *index = &listing->series->index;
    index->error = error;
    return vtkp_index_append(index, listing->path + listing->file, listing->time,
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

/* Makes the task that lists the file at step_path. A failure gives NULL and a message. */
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
    vtkp_print(start_step_path(series, vtkp_stem_length(index)), STEP_NUMBER "%s",
               series->next_number - (series->may_overwrite && repeats_time(series, time)),
               extension);
    *path = vtkp_text_of(&series->step_path);
    return blame_index(series, vtkp_buffer_status(&series->step_path, &series->context->error));
}

int vtkp_check_sole_writer(vtkp_series *series, struct vtkp_error *error)
{
    series->index.error = error;
    return vtkp_blame(error, vtkp_index_check(&series->index), "%s", index_path(series));
}

static int approve_step(void *series, struct vtkp_error *error)
{
    return vtkp_check_sole_writer(series, error);
}

int vtkp_series_write(vtkp_series *series, const vtkp_dataset *dataset, double time)
{
    if (!series)
        return VTKP_ERROR_ARGUMENT;
    if (series->store)
        return series->store->write(series->state, dataset, time);
    vtkp_context *context = series->context;
    const struct vtkp_call call = vtkp_call_of(context);
    const char *path;
    VTKP_TRY(vtkp_begin_write(context, call.mode));
    VTKP_TRY(blame_index(series, vtkp_check_writable(context, dataset)));
    const char *extension = vtkp_xml_extension(dataset);
    if (!*extension)
        return blame_index(series, vtkp_refuse_no_pieces(&context->error));
    VTKP_TRY(vtkp_name_step(series, extension, time, &path));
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
    if (series->store)
        return VTKP_REFUSE(&series->context->error,
                           "a VTKHDF series holds its steps itself; list files in a .series");
    const struct vtkp_call call = vtkp_call_of(series->context);
    return vtkp_add_step(&call, series, file, time);
}

static int trim_index(vtkp_series *series, int status)
{
    vtkp_context *context = series->context;
    struct vtkp_error later;
    series->index.error = status == VTKP_OK ? &context->error : &later;
    int trimmed = vtkp_index_trim(&series->index, vtkp_wants_sync(&context->options));
    return status == VTKP_OK ? blame_index(series, trimmed) : status;
}

int vtkp_series_close(vtkp_series *series)
{
    if (!series)
        return VTKP_OK;
    int status = vtkp_wait(series->context);
    status =
        series->store ? series->store->close(series->state, status) : trim_index(series, status);
    free_series(series);
    return status;
}
