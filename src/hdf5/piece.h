/* A document as one piece of a VTKHDF file: its arrays in chunks, and a record of where they lie.
 */
#ifndef VTKP_HDF5_PIECE_H
#define VTKP_HDF5_PIECE_H

#include "block/consumer.h"
#include "write/shapes.h"

/* A record is this, and then for each entry a vtkp_array_record. All of it is words. */
struct vtkp_piece_record {
    int64_t extent[6];
    int64_t points, cells, ids;
};

struct vtkp_array_record {
    struct vtkp_shape shape;
    int64_t position;             /* Its chunks lie end to end from here. */
    int64_t split, rest_position; /* Unless `split` is 0, they go on there after so many bytes. */
    uint32_t sizes[];             /* It has one for each chunk, and is padded to a whole word. */
};

VTKP_INLINE size_t vtkp_array_record_size(const struct vtkp_shape *shape)
{
    return sizeof(struct vtkp_array_record) + (size_t)(shape->chunks + 1) / 2 * sizeof(int64_t);
}

struct vtkp_h5_piece {
    struct vtkp_document document;
    struct vtkp_buffer record;
};

/* Opens the document, and refuses what VTKHDF cannot hold. Free the piece whatever the status. */
int vtkp_open_h5_piece(struct vtkp_h5_piece *piece, vtkp_context *context, struct vtkp_call call,
                       const vtkp_dataset *dataset, const char *path);

/* Makes the record of a document that has been cut into chunks, for the writer to fill in. */
int vtkp_begin_h5_record(struct vtkp_h5_piece *piece);

/* Returns the consumer that writes a piece's chunks to the sink and notes their sizes. */
struct vtkp_consumer vtkp_chunk_writer(struct vtkp_sink *sink);

/* Completes the record of written entries, whose offsets count from `start`, and makes the report.
 */
int vtkp_record_h5_piece(struct vtkp_h5_piece *piece, int64_t start, const char *path);

/* Frees all but the document. */
void vtkp_free_h5_piece(struct vtkp_h5_piece *piece);

#endif
