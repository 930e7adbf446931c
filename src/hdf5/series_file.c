#include "hdf5/series_file.h"

#include "base/number.h"
#include "hdf5/describe.h"
#include "hdf5/log.h"
#include "hdf5/skeleton.h"
#include "io/file.h"
#include "io/folders.h"
#include "io/path.h"
#include "series/leftovers.h"
#include "series/series.h"

/* ---- The anchor ---- */

/* The signature follows the superblock. Its last byte is the version of the log's format. */
static const uint8_t signature[16] = VTKP_H5_SERIES_MARK "\0\1";

enum {
    ANCHOR_WORDS = VTKP_H5_SUPERBLOCK + sizeof signature,
    ANCHOR_CHECKSUM = VTKP_H5_ANCHOR_SIZE - sizeof(uint64_t),
    /* After a write that may or may not have happened, nobody knows what VTK sees. */
    UNKNOWN_RECORD = -1,
};

static const char *path_of(const struct vtkp_h5_series_file *file)
{
    return vtkp_text_of(&file->path);
}

static void encode_anchor(const struct vtkp_h5_anchor *anchor, uint8_t bytes[VTKP_H5_ANCHOR_SIZE])
{
    const int64_t words[] = { anchor->last, anchor->shown, anchor->end };
    memcpy(bytes, anchor->superblock, VTKP_H5_SUPERBLOCK);
    memcpy(bytes + VTKP_H5_SUPERBLOCK, signature, sizeof signature);
    for (size_t i = 0; i < VTKP_COUNT_OF(words); i++)
        vtkp_store64(bytes + ANCHOR_WORDS + i * sizeof *words, (uint64_t)words[i]);
    vtkp_store64(
        bytes + ANCHOR_CHECKSUM,
        vtkp_digest_bytes((struct vtkp_digest){ { 0, 0 } }, bytes, ANCHOR_CHECKSUM).words[0]);
}

/* A file that is too short gives zeros. */
static int read_start(const struct vtkp_h5_series_file *file, uint8_t bytes[VTKP_H5_ANCHOR_SIZE],
                      int64_t *size, struct vtkp_error *error)
{
    struct vtkp_input input;
    memset(bytes, 0, VTKP_H5_ANCHOR_SIZE);
    int status = vtkp_open_input(&input, path_of(file), error);
    *size = input.size;
    if (status == VTKP_OK && input.size >= VTKP_H5_ANCHOR_SIZE)
        status = vtkp_input_status(vtkp_read_input(&input, 0, VTKP_H5_ANCHOR_SIZE, bytes), error);
    vtkp_close_input(&input);
    return status;
}

static int read_anchor(struct vtkp_h5_series_file *file, struct vtkp_error *error)
{
    struct vtkp_h5_anchor *anchor = &file->anchor;
    uint8_t expected[VTKP_H5_ANCHOR_SIZE];
    int64_t size, *const words[] = { &anchor->last, &anchor->shown, &anchor->end };
    VTKP_TRY(read_start(file, file->on_disk, &size, error));
    if (memcmp(file->on_disk + VTKP_H5_SUPERBLOCK, signature, sizeof signature) != 0)
        return VTKP_FAIL(
            error, VTKP_ERROR_DATA,
            "it is no VTKHDF series as vtkpress writes them, so it cannot be continued");
    memcpy(anchor->superblock, file->on_disk, VTKP_H5_SUPERBLOCK);
    for (size_t i = 0; i < VTKP_COUNT_OF(words); i++)
        *words[i] = (int64_t)vtkp_load64(file->on_disk + ANCHOR_WORDS + i * sizeof(int64_t));
    encode_anchor(anchor, expected);
    if (memcmp(expected, file->on_disk, sizeof expected) != 0)
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "another program has changed it or has it open for writing, and a restart "
                         "would undo that");
    if (anchor->end < VTKP_H5_HEAD || anchor->end > size)
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "it is cut short, at %" PRId64 " of %" PRId64 " bytes", size, anchor->end);
    return VTKP_OK;
}

