/* Tests whose first ranks are a solver, and whose others are its consumers. */
#ifndef VTKP_TESTS_SIDES_H
#define VTKP_TESTS_SIDES_H

#include <vtkpress/stream.h>

#include "ranks.h"

extern int solvers, consumers;
extern bool is_solver;
extern int own_rank; /* It counts within the side. */
extern MPI_Comm comm, intercomm;

/* Takes the number of solver ranks from the program's argument. */
void choose_solvers(int argc, char **argv);
int start_sides(void **state);
int end_sides(void **state);

#define RUN_ON_SIDES(...)                                                                          \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        const struct CMUnitTest tests[] = { __VA_ARGS__ };                                         \
        choose_solvers(argc, argv);                                                                \
        return cmocka_run_group_tests(tests, start_sides, end_sides);                              \
    }

/* Waits for the ranks of both sides, without spinning. */
void meet(void);

vtkp_mpi_series *open_solver(void);
vtkp_stream *open_consumer(void);

/* A series of this side's ranks, in the format that the path asks for. */
vtkp_mpi_series *open_series(const char *path);

vtkp_reader *reader_of(vtkp_dataset *dataset);

/* Replaces the context by a new one with these options. */
void renew_context(const char *options);

#endif
