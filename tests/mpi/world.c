/* Lets Python, which loads the add-ons through this module, be a rank. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

intptr_t join_world(int *rank, int *ranks);

intptr_t join_world(int *rank, int *ranks)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, ranks);
    return (intptr_t)MPI_COMM_WORLD;
}
