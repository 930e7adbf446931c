#include "hdf5/read/virtual.h"

#include "dataset/coverage.h"
#include "io/path.h"

/* VTK's writer nests two: one over the steps, and one over the ranks. */
enum { MOST_NESTING = 4 };

/* A selection of a dataspace. */
struct selection {
    enum { BOX, ALL, IRREGULAR } kind;
    int axes;
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES];
};

struct mapping {
    struct selection own, of_source;
    const char *file, *path;
    struct vtkp_h5_dataset *source; /* It is NULL until it is needed. */
    /* Along the first axis, no earlier mapping ends after `reach`, and no later starts before
     * `floor`. So those that meet a step or a partition are found by bisection. */
    int64_t reach, floor;
};

struct vtkp_h5_mappings {
    int64_t count, sources_size; /* The second is VTKP_UNKNOWN until the sources are checked. */
    bool has_irregular;
    struct mapping *list;
};

/* Closes the space. */
static struct selection take_selection(struct vtkp_h5_session *session, hid_t space)
{
    struct selection selection = { IRREGULAR, .axes = H5Sget_simple_extent_ndims(space) };
    const H5S_sel_type kind = H5Sget_select_type(space);
    hsize_t low[H5S_MAX_RANK], high[H5S_MAX_RANK];
    hssize_t left = kind == H5S_SEL_HYPERSLABS ? H5Sget_select_npoints(space) : 0;
    /* A selection of nothing is a box without a size. */
    if (kind == H5S_SEL_ALL || kind == H5S_SEL_NONE)
        selection.kind = kind == H5S_SEL_ALL ? ALL : BOX;
    if (left > 0 && selection.axes <= VTKP_H5_MOST_AXES &&
        H5Sget_select_bounds(space, low, high) >= 0) {
        for (int axis = 0; axis < selection.axes && left > 0; axis++) {
            const bool fits = low[axis] <= high[axis] && high[axis] < (hsize_t)VTKP_LARGEST_ARRAY;
            selection.start[axis] = (int64_t)low[axis];
            selection.count[axis] = (int64_t)(high[axis] - low[axis] + 1);
            left = fits ? left / selection.count[axis] : 0;
        }
        selection.kind = left == 1 ? BOX : IRREGULAR;
    }
    vtkp_h5_close(&session->h5, space);
    return selection;
}

static void fit_selection(struct selection *selection, const struct vtkp_h5_dataset *dataset)
{
    if (selection->kind == ALL) {
        *selection = (struct selection){ BOX, .axes = dataset->axes };
        memcpy(selection->count, dataset->lengths, sizeof selection->count);
    }
    if (selection->axes != dataset->axes)
        selection->kind = IRREGULAR;
}

static const char *take_name(struct vtkp_h5_session *session, hid_t properties, size_t index,
                             ssize_t (*get)(hid_t, size_t, char *, size_t))
{
    const int64_t size = vtkp_h5_try(session, get(properties, index, NULL, 0)) + 1;
    char *name = vtkp_h5_keep(session, size, 1);
    if (name)
        vtkp_h5_try(session, get(properties, index, name, (size_t)size));
    return name ? name : "";
}

static void list_mappings(struct vtkp_h5_session *session, const struct vtkp_h5_dataset *dataset,
                          hid_t properties, struct vtkp_h5_mappings *mappings)
{
    struct mapping *list = mappings->list;
    for (size_t i = 0; i < (size_t)mappings->count && vtkp_h5_ok(session); i++) {
        list[i] = (struct mapping){
            take_selection(session, vtkp_h5_try(session, H5Pget_virtual_vspace(properties, i))),
            take_selection(session, H5Pget_virtual_srcspace(properties, i)),
            take_name(session, properties, i, H5Pget_virtual_filename),
            take_name(session, properties, i, H5Pget_virtual_dsetname), .source = NULL
        };
        struct selection *own = &list[i].own;
        fit_selection(own, dataset);
        mappings->has_irregular |= own->kind == IRREGULAR;
        list[i].reach = VTKP_MAX(i > 0 ? list[i - 1].reach : 0, own->start[0] + own->count[0]);
    }
    for (int64_t i = mappings->count; i-- > 0;)
        list[i].floor = VTKP_MIN(i + 1 < mappings->count ? list[i + 1].floor : INT64_MAX,
                                 list[i].own.count[0] > 0 ? list[i].own.start[0] : INT64_MAX);
}

