/* The files of one collective write, from its start until they are in place. */
#ifndef VTKP_MPI_OUTPUT_H
#define VTKP_MPI_OUTPUT_H

#include "dataset/dataset.h"
#include "mpi/shared_file.h"
#include "write/publication.h"

/* The background may point into it, so it must stay where it is. It can be started many times. */
struct vtkp_output {
    /* This task follows those that write this rank's files, and notes the failure of any. */
    struct vtkp_task completion;
    struct vtkp_error failure;
    /* Waiting for those tasks may also reveal the failure of another write, which is kept here. */
    struct vtkp_error unrelated;

    struct vtkp_buffer path; /* It is rank 0's, made absolute. */
    bool has_index;
    struct vtkp_xml index; /* One rank has the text. */

    struct vtkp_publication own_files; /* They are complete, but not yet in place. */
    struct vtkp_buffer shared_files;   /* They keep their memory from step to step. */
};

struct vtkp_output vtkp_new_output(vtkp_context *context);

/* Also discards the files of a start that was never finished, whose tasks must have ended. */
void vtkp_free_output(struct vtkp_output *output);

struct vtkp_output_request {
    const vtkp_dataset *piece; /* It may be a composite. */
    const char *path;
    const double *time; /* It overrides the piece's unless it is NULL. */
    int mode;
};

/* Every start must be followed by a finish, whatever its status. After a failure that comes at
 * once, and after a success it may wait until the start of a later call. */
int vtkp_start_output(const struct vtkp_group *group, struct vtkp_output *output,
                      const struct vtkp_output_request *request);
int vtkp_finish_output(const struct vtkp_group *group, struct vtkp_output *output, int status);

#endif
