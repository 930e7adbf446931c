/* Flushes a file on a thread of its own while the file is still being written. The disk then works
 * during the compressing, and the final flush finds little left to do. */
#ifndef VTKP_IO_FLUSHER_H
#define VTKP_IO_FLUSHER_H

#include "base/thread.h"

/* All zeros is one that has not started. It must not be moved once it has. */
struct vtkp_flusher {
    bool has_started;
    int descriptor;
    vtkp_thread thread;
    struct vtkp_monitor monitor; /* It guards the rest. */
    bool is_wanted, is_stopping;
    int failure;
};

/* Asks for a flush and returns at once. Requests that come during a flush become one. If no thread
 * can be had, nothing happens. Returns the errno value of an earlier flush that failed, or 0. */
int vtkp_request_flush(struct vtkp_flusher *flusher, int descriptor);

/* Waits for a flush that is under way, and returns the errno value of any that failed. The system
 * reports a lost write only once, so a later flush of the file may succeed in spite of it. */
int vtkp_stop_flusher(struct vtkp_flusher *flusher);

#endif
