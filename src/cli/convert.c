/* vtkpress convert */
#include "cli/contents.h"
#include "cli/escape.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "io/path.h"

static bool is_dry_run(vtkp_context *context)
{
    int64_t is_on = 0;
    vtkp_get_int(context, VTKP_OPT_DRY_RUN, &is_on);
    return is_on;
}

static void print_action(const char *action, const char *path)
{
    printf("%-8s", action);
    print_for_terminal(stdout, path);
    printf("\n");
}

static int print_single_plan(const char *out)
{
    struct vtkp_buffer real = { .allocator = &(struct vtkp_allocator){ 0 } };
    struct vtkp_error error;
    int status = vtkp_real_path(out, &real, &error);
    if (status == VTKP_OK)
        print_action(vtkp_identify(out).inode ? "replace" : "create", vtkp_text_of(&real));
    vtkp_buffer_free(&real);
    return status == VTKP_OK ? SUCCEEDED : complain(FAILED, "%s: %s", out, error.message);
}

static int convert_to_vtkhdf(vtkp_context *context, const char *in, const char *out)
{
    vtkp_reader *reader;
    vtkp_dataset *dataset = NULL;
    int status = vtkp_reader_open(context, in, &reader);
    if (status == VTKP_OK && !is_dry_run(context))
        status = vtkp_read_dataset(reader, &dataset);
    vtkp_reader_close(reader);
    int outcome = status != VTKP_OK ? outcome_of(context, status)
                  : dataset         ? write_output(context, dataset, out)
                                    : print_single_plan(out);
    vtkp_dataset_destroy(dataset);
    return outcome;
}

/* The notices are given after a failure too, since some files may have changed by then. */
static void tell_of_plan(vtkp_context *context)
{
    for (int64_t i = 0; i < vtkp_report_int(context, VTKP_REPORT_PLAN_FILES, 0); i++) {
        const char *path = vtkp_report_text(context, VTKP_REPORT_PLAN_PATH, i),
                   *notice = vtkp_report_text(context, VTKP_REPORT_PLAN_NOTICE, i);
        if (is_dry_run(context))
            print_action(vtkp_report_text(context, VTKP_REPORT_PLAN_ACTION, i), path);
        if (notice)
            complain(SUCCEEDED, "note: %s: %s", path, notice);
    }
}

/* The library advises an option at the end of its message, and the command has a flag for that. */
static int outcome_with_flag(const vtkp_context *context, int status)
{
    const char *message = vtkp_message(context),
               *advice = strstr(message, "set skip-unreadable=on");
    if (status == VTKP_OK || !advice)
        return outcome_of(context, status);
    return complain(FAILED, "%.*sadd --skip-unreadable", (int)(advice - message), message);
}

static int convert(vtkp_context *context, const struct arguments *arguments)
{
    const char *in = arguments->operands[0], *out = arguments->operands[1];
    if (strcmp(out, "-") == 0)
        return complain(WRONG_USAGE, "OUT cannot be -; for standard output, use /dev/stdout");
    name_progress(in);
    if (is_vtkhdf(out))
        return convert_to_vtkhdf(context, in, out);
    int status = vtkp_convert(context, in, out);
    tell_of_plan(context);
    return outcome_with_flag(context, status);
}

const struct command convert_command = {
    .name = "convert",
    .usage = "IN OUT",
    .help =
        "  Recompresses any VTK XML file, keeping all that it says. OUT may be IN. The files of a\n"
        "  .pvtu, .vtm or .pvd go with it: in place, or into a folder named after OUT.\n"
        "  If OUT ends in .vtkhdf, an image or an unstructured grid is joined and written as "
        "that.\n"
        "  The lossy options round floating-point point and cell data, and nothing else.\n\n"
        "  vtkpress convert old.vtu new.vtu\n"
        "  vtkpress convert run.pvd run.pvd --codec libdeflate --level 9\n"
        "  vtkpress convert run.pvd run.pvd --store f32 --dry-run\n"
        "  vtkpress convert exact.vtu lossy.vtu --rel-error 1e-3\n"
        "  vtkpress convert flow.vti text.vti --encoding ascii\n",
    .operand_count = 2,
    .writes = true,
    .converts = true,
    .run = convert,
};
