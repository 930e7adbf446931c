/* vtkpress diff: compares what two files hold, however they store it. */
#include <float.h>
#include <math.h>

#include "cli/comparison.h"
#include "cli/contents.h"
#include "convert/draft.h"
#include "dataset/dataset.h"

static bool compare_numbers(struct comparison *comparison, vtkp_reader *const *readers,
                            const char *name, int fact, int64_t first, int count)
{
    for (int64_t i = first; i < first + count; i++) {
        const double values[] = { number_of(readers[0], fact, i), number_of(readers[1], fact, i) };
        if (values[0] != values[1] && !(isnan(values[0]) && isnan(values[1]))) {
            note_difference(comparison, "%s: %.17g against %.17g", name, values[0], values[1]);
            return false;
        }
    }
    return true;
}

static bool is_in_vtkhdf(const vtkp_reader *reader)
{
    return reader->context->hdf5 && reader->file->backend == reader->context->hdf5->backend;
}

/* Returns a coordinate of an image's first point, and adds the sizes of its terms to `scale`. */
static double corner_of(vtkp_reader *reader, int64_t row, double *scale)
{
    double corner = number_of(reader, VTKP_QUERY_ORIGIN, row);
    *scale += fabs(corner);
    for (int64_t axis = 0; axis < 3; axis++) {
        const double shift = number_of(reader, VTKP_QUERY_DIRECTION, 3 * row + axis) *
                             number_of(reader, VTKP_QUERY_SPACING, axis) *
                             number_of(reader, VTKP_QUERY_EXTENT, 2 * axis);
        corner += shift;
        *scale += fabs(shift);
    }
    return corner;
}

/* VTKHDF does not keep a grid's first index, so only its size and its place in space count. */
static void compare_without_first_index(struct comparison *comparison, vtkp_reader *const *readers)
{
    /* Each of the two corners comes from nine operations, which may round by half an epsilon. */
    const double tolerance = 9 * DBL_EPSILON;
    for (int64_t axis = 0; axis < 3; axis++) {
        double points[2], corners[2], scale = 0;
        for (int side = 0; side < 2; side++) {
            points[side] = number_of(readers[side], VTKP_QUERY_EXTENT, 2 * axis + 1) -
                           number_of(readers[side], VTKP_QUERY_EXTENT, 2 * axis) + 1;
            corners[side] = corner_of(readers[side], axis, &scale);
        }
        if (fabs(points[0] - points[1]) > 0)
            note_difference(comparison, "points along %c: %.0f against %.0f", "xyz"[axis],
                            points[0], points[1]);
        if (fabs(corners[0] - corners[1]) > tolerance * scale)
            note_difference(comparison, "%c of the first point: %.17g against %.17g", "xyz"[axis],
                            corners[0], corners[1]);
    }
}

static void compare_frames(struct comparison *comparison, vtkp_reader *const *readers)
{
    if (is_in_vtkhdf(readers[0]) || is_in_vtkhdf(readers[1])) {
        compare_without_first_index(comparison, readers);
    } else {
        compare_numbers(comparison, readers, "extent", VTKP_QUERY_EXTENT, 0, 6);
        compare_numbers(comparison, readers, "origin", VTKP_QUERY_ORIGIN, 0, 3);
    }
    compare_numbers(comparison, readers, "spacing", VTKP_QUERY_SPACING, 0, 3);
    compare_numbers(comparison, readers, "direction", VTKP_QUERY_DIRECTION, 0, 9);
}

/* A step in XML repeats its time as a field array. VTKHDF has it only in the list of the steps. */
static bool repeats_step_time(const struct comparison *comparison, vtkp_reader *reader,
                              int64_t array)
{
    const struct array_facts facts = facts_of(reader, array);
    double time = (double)NAN;
    const vtkp_array view = vtkp_packed(VTKP_FLOAT64, &time, 1, 1);
    return facts.place == VTKP_FIELD_DATA && strcmp(facts.name, VTKP_TIME_NAME) == 0 &&
           vtkp_read_array(reader, array, &view) == VTKP_OK && time == comparison->step_time;
}

