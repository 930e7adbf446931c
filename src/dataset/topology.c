#include "dataset/topology.h"

#include "dataset/cell_types.h"
#include "dataset/faces.h"

/* Cells are checked in batches, widened to one type, so that the checking loop is tight. */
enum { BATCH = 512 };

struct vtkp_topology vtkp_topology_of(const vtkp_dataset *dataset, int list)
{
    struct vtkp_topology topology = {
        .cells = dataset->cell_lists[list],
        .connectivity = &vtkp_cell_part(dataset, list, VTKP_CONNECTIVITY)->view,
        .offsets = &vtkp_cell_part(dataset, list, VTKP_OFFSETS)->view,
        .points = vtkp_point_count(dataset),
    };
    topology.cells.count = vtkp_cells_in_list(dataset, list);
    topology.ids =
        topology.cells.is_one_per_point ? topology.points : vtkp_view_values(topology.connectivity);
    if (dataset->kind->cell_parts < VTKP_CELL_PARTS)
        return topology;

    const struct vtkp_named_array *degrees =
        vtkp_active_array(dataset, VTKP_CELL_DATA, VTKP_ROLE_HIGHER_ORDER_DEGREES);
    const struct vtkp_view *faces = &vtkp_cell_part(dataset, list, VTKP_FACES)->view;
    if (topology.cells.type == VTKP_MIXED_CELLS)
        topology.types = &vtkp_cell_part(dataset, list, VTKP_TYPES)->view;
    topology.faces = faces->tuples > 0 ? faces : NULL;
    topology.degrees = degrees ? &degrees->view : NULL;
    return topology;
}

/* The connectivity needs no watching, since each id is checked as it is written. */
int vtkp_watch_topology(struct vtkp_topology *topology, const struct vtkp_allocator *allocator,
                        struct vtkp_error *error)
{
    for (int part = VTKP_OFFSETS; part <= VTKP_FACES; part++) {
        const struct vtkp_view *view = vtkp_view_of_part(topology, part);
        if (!view || !vtkp_is_computed(&view->array))
            continue;
        topology->checksums[part] =
            vtkp_allocate_zeros(allocator, vtkp_divide_up(vtkp_view_values(view), VTKP_PAGE_VALUES),
                                sizeof(vtkp_page_checksum));
        if (!topology->checksums[part])
            return VTKP_OUT_OF_MEMORY(error);
    }
    return VTKP_OK;
}

void vtkp_free_topology(struct vtkp_topology *topology, const struct vtkp_allocator *allocator)
{
    for (int part = 0; part <= VTKP_FACES; part++)
        vtkp_release(allocator, (void *)topology->checksums[part]);
    vtkp_release(allocator, topology->face_marks);
}

static void count_up(uint8_t *to, int size, int64_t first, int64_t step, int64_t count)
{
    if (size == 4)
        for (int64_t i = 0; i < count; i++, first += step)
            vtkp_store_integer(to + 4 * i, 4, (uint64_t)first);
    else
        for (int64_t i = 0; i < count; i++, first += step)
            vtkp_store_integer(to + 8 * i, 8, (uint64_t)first);
}

/* Both subtract `first` from ids into `to`, unless that is NULL, and tell if all are below `end`.
 * They are written without a branch or a 64-bit comparison, which baseline vectors lack. */
VTKP_INLINE bool check_narrow_ids(const uint8_t *ids, uint8_t *to, int64_t count, uint32_t first,
                                  uint32_t end)
{
    uint32_t is_outside = 0;
    for (int64_t i = 0; i < count; i++) {
        uint32_t id = VTKP_LOAD_AS(uint32_t, ids + 4 * i) - first;
        is_outside |= id >= end ? UINT32_MAX : 0;
        if (to)
            memcpy(to + 4 * i, &id, sizeof id);
    }
    return !is_outside;
}

VTKP_INLINE bool check_wide_ids(const uint8_t *ids, uint8_t *to, int64_t count, uint64_t first,
                                uint64_t end)
{
    uint64_t signs = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t id = VTKP_LOAD_AS(uint64_t, ids + 8 * i) - first;
        signs |= id | (end - 1 - id);
        if (to)
            memcpy(to + 8 * i, &id, sizeof id);
    }
    return signs >> 63 == 0;
}

/* Widens the caller's 32-bit ids, for a mesh whose offsets need 64 bits. */
static const uint8_t *fetch_widened_ids(const struct vtkp_source *source, int64_t first,
                                        int64_t count, uint8_t *scratch)
{
    const struct vtkp_topology *topology = source->state;
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, topology);
    bool is_sound = true;
    for (int64_t done = 0; done < count && is_sound; done += BATCH) {
        int64_t ids[BATCH], batch = VTKP_MIN(count - done, (int64_t)BATCH);
        vtkp_pager_integers(&cursor.parts[VTKP_CONNECTIVITY], first + done, batch, ids);
        is_sound = check_wide_ids((const uint8_t *)ids, scratch + 8 * done, batch,
                                  (uint64_t)topology->cells.first_id, (uint64_t)topology->points);
    }
    return vtkp_fetched_cells(&cursor, source, is_sound ? scratch : NULL);
}

