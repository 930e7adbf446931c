/* Converts a file, or an index with all that it lists. The survey finds the input files, called
 * originals. The plan gives each its output, and groups the outputs into units. Each unit is then
 * written as one transaction.
 *
 * The files of a unit are all staged before any is put in place. When converting to a new name, the
 * whole output is one unit. In place, a unit is a dataset with its pieces, as the disk may not hold
 * two copies of a series.
 *
 * No order of renames is safe if the files of a unit must agree: VTK copies the bytes of a piece as
 * the type that its index declares. So the indexes of such a unit are first withdrawn, which means
 * replaced by ones that no reader opens, and they get their new text last. */
#include "convert/convert.h"

#include "base/number.h"
#include "base/xml.h"
#include "convert/draft.h"
#include "convert/inputs.h"
#include "convert/json_series.h"
#include "convert/leftovers.h"
#include "convert/plan_report.h"
#include "convert/steps.h"
#include "io/folders.h"
#include "io/lock.h"
#include "io/path.h"
#include "read/series/file.h"
#include "xml/format.h"

struct conversion {
    vtkp_context *context;
    vtkp_reader *top; /* It stays open, since a solver may be adding to the index. */
    struct vtkp_survey survey;
    struct vtkp_plan plan;
    struct vtkp_file_lock lock;
    struct vtkp_transaction transaction;
    int64_t done, total; /* These add up the work of the originals. */
    /* If it is not 0, progress is reported as a share of this size of the listed files. */
    int64_t listed_size;
    /* The latest original of each form stays open, since its inner parts come in turn. */
    const struct vtkp_original *containers[VTKP_COLLECTION + 1];
    vtkp_reader *container_readers[VTKP_COLLECTION + 1];
};

/* Checking ascii steps reads all their bytes, and takes about this share of the time. */
static const double share_of_survey = 0.2;

static int report_share(const struct conversion *conversion, double share)
{
    const struct vtkp_call call = vtkp_call_of(conversion->context);
    const int64_t total = conversion->listed_size;
    return vtkp_report_progress(&call, share < 1 ? (int64_t)(share * (double)total) : total, total);
}

static int note_survey(void *user, int64_t parts)
{
    const struct conversion *conversion = user;
    return report_share(conversion,
                        share_of_survey * (double)parts / (double)conversion->top->part_count);
}

/* Adds up the sizes of the listed files. The true amount of work is known only after the survey,
 * which for many steps takes too long to go without a report of progress. */
static int measure_listed(struct conversion *conversion)
{
    const vtkp_reader *top = conversion->top;
    struct vtkp_buffer name = { .allocator = &top->context->allocator }, path = name;
    int status = VTKP_OK;
    for (int64_t i = 0; status == VTKP_OK && i < top->part_count; i++) {
        struct vtkp_file_facts facts;
        status =
            vtkp_find_listed(top->file, top->parts[i].path, &name, &path, &top->context->error);
        if (status == VTKP_OK && vtkp_os_examine(vtkp_text_of(&path), &facts) == 0)
            conversion->listed_size = VTKP_MIN(conversion->listed_size + facts.size, INT64_MAX / 2);
    }
    vtkp_buffer_free(&name);
    vtkp_buffer_free(&path);
    conversion->survey.note_progress = conversion->listed_size > 0 ? note_survey : NULL;
    conversion->survey.user = conversion;
    return status;
}

static int note_progress(void *user, int64_t bytes)
{
    struct conversion *conversion = user;
    conversion->done = VTKP_MIN(conversion->done + bytes, conversion->total);
    const int64_t left = conversion->total - conversion->done;
    if (conversion->listed_size > 0)
        return report_share(conversion, 1 - (1 - share_of_survey) * (double)left /
                                                (double)VTKP_MAX(conversion->total, 1));
    const struct vtkp_call call = vtkp_call_of(conversion->context);
    return vtkp_report_progress(&call, conversion->done, conversion->total);
}

/* Indexes are withdrawn from the top down, and then all files come from the bottom up. */
static int phase_of(const struct vtkp_planned_file *output, bool is_withdrawal)
{
    return is_withdrawal ? -(int)output->original->form : (int)output->original->form;
}

static int check_unchanged(const vtkp_reader *reader, const struct vtkp_original *original)
{
    if (reader->file->input.identity.inode == original->identity.inode &&
        reader->file->input.size == original->size && reader->form == original->form &&
        reader->part_count == original->part_count)
        return VTKP_OK;
    return VTKP_FAIL(&reader->context->error, VTKP_ERROR_IO,
                     "%s: the file has changed since it was opened", original->name);
}

