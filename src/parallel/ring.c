#include "parallel/ring.h"

#include <stdatomic.h>

#include "base/process.h"

enum {
    /* This holds a cache line's depth of slices of 1024 x 1024 values. */
    LARGEST_BAND = 64 << 20,
    /* A band may always be this large. Beyond it, fresh pages for more than a part of the array
     * would cost more than they save. */
    SMALL_BAND = 8 << 20,
    ARRAY_SHARE = 4,
    /* The ring takes at most this part of max-memory, and leaves the rest to the blocks. */
    MEMORY_SHARE = 4,
    /* With this many tasks for each worker in a band, waiting for its last one costs little. */
    MANY_TASKS = 16,
    /* A part takes a tenth of a millisecond, which is then the longest wait for another thread. */
    PART_SIZE = 128 << 10,
};

struct vtkp_ring_buffer {
    uint8_t *memory;
    _Atomic int64_t band, claims, fills, drains;
};

static int64_t memory_for_bands(const struct vtkp_call *call)
{
    return vtkp_option(call->options, VTKP_OPT_MAX_MEMORY) / MEMORY_SHARE;
}

int64_t vtkp_band_size(const struct vtkp_call *call, int64_t wanted, int64_t whole)
{
    int64_t most = VTKP_MIN(VTKP_MAX(whole / ARRAY_SHARE, SMALL_BAND), LARGEST_BAND);
    return VTKP_MIN(VTKP_MIN(wanted, whole), VTKP_MIN(most, memory_for_bands(call)));
}

int vtkp_open_ring(const struct vtkp_call *call, int64_t band_size, int64_t task_size,
                   int64_t bands, struct vtkp_ring *ring)
{
    const int workers = call->is_background ? call->threads : vtkp_team_size(call->threads);
    const int64_t tasks = band_size / task_size;
    int64_t count = workers <= 1 || tasks / workers >= MANY_TASKS ? 1 : 2 + workers / tasks;
    count = VTKP_MIN(VTKP_MIN(count, bands), memory_for_bands(call) / band_size);
    *ring = (struct vtkp_ring){ vtkp_allocate_zeros(call->allocator, count, sizeof *ring->buffers),
                                0, band_size, workers };
    for (; ring->buffers && ring->count < count; ring->count++) {
        struct vtkp_ring_buffer *buffer = &ring->buffers[ring->count];
        buffer->band = ring->count;
        buffer->memory = vtkp_allocate(call->allocator, (size_t)band_size + VTKP_CACHE_LINE);
        if (!buffer->memory)
            break;
    }
    if (ring->count == count)
        return VTKP_OK;
    vtkp_close_ring(call, ring);
    return VTKP_OUT_OF_MEMORY(call->error);
}

void vtkp_close_ring(const struct vtkp_call *call, struct vtkp_ring *ring)
{
    for (int64_t i = 0; i < ring->count; i++)
        vtkp_release(call->allocator, ring->buffers[i].memory);
    vtkp_release(call->allocator, ring->buffers);
    *ring = (struct vtkp_ring){ .count = 0 };
}

int64_t vtkp_band_parts(const struct vtkp_ring *ring, int64_t size)
{
    return ring->workers > 1 ? VTKP_MAX(size / PART_SIZE, 1) : 1;
}

static struct vtkp_ring_buffer *buffer_of(const struct vtkp_ring *ring, int64_t band)
{
    return &ring->buffers[band % ring->count];
}

static void await_count(_Atomic int64_t *counter, int64_t count)
{
    for (unsigned idle = 0; *counter < count;)
        vtkp_back_off(&idle);
}

uint8_t *vtkp_await_buffer(const struct vtkp_ring *ring, int64_t band)
{
    struct vtkp_ring_buffer *buffer = buffer_of(ring, band);
    await_count(&buffer->band, band);
    return vtkp_align_up(buffer->memory, VTKP_CACHE_LINE);
}

int64_t vtkp_claim_fill(const struct vtkp_ring *ring, int64_t band)
{
    return buffer_of(ring, band)->claims++;
}

void vtkp_end_fill(const struct vtkp_ring *ring, int64_t band)
{
    buffer_of(ring, band)->fills++;
}

void vtkp_await_fills(const struct vtkp_ring *ring, int64_t band, int64_t fills)
{
    await_count(&buffer_of(ring, band)->fills, fills);
}

void vtkp_end_drain(const struct vtkp_ring *ring, int64_t band, int64_t drains)
{
    struct vtkp_ring_buffer *buffer = buffer_of(ring, band);
    if (++buffer->drains < drains)
        return;
    buffer->claims = 0;
    buffer->fills = 0;
    buffer->drains = 0;
    buffer->band = band + ring->count;
}
