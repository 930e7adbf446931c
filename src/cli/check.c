/* vtkpress check: reads every value, and checks the cells. */
#include "cli/contents.h"
#include "cli/escape.h"
#include "cli/progress.h"
#include "read/reader.h"

static int check_arrays(vtkp_context *context, vtkp_reader *reader)
{
    for (int64_t array = 0; array < vtkp_query_int(reader, VTKP_QUERY_ARRAY_COUNT, 0); array++) {
        void *bytes;
        int64_t size;
        name_progress(vtkp_query_text(reader, VTKP_QUERY_ARRAY_NAME, array));
        VTKP_TRY(vtkp_read_all(reader, array, &bytes, &size));
        vtkp_free(context, bytes);
    }
    return vtkp_check_cells(reader);
}

/* Goes on after a damaged part, to name them all. The reader limits how deep indexes nest. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool is_sound(vtkp_context *context, vtkp_reader *reader, bool *is_hopeless)
{
    bool all_are = outcome_of(context, check_arrays(context, reader)) == SUCCEEDED;
    int64_t parts = is_collection(reader) ? vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0) : 0;
    for (int64_t part = 0; part < parts && !*is_hopeless; part++) {
        vtkp_reader *contents;
        if (!vtkp_query_text(reader, VTKP_QUERY_PART_FILE, part))
            continue;
        int status = vtkp_reader_open_part(reader, part, &contents);
        *is_hopeless = status == VTKP_ERROR_UNSUPPORTED;
        all_are &=
            outcome_of(context, status) == SUCCEEDED && is_sound(context, contents, is_hopeless);
        vtkp_reader_close(contents);
    }
    return all_are;
}

static int check(vtkp_context *context, const struct arguments *arguments)
{
    int status = SUCCEEDED;
    for (char **path = arguments->operands; *path; path++) {
        vtkp_reader *reader;
        bool is_hopeless = false;
        if (outcome_of(context, vtkp_reader_open(context, *path, &reader)) == SUCCEEDED &&
            is_sound(context, reader, &is_hopeless)) {
            clear_progress();
            print_for_terminal(stdout, *path);
            printf(": ok\n");
        } else {
            status = FAILED;
        }
        vtkp_reader_close(reader);
    }
    return status;
}

const struct command check_command = {
    .name = "check",
    .usage = "FILE...",
    .help = "  Reads every value of the files and of those they list, and checks the cells.\n\n"
            "  vtkpress check out/*.vtu\n",
    .operand_count = 1,
    .takes_more = true,
    .run = check,
};
