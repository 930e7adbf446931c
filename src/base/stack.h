/* The stacks of threads. glibc takes a program's thread-local data out of each one. */
#ifndef VTKP_BASE_STACK_H
#define VTKP_BASE_STACK_H

#include "base/bits.h"

/* What to ask for when starting a thread of our own. */
size_t vtkp_own_stack_size(void);

/* Whether the stacks of OpenMP's threads have room left for our work. */
bool vtkp_openmp_stacks_suffice(void);

/* Whether the process has a limit that stacks count against, as `ulimit -v` or `-d` sets. */
bool vtkp_has_memory_limit(void);

/* Lowers a number of threads to what such a limit leaves room for. */
int vtkp_affordable_threads(int wanted);

#endif
