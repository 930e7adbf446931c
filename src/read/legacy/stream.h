/* The cells of a file before version 5: one stream of numbers, in which each cell has its size and
 * then its ids. Connectivity and offsets are taken from it range by range. */
#ifndef VTKP_READ_LEGACY_STREAM_H
#define VTKP_READ_LEGACY_STREAM_H

#include "read/legacy/file.h"

/* A cell, and the position in the stream at which it starts. Each earlier cell has one number that
 * is no id, so `position - cell` ids come before it. */
struct vtkp_cell_mark {
    int64_t position, cell;
};

struct vtkp_cell_stream {
    struct vtkp_legacy_array numbers;
    int64_t cells;
    int64_t usual_size; /* It is VTKP_UNKNOWN unless all cells have this size. */
    /* The first mark is at the start, and the last at the end. */
    const struct vtkp_cell_mark *marks;
    int64_t mark_count;
};

/* Goes through the stream's `numbers` once, and fills in its other members. */
int vtkp_mark_cells(const struct vtkp_call *call, struct vtkp_input_file *file,
                    struct vtkp_cell_stream *stream);

/* Opens an array that is encoded as the ids or the ends of cells. */
int vtkp_open_cell_stream(const struct vtkp_call *call, struct vtkp_legacy_source source,
                          struct vtkp_stored *stored);

#endif
