#include "series/guard.h"

#include <errno.h>

#include "base/process.h"
#include "io/input.h"
#include "series/leftovers.h"

enum {
    CHUNK = 4096,
    /* A step is at most a sector long, and skips less than one. */
    REACH_OF_A_STEP = 1024,
};

int vtkp_claim_index(struct vtkp_index_guard *guard, const char *path, struct vtkp_error *error)
{
    struct vtkp_file_facts facts;
    guard->process = vtkp_process_id();
    /* A device keeps no index, and any number of programs may write to it. */
    if (vtkp_os_examine(path, &facts) == 0 && facts.kind != VTKP_REGULAR_FILE)
        return VTKP_OK;
    VTKP_TRY(vtkp_prepare_lock(&guard->lock, path, error));
    int number = vtkp_take_lock(&guard->lock);
    /* If the disk is too full to create the lock file, there is none, and so no other writer. The
     * leftovers of an earlier one may be what fills the disk. */
    if (vtkp_is_disk_full(number)) {
        vtkp_clear_leftovers(path, INT64_MAX);
        number = vtkp_take_lock(&guard->lock);
    }
    if (number == EBUSY)
        return VTKP_FAIL(error, VTKP_ERROR_IO,
                         "another writer has this series open, in this or another process; it "
                         "must close the series or end first");
    guard->has_locks = number != ENOLCK;
    return vtkp_check_system(error, guard->has_locks ? number : 0, "create the lock file");
}

uint64_t vtkp_index_checksum(const uint8_t *bytes, size_t size, int64_t position)
{
    uint64_t sum = 0;
    /* Each step checks some of the padding, which is all spaces. */
    if (size > 0 && bytes[0] == ' ' && memcmp(bytes, bytes + 1, size - 1) == 0)
        return 0;
    for (size_t i = 0; i < size; i++) {
        uint64_t mixed = (((uint64_t)position + i) << 8 | bytes[i]) * 0x9E3779B97F4A7C15U;
        sum += bytes[i] == ' ' ? 0 : (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15U;
    }
    return sum;
}

static int read_checksum(const struct vtkp_input *index, int64_t first, int64_t end, uint64_t *sum,
                         struct vtkp_error *error)
{
    uint8_t chunk[CHUNK];
    for (*sum = 0; first < end; first += CHUNK) {
        size_t size = (size_t)VTKP_MIN(end - first, (int64_t)CHUNK);
        VTKP_TRY(vtkp_input_status(vtkp_read_input(index, first, size, chunk), error));
        *sum += vtkp_index_checksum(chunk, size, first);
    }
    return VTKP_OK;
}

void vtkp_note_index(struct vtkp_index_guard *guard, const char *path, uint64_t checksum)
{
    guard->checksum = checksum;
    guard->is_watching =
        vtkp_os_examine(path, &guard->facts) == 0 && guard->facts.kind == VTKP_REGULAR_FILE;
}

void vtkp_reread_index(struct vtkp_index_guard *guard, const char *path)
{
    struct vtkp_error ignored;
    struct vtkp_input index;
    uint64_t checksum;
    guard->is_watching = false;
    if (vtkp_open_input(&index, path, &ignored) == VTKP_OK &&
        read_checksum(&index, 0, index.size, &checksum, &ignored) == VTKP_OK)
        vtkp_note_index(guard, path, checksum);
    vtkp_close_input(&index);
}

/* A new time or identity alone proves nothing: users touch and copy files, and some file systems
 * keep neither steady. Nor does an old time, since clocks are coarse. So the contents decide. */
static int compare(struct vtkp_index_guard *guard, const struct vtkp_input *index, int64_t used,
                   int64_t padding_end, struct vtkp_error *error)
{
    bool has_new_time = index->modified != guard->facts.modified;
    bool is_new_file = index->identity.inode != guard->facts.identity.inode;
    /* Without a lock, even an equal copy shows that a second writer has started. */
    guard->is_displaced = index->size != guard->facts.size ||
                          (has_new_time && is_new_file && !vtkp_holds_lock(&guard->lock));
    if (guard->is_displaced)
        return VTKP_OK;
    uint64_t checksum;
    if (has_new_time || is_new_file) {
        VTKP_TRY(read_checksum(index, 0, index->size, &checksum, error));
        guard->is_displaced = checksum != guard->checksum;
    } else {
        VTKP_TRY(read_checksum(index, used, VTKP_MIN(used + REACH_OF_A_STEP, padding_end),
                               &checksum, error));
        guard->is_displaced = checksum != 0;
    }
    return VTKP_OK;
}

/* A forked child may carry on its parent's series, and gets the lock once the parent has ended. */
static void inherit_lock(struct vtkp_index_guard *guard)
{
    if (guard->has_locks && !vtkp_holds_lock(&guard->lock))
        (void)vtkp_take_lock(&guard->lock);
}

int vtkp_check_index(struct vtkp_index_guard *guard, const char *path, int64_t used,
                     int64_t padding_end, struct vtkp_error *error)
{
    if (guard->is_watching && !guard->is_displaced) {
        struct vtkp_input index;
        int status = vtkp_open_input(&index, path, error);
        if (status == VTKP_OK)
            status = compare(guard, &index, used, padding_end, error);
        vtkp_close_input(&index);
        VTKP_TRY(status);
    }
    if (guard->is_displaced)
        return VTKP_FAIL(error, VTKP_ERROR_IO,
                         "another writer has changed the index, so this one has stopped; a series "
                         "can have only one");
    inherit_lock(guard);
    guard->process = vtkp_process_id();
    return VTKP_OK;
}

bool vtkp_is_parents_index(struct vtkp_index_guard *guard)
{
    if (guard->process == vtkp_process_id())
        return false;
    inherit_lock(guard);
    return !vtkp_holds_lock(&guard->lock);
}
