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

/* Walks through the cells. Each gets a base, and the spare particles go by the cells' claims. A
 * copy goes on from where it was made. */
struct vtkp_quota {
    enum {
        VTKP_THIN_KEPT,   /* There is no room for all kept particles. */
        VTKP_THIN_FITTED, /* Those come back as they are, and the other cells get fewer. */
        VTKP_GROW_FITTED, /* They get more, in proportion. */
        VTKP_SPLIT_KEPT,  /* There is more room, and no other cell to take it. */
    } rule;
    int64_t spare, claims, remainder;
    struct vtkp_table_cell cell; /* This is the latest one, */
    int64_t first, count;        /* and these are its particles. */
};

/* `count` is at least the least, and 0 for an empty table. With as many as went into the table,
 * each cell gets as many as it had. */
struct vtkp_quota vtkp_start_quota(const struct vtkp_particle_totals *totals, int64_t count);

/* Moves on to the next cell, or returns false after the last. */
bool vtkp_next_quota(const struct vtkp_mixture_table *table, struct vtkp_quota *quota);

#endif
