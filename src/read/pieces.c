#include "read/pieces.h"

#include <stdatomic.h>
#include <stdio.h>

#include "dataset/coverage.h"

/* This many tuples can be multiplied by the size of any value without an overflow. */
#define MOST_TUPLES (VTKP_LARGEST_ARRAY / 8)

/* Narrows `extent` to what it has in common with that of the part, if that has one. */
static void narrow_to(const struct vtkp_part *part, int64_t extent[6])
{
    for (int bound = 0; part && part->has_extent && bound < 6; bound++)
        extent[bound] = bound % 2 ? VTKP_MIN(extent[bound], part->extent[bound])
                                  : VTKP_MAX(extent[bound], part->extent[bound]);
}

static int count_in_extent(const int64_t extent[6], int64_t *points, int64_t *cells,
                           struct vtkp_error *error)
{
    *points = *cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t along = vtkp_points_along(extent, axis);
        if (!vtkp_multiply(*points, along, points) || *points > MOST_TUPLES)
            return VTKP_FAIL(error, VTKP_ERROR_DATA,
                             "the number of points in the extent overflows");
        *cells *= along - (along > 1); /* A flat axis counts as one layer. */
    }
    return VTKP_OK;
}

int vtkp_attach_budget(vtkp_reader *reader, struct vtkp_piece *piece)
{
    const struct vtkp_map_entry *last = piece->part->arrays.last;
    piece->budget = reader->budget;
    piece->is_paid = vtkp_arena_take(&reader->arena, (size_t)(last ? last->position + 1 : 0) *
                                                         sizeof *piece->is_paid);
    return piece->is_paid ? VTKP_OK : VTKP_OUT_OF_MEMORY(&reader->context->error);
}

int vtkp_open_declared(const struct vtkp_call *call, const struct vtkp_piece *piece,
                       const struct vtkp_declaration *array, struct vtkp_stored *stored)
{
    VTKP_TRY(vtkp_open_array(call, piece->file, array->handle, false, stored));
    if (atomic_exchange(&piece->is_paid[array->number], true))
        return vtkp_spend(piece->budget, 0, 1, call->error);
    return (array->is_repeated ? vtkp_pay_for_repeat : vtkp_pay_for_array)(piece->budget, stored,
                                                                           call->error);
}

int vtkp_add_piece(vtkp_reader *reader, const struct vtkp_input_file *file,
                   const struct vtkp_part *part, const struct vtkp_part *listing)
{
    struct vtkp_error *error = &reader->context->error;
    struct vtkp_piece piece = { file,
                                part,
                                listing ? file->name : NULL,
                                .points = part->points,
                                .first_point = reader->points,
                                .face_values = VTKP_UNKNOWN,
                                .has_old_hexahedra = VTKP_UNKNOWN };
    VTKP_TRY(vtkp_attach_budget(reader, &piece));
    char label[32];
    if (!listing && reader->part_count > 1) {
        (void)snprintf(label, sizeof label, "piece %td", part - reader->parts);
        piece.label = vtkp_arena_string(&reader->arena, label);
        if (!piece.label)
            return VTKP_OUT_OF_MEMORY(error);
    }
    for (int list = 0; list < reader->kind->cell_lists; list++) {
        piece.cells += part->list_cells[list];
        piece.ids[list] = part->list_cells[list] > 0 ? VTKP_UNKNOWN : 0;
        reader->list_cells[list] += part->list_cells[list];
    }
    reader->points += piece.points;
    reader->cells += piece.cells;
    if (VTKP_MAX(reader->points, reader->cells) > MOST_TUPLES)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "the number of points or cells overflows");
    if (vtkp_is_structured(reader)) {
        memcpy(piece.used, part->extent, sizeof piece.used);
        narrow_to(listing, piece.used);
        narrow_to(&reader->file->whole, piece.used);
        VTKP_TRY(count_in_extent(part->extent, &piece.points, &piece.cells, error));
    }
    vtkp_append(&reader->pieces, &piece, sizeof piece);
    return vtkp_buffer_status(&reader->pieces, error);
}

/* The whole is the box around the pieces, since a piece's file may state the extent of all. */
int vtkp_join_pieces(vtkp_reader *reader)
{
    if (!vtkp_is_structured(reader))
        return VTKP_OK;
    memcpy(reader->whole, (const int64_t[]){ 0, -1, 0, -1, 0, -1 }, sizeof reader->whole);
    for (int64_t i = 0; i < vtkp_piece_total(reader); i++)
        vtkp_enclose(reader->whole, vtkp_piece_at(reader, i)->used);
    return count_in_extent(reader->whole, &reader->points, &reader->cells, &reader->context->error);
}

/* Fails if the pieces leave a gap among the cells, or among the points. The check knows only cells,
 * so for points each extent is made one longer, which gives it a cell for each point. */
static int search_for_gap(vtkp_reader *reader, bool among_points, struct vtkp_error *error)
{
    const struct vtkp_allocator *allocator = &reader->context->allocator;
    int64_t count = vtkp_piece_total(reader), whole[6];
    int64_t *extents = vtkp_allocate_zeros(allocator, count, sizeof whole);
    if (!extents)
        return VTKP_OUT_OF_MEMORY(error);
    for (int64_t i = 0; i < count; i++) {
        const int64_t *used = vtkp_piece_at(reader, i)->used;
        bool grows = among_points && !vtkp_is_empty_extent(used);
        for (int bound = 0; bound < 6; bound++)
            extents[6 * i + bound] = used[bound] + (grows && bound % 2);
    }
    int64_t allowed = vtkp_budget_left(reader->budget) / VTKP_PRICE_OF_STEP, steps = allowed;
    int status = vtkp_check_coverage_within(&steps, extents, count, whole, allocator, error);
    vtkp_release(allocator, extents);
    VTKP_TRY(vtkp_spend(reader->budget, allowed - steps, VTKP_PRICE_OF_STEP, error));
    return status;
}

int vtkp_check_covered(vtkp_reader *reader, bool needs_cells)
{
    struct vtkp_error *error = &reader->context->error, among_cells;
    if (reader->is_covered || (reader->has_all_points && !needs_cells) ||
        vtkp_piece_total(reader) < 2 || !vtkp_is_structured(reader))
        return VTKP_OK;
    int status = search_for_gap(reader, false, &among_cells);
    reader->is_covered = status == VTKP_OK;
    if (status == VTKP_ERROR_DATA && !needs_cells) {
        status = search_for_gap(reader, true, error);
        reader->has_all_points = status == VTKP_OK;
        if (status != VTKP_ERROR_DATA)
            return status;
    }
    if (status != VTKP_OK)
        *error = among_cells;
    return status;
}
