/* The boxes of a level lie end to end in each of its arrays. */
#include <math.h>

#include "hdf5/read/groups.h"
#include "hdf5/read/kinds.h"
#include "hdf5/read/tables.h"
#include "read/pieces.h"

/* Gives the leaf whose offsets are those of the level. */
static struct vtkp_h5_leaf leaf_of_level(const struct vtkp_h5_leaf *leaf, const char *level)
{
    struct vtkp_h5_leaf own = *leaf;
    own.group = vtkp_h5_print(leaf->session, "%s/%s", leaf->group, level);
    own.steps = leaf->steps ? vtkp_h5_print(leaf->session, "%s/%s", leaf->steps, level) : NULL;
    own.has_old_names = own.steps && vtkp_h5_find(leaf->session, own.steps, "NumberOfAMRBox");
    return own;
}

/* Reads a box as an extent of points. The file counts cells, so along a flat axis its box ends
 * before it starts. */
static void read_box(struct vtkp_h5_session *session, struct vtkp_h5_dataset *boxes, int64_t row,
                     int64_t extent[6], int64_t tuples[2])
{
    bool fits = true;
    tuples[VTKP_POINT_DATA] = tuples[VTKP_CELL_DATA] = 1;
    for (int bound = 0; bound < 6; bound++)
        extent[bound] = vtkp_h5_index_at(session, boxes, row, bound) + bound % 2;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t points = vtkp_points_along(extent, axis);
        fits = fits && vtkp_multiply(tuples[VTKP_POINT_DATA], points, &tuples[VTKP_POINT_DATA]) &&
               tuples[VTKP_POINT_DATA] <= VTKP_LARGEST_ARRAY / 8;
        tuples[VTKP_CELL_DATA] *= fits ? points - (points > 1) : 0;
    }
    if (!fits)
        VTKP_H5_DAMAGED(session, "%s: the size of box %" PRId64 " overflows", boxes->name, row);
}

static void add_level(const struct vtkp_h5_leaf *leaf, const char *name)
{
    struct vtkp_h5_session *session = leaf->session;
    const struct vtkp_h5_leaf level = leaf_of_level(leaf, name);
    struct vtkp_h5_dataset *boxes = vtkp_h5_table(session, level.group, "AMRBox");
    const char *counts = level.has_old_names ? "NumberOfAMRBox" : "NumberOfAMRBoxes",
               *offsets = level.has_old_names ? "AMRBoxOffset" : "AMRBoxOffsets";
    if (leaf->step_count > 1) {
        vtkp_h5_table(session, level.steps, counts);
        vtkp_h5_table(session, level.steps, offsets);
    }
    if (!vtkp_h5_ok(session))
        return;
    struct vtkp_h5_node node = { leaf->group, leaf->step, name,
                                 .boxes =
                                     vtkp_h5_step_entry(&level, counts, 0, boxes->lengths[0]) };
    const int64_t first = vtkp_h5_step_entry(&level, offsets, 0, 0);
    double *spacing =
        vtkp_h5_need(session, vtkp_arena_take(&leaf->file->arena, 3 * sizeof *spacing));
    if (!vtkp_h5_get_numbers(session, session->file->id, level.group, "Spacing", spacing, 3))
        spacing = NULL;
    vtkp_h5_add_inner_part(
        session, leaf->file,
        (struct vtkp_part){ .name = name, .time = (double)NAN, .spacing = spacing }, NULL);
    int64_t *totals = vtkp_h5_need(session, vtkp_arena_take(&leaf->file->arena, sizeof node.first));
    node.totals = totals;
    for (; node.box < node.boxes && vtkp_h5_ok(session); node.box++) {
        int64_t tuples[2];
        read_box(session, boxes, first + node.box, node.extent, tuples);
        vtkp_h5_add_inner_part(session, leaf->file,
                               (struct vtkp_part){ .depth = 1, .time = (double)NAN }, &node);
        for (int place = VTKP_POINT_DATA; vtkp_h5_ok(session) && place <= VTKP_CELL_DATA; place++)
            node.first[place] = VTKP_MIN(node.first[place] + tuples[place], VTKP_LARGEST_ARRAY);
    }
    if (totals)
        memcpy(totals, node.first, sizeof node.first);
}

void vtkp_h5_describe_amr(const struct vtkp_h5_leaf *leaf)
{
    struct vtkp_h5_session *session = leaf->session;
    vtkp_h5_get_numbers(session, session->file->id, leaf->group, "Origin", leaf->file->origin, 3);
    for (int level = 0;
         vtkp_h5_exists(session, vtkp_h5_print(session, "%s/Level%d", leaf->group, level));
         level++) {
        const char *name =
            vtkp_h5_need(session, vtkp_arena_string(&leaf->file->arena,
                                                    vtkp_h5_print(session, "Level%d", level)));
        if (name)
            add_level(leaf, name);
    }
}

/* Like VTK, it deals out the field data of a level without steps evenly among its boxes. */
void vtkp_h5_describe_amr_box(const struct vtkp_h5_leaf *leaf, const struct vtkp_h5_node *node)
{
    struct vtkp_h5_session *session = leaf->session;
    struct vtkp_input_file *file = leaf->file;
    const struct vtkp_h5_leaf level = leaf_of_level(leaf, node->level);
    struct vtkp_part part = { .time = (double)NAN, .has_extent = true };
    memcpy(part.extent, node->extent, sizeof part.extent);
    vtkp_h5_get_numbers(session, session->file->id, leaf->group, "Origin", file->origin, 3);
    vtkp_h5_get_numbers(session, session->file->id, level.group, "Spacing", file->spacing, 3);
    for (int place = VTKP_POINT_DATA;
         place <= (leaf->step_count > 1 ? VTKP_CELL_DATA : VTKP_FIELD_DATA); place++) {
        int64_t tuples = 1;
        for (int axis = 0; axis < 3; axis++) {
            const int64_t points = vtkp_points_along(part.extent, axis);
            tuples *= vtkp_place_length(points, place);
        }
        struct vtkp_h5_leaf_array *array = vtkp_h5_list_arrays(&level, level.group, place, 0);
        for (; array && array->dataset; array++) {
            const bool is_field = place == VTKP_FIELD_DATA;
            const int64_t rows = is_field ? array->dataset->lengths[0] / node->boxes : tuples;
            if (!is_field)
                vtkp_h5_note_step_rows(&level, array, node->totals[place]);
            array->next_row += is_field ? node->box * rows : node->first[place];
            array->is_repeated = false;
            struct vtkp_h5_share *share =
                vtkp_h5_declare_rows(&level, is_field ? &file->whole : &part, array, rows);
            if (share)
                share->is_flattened = !is_field;
        }
    }
    vtkp_h5_add_part(session, file, &part);
}
