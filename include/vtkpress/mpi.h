/* Writes the pieces of many MPI ranks as one dataset. Link vtkpress::mpi; see docs/mpi.md.
 *
 * Every call is collective, and gives each rank the same status and message. All ranks describe the
 * same point and cell arrays in the same order, and an empty piece gives them no tuples.
 *
 * A `piece` may also be a composite: any number of pieces, none included, or this rank's part of a
 * multiblock or of AMR. All ranks then have the same blocks or levels; see docs/composites.md.
 *
 * Ownership, threads and errors are as for the serial calls in vtkpress.h. A difference between the
 * ranks is VTKP_ERROR_ARGUMENT, a gap between pieces VTKP_ERROR_DATA, and a failure of MPI
 * VTKP_ERROR_IO. MPI is called only on the calling thread, so MPI_THREAD_FUNNELED is enough. */
#ifndef VTKPRESS_MPI_H
#define VTKPRESS_MPI_H

#include <mpi.h>
#include <vtkpress/vtkpress.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A path such as flow.vtu gets one shared file. One such as flow.pvtu gets an index, and as many
 * files in the folder flow/ as option `mpi-files` says; a .vtm or .vthb has such a folder too. The
 * files are in place on return, whatever option `mode` says. After a failure, older ones are
 * untouched. */
VTKP_API int vtkp_mpi_write(vtkp_context *context, MPI_Comm comm, const vtkp_dataset *piece,
                            const char *path);

/* A vtkp_series that all ranks write together. It borrows the communicator, so close it before
 * freeing that or ending MPI. */
typedef struct vtkp_mpi_series vtkp_mpi_series;

VTKP_API int vtkp_mpi_series_create(vtkp_context *context, MPI_Comm comm, const char *path,
                                    vtkp_mpi_series **series);
VTKP_API int vtkp_mpi_series_restart(vtkp_context *context, MPI_Comm comm, const char *path,
                                     double time, vtkp_mpi_series **series);

/* The time is rank 0's. Unless option `mode` is sync, the step is written in the background. The
 * next call on the series then lists it. If the step has failed, that call returns its error
 * instead, and does nothing more. */
VTKP_API int vtkp_mpi_series_write(vtkp_mpi_series *series, const vtkp_dataset *piece, double time);

/* Lists the last step, and frees the series whatever the status. Accepts NULL from all ranks. */
VTKP_API int vtkp_mpi_series_close(vtkp_mpi_series *series);

#ifdef __cplusplus
}
#endif

#endif