/* A container has a later vtkp_file_form than its parts, which bounds the recursion. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int open_original(struct conversion *conversion, const struct vtkp_original *original,
                         vtkp_reader **reader)
{
    const struct vtkp_original *container = original->container;
    if (original == conversion->survey.top) {
        (*reader = conversion->top)->holders++;
        return VTKP_OK;
    }
    if (!container)
        return vtkp_open_listing(conversion->context, original->name, reader);
    vtkp_reader **index = &conversion->container_readers[container->form];
    if (conversion->containers[container->form] != container) {
        vtkp_reader_close(*index);
        *index = NULL;
        VTKP_TRY(open_original(conversion, container, index));
        conversion->containers[container->form] = container;
        VTKP_TRY(check_unchanged(*index, container));
    }
    return vtkp_open_inner_part(*index, original->number, reader);
}

static int rewrite(struct conversion *conversion, const struct vtkp_planned_file *output,
                   bool is_withdrawal)
{
    const struct vtkp_original *original = output->original;
    vtkp_reader *reader;
    VTKP_TRY(open_original(conversion, original, &reader));
    int64_t after = conversion->done + (is_withdrawal ? 0 : original->work);
    const struct vtkp_rewrite how = { reader,
                                      output->part_paths,
                                      is_withdrawal,
                                      &conversion->transaction,
                                      phase_of(output, is_withdrawal),
                                      note_progress,
                                      conversion };
    int status = check_unchanged(how.reader, original);
    if (status == VTKP_OK)
        status = vtkp_is_json_series(original->form, output->path)
                     ? vtkp_write_json_series(&how, output->path)
                     : vtkp_rewrite_file(&how, output->path);
    vtkp_reader_close(reader);
    VTKP_TRY(status);
    return note_progress(conversion, VTKP_MAX(after - conversion->done, 0));
}

/* In place, the withdrawn index is the only record of its pieces, so it keeps all that it says. An
 * index of an older output is replaced by an empty one, so that it cannot be mistaken for a
 * conversion in place that is still to be completed. */
static int stage_withdrawal(struct conversion *conversion, const struct vtkp_planned_file *output)
{
    if (conversion->plan.is_in_place)
        return rewrite(conversion, output, true);
    struct vtkp_buffer text = { .allocator = &conversion->context->allocator };
    vtkp_print(&text, VTKP_XML_DECLARATION
               "<!-- vtkpress convert stopped while it replaced this index. Run it again. -->\n"
               "<VTKFile type=\"" VTKP_UNFINISHED "\"><" VTKP_UNFINISHED "/></VTKFile>\n");
    const int status =
        vtkp_stage_text_file(&conversion->transaction, output->path, &text, phase_of(output, true));
    vtkp_buffer_free(&text);
    return status;
}

/* Hard links among the files are converted once, and stay links to each other. */
static int stage_output(struct conversion *conversion, const struct vtkp_planned_file *output)
{
    const struct vtkp_original *original = output->original;
    struct vtkp_original *first = original->first_link;
    const struct vtkp_planned_file *converted = first ? first->converted_link : NULL;
    bool is_staged = false;
    if (converted && vtkp_is_same_file(vtkp_identify(output->real), original->identity)) {
        const char *from = converted->unit == output->unit ? first->staged_link : converted->real;
        int status = vtkp_stage_link(&conversion->transaction, from, output->real,
                                     phase_of(output, false), &is_staged);
        VTKP_TRY(vtkp_blame(&conversion->context->error, status, "%s", output->path));
    }
    if (is_staged)
        return note_progress(conversion, original->work);
    VTKP_TRY(rewrite(conversion, output, false));
    if (first) {
        first->converted_link = output;
        first->staged_link = vtkp_last_staged(&conversion->transaction);
    }
    return VTKP_OK;
}

static int stage_unit(struct conversion *conversion, int64_t first, int64_t end)
{
    const struct vtkp_plan *plan = &conversion->plan;
    for (int64_t i = end; i-- > first;) {
        const struct vtkp_planned_file *output = vtkp_output_at(plan, i);
        if (output->folder)
            VTKP_TRY(vtkp_stage_folder(&conversion->transaction, output->folder));
        if (output->is_withdrawn)
            VTKP_TRY(stage_withdrawal(conversion, output));
    }
    for (int64_t i = first; i < end; i++)
        VTKP_TRY(stage_output(conversion, vtkp_output_at(plan, i)));
    return VTKP_OK;
}

