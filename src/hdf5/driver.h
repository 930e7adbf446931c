/* A file driver for an HDF5 file whose chunks are on the disk already.
 *
 * HDF5 has no call that lists a chunk at a given address. But it asks its file driver for the space
 * of each, and this driver answers with where the chunk lies, and then drops the write. All else
 * goes into memory: the superblock that must start the file, what is new after the chunks, and what
 * has changed before them. So HDF5 never writes to the disk, and its caller chooses the order. */
#ifndef VTKP_HDF5_DRIVER_H
#define VTKP_HDF5_DRIVER_H

#include "hdf5/objects.h"
#include "io/input.h"

/* The first is the size of the superblock from HDF5 1.8 on. The second is where chunks start. */
enum { VTKP_H5_SUPERBLOCK = 48, VTKP_H5_HEAD = 2048 };

/* A change to metadata that is on the disk already. In the list of patches, its bytes follow it. */
struct vtkp_h5_patch {
    int64_t position, size;
};

struct vtkp_h5_driver {
    uint8_t superblock[VTKP_H5_SUPERBLOCK];
    struct vtkp_buffer tail;
    int64_t tail_position; /* The chunks end here, and new metadata starts. */
    /* To reopen metadata, set the superblock, the flag, and the file that has the rest. */
    bool is_reopened;
    const struct vtkp_input *input;
    struct vtkp_buffer patches;

    hid_t id, file;
    haddr_t end, next_chunk;
};

struct vtkp_h5_driver vtkp_new_driver(const struct vtkp_allocator *allocator,
                                      int64_t tail_position);
void vtkp_free_driver(struct vtkp_h5_driver *driver);

/* Opens an HDF5 file on the driver. `is_recent` asks for the format of HDF5 1.10. The driver must
 * be closed even after a failure. */
void vtkp_open_driver(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver, bool is_recent);
void vtkp_close_driver(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver);

/* Enters a chunk that already lies at `position` into the dataset's index, without writing it. */
void vtkp_list_chunk(struct vtkp_h5 *h5, struct vtkp_h5_driver *driver, hid_t dataset,
                     const struct vtkp_shape *shape, int64_t chunk, int64_t position, size_t size);

/* Gives the patch at `*at` with its bytes, and moves on. Returns NULL after the last. */
const uint8_t *vtkp_next_patch(const struct vtkp_h5_driver *driver, size_t *at,
                               struct vtkp_h5_patch *patch);

#endif