static struct vtkp_h5_mappings *mappings_of(struct vtkp_h5_session *session,
                                            struct vtkp_h5_dataset *dataset)
{
    if (dataset->mappings || !vtkp_h5_ok(session))
        return vtkp_h5_ok(session) ? dataset->mappings : NULL;
    size_t count = 0;
    const hid_t properties =
        vtkp_h5_try(session, H5Dget_create_plist(vtkp_h5_id(session, dataset)));
    vtkp_h5_try(session, H5Pget_virtual_count(properties, &count));
    struct vtkp_h5_mappings *mappings = vtkp_h5_keep(session, 1, sizeof *mappings);
    struct mapping *list = vtkp_h5_keep(session, (int64_t)count, sizeof *list);
    if (mappings && list) {
        *mappings = (struct vtkp_h5_mappings){ (int64_t)count, VTKP_UNKNOWN, .list = list };
        list_mappings(session, dataset, properties, mappings);
    }
    vtkp_h5_close(&session->h5, properties);
    return dataset->mappings = vtkp_h5_ok(session) ? mappings : NULL;
}

/* Like HDF5, it looks beside the dataset's own file, also for one whose folder has moved. */
static const char *find_file(struct vtkp_h5_session *session, const struct vtkp_h5_dataset *dataset,
                             const char *name)
{
    const char *from = dataset->location ? dataset->location : "";
    const char *paths[] = { vtkp_h5_print(session, "%.*s%s", (int)vtkp_base_length(from, name),
                                          from, name),
                            vtkp_h5_print(session, "%.*s%s", (int)vtkp_folder_length(from), from,
                                          name + vtkp_folder_length(name)),
                            name };
    struct vtkp_file_facts facts;
    for (size_t i = 0; i < VTKP_COUNT_OF(paths); i++)
        if (vtkp_os_examine(paths[i], &facts) == 0 && facts.kind == VTKP_REGULAR_FILE)
            return paths[i];
    VTKP_H5_FAIL(session, VTKP_ERROR_IO, "the file %s, which has some of its values, is missing",
                 paths[0]);
    return NULL;
}

static struct vtkp_h5_dataset *source_of(struct vtkp_h5_session *session,
                                         const struct vtkp_h5_dataset *dataset,
                                         struct mapping *mapping)
{
    if (mapping->source)
        return mapping->source;
    const char *file = strcmp(mapping->file, ".") != 0 ? find_file(session, dataset, mapping->file)
                       : dataset->linked.size > 0      ? dataset->location
                                                       : NULL;
    struct vtkp_h5_dataset *source = vtkp_h5_dataset_at(session, file, mapping->path);
    if (source && source->fault)
        VTKP_H5_FAIL(session, VTKP_ERROR_UNSUPPORTED, "%s: %s", source->name, source->fault);
    if (!source || !vtkp_h5_ok(session))
        return NULL;
    fit_selection(&mapping->of_source, source);
    return mapping->source = source;
}

static bool may_nest(struct vtkp_h5_session *session, int depth)
{
    if (depth >= MOST_NESTING)
        VTKP_H5_FAIL(session, VTKP_ERROR_UNSUPPORTED,
                     "its virtual datasets nest more than %d deep, or form a circle", MOST_NESTING);
    return vtkp_h5_ok(session);
}

