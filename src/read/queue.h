/* Lists the blocks that one destination needs, over all pieces, and expands them on all threads. */
#ifndef VTKP_READ_QUEUE_H
#define VTKP_READ_QUEUE_H

#include "parallel/ring.h"
#include "read/placement.h"

/* No more threads than this open files at once, as a process may have few descriptors to spare. */
enum { VTKP_MOST_OPENERS = 16 };

/* The caller sets the members down to `may_overlap`, and leaves the others zero. */
struct vtkp_queue {
    const struct vtkp_call *call;
    struct vtkp_destination destination;
    /* Opens the array of a piece, with at least the values that its box needs. */
    int (*open)(void *state, const struct vtkp_call *call, void *piece, struct vtkp_stored *stored);
    void *state;
    bool only_expands;   /* The destination has no memory, and the values are dropped. */
    bool opens_in_order; /* Otherwise `open` may run on any thread. */
    bool may_overlap;    /* Where boxes do overlap, the one that was added later wins. */

    struct vtkp_buffer transfers, tasks;
    struct vtkp_buffer tile_bytes; /* It holds what has been fetched for the tiles of this run. */
    bool is_prefaulted;
    struct vtkp_ring ring;
    struct vtkp_buffer bands;           /* It has a task for placing each band of this run. */
    int64_t band_count, unplaced_bands; /* The latest bands are not among the tasks yet. */
    int64_t open_arrays, held_bytes, most_workers, values_done;
};

/* Lists the blocks of one box, and runs the queue if it is full. The label, which may be NULL,
 * names the piece in a failure. */
int vtkp_queue_box(struct vtkp_queue *queue, struct vtkp_placement box, void *piece,
                   const char *label);

/* Runs what is left if `status` is VTKP_OK, and frees the queue. Returns the outcome. */
int vtkp_finish_queue(struct vtkp_queue *queue, int status);

/* Reads `count` values of one array from `first` on into packed memory of a numeric type. It takes
 * strings and bits as bytes. Like the next functions, it reports no progress. */
int vtkp_read_values(const struct vtkp_call *call, const struct vtkp_stored *stored, int64_t first,
                     int64_t count, int type, void *memory);

/* Like vtkp_read_values(), but in the array's own type, and for memory that is in the calling
 * thread's cache since it has just read it. */
int vtkp_refill_values(const struct vtkp_call *call, const struct vtkp_stored *stored,
                       int64_t first, int64_t count, void *memory);

/* Replaces the buffer's contents by the whole array. */
int vtkp_read_stored(const struct vtkp_call *call, const struct vtkp_stored *stored,
                     struct vtkp_buffer *values);

#endif
