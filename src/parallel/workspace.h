/* The memory of workers and of blocks in flight. It stays from write to write, since touching fresh
 * pages would cost as much as filling them. */
#ifndef VTKP_PARALLEL_WORKSPACE_H
#define VTKP_PARALLEL_WORKSPACE_H

#include "array/rounding.h"
#include "base/buffer.h"
#include "codec/base64.h"
#include "codec/codec.h"

struct vtkp_worker {
    struct vtkp_compressor compressor;
    struct vtkp_expander expander;
    struct vtkp_buffer gathered, shuffled;
};

struct vtkp_slot {
    struct vtkp_buffer binary, text;
    int status;
    const char *refusal;  /* the codec's reason for that status, or NULL */
    const uint8_t *bytes; /* the block at its latest stage: in a buffer, or in the caller's array */
    size_t size;
    size_t binary_size; /* what the header lists */
    struct vtkp_carry carry;
    int64_t nanoseconds;
    int64_t modelled_time; /* as in a compressor */
    struct vtkp_range range;
};

/* All zeros is empty. */
struct vtkp_workspace {
    struct vtkp_worker *workers;
    struct vtkp_slot *slots;
    int worker_count, slot_count;
    struct vtkp_buffer sink_buffer;
};

/* Buffers are left empty, for the threads that use them to allocate. */
int vtkp_workspace_prepare(struct vtkp_workspace *workspace, int workers, int slots,
                           const struct vtkp_allocator *allocator, struct vtkp_error *error);

/* Frees the buffers that only a very large block needed. */
void vtkp_workspace_trim(struct vtkp_workspace *workspace);
void vtkp_trim_buffer(struct vtkp_buffer *buffer);

void vtkp_workspace_free(struct vtkp_workspace *workspace, const struct vtkp_allocator *allocator);

#endif
