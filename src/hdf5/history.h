/* What the steps so far have left in a series: the latest arguments of each array and note. */
#ifndef VTKP_HDF5_HISTORY_H
#define VTKP_HDF5_HISTORY_H

#include "base/name_list.h"
#include "hdf5/script.h"

/* An empty history is all zeros, apart from its allocator. */
struct vtkp_h5_history {
    const struct vtkp_allocator *allocator;
    struct vtkp_name_list entries;
};

/* Records the arrays and notes of a step's script. After a failure the history must be cleared. */
int vtkp_remember(struct vtkp_h5_history *history, struct vtkp_script_cursor script,
                  struct vtkp_error *error);
void vtkp_clear_history(struct vtkp_h5_history *history);

/* Returns the latest arguments for the path. The cursor is bad if there are none, or if the history
 * is NULL. */
struct vtkp_script_cursor vtkp_recall(const struct vtkp_h5_history *history, const char *path);

/* Reads those arguments into a struct. If there are none, it fills in zeros and returns false. */
bool vtkp_recall_words(const struct vtkp_h5_history *history, const char *path, void *words,
                       size_t size);

#endif
