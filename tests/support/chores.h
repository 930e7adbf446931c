#ifndef VTKP_TESTS_CHORES_H
#define VTKP_TESTS_CHORES_H

#include "harness.h"

/* With a context and files of its own, it writes the dataset in each way, reads it back, and tells
 * whether all went as `expected`. It makes no use of CMocka, which serves one thread of one
 * process. */
bool does_chores(const vtkp_dataset *dataset, struct bytes expected, int worker);

#endif
