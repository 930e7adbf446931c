/* A disk that misbehaves at one chosen system call. The linker routes the calls through disk.c. */
#ifndef VTKP_TESTS_DISK_H
#define VTKP_TESTS_DISK_H

#include "scenes.h"

enum call { OPENING, WRITING, TRUNCATING, FLUSHING, LINKING, CLOSING, RENAMING, CALLS };

enum fault {
    FULL,            /* ENOSPC */
    SHORT_THEN_FULL, /* the next three strike only writes */
    SHORT,
    INTERRUPTED,
    KILL
};

extern struct disk {
    int calls_left; /* the fault comes when this reaches 0 */
    enum fault fault;
    bool lacks_unnamed_files, lacks_hard_links;
    int lock_error; /* what taking a lock fails with, or 0 */
    bool is_full;
    bool has_quota; /* FULL then gives EDQUOT */
    int faults[CALLS];
    int64_t bytes_written;
    int unaligned_appends; /* those that leave a file's size at no multiple of 64 KiB */
    int reserve_error;     /* what reserving space fails with, or 0 */
    /* Early flushes come on a thread of their own, so they stand outside the count of calls. */
    int early_flush_error;
    bool delays_early_flush; /* It returns only well after the write has ended. */
    _Atomic int early_flushes, early_flushes_under_way;
} disk;

int count_descriptors(void);

#endif
