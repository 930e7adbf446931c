/* Checks particles, and lists them cell by cell without moving them. */
#ifndef VTKP_PARTICLES_BINS_H
#define VTKP_PARTICLES_BINS_H

#include "particles/grid.h"

/* The list takes most of a fit's memory, so its indices are short. Five bytes can count more
 * particles than a process can hold. */
enum { VTKP_BYTES_PER_INDEX = 5 };

struct vtkp_bins {
    uint8_t *order; /* Within a cell, the particles keep the order in which they were given. */
    int64_t *ends;  /* For each cell, where its particles end in that list. */
    int64_t largest_cell;
    int64_t *memory;
};

/* Whatever the outcome, the bins must be freed. */
int vtkp_sort_into_bins(const struct vtkp_call *call, const struct vtkp_particle_grid *grid,
                        const struct vtkp_particle_views *particles, struct vtkp_bins *bins);
void vtkp_free_bins(const struct vtkp_call *call, struct vtkp_bins *bins);

VTKP_INLINE int64_t vtkp_bin_start(const struct vtkp_bins *bins, int64_t cell)
{
    return cell == 0 ? 0 : bins->ends[cell - 1];
}

VTKP_INLINE int64_t vtkp_bin_size(const struct vtkp_bins *bins, int64_t cell)
{
    return bins->ends[cell] - vtkp_bin_start(bins, cell);
}

VTKP_INLINE int64_t vtkp_binned_particle(const struct vtkp_bins *bins, int64_t place)
{
    return (int64_t)(vtkp_load64(bins->order + place * VTKP_BYTES_PER_INDEX) &
                     ((UINT64_C(1) << 8 * VTKP_BYTES_PER_INDEX) - 1));
}

#endif
