#include "read/selection.h"

#include "read/share.h"

struct visitor {
    const struct vtkp_selection *selection;
    int (*visit)(void *state, struct vtkp_placement *box, struct vtkp_piece *piece);
    void *state;
};

/* Places `count` tuples of the piece's share, from `begin` on, at `first_in_whole`. */
static struct vtkp_placement list_placement(const struct vtkp_item *item,
                                            const struct vtkp_piece *piece, int64_t begin,
                                            int64_t count, int64_t first_in_whole)
{
    return (struct vtkp_placement){ { vtkp_share_tuples(item, piece), 1, 1 },
                                    { begin, 0, 0 },
                                    { begin + count, 1, 1 },
                                    { first_in_whole - begin, 0, 0 },
                                    { item->tuples, 1, 1 },
                                    item->domain == VTKP_OF_IDS ? piece->first_point : 0 };
}

static void place_in_grid(const struct vtkp_item *item, const struct vtkp_piece *piece,
                          const int64_t *whole, struct vtkp_placement *box)
{
    const int64_t *extent = piece->part->extent, *used = piece->used;
    bool is_used = true;
    for (int64_t axis = 0; axis < 3; axis++) {
        box->dims[axis] = vtkp_tuples_along(item, extent, axis);
        box->whole[axis] = vtkp_tuples_along(item, whole, axis);
        box->low[axis] = used[2 * axis] - extent[2 * axis];
        box->high[axis] = box->low[axis] + vtkp_points_along(used, axis) -
                          (vtkp_points_along(whole, axis) - box->whole[axis]);
        box->origin[axis] = extent[2 * axis] - whole[2 * axis];
        /* A flat whole may lie on the piece's upper face. It then has the last layer of cells. */
        if (box->low[axis] == box->dims[axis] && box->high[axis] > box->low[axis]) {
            box->low[axis]--;
            box->high[axis]--;
            box->origin[axis]++;
        }
        is_used &= vtkp_points_along(used, axis) > 0;
    }
    box->shift = 0;
    const int axis = item->list;
    if (item->domain == VTKP_OF_AXIS)
        *box = list_placement(item, piece, box->low[axis],
                              is_used ? box->high[axis] - box->low[axis] : 0,
                              box->origin[axis] + box->low[axis]);
}

static bool is_on_grid(const vtkp_reader *reader, const struct vtkp_item *item)
{
    return vtkp_is_structured(reader) && item->domain != VTKP_OF_FIELD;
}

/* Boxes that cover the whole overlap if and only if their tuples add up to more than it has. */
bool vtkp_boxes_overlap(const vtkp_reader *reader, const struct vtkp_item *item)
{
    int64_t left = item->tuples;
    for (int64_t i = 0; is_on_grid(reader, item) && i < item->piece_count && left >= 0; i++) {
        struct vtkp_placement box;
        place_in_grid(item, item->pieces + i, reader->whole, &box);
        left -= vtkp_tuples_in_box(&box);
    }
    return left < 0;
}

/* A destination with one component takes each value of a wider item as a tuple. */
static int visit_box(const struct visitor *visitor, struct vtkp_placement *box,
                     struct vtkp_piece *piece)
{
    const int components = visitor->selection->item->components;
    if (visitor->selection->destination.view.array.components != components) {
        int64_t *const along_row[] = { box->dims, box->low, box->high, box->origin, box->whole };
        for (size_t i = 0; i < VTKP_COUNT_OF(along_row); i++)
            *along_row[i] *= components;
    }
    return visitor->visit(visitor->state, box, piece);
}

/* This test is quicker than clipping, which matters when single rows are read from many pieces. */
static bool may_meet(const struct vtkp_piece *piece, const int64_t *whole,
                     const struct vtkp_grid_box *box)
{
    for (int64_t axis = 2; axis >= 0; axis--)
        if (piece->used[2 * axis] - whole[2 * axis] >= box->high[axis] ||
            piece->used[2 * axis + 1] - whole[2 * axis] < box->low[axis])
            return false;
    return true;
}

static int visit_grid(vtkp_reader *reader, const struct visitor *visitor)
{
    const struct vtkp_item *item = visitor->selection->item;
    const struct vtkp_grid_box *wanted = visitor->selection->box;
    VTKP_TRY(vtkp_check_covered(reader, item->domain == VTKP_OF_CELLS));
    for (int64_t i = 0; i < item->piece_count; i++) {
        struct vtkp_piece *piece = item->pieces + i;
        if (wanted && !may_meet(piece, reader->whole, wanted))
            continue;
        struct vtkp_placement box;
        place_in_grid(item, piece, reader->whole, &box);
        if (wanted)
            vtkp_clip(&box, wanted);
        VTKP_TRY(visit_box(visitor, &box, piece));
    }
    return VTKP_OK;
}

/* The cell data of PolyData runs through each list of all pieces before the next list. */
static int visit_lists(const vtkp_reader *reader, const struct visitor *visitor)
{
    const struct vtkp_item *item = visitor->selection->item;
    int lists =
        item->domain == VTKP_OF_CELLS && item->piece_count > 1 ? reader->kind->cell_lists : 1;
    int64_t first_in_whole[VTKP_MOST_CELL_LISTS] = { 0 }, first_id = 0;
    for (int list = 1; list < lists; list++)
        first_in_whole[list] = first_in_whole[list - 1] + reader->list_cells[list - 1];
    for (int64_t i = 0; i < item->piece_count; i++) {
        struct vtkp_piece *piece = item->pieces + i;
        for (int64_t list = 0, begin = 0; list < lists; list++) {
            int64_t count =
                lists > 1 ? piece->part->list_cells[list] : vtkp_share_tuples(item, piece);
            struct vtkp_placement box =
                list_placement(item, piece, begin, count, first_in_whole[list]);
            box.shift += first_id;
            VTKP_TRY(visit_box(visitor, &box, piece));
            begin += count;
            first_in_whole[list] += count;
        }
        first_id += item->domain == VTKP_OF_OFFSETS ? piece->ids[item->list] : 0;
    }
    return VTKP_OK;
}

int vtkp_visit_boxes(vtkp_reader *reader, const struct vtkp_selection *selection,
                     int (*visit)(void *state, struct vtkp_placement *box,
                                  struct vtkp_piece *piece),
                     void *state)
{
    const struct visitor visitor = { selection, visit, state };
    return is_on_grid(reader, selection->item) ? visit_grid(reader, &visitor)
                                               : visit_lists(reader, &visitor);
}
