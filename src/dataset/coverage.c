/* Space is cut along the pieces' own faces until each part lies within a piece, or within none. */
#include "dataset/coverage.h"

#include <stdlib.h>

/* A box counts cells, and excludes its upper bounds. Along a flat axis it is one layer thick. */
struct box {
    int64_t low[3], high[3];
    int64_t key; /* Boxes are sorted by it. */
};

static struct box cells_of(const int64_t extent[6], const int64_t whole[6])
{
    struct box box = { .key = 0 };
    for (size_t axis = 0; axis < 3; axis++) {
        box.low[axis] = extent[2 * axis];
        box.high[axis] = extent[2 * axis + 1] + (whole[2 * axis] == whole[2 * axis + 1]);
    }
    return box;
}

static bool overlaps(const struct box *a, const struct box *b)
{
    for (int axis = 0; axis < 3; axis++)
        if (VTKP_MAX(a->low[axis], b->low[axis]) >= VTKP_MIN(a->high[axis], b->high[axis]))
            return false;
    return true;
}

struct cut {
    int axis;
    int64_t at;
    int64_t thinner_side; /* 0 if there is no cut */
};

/* Keeps the most even cut in `best`. Returns false if the piece has no face within the region. */
static bool offer_cuts(const struct box *piece, const struct box *region, struct cut *best)
{
    bool has_cut = false;
    for (int face = 0; face < 6; face++) {
        int axis = face / 2;
        int64_t at = face % 2 ? piece->high[axis] : piece->low[axis];
        int64_t thinner_side = VTKP_MIN(at - region->low[axis], region->high[axis] - at);
        has_cut |= thinner_side > 0;
        if (thinner_side > best->thinner_side)
            *best = (struct cut){ axis, at, thinner_side };
    }
    return has_cut;
}

static bool spans(const struct box *piece, const struct box *region, int axis)
{
    return piece->low[axis] <= region->low[axis] && piece->high[axis] >= region->high[axis];
}

static int compare_keys(const void *a, const void *b)
{
    int64_t first = ((const struct box *)a)->key, second = ((const struct box *)b)->key;
    return (first > second) - (first < second);
}

/* Slabs span the region along the two other axes. Those that follow each other from its low end on
 * are taken off it at once, as cuts across them would multiply. Reorders the pieces. */
static void peel_slabs(struct box *region, int axis, struct box *pieces, int64_t count,
                       int64_t *steps)
{
    int64_t slabs = 0;
    for (int64_t i = 0; i < count; i++) {
        struct box piece = pieces[i];
        if (!spans(&piece, region, (axis + 1) % 3) || !spans(&piece, region, (axis + 2) % 3))
            continue;
        piece.key = piece.low[axis];
        pieces[i] = pieces[slabs];
        pieces[slabs++] = piece;
    }
    for (int64_t rest = slabs; rest > 0; rest /= 2)
        *steps -= slabs;
    qsort(pieces, (size_t)slabs, sizeof *pieces, compare_keys);
    for (int64_t i = 0; i < slabs && pieces[i].key <= region->low[axis]; i++)
        region->low[axis] = VTKP_MAX(region->low[axis], pieces[i].high[axis]);
}

