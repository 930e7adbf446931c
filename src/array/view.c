#include "array/view.h"

static const char *const misfits[] = {
    "the box has a size that is missing, negative or overflows, or reaches outside the whole",
    "the components do not fit the dimensions of the array",
    "the array needs more than three strides for its tuples, or one for its components",
    ("a member of an array of structs needs its first and last element, evenly apart, as in "
     "vtkp_view(p%x, first=p(1)%x, last=p(n)%x); if p is of a class, use vtkp_member()"),
    "the array is not allocated; an empty one has the size 0",
    "separate components must be 1 to 9 scalar views of one type, shape and layout",
    "the view to pad is NULL, or has more components than it is padded to",
};

static bool has_known_words(const vtkp_array *array)
{
    const int64_t *words = array->reserved, tag = words[VTKP_WORD_OF_TAG];
    return tag == VTKP_COMPUTED_TAG ||
           (words[VTKP_WORD_OF_FILL] == 0 && words[VTKP_WORD_OF_USER] == 0 &&
            tag == (vtkp_is_padded(array) ? VTKP_PADDED_TAG : 0));
}

static int check_description(const vtkp_array *array, struct vtkp_error *error)
{
    if (!array)
        return VTKP_REFUSE(error, "the view is NULL");
    if (!has_known_words(array))
        return VTKP_REFUSE(error, "the view's reserved words are not 0");
    VTKP_TRY(vtkp_check_type(array->type, error));
    if (array->components < 1)
        return VTKP_REFUSE(error, "%d components; there must be at least 1",
                           (int)array->components);
    if (array->extent[0] <= VTKP_MISFIT_PADDING)
        return VTKP_REFUSE(error, "%s", misfits[array->extent[0] - VTKP_MISFIT_BOX]);
    if (vtkp_width(array) < array->components)
        return VTKP_REFUSE(error, "%s", misfits[VTKP_MISFIT_PADDING - VTKP_MISFIT_BOX]);
    for (int axis = 0; axis < 3; axis++)
        if (array->extent[axis] < 0)
            return VTKP_REFUSE(error, "the extent %" PRId64 " is negative", array->extent[axis]);
    return VTKP_OK;
}

/* Adds how far `count` items reach to `span`, so that no address can overflow later. */
static bool add_reach(int64_t count, int64_t stride, int64_t *span)
{
    int64_t reach;
    return vtkp_multiply(stride < 0 ? 1 - count : count - 1, stride, &reach) &&
           vtkp_add(*span, reach, span);
}

static int count_tuples(const vtkp_array *array, int64_t *tuples, struct vtkp_error *error)
{
    const int64_t *extent = array->extent;
    *tuples = extent[0] > 0 && extent[1] > 0 && extent[2] > 0;
    if (*tuples == 0)
        return VTKP_OK;
    int64_t span = 0;
    bool fits =
        array->component_data || add_reach(array->components, array->component_stride, &span);
    for (int axis = 0; axis < 3; axis++)
        fits = fits && vtkp_multiply(*tuples, extent[axis], tuples) &&
               add_reach(extent[axis], array->stride[axis], &span);
    if (!fits || span > PTRDIFF_MAX / 2 ||
        *tuples > VTKP_LARGEST_ARRAY / vtkp_width(array) / vtkp_type_size(array->type))
        return VTKP_REFUSE(error,
                           "the size overflows: %" PRId64 " x %" PRId64 " x %" PRId64
                           " tuples, or their strides",
                           extent[0], extent[1], extent[2]);
    return VTKP_OK;
}

static int check_pointers(const vtkp_array *array, struct vtkp_error *error)
{
    if (!array->component_data)
        return array->data ? VTKP_OK : VTKP_REFUSE(error, "the data is NULL");
    for (int c = 0; c < array->components; c++)
        if (!array->component_data[c])
            return VTKP_REFUSE(error, "the data of component %d is NULL", c);
    return VTKP_OK;
}

