/* Recompresses a file, or an index with all that it lists. */
#include "base/xml.h"
#include "convert/rewrite.h"
#include "io/file.h"
#include "io/path.h"
#include "read/assemble.h"
#include "write/elements.h"

struct conversion {
    vtkp_context *context;
    struct vtkp_file_set sources, finished;
    struct vtkp_budget budget;
    bool is_in_place;
    int64_t done, total; /* in bytes of the sources */
};

static const char *extension_of(const vtkp_reader *reader)
{
    return reader->kind ? reader->kind->extension : reader->form == VTKP_MULTIBLOCK ? "vtm" : "pvd";
}

static const char *prefix_of(const vtkp_reader *reader)
{
    return reader->form == VTKP_PARALLEL ? "p" : "";
}

static bool lists_new_file(const vtkp_reader *reader, int64_t part)
{
    return reader->parts[part].path != NULL && !vtkp_repeats_file(reader, part);
}

/* Opens everything and checks its sizes before anything is written. Each level of the recursion is
 * of an earlier form of file. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int survey(struct conversion *conversion, vtkp_reader *reader)
{
    const struct vtkp_input *input = &reader->file->input;
    const struct vtkp_call call = vtkp_call_of(conversion->context);
    bool is_known = vtkp_set_has(&conversion->sources, input->identity);
    conversion->total += is_known && conversion->is_in_place ? 0 : input->size;
    VTKP_TRY(vtkp_set_add(&conversion->sources, input->identity, &conversion->context->error));
    for (int64_t i = 0; !is_known && reader->form == VTKP_SERIAL && i < vtkp_item_total(reader);
         i++)
        VTKP_TRY(vtkp_validate_sizes(reader, vtkp_item_at(reader, i)));
    if (!is_known && reader->form == VTKP_SERIAL)
        VTKP_TRY(vtkp_pay_for_file(&call, &conversion->budget, reader->file));
    for (int64_t i = 0; i < reader->part_count; i++) {
        if (!lists_new_file(reader, i))
            continue;
        vtkp_reader *part;
        VTKP_TRY(vtkp_reader_open_part(reader, i, &part));
        /* Other files of the index may fill the gaps between its pieces. */
        part->is_covered = vtkp_repeats_file(reader, i + 1);
        int status = survey(conversion, part);
        vtkp_reader_close(part);
        VTKP_TRY(status);
    }
    return VTKP_OK;
}

static int note_progress(void *user, int64_t bytes)
{
    struct conversion *conversion = user;
    conversion->done = VTKP_MIN(conversion->done + bytes, conversion->total);
    const struct vtkp_call call = vtkp_call_of(conversion->context);
    return vtkp_report_progress(&call, conversion->done, conversion->total);
}

