/* The formats of an index of steps: how each is written, and how a restart reads it. */
#ifndef VTKP_SERIES_INDEX_FORMAT_H
#define VTKP_SERIES_INDEX_FORMAT_H

#include <stdio.h>

#include "base/buffer.h"

/* Goes through the steps of an index, with one in memory at a time. */
struct vtkp_step_scanner {
    FILE *file;
    struct vtkp_buffer tag; /* It holds the text of the latest step. */
    struct vtkp_error *error;
    bool is_latin1, has_collection, has_ended;
    int64_t steps;
};

/* The texts are as in the file, but in UTF-8, and last until the next step. */
struct vtkp_listed_step {
    const char *text; /* It is well-formed, and NULL after the last step. */
    const char *file;
    size_t file_length;
    double time;
};

struct vtkp_index_format {
    const char *extension;
    const char *header, *footer;
    const char *separator, *step_start, *step_end; /* A step's text goes between the last two. */
    void (*print_step)(struct vtkp_buffer *text, const char *file, double time);
    int (*next_step)(struct vtkp_step_scanner *scanner, struct vtkp_listed_step *step);
};

/* The extension decides. Any that is unknown gets a .pvd. */
const struct vtkp_index_format *vtkp_index_format_of(const char *path);

/* The format in which a restart goes on. Release 1.0 wrote XML even to a path that ends in .series,
 * and such an index stays XML. */
const struct vtkp_index_format *vtkp_format_of_old_index(const char *path);

#endif
