#ifndef VTKP_TESTS_CHORES_H
#define VTKP_TESTS_CHORES_H

#include "harness.h"

/* What a dataset gives while nothing else runs. The file is read on one thread. */
struct expectation {
    struct bytes file;
    struct bytes reloaded; /* The file was read into a dataset, and that was written. */
};
struct expectation expectation_for(const vtkp_dataset *dataset);

/* With a context and files of its own, it writes the dataset in each way, reads it back, and tells
 * whether all went as `expected`. It makes no use of CMocka, which serves one thread of one
 * process. */
bool does_chores(const vtkp_dataset *dataset, struct expectation expected, int worker);

#endif
