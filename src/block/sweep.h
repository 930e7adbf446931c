/* Runs work on the parts of all arrays of a file as one job of the pool. */
#ifndef VTKP_BLOCK_SWEEP_H
#define VTKP_BLOCK_SWEEP_H

#include "block/entry.h"

struct vtkp_sweep_part {
    const struct vtkp_contents *contents;
    struct vtkp_entry *entry;
    int64_t index; /* It counts the parts of this entry. */
    struct vtkp_slot *slot;
    void *state;
    struct vtkp_error *error; /* Only `work` has it, for its sources to say why they fail. */
};

struct vtkp_sweep {
    int64_t (*count_parts)(const struct vtkp_entry *entry, void *state);
    /* It runs on any thread, in the default arithmetic, and sets the slot's status if it fails. */
    void (*work)(const struct vtkp_sweep_part *part, struct vtkp_worker *worker);
    /* The rest may be NULL. `collect` runs on the calling thread, in the stored order. */
    int (*collect)(const struct vtkp_sweep_part *part);
    void *state;
    void (*link)(const struct vtkp_sweep_part *part); /* Both are the stages of a vtkp_job. */
    void (*finish)(const struct vtkp_sweep_part *part);
    int64_t per_worker, per_slot; /* The bytes that each takes. */
    int64_t shared;               /* The bytes that the sweep has taken besides. */
    int64_t tasks_ahead;          /* How many parts may be worked on while `collect` waits. */
};

int vtkp_sweep(const struct vtkp_call *call, const struct vtkp_contents *contents,
               const struct vtkp_sweep *sweep);

#endif
