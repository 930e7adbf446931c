/* Writes and reads VTKHDF, and writes single HDF5 datasets. The chunks are compressed on vtkpress's
 * threads. Any HDF5 reader opens them, but needs a plugin for the codecs delta and zfp. Link
 * vtkpress::hdf5; see docs/hdf5.md.
 *
 * Threads and errors are as for vtkp_write(); a failure of HDF5 is VTKP_ERROR_IO. HDF5 is called
 * only on the calling thread. Unless it was built thread-safe, no other thread may call it
 * meanwhile. Option `mode` applies only to a series; the other calls have written their data when
 * they return. Only a reader keeps HDF5 objects open between calls. */
#ifndef VTKPRESS_HDF5_H
#define VTKPRESS_HDF5_H

#include <hdf5.h>
#include <vtkpress/vtkpress.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes any dataset as a VTKHDF file, whole or not at all. It fails if a series has it open. */
VTKP_API int vtkp_hdf5_write(vtkp_context *context, const vtkp_dataset *dataset, const char *path);

/* These are vtkp_series_create() and vtkp_series_restart() for a series whose steps all go into one
 * VTKHDF file, by vtkp_series_write(). A mesh that stays the same, and a static array, are stored
 * once, except in AMR. All steps have the same blocks and arrays; see docs/series.md. */
VTKP_API int vtkp_hdf5_series_create(vtkp_context *context, const char *path, vtkp_series **series);
VTKP_API int vtkp_hdf5_series_restart(vtkp_context *context, const char *path, double time,
                                      vtkp_series **series);

/* Creates the dataset `name` in a file or group that one process has open, and leaves open.
 * After a failure it does not exist. Groups in the name must exist. `shape` lists 1 to 8 lengths,
 * the slowest axis first, with the components as the last if there are several. The context's
 * `store` and error bound apply to floats. */
VTKP_API int vtkp_hdf5_write_array(vtkp_context *context, hid_t location, const char *name,
                                   const vtkp_array *array, int axes, const int64_t *shape);

/* Lets the context's readers open VTKHDF files, and vtkp_convert() read and write them; see
 * docs/reading-vtkhdf.md. Their steps, blocks and boxes of AMR are parts. Without this call, an
 * HDF5 input is VTKP_ERROR_UNSUPPORTED. The calls above do not need it. */
VTKP_API int vtkp_hdf5_enable(vtkp_context *context);

#ifdef __cplusplus
}
#endif

#endif
