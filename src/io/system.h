/* The operating system's files, as posix.c, linux.c and windows.c provide them. Paths are UTF-8,
 * and an `int` result is 0 or an errno value. */
#ifndef VTKP_IO_SYSTEM_H
#define VTKP_IO_SYSTEM_H

#include <stdio.h>

#include "base/bits.h"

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
    unsigned permissions;
};

/* ---- Paths. Symbolic links are followed, except by renaming and removing. ---- */

/* On failure the facts are all zeros. */
int vtkp_os_examine(const char *path, struct vtkp_file_facts *facts);
int vtkp_os_check_writable(const char *path);

/* Both give false if there is none. */
bool vtkp_os_link_target(const char *path, char target[VTKP_LONGEST_PATH]);
bool vtkp_os_working_folder(char folder[VTKP_LONGEST_PATH]);

/* Replaces `to` in one step. */
int vtkp_os_rename(const char *from, const char *to);
void vtkp_os_remove_file(const char *path);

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

/* A file that vanishes with the process until it is given a name. Few systems have them. */
bool vtkp_os_open_unnamed(const char *folder, int *descriptor);
int vtkp_os_give_name(int descriptor, const char *path);

int vtkp_os_examine_open(int descriptor, struct vtkp_file_facts *facts);
void vtkp_os_set_permissions(int descriptor, unsigned permissions);
bool vtkp_os_can_seek(int descriptor);

/* Both may move fewer bytes than `size`. A negative position appends, and no other position moves
 * the place where that goes on. */
int vtkp_os_read(int descriptor, void *bytes, size_t size, int64_t position, size_t *done);
int vtkp_os_write(int descriptor, const void *bytes, size_t size, int64_t position, size_t *done);

/* Has the system start reading a range, and returns at once. */
void vtkp_os_read_ahead(int descriptor, int64_t position, int64_t size);

/* Reserving disk space does not change a file's size; truncating gives it back. */
bool vtkp_os_gains_from_reserving(int descriptor);
bool vtkp_os_reserve(int descriptor, int64_t position, int64_t size);
int vtkp_os_truncate(int descriptor, int64_t size);

int vtkp_os_flush(int descriptor);
int vtkp_os_close(int descriptor);

/* For reading; NULL if it cannot be had. */
void *vtkp_os_map(FILE *file, size_t size);
void vtkp_os_unmap(void *bytes, size_t size);

/* Writing past this size would raise SIGXFSZ, which ends most programs. */
int64_t vtkp_os_size_limit(void);

#endif
