/* Gets the arrays of all ranks into one file, whatever its format. docs/mpi.md has the schedules.
 */
#ifndef VTKP_MPI_SCHEDULE_H
#define VTKP_MPI_SCHEDULE_H

#include "mpi/shared_file.h"
#include "write/document.h"

struct vtkp_placing {
    const struct vtkp_team *team;
    struct vtkp_document *document;
    struct vtkp_shared_file *file;
    int64_t start; /* in the file; each entry's offset counts from here */
    int64_t size;  /* what all ranks have taken so far */
};

int vtkp_place_entries(struct vtkp_placing *placing);

/* Between the schedules' files. A lead of two arrays bridges one that is slow to write. */
enum { VTKP_USUAL_LEAD = 2 };
int vtkp_place_predicted(struct vtkp_placing *placing);
int vtkp_stream_for(const struct vtkp_placing *placing, const struct vtkp_contents *contents,
                    struct vtkp_listener listener, struct vtkp_sink *sink);

#endif
