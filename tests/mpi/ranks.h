/* Tests that all ranks run together, in one folder. A failed assertion aborts them all. */
#ifndef VTKP_TESTS_RANKS_H
#define VTKP_TESTS_RANKS_H

#include <vtkpress/mpi.h>

#include "harness.h"

#define WORLD MPI_COMM_WORLD

extern int rank, ranks;

extern _Atomic int calls_off_the_main_thread;

int start_ranks(void **state);
int end_ranks(void **state);
int start_together(void **state);
int end_together(void **state);

#define TOGETHER(name) cmocka_unit_test_setup_teardown(name, start_together, end_together)
#define RUN_TOGETHER(...)                                                                          \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = { __VA_ARGS__ };                                         \
        return cmocka_run_group_tests(tests, start_ranks, end_ranks);                              \
    }

/* Asserts that all ranks have this status and, after a failure, this message. Returns the first. */
int unanimous(int status);
int unanimous_in(MPI_Comm group, int status);

/* Calls vtkp_mpi_write(), or its twin for a .vtkhdf, and checks that all ranks agree. */
int write_together(const vtkp_dataset *piece, const char *path);

/* Does the same, but for a .pvd it writes a new series with the piece as its only step. */
int write_or_add_step(const vtkp_dataset *piece, const char *path);

/* Points with one array, whose values differ from rank to rank. */
vtkp_dataset *noisy_piece(int points, const char *name);

/* Tells all ranks whether the culprit's countdown to a fault has ended. */
bool has_struck(int countdown, int culprit);

/* Digests the names and contents of all files in this folder and those directly below it. */
uint64_t digest_of_folder(void);

#endif
