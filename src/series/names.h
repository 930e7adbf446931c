/* What the name of a series' index says about the names of its steps. */
#ifndef VTKP_SERIES_NAMES_H
#define VTKP_SERIES_NAMES_H

#include "base/words.h"

/* Returns the extension by which ParaView picks the reader of the steps: "vtu" for run.vtu.series.
 * Its text is NULL if the name has none. */
struct vtkp_word vtkp_promised_extension(const char *index);

/* Returns how many characters of an index's path the paths of its steps start with. */
size_t vtkp_stem_length(const char *index);

#endif
