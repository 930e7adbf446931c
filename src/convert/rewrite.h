/* Writes one file's draft, node for node, with its arrays encoded as the options say. */
#ifndef VTKP_CONVERT_REWRITE_H
#define VTKP_CONVERT_REWRITE_H

#include "convert/transaction.h"
#include "read/reader.h"

struct vtkp_rewrite {
    vtkp_reader *reader;
    /* It has the new path of each part of an index, or NULL to list the part without a file. If the
     * whole list is NULL, all paths stay as they are. */
    const char *const *part_paths;
    bool is_unfinished; /* The index is written so that only a conversion can open it. */
    struct vtkp_transaction *transaction;
    int phase;
    /* After each array, it is told how many bytes that took in the input. A failure ends the
     * rewrite. */
    int (*note_progress)(void *user, int64_t bytes);
    void *user;
};

/* Stages the new file in the transaction. */
int vtkp_rewrite_file(const struct vtkp_rewrite *rewrite, const char *path);

#endif
