#include "read/pieces.h"

#include <stdio.h>

#include "dataset/coverage.h"

/* Leaves room to multiply by the components and the size of a value after one more check. */
#define MOST_TUPLES (VTKP_LARGEST_ARRAY / 8)

/* Narrows `extent` to what the attribute, if it is there, has in common with it. */
static int narrow_to(const struct vtkp_node *node, const char *name, int64_t extent[6],
                     struct vtkp_error *error)
{
    int32_t given[6];
    if (!vtkp_attribute(node, name))
        return VTKP_OK;
    VTKP_TRY(vtkp_get_numbers(node, name, VTKP_INT32, 6, given, error));
    for (int bound = 0; bound < 6; bound++)
        extent[bound] = bound % 2 ? VTKP_MIN(extent[bound], given[bound])
                                  : VTKP_MAX(extent[bound], given[bound]);
    return VTKP_OK;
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
        *cells *= along - (along > 1); /* a flat axis counts as one layer */
    }
    return VTKP_OK;
}

static int measure_structured(const vtkp_reader *reader, const struct vtkp_node *listing,
                              struct vtkp_piece *piece)
{
    struct vtkp_error *error = &reader->context->error;
    if (!vtkp_attribute(piece->node, "Extent"))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "a piece has no Extent");
    for (int bound = 0; bound < 6; bound++)
        piece->extent[bound] = bound % 2 ? INT32_MAX : INT32_MIN;
    VTKP_TRY(narrow_to(piece->node, "Extent", piece->extent, error));
    memcpy(piece->used, piece->extent, sizeof piece->used);
    VTKP_TRY(narrow_to(listing, "Extent", piece->used, error));
    VTKP_TRY(narrow_to(reader->file->body, "WholeExtent", piece->used, error));
    return count_in_extent(piece->extent, &piece->points, &piece->cells, error);
}

static int measure_unstructured(const vtkp_reader *reader, struct vtkp_piece *piece)
{
    struct vtkp_error *error = &reader->context->error;
    if (!vtkp_attribute(piece->node, "NumberOfPoints"))
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "a piece has no NumberOfPoints");
    VTKP_TRY(vtkp_get_count(piece->node, "NumberOfPoints", &piece->points, error));
    for (int list = 0; list < reader->kind->cell_lists; list++) {
        char name[32];
        (void)snprintf(name, sizeof name, "NumberOf%s", reader->kind->list_names[list]);
        VTKP_TRY(vtkp_get_count(piece->node, name, &piece->list_cells[list], error));
        piece->cells += piece->list_cells[list];
        piece->ids[list] = VTKP_UNKNOWN;
    }
    return VTKP_OK;
}

int vtkp_add_piece(vtkp_reader *reader, const struct vtkp_xml_file *file,
                   const struct vtkp_node *node, const struct vtkp_node *listing)
{
    struct vtkp_piece piece = { file, node, .face_values = VTKP_UNKNOWN,
                                .has_old_hexahedra = VTKP_UNKNOWN };
    VTKP_TRY(reader->kind->flags & VTKP_HAS_EXTENT ? measure_structured(reader, listing, &piece)
                                                   : measure_unstructured(reader, &piece));
    vtkp_append(&reader->pieces, &piece, sizeof piece);
    return vtkp_buffer_status(&reader->pieces, &reader->context->error);
}

/* The box around the pieces, and not WholeExtent, which in one piece's file may be that of all. */
static int join_structured(vtkp_reader *reader)
{
    memcpy(reader->whole, (const int64_t[]){ 0, -1, 0, -1, 0, -1 }, sizeof reader->whole);
    for (int64_t i = 0; i < vtkp_piece_total(reader); i++)
        vtkp_enclose(reader->whole, vtkp_piece_at(reader, i)->used);
    return count_in_extent(reader->whole, &reader->points, &reader->cells, &reader->context->error);
}

int vtkp_join_pieces(vtkp_reader *reader)
{
    struct vtkp_error *error = &reader->context->error;
    for (size_t axis = 0; axis < 3; axis++)
        reader->spacing[axis] = reader->direction[4 * axis] = 1;
    if (reader->kind->flags & VTKP_HAS_SPACING) {
        VTKP_TRY(
            vtkp_get_numbers(reader->file->body, "Origin", VTKP_FLOAT64, 3, reader->origin, error));
        VTKP_TRY(vtkp_get_numbers(reader->file->body, "Spacing", VTKP_FLOAT64, 3, reader->spacing,
                                  error));
        VTKP_TRY(vtkp_get_numbers(reader->file->body, "Direction", VTKP_FLOAT64, 9,
                                  reader->direction, error));
    }
    if (reader->kind->flags & VTKP_HAS_EXTENT)
        return join_structured(reader);
    for (int64_t i = 0; i < vtkp_piece_total(reader); i++) {
        reader->points += vtkp_piece_at(reader, i)->points;
        reader->cells += vtkp_piece_at(reader, i)->cells;
        if (VTKP_MAX(reader->points, reader->cells) > MOST_TUPLES)
            return VTKP_FAIL(error, VTKP_ERROR_DATA, "the number of points or cells overflows");
    }
    return VTKP_OK;
}

int vtkp_check_covered(vtkp_reader *reader)
{
    vtkp_context *context = reader->context;
    int64_t count = vtkp_piece_total(reader), whole[6];
    if (reader->is_covered || count < 2 || !(reader->kind->flags & VTKP_HAS_EXTENT))
        return VTKP_OK;
    int64_t *extents = vtkp_allocate_zeros(&context->allocator, count, sizeof whole);
    if (!extents)
        return VTKP_OUT_OF_MEMORY(&context->error);
    for (int64_t i = 0; i < count; i++)
        memcpy(extents + 6 * i, vtkp_piece_at(reader, i)->used, sizeof whole);
    int status = vtkp_check_coverage(extents, count, whole, &context->allocator, &context->error);
    vtkp_release(&context->allocator, extents);
    reader->is_covered = status == VTKP_OK;
    return status;
}
