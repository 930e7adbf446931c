/* What it takes to share a file on Linux's NFS. Elsewhere, no file is said to be on NFS.
 *
 * The client widens a write to the whole page that it has cached, and so puts stale bytes over
 * those that another node has written. It refrains only while a range of the file is locked, or if
 * the descriptor was opened for synchronous writes. An `int` result is 0 or an errno value. */
#ifndef VTKP_IO_NFS_H
#define VTKP_IO_NFS_H

#include "base/bits.h"

/* It is also true if the system does not say. */
bool vtkp_may_be_on_nfs(int descriptor);

/* Waits for an exclusive lock. `size` must not be 0. */
int vtkp_lock_range(int descriptor, int64_t position, int64_t size);
void vtkp_unlock_range(int descriptor, int64_t position, int64_t size);

/* Opens an existing file so that each write reaches the server before it returns. */
int vtkp_open_synchronous(const char *path, int *descriptor);

#endif
