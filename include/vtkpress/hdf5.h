/* Writes HDF5 datasets whose chunks are compressed on vtkpress's threads. Any reader opens them,
 * but needs a plugin for the codecs delta and zfp. Link vtkpress::hdf5; see docs/hdf5.md.
 *
 * Threads and errors are as for vtkp_write(); a failure of HDF5 is VTKP_ERROR_IO. HDF5 is called
 * only on the calling thread, and unless it was built thread-safe, no other may be in it. In any
 * mode, the data is written on return, and nothing is kept. */
#ifndef VTKPRESS_HDF5_H
#define VTKPRESS_HDF5_H

#include <hdf5.h>
#include <vtkpress/vtkpress.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes an image or an unstructured grid as a VTKHDF file, whole or not at all. */
VTKP_API int vtkp_hdf5_write(vtkp_context *context, const vtkp_dataset *dataset, const char *path);

/* Creates the dataset `name` in a file or group that one process has open, and leaves open.
 * After a failure it does not exist. Groups in the name must exist. `shape` lists 1 to 8 lengths,
 * the slowest axis first, with the components as the last if there are several. The context's
 * `store` and error bound apply to floats. */
VTKP_API int vtkp_hdf5_write_array(vtkp_context *context, hid_t location, const char *name,
                                   const vtkp_array *array, int axes, const int64_t *shape);

#ifdef __cplusplus
}
#endif

#endif
