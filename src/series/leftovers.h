/* What a killed writer of a series leaves behind. */
#ifndef VTKP_SERIES_LEFTOVERS_H
#define VTKP_SERIES_LEFTOVERS_H

#include <stdint.h>

/* Removes, as far as it can, the temporaries of the index and its steps, and those in the folders
 * of pieces from `first_step` on. Whole files stay, and so do the temporaries of other writers. */
void vtkp_clear_leftovers(const char *index, int64_t first_step);

#endif