static int carry_out(struct conversion *conversion)
{
    vtkp_context *context = conversion->context;
    const struct vtkp_plan *plan = &conversion->plan;
    const int64_t count = vtkp_output_total(plan);
    for (int64_t i = 0; i < count; i++)
        conversion->total += vtkp_output_at(plan, i)->original->work;
    /* Temporaries may be removed only if their writer is gone. Holding the lock proves that, and
     * only an index has one. */
    if (conversion->top->form != VTKP_SERIAL)
        VTKP_TRY(vtkp_remove_leftovers(plan));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && vtkp_output_at(plan, end)->unit == vtkp_output_at(plan, first)->unit)
            end++;
        conversion->transaction = vtkp_begin_transaction(
            &context->allocator, vtkp_wants_sync(&context->options), &context->error);
        VTKP_TRY(
            vtkp_end_transaction(&conversion->transaction, stage_unit(conversion, first, end)));
    }
    return VTKP_OK;
}

static int locate_whole(const char *path, bool is_index, struct vtkp_location *location,
                        struct vtkp_error *error)
{
    int status = vtkp_locate(path, location, error);
    if (status == VTKP_OK && is_index)
        status = vtkp_add_base_to_key(path, location, error);
    return vtkp_blame(error, status, "%s", path);
}

static int compare_paths(struct conversion *conversion, const char *out)
{
    struct vtkp_error *error = &conversion->context->error;
    const struct vtkp_buffer empty = { .allocator = &conversion->context->allocator };
    struct vtkp_location from = { empty, empty, .exists = false },
                         *to = &conversion->survey.location;
    bool is_index = conversion->top->form != VTKP_SERIAL;
    int status = locate_whole(conversion->top->file->name, is_index, &from, error);
    if (status == VTKP_OK)
        status = locate_whole(out, is_index, to, error);
    conversion->plan.is_in_place =
        status == VTKP_OK && strcmp(vtkp_text_of(&from.key), vtkp_text_of(&to->key)) == 0;
    vtkp_free_location(&from);
    return status;
}

/* The lock keeps out a series that is being written, and a second conversion. If the folder allows
 * no lock file, the conversion goes on, since the listed files may still be replaceable. */
static int lock_index(struct conversion *conversion, const char *out)
{
    struct vtkp_error *error = &conversion->context->error;
    struct vtkp_file_facts facts;
    if (vtkp_os_examine(out, &facts) == 0 && facts.kind != VTKP_REGULAR_FILE)
        return VTKP_OK;
    VTKP_TRY(vtkp_prepare_lock(&conversion->lock, out, error));
    int number = vtkp_take_lock(&conversion->lock);
    if (number == EBUSY)
        return VTKP_FAIL(error, VTKP_ERROR_IO,
                         "a running series or another conversion is writing it");
    return vtkp_check_system(error, vtkp_is_disk_full(number) || number == EIO ? number : 0,
                             "lock the file");
}

static int check_one_file_per_time(const vtkp_reader *top, const char *out)
{
    for (int64_t i = 1; i < top->part_count; i++)
        if (vtkp_is_finite(top->parts[i].time) && vtkp_is_finite(top->parts[i - 1].time) &&
            top->parts[i].time == top->parts[i - 1].time)
            return VTKP_REFUSE(&top->context->error,
                               "%s: a .series has one file for each time, but entries %" PRId64
                               " and %" PRId64 " of %s share theirs; use .pvd",
                               out, i - 1, i, top->file->name);
    return VTKP_OK;
}

static bool names_vtkhdf(const char *path)
{
    return path && vtkp_has_extension(path, VTKP_HDF5_EXTENSIONS);
}

static int convert(struct conversion *conversion, const char *out)
{
    vtkp_context *context = conversion->context;
    vtkp_reader *top = conversion->top;
    if (out && *out)
        VTKP_TRY(compare_paths(conversion, out));
    if (!conversion->plan.is_in_place && names_vtkhdf(out))
        return VTKP_REFUSE(&context->error,
                           "%s: to convert to VTKHDF, link vtkpress::hdf5 and call "
                           "vtkp_hdf5_enable()",
                           out);
    if (!conversion->plan.is_in_place)
        VTKP_TRY(vtkp_is_json_series(top->form, out)
                     ? check_one_file_per_time(top, out)
                     : vtkp_check_path(out, "", vtkp_converted_extension(top), &context->error));
    /* Options that XML cannot have are refused at once, so that a dry run tells of them too. */
    const struct vtkp_call call = vtkp_call_of(context);
    VTKP_TRY(vtkp_xml_settings(&call, VTKP_ENCODING_RAW, &(struct vtkp_settings){ 0 }));
    bool is_dry = vtkp_option(&context->options, VTKP_OPT_DRY_RUN) != 0;
    if (!conversion->plan.is_in_place && !is_dry)
        VTKP_TRY(vtkp_blame(&context->error,
                            vtkp_provide_folders(out, &context->options, &context->error), "%s",
                            out));
    if (top->form != VTKP_SERIAL && !is_dry)
        VTKP_TRY(vtkp_blame(&context->error, lock_index(conversion, out), "%s", out));
    if (top->file->backend == &vtkp_series_backend && !is_dry)
        VTKP_TRY(measure_listed(conversion));
    VTKP_TRY(vtkp_survey_files(&conversion->survey, top));
    int status = vtkp_make_plan(&conversion->plan, out);
    if (status != VTKP_OK)
        vtkp_buffer_free(&context->plan_rows);
    return status == VTKP_OK && !is_dry ? carry_out(conversion) : status;
}

