/* vtkpress convert */
#include "cli/contents.h"
#include "cli/output.h"
#include "cli/progress.h"

static int convert_to_vtkhdf(vtkp_context *context, const char *in, const char *out)
{
    vtkp_reader *reader;
    vtkp_dataset *dataset = NULL;
    int status = vtkp_reader_open(context, in, &reader);
    if (status == VTKP_OK)
        status = vtkp_read_dataset(reader, &dataset);
    vtkp_reader_close(reader);
    int outcome =
        status == VTKP_OK ? write_output(context, dataset, out) : outcome_of(context, status);
    vtkp_dataset_destroy(dataset);
    return outcome;
}

static int convert(vtkp_context *context, const struct arguments *arguments)
{
    if (strcmp(arguments->operands[1], "-") == 0)
        return complain(WRONG_USAGE, "OUT cannot be -; for standard output, use /dev/stdout");
    name_progress(arguments->operands[0]);
    if (is_vtkhdf(arguments->operands[1]))
        return convert_to_vtkhdf(context, arguments->operands[0], arguments->operands[1]);
    return outcome_of(context,
                      vtkp_convert(context, arguments->operands[0], arguments->operands[1]));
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
        "  vtkpress convert exact.vtu lossy.vtu --rel-error 1e-3\n"
        "  vtkpress convert flow.vti text.vti --encoding ascii\n",
    .operand_count = 2,
    .writes = true,
    .run = convert,
};
