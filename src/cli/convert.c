/* vtkpress convert: writes files again with other options, or in another format. */
#include "convert/convert.h"
#include "cli/contents.h"
#include "cli/escape.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "convert/inputs.h"
#include "convert/survey.h"
#include "io/folders.h"
#include "io/path.h"
#include "read/series/file.h"

static bool is_dry_run(const vtkp_context *context)
{
    return vtkp_option(&context->options, VTKP_OPT_DRY_RUN) != 0;
}

static void print_action(const char *action, const char *path)
{
    printf("%-8s", action);
    print_for_terminal(stdout, path);
    printf("\n");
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

/* Takes over the reader, which is NULL if `status` says that it could not be opened. */
static int convert_opened(vtkp_context *context, int status, vtkp_reader *reader, const char *out)
{
    if (status == VTKP_OK) {
        status = vtkp_convert_open_file(reader, out);
        tell_of_plan(context);
    }
    vtkp_reader_close(reader);
    return outcome_of(context, status);
}

/* ---- Files that go into a folder, each under its own name ---- */

struct batch {
    vtkp_context *context;
    const char *folder;
    struct vtkp_inputs inputs;
    struct vtkp_file_set originals;
    struct vtkp_map outputs; /* The value is the input that has taken the name. */
    struct vtkp_buffer path;
};

/* No output may replace another output, nor an input other than its own. */
static int name_output(struct batch *batch, const char *in, const vtkp_reader *reader)
{
    struct vtkp_error *error = &batch->context->error;
    const char *name = in + vtkp_folder_length(in), *extension = vtkp_extension(name);
    const bool is_json = reader->file->backend == &vtkp_series_backend;
    const char *slash = vtkp_folder_length(batch->folder) == strlen(batch->folder) ? "" : "/";
    int stem = (int)(extension - name) - (*extension != '\0');
    /* The steps of run.vtk.series get another extension, so it becomes run.pvd. */
    if (is_json && stem > 4 && name[stem - 4] == '.')
        stem -= 4;
    batch->path.size = 0;
    vtkp_print(&batch->path, "%s%s%.*s.%s", batch->folder, slash, stem, name,
               vtkp_converted_extension(reader));
    const char *out = batch->path.has_failed
                          ? NULL
                          : vtkp_arena_string(&batch->inputs.arena, vtkp_text_of(&batch->path));
    struct vtkp_map_entry *entry =
        out ? vtkp_map_add(&batch->outputs, &batch->inputs.arena, 0, out) : NULL;
    if (!entry)
        return VTKP_OUT_OF_MEMORY(error);
    if (entry->value)
        return VTKP_FAIL(error, VTKP_ERROR_IO, "%s: it would become %s, as %s has", in, out,
                         (const char *)entry->value);
    const struct vtkp_identity there = vtkp_identify(out);
    if (vtkp_set_has(&batch->originals, there) &&
        !vtkp_is_same_file(there, reader->file->input.identity))
        return VTKP_FAIL(error, VTKP_ERROR_IO,
                         "%s: it would replace %s, which is one of the files being converted", in,
                         out);
    entry->value = (void *)in;
    return VTKP_OK;
}

static int convert_one_of_many(struct batch *batch, const char *in)
{
    vtkp_context *context = batch->context;
    vtkp_reader *reader;
    int status = vtkp_open_listing(context, in, &reader);
    if (vtkp_may_skip(context, status))
        return complain(SUCCEEDED, "note: it is skipped: %s", vtkp_message(context));
    if (status == VTKP_OK)
        status = name_output(batch, in, reader);
    return convert_opened(context, status, reader, vtkp_text_of(&batch->path));
}

/* The output folder itself is always made. The folders above it need option create-folders. */
static int make_folder(struct batch *batch)
{
    struct vtkp_error *error = &batch->context->error;
    size_t length = strlen(batch->folder);
    while (length > 1 && vtkp_is_slash(batch->folder[length - 1]))
        length--;
    vtkp_print(&batch->path, "%.*s", (int)length, batch->folder);
    VTKP_TRY(vtkp_buffer_status(&batch->path, error));
    VTKP_TRY(vtkp_provide_folders(vtkp_text_of(&batch->path), &batch->context->options, error));
    return vtkp_make_folder(batch->folder, error);
}

/* Each file stands alone, so a failure does not stop the others. */
static int convert_each(struct batch *batch)
{
    vtkp_context *context = batch->context;
    const char *const *paths = vtkp_input_paths(&batch->inputs);
    const int64_t count = vtkp_input_total(&batch->inputs);
    int status = is_dry_run(context) ? VTKP_OK : make_folder(batch);
    vtkp_blame(&context->error, status, "%s", batch->folder);
    for (int64_t i = 0; status == VTKP_OK && i < count; i++)
        status = vtkp_set_add(&batch->originals, vtkp_identify(paths[i]), &context->error);
    int outcome = outcome_of(context, status);
    for (int64_t i = 0; status == VTKP_OK && i < count; i++) {
        name_progress(paths[i]);
        divide_progress(i, count);
        if (convert_one_of_many(batch, paths[i]) != SUCCEEDED)
            outcome = FAILED;
    }
    return outcome;
}

static int convert_into_folder(vtkp_context *context, const char *const *operands, int64_t count,
                               const char *folder)
{
    struct batch batch = { context, folder, .originals.allocator = &context->allocator,
                           .path.allocator = &context->allocator };
    const int status = vtkp_gather_inputs(context, operands, count, false, &batch.inputs);
    const int outcome = status == VTKP_OK ? convert_each(&batch) : outcome_of(context, status);
    vtkp_free_inputs(&batch.inputs);
    vtkp_set_free(&batch.originals);
    vtkp_buffer_free(&batch.path);
    return outcome;
}

/* ---- The command ---- */

static int convert(vtkp_context *context, const struct arguments *arguments)
{
    const char *const *operands = (const char *const *)arguments->operands;
    int64_t count = 1;
    while (operands[count + 1])
        count++;
    const char *in = operands[0], *out = operands[count];
    if (strcmp(out, "-") == 0)
        return complain(WRONG_USAGE, "OUT cannot be -; for standard output, use /dev/stdout");
    const bool has_many = count > 1 || vtkp_is_folder(in);
    if (*out && (vtkp_folder_length(out) == strlen(out) || vtkp_is_folder(out) ||
                 (has_many && !*vtkp_extension(out))))
        return convert_into_folder(context, operands, count, out);
    if (has_many && !vtkp_has_extension(out, "pvd|series") && !is_vtkhdf(out))
        return complain(WRONG_USAGE,
                        "several files go into a series (.pvd, .series or .vtkhdf) or a folder, "
                        "and '%s' is neither; for a new folder, end it in a slash",
                        out);
    /* After a pattern such as *.pvd without an OUT, the last match must not be overwritten. */
    if (count > 1 &&
        vtkp_same_word(vtkp_extension(in), strlen(vtkp_extension(in)), vtkp_extension(out),
                       strlen(vtkp_extension(out))) &&
        vtkp_identify(out).inode != 0)
        return complain(WRONG_USAGE, "'%s' exists, and looks like one more input; name an OUT",
                        out);
    if (check_format(out) != SUCCEEDED)
        return FAILED;
    name_progress(has_many ? out : in);
    vtkp_reader *reader;
    const int status = vtkp_open_for_converting(context, operands, count, has_many, out, &reader);
    return convert_opened(context, status, reader, out);
}

const struct command convert_command = {
    .name = "convert",
    .usage = "IN... OUT",
    .help =
        "  Writes a file again with other options, keeping everything else in it. OUT may be IN.\n"
        "  The files that a .pvtu, .vtm or .pvd lists are converted too: in place, or into a\n"
        "  folder named after OUT. Legacy .vtk files and VTKHDF become XML.\n"
        "  Several files, or those of a folder, go into the folder OUT. If OUT ends in .pvd,\n"
        "  .series or .vtkhdf, they become its steps instead, in the order of their numbers.\n"
        "  A .vtkhdf holds everything in one file, and stores once what the steps share.\n"
        "  The lossy options round floating-point point and cell data, and nothing else.\n\n"
        "  vtkpress convert old.vtu new.vtu\n"
        "  vtkpress convert steps/ run.pvd\n"
        "  vtkpress convert run.pvd run.vtkhdf\n"
        "  vtkpress convert old/*.vtk new/\n"
        "  vtkpress convert run.pvd run.pvd --codec libdeflate --level 9\n"
        "  vtkpress convert run.pvd run.pvd --store f32 --dry-run\n"
        "  vtkpress convert exact.vtu lossy.vtu --rel-error 1e-3\n"
        "  vtkpress convert flow.vti text.vti --encoding ascii\n",
    .operand_count = 2,
    .takes_more = true,
    .writes = true,
    .converts = true,
    .run = convert,
};
