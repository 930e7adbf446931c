/* Writes HDF5 datasets whose chunks are compressed on vtkpress's threads. Any reader opens them,
 * but needs a plugin for the codecs delta and zfp. Link vtkpress::hdf5; see docs/hdf5.md.
 *
 * Threads and errors are as for vtkp_write(); a failure of HDF5 is VTKP_ERROR_IO. HDF5 is called
 * only on the calling thread, and unless it was built thread-safe, no other may be in it. Only
 * a series heeds the mode; otherwise the data is written on return. No HDF5 object stays open. */
#ifndef VTKPRESS_HDF5_H
#define VTKPRESS_HDF5_H

#include <hdf5.h>
#include <vtkpress/vtkpress.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes any dataset as a VTKHDF file, whole or not at all. */
VTKP_API int vtkp_hdf5_write(vtkp_context *context, const vtkp_dataset *dataset, const char *path);

/* These are vtkp_series_create() and vtkp_series_restart() for a series whose steps all go into one
 * VTKHDF file, by vtkp_series_write(). A mesh that stays the same, and a static array, are stored
 * once. All steps have the same blocks and arrays; see docs/series.md. */
VTKP_API int vtkp_hdf5_series_create(vtkp_context *context, const char *path, vtkp_series **series);
VTKP_API int vtkp_hdf5_series_restart(vtkp_context *context, const char *path, double time,
                                      vtkp_series **series);

/* Creates the dataset `name` in a file or group that one process has open, and leaves open.
 * After a failure it does not exist. Groups in the name must exist. `shape` lists 1 to 8 lengths,
 * the slowest axis first, with the components as the last if there are several. The context's
 * `store` and error bound apply to floats. */
VTKP_API int vtkp_hdf5_write_array(vtkp_context *context, hid_t location, const char *name,
                                   const vtkp_array *array, int axes, const int64_t *shape);

/* Lets the context's readers and vtkp_convert() take VTKHDF files; see docs/reading-vtkhdf.md.
 * Their steps, blocks and boxes of AMR are parts. */
VTKP_API int vtkp_hdf5_enable_reading(vtkp_context *context);

#ifdef __cplusplus
}
#endif

#endif
