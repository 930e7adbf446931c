/* Where the values of a stored array come from: memory, a callback, or a rule that generates them.
 */
#ifndef VTKP_ARRAY_SOURCE_H
#define VTKP_ARRAY_SOURCE_H

#include "array/rounding.h"
#include "array/transpose.h"

struct vtkp_source {
    int type, components; /* as stored */
    int64_t values;
    const void *state;
    /* Returns `count` values, at least one, in the host's byte order: in `scratch`, or where they
     * lie. Returns NULL if they are not fit to be written. Runs on many threads at once. */
    const uint8_t *(*fetch)(const struct vtkp_source *source, int64_t first, int64_t count,
                            uint8_t *scratch);
    /* Only for a view of floats. Prediction starts afresh with each fetch. */
    struct vtkp_rounding rounding;
    /* If not NULL, this range of a view's unrounded values has been gathered already, and a fetch
     * takes them from there. */
    const struct vtkp_packed_range *gathered;
    /* If not NULL, a fetch that fails may say why here. Each thread sets it in a copy of its own,
     * with a status of VTKP_OK. */
    struct vtkp_error *error;
};

VTKP_INLINE int64_t vtkp_source_size(const struct vtkp_source *source)
{
    return source->values * vtkp_type_size(source->type);
}

/* Fetches values that must end up in `to`. Returns false if they are not fit to be written. */
VTKP_INLINE bool vtkp_fetch_into(const struct vtkp_source *source, int64_t first, int64_t count,
                                 uint8_t *to)
{
    const uint8_t *values = source->fetch(source, first, count, to);
    if (values && values != to)
        memcpy(to, values, (size_t)(count * vtkp_type_size(source->type)));
    return values != NULL;
}

/* Returns a copy of the source that tells `error` of a failure. */
VTKP_INLINE struct vtkp_source vtkp_reporting_source(const struct vtkp_source *source,
                                                     struct vtkp_error *error)
{
    struct vtkp_source copy = *source;
    copy.error = error;
    return copy;
}

/* `type` is the view's own, or Float32 for Float64. Components beyond the view's are 0. */
struct vtkp_source vtkp_view_source(const struct vtkp_view *view, int type, int components);

/* Returns the view of a source that vtkp_view_source() has made, and NULL for any other source. */
const struct vtkp_view *vtkp_view_behind(const struct vtkp_source *source);

/* Returns a source of the same values before they are rounded. */
struct vtkp_source vtkp_exact_source(const struct vtkp_source *source);

/* Returns what a copy must hold to replace the source: its values before rounding and padding. */
struct vtkp_source vtkp_source_to_copy(const struct vtkp_source *source);

/* Gathers a part of a range, for a view's source that does not round. It pays if the view has
 * tuples to transpose. */
void vtkp_gather_transposed(const struct vtkp_source *source, struct vtkp_packed_range to);

/* Replaces what the view borrows by a packed copy that it owns. Its padding stays. */
int vtkp_view_keep_copy(struct vtkp_view *view, const struct vtkp_allocator *allocator,
                        struct vtkp_error *error);

#endif