/* Gives the bytes that a dataset has in its own file. */
static int64_t stored_size(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset)
{
    if (dataset->stored_size == VTKP_UNKNOWN && vtkp_h5_id(session, dataset) >= 0)
        dataset->stored_size =
            (int64_t)VTKP_MIN(H5Dget_storage_size(dataset->id), (hsize_t)dataset->file_size);
    return VTKP_MAX(dataset->stored_size, 0);
}

/* The depth limits the recursion. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int64_t check_sources(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset,
                             int depth)
{
    if (dataset->layout != H5D_VIRTUAL)
        return stored_size(session, dataset);
    struct vtkp_h5_mappings *mappings =
        may_nest(session, depth) ? mappings_of(session, dataset) : NULL;
    if (!mappings || mappings->sources_size != VTKP_UNKNOWN)
        return mappings ? mappings->sources_size : 0;
    int64_t size = 0;
    for (struct mapping *at = mappings->list; at < mappings->list + mappings->count; at++) {
        /* A name with a pattern stands for as many sources as there are. */
        struct vtkp_h5_dataset *source = strstr(at->file, "%b") || strstr(at->path, "%b")
                                             ? NULL
                                             : source_of(session, dataset, at);
        size = VTKP_MIN(size + (source ? check_sources(session, source, depth + 1) : 0),
                        VTKP_LARGEST_ARRAY);
        if (!vtkp_h5_ok(session))
            return 0;
    }
    return mappings->sources_size = size;
}

int64_t vtkp_h5_check_sources(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset)
{
    return check_sources(session, dataset, 0);
}

/* Narrows the slab to a box of its dataset, and returns false if nothing is left. */
static bool narrow(struct vtkp_h5_slab *slab, const struct selection *box)
{
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES];
    vtkp_h5_bounds(slab, start, count);
    for (int axis = 0; axis < slab->dataset->axes; axis++)
        if (box->count[axis] == 0 || start[axis] >= box->start[axis] + box->count[axis] ||
            start[axis] + count[axis] <= box->start[axis])
            return false;
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++) {
        const int axis = slab->axis[direction];
        if (axis == VTKP_H5_NO_AXIS)
            continue;
        const int64_t low = box->start[axis] - slab->origin[axis];
        slab->low[direction] = VTKP_MAX(slab->low[direction], low);
        slab->high[direction] = VTKP_MIN(slab->high[direction], low + box->count[axis]);
    }
    return true;
}

/* Moves a slab within the mapping to its source. Returns false unless the two boxes have one shape,
 * but for axes of length 1, and the source has all of the slab. */
static bool follow(const struct mapping *mapping, struct vtkp_h5_slab *slab)
{
    const struct selection *own = &mapping->own, *other = &mapping->of_source;
    const struct vtkp_h5_slab before = *slab;
    int partner[VTKP_H5_MOST_AXES] = { 0 }, next = 0;
    slab->dataset = mapping->source;
    memcpy(slab->origin, other->start, sizeof slab->origin);
    for (int axis = 0; other->kind == BOX && axis < own->axes; axis++) {
        while (next < other->axes && other->count[next] == 1)
            next++;
        partner[axis] = own->count[axis] == 1 ? VTKP_H5_NO_AXIS : next++;
        if (own->count[axis] == 1)
            continue;
        if (next > other->axes || other->count[next - 1] != own->count[axis])
            return false;
        slab->origin[next - 1] += before.origin[axis] - own->start[axis];
    }
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++)
        if (before.axis[direction] != VTKP_H5_NO_AXIS)
            slab->axis[direction] = partner[before.axis[direction]];
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES];
    vtkp_h5_bounds(slab, start, count);
    bool fits = other->kind == BOX && vtkp_is_type(slab->dataset->type);
    for (int axis = 0; fits && axis < other->axes; axis++)
        fits = (axis < next || other->count[axis] == 1) &&
               start[axis] + count[axis] <= slab->dataset->lengths[axis];
    return fits;
}

