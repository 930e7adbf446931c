/* Predicts the stored size of planned arrays, with what their container adds. */
#ifndef VTKP_BLOCK_ESTIMATE_H
#define VTKP_BLOCK_ESTIMATE_H

#include "block/entry.h"

enum { VTKP_UNKNOWN_SIZE = -1 };

/* Returns the exact size if the array is cached or is plain binary, or else VTKP_UNKNOWN_SIZE. */
int64_t vtkp_known_size(const struct vtkp_settings *settings, const struct vtkp_entry *entry);

/* A rough estimate tells which method is best. A close one is nearly always within a tenth. */
enum vtkp_care { VTKP_ROUGHLY, VTKP_CLOSELY };

/* `sizes` has one for each entry. Replaces those that are unknown, by encoding a sample. For
 * those, `costs` gets the picoseconds per byte of `fast`, by its own model; it may be NULL. */
int vtkp_sample_sizes(const struct vtkp_call *call, const struct vtkp_contents *contents,
                      enum vtkp_care care, int64_t *sizes, int64_t *costs);

/* Sets all sizes: exactly where they are known, and closely elsewhere. */
int vtkp_estimate_sizes(const struct vtkp_call *call, const struct vtkp_contents *contents,
                        int64_t *sizes);

#endif
