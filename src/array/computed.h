/* Asks the callback of a computed view for its values. */
#ifndef VTKP_ARRAY_COMPUTED_H
#define VTKP_ARRAY_COMPUTED_H

#include "array/view.h"

/* The most that one call asks for, so that a callback can bound its own buffers. The public header
 * promises it. */
enum { VTKP_LARGEST_FILL = 1 << 20 };

/* `to` is aligned for the type. If the callback fails, this says so in `error`, unless that is
 * NULL. Once `error` has a failure, the callback is left alone. */
bool vtkp_fill(const vtkp_array *array, int64_t first_tuple, int64_t tuples, uint8_t *to,
               struct vtkp_error *error);

/* Holds the callback's latest answer, so that small steps through a view take few calls. */
struct vtkp_stage {
    _Alignas(VTKP_CACHE_LINE) uint8_t bytes[VTKP_STAGE_BYTES];
    int64_t first, count; /* They count the callback's tuples. Start with a count of 0. */
    int64_t end;          /* No tuple of the view is wanted from this one on. */
};

bool vtkp_is_staged(const struct vtkp_stage *stage, const vtkp_array *array, int64_t tuple);

/* Makes `run` a view of the stage that has at least one of the view's tuples, from `tuple` on.
 * Fails as vtkp_fill() does. */
bool vtkp_stage_run(struct vtkp_stage *stage, const struct vtkp_view *view, int64_t tuple,
                    struct vtkp_view *run, struct vtkp_error *error);

#endif
