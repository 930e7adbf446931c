#include "series/pvd.h"

#include <errno.h>

#include "base/xml.h"
#include "io/file.h"
#include "io/system.h"

/* A write within one sector happens whole or not at all, whether the process dies or the power. */
enum { SECTOR = 512, LEAST_ROOM = 4 * SECTOR };

struct rewrite {
    vtkp_step_filter keep; /* or NULL, for all */
    void *user;
    int64_t most_kept;
    bool may_be_missing, leaves_room;
    const struct vtkp_buffer *new_step; /* or NULL */
};

static int copy_steps(struct vtkp_pvd *pvd, struct vtkp_pvd_scanner *scanner,
                      const struct rewrite *how, struct vtkp_sink *sink)
{
    while (pvd->steps < how->most_kept) {
        struct vtkp_pvd_step step;
        VTKP_TRY(vtkp_next_step(scanner, &step));
        if (!step.attributes)
            return VTKP_OK;
        if (how->keep && !how->keep(how->user, &step))
            continue;
        pvd->steps++;
        VTKP_TRY(vtkp_sink_text(sink, "\n    <DataSet"));
        VTKP_TRY(vtkp_sink_text(sink, step.attributes));
        VTKP_TRY(vtkp_sink_text(sink, "/>"));
        if (sink->waiting->size >= (size_t)16 * SECTOR) /* keeps memory flat */
            VTKP_TRY(vtkp_sink_flush(sink));
    }
    return VTKP_OK;
}

static int copy_old_steps(struct vtkp_pvd *pvd, const struct rewrite *how, struct vtkp_sink *sink)
{
    struct vtkp_pvd_scanner scanner = { .file = vtkp_os_read_stream(pvd->path),
                                        .tag.allocator = pvd->allocator,
                                        .error = pvd->error };
    if (!scanner.file)
        return errno == ENOENT && how->may_be_missing
                   ? VTKP_OK
                   : VTKP_FAIL_SYSTEM(pvd->error, errno, "read the index");
    int status = copy_steps(pvd, &scanner, how, sink);
    (void)fclose(scanner.file);
    vtkp_buffer_free(&scanner.tag);
    return status;
}

/* Sets the positions in `pvd`, and the number of old steps. */
static int write_index(struct vtkp_pvd *pvd, const struct rewrite *how, struct vtkp_sink *sink)
{
    char spaces[SECTOR];
    memset(spaces, ' ', sizeof spaces);
    VTKP_TRY(vtkp_sink_text(sink,
                            VTKP_XML_DECLARATION "<VTKFile type=\"Collection\" version=\"1.0\" "
                                                 "byte_order=\"LittleEndian\">\n  <Collection>"));
    pvd->steps = 0;
    if (how->most_kept > 0)
        VTKP_TRY(copy_old_steps(pvd, how, sink));
    if (how->new_step)
        VTKP_TRY(vtkp_sink_write(sink, how->new_step->bytes, how->new_step->size));
    pvd->used = vtkp_sink_position(sink);
    while (how->leaves_room && vtkp_sink_position(sink) < 2 * pvd->used + LEAST_ROOM) {
        VTKP_TRY(vtkp_sink_write(sink, spaces, sizeof spaces));
        VTKP_TRY(vtkp_sink_flush(sink));
    }
    pvd->room_end = vtkp_sink_position(sink);
    VTKP_TRY(vtkp_sink_text(sink, "\n  </Collection>\n</VTKFile>\n"));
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
static void note_failure(struct vtkp_pvd *pvd)
{
    pvd->used = pvd->room_end;
    vtkp_reread_index(&pvd->guard, pvd->path);
}

static int rewrite(struct vtkp_pvd *pvd, struct rewrite how, bool sync)
{
    struct vtkp_file file;
    VTKP_TRY(vtkp_file_begin(&file, pvd->path, 0, pvd->allocator, pvd->error));
    struct vtkp_buffer waiting = { .allocator = pvd->allocator };
    struct summing_target target = { vtkp_file_target(&file, false), 0, 0 };
    struct vtkp_sink sink = { .target = { sum_and_write, .user = &target },
                              .waiting = &waiting,
                              .error = pvd->error };
    struct vtkp_pvd rewritten = *pvd;
    int status = vtkp_file_finish(&file, write_index(&rewritten, &how, &sink), sync);
    vtkp_buffer_free(&waiting);
    if (status == VTKP_OK) {
        *pvd = rewritten;
        vtkp_note_index(&pvd->guard, pvd->path, target.checksum);
    } else {
        note_failure(pvd);
    }
    return status;
}

int vtkp_pvd_claim(struct vtkp_pvd *pvd, const char *path, const struct vtkp_allocator *allocator,
                   struct vtkp_error *error)
{
    *pvd = (struct vtkp_pvd){ path, allocator, error, .guard.lock.path.allocator = allocator };
    return vtkp_claim_index(&pvd->guard, path, error);
}

void vtkp_pvd_free(struct vtkp_pvd *pvd)
{
    vtkp_free_lock(&pvd->guard.lock);
}

int vtkp_pvd_check(struct vtkp_pvd *pvd)
{
    return vtkp_check_index(&pvd->guard, pvd->path, pvd->used, pvd->room_end, pvd->error);
}

int vtkp_pvd_start(struct vtkp_pvd *pvd, vtkp_step_filter keep, void *user, bool sync)
{
    return rewrite(pvd,
                   (struct rewrite){ keep, user, keep ? INT64_MAX : 0, .may_be_missing = true,
                                     .leaves_room = true },
                   sync);
}

int vtkp_pvd_trim(struct vtkp_pvd *pvd, bool sync)
{
    if (vtkp_is_parents_index(&pvd->guard))
        return VTKP_OK;
    VTKP_TRY(vtkp_pvd_check(pvd));
    return rewrite(pvd, (struct rewrite){ .most_kept = pvd->steps }, sync);
}

static int place_step(struct vtkp_pvd *pvd, const struct vtkp_buffer *step, bool sync)
{
    VTKP_TRY(vtkp_pvd_check(pvd));
    int64_t size = (int64_t)step->size, position = pvd->used;
    if (position % SECTOR + size > SECTOR)
        position += SECTOR - position % SECTOR;
    if (size > SECTOR || position + size > pvd->room_end)
        return rewrite(
            pvd, (struct rewrite){ .most_kept = pvd->steps, .leaves_room = true, .new_step = step },
            sync);
    int status = vtkp_overwrite(pvd->path, step->bytes, step->size, position, sync, pvd->error);
    if (status == VTKP_OK && pvd->guard.is_watching)
        vtkp_note_index(&pvd->guard, pvd->path,
                        pvd->guard.checksum +
                            vtkp_index_checksum(step->bytes, step->size, position));
    if (status == VTKP_OK)
        pvd->used = position + size;
    else
        note_failure(pvd);
    return status;
}

int vtkp_pvd_append(struct vtkp_pvd *pvd, const char *file, double time, bool sync)
{
    struct vtkp_buffer step = { .allocator = pvd->allocator };
    vtkp_print(&step, "\n    <DataSet");
    vtkp_reals_attribute(&step, "timestep", &time, 1);
    vtkp_print(&step, " part=\"0\"");
    vtkp_text_attribute(&step, "file", file);
    vtkp_print(&step, "/>");
    int status = vtkp_buffer_status(&step, pvd->error);
    if (status == VTKP_OK)
        status = place_step(pvd, &step, sync);
    pvd->steps += status == VTKP_OK;
    vtkp_buffer_free(&step);
    return status;
}