static int check_fill(const vtkp_array *array, struct vtkp_error *error)
{
    if (!vtkp_fill_of(array))
        return VTKP_REFUSE(error, "the fill callback is NULL");
    const int most = VTKP_STAGE_BYTES / vtkp_type_size(array->type);
    if (array->components > most)
        return VTKP_REFUSE(error, "%d components; a computed view of %s may have at most %d",
                           (int)array->components, vtkp_type_name(array->type), most);
    return VTKP_OK;
}

/* Longer rows are gathered faster, and one packed row is not gathered at all. */
static void merge_axes(const vtkp_array *from, vtkp_array *to)
{
    int axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (from->extent[axis] == 1)
            continue;
        if (axes > 0 && from->stride[axis] == to->stride[axes - 1] * to->extent[axes - 1]) {
            to->extent[axes - 1] *= from->extent[axis];
        } else {
            to->extent[axes] = from->extent[axis];
            to->stride[axes++] = from->stride[axis];
        }
    }
}

int vtkp_view_init(struct vtkp_view *view, const vtkp_array *array,
                   const struct vtkp_allocator *allocator, struct vtkp_error *error)
{
    int64_t tuples;
    VTKP_TRY(check_description(array, error));
    VTKP_TRY(count_tuples(array, &tuples, error));
    vtkp_array packed = vtkp_packed(array->type, array->data, tuples > 0, array->components);
    memcpy(packed.reserved, array->reserved, sizeof packed.reserved);
    struct vtkp_view made = { .array = packed, .tuples = tuples };
    if (vtkp_is_computed(array)) {
        VTKP_TRY(tuples > 0 ? check_fill(array, error) : VTKP_OK);
        made.array.extent[0] = tuples;
        *view = made;
        return VTKP_OK;
    }
    if (tuples > 0) {
        VTKP_TRY(check_pointers(array, error));
        merge_axes(array, &made.array);
        if (array->components == 1) {
            made.array.data = vtkp_component_start(array, 0);
        } else if (array->component_data) {
            size_t size = (size_t)array->components * sizeof(void *);
            made.owned = vtkp_allocate(allocator, size);
            if (!made.owned)
                return VTKP_OUT_OF_MEMORY(error);
            made.array.component_data = memcpy(made.owned, array->component_data, size);
            made.array.component_stride = 0;
        } else {
            made.array.component_stride = array->component_stride;
        }
    }
    made.is_packed = made.array.extent[0] == tuples && made.array.stride[0] == packed.stride[0] &&
                     made.array.component_stride == packed.component_stride;
    *view = made;
    return VTKP_OK;
}

static int drop_flat_axes(const int64_t extent[3], int64_t kept[3])
{
    int axes = 0;
    for (int axis = 0; axis < 3; axis++)
        if (extent[axis] != 1)
            kept[axes++] = extent[axis];
    return axes;
}

bool vtkp_is_table(const vtkp_array *array)
{
    int64_t kept[3];
    return vtkp_width(array) == 1 && drop_flat_axes(array->extent, kept) > 1;
}

int vtkp_check_shape(const vtkp_array *array, const int64_t grid[3], struct vtkp_error *error)
{
    int64_t given[3] = { 1, 1, 1 }, wanted[3] = { 1, 1, 1 };
    if (drop_flat_axes(array->extent, given) != drop_flat_axes(grid, wanted) ||
        memcmp(given, wanted, sizeof given) == 0 || grid[0] == 0 || grid[1] == 0 || grid[2] == 0)
        return VTKP_OK;
    return VTKP_REFUSE(
        error,
        "the view is %" PRId64 " x %" PRId64 " x %" PRId64 ", but the grid is %" PRId64
        " x %" PRId64 " x %" PRId64 "; x comes first, and runs fastest",
        array->extent[0], array->extent[1], array->extent[2], grid[0], grid[1], grid[2]);
}

void vtkp_view_free(struct vtkp_view *view, const struct vtkp_allocator *allocator)
{
    vtkp_release(allocator, view->owned);
    *view = (struct vtkp_view){ .tuples = 0 };
}