/* Reorders the pieces. The recursion is shallow, as it follows only the smaller side of a cut. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool find_gap(struct box region, struct box *pieces, int64_t count, struct box *gap,
                     int64_t *steps)
{
    while ((*steps -= count) >= 0) {
        for (int axis = 0; axis < 3; axis++)
            peel_slabs(&region, axis, pieces, count, steps);
        if (!overlaps(&region, &region))
            return false;
        struct cut cut = { 0, 0, 0 };
        int64_t inside = 0;
        for (int64_t i = 0; i < count; i++) {
            struct box piece = pieces[i];
            if (!overlaps(&piece, &region))
                continue;
            if (!offer_cuts(&piece, &region, &cut))
                return false;
            pieces[i] = pieces[inside];
            pieces[inside++] = piece;
        }
        count = inside;
        *gap = region;
        if (count == 0)
            return true;
        struct box smaller = region;
        bool is_low_smaller = cut.at - region.low[cut.axis] == cut.thinner_side;
        (is_low_smaller ? smaller.high : smaller.low)[cut.axis] = cut.at;
        (is_low_smaller ? region.low : region.high)[cut.axis] = cut.at;
        if (find_gap(smaller, pieces, count, gap, steps))
            return true;
    }
    return false;
}

static int refuse_gap(const struct box *gap, const int64_t *extents, int64_t count,
                      const int64_t whole[6], struct vtkp_error *error)
{
    struct box around = *gap;
    int64_t high[3];
    for (size_t axis = 0; axis < 3; axis++) {
        high[axis] = VTKP_MIN(gap->high[axis], whole[2 * axis + 1]);
        around.low[axis]--;
        around.high[axis]++;
    }
    int64_t neighbour = 0;
    for (int64_t i = count - 1; i >= 0; i--) {
        struct box piece = cells_of(extents + 6 * i, whole);
        if (!vtkp_is_empty_extent(extents + 6 * i) && overlaps(&piece, &around))
            neighbour = i;
    }
    return VTKP_FAIL(error, VTKP_ERROR_DATA,
                     "piece %" PRId64
                     " borders on a gap: no piece has the cells in the extent %" PRId64 " %" PRId64
                     " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
                     "; neighbours must share their boundary points",
                     neighbour, gap->low[0], high[0], gap->low[1], high[1], gap->low[2], high[2]);
}

void vtkp_enclose(int64_t whole[6], const int64_t extent[6])
{
    bool is_first = vtkp_is_empty_extent(whole);
    for (int bound = 0; bound < 6 && !vtkp_is_empty_extent(extent); bound++)
        if (is_first || (extent[bound] > whole[bound]) == bound % 2)
            whole[bound] = extent[bound];
}

static int enclose(const int64_t *extents, int64_t count, int64_t whole[6],
                   struct vtkp_error *error)
{
    memcpy(whole, (const int64_t[]){ 0, -1, 0, -1, 0, -1 }, 6 * sizeof *whole);
    for (int64_t i = 0; i < 6 * count; i++)
        if (extents[i] <= INT32_MIN || extents[i] >= INT32_MAX)
            return VTKP_REFUSE(error,
                               "piece %" PRId64 ": %" PRId64 " overflows VTK's 32-bit extents",
                               i / 6, extents[i]);
    for (int64_t i = 0; i < count; i++)
        vtkp_enclose(whole, extents + 6 * i);
    return VTKP_OK;
}

int vtkp_check_coverage_within(int64_t *steps, const int64_t *extents, int64_t count,
                               int64_t whole[6], const struct vtkp_allocator *allocator,
                               struct vtkp_error *error)
{
    VTKP_TRY(enclose(extents, count, whole, error));
    if (vtkp_is_empty_extent(whole))
        return VTKP_OK;
    struct box *pieces = vtkp_allocate_zeros(allocator, count, sizeof *pieces), gap;
    if (!pieces)
        return VTKP_OUT_OF_MEMORY(error);
    for (int64_t i = 0; i < count; i++)
        if (!vtkp_is_empty_extent(extents + 6 * i))
            pieces[i] = cells_of(extents + 6 * i, whole);
    bool has_gap = find_gap(cells_of(whole, whole), pieces, count, &gap, steps);
    vtkp_release(allocator, pieces);
    return has_gap ? refuse_gap(&gap, extents, count, whole, error) : VTKP_OK;
}

int vtkp_check_coverage(const int64_t *extents, int64_t count, int64_t whole[6],
                        const struct vtkp_allocator *allocator, struct vtkp_error *error)
{
    return vtkp_check_coverage_within(&(int64_t){ INT64_MAX }, extents, count, whole, allocator,
                                      error);
}

int vtkp_check_placed(const int64_t *extents, int64_t count, const int64_t whole[6],
                      struct vtkp_error *error)
{
    for (int64_t i = 0, first = -1; i < count; i++) {
        const int64_t *extent = extents + 6 * i;
        const struct box cells = cells_of(extent, whole);
        if (vtkp_is_empty_extent(extent) || !overlaps(&cells, &cells) || extent[0] || extent[2] ||
            extent[4])
            continue;
        if (first >= 0)
            return VTKP_FAIL(error, VTKP_ERROR_DATA,
                             "pieces %" PRId64 " and %" PRId64
                             " both start at index 0 0 0, so one would hide "
                             "the other; place each with vtkp_set_first_index()",
                             first, i);
        first = i;
    }
    return VTKP_OK;
}
