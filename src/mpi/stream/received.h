/* The bytes of one array at a consumer. Datasets share them with the stream, which keeps those of
 * static arrays for later steps, and fills the others again once no dataset has them. */
#ifndef VTKP_MPI_STREAM_RECEIVED_H
#define VTKP_MPI_STREAM_RECEIVED_H

#include "block/encoded.h"
#include "mpi/stream/records.h"

struct vtkp_received {
    struct vtkp_shared_values shared;
    struct vtkp_allocator allocator;
    struct vtkp_values_record record;
    bool is_static;
    struct vtkp_encoded encoded; /* It counts only if the record has a block size. */
    struct vtkp_buffer values;
    /* Datasets may be read and destroyed on any thread, so this guards the rest. */
    struct vtkp_monitor monitor;
    int64_t holders;
    struct vtkp_buffer blocks;  /* It tells where each starts, and whether it has been expanded. */
    struct vtkp_cache findings; /* It is the cache that the writers of an earlier step filled. */
};

/* Gives an array that is ready for its bytes, and that the caller holds. It reuses `spare`, unless
 * that is NULL, static or still held by a dataset. `block_sizes` need not be aligned. */
int vtkp_expect_array(const struct vtkp_call *call, const struct vtkp_array_record *record,
                      const struct vtkp_method *method, const uint8_t *block_sizes,
                      struct vtkp_received *spare, struct vtkp_received **received);

/* Returns how many sizes follow the record. */
int64_t vtkp_blocks_in(const struct vtkp_values_record *record);

/* Returns the buffer that the array's messages fill, up to its size. */
struct vtkp_buffer *vtkp_bytes_to_receive(struct vtkp_received *received);

/* Converts the byte order if need be. Call it once the messages have arrived. */
void vtkp_complete_array(struct vtkp_received *received);

void vtkp_hold_array(struct vtkp_received *received);
void vtkp_drop_array(struct vtkp_received *received);

/* Makes these the values of a dataset's array. Compressed blocks are expanded when they are first
 * read, unless `needs_memory` is set; then call vtkp_expand_array() before anything reads them. */
int vtkp_bind_array(struct vtkp_received *received, vtkp_dataset *dataset,
                    struct vtkp_named_array *array, bool needs_memory, struct vtkp_error *error);
int vtkp_expand_array(struct vtkp_received *received, struct vtkp_error *error);

#endif
