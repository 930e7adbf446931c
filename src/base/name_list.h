/* Items in the order in which they were added. Finding one by its name or position, and removing
 * one, take at most logarithmic time. */
#ifndef VTKP_BASE_NAME_LIST_H
#define VTKP_BASE_NAME_LIST_H

#include "base/error.h"
#include "base/memory.h"

/* All zeros is an empty list. A removed item leaves a hole until the list next has to grow. */
struct vtkp_name_list {
    struct vtkp_name_cell *cells;
    size_t count, used, capacity; /* `used` includes the holes; the capacity is a power of two */
};

/* The name must last as long as the item is in the list. Returns false if memory runs out. */
bool vtkp_name_list_add(struct vtkp_name_list *list, const char *name, void *item,
                        const struct vtkp_allocator *allocator);

/* Returns an item of that name, or NULL. */
void *vtkp_name_list_find(const struct vtkp_name_list *list, const char *name);
void *vtkp_name_list_at(const struct vtkp_name_list *list, size_t position);

/* Removes the item that vtkp_name_list_find() gives, which must exist. */
void vtkp_name_list_remove(struct vtkp_name_list *list, const char *name);

/* Leaves the items to the caller. */
void vtkp_name_list_free(struct vtkp_name_list *list, const struct vtkp_allocator *allocator);

#endif
