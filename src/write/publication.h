/* Complete files that are put in place together, with their index, by one process or by many.
 *
 * Files that replace those of an older index cannot all be renamed at once. So each first gets a
 * second, hidden name, and the older index is replaced by one that lists those names. Only then do
 * the files and the final index take their places. A reader thus finds the old dataset or the new
 * one whenever the writer fails or is killed, and never a mixture. */
#ifndef VTKP_WRITE_PUBLICATION_H
#define VTKP_WRITE_PUBLICATION_H

#include "base/arena.h"
#include "io/file.h"
#include "xml/markup.h"

struct vtkp_publication {
    struct vtkp_buffer files;
    struct vtkp_arena paths;
};

VTKP_INLINE struct vtkp_publication vtkp_empty_publication(const struct vtkp_allocator *allocator)
{
    return (struct vtkp_publication){ .files.allocator = allocator, .paths.allocator = allocator };
}

/* Takes the place of vtkp_file_finish() for a file that was begun at `path`. */
int vtkp_add_to_publication(struct vtkp_publication *publication, struct vtkp_file *file,
                            const char *path, int status, bool sync);

/* The files of the index flow.pvtu lie in the folder flow, which must exist before they are begun.
 */
int vtkp_make_folder_of_index(const char *index, struct vtkp_error *error);

struct vtkp_publisher {
    const char *index_path;       /* It is NULL if the files have no index. */
    const struct vtkp_xml *index; /* One process has it. Its marks are at the names of the files. */
    /* If not NULL, this gives all processes the first failure, and the largest of their values. */
    int (*agree)(const void *state, int status, int64_t *value);
    const void *state;
};

/* Puts all in place if `status` is VTKP_OK, and discards all otherwise. Leaves the publication
 * empty, and returns the outcome. */
int vtkp_publish(const struct vtkp_call *call, struct vtkp_publication *publication,
                 const struct vtkp_publisher *publisher, int status);

/* Discards all without the other processes. */
void vtkp_drop_publication(struct vtkp_publication *publication);

#endif
