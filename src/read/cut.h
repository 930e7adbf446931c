/* How the values that a box needs of a stored array are cut into tasks. */
#ifndef VTKP_READ_CUT_H
#define VTKP_READ_CUT_H

#include "read/placement.h"

enum {
    /* A task takes whole blocks up to about this size. That lets tiny blocks share one read, while
     * the expanded values are still in the L2 cache when they are converted. */
    VTKP_TASK_BYTES = 256 << 10,
    /* More threads than this get no more from a disk, and each takes a buffer. */
    VTKP_MOST_DIRECT_WORKERS = 8,
};

/* The sizes of a block and of the largest task, in values. A task takes successive blocks, all of
 * which the box needs. */
struct vtkp_cut {
    int64_t block, step;
};

/* Gives the bytes of an array that are loaded together, and which a task does not cut. */
int64_t vtkp_least_load(const struct vtkp_stored *stored);

/* Gives the number of blocks that a task takes. `work` counts the bytes that all threads share. The
 * codec may be NULL. */
int64_t vtkp_blocks_per_task(const struct vtkp_call *call, const struct vtkp_codec_info *codec,
                             int64_t block_size, int64_t work);

/* Tells whether so many bytes of the array would be read past the system's cache. */
bool vtkp_is_long_and_plain(const struct vtkp_stored *stored, int64_t size);

/* Chooses how a box is cut into tasks, and starts to read ahead. `values` is what vtkp_narrow()
 * gave for the box. */
struct vtkp_cut vtkp_plan_reading(const struct vtkp_call *call, struct vtkp_stored *stored,
                                  const struct vtkp_placement *box, struct vtkp_interval values,
                                  const struct vtkp_view *destination);

/* Returns the values of the next task, and moves the start of `values` past them. That start must
 * lie in the box, and does so again afterwards. A tuple has `width` values. */
struct vtkp_interval vtkp_take_task(struct vtkp_cut cut, const struct vtkp_placement *box,
                                    int64_t width, struct vtkp_interval *values);

#endif