static int check_sole_writer(struct vtkp_h5_series_file *file, struct vtkp_error *error)
{
    uint8_t found[VTKP_H5_ANCHOR_SIZE];
    int64_t size;
    VTKP_TRY(read_start(file, found, &size, error));
    file->guard.is_displaced |=
        memcmp(found, file->on_disk, sizeof found) != 0 || size < file->anchor.end;
    return vtkp_check_index(&file->guard, path_of(file), 0, 0, error);
}

static void forget_trees(struct vtkp_h5_series_file *file)
{
    file->shown.seen = file->spare.seen = 0;
}

static int write_anchor(struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                        const struct vtkp_h5_anchor *anchor)
{
    uint8_t bytes[VTKP_H5_ANCHOR_SIZE], found[VTKP_H5_ANCHOR_SIZE];
    encode_anchor(anchor, bytes);
    int status = vtkp_overwrite(path_of(file), bytes, sizeof bytes, 0,
                                vtkp_wants_sync(call->options), call->error);
    if (status == VTKP_OK) {
        file->anchor = *anchor;
        memcpy(file->on_disk, bytes, sizeof bytes);
        return VTKP_OK;
    }
    /* Either anchor may be on the disk, so all that they lead to must stay as it is. */
    struct vtkp_error ignored;
    int64_t size;
    if (read_start(file, found, &size, &ignored) == VTKP_OK)
        memcpy(file->on_disk, found, sizeof found);
    file->anchor.end = VTKP_MAX(file->anchor.end, anchor->end);
    file->anchor.shown = UNKNOWN_RECORD;
    forget_trees(file);
    return status;
}

/* ---- Writing beyond the anchor's reach ---- */

int vtkp_append_at(void *user, const void *bytes, int64_t size)
{
    struct vtkp_h5_appender *appender = user;
    if (size > vtkp_os_size_limit() - appender->position)
        return EFBIG;
    appender->position += size;
    return vtkp_write_all(appender->descriptor, bytes, size, appender->position - size);
}

int vtkp_open_appender(struct vtkp_h5_appender *appender, const struct vtkp_h5_series_file *file,
                       int64_t position, struct vtkp_error *error)
{
    appender->position = position;
    return vtkp_check_system(
        error, vtkp_os_open(path_of(file), VTKP_TO_UPDATE, &appender->descriptor), "open the file");
}

/* Cuts off what an unfinished step has written. That only frees space, so a failure is ignored. */
void vtkp_abandon_h5_step(struct vtkp_h5_series_file *file)
{
    struct vtkp_error ignored;
    struct vtkp_h5_appender appender;
    if (check_sole_writer(file, &ignored) != VTKP_OK ||
        vtkp_open_appender(&appender, file, 0, &ignored) != VTKP_OK)
        return;
    (void)vtkp_os_truncate(appender.descriptor, file->anchor.end);
    (void)vtkp_os_close(appender.descriptor);
}

/* ---- Trees ---- */

static int build_empty_tree(struct vtkp_h5_driver *driver, const struct vtkp_call *call)
{
    struct vtkp_buffer script = { .allocator = call->allocator };
    vtkp_describe_no_steps(&script);
    int status = vtkp_buffer_status(&script, call->error);
    if (status == VTKP_OK) {
        struct vtkp_skeleton skeleton;
        vtkp_open_skeleton(&skeleton, driver, VTKP_GROWING_SKELETON, call->error);
        vtkp_run_script(&skeleton, vtkp_cursor_over(&script));
        status = vtkp_close_skeleton(&skeleton);
    }
    vtkp_buffer_free(&script);
    return status;
}

static int replay_into_tree(struct vtkp_h5_replay *replay, struct vtkp_h5_driver *driver,
                            int64_t steps)
{
    struct vtkp_skeleton skeleton;
    driver->is_reopened = !replay->starts_over;
    driver->input = replay->input;
    vtkp_open_skeleton(&skeleton, driver,
                       steps == 1 ? VTKP_FIRST_STEP_SKELETON : VTKP_GROWING_SKELETON,
                       replay->error);
    while (skeleton.h5.status == VTKP_OK && vtkp_has_more_records(replay)) {
        skeleton.h5.status = vtkp_replay_next(replay);
        vtkp_run_script(&skeleton, vtkp_cursor_over(&replay->script));
    }
    return vtkp_close_skeleton(&skeleton);
}

