/* What a killed writer of a series leaves behind. */
#ifndef VTKP_SERIES_LEFTOVERS_H
#define VTKP_SERIES_LEFTOVERS_H

#include "base/words.h"

/* Of run.vtu.series, it is "vtu", by which ParaView picks the reader. Its text may be NULL. */
struct vtkp_word vtkp_promised_extension(const char *index);

/* How much of an index's path the paths of its steps start with. */
size_t vtkp_stem_length(const char *index);

/* Removes, as far as it can, the temporaries of the index and its steps, and those in the folders
 * of pieces from `first_step` on. Whole files stay, and so do the temporaries of other writers. */
void vtkp_clear_leftovers(const char *index, int64_t first_step);

#endif
