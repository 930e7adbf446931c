/* The cells of an image, and which of them holds a position. */
#ifndef VTKP_PARTICLES_GRID_H
#define VTKP_PARTICLES_GRID_H

#include "dataset/dataset.h"
#include "particles/columns.h"

struct vtkp_grid_axis {
    double origin, spacing;
    double first;  /* The image's first index. */
    int64_t cells; /* A flat axis has one, of size 0. */
    double size;
    double low, high; /* The bounds, widened by what rounding may do to a position on them. */
};

struct vtkp_particle_grid {
    struct vtkp_grid_axis along[3];
    int axes; /* Positions have so many components. */
    int64_t cells;
};

int vtkp_make_particle_grid(const vtkp_dataset *image, const struct vtkp_view *positions,
                            struct vtkp_particle_grid *grid, struct vtkp_error *error);

/* Finds the cells of up to VTKP_BATCH particles. Returns false if one may be out of bounds; it
 * then gets the nearest cell. */
bool vtkp_locate_particles(const struct vtkp_particle_grid *grid, const struct vtkp_view *positions,
                           int64_t first, int count, int64_t *cells);

void vtkp_cell_centre(const struct vtkp_particle_grid *grid, int64_t cell, double centre[3]);

#endif
