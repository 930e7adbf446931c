/* The public calls that give a mesh its cells. They check the description; writing checks values.
 */
#include "dataset/cell_types.h"
#include "dataset/dataset.h"
#include "dataset/pager.h"

enum { VERTS, LINES, POLYS, STRIPS };

struct draft {
    vtkp_dataset *dataset;
    int list;
    struct vtkp_cell_list cells;
    struct vtkp_view views[VTKP_CELL_PARTS];
    struct vtkp_error error;
};

static int check_integers(const vtkp_array *array, int part, struct vtkp_error *error)
{
    if (!vtkp_is_integer_type(array->type))
        return VTKP_REFUSE(error, "the type must be an integer, not %s",
                           vtkp_type_name(array->type));
    if (part != VTKP_TYPES && vtkp_type_size(array->type) < 4)
        return VTKP_REFUSE(error, "the type must have 32 or 64 bits, not be %s",
                           vtkp_type_name(array->type));
    return VTKP_OK;
}

static int take_view(struct draft *draft, int part, const vtkp_array *array)
{
    int status =
        vtkp_view_init(&draft->views[part], array, &draft->dataset->allocator, &draft->error);
    if (status == VTKP_OK)
        status = check_integers(array, part, &draft->error);
    return vtkp_blame(&draft->error, status, "%s", vtkp_cell_part_nouns[part]);
}

static int choose_list(struct draft *draft, int type)
{
    const struct vtkp_kind *kind = draft->dataset->kind;
    draft->cells.type = type;
    if (kind->cell_lists == 0)
        return VTKP_REFUSE(&draft->error, "%s has no list of cells", kind->name);
    if (kind->cell_lists == 1)
        return VTKP_OK;
    switch (type) {
    case VTKP_VERTEX:
    case VTKP_POLY_VERTEX:
        draft->list = VERTS;
        return VTKP_OK;
    case VTKP_LINE:
    case VTKP_POLY_LINE:
        draft->list = LINES;
        return VTKP_OK;
    case VTKP_TRIANGLE:
    case VTKP_QUAD:
    case VTKP_POLYGON:
        draft->list = POLYS;
        return VTKP_OK;
    case VTKP_TRIANGLE_STRIP:
        draft->list = STRIPS;
        return VTKP_OK;
    default:
        return VTKP_REFUSE(&draft->error, "PolyData takes vertices, lines, polygons and strips, "
                                          "each through vtkp_set_cells_of_type()");
    }
}

static int take_ids(struct draft *draft, const vtkp_array *connectivity, int first_id)
{
    if (first_id != 0 && first_id != 1)
        return VTKP_REFUSE(&draft->error, "the id of the first point must be 0 or 1, not %d",
                           first_id);
    draft->cells.first_id = first_id;
    return take_view(draft, VTKP_CONNECTIVITY, connectivity);
}

/* `count` is the number of cells, or -1 if only the offsets tell it. */
static int take_offsets(struct draft *draft, const vtkp_array *array, int64_t count)
{
    VTKP_TRY(take_view(draft, VTKP_OFFSETS, array));
    struct vtkp_cell_list *cells = &draft->cells;
    const struct vtkp_view *offsets = &draft->views[VTKP_OFFSETS];
    int64_t given = vtkp_view_values(offsets),
            ids = vtkp_view_values(&draft->views[VTKP_CONNECTIVITY]);
    struct vtkp_pager pager;
    vtkp_start_pager(&pager, offsets, vtkp_cell_part_nouns[VTKP_OFFSETS], NULL, &draft->error);
    int64_t first = given > 0 ? vtkp_pager_integer(&pager, 0) : -1;
    bool is_row_pointer = first == 1 && cells->first_id == 1;
    if (count < 0)
        count = given - (first == 0 ||
                         (is_row_pointer && vtkp_pager_integer(&pager, given - 1) == ids + 1));
    VTKP_TRY(draft->error.status);
    if (given != count && given != count + 1)
        return VTKP_REFUSE(&draft->error,
                           "%" PRId64 " offsets for %" PRId64
                           " cells; there must be as many, or one more",
                           given, count);
    if (given > count && first != 0 && !is_row_pointer)
        return VTKP_REFUSE(
            &draft->error,
            "there is one more offset than cells, so the first must be 0, not %" PRId64, first);
    if (count == 0 && ids > 0)
        return VTKP_REFUSE(&draft->error, "%" PRId64 " point ids, but no cells", ids);
    cells->count = count;
    cells->has_offsets = true;
    cells->leading_offsets = given > count;
    cells->first_offset = given > count && is_row_pointer;
    return VTKP_OK;
}

static int count_uniform_cells(struct draft *draft)
{
    const struct vtkp_cell_info *info = &vtkp_cell_types[draft->cells.type];
    const struct vtkp_view *connectivity = &draft->views[VTKP_CONNECTIVITY];
    int64_t ids = vtkp_view_values(connectivity), nodes = vtkp_width(&connectivity->array);
    if (nodes == 1 && info->rule == VTKP_EXACTLY)
        nodes = VTKP_MAX(info->least_nodes, 1);
    if (nodes < info->least_nodes && ids > 0)
        return VTKP_REFUSE(
            &draft->error,
            "cells of type %d (%s) need offsets, or a connectivity with one component per node",
            draft->cells.type, info->name);
    if (ids % nodes != 0)
        return VTKP_REFUSE(&draft->error,
                           "%" PRId64 " point ids are no whole number of cells of type %d (%s)",
                           ids, draft->cells.type, info->name);
    draft->cells.nodes = nodes;
    draft->cells.count = ids / nodes;
    return VTKP_OK;
}

