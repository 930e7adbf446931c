/* A document as one piece of a VTKHDF file: its arrays in chunks, and a record of where they lie.
 */
#ifndef VTKP_HDF5_PIECE_H
#define VTKP_HDF5_PIECE_H

#include "hdf5/chunks.h"
#include "write/document.h"

/* A record is this, and then for each entry a vtkp_array_record. All of it is words. */
struct vtkp_piece_record {
    int64_t extent[6];
    int64_t points, cells, ids;
};

struct vtkp_array_record {
    struct vtkp_shape shape;
    int64_t offset;
    uint32_t sizes[]; /* of its chunks, and a spare one if that fills a word */
};

VTKP_INLINE size_t vtkp_array_record_size(const struct vtkp_shape *shape)
{
    return sizeof(struct vtkp_array_record) + (size_t)(shape->chunks + 1) / 2 * sizeof(int64_t);
}

struct vtkp_h5_piece {
    struct vtkp_document document;
    struct vtkp_chunked *chunked; /* of each entry */
    struct vtkp_buffer record;
};

/* Lists the entries, and refuses what VTKHDF cannot hold. Free the piece whatever the status. */
int vtkp_list_h5_piece(struct vtkp_h5_piece *piece, vtkp_context *context,
                       const vtkp_dataset *dataset, const char *path);

/* After settling the entries. */
int vtkp_chunk_h5_piece(struct vtkp_h5_piece *piece);

/* After writing them: completes the record, and makes the context's report. */
int vtkp_record_h5_piece(struct vtkp_h5_piece *piece, const char *path);

/* All but the document. */
void vtkp_free_h5_piece(struct vtkp_h5_piece *piece);

/* The axes of an image's array in VTKHDF, slowest first. VTK wants none for a flat end. */
void vtkp_shape_of_image(const int64_t dims[3], int place, struct vtkp_shape *shape);

#endif
