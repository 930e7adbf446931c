#include "series/step_index.h"

#include <errno.h>

#include "base/number.h"
#include "io/file.h"
#include "io/system.h"

/* A write within one sector happens whole or not at all, whether the process dies or the power. */
enum { SECTOR = 512, LEAST_PADDING = 4 * SECTOR };

struct rewrite {
    vtkp_step_filter keep; /* or NULL, for all */
    void *user;
    int64_t most_read;
    bool may_be_missing, is_padded;
    const char *new_step; /* its text, or NULL */
};

static void count_step(struct vtkp_step_index *index, double time)
{
    if (index->steps++ == 0 || vtkp_is_before(index->last_time, time))
        index->last_time = time;
}

static int put_step(const struct vtkp_step_index *index, const char *text, struct vtkp_sink *sink)
{
    const struct vtkp_index_format *format = index->format;
    VTKP_TRY(vtkp_sink_text(sink, index->steps > 0 ? format->separator : ""));
    VTKP_TRY(vtkp_sink_text(sink, format->step_start));
    VTKP_TRY(vtkp_sink_text(sink, text));
    return vtkp_sink_text(sink, format->step_end);
}

static int copy_steps(struct vtkp_step_index *index, struct vtkp_step_scanner *scanner,
                      const struct rewrite *how, struct vtkp_sink *sink)
{
    while (scanner->steps < how->most_read) {
        struct vtkp_listed_step step;
        VTKP_TRY(index->format->next_step(scanner, &step));
        if (!step.text)
            return VTKP_OK;
        if (how->keep && !how->keep(how->user, &step))
            continue;
        VTKP_TRY(put_step(index, step.text, sink));
        count_step(index, step.time);
        if (sink->waiting->size >= (size_t)16 * SECTOR) /* keeps memory flat */
            VTKP_TRY(vtkp_sink_flush(sink));
    }
    return VTKP_OK;
}

static int copy_old_steps(struct vtkp_step_index *index, const struct rewrite *how,
                          struct vtkp_sink *sink)
{
    struct vtkp_step_scanner scanner = { .file = vtkp_os_read_stream(index->path),
                                         .tag.allocator = index->allocator,
                                         .error = index->error };
    if (!scanner.file)
        return errno == ENOENT && how->may_be_missing
                   ? VTKP_OK
                   : VTKP_FAIL_SYSTEM(index->error, errno, "read the index");
    int status = copy_steps(index, &scanner, how, sink);
    (void)fclose(scanner.file);
    vtkp_buffer_free(&scanner.tag);
    return status;
}

/* Sets the positions in `index`, and the number of old steps. */
static int write_index(struct vtkp_step_index *index, const struct rewrite *how,
                       struct vtkp_sink *sink)
{
    char spaces[SECTOR];
    memset(spaces, ' ', sizeof spaces);
    VTKP_TRY(vtkp_sink_text(sink, index->format->header));
    index->steps = 0;
    if (how->most_read > 0)
        VTKP_TRY(copy_old_steps(index, how, sink));
    if (how->new_step)
        VTKP_TRY(put_step(index, how->new_step, sink));
    index->used = vtkp_sink_position(sink);
    while (how->is_padded && vtkp_sink_position(sink) < 2 * index->used + LEAST_PADDING) {
        VTKP_TRY(vtkp_sink_write(sink, spaces, sizeof spaces));
        VTKP_TRY(vtkp_sink_flush(sink));
    }
    index->padding_end = vtkp_sink_position(sink);
    VTKP_TRY(vtkp_sink_text(sink, index->format->footer));
    return vtkp_sink_flush(sink);
}

/* A target that passes its bytes on to a file. */
struct summing_target {
    struct vtkp_target file;
    int64_t size;
    uint64_t checksum;
};

static int sum_and_write(void *user, const void *bytes, int64_t size)
{
    struct summing_target *target = user;
    target->checksum += vtkp_index_checksum(bytes, (size_t)size, target->size);
    target->size += size;
    return target->file.write(target->file.user, bytes, size);
}

/* After a failure the file may or may not have changed, so the next step must not write into it. */
static void note_failure(struct vtkp_step_index *index)
{
    index->used = index->padding_end;
    vtkp_reread_index(&index->guard, index->path);
}

