/* Whether the extents of structured pieces leave a gap, which VTK cannot read. */
#ifndef VTKP_DATASET_COVERAGE_H
#define VTKP_DATASET_COVERAGE_H

#include "base/error.h"
#include "base/memory.h"

VTKP_INLINE bool vtkp_is_empty_extent(const int64_t extent[6])
{
    return extent[1] < extent[0] || extent[3] < extent[2] || extent[5] < extent[4];
}

/* Widens `whole`, which may be empty, to hold the extent. */
void vtkp_enclose(int64_t whole[6], const int64_t extent[6]);

/* Sets `whole` to the box around all pieces, and fails unless they cover each of its cells. */
int vtkp_check_coverage(const int64_t *extents, int64_t count, int64_t whole[6],
                        const struct vtkp_allocator *allocator, struct vtkp_error *error);

/* Does the same, but takes one of `steps` for each look at a piece. If they fall below 0, it has
 * given up, and its result says nothing. */
int vtkp_check_coverage_within(int64_t *steps, const int64_t *extents, int64_t count,
                               int64_t whole[6], const struct vtkp_allocator *allocator,
                               struct vtkp_error *error);

/* Fails if two pieces with cells start at index 0, as all do whose first index was never set. */
int vtkp_check_placed(const int64_t *extents, int64_t count, const int64_t whole[6],
                      struct vtkp_error *error);

#endif