/* Replaces the list by the draft, or discards the draft. */
static int conclude(struct draft *draft, int status)
{
    vtkp_dataset *dataset = draft->dataset;
    for (int part = 0; part < VTKP_CELL_PARTS; part++) {
        if (status == VTKP_OK && part < dataset->kind->cell_parts)
            vtkp_replace_view(dataset, vtkp_cell_part(dataset, draft->list, part),
                              draft->views[part]);
        else
            vtkp_view_free(&draft->views[part], &dataset->allocator);
    }
    if (status == VTKP_OK)
        dataset->cell_lists[draft->list] = draft->cells;
    return vtkp_keep_error(dataset, status, &draft->error);
}

static int draft_mixed(struct draft *draft, const vtkp_array *types, const vtkp_array *connectivity,
                       const vtkp_array *offsets, int first_id)
{
    VTKP_TRY(choose_list(draft, VTKP_MIXED_CELLS));
    VTKP_TRY(take_view(draft, VTKP_TYPES, types));
    VTKP_TRY(take_ids(draft, connectivity, first_id));
    return take_offsets(draft, offsets, vtkp_view_values(&draft->views[VTKP_TYPES]));
}

int vtkp_set_cells(vtkp_dataset *dataset, const vtkp_array *types, const vtkp_array *connectivity,
                   const vtkp_array *offsets, int first_id)
{
    struct draft draft = { .dataset = dataset };
    return dataset ? conclude(&draft, draft_mixed(&draft, types, connectivity, offsets, first_id))
                   : VTKP_ERROR_ARGUMENT;
}

static int draft_of_type(struct draft *draft, int type, const vtkp_array *connectivity,
                         const vtkp_array *offsets, int first_id)
{
    if (!vtkp_is_cell_type(type))
        return VTKP_REFUSE(&draft->error, "unknown cell type %d", type);
    VTKP_TRY(choose_list(draft, type));
    VTKP_TRY(take_ids(draft, connectivity, first_id));
    VTKP_TRY(offsets ? take_offsets(draft, offsets, -1) : count_uniform_cells(draft));
    if (!offsets && draft->cells.nodes > 1 && draft->cells.count > 0 &&
        vtkp_is_table(connectivity) && connectivity->extent[0] != draft->cells.nodes)
        return VTKP_REFUSE(&draft->error,
                           "the connectivity's first axis has %" PRId64
                           " ids, but a cell has %" PRId64 "; say which axis holds its components",
                           connectivity->extent[0], draft->cells.nodes);
    /* A mesh that comes in one block per type would silently lose all but the last. */
    const struct vtkp_cell_list *earlier = &draft->dataset->cell_lists[draft->list];
    if (earlier->count > 0 && draft->cells.count > 0 && earlier->type != type &&
        earlier->type != VTKP_MIXED_CELLS && !earlier->allows_short_cells)
        return VTKP_REFUSE(
            &draft->error,
            "cells of type %d (%s) would replace those of type %d (%s); give both in "
            "one call with offsets, or first set no cells",
            type, vtkp_cell_types[type].name, earlier->type, vtkp_cell_types[earlier->type].name);
    return VTKP_OK;
}

int vtkp_set_cells_of_type(vtkp_dataset *dataset, int cell_type, const vtkp_array *connectivity,
                           const vtkp_array *offsets, int first_id)
{
    struct draft draft = { .dataset = dataset };
    return dataset
               ? conclude(&draft, draft_of_type(&draft, cell_type, connectivity, offsets, first_id))
               : VTKP_ERROR_ARGUMENT;
}

int vtkp_set_vertex_cells(vtkp_dataset *dataset)
{
    struct draft draft = { .dataset = dataset, .cells = { .is_one_per_point = true, .nodes = 1 } };
    return dataset ? conclude(&draft, choose_list(&draft, VTKP_VERTEX)) : VTKP_ERROR_ARGUMENT;
}

int vtkp_set_faces(vtkp_dataset *dataset, const vtkp_array *faces)
{
    if (!dataset)
        return VTKP_ERROR_ARGUMENT;
    struct draft draft = { .dataset = dataset };
    int type = dataset->cell_lists[0].type;
    if (type != VTKP_MIXED_CELLS && type != VTKP_POLYHEDRON)
        return conclude(
            &draft,
            VTKP_REFUSE(
                &draft.error,
                "faces belong to the polyhedra of an UnstructuredGrid; set those cells first"));
    int status = take_view(&draft, VTKP_FACES, faces);
    if (status != VTKP_OK)
        return conclude(&draft, status);
    vtkp_replace_view(dataset, vtkp_cell_part(dataset, 0, VTKP_FACES), draft.views[VTKP_FACES]);
    vtkp_clear_cache(&vtkp_cell_part(dataset, 0, VTKP_FACE_OFFSETS)->cache);
    return VTKP_OK;
}