static int rewrite(struct vtkp_step_index *index, struct rewrite how, bool sync)
{
    struct vtkp_file file;
    VTKP_TRY(vtkp_file_begin(&file, index->path, 0, index->allocator, index->error));
    struct vtkp_buffer waiting = { .allocator = index->allocator };
    struct summing_target target = { vtkp_file_target(&file, false), 0, 0 };
    struct vtkp_sink sink = { .target = { sum_and_write, .user = &target },
                              .waiting = &waiting,
                              .error = index->error };
    struct vtkp_step_index rewritten = *index;
    int status = vtkp_file_finish(&file, write_index(&rewritten, &how, &sink), sync);
    vtkp_buffer_free(&waiting);
    if (status == VTKP_OK) {
        *index = rewritten;
        vtkp_note_index(&index->guard, index->path, target.checksum);
    } else {
        note_failure(index);
    }
    return status;
}

int vtkp_index_claim(struct vtkp_step_index *index, const char *path,
                     const struct vtkp_allocator *allocator, struct vtkp_error *error)
{
    *index = (struct vtkp_step_index){ vtkp_index_format_of(path), path, allocator, error,
                                       .guard.lock.path.allocator = allocator };
    return vtkp_claim_index(&index->guard, path, error);
}

void vtkp_index_free(struct vtkp_step_index *index)
{
    vtkp_free_lock(&index->guard.lock);
}

int vtkp_index_check(struct vtkp_step_index *index)
{
    return vtkp_check_index(&index->guard, index->path, index->used, index->padding_end,
                            index->error);
}

int vtkp_index_start(struct vtkp_step_index *index, vtkp_step_filter keep, void *user, bool sync)
{
    if (keep)
        index->format = vtkp_format_of_old_index(index->path);
    return rewrite(index,
                   (struct rewrite){ keep, user, keep ? INT64_MAX : 0, .may_be_missing = true,
                                     .is_padded = true },
                   sync);
}

int vtkp_index_trim(struct vtkp_step_index *index, bool sync)
{
    if (vtkp_is_parents_index(&index->guard))
        return VTKP_OK;
    VTKP_TRY(vtkp_index_check(index));
    return rewrite(index, (struct rewrite){ .most_read = index->steps }, sync);
}

/* `step` has the text with all that goes around it. */
static int place_step(struct vtkp_step_index *index, const struct vtkp_buffer *step,
                      struct rewrite otherwise, bool sync)
{
    int64_t size = (int64_t)step->size, position = index->used;
    if (position % SECTOR + size > SECTOR)
        position += SECTOR - position % SECTOR;
    if (size > SECTOR || position + size > index->padding_end)
        return rewrite(index, otherwise, sync);
    int status = vtkp_overwrite(index->path, step->bytes, step->size, position, sync, index->error);
    if (status == VTKP_OK && index->guard.is_watching)
        vtkp_note_index(&index->guard, index->path,
                        index->guard.checksum +
                            vtkp_index_checksum(step->bytes, step->size, position));
    if (status == VTKP_OK)
        index->used = position + size;
    else
        note_failure(index);
    return status;
}

static bool is_earlier(void *time, const struct vtkp_listed_step *step)
{
    return vtkp_is_before(step->time, *(double *)time);
}

static int add_step(struct vtkp_step_index *index, const char *text, double time, bool sync)
{
    struct rewrite how = { is_earlier, &time, index->steps, .is_padded = true, .new_step = text };
    VTKP_TRY(vtkp_index_check(index));
    if (index->steps > 0 && !vtkp_is_before(index->last_time, time))
        return rewrite(index, how, sync);
    struct vtkp_buffer step = { .allocator = index->allocator };
    int status =
        put_step(index, text, &(struct vtkp_sink){ .waiting = &step, .error = index->error });
    if (status == VTKP_OK)
        status = place_step(index, &step, how, sync);
    vtkp_buffer_free(&step);
    return status;
}

int vtkp_index_append(struct vtkp_step_index *index, const char *file, double time, bool sync)
{
    struct vtkp_buffer text = { .allocator = index->allocator };
    index->format->print_step(&text, file, time);
    vtkp_print(&text, "%s", "");
    int status = vtkp_buffer_status(&text, index->error);
    if (status == VTKP_OK)
        status = add_step(index, vtkp_text_of(&text), time, sync);
    if (status == VTKP_OK)
        count_step(index, time);
    vtkp_buffer_free(&text);
    return status;
}
