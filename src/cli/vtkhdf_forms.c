#include "cli/vtkhdf_forms.h"

#include <float.h>
#include <math.h>

#include "base/decimal.h"
#include "cli/contents.h"

bool is_in_vtkhdf(const vtkp_reader *reader)
{
    return reader->context->hdf5 && reader->file->backend == reader->context->hdf5->backend;
}

static void compare_first_points(struct comparison *comparison, vtkp_reader *const *readers)
{
    /* Each of the two comes from nine operations, which may round by half an epsilon. */
    const double tolerance = 9 * DBL_EPSILON;
    double points[2][3], scale[3] = { 0 };
    for (int side = 0; side < 2; side++) {
        const struct vtkp_input_file *file = readers[side]->file;
        memcpy(points[side], file->origin, sizeof points[side]);
        vtkp_move_origin(points[side], file->spacing, file->direction, readers[side]->whole);
        for (int axis = 0; axis < 3; axis++)
            scale[axis] += fabs(file->origin[axis]) + fabs(points[side][axis] - file->origin[axis]);
    }
    for (int axis = 0; axis < 3; axis++)
        if (fabs(points[0][axis] - points[1][axis]) > tolerance * scale[axis])
            note_difference(comparison, "%c of the first point: %.17g against %.17g", "xyz"[axis],
                            points[0][axis], points[1][axis]);
}

void compare_without_first_index(struct comparison *comparison, vtkp_reader *const *readers)
{
    if (!vtkp_is_structured(readers[0]))
        return;
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t points[2];
        for (int side = 0; side < 2; side++)
            points[side] = readers[side]->whole[2 * axis + 1] - readers[side]->whole[2 * axis] + 1;
        if (points[0] != points[1])
            note_difference(comparison, "points along %c: %" PRId64 " against %" PRId64,
                            "xyz"[axis], points[0], points[1]);
    }
    if (readers[0]->kind->flags & VTKP_HAS_SPACING)
        compare_first_points(comparison, readers);
}

/* Gives NaN unless the array is one number. */
static double read_time(vtkp_reader *reader, int64_t array)
{
    double time = (double)NAN;
    const vtkp_array view = vtkp_packed(VTKP_FLOAT64, &time, 1, 1);
    return array >= 0 && vtkp_read_array(reader, array, &view) == VTKP_OK ? time : (double)NAN;
}

static int64_t find_time(vtkp_reader *reader)
{
    return vtkp_find_array(reader, VTKP_FIELD_DATA, VTKP_TIME_NAME);
}

static bool differ_in_format(vtkp_reader *const *readers)
{
    return is_in_vtkhdf(readers[0]) != is_in_vtkhdf(readers[1]);
}

double time_of_composite(vtkp_reader *const *readers)
{
    if (!differ_in_format(readers) || readers[0]->form != VTKP_MULTIBLOCK)
        return (double)NAN;
    const int side = is_in_vtkhdf(readers[1]);
    const double stated = read_time(readers[1 - side], find_time(readers[1 - side]));
    /* AMR in XML may state its time only in its boxes. */
    return isnan(stated) && vtkp_is_amr_file(readers[side])
               ? read_time(readers[side], find_time(readers[side]))
               : stated;
}

bool only_repeat_time(const struct comparison *comparison, vtkp_reader *const *readers)
{
    bool all_do = differ_in_format(readers);
    for (int side = 0; side < 2 && all_do; side++) {
        const int64_t array = find_time(readers[side]);
        const bool is_narrow = array >= 0 && facts_of(readers[side], array).type == VTKP_FLOAT32;
        const double time = is_narrow ? (double)(float)comparison->time : comparison->time;
        all_do = array < 0 || read_time(readers[side], array) == time;
    }
    return all_do;
}

static bool is_numbered(const char *name, const char *stem)
{
    if (!name || !vtkp_starts_with(name, stem))
        return false;
    const char *number = name + strlen(stem);
    return *number == ' ' && vtkp_is_digit(number[1]) && !number[strspn(number, " 0123456789")];
}

bool have_same_name(vtkp_reader *const *readers, int64_t part)
{
    const int side = is_in_vtkhdf(readers[1]);
    const char *name = vtkp_query_text(readers[side], VTKP_QUERY_PART_NAME, part),
               *original = vtkp_query_text(readers[1 - side], VTKP_QUERY_PART_NAME, part);
    if (is_same_text(name, original))
        return true;
    if (!differ_in_format(readers))
        return false;
    return readers[side]->form == VTKP_COLLECTION ||
           is_numbered(name, original && *original ? original : "Block");
}

int64_t count_parts(vtkp_reader *const *readers, int side)
{
    const int64_t others = vtkp_query_int(readers[1 - side], VTKP_QUERY_PART_COUNT, 0);
    int64_t count = vtkp_query_int(readers[side], VTKP_QUERY_PART_COUNT, 0);
    while (count > others && is_in_vtkhdf(readers[side]) && vtkp_is_amr_file(readers[side]) &&
           !has_file(readers[side], count - 1))
        count--;
    return count;
}