static const uint8_t *fetch_connectivity(const struct vtkp_source *source, int64_t first,
                                         int64_t count, uint8_t *scratch)
{
    const struct vtkp_topology *topology = source->state;
    int size = vtkp_type_size(source->type);
    if (topology->cells.is_one_per_point) {
        count_up(scratch, size, first, 1, count);
        return scratch;
    }
    const vtkp_array *given = &topology->connectivity->array;
    if (size > vtkp_type_size(given->type))
        return fetch_widened_ids(source, first, count, scratch);
    struct vtkp_source values =
        vtkp_view_source(topology->connectivity, given->type, vtkp_width(given));
    values.error = source->error;
    const uint8_t *ids = values.fetch(&values, first, count, scratch);
    if (!ids)
        return NULL;
    uint64_t end = (uint64_t)topology->points;
    if (topology->cells.first_id == 0)
        return (size == 4 ? check_narrow_ids(ids, NULL, count, 0, (uint32_t)end)
                          : check_wide_ids(ids, NULL, count, 0, end))
                   ? ids
                   : NULL;
    return (size == 4 ? check_narrow_ids(ids, scratch, count, 1, (uint32_t)end)
                      : check_wide_ids(ids, scratch, count, 1, end))
               ? scratch
               : NULL;
}

bool vtkp_cell_has_its_nodes(const struct vtkp_topology *topology, int type, int64_t nodes,
                             const int64_t *degrees)
{
    bool may_be_short =
        topology->cells.allows_short_cells && vtkp_cell_types[type].rule == VTKP_AT_LEAST;
    return may_be_short || vtkp_nodes_fit(type, nodes, degrees);
}

static bool cell_fits(struct vtkp_cell_cursor *cursor, int64_t cell, int64_t type, int64_t nodes)
{
    const struct vtkp_topology *topology = cursor->topology;
    int64_t degrees[3];
    return vtkp_is_cell_type(type) && (type != VTKP_POLYHEDRON || topology->faces) &&
           vtkp_cell_has_its_nodes(topology, (int)type, nodes,
                                   vtkp_degrees_of_cell(cursor, cell, degrees));
}

/* `ends` has the end of the cell before the batch, too. */
static bool batch_fits(struct vtkp_cell_cursor *cursor, int64_t first, int64_t count,
                       const int64_t *ends)
{
    const struct vtkp_topology *topology = cursor->topology;
    int64_t types[BATCH];
    if (topology->types)
        vtkp_pager_integers(&cursor->parts[VTKP_TYPES], first, count, types);
    else
        count_up((uint8_t *)types, sizeof *types, topology->cells.type, 0, count);
    /* For each type, a number of nodes that is known to fit, plus one. */
    uint64_t known[VTKP_CELL_TYPE_END] = { 0 };
    for (int64_t i = 0; i < count; i++) {
        uint64_t nodes = (uint64_t)ends[i + 1] - (uint64_t)ends[i], type = (uint64_t)types[i];
        if (VTKP_RARELY(type >= VTKP_CELL_TYPE_END || nodes > (uint64_t)topology->ids))
            return false;
        if (VTKP_RARELY(known[type] != nodes + 1)) {
            if (!cell_fits(cursor, first + i, types[i], (int64_t)nodes))
                return false;
            known[type] = topology->degrees ? 0 : nodes + 1;
        }
    }
    return (uint64_t)ends[count] <= (uint64_t)topology->ids && ends[count] >= ends[0];
}

static void load_ends(struct vtkp_cell_cursor *cursor, int64_t first, int64_t count, int64_t *ends)
{
    const struct vtkp_cell_list *cells = &cursor->topology->cells;
    if (!cells->has_offsets) {
        count_up((uint8_t *)ends, sizeof *ends, first * cells->nodes, cells->nodes, count + 1);
        return;
    }
    ends[0] = vtkp_end_of_cell(cursor, first - 1);
    vtkp_pager_integers(&cursor->parts[VTKP_OFFSETS], first + cells->leading_offsets, count,
                        ends + 1);
    for (int64_t i = 1; cells->first_offset && i <= count; i++)
        ends[i] = (int64_t)((uint64_t)ends[i] - 1);
}

