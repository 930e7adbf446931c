/* Writes one file's draft, node for node, with its arrays encoded as the options say. */
#ifndef VTKP_CONVERT_REWRITE_H
#define VTKP_CONVERT_REWRITE_H

#include "convert/transaction.h"
#include "read/reader.h"

struct vtkp_rewrite {
    vtkp_reader *reader;
    /* There is one for each part of an index, and NULL takes the part's file away. If the whole
     * list is NULL, all stay as they are. */
    const char *const *part_paths;
    bool is_unfinished; /* The index is written so that only a conversion can open it. */
    struct vtkp_transaction *transaction;
    int phase;
    /* Told the bytes of the file that each array took. A failure ends the rewrite. */
    int (*note_progress)(void *user, int64_t bytes);
    void *user;
};

/* Stages the new file in the transaction. */
int vtkp_rewrite_file(const struct vtkp_rewrite *rewrite, const char *path);

#endif
