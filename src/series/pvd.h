/* A .pvd file that is valid at every moment.
 *
 * It has white space to spare before its closing tags, and a new step is one small write into that.
 * When the room runs out, the file is replaced by a copy with twice the size, so the cost of a step
 * does not grow with their number. */
#ifndef VTKP_SERIES_PVD_H
#define VTKP_SERIES_PVD_H

#include "series/pvd_guard.h"
#include "series/pvd_scanner.h"

struct vtkp_pvd {
    const char *path;
    const struct vtkp_allocator *allocator;
    struct vtkp_error *error;
    int64_t used, room_end; /* positions in the file */
    int64_t steps; /* any beyond these in the file were reported as failed, and are dropped */
    struct vtkp_pvd_guard guard;
};

/* Becomes the only writer of the index, or fails before it has changed anything. The path is
 * borrowed. vtkp_pvd_free() must follow in either case. */
int vtkp_pvd_claim(struct vtkp_pvd *pvd, const char *path, const struct vtkp_allocator *allocator,
                   struct vtkp_error *error);
void vtkp_pvd_free(struct vtkp_pvd *pvd);

/* Fails if another writer has changed the index, and so may own the next step's file. Appending and
 * trimming check this themselves. */
int vtkp_pvd_check(struct vtkp_pvd *pvd);

/* Decides whether a step stays. */
typedef bool (*vtkp_step_filter)(void *user, const struct vtkp_pvd_step *step);

/* Replaces the file by one with the steps that `keep` passes. A NULL filter starts afresh. */
int vtkp_pvd_start(struct vtkp_pvd *pvd, vtkp_step_filter keep, void *user, bool sync);

int vtkp_pvd_append(struct vtkp_pvd *pvd, const char *file, double time, bool sync);

/* Removes the spare room. */
int vtkp_pvd_trim(struct vtkp_pvd *pvd, bool sync);

#endif