/* Leaves in the driver what brings the spare tree up to the record `last`. */
static int build_tree(const struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                      int64_t last, int64_t steps, struct vtkp_h5_driver *driver)
{
    if (steps == 0)
        return build_empty_tree(driver, call);
    struct vtkp_input input;
    struct vtkp_h5_replay replay = { .input = NULL };
    memcpy(driver->superblock, file->spare.superblock, VTKP_H5_SUPERBLOCK);
    int status = vtkp_open_input(&input, path_of(file), call->error);
    if (status == VTKP_OK)
        status = vtkp_begin_replay(&replay, &input, file->spare.seen, last, call);
    if (status == VTKP_OK)
        status = replay_into_tree(&replay, driver, steps);
    vtkp_end_replay(&replay);
    vtkp_close_input(&input);
    return status;
}

/* New metadata is appended before any is patched, so that a full disk leaves the spare tree intact
 * for another attempt. */
static int write_tree(struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                      const struct vtkp_h5_driver *driver)
{
    struct vtkp_h5_appender appender;
    VTKP_TRY(vtkp_open_appender(&appender, file, driver->tail_position, call->error));
    int number = vtkp_append_at(&appender, driver->tail.bytes, (int64_t)driver->tail.size);
    if (number == 0)
        file->spare.seen = 0;
    size_t at = 0;
    struct vtkp_h5_patch patch;
    for (const uint8_t *bytes; number == 0 && (bytes = vtkp_next_patch(driver, &at, &patch));) {
        appender.position = patch.position;
        number = vtkp_append_at(&appender, bytes, patch.size);
    }
    return vtkp_close_written(appender.descriptor, vtkp_check_system(call->error, number, "write"),
                              vtkp_wants_sync(call->options), call->error);
}

/* Builds a tree with all steps of the anchor, appends its new metadata at the anchor's end, and
 * then writes the anchor so that it points to that tree. */
static int turn_to_new_tree(struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                            struct vtkp_h5_anchor anchor, int64_t steps)
{
    struct vtkp_h5_driver driver = vtkp_new_driver(call->allocator, anchor.end);
    int status = build_tree(file, call, anchor.last, steps, &driver);
    if (status == VTKP_OK)
        status = write_tree(file, call, &driver);
    memcpy(anchor.superblock, driver.superblock, VTKP_H5_SUPERBLOCK);
    anchor.shown = anchor.last;
    anchor.end += (int64_t)driver.tail.size;
    vtkp_free_driver(&driver);
    VTKP_TRY(status);
    VTKP_TRY(write_anchor(file, call, &anchor));
    /* The tree of one step or none has another form than those that follow. */
    file->spare = file->shown;
    file->shown.seen = steps > 1 ? anchor.last : 0;
    memcpy(file->shown.superblock, anchor.superblock, VTKP_H5_SUPERBLOCK);
    return VTKP_OK;
}

int vtkp_show_h5_steps(struct vtkp_h5_series_file *file, const struct vtkp_call *call)
{
    if (file->anchor.shown == file->anchor.last || vtkp_is_parents_index(&file->guard))
        return VTKP_OK;
    VTKP_TRY(check_sole_writer(file, call->error));
    int status = turn_to_new_tree(file, call, file->anchor, file->steps);
    if (status != VTKP_OK)
        vtkp_abandon_h5_step(file);
    return status;
}

/* ---- Steps ---- */

