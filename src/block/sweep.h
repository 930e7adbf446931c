/* Runs work on the parts of many arrays through the pool, in a context's workspace. */
#ifndef VTKP_BLOCK_SWEEP_H
#define VTKP_BLOCK_SWEEP_H

#include "block/context.h"
#include "block/entry.h"
#include "parallel/pool.h"

struct vtkp_part_of_entry {
    const struct vtkp_contents *contents;
    struct vtkp_entry *entry;
    int64_t index;
    struct vtkp_slot *slot;
    void *state;
};

struct vtkp_sweep {
    int64_t (*count_parts)(const struct vtkp_entry *entry, void *state);
    /* On any thread, in the default arithmetic. It leaves a status in the slot. */
    void (*work)(const struct vtkp_part_of_entry *part, struct vtkp_worker *worker);
    /* In order and on the calling thread. May be NULL. */
    void (*collect)(const struct vtkp_part_of_entry *part);
    int64_t memory; /* that one part takes */
    void *state;
};

int vtkp_sweep(vtkp_context *context, const struct vtkp_contents *contents,
               const struct vtkp_sweep *sweep);

#endif
