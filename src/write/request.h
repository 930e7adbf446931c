/* A request to write XML files: their texts, their prepared arrays, and where they go. */
#ifndef VTKP_WRITE_REQUEST_H
#define VTKP_WRITE_REQUEST_H

#include "block/report.h"
#include "write/publication.h"

struct vtkp_write_destination {
    const char *path; /* If it is NULL, the one file goes to the target or to memory. */
    struct vtkp_target target;
    struct vtkp_buffer *memory;
    /* If not NULL, the files are added to this, without being put in place. */
    struct vtkp_publication *publication;
    /* If not NULL, this is called just before the files are put in place, and a failure drops them.
     */
    int (*approve)(void *approver, struct vtkp_error *error);
    void *approver;
};

struct vtkp_requested_file {
    struct vtkp_xml xml; /* The text stops after the dataset's element. */
    const char *name;    /* It is relative to the destination's folder, or NULL for that path. */
    int64_t first_entry, entry_count;
};

struct vtkp_write_request {
    struct vtkp_contents contents; /* It has the entries of each file in turn. */
    struct vtkp_requested_file *files;
    int64_t file_count;
    const struct vtkp_xml *index; /* If not NULL, it goes to the destination's path. */
    struct vtkp_write_destination destination;
    struct vtkp_report *report;
};

/* The blocks of all files go through one queue, so many small files keep the threads busy too. */
int vtkp_run_request(const struct vtkp_call *call, const struct vtkp_write_request *request);

#endif