static int recall_steps(struct vtkp_h5_series_file *file, const struct vtkp_call *call)
{
    struct vtkp_input input;
    struct vtkp_h5_replay replay = { .input = NULL };
    int status = vtkp_open_input(&input, path_of(file), call->error);
    if (status == VTKP_OK)
        status = vtkp_begin_replay(&replay, &input, file->remembered, file->anchor.last, call);
    if (replay.starts_over)
        vtkp_clear_history(&file->history);
    while (status == VTKP_OK && vtkp_has_more_records(&replay)) {
        status = vtkp_replay_next(&replay);
        if (status == VTKP_OK)
            status = vtkp_remember(&file->history, vtkp_cursor_over(&replay.script), call->error);
    }
    file->remembered = status == VTKP_OK ? file->anchor.last : 0;
    vtkp_end_replay(&replay);
    vtkp_close_input(&input);
    return status;
}

int vtkp_begin_h5_step(struct vtkp_h5_series_file *file, vtkp_context *context, double time,
                       struct vtkp_h5_step *step)
{
    const struct vtkp_call call = vtkp_call_of(context);
    VTKP_TRY(vtkp_check_step_time(context, file->steps > 0 ? &file->last_time : NULL, time));
    VTKP_TRY(check_sole_writer(file, call.error));
    /* A step that replaces the only one starts the log afresh. Any other leaves the values of the
     * one that it replaces where they are, and takes over its rows of offsets. */
    const int64_t number =
        file->steps - (file->steps > 0 && !vtkp_is_before(file->last_time, time));
    *step = (struct vtkp_h5_step){ number, time, number > 0 ? &file->history : NULL };
    return recall_steps(file, &call);
}

static int write_record(const struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                        struct vtkp_h5_written_step written)
{
    const struct vtkp_h5_step *step = written.step;
    const struct vtkp_h5_record record = { step->number > 0 ? file->anchor.last : 0,
                                           (int64_t)written.script->size, step->number + 1,
                                           .time = step->time };
    uint8_t head[VTKP_H5_RECORD_SIZE];
    struct vtkp_h5_appender appender;
    vtkp_encode_record(record, written.script, head);
    VTKP_TRY(vtkp_open_appender(&appender, file, written.end, call->error));
    int number = vtkp_append_at(&appender, head, sizeof head);
    if (number == 0)
        number = vtkp_append_at(&appender, written.script->bytes, record.script_size);
    /* Otherwise the flush comes with the tree. */
    const bool sync = call->is_background && vtkp_wants_sync(call->options);
    return vtkp_close_written(appender.descriptor, vtkp_check_system(call->error, number, "write"),
                              sync, call->error);
}

int vtkp_finish_h5_step(struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                        struct vtkp_h5_written_step written)
{
    struct vtkp_h5_anchor anchor = file->anchor;
    anchor.last = written.end;
    anchor.end = written.end + VTKP_H5_RECORD_SIZE + (int64_t)written.script->size;
    VTKP_TRY(check_sole_writer(file, call->error));
    VTKP_TRY(write_record(file, call, written));
    VTKP_TRY(call->is_background ? write_anchor(file, call, &anchor)
                                 : turn_to_new_tree(file, call, anchor, written.step->number + 1));
    file->steps = written.step->number + 1;
    file->last_time = written.step->time;
    return VTKP_OK;
}

/* ---- Opening ---- */

static int start_afresh(struct vtkp_h5_series_file *file, const struct vtkp_call *call)
{
    struct vtkp_h5_driver driver = vtkp_new_driver(call->allocator, VTKP_H5_HEAD);
    struct vtkp_buffer whole = { .allocator = call->allocator };
    uint8_t head[VTKP_H5_HEAD] = { 0 };
    int status = build_empty_tree(&driver, call);
    file->anchor = (struct vtkp_h5_anchor){ .end = VTKP_H5_HEAD + (int64_t)driver.tail.size };
    memcpy(file->anchor.superblock, driver.superblock, VTKP_H5_SUPERBLOCK);
    encode_anchor(&file->anchor, head);
    memcpy(file->on_disk, head, sizeof file->on_disk);
    vtkp_append(&whole, head, sizeof head);
    vtkp_append(&whole, driver.tail.bytes, driver.tail.size);
    if (status == VTKP_OK)
        status = vtkp_save_text(path_of(file), &whole, vtkp_wants_sync(call->options), call->error);
    vtkp_buffer_free(&whole);
    vtkp_free_driver(&driver);
    return status;
}