static int64_t first_to_reach(const struct vtkp_h5_mappings *mappings, int64_t row)
{
    int64_t low = 0;
    for (int64_t high = mappings->count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (mappings->list[middle].reach <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Appends the slabs of the sources. Returns false if one cannot be followed. */
static bool list_parts(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                       struct vtkp_h5_mappings *mappings, struct vtkp_buffer *parts,
                       int64_t *visits)
{
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES];
    vtkp_h5_bounds(slab, start, count);
    for (struct mapping *at = mappings->list + first_to_reach(mappings, start[0]);
         at < mappings->list + mappings->count && at->floor < start[0] + count[0]; at++) {
        struct vtkp_h5_slab part = *slab;
        if (!narrow(&part, &at->own))
            continue;
        if (!vtkp_h5_can_afford(session, ++*visits, VTKP_PRICE_OF_ELEMENT, "virtual mappings") ||
            part.low[VTKP_H5_COMPONENT] != slab->low[VTKP_H5_COMPONENT] ||
            part.high[VTKP_H5_COMPONENT] != slab->high[VTKP_H5_COMPONENT] ||
            !source_of(session, slab->dataset, at) || !follow(at, &part))
            return false;
        vtkp_append(parts, &part, sizeof part);
    }
    return vtkp_h5_need(session, parts->has_failed ? NULL : parts);
}

static void extent_of(const struct vtkp_h5_slab *slab, int64_t extent[6])
{
    for (int64_t axis = 0; axis < 3; axis++) {
        extent[2 * axis] = slab->low[VTKP_H5_X + axis];
        extent[2 * axis + 1] = slab->high[VTKP_H5_X + axis];
    }
}

static bool are_covering(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                         const struct vtkp_h5_slab *parts, int64_t count)
{
    if (count <= 1)
        return count == 1 && vtkp_h5_slab_values(parts) == vtkp_h5_slab_values(slab);
    const struct vtkp_allocator *allocator = session->call->allocator;
    int64_t whole[6], wanted[6],
        steps = vtkp_budget_left(&session->file->budget) / VTKP_PRICE_OF_STEP;
    int64_t *extents = vtkp_h5_need(session, vtkp_allocate_zeros(allocator, count, sizeof whole));
    for (int64_t i = 0; extents && i < count; i++)
        extent_of(parts + i, extents + 6 * i);
    extent_of(slab, wanted);
    struct vtkp_error gap;
    const bool is_covered =
        extents &&
        vtkp_check_coverage_within(&steps, extents, count, whole, allocator, &gap) == VTKP_OK &&
        steps >= 0 && memcmp(whole, wanted, sizeof whole) == 0;
    vtkp_release(allocator, extents);
    return is_covered;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void visit_sources(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                          struct vtkp_h5_visitor *visitor, int depth)
{
    struct vtkp_h5_mappings *mappings =
        slab->dataset->layout == H5D_VIRTUAL && may_nest(session, depth)
            ? mappings_of(session, slab->dataset)
            : NULL;
    struct vtkp_buffer list = { .allocator = session->call->allocator };
    const bool is_listed = mappings && !mappings->has_irregular &&
                           list_parts(session, slab, mappings, &list, &visitor->visits);
    const struct vtkp_h5_slab *parts = (const void *)list.bytes;
    const int64_t count = (int64_t)(list.size / sizeof *parts);
    if (is_listed && are_covering(session, slab, parts, count)) {
        for (int64_t i = 0; i < count && vtkp_h5_ok(session); i++)
            visit_sources(session, parts + i, visitor, depth + 1);
    } else if (vtkp_h5_ok(session)) {
        visitor->visit(session, slab, visitor->state);
    }
    vtkp_buffer_free(&list);
}

void vtkp_h5_visit_sources(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                           struct vtkp_h5_visitor *visitor)
{
    visit_sources(session, slab, visitor, 0);
}
