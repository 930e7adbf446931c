/* An HDF5 file whose chunks are on the disk already.
 *
 * HDF5 has no call that lists a chunk at a given address. But it asks its file driver for the space
 * of each, and this driver answers with where the chunk lies, and then drops the write. All else
 * goes into memory: the few bytes that must start the file, and the rest after the chunks. */
#ifndef VTKP_HDF5_IMAGE_H
#define VTKP_HDF5_IMAGE_H

#include "hdf5/objects.h"

/* For the superblock and the root group, which take 800 bytes. Chunks start here. */
enum { VTKP_H5_HEAD = 2048 };

struct vtkp_h5_image {
    uint8_t head[VTKP_H5_HEAD];
    struct vtkp_buffer tail;
    int64_t tail_position; /* where the chunks end */

    hid_t driver, file;
    haddr_t end, next_chunk;
};

/* Takes the tail's allocator and position. `is_for_many` asks for the format of HDF5 1.10, whose
 * lists of chunks are far smaller. Close it whatever has failed. */
void vtkp_open_image(struct vtkp_h5 *h5, struct vtkp_h5_image *image, bool is_for_many);
void vtkp_close_image(struct vtkp_h5 *h5, struct vtkp_h5_image *image);

void vtkp_list_chunk(struct vtkp_h5 *h5, struct vtkp_h5_image *image, hid_t dataset,
                     const struct vtkp_shape *shape, int64_t chunk, int64_t position, size_t size);

#endif
