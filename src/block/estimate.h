/* Predicts the stored size of arrays by encoding a sample of each. */
#ifndef VTKP_BLOCK_ESTIMATE_H
#define VTKP_BLOCK_ESTIMATE_H

#include "block/context.h"
#include "block/entry.h"

enum { VTKP_WANTS_ESTIMATE = -1 };

/* A rough one tells which method is best. A close one is nearly always within a tenth. */
enum vtkp_care { VTKP_ROUGHLY, VTKP_CLOSELY };

/* Sets the estimate of each entry that wants one, for the entry's method, with its header. */
int vtkp_estimate_entries(vtkp_context *context, const struct vtkp_contents *contents,
                          enum vtkp_care care);

#endif
