/* Copies between packed values and memory in which y or z runs faster than x. It goes tile by tile,
 * so that both sides use whole cache lines. See docs/layouts.md. */
#ifndef VTKP_ARRAY_TRANSPOSE_H
#define VTKP_ARRAY_TRANSPOSE_H

#include "array/view.h"

struct vtkp_transposition {
    vtkp_array array;        /* Its extents are those of the packed values. */
    int64_t low[3], high[3]; /* Only this box of them is copied, without the upper bounds. */
    int64_t offset;          /* It is added to the address of each value in the array. */
    /* The packed values may be Float32 for Float64, and have zeros as further components, but only
     * for gathering. */
    int type, components;
};

/* Packed values that follow each other. Threads may share them out, by taking a part each. */
struct vtkp_packed_range {
    uint8_t *bytes;
    int64_t first, count;
    int64_t part, parts;
};

/* Returns the number of consecutive tuples that must be copied together for memory to be used
 * well, or 0 if the array is better copied row by row. */
int64_t vtkp_tuples_to_transpose(const vtkp_array *array);

/* Describes all of an array. */
struct vtkp_transposition vtkp_transposition_of(const vtkp_array *array, int type, int components);

void vtkp_transpose_from(const struct vtkp_transposition *transposition,
                         struct vtkp_packed_range to);
void vtkp_transpose_into(const struct vtkp_transposition *transposition,
                         struct vtkp_packed_range from);

#endif
