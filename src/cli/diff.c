/* vtkpress diff: compares what two files hold, however they store it. */
#include <math.h>

#include "cli/comparison.h"
#include "cli/contents.h"
#include "cli/vtkhdf_forms.h"

/* Notes the first of `count` facts in which the files differ. */
static void compare_numbers(struct comparison *comparison, vtkp_reader *const *readers,
                            const char *name, int fact, int64_t first, int count)
{
    for (int64_t i = first; i < first + count; i++) {
        const double values[] = { number_of(readers[0], fact, i), number_of(readers[1], fact, i) };
        if (values[0] != values[1] && !(isnan(values[0]) && isnan(values[1]))) {
            note_difference(comparison, "%s: %.17g against %.17g", name, values[0], values[1]);
            return;
        }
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

static int compare_arrays(struct comparison *comparison, vtkp_reader *const *readers)
{
    for (int side = 0; side < 2; side++)
        for (int64_t array = 0; array < vtkp_query_int(readers[side], VTKP_QUERY_ARRAY_COUNT, 0);
             array++) {
            const char *name = vtkp_query_text(readers[side], VTKP_QUERY_ARRAY_NAME, array);
            int place = (int)vtkp_query_int(readers[side], VTKP_QUERY_ARRAY_PLACE, array);
            if (place == VTKP_FIELD_DATA && strcmp(name, VTKP_TIME_NAME) == 0 &&
                only_repeat_time(comparison, readers))
                continue;
            int64_t other = vtkp_find_array(readers[1 - side], place, name);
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

/* The reader limits how deep indexes nest. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int compare_part(struct comparison *comparison, vtkp_reader *const *readers, int64_t part)
{
    compare_numbers(comparison, readers, "depth", VTKP_QUERY_PART_DEPTH, part, 1);
    compare_numbers(comparison, readers, "time", VTKP_QUERY_PART_TIME, part, 1);
    if (!have_same_name(readers, part))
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
    const double outer_time = comparison->time,
                 time = number_of(readers[0], VTKP_QUERY_PART_TIME, part);
    comparison->time = isnan(time) ? outer_time : time;
    if (contents[0] && contents[1])
        status = compare_once(comparison, contents);
    comparison->time = outer_time;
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
    if (isnan(comparison->time))
        comparison->time = time_of_composite(readers);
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
    struct comparison comparison = { .context = context, .time = (double)NAN };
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
