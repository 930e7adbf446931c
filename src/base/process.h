/* What the library needs to know of the process that hosts it, and how it waits there. */
#ifndef VTKP_BASE_PROCESS_H
#define VTKP_BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

long vtkp_process_id(void);
bool vtkp_is_forked_child(void);

/* Returns the time since a fixed moment. It must never decide a byte of a file. */
int64_t vtkp_nanoseconds(void);

/* Waits a moment, longer each time. Set `rounds` to 0 whenever there was work to do. */
void vtkp_back_off(unsigned *rounds);

/* Sleeps for a moment. A thread that shares its core waits like this, without spinning. */
void vtkp_nap(void);

#endif
