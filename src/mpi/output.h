/* The files of one collective write, from its start until they are in place. */
#ifndef VTKP_MPI_OUTPUT_H
#define VTKP_MPI_OUTPUT_H

#include "dataset/dataset.h"
#include "mpi/shared_file.h"

/* The background may point into it, so it must stay where it is. */
struct vtkp_output {
    struct vtkp_task witness; /* learns whether the background has written this rank's piece */
    bool is_own_file;
    struct vtkp_error failure;   /* if it has not */
    struct vtkp_error unrelated; /* of another write on the context, met while finishing */
    struct vtkp_buffer path;     /* rank 0's, absolute */
    struct vtkp_buffer index;    /* its text, on rank 0; empty if there is none */
    struct vtkp_buffer folder;   /* of the pieces */
    struct vtkp_buffer piece_path;
    struct vtkp_shared_file file; /* that holds this rank's piece */
};

struct vtkp_output vtkp_new_output(vtkp_context *context);
void vtkp_free_output(struct vtkp_output *output);

struct vtkp_request {
    const vtkp_dataset *piece;
    const char *path;
    const double *time; /* overrides the piece's unless it is NULL */
    int mode;
};

/* Finish it whatever the status: at once, or after a success at the start of a later call. */
int vtkp_start_output(const struct vtkp_team *team, struct vtkp_output *output,
                      const struct vtkp_request *request);
int vtkp_finish_output(const struct vtkp_team *team, struct vtkp_output *output, int status);

#endif
