/* The operating system's files, as posix*.c, linux*.c, darwin.c and windows.c provide them. Paths
 * are UTF-8, and an `int` result is 0 or an errno value. */
#ifndef VTKP_IO_SYSTEM_H
#define VTKP_IO_SYSTEM_H

#include <errno.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/memory.h"

enum {
    VTKP_LONGEST_PATH = 4096,
    /* Some systems refuse to read or write 2 GiB at once. */
    VTKP_LARGEST_TRANSFER = 1 << 30,
};

/* All zeros is no file. */
struct vtkp_identity {
    uint64_t device, inode;
};

VTKP_INLINE bool vtkp_is_same_file(struct vtkp_identity a, struct vtkp_identity b)
{
    return a.inode != 0 && a.inode == b.inode && a.device == b.device;
}

struct vtkp_file_facts {
    enum { VTKP_REGULAR_FILE, VTKP_FOLDER, VTKP_STREAM } kind;
    struct vtkp_identity identity;
    int64_t size, modified;
    unsigned permissions; /* without the set-id and sticky bits */
    uint32_t owner, group;
    int64_t names; /* the number of hard links */
};

/* Gives what `modified` would be for a file that changed now. */
int64_t vtkp_os_file_time(void);

VTKP_INLINE bool vtkp_is_disk_full(int number)
{
#ifdef EDQUOT
    if (number == EDQUOT)
        return true;
#endif
    return number == ENOSPC;
}

/* ---- Paths. Symbolic links are followed, except by renaming and removing. ---- */

/* On failure the facts are all zeros. */
int vtkp_os_examine(const char *path, struct vtkp_file_facts *facts);
int vtkp_os_check_writable(const char *path);

/* All three give false if there is none. A real path is absolute, and has no links or dots. */
bool vtkp_os_real_path(const char *path, char real[VTKP_LONGEST_PATH]);
bool vtkp_os_link_target(const char *path, char target[VTKP_LONGEST_PATH]);
bool vtkp_os_working_folder(char folder[VTKP_LONGEST_PATH]);

/* Replaces `to` in one step. */
int vtkp_os_rename(const char *from, const char *to);
void vtkp_os_remove_file(const char *path);

/* Gives a file a second name. EEXIST if that is taken. Not every file system can. */
int vtkp_os_hard_link(const char *from, const char *to);

int vtkp_os_make_folder(const char *path);
void vtkp_os_remove_empty_folder(const char *path);
int vtkp_os_flush_folder(const char *path);

/* Visits nothing if the folder cannot be read. */
void vtkp_os_list_folder(const char *path, void (*visit)(void *user, const char *name), void *user);

/* Sets errno if it gives NULL. */
FILE *vtkp_os_read_stream(const char *path);

/* ---- Open files ---- */

enum vtkp_opening {
    VTKP_TO_READ, /* without waiting for a FIFO's writer */
    VTKP_TO_UPDATE,
    VTKP_TO_TRUNCATE,
    VTKP_TO_CREATE /* EEXIST if it is there */
};

int vtkp_os_open(const char *path, enum vtkp_opening opening, int *descriptor);

/* Creates a file that is to replace the one at `model`. Until vtkp_os_copy_access() is called, it
 * is open to nobody to whom the model is closed. EEXIST if it is there. */
int vtkp_os_create_replacement(const char *path, const char *model, int *descriptor);

/* Gives such a file the model's owner, group, mode, ACL and extended attributes, as far as the
 * process may. What it cannot keep never leaves anybody with more access. */
int vtkp_os_copy_access(int descriptor, const char *model, const struct vtkp_file_facts *facts,
                        const struct vtkp_allocator *allocator);

/* A file that vanishes with the process until it is given a name. Few systems have them. */
bool vtkp_os_open_unnamed(const char *folder, bool is_replacement, int *descriptor);
int vtkp_os_give_name(int descriptor, const char *path);

int vtkp_os_examine_open(int descriptor, struct vtkp_file_facts *facts);
bool vtkp_os_can_seek(int descriptor);

/* Both may move fewer bytes than `size`. A negative position appends, and no other position moves
 * the place where that goes on. */
int vtkp_os_read(int descriptor, void *bytes, size_t size, int64_t position, size_t *done);
int vtkp_os_write(int descriptor, const void *bytes, size_t size, int64_t position, size_t *done);

/* Appends two runs of bytes with one call. It too may move fewer bytes than they have. */
int vtkp_os_append_two(int descriptor, const void *first, size_t first_size, const void *second,
                       size_t second_size, size_t *done);

/* Has the system start reading a range, and returns at once. */
void vtkp_os_read_ahead(int descriptor, int64_t position, int64_t size);

/* Reserving disk space does not change a file's size; truncating gives it back. */
bool vtkp_os_gains_from_reserving(int descriptor);
bool vtkp_os_reserve(int descriptor, int64_t position, int64_t size);
int vtkp_os_truncate(int descriptor, int64_t size);

int vtkp_os_flush(int descriptor);
/* The same, but it may leave out the file's times. Another thread may write meanwhile. */
int vtkp_os_flush_data(int descriptor);

int vtkp_os_close(int descriptor);

/* Maps a file for reading. Returns NULL if that fails. */
void *vtkp_os_map(FILE *file, size_t size);
void vtkp_os_unmap(void *bytes, size_t size);

/* Writing past this size would raise SIGXFSZ, which ends most programs. */
int64_t vtkp_os_size_limit(void);

/* ---- Lock files ---- */

struct vtkp_os_lock {
    int descriptor;
    void *mapping; /* if it is not NULL, it holds the lock in place of the descriptor */
    struct vtkp_identity file;
};

/* Creates the file, and holds it against all others until the process ends or starts another
 * program. EBUSY if another holds it, and ENOLCK if the file system has no locks. */
int vtkp_os_lock(const char *path, struct vtkp_os_lock *lock);

/* Also removes the file. */
void vtkp_os_unlock(const char *path, const struct vtkp_os_lock *lock);

#endif