static int convert_to_xml(vtkp_reader *top, const char *out)
{
    vtkp_context *context = top->context;
    const struct vtkp_buffer empty = { .allocator = &context->allocator };
    struct conversion conversion = {
        context,
        top,
        .survey = { context, .arena.allocator = &context->allocator, .location.real = empty,
                    .location.key = empty, .budget.files.allocator = &context->allocator },
        .plan = { &conversion.survey, .outputs = empty, .units = empty, .text = empty },
        .lock.path = empty,
    };
    top->only_lists = true;
    const int status = convert(&conversion, out);
    for (size_t i = 0; i < VTKP_COUNT_OF(conversion.container_readers); i++)
        vtkp_reader_close(conversion.container_readers[i]);
    vtkp_free_lock(&conversion.lock);
    vtkp_buffer_free(&conversion.plan.outputs);
    vtkp_buffer_free(&conversion.plan.units);
    vtkp_buffer_free(&conversion.plan.text);
    vtkp_free_location(&conversion.survey.location);
    vtkp_set_free(&conversion.survey.budget.files);
    vtkp_arena_free(&conversion.survey.arena);
    return status;
}

/* Everything goes into one file, so the plan has a single row. */
static int convert_to_vtkhdf(vtkp_reader *top, const char *out)
{
    vtkp_context *context = top->context;
    const struct vtkp_buffer empty = { .allocator = &context->allocator };
    struct vtkp_location location = { empty, empty, .exists = false };
    const char *copy;
    int status = locate_whole(out, false, &location, &context->error);
    if (status == VTKP_OK)
        status =
            vtkp_report_output(context, vtkp_text_of(&location.real), location.exists, NULL, &copy);
    vtkp_free_location(&location);
    if (status == VTKP_OK)
        status = context->hdf5->convert(top, out);
    if (status != VTKP_OK && vtkp_option(&context->options, VTKP_OPT_DRY_RUN))
        vtkp_buffer_free(&context->plan_rows);
    return status;
}

static bool writes_vtkhdf(const vtkp_context *context, const char *out)
{
    return context->hdf5 && names_vtkhdf(out);
}

int vtkp_open_for_converting(vtkp_context *context, const char *const *operands, int64_t count,
                             bool are_steps, const char *out, vtkp_reader **top)
{
    if (are_steps)
        return vtkp_open_steps(context, operands, count, top);
    /* XML is converted piece by piece, but for VTKHDF the pieces are joined. */
    return writes_vtkhdf(context, out) ? vtkp_reader_open(context, *operands, top)
                                       : vtkp_open_listing(context, *operands, top);
}

int vtkp_convert_open_file(vtkp_reader *top, const char *out)
{
    vtkp_context *context = top->context;
    /* A caller may pass on a path from the latest plan, so that is freed last. */
    struct vtkp_arena earlier_texts = context->plan_texts;
    context->plan_texts = (struct vtkp_arena){ .allocator = &context->allocator };
    vtkp_buffer_free(&context->plan_rows);
    const int status =
        writes_vtkhdf(context, out) ? convert_to_vtkhdf(top, out) : convert_to_xml(top, out);
    vtkp_arena_free(&earlier_texts);
    return status;
}

int vtkp_convert(vtkp_context *context, const char *in, const char *out)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    vtkp_buffer_free(&context->plan_rows);
    vtkp_reader *top;
    const bool holds_steps =
        writes_vtkhdf(context, out) || (out && vtkp_has_extension(out, "pvd|series"));
    VTKP_TRY(
        vtkp_open_for_converting(context, &in, 1, holds_steps && vtkp_is_folder(in), out, &top));
    const int status = vtkp_convert_open_file(top, out);
    vtkp_reader_close(top);
    return status;
}
