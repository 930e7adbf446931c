/* vtkpress check: reads every value, and checks the cells. */
#include "read/check.h"
#include "cli/contents.h"
#include "cli/escape.h"
#include "cli/progress.h"
#include "read/walk.h"

static int check_dataset(vtkp_reader *reader)
{
    for (int64_t array = 0; array < vtkp_query_int(reader, VTKP_QUERY_ARRAY_COUNT, 0); array++) {
        name_progress(vtkp_query_text(reader, VTKP_QUERY_ARRAY_NAME, array));
        VTKP_TRY(vtkp_check_array(reader, array));
    }
    return vtkp_check_cells(reader);
}

/* Goes on after a damaged part, to name them all. The reader limits how deep indexes nest. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool is_sound(vtkp_context *context, struct vtkp_walk *walk, vtkp_reader *reader)
{
    bool all_are = outcome_of(context, check_dataset(reader)) == SUCCEEDED;
    int64_t parts = is_collection(reader) ? vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0) : 0;
    for (int64_t part = 0; part < parts && vtkp_budget_left(reader->budget) >= 0; part++) {
        vtkp_reader *contents;
        if (!has_file(reader, part))
            continue;
        int status = vtkp_walk_to_part(walk, reader, part, &contents);
        all_are &= outcome_of(context, status) == SUCCEEDED &&
                   (contents->visits > 1 || is_sound(context, walk, contents));
        vtkp_reader_close(contents);
        if (status == VTKP_ERROR_UNSUPPORTED)
            break;
    }
    return all_are;
}

static bool is_file_sound(vtkp_context *context, const char *path)
{
    vtkp_reader *reader;
    if (outcome_of(context, vtkp_reader_open(context, path, &reader)) != SUCCEEDED)
        return false;
    struct vtkp_walk walk = vtkp_begin_walk(reader);
    bool result = is_sound(context, &walk, reader);
    vtkp_end_walk(&walk);
    vtkp_reader_close(reader);
    return result;
}

static int check(vtkp_context *context, const struct arguments *arguments)
{
    int status = SUCCEEDED;
    for (char **path = arguments->operands; *path; path++) {
        if (is_file_sound(context, *path)) {
            clear_progress();
            print_for_terminal(stdout, *path);
            printf(": ok\n");
        } else {
            status = FAILED;
        }
    }
    return status;
}

const struct command check_command = {
    .name = "check",
    .usage = "FILE...",
    .help = "  Reads every value of the files and of those they list, and checks the cells and\n"
            "  that each piece has the types that its index declares.\n\n"
            "  vtkpress check out/*.vtu\n",
    .operand_count = 1,
    .takes_more = true,
    .run = check,
};
