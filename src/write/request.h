/* A request to write an XML file: its text, its prepared arrays, and where it goes. */
#ifndef VTKP_WRITE_REQUEST_H
#define VTKP_WRITE_REQUEST_H

#include "block/report.h"
#include "io/file.h"
#include "xml/markup.h"

struct vtkp_write_destination {
    const char *path; /* If it is NULL, the file goes to the target. */
    struct vtkp_target target;
    /* If not NULL, the file is left here without being put in place. After a success,
     * vtkp_file_finish() must follow. */
    struct vtkp_file *staged;
    /* If not NULL, this is called just before the file is put in place, and a failure drops it. */
    int (*approve)(void *approver, struct vtkp_error *error);
    void *approver;
};

struct vtkp_write_request {
    struct vtkp_contents contents;
    struct vtkp_xml *xml; /* The text stops after the dataset's element. */
    struct vtkp_write_destination destination;
    struct vtkp_report *report;
};

int vtkp_run_request(const struct vtkp_call *call, const struct vtkp_write_request *request);

/* Writes the file to the given sink. The destination only names it in the report. */
int vtkp_write_to_sink(const struct vtkp_call *call, const struct vtkp_write_request *request,
                       struct vtkp_sink *sink);

#endif
