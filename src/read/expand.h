/* Has the pool read and expand the blocks that hold a range of a stored array. */
#ifndef VTKP_READ_EXPAND_H
#define VTKP_READ_EXPAND_H

#include "array/scatter.h"
#include "read/stored.h"

struct vtkp_progress {
    int64_t done, total; /* in bytes of the destination */
    int value_size;
};

struct vtkp_receiver {
    /* Either packed memory for the range, into which blocks expand where they can; */
    uint8_t *memory;
    /* or a function that gets them while they are in cache, on any thread and in any order. It
     * returns false if a value does not fit. */
    bool (*take)(const void *state, int64_t first, struct vtkp_values values);
    const void *state;
    struct vtkp_progress *progress; /* or NULL */
};

/* `first` and `count` are in units of vtkp_unit_type(), and lie within the array. */
int vtkp_expand(struct vtkp_stored *stored, int64_t first, int64_t count,
                const struct vtkp_receiver *receiver);

/* Replaces the buffer's contents by the whole array. */
int vtkp_expand_all(struct vtkp_stored *stored, struct vtkp_buffer *values);

/* A range of numbers of any type, which must be whole. */
int vtkp_expand_integers(struct vtkp_stored *stored, int64_t first, int64_t count,
                         int64_t *integers);

/* Fails unless the array has that many. */
int vtkp_need_values(const struct vtkp_stored *stored, int64_t count);

#endif
