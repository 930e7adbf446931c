/* Decides how many of the particles to be drawn each cell gets. */
#ifndef VTKP_PARTICLES_QUOTA_H
#define VTKP_PARTICLES_QUOTA_H

#include "particles/table.h"

/* The particles that went into a table. */
struct vtkp_particle_totals {
    int64_t all, kept;
    /* A cell needs two particles to have both its momentum and its energy, unless it had one. */
    int64_t least, least_of_kept;
};

int vtkp_total_particles(const struct vtkp_mixture_table *table,
                         struct vtkp_particle_totals *totals, struct vtkp_error *error);

/* A cursor over the cells. Each cell gets a base number of particles, and the spare ones are shared
 * in proportion to the cells' claims. A copy of the cursor continues from the same cell. */
struct vtkp_quota {
    enum {
        VTKP_THIN_KEPT,   /* The count is too small for all kept particles. */
        VTKP_THIN_FITTED, /* Kept particles return unchanged, and fitted cells get fewer. */
        VTKP_GROW_FITTED, /* Fitted cells get more particles, in proportion. */
        VTKP_SPLIT_KEPT,  /* The count is larger and no cell is fitted, so kept ones split. */
    } rule;
    int64_t spare, claims, remainder;
    struct vtkp_table_cell cell; /* It is the current cell. */
    int64_t first, count;        /* They are the range of its new particles. */
};

/* Starts before the first cell. `count` must be at least `totals->least`, and 0 for an empty table.
 * If it equals `totals->all`, each cell gets as many particles as it had. */
struct vtkp_quota vtkp_start_quota(const struct vtkp_particle_totals *totals, int64_t count);

/* Moves on to the next cell, or returns false after the last. */
bool vtkp_next_quota(const struct vtkp_mixture_table *table, struct vtkp_quota *quota);

#endif
