/* The tasks that take a box of a piece to the destination. The queue lists them. */
#ifndef VTKP_READ_TRANSFER_H
#define VTKP_READ_TRANSFER_H

#include <stdatomic.h>

#include "parallel/ring.h"
#include "read/placement.h"

/* The system is asked for the data this many expanded bytes before a task needs it. */
enum { VTKP_READ_AHEAD = 32 << 20 };

/* One box on its way to the destination. */
struct vtkp_read_transfer {
    struct vtkp_placement box, given; /* The second is not narrowed. */
    void *piece;
    const char *label;
    bool is_open; /* Otherwise it is one small task, which opens and closes the array itself. */
    bool is_tile; /* It is one task too, but has its bytes in the queue. */
    struct vtkp_stored stored;
    struct vtkp_transposed_placement transposed; /* It is set once the array is open. */
    _Atomic int64_t unplaced_tasks;
    _Atomic bool has_failed;
};

enum vtkp_read_step {
    VTKP_EXPAND_AND_PLACE,
    VTKP_FILL_BAND,  /* Expands values into their band. */
    VTKP_PLACE_BAND, /* Transposes a part of a whole band into the destination. */
};

struct vtkp_read_task {
    enum vtkp_read_step step;
    int64_t transfer;
    struct vtkp_interval values;
    int64_t band, first_of_band; /* The band's number in the ring, and its first value. */
    int64_t fills, part, parts;  /* These are for placing it. */
};

/* What a task works with. */
struct vtkp_route {
    const struct vtkp_destination *destination; /* It is NULL if the values are dropped. */
    const struct vtkp_ring *ring;
    struct vtkp_read_transfer *transfer;
    const struct vtkp_read_transfer *earlier; /* If not NULL, it must be placed first. */
};

/* Runs a task, for which the default floating-point mode must be set. If `status` is a failure, the
 * task does no work, but still releases the tasks that wait for it. */
int vtkp_run_read_task(const struct vtkp_call *call, const struct vtkp_route *route,
                       const struct vtkp_read_task *task, int status);

#endif
