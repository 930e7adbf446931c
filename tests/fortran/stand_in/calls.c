/* The C side of mpi_f08.f90. */
#include <mpi.h>
#include <stddef.h>

extern MPI_Fint stand_in_world, stand_in_proc_null;

void stand_in_init_thread(int required, int *provided);
void stand_in_size(const MPI_Fint *comm, int *size);
void stand_in_rank(const MPI_Fint *comm, int *rank);
void stand_in_split(const MPI_Fint *comm, int color, int key, MPI_Fint *part);
void stand_in_free(const MPI_Fint *comm);
void stand_in_finalize(void);

void stand_in_init_thread(int required, int *provided)
{
    MPI_Init_thread(NULL, NULL, required ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE, provided);
    stand_in_world = MPI_Comm_c2f(MPI_COMM_WORLD);
    stand_in_proc_null = MPI_PROC_NULL;
}

void stand_in_size(const MPI_Fint *comm, int *size)
{
    MPI_Comm_size(MPI_Comm_f2c(*comm), size);
}

void stand_in_rank(const MPI_Fint *comm, int *rank)
{
    MPI_Comm_rank(MPI_Comm_f2c(*comm), rank);
}

void stand_in_split(const MPI_Fint *comm, int color, int key, MPI_Fint *part)
{
    MPI_Comm made;
    MPI_Comm_split(MPI_Comm_f2c(*comm), color, key, &made);
    *part = MPI_Comm_c2f(made);
}

void stand_in_free(const MPI_Fint *comm)
{
    MPI_Comm own = MPI_Comm_f2c(*comm);
    MPI_Comm_free(&own);
}

void stand_in_finalize(void)
{
    MPI_Finalize();
}
