/* What the schedules share while they put the arrays of all ranks into one file. */
#ifndef VTKP_MPI_LAYOUT_H
#define VTKP_MPI_LAYOUT_H

#include "block/consumer.h"
#include "mpi/shared_file.h"

/* Compressing may run this many arrays ahead, which bridges one that is slow to write. */
enum { VTKP_ARRAYS_AHEAD = 2 };

struct vtkp_shared_layout {
    const struct vtkp_group *group;
    const struct vtkp_contents *contents;
    struct vtkp_shared_file *file;
    int64_t start; /* Each entry's offset counts from this position in the file. */
    /* The consumer of the file's format writes to `sink`, which the schedule opens for it. */
    struct vtkp_consumer format;
    struct vtkp_sink sink;
    int64_t size; /* All ranks together have taken this much so far. */
};

/* Runs the queue for a schedule's consumer, and compresses ahead if the options allow it. */
int vtkp_run_schedule(struct vtkp_shared_layout *layout, const struct vtkp_contents *contents,
                      struct vtkp_consumer schedule);

/* Passes a block on to the format, which puts each array together in memory. `array` then has the
 * array's bytes so far, and after its last block they are final. */
int vtkp_assemble(struct vtkp_shared_layout *layout, struct vtkp_entry *entry,
                  const struct vtkp_block *block, const struct vtkp_buffer **array);

#endif
