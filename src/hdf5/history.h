/* What the steps so far have left in a series: the latest arguments of each array and note. */
#ifndef VTKP_HDF5_HISTORY_H
#define VTKP_HDF5_HISTORY_H

#include "base/name_list.h"
#include "hdf5/script.h"

/* With all but the allocator 0, it is that of a series without steps. */
struct vtkp_h5_history {
    const struct vtkp_allocator *allocator;
    struct vtkp_name_list memories;
};

/* After a failure the history must be cleared. */
int vtkp_remember(struct vtkp_h5_history *history, struct vtkp_script_cursor script,
                  struct vtkp_error *error);
void vtkp_clear_history(struct vtkp_h5_history *history);

/* The cursor is bad if nothing is known of the path, or the history is NULL. */
struct vtkp_script_cursor vtkp_recall(const struct vtkp_h5_history *history, const char *path);

/* Fills a struct of words, with zeros if it returns false. */
bool vtkp_recall_words(const struct vtkp_h5_history *history, const char *path, void *words,
                       size_t size);

#endif
