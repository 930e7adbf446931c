#ifndef VTKP_SERIES_SERIES_H
#define VTKP_SERIES_SERIES_H

#include "context/context.h"

/* A format that holds the values of its steps itself, as VTKHDF does. An add-on supplies it. */
struct vtkp_series_store {
    int (*write)(void *state, const vtkp_dataset *dataset, double time);
    /* It follows vtkp_wait(), frees the state, and returns the outcome after `status`. */
    int (*close)(void *state, int status);
};

/* Makes a series around an open store, which it closes if that fails. */
int vtkp_series_of_store(vtkp_context *context, const struct vtkp_series_store *store, void *state,
                         vtkp_series **series);

/* Every call that opens a series starts with this. It sets the series to NULL. */
int vtkp_check_opening(vtkp_context *context, vtkp_series **series);

/* The time is NULL for a series that is created. */
int vtkp_check_restart_time(const double *time, struct vtkp_error *error);

/* Fails unless a step may have this time. `last` is that of the latest step, or NULL. */
int vtkp_check_step_time(vtkp_context *context, const double *last, double time);

/* Checks that such a step may come next, and gives its path, which lasts until the next call. */
int vtkp_name_step(vtkp_series *series, const char *extension, double time, const char **path);

/* This is vtkp_series_add() in the mode of the given call. */
int vtkp_add_step(const struct vtkp_call *call, vtkp_series *series, const char *file, double time);

/* Fails if another writer has changed the index, and so may own the file that a step would replace.
 * It runs on the thread that lists the steps. */
int vtkp_check_sole_writer(vtkp_series *series, struct vtkp_error *error);

#endif
