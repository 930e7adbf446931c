/* Goes through the steps of a .pvd, one in memory at a time. A restart must work in a build without
 * an XML library, and this much of XML is all that it needs. The text of each step that it
 * gives is well-formed, so that it can be copied into a new index. */
#ifndef VTKP_SERIES_PVD_SCANNER_H
#define VTKP_SERIES_PVD_SCANNER_H

#include <stdio.h>

#include "base/buffer.h"

struct vtkp_pvd_scanner {
    FILE *file;
    struct vtkp_buffer tag;
    struct vtkp_error *error;
    bool is_latin1, has_collection, has_ended;
    int64_t steps;
};

/* The texts are as in the file, but in UTF-8, and last until the next step. */
struct vtkp_pvd_step {
    const char *attributes; /* NULL after the last step */
    const char *file;
    size_t file_length;
    double time;
};

int vtkp_next_step(struct vtkp_pvd_scanner *scanner, struct vtkp_pvd_step *step);

#endif
