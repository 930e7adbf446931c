/* The files of one collective write, from its start until they are in place. */
#ifndef VTKP_MPI_OUTPUT_H
#define VTKP_MPI_OUTPUT_H

#include "dataset/dataset.h"
#include "mpi/shared_file.h"

/* The background may point into it, so it must stay where it is. */
struct vtkp_output {
    struct vtkp_task
        completion; /* It learns whether the background has written this rank's piece. */
    bool is_own_file;
    struct vtkp_error failure; /* It says why the background has not. */
    struct vtkp_error
        unrelated;            /* Another write's failure may be met while this one is finished. */
    struct vtkp_buffer path;  /* It is rank 0's, made absolute. */
    struct vtkp_buffer index; /* Rank 0 has the text here, if there is an index. */
    struct vtkp_buffer folder, piece_path;
    struct vtkp_shared_file file; /* It holds this rank's piece. */
};

struct vtkp_output vtkp_new_output(vtkp_context *context);
void vtkp_free_output(struct vtkp_output *output);

struct vtkp_output_request {
    const vtkp_dataset *piece;
    const char *path;
    const double *time; /* overrides the piece's unless it is NULL */
    int mode;
};

/* Finish it whatever the status: at once, or after a success at the start of a later call. */
int vtkp_start_output(const struct vtkp_group *group, struct vtkp_output *output,
                      const struct vtkp_output_request *request);
int vtkp_finish_output(const struct vtkp_group *group, struct vtkp_output *output, int status);

#endif
