#include "sides.h"

#if VTKP_HAVE_HDF5
#include <vtkpress/mpi_hdf5.h>
#endif

#include "mpi/group.h"

int solvers, consumers, own_rank;
bool is_solver;
MPI_Comm comm, intercomm;

void choose_solvers(int argc, char **argv)
{
    solvers = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
}

int start_sides(void **state)
{
    vtkp_context *splitter;
    if (start_ranks(state) || vtkp_context_create(&splitter))
        return -1;
    consumers = ranks - solvers;
    is_solver = rank < solvers;
    own_rank = is_solver ? rank : rank - solvers;
    return vtkp_stream_split(splitter, WORLD, is_solver ? VTKP_STREAM_SOLVER : VTKP_STREAM_CONSUMER,
                             &comm, &intercomm) ||
           vtkp_context_destroy(splitter);
}

int end_sides(void **state)
{
    return MPI_Comm_free(&intercomm) || MPI_Comm_free(&comm) || end_ranks(state);
}

void meet(void)
{
    int64_t nothing = 0;
    ASSERT_OK(vtkp_allreduce(&(struct vtkp_group){ context, .comm = WORLD }, &nothing, 1, MPI_MAX));
}

vtkp_mpi_series *open_solver(void)
{
    vtkp_mpi_series *series;
    ASSERT_OK(vtkp_stream_series_create(context, comm, intercomm, &series));
    return series;
}

vtkp_stream *open_consumer(void)
{
    vtkp_stream *stream;
    ASSERT_OK(vtkp_stream_open(context, comm, intercomm, &stream));
    return stream;
}

vtkp_mpi_series *open_series(const char *path)
{
    vtkp_mpi_series *series;
#if VTKP_HAVE_HDF5
    if (strstr(path, ".vtkhdf")) {
        ASSERT_OK(vtkp_mpi_hdf5_series_create(context, comm, path, &series));
        return series;
    }
#endif
    ASSERT_OK(vtkp_mpi_series_create(context, comm, path, &series));
    return series;
}

vtkp_reader *reader_of(vtkp_dataset *dataset)
{
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open_dataset(context, dataset, &reader));
    return reader;
}

void renew_context(const char *options)
{
    ASSERT_OK(vtkp_context_destroy(context));
    assert_int_equal(vtkp_context_create(&context), VTKP_OK);
    ASSERT_OK(vtkp_set_options(context, options));
#if VTKP_HAVE_HDF5
    ASSERT_OK(vtkp_hdf5_enable(context));
#endif
}
