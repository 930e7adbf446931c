/* Where a path leads. Two paths have the same location if replacing the file at one changes what
 * the other reads. That holds for symbolic links and bind mounts, but not for hard links. */
#ifndef VTKP_CONVERT_LOCATION_H
#define VTKP_CONVERT_LOCATION_H

#include "io/path.h"

#define VTKP_IDENTITY_FORMAT "%" PRIx64 ":%" PRIx64

/* An empty location is all zeros but for the allocators of its buffers. It can be filled many
 * times. */
struct vtkp_location {
    struct vtkp_buffer real, key; /* The key is the same text for the same location. */
    struct vtkp_file_facts facts;
    bool exists;
};

int vtkp_locate(const char *path, struct vtkp_location *location, struct vtkp_error *error);

/* Extends the key by the folder of `path`. An index that is linked into another folder lists the
 * files of that folder, and so is another index. */
int vtkp_add_base_to_key(const char *path, struct vtkp_location *location,
                         struct vtkp_error *error);

void vtkp_free_location(struct vtkp_location *location);

#endif