static int rewrite(struct conversion *conversion, const vtkp_reader *reader,
                   const char *const *part_paths, const char *path)
{
    struct vtkp_error *error = &conversion->context->error;
    if (!conversion->is_in_place && vtkp_set_has(&conversion->sources, vtkp_identify(path)))
        return VTKP_REFUSE(error, "%s: it is one of the files being converted; choose another name",
                           path);
    int64_t after = VTKP_MIN(conversion->done + reader->file->input.size, conversion->total);
    VTKP_TRY(vtkp_rewrite_file(
        &(struct vtkp_rewrite){ reader, part_paths, note_progress, conversion }, path));
    return note_progress(conversion, after - conversion->done);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int convert_in_place(struct conversion *conversion, vtkp_reader *reader, const char *path)
{
    vtkp_context *context = conversion->context;
    if (vtkp_set_has(&conversion->finished, reader->file->input.identity))
        return VTKP_OK;
    for (int64_t i = 0; i < reader->part_count; i++) {
        if (!lists_new_file(reader, i))
            continue;
        vtkp_reader *part;
        VTKP_TRY(vtkp_reader_open_part(reader, i, &part));
        int status = convert_in_place(conversion, part, part->file->absolute);
        vtkp_reader_close(part);
        VTKP_TRY(status);
    }
    /* An index changes only if the types that it declares do. */
    bool narrows = reader->form == VTKP_PARALLEL &&
                   vtkp_option(&context->options, VTKP_OPT_STORE) == VTKP_STORE_FLOAT32;
    VTKP_TRY(reader->form == VTKP_SERIAL || narrows
                 ? rewrite(conversion, reader, NULL, path)
                 : note_progress(conversion, reader->file->input.size));
    return vtkp_set_add(&conversion->finished, vtkp_identify(path), &context->error);
}

struct copy {
    const char *path;
    struct vtkp_arena names;
    const char **part_paths;
    struct vtkp_buffer part_path;
};

static int copy_tree(struct conversion *conversion, vtkp_reader *reader, const char *path);

/* For out/run.pvd, part 3 becomes out/run/run_3.vtu. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int copy_part(struct conversion *conversion, struct copy *copy, int64_t index,
                     vtkp_reader *part)
{
    struct vtkp_error *error = &conversion->context->error;
    struct vtkp_buffer *path = &copy->part_path;
    const char *name = copy->path + vtkp_folder_length(copy->path),
               *extension = vtkp_extension(name);
    int stem = (int)(extension - name) - 1;
    if (!*extension || stem < 1)
        return VTKP_REFUSE(error,
                           "%s: an index needs a name and an extension, as its parts go into a "
                           "folder of that name",
                           copy->path);
    vtkp_buffer_reuse(path, 0);
    vtkp_print(path, "%.*s", (int)(name - copy->path) + stem, copy->path);
    VTKP_TRY(vtkp_buffer_status(path, error));
    VTKP_TRY(
        vtkp_blame(error, vtkp_make_folder(vtkp_text_of(path), error), "%s", vtkp_text_of(path)));
    vtkp_print(path, "/%.*s_%" PRId64 ".%s%s", stem, name, index, prefix_of(part),
               extension_of(part));
    VTKP_TRY(vtkp_buffer_status(path, error));
    copy->part_paths[index] =
        vtkp_arena_string(&copy->names, vtkp_text_of(path) + (name - copy->path));
    if (!copy->part_paths[index])
        return VTKP_OUT_OF_MEMORY(error);
    VTKP_TRY(vtkp_check_name(copy->part_paths[index], "the name of the index", error));
    return copy_tree(conversion, part, vtkp_text_of(path));
}

/* The index comes last, so that it never lists a file that is not there. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int copy_tree(struct conversion *conversion, vtkp_reader *reader, const char *path)
{
    const struct vtkp_allocator *allocator = &conversion->context->allocator;
    struct copy copy = { path, .names.allocator = allocator, .part_path.allocator = allocator };
    copy.part_paths =
        vtkp_arena_take(&copy.names, (size_t)reader->part_count * sizeof *copy.part_paths);
    int status = copy.part_paths ? VTKP_OK : VTKP_OUT_OF_MEMORY(&conversion->context->error);
    for (int64_t i = 0; status == VTKP_OK && i < reader->part_count; i++) {
        vtkp_reader *part = NULL;
        if (lists_new_file(reader, i))
            status = vtkp_reader_open_part(reader, i, &part);
        if (vtkp_repeats_file(reader, i))
            copy.part_paths[i] = copy.part_paths[i - 1];
        if (part)
            status = copy_part(conversion, &copy, i, part);
        vtkp_reader_close(part);
    }
    if (status == VTKP_OK)
        status = rewrite(conversion, reader, copy.part_paths, path);
    vtkp_arena_free(&copy.names);
    vtkp_buffer_free(&copy.part_path);
    return status;
}

static int convert(struct conversion *conversion, vtkp_reader *reader, const char *out)
{
    VTKP_TRY(
        vtkp_check_path(out, prefix_of(reader), extension_of(reader), &conversion->context->error));
    conversion->is_in_place = vtkp_is_same_file(reader->file->input.identity, vtkp_identify(out));
    VTKP_TRY(survey(conversion, reader));
    return conversion->is_in_place ? convert_in_place(conversion, reader, out)
                                   : copy_tree(conversion, reader, out);
}

int vtkp_convert(vtkp_context *context, const char *in, const char *out)
{
    vtkp_reader *reader;
    VTKP_TRY(vtkp_reader_open(context, in, &reader));
    const struct vtkp_file_set empty = { .allocator = &context->allocator };
    struct conversion conversion = { context, empty, empty, .budget.files = empty };
    int status = convert(&conversion, reader, out);
    vtkp_set_free(&conversion.sources);
    vtkp_set_free(&conversion.finished);
    vtkp_set_free(&conversion.budget.files);
    vtkp_reader_close(reader);
    return status;
}