static int compare_arrays(struct comparison *comparison, vtkp_reader *const *readers)
{
    for (int side = 0; side < 2; side++)
        for (int64_t array = 0; array < vtkp_query_int(readers[side], VTKP_QUERY_ARRAY_COUNT, 0);
             array++) {
            const char *name = vtkp_query_text(readers[side], VTKP_QUERY_ARRAY_NAME, array);
            int place = (int)vtkp_query_int(readers[side], VTKP_QUERY_ARRAY_PLACE, array);
            int64_t other = vtkp_find_array(readers[1 - side], place, name);
            if (other < 0 && is_in_vtkhdf(readers[1 - side]) &&
                repeats_step_time(comparison, readers[side], array))
                continue;
            if (other < 0)
                note_difference(comparison, "%s array '%s': only in the %s file",
                                place_names[place], name, side == 0 ? "first" : "second");
            else if (side == 0)
                VTKP_TRY(compare_array(comparison, readers, (const int64_t[]){ array, other }));
        }
    return VTKP_OK;
}

static int compare(struct comparison *comparison, vtkp_reader *const *readers);

/* NOLINTNEXTLINE(misc-no-recursion) */
static int compare_once(struct comparison *comparison, vtkp_reader *const *readers)
{
    if (readers[0]->visits < 2 || readers[1]->visits < 2)
        return compare(comparison, readers);
    struct vtkp_arena *arena = &comparison->walks[0].arena;
    char key[64];
    (void)snprintf(key, sizeof key, "%p %p", (void *)readers[0], (void *)readers[1]);
    struct vtkp_map_entry *pair = vtkp_map_find(&comparison->pairs, 0, key);
    if (pair && pair->value)
        note_difference(comparison, "it differs as %s does", (const char *)pair->value);
    if (pair)
        return VTKP_OK;
    int64_t before = comparison->differences;
    VTKP_TRY(compare(comparison, readers));
    char *where =
        vtkp_arena_copy(arena, comparison->where, strlen(comparison->where) - strlen(": "));
    pair = where ? vtkp_map_add_copy(&comparison->pairs, arena, 0, key) : NULL;
    if (!pair)
        return VTKP_OUT_OF_MEMORY(&comparison->context->error);
    pair->value = comparison->differences > before ? where : NULL;
    return VTKP_OK;
}

static bool has_file(vtkp_reader *reader, int64_t part)
{
    return vtkp_query_text(reader, VTKP_QUERY_PART_FILE, part) != NULL;
}

/* A VTKHDF series lists every level of AMR at every step, while XML omits the empty last ones. */
static int64_t count_parts(vtkp_reader *const *readers, int side)
{
    const int64_t others = vtkp_query_int(readers[1 - side], VTKP_QUERY_PART_COUNT, 0);
    int64_t count = vtkp_query_int(readers[side], VTKP_QUERY_PART_COUNT, 0);
    while (count > others && is_in_vtkhdf(readers[side]) && vtkp_is_amr_file(readers[side]) &&
           !has_file(readers[side], count - 1))
        count--;
    return count;
}

