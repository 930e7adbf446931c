/* A set of files, whatever their names. */
#ifndef VTKP_IO_FILE_SET_H
#define VTKP_IO_FILE_SET_H

#include "base/buffer.h"
#include "io/system.h"

/* Empty when all but the allocator is 0. */
struct vtkp_file_set {
    const struct vtkp_allocator *allocator;
    struct vtkp_identity *buckets;
    size_t count, capacity; /* a power of two */
};

bool vtkp_set_has(const struct vtkp_file_set *set, struct vtkp_identity file);
int vtkp_set_add(struct vtkp_file_set *set, struct vtkp_identity file, struct vtkp_error *error);
void vtkp_set_free(struct vtkp_file_set *set);

#endif
