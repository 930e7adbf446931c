/* Files that are put in place together, or not at all.
 *
 * Each is first written whole under a temporary name, and closed. They are then renamed in the
 * order in which they came. What a rename replaces is held by a hard link until the last one is
 * done, so that a failure can undo them all. A kill stops between two renames, and so the caller
 * chooses an order in which no such state misleads a reader. */
#ifndef VTKP_CONVERT_TRANSACTION_H
#define VTKP_CONVERT_TRANSACTION_H

#include "base/arena.h"
#include "io/file.h"

struct vtkp_transaction {
    struct vtkp_error *error;
    bool syncs;
    struct vtkp_arena names;
    struct vtkp_buffer changes, folders;
};

/* vtkp_end_transaction() must follow. */
struct vtkp_transaction vtkp_begin_transaction(const struct vtkp_allocator *allocator, bool syncs,
                                               struct vtkp_error *error);

/* Makes a folder unless it exists. If the transaction fails, a folder that it made is removed
 * again. The path is borrowed. */
int vtkp_stage_folder(struct vtkp_transaction *transaction, const char *path);

/* Takes the place of vtkp_file_finish(). If the transaction syncs, the renames of one phase reach
 * the disk before those of the next begin. */
int vtkp_stage_file(struct vtkp_transaction *transaction, struct vtkp_file *file, int status,
                    int phase);

/* Stages a file that holds just this text. A failure names the path. */
int vtkp_stage_text_file(struct vtkp_transaction *transaction, const char *path,
                         const struct vtkp_buffer *text, int phase);

/* Stages a hard link to the complete file `from`, unless the file system refuses it. The path must
 * be a real one, and is borrowed. */
int vtkp_stage_link(struct vtkp_transaction *transaction, const char *from, const char *path,
                    int phase, bool *is_staged);

/* Gives the temporary name of the latest file, which lasts as long as the transaction. */
const char *vtkp_last_staged(const struct vtkp_transaction *transaction);

/* Puts all in place if `status` is VTKP_OK, and discards all otherwise. Returns the outcome. */
int vtkp_end_transaction(struct vtkp_transaction *transaction, int status);

#endif
