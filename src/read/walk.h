/* A walk through all that an index lists, under one budget. A dataset that is listed again, such as
 * a wall at every step, is remembered, so that it costs little. The files must not change. */
#ifndef VTKP_READ_WALK_H
#define VTKP_READ_WALK_H

#include "read/reader.h"

struct vtkp_walk {
    struct vtkp_arena arena;
    struct vtkp_map files;
};

struct vtkp_walk vtkp_begin_walk(vtkp_reader *top);

/* Opens a part that has a file, like vtkp_reader_open_part(). If its `visits` is over 1, the walk
 * has met that dataset before, and gives this same reader for it from now on. */
int vtkp_walk_to_part(struct vtkp_walk *walk, vtkp_reader *index, int64_t part,
                      vtkp_reader **contents);

void vtkp_end_walk(struct vtkp_walk *walk);

#endif