/* The reader limits how deep indexes nest. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int compare_part(struct comparison *comparison, vtkp_reader *const *readers, int64_t part)
{
    compare_numbers(comparison, readers, "depth", VTKP_QUERY_PART_DEPTH, part, 1);
    compare_numbers(comparison, readers, "time", VTKP_QUERY_PART_TIME, part, 1);
    if (!is_same_text(vtkp_query_text(readers[0], VTKP_QUERY_PART_NAME, part),
                      vtkp_query_text(readers[1], VTKP_QUERY_PART_NAME, part)))
        note_difference(comparison, "it has another name");
    vtkp_reader *contents[2] = { NULL, NULL };
    int status = VTKP_OK;
    for (int side = 0; side < 2 && status == VTKP_OK; side++)
        if (has_file(readers[side], part) &&
            (has_file(readers[1 - side], part) || is_in_vtkhdf(readers[side])))
            status =
                vtkp_walk_to_part(&comparison->walks[side], readers[side], part, &contents[side]);
    /* A block of a VTKHDF series exists at every step, even if it has no points there. */
    vtkp_reader *lone = contents[0] ? contents[0] : contents[1];
    if (status == VTKP_OK && has_file(readers[0], part) != has_file(readers[1], part) &&
        !(lone && vtkp_query_int(lone, VTKP_QUERY_POINT_COUNT, 0) == 0))
        note_difference(comparison, "it is empty in one of the files");
    const double outer_time = comparison->step_time,
                 time = number_of(readers[0], VTKP_QUERY_PART_TIME, part);
    comparison->step_time = isnan(time) ? outer_time : time;
    if (contents[0] && contents[1])
        status = compare_once(comparison, contents);
    comparison->step_time = outer_time;
    vtkp_reader_close(contents[0]);
    vtkp_reader_close(contents[1]);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int compare(struct comparison *comparison, vtkp_reader *const *readers)
{
    const char *kinds[] = { vtkp_query_text(readers[0], VTKP_QUERY_KIND, 0),
                            vtkp_query_text(readers[1], VTKP_QUERY_KIND, 0) };
    if (!is_same_text(kinds[0], kinds[1])) {
        note_difference(comparison, "kind: %s against %s", kinds[0], kinds[1]);
        return VTKP_OK;
    }
    compare_frames(comparison, readers);
    VTKP_TRY(compare_arrays(comparison, readers));
    if (!is_collection(readers[0]))
        return VTKP_OK;
    const int64_t parts[] = { count_parts(readers, 0), count_parts(readers, 1) };
    if (parts[0] != parts[1]) {
        note_difference(comparison, "parts: %" PRId64 " against %" PRId64, parts[0], parts[1]);
        return VTKP_OK;
    }
    size_t length = strlen(comparison->where);
    for (int64_t part = 0; part < parts[0]; part++) {
        (void)snprintf(comparison->where + length, sizeof comparison->where - length,
                       "part %" PRId64 ": ", part);
        VTKP_TRY(compare_part(comparison, readers, part));
    }
    return VTKP_OK;
}

static int diff(vtkp_context *context, const struct arguments *arguments)
{
    struct comparison comparison = { .context = context, .step_time = (double)NAN };
    vtkp_reader *readers[2] = { NULL, NULL };
    int status = vtkp_reader_open(context, arguments->operands[0], &readers[0]);
    if (status == VTKP_OK)
        status = vtkp_reader_open(context, arguments->operands[1], &readers[1]);
    if (status == VTKP_OK) {
        for (int side = 0; side < 2; side++)
            comparison.walks[side] = vtkp_begin_walk(readers[side]);
        status = compare(&comparison, readers);
        for (int side = 0; side < 2; side++)
            vtkp_end_walk(&comparison.walks[side]);
    }
    vtkp_reader_close(readers[0]);
    vtkp_reader_close(readers[1]);
    return comparison.differences > 0 && status == VTKP_OK ? FAILED : outcome_of(context, status);
}

const struct command diff_command = {
    .name = "diff",
    .usage = "A B",
    .help =
        "  Prints each difference in geometry, arrays or values, with the maximum error and the\n"
        "  PSNR over A's range. How values are stored, and in how many pieces, does not count.\n\n"
        "  vtkpress diff before.vtu after.vtu\n"
        "  vtkpress diff exact.vti lossy.vti --fill-value 1e20\n",
    .operand_count = 2,
    .further_options = { VTKP_OPT_FILL_VALUE },
    .run = diff,
};