static bool store_ends(struct vtkp_cell_cursor *cursor, int64_t first, int64_t count, uint8_t *to,
                       int size)
{
    const struct vtkp_topology *topology = cursor->topology;
    const struct vtkp_cell_list *cells = &topology->cells;
    if (!cells->has_offsets && !topology->degrees) {
        count_up(to, size, (first + 1) * cells->nodes, cells->nodes, count);
        return cell_fits(cursor, first, cells->type, cells->nodes);
    }
    for (int64_t done = 0; done < count; done += BATCH) {
        int64_t ends[BATCH + 1], batch = VTKP_MIN(count - done, (int64_t)BATCH);
        load_ends(cursor, first + done, batch, ends);
        if (!batch_fits(cursor, first + done, batch, ends))
            return false;
        vtkp_store_integers(to + done * size, size, ends + 1, batch);
    }
    return first + count < cells->count ||
           vtkp_end_of_cell(cursor, cells->count - 1) == topology->ids;
}

static const uint8_t *fetch_offsets(const struct vtkp_source *source, int64_t first, int64_t count,
                                    uint8_t *scratch)
{
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, source->state);
    const bool is_sound = store_ends(&cursor, first, count, scratch, vtkp_type_size(source->type));
    return vtkp_fetched_cells(&cursor, source, is_sound ? scratch : NULL);
}

/* Types are checked along with the offsets. */
static const uint8_t *load_types(struct vtkp_cell_cursor *cursor, int64_t first, int64_t count,
                                 uint8_t *scratch)
{
    const struct vtkp_view *types = cursor->topology->types;
    if (!types)
        return memset(scratch, cursor->topology->cells.type, (size_t)count);
    if (types->is_packed && !vtkp_is_padded(&types->array) &&
        vtkp_type_size(types->array.type) == 1)
        return vtkp_view_address(types, first);
    for (int64_t done = 0; done < count; done += BATCH) {
        int64_t wide[BATCH], batch = VTKP_MIN(count - done, (int64_t)BATCH);
        vtkp_pager_integers(&cursor->parts[VTKP_TYPES], first + done, batch, wide);
        vtkp_store_integers(scratch + done, 1, wide, batch);
    }
    return scratch;
}

static const uint8_t *fetch_types(const struct vtkp_source *source, int64_t first, int64_t count,
                                  uint8_t *scratch)
{
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, source->state);
    return vtkp_fetched_cells(&cursor, source, load_types(&cursor, first, count, scratch));
}

/* VTK 9.0 and ParaView 5.8 need the ids and offsets of a list to be of one type. It has the width
 * of the caller's ids, unless the mesh is too large for that. It is signed, which spares VTK a
 * conversion. */
static int index_type(const struct vtkp_topology *topology)
{
    const struct vtkp_view *ids = topology->connectivity;
    int64_t largest = VTKP_MAX(topology->points, topology->ids);
    if (topology->faces)
        largest = VTKP_MAX(largest, vtkp_view_values(topology->faces));
    bool is_wide = ids->tuples > 0 && vtkp_type_size(ids->array.type) == 8;
    return is_wide || largest > INT32_MAX ? VTKP_INT64 : VTKP_INT32;
}

struct vtkp_source vtkp_cell_source(const struct vtkp_topology *topology, int part)
{
    struct vtkp_source source = { VTKP_UINT8, 1, topology->cells.count, topology,
                                  .fetch = fetch_types };
    /* The types are also asked of structured datasets, which have no ids. */
    if (part == VTKP_TYPES)
        return source;
    source.type = index_type(topology);
    bool is_placeholder = topology->has_placeholder_faces;
    if (part == VTKP_CONNECTIVITY) {
        source.values = topology->ids;
        source.fetch = fetch_connectivity;
    } else if (part == VTKP_OFFSETS) {
        source.fetch = fetch_offsets;
    } else if (part == VTKP_FACES) {
        source.values = is_placeholder ? 1 : vtkp_view_values(topology->faces);
        source.fetch = is_placeholder ? vtkp_fetch_placeholder_faces : vtkp_fetch_faces;
    } else {
        source.fetch =
            is_placeholder ? vtkp_fetch_placeholder_face_offsets : vtkp_fetch_face_offsets;
    }
    return source;
}

int vtkp_find_higher_order_hexahedra(const struct vtkp_topology *topology, bool *has_any,
                                     struct vtkp_error *error)
{
    struct vtkp_cell_cursor cursor;
    vtkp_start_cell_cursor(&cursor, topology);
    int64_t end = topology->types ? topology->cells.count : VTKP_MIN(topology->cells.count, 1);
    uint8_t scratch[16 * BATCH];
    *has_any = false;
    for (int64_t first = 0; first < end && !*has_any; first += (int64_t)sizeof scratch) {
        int64_t count = VTKP_MIN(end - first, (int64_t)sizeof scratch);
        const uint8_t *types = load_types(&cursor, first, count, scratch);
        VTKP_TRY(vtkp_cell_cursor_status(&cursor, error));
        *has_any = memchr(types, VTKP_LAGRANGE_HEXAHEDRON, (size_t)count) ||
                   memchr(types, VTKP_BEZIER_HEXAHEDRON, (size_t)count);
    }
    return VTKP_OK;
}
