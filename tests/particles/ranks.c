/* Each rank fits its own particles, and the pieces go into one file. The last rank has none. */
#include "ranks.h"
#include "plasma.h"

#if VTKP_HAVE_HDF5
#include <vtkpress/mpi_hdf5.h>
#endif

/* The grid of 24 cells is cut into slabs, or else all ranks have particles in all cells. */
static vtkp_dataset *fit_own_piece(const struct plasma *all, bool has_slabs)
{
    const int cells = has_slabs ? 24 / (ranks - 1) : 24;
    struct plasma own = empty_plasma(DIMS(cells, 0, 0), all->velocity_axes, all->count);
    for (int64_t i = 0; i < all->count; i++)
        if (rank == (has_slabs ? (int)all->particles[i].x[0] / cells : i % (ranks - 1)))
            own.particles[own.count++] = all->particles[i];
    const struct views views = views_of(&own);
    vtkp_dataset *grid = grid_of(&own), *piece;
    ASSERT_OK(vtkp_set_first_index(grid, DIMS(has_slabs ? rank * cells : 0, 0, 0)));
    ASSERT_OK(vtkp_particles_fit(context, grid, &views.positions, &views.velocities, &views.weights,
                                 0, 0, &piece));
    return owned(piece);
}

static void assert_restarts(const struct plasma *all, bool has_slabs, const char *path)
{
    const vtkp_dataset *joined = loaded(path, -1);
    assert_round_trips(all, joined);
    if (has_slabs) {
        const struct plasma serial = sampled(fitted(all), all, all->count, 1);
        const struct plasma drawn = sampled(joined, all, all->count, 1);
        assert_same_particles(&serial, &drawn);
    }
    MPI_Barrier(WORLD);
}

TEST(pieces_join_into_one_set_of_mixtures)
{
    const struct plasma all = varied_plasma(1, 3, 4000);
    ASSERT_OK(vtkp_set_options(context, "rel-error=0.01 store=f32"));
    for (int has_slabs = 0; has_slabs < 2; has_slabs++) {
        const vtkp_dataset *piece = fit_own_piece(&all, has_slabs);
        ASSERT_OK(vtkp_mpi_write(context, WORLD, piece, "a.vtu"));
        assert_restarts(&all, has_slabs, "a.vtu");
#if VTKP_HAVE_HDF5
        ASSERT_OK(vtkp_hdf5_enable(context));
        ASSERT_OK(vtkp_mpi_hdf5_write(context, WORLD, piece, "a.vtkhdf"));
        assert_restarts(&all, has_slabs, "a.vtkhdf");
#endif
    }
}

TEST(a_rank_restarts_from_its_own_piece)
{
    const struct plasma all = varied_plasma(1, 2, 4000);
    const vtkp_dataset *piece = fit_own_piece(&all, true);
    const int64_t count = fact_of(piece, VTKP_PARTICLES_COUNT);
    ASSERT_OK(vtkp_mpi_write(context, WORLD, piece, "a.vtu"));
    if (count > 0) {
        const struct plasma direct = sampled(piece, &all, count, 1);
        const struct plasma drawn = sampled(loaded("a.vtu", rank), &all, count, 1);
        assert_same_particles(&direct, &drawn);
    }
}

RUN_TOGETHER(TOGETHER(pieces_join_into_one_set_of_mixtures),
             TOGETHER(a_rank_restarts_from_its_own_piece))
