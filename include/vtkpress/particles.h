/* Stores the velocities of particles as a mixture of Gaussians in each cell of a grid, and draws
 * particles from such mixtures. Link vtkpress::particles; see docs/particles.md.
 *
 * Threads: each call needs its context to itself, and only reads the datasets that it is given.
 * The options `threads` and `cpu` apply, and change no bit of the result. The progress
 * callback counts particles. Errors: the one that a dataset keeps; DATA; CANCELLED. */
#ifndef VTKPRESS_PARTICLES_H
#define VTKPRESS_PARTICLES_H

#include <vtkpress/vtkpress.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The largest value of `max_gaussians`. */
enum { VTKP_PARTICLES_MAX_GAUSSIANS = 16 };

/* Fits the mixtures. They are an unstructured grid that owns its memory, with a point for each
 * Gaussian. The caller destroys it.
 *   grid           an image, into whose cells the particles are sorted; its arrays are ignored
 *   positions      1 to 3 components, enough for the last axis along which the grid has cells
 *   velocities     1 to 3 components
 *   weights        one component; NULL means that each particle has weight 1
 *   max_gaussians  the most Gaussians in a cell; 0 means 8
 *   min_particles  a cell with fewer keeps its particles as they are, each as a point; 0 means 16
 * DATA names the first particle that is outside the grid, has a value that is not finite, or has a
 * negative weight. Errors: also UNSUPPORTED, for an image with a direction. */
VTKP_API int vtkp_particles_fit(vtkp_context *context, const vtkp_dataset *grid,
                                const vtkp_array *positions, const vtkp_array *velocities,
                                const vtkp_array *weights, int max_gaussians, int64_t min_particles,
                                vtkp_dataset **mixtures);

/* Fills the memory that the views describe with as many particles as they have tuples, cell after
 * cell. Each cell has the same mass, momentum and energy as before the fit. `mixtures` comes from a
 * fit, directly or through a file. The views are of floats, with the components that were fitted.
 * `weights` may be NULL if the particles were of equal weight and as many are drawn. After a
 * failure, the contents of the memory are undefined. */
VTKP_API int vtkp_particles_sample(vtkp_context *context, const vtkp_dataset *mixtures,
                                   int64_t seed, const vtkp_array *positions,
                                   const vtkp_array *velocities, const vtkp_array *weights);

enum vtkp_particles_fact {
    VTKP_PARTICLES_COUNT = 2001,     /* how many went into the fit */
    VTKP_PARTICLES_MIN_COUNT = 2002, /* the fewest that can be drawn: up to two for each cell */
    VTKP_PARTICLES_POSITION_COMPONENTS = 2003,
    VTKP_PARTICLES_VELOCITY_COMPONENTS = 2004
};

/* Gives a fact about mixtures, such as the sizes that a sample needs. After a failure the value is
 * 0. */
VTKP_API int vtkp_particles_query(vtkp_context *context, const vtkp_dataset *mixtures, int fact,
                                  int64_t *value);

#ifdef __cplusplus
}
#endif

#endif
