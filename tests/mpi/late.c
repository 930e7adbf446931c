/* Closing after the end of MPI is an error, and does not abort. It runs on two ranks. */
#include <vtkpress/link.h>
#include <vtkpress/stream.h>

#include "ranks.h"

TEST(whatever_is_still_open_can_be_closed)
{
    vtkp_link *link;
    vtkp_mpi_series *files, *steps = NULL;
    vtkp_stream *stream = NULL;
    MPI_Comm comm, intercomm;
    ASSERT_OK(vtkp_link_create(context, WORLD, &link));
    ASSERT_OK(vtkp_mpi_series_create(context, MPI_COMM_SELF, "run.pvd", &files));
    ASSERT_OK(vtkp_stream_split(context, WORLD, rank, &comm, &intercomm));
    ASSERT_OK(rank == VTKP_STREAM_SOLVER
                  ? vtkp_stream_series_create(context, comm, intercomm, &steps)
                  : vtkp_stream_open(context, comm, intercomm, &stream));
    assert_int_equal(end_ranks(NULL), 0);
    ASSERT_REFUSED(vtkp_link_close(link), "MPI is finalized");
    ASSERT_REFUSED(vtkp_mpi_series_close(files), "MPI is finalized");
    ASSERT_REFUSED(steps ? vtkp_mpi_series_close(steps) : vtkp_stream_close(stream),
                   "MPI is finalized");
}

int main(void)
{
    const struct CMUnitTest tests[] = { LISTED(whatever_is_still_open_can_be_closed) };
    return cmocka_run_group_tests(tests, start_ranks, NULL);
}
