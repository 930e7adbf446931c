/* Reads and writes the values of views as doubles, in any order. */
#ifndef VTKP_PARTICLES_COLUMNS_H
#define VTKP_PARTICLES_COLUMNS_H

#include "array/view.h"
#include "parallel/call.h"

/* Weights that differ by less than this share are the same but for rounding. */
#define VTKP_SAME_WEIGHT 1e-13

/* A set of particles. Without weights, that view is all zeros. */
struct vtkp_particle_views {
    struct vtkp_view positions, velocities, weights;
    bool has_weights;
};

/* Checks that the arrays describe the same number of particles. Whatever the outcome, the views
 * must be closed. */
int vtkp_open_particle_views(const struct vtkp_call *call, const vtkp_array *positions,
                             const vtkp_array *velocities, const vtkp_array *weights,
                             struct vtkp_particle_views *views);
void vtkp_close_particle_views(const struct vtkp_call *call, struct vtkp_particle_views *views);

/* Gives a computed view memory of its own, since the functions below need addresses. */
int vtkp_make_addressable(const struct vtkp_call *call, struct vtkp_view *view);

double vtkp_value_at(const struct vtkp_view *view, int64_t tuple, int component);

/* These two take one component of consecutive tuples. Only floats can be stored. */
void vtkp_load_column(const struct vtkp_view *view, int component, int64_t first, int count,
                      double *to);
void vtkp_store_column(const struct vtkp_view *view, int component, int64_t first, int count,
                       const double *from);

void vtkp_gather_column(const struct vtkp_view *view, int component, const int64_t *tuples,
                        int count, double *to);

/* Asks for all components of tuples that are about to be gathered, so that the misses overlap. */
void vtkp_prefetch_tuples(const struct vtkp_view *view, const int64_t *tuples, int count);

/* The distance from 1 to the next number of the view's type, or to the next double. */
double vtkp_epsilon_of(const struct vtkp_view *view);

#endif