/* Moves the anchor back to the latest record before the time, and gives where that ends. */
static int find_steps_before(struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                             double time, int64_t *end)
{
    struct vtkp_input input;
    struct vtkp_buffer script = { .allocator = call->allocator };
    int status = vtkp_open_input(&input, path_of(file), call->error);
    while (status == VTKP_OK && file->anchor.last != 0 && file->steps == 0) {
        struct vtkp_h5_record record;
        status = vtkp_read_record(&input, file->anchor.last, &record, &script, call->error);
        if (status != VTKP_OK)
            break;
        if (vtkp_is_before(record.time, time)) {
            file->steps = record.steps;
            file->last_time = record.time;
            *end = file->anchor.last + VTKP_H5_RECORD_SIZE + record.script_size;
        } else {
            file->anchor.last = record.previous;
        }
    }
    vtkp_buffer_free(&script);
    vtkp_close_input(&input);
    return status;
}

/* Drops the steps after `kept_end`. The tree that VTK sees lies among them and must stay valid, so
 * a new tree is first built after them. If it would fit into their space, it is built there once
 * more, and the file is cut. */
static int go_back(struct vtkp_h5_series_file *file, const struct vtkp_call *call, int64_t kept_end)
{
    const int64_t dropped_end = file->anchor.end;
    VTKP_TRY(vtkp_show_h5_steps(file, call));
    if (file->anchor.end - dropped_end > dropped_end - kept_end)
        return VTKP_OK;
    struct vtkp_h5_anchor anchor = file->anchor;
    anchor.end = kept_end;
    forget_trees(file);
    VTKP_TRY(turn_to_new_tree(file, call, anchor, file->steps));
    vtkp_abandon_h5_step(file);
    return VTKP_OK;
}

static int restart(struct vtkp_h5_series_file *file, const struct vtkp_call *call, double time)
{
    int64_t kept_end = 0;
    VTKP_TRY(read_anchor(file, call->error));
    const int64_t last = file->anchor.last;
    VTKP_TRY(find_steps_before(file, call, time, &kept_end));
    if (file->steps == 0)
        return start_afresh(file, call);
    VTKP_TRY(recall_steps(file, call));
    /* What a killed step has left goes first, since it may be what fills the disk. */
    vtkp_abandon_h5_step(file);
    if (file->anchor.last == last)
        return vtkp_show_h5_steps(file, call);
    file->anchor.shown = UNKNOWN_RECORD;
    return go_back(file, call, kept_end);
}

int vtkp_open_series_file(struct vtkp_h5_series_file *file, const struct vtkp_call *call,
                          const char *path, const double *restart_time)
{
    struct vtkp_error *error = call->error;
    file->path.allocator = file->guard.lock.path.allocator = file->history.allocator =
        call->allocator;
    VTKP_TRY(vtkp_check_extension(path, "", "vtkhdf", error));
    VTKP_TRY(vtkp_check_restart_time(restart_time, error));
    VTKP_TRY(vtkp_provide_folders(path, call->options, error));
    VTKP_TRY(vtkp_absolute_path(path, &file->path, error));
    struct vtkp_file_facts facts;
    if (vtkp_os_examine(path_of(file), &facts) == 0 && facts.kind == VTKP_STREAM)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "a VTKHDF series needs a regular file");
    VTKP_TRY(vtkp_claim_index(&file->guard, path_of(file), error));
    vtkp_clear_leftovers(path_of(file), INT64_MAX);
    return restart_time && vtkp_os_examine(path_of(file), &facts) != ENOENT
               ? restart(file, call, *restart_time)
               : start_afresh(file, call);
}

void vtkp_free_series_file(struct vtkp_h5_series_file *file)
{
    if (!file->path.allocator) /* It has never been opened. */
        return;
    vtkp_clear_history(&file->history);
    vtkp_free_lock(&file->guard.lock);
    vtkp_buffer_free(&file->path);
}
