/* Puts packed values into a view, converting them on the way. */
#ifndef VTKP_ARRAY_SCATTER_H
#define VTKP_ARRAY_SCATTER_H

#include "array/view.h"

struct vtkp_values {
    const uint8_t *bytes; /* in the host's order */
    int type;
    int64_t count;
    int64_t shift; /* added to each */
};

/* `first` counts values. Returns false if the view's integer type cannot hold one of them exactly.
 * It needs the default arithmetic. */
bool vtkp_scatter(const struct vtkp_view *view, int64_t first, struct vtkp_values values);

#endif
