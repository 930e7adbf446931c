/* A few buffers that the tasks of a job share. Each holds a band, which is a run of an array's
 * values that is too long for one task: some tasks fill it, and later ones drain it. The bands are
 * numbered in the order of their tasks, and a task waits only for earlier ones. */
#ifndef VTKP_PARALLEL_RING_H
#define VTKP_PARALLEL_RING_H

#include "parallel/call.h"

/* All zeros has no buffers. */
struct vtkp_ring {
    struct vtkp_ring_buffer *buffers;
    int64_t count, band_size;
    int workers;
};

/* Returns the size of a band that would best have `wanted` bytes of an array of `whole` bytes. */
int64_t vtkp_band_size(const struct vtkp_call *call, int64_t wanted, int64_t whole);

/* Takes enough buffers to keep the call's threads busy with tasks of that size, but not more than
 * there are bands. */
int vtkp_open_ring(const struct vtkp_call *call, int64_t band_size, int64_t task_size,
                   int64_t bands, struct vtkp_ring *ring);
void vtkp_close_ring(const struct vtkp_call *call, struct vtkp_ring *ring);

/* Returns the number of parts in which threads share the copying of a band with this many bytes. */
int64_t vtkp_band_parts(const struct vtkp_ring *ring, int64_t size);

/* Returns the band's buffer, once the band that had it before is drained. Only then may a task call
 * the other functions for it. */
uint8_t *vtkp_await_buffer(const struct vtkp_ring *ring, int64_t band);

/* Returns 0 to its first caller, 1 to the second, and so on. */
int64_t vtkp_claim_fill(const struct vtkp_ring *ring, int64_t band);

void vtkp_end_fill(const struct vtkp_ring *ring, int64_t band);
void vtkp_await_fills(const struct vtkp_ring *ring, int64_t band, int64_t fills);

/* The last of `drains` calls passes the buffer on. */
void vtkp_end_drain(const struct vtkp_ring *ring, int64_t band, int64_t drains);

#endif
