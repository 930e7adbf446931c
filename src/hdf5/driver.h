/* A file driver for an HDF5 file whose chunks are on the disk already.
 *
 * HDF5 has no call that lists a chunk at a given address. But it asks its file driver for the space
 * of each, and this driver answers with where the chunk lies, and then drops the write. All else
 * goes into memory: the few bytes that must start the file, and the rest after the chunks. */
#ifndef VTKP_HDF5_DRIVER_H
#define VTKP_HDF5_DRIVER_H

#include "hdf5/objects.h"

/* Chunks start here, which leaves space for the 800 bytes of the superblock and the root group. */
enum { VTKP_H5_HEAD = 2048 };

struct vtkp_h5_driver {
    uint8_t head[VTKP_H5_HEAD];
    struct vtkp_buffer tail;
    int64_t tail_position; /* where the chunks end */

    hid_t id, file;
    haddr_t end, next_chunk;
};

/* The caller has set the tail's allocator and position. `is_for_many` asks for the format of
 * HDF5 1.10, whose lists of chunks are far smaller. Close it whatever has failed. */
void vtkp_open_driver(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver, bool is_for_many);
void vtkp_close_driver(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver);

void vtkp_list_chunk(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver, hid_t dataset,
                     const struct vtkp_shape *shape, int64_t chunk, int64_t position, size_t size);

#endif
