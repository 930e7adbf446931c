/* Predicts the stored size of planned arrays, with what their container adds. */
#ifndef VTKP_BLOCK_ESTIMATE_H
#define VTKP_BLOCK_ESTIMATE_H

#include "block/entry.h"

enum { VTKP_UNKNOWN_SIZE = -1 };

/* Returns the exact size if the array is cached or is plain binary, or else VTKP_UNKNOWN_SIZE. */
int64_t vtkp_known_size(const struct vtkp_settings *settings, const struct vtkp_entry *entry);

/* A rough estimate tells which method is best. A close one is nearly always within a tenth. */
enum vtkp_care { VTKP_ROUGHLY, VTKP_CLOSELY };

/* Encodes a sample of each entry whose size in `sizes` is unknown, and puts an estimate there.
 * Unless `costs` is NULL, it gets the picoseconds per byte that `fast` expects to take for them. */
int vtkp_sample_sizes(const struct vtkp_call *call, const struct vtkp_contents *contents,
                      enum vtkp_care care, int64_t *sizes, int64_t *costs);

/* Sets all sizes: exactly where they are known, and closely elsewhere. */
int vtkp_estimate_sizes(const struct vtkp_call *call, const struct vtkp_contents *contents,
                        int64_t *sizes);

#endif
