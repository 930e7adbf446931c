/* Writes one file's XML again, node for node, with its arrays encoded as the options say. */
#ifndef VTKP_CONVERT_REWRITE_H
#define VTKP_CONVERT_REWRITE_H

#include "read/reader.h"

struct vtkp_rewrite {
    const vtkp_reader *reader;
    const char *const *part_paths; /* one for each part of an index; NULL keeps them all */
    /* Told the bytes of the file that each array took. A failure ends the rewrite. */
    int (*note_progress)(void *user, int64_t bytes);
    void *user;
};

int vtkp_rewrite_file(const struct vtkp_rewrite *rewrite, const char *path);

#endif
