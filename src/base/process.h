/* What the library needs to know of the process that hosts it, and how it waits there. */
#ifndef VTKP_BASE_PROCESS_H
#define VTKP_BASE_PROCESS_H

#include <stdbool.h>

bool vtkp_is_forked_child(void);

/* Waits a moment, longer each time. Set `rounds` to 0 whenever there was work to do. */
void vtkp_back_off(unsigned *rounds);

#endif
