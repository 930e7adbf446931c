/* Lets other back ends, such as VTKHDF and streams, stand behind the calls of vtkp_mpi_series. */
#ifndef VTKP_MPI_SERIES_H
#define VTKP_MPI_SERIES_H

#include "mpi/group.h"

/* A back end that takes the steps itself, instead of files that an index lists. */
struct vtkp_mpi_series_store {
    size_t state_size; /* The state starts as zeros. */
    int (*open)(const struct vtkp_group *group, void *state, const char *path,
                const double *restart_time);
    /* All ranks have the time of rank 0. */
    int (*write)(const struct vtkp_group *group, void *state, const vtkp_dataset *piece,
                 double time);
    int (*finish)(const struct vtkp_group *group, void *state);
    /* It is not collective, and follows vtkp_wait(). The state may never have been opened. */
    void (*free)(void *state);
    /* It may be NULL. All ranks call it if a write or the close fails before they form a group. */
    void (*abandon)(void *state);
};

/* Creates a series, or restarts it unless the time is NULL. Without a store, it has an index. */
int vtkp_open_mpi_series(vtkp_context *context, MPI_Comm comm, const char *path,
                         const double *restart_time, const struct vtkp_mpi_series_store *store,
                         vtkp_mpi_series **series);

/* Returns NULL unless the series has this store. */
void *vtkp_state_of_series(const vtkp_mpi_series *series,
                           const struct vtkp_mpi_series_store *store);

vtkp_context *vtkp_context_of_series(const vtkp_mpi_series *series);

#endif
