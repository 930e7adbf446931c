/* Makes sure that an index has one writer.
 *
 * A lock keeps a second writer out. Not every file system has locks, and other programs ignore
 * them, so a writer also checks before each step that the index is as it left it. */
#ifndef VTKP_SERIES_GUARD_H
#define VTKP_SERIES_GUARD_H

#include "io/lock.h"

/* It starts as zeros, except for the allocator of the lock's path. */
struct vtkp_index_guard {
    struct vtkp_file_lock lock;
    long process;     /* the last that wrote the index */
    bool has_locks;   /* whether the file system has them */
    bool is_watching; /* whether the next two describe the index as this writer left it */
    struct vtkp_file_facts facts;
    uint64_t checksum;
    bool is_displaced; /* once another has changed the index, this writer never goes on */
};

/* Fails if the series has a writer. */
int vtkp_claim_index(struct vtkp_index_guard *guard, const char *path, struct vtkp_error *error);

/* Fails if another has changed the index. The next step would go into the spaces that lie between
 * the two positions. */
int vtkp_check_index(struct vtkp_index_guard *guard, const char *path, int64_t used,
                     int64_t padding_end, struct vtkp_error *error);

/* True in a forked child that has written nothing, while its parent still has the series. */
bool vtkp_is_parents_index(struct vtkp_index_guard *guard);

/* The checksum of a file is the sum of those of its parts, and that of spaces is 0. */
uint64_t vtkp_index_checksum(const uint8_t *bytes, size_t size, int64_t position);

/* One of these follows each attempt to change the index. After a failure its contents are unknown,
 * so they are read. */
void vtkp_note_index(struct vtkp_index_guard *guard, const char *path, uint64_t checksum);
void vtkp_reread_index(struct vtkp_index_guard *guard, const char *path);

#endif
