#include "hdf5/shares.h"

#include "write/shapes.h"

bool vtkp_spans_grid(const struct vtkp_h5_array *array)
{
    return vtkp_is_grid_unit(array->unit) && array->place != VTKP_FIELD_DATA &&
           array->purpose != VTKP_H5_COORDINATES;
}

int64_t vtkp_count_shares(const struct vtkp_h5_array *array)
{
    const int64_t pieces = array->unit->piece_count;
    return array->place == VTKP_FIELD_DATA ? VTKP_MIN(pieces, 1) : pieces;
}

static int64_t rows_of(const struct vtkp_h5_array *array, const struct vtkp_h5_piece *piece)
{
    switch (array->purpose) {
    case VTKP_H5_CONNECTIVITY:
        return piece->counts[VTKP_H5_LIST_IDS + array->index];
    case VTKP_H5_OFFSETS:
    case VTKP_H5_TYPES:
    case VTKP_H5_FIRST_FACE_ARRAY + VTKP_ENDS_OF_CELLS:
        return piece->counts[VTKP_H5_LIST_CELLS + array->index];
    case VTKP_H5_FIRST_FACE_ARRAY + VTKP_FACE_POINTS:
        return piece->counts[VTKP_H5_FACE_IDS];
    case VTKP_H5_FIRST_FACE_ARRAY + VTKP_FACE_ENDS:
    case VTKP_H5_FIRST_FACE_ARRAY + VTKP_FACES_OF_CELLS:
        return piece->counts[VTKP_H5_FACES];
    default:
        return array->place == VTKP_FIELD_DATA
                   ? array->field_tuples
                   : piece->counts[array->place == VTKP_CELL_DATA ? VTKP_H5_CELLS : VTKP_H5_POINTS];
    }
}

struct vtkp_tuple_box vtkp_box_of_share(const struct vtkp_h5_array *array, int64_t piece,
                                        int64_t *rows)
{
    const struct vtkp_h5_unit *unit = array->unit;
    const struct vtkp_h5_piece *own = &unit->pieces[piece];
    struct vtkp_tuple_box box = { .lengths = { 1, 1, 1 } };
    if (!vtkp_is_grid_unit(unit) || array->place == VTKP_FIELD_DATA) {
        box.start[2] = *rows + vtkp_holds_offsets(array);
        box.lengths[2] = rows_of(array, own);
        *rows = box.start[2] + box.lengths[2];
        /* The cells of a piece without polyhedra all end at face 0. */
        if (array->purpose >= VTKP_H5_FIRST_FACE_ARRAY && own->counts[VTKP_H5_FACES] == 0)
            box.lengths[2] = 0;
        return box;
    }
    for (size_t axis = 0; axis < 3; axis++) {
        if (array->purpose == VTKP_H5_COORDINATES && (int)axis != array->index)
            continue;
        const size_t side = array->purpose == VTKP_H5_COORDINATES ? 2 : 2 - axis;
        const int64_t length = own->extent[2 * axis + 1] - own->extent[2 * axis] +
                               (array->place != VTKP_CELL_DATA || unit->dims[axis] == 1);
        box.start[side] = own->extent[2 * axis] - unit->whole[2 * axis];
        box.lengths[side] = own->counts[VTKP_H5_POINTS] > 0 ? VTKP_MAX(length, 0) : 0;
    }
    return box;
}

struct vtkp_shape vtkp_joined_shape(const struct vtkp_h5_array *array)
{
    struct vtkp_shape shape = { array->type, 1, .has_components = array->components > 1 };
    const int64_t *dims = array->unit->dims;
    if (vtkp_spans_grid(array) &&
        array->purpose == VTKP_H5_POINT_LIST) /* The points keep their flat axes. */
        shape = (struct vtkp_shape){
            array->type, 3, { dims[2], dims[1], dims[0] }, .has_components = true
        };
    else if (vtkp_spans_grid(array))
        vtkp_shape_of_image(dims, array->place, &shape);
    else if (array->purpose == VTKP_H5_COORDINATES)
        shape.lengths[0] = dims[array->index];
    else
        for (int64_t i = 0; i < vtkp_count_shares(array); i++)
            vtkp_box_of_share(array, i, &shape.lengths[0]);
    if (shape.has_components)
        shape.lengths[shape.axes++] = array->components;
    return shape;
}

void vtkp_lengths_as_box(const struct vtkp_shape *shape, const int64_t *lengths, int64_t box[3])
{
    const int64_t missing = 3 - (shape->axes - shape->has_components);
    for (int64_t side = 0; side < 3; side++)
        box[side] = side < missing ? 1 : lengths[side - missing];
}
