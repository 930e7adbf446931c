#include "hdf5/convert.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "block/chunks.h"
#include "convert/plan_report.h"
#include "hdf5/filters.h"
#include "hdf5/scene.h"
#include "hdf5/series.h"
#include "io/file.h"
#include "io/folders.h"
#include "read/reader.h"
#include "series/leftovers.h"

struct listed_part {
    double time;
    int64_t part;
};

struct conversion {
    vtkp_reader *index;
    struct vtkp_call call;
    struct vtkp_h5_series_file file;
    /* Point and cell arrays are read into this buffer one at a time, just before they are
     * stored. */
    struct vtkp_buffer shared;
    struct vtkp_h5_levels levels;
    struct vtkp_error amr_fault; /* Unless its status is VTKP_OK, AMR becomes a multiblock. */
    struct vtkp_h5_omissions omissions;
    int64_t unskipped_parts;
};

/* ---- One step ---- */

/* Gives the view of a leaf's share of the array if its values are left for later, or else NULL. */
static const vtkp_array *deferred_view(const struct conversion *conversion,
                                       const struct vtkp_bundle *bundle,
                                       const struct vtkp_h5_array *array, int64_t leaf)
{
    if (array->share_count == 0 || array->place > VTKP_CELL_DATA)
        return NULL;
    const vtkp_array *view =
        &vtkp_array_called(bundle->documents[leaf].dataset, array->place, array->name)->view.array;
    return (uintptr_t)view->data - (uintptr_t)conversion->shared.bytes < conversion->shared.size
               ? view
               : NULL;
}

static bool is_deferred(const struct conversion *conversion, const struct vtkp_bundle *bundle,
                        const struct vtkp_h5_array *array)
{
    for (int64_t i = 0; i < array->unit->own_count; i++)
        if (deferred_view(conversion, bundle, array, array->unit->first_leaf + i))
            return true;
    return false;
}

static int read_deferred(const struct conversion *conversion, const struct vtkp_scene *scene,
                         const struct vtkp_bundle *bundle, const struct vtkp_h5_array *array)
{
    for (int64_t i = 0; i < array->unit->own_count; i++) {
        const int64_t leaf = array->unit->first_leaf + i;
        const vtkp_array *view = deferred_view(conversion, bundle, array, leaf);
        vtkp_reader *reader = vtkp_reader_of_leaf(scene, leaf);
        if (view)
            VTKP_TRY(
                vtkp_read_array(reader, vtkp_find_array(reader, array->place, array->name), view));
    }
    return VTKP_OK;
}

static int store_due_arrays(struct conversion *conversion, struct vtkp_h5_output *output,
                            int64_t *end)
{
    VTKP_TRY(vtkp_plan_h5_output(output));
    VTKP_TRY(vtkp_prepare_h5_output(output));
    return vtkp_append_h5_chunks(output, &conversion->file, end);
}

static int store_arrays(struct conversion *conversion, const struct vtkp_scene *scene,
                        const struct vtkp_bundle *bundle, struct vtkp_h5_output *output,
                        int64_t *end)
{
    struct vtkp_h5_layout *layout = &output->layout;
    layout->due_count = 0;
    for (int64_t i = 0; i < layout->array_count; i++)
        if (!is_deferred(conversion, bundle, &layout->arrays[i]))
            layout->due[layout->due_count++] = &layout->arrays[i];
    VTKP_TRY(store_due_arrays(conversion, output, end));
    for (struct vtkp_h5_array *array = layout->arrays; array < layout->arrays + layout->array_count;
         array++) {
        if (!is_deferred(conversion, bundle, array))
            continue;
        VTKP_TRY(read_deferred(conversion, scene, bundle, array));
        layout->due[0] = array;
        layout->due_count = 1;
        VTKP_TRY(store_due_arrays(conversion, output, end));
    }
    return VTKP_OK;
}

static int store_scene(struct conversion *conversion, const struct vtkp_scene *scene, double time)
{
    struct vtkp_h5_step step;
    struct vtkp_bundle bundle;
    struct vtkp_h5_output output = { .script.size = 0 };
    int64_t end = conversion->file.anchor.end;
    VTKP_TRY(vtkp_begin_h5_step(&conversion->file, scene->context, time, &step));
    int status =
        vtkp_open_chunked_bundle(&bundle, scene->context, conversion->call, scene->dataset);
    if (status == VTKP_OK)
        status =
            vtkp_begin_h5_output(&output, &bundle, vtkp_single_rank(conversion->call.error), &step);
    if (status == VTKP_OK)
        status = store_arrays(conversion, scene, &bundle, &output, &end);
    status = vtkp_conclude_h5_step(&output, &conversion->file, end, status);
    vtkp_free_h5_output(&output);
    return vtkp_close_bundle(&bundle, status);
}

/* Several parts of one time become the blocks of a multiblock. */
static int open_parts(const struct conversion *conversion, struct vtkp_scene *scene,
                      const struct listed_part *parts, int64_t count, bool has_blocks)
{
    for (int64_t i = 0; i < count; i++) {
        const char *name = vtkp_query_text(conversion->index, VTKP_QUERY_PART_NAME, parts[i].part);
        vtkp_reader *reader;
        VTKP_TRY(vtkp_open_in_scene(scene, conversion->index, parts[i].part, &reader));
        VTKP_TRY(vtkp_add_to_scene(scene, reader, !has_blocks ? NULL : name ? name : ""));
    }
    return VTKP_OK;
}

/* Reports every file of a step as skipped, since the sound ones are lost with the faulty one. The
 * cause is in the context's error. */
static int report_skipped(const vtkp_reader *index, const struct listed_part *parts, int64_t count)
{
    vtkp_context *context = index->context;
    const struct vtkp_error cause = context->error;
    struct vtkp_buffer name = { .allocator = &context->allocator }, path = name;
    int status = VTKP_OK;
    for (int64_t i = 0; status == VTKP_OK && i < count; i++) {
        /* The steps of a VTKHDF file have no files of their own. */
        const char *listed =
            index->file->backend->describe_part ? NULL : index->parts[parts[i].part].path;
        if (listed)
            status = vtkp_find_listed(index->file, listed, &name, &path, &context->error);
        if (status == VTKP_OK)
            status = vtkp_report_skipped(context, listed ? vtkp_text_of(&path) : index->file->name,
                                         cause.message);
    }
    vtkp_buffer_free(&name);
    vtkp_buffer_free(&path);
    return status;
}

/* A .vthb lists only the levels that have boxes, but a step of VTKHDF cannot drop one. A step that
 * cannot be opened is left to fail, or to be skipped, in its turn. */
static int gather_levels(struct conversion *conversion, const vtkp_reader *first)
{
    vtkp_add_levels(&conversion->levels, first);
    for (int64_t part = 0; part < conversion->index->part_count; part++) {
        vtkp_reader *step;
        if (vtkp_reader_open_part(conversion->index, part, &step) == VTKP_ERROR_MEMORY)
            return VTKP_ERROR_MEMORY;
        if (step && vtkp_states_levels(step))
            vtkp_add_levels(&conversion->levels, step);
        vtkp_reader_close(step);
    }
    return VTKP_OK;
}

/* A series cannot change its kind, so the first step decides whether AMR stays AMR. */
static int keep_amr(struct conversion *conversion, struct vtkp_scene *scene)
{
    if (scene->is_odd_amr && conversion->file.steps == 0)
        vtkp_set_error(
            &conversion->amr_fault, VTKP_ERROR_UNSUPPORTED,
            "AMR needs an origin, and unnamed levels from 0 on that each have a spacing");
    if (!scene->amr || conversion->amr_fault.status != VTKP_OK)
        return VTKP_OK;
    struct vtkp_error *error = conversion->call.error;
    const int status = vtkp_restore_amr(scene, &conversion->levels);
    if (status == VTKP_OK || status == VTKP_ERROR_MEMORY)
        return status;
    if (conversion->file.steps > 0)
        return vtkp_blame(error, status, "it cannot be written as AMR, unlike the steps before");
    conversion->amr_fault = *error;
    return VTKP_OK;
}

static int convert_step(struct conversion *conversion, const struct listed_part *parts,
                        int64_t count, bool has_blocks)
{
    struct vtkp_error *error = conversion->call.error;
    struct vtkp_scene scene = vtkp_empty_scene(conversion->index->context);
    int status = open_parts(conversion, &scene, parts, count, has_blocks);
    if (status == VTKP_OK)
        status = vtkp_load_scene(&scene, &conversion->shared);
    if (status == VTKP_OK)
        status = vtkp_add_scene_omissions(&scene, parts->time, &conversion->omissions);
    const bool is_unreadable = status == VTKP_ERROR_IO || status == VTKP_ERROR_DATA;
    if (status == VTKP_OK && scene.amr && conversion->levels.count == 0)
        status = gather_levels(conversion, scene.amr);
    if (status == VTKP_OK)
        status = keep_amr(conversion, &scene);
    if (status == VTKP_OK)
        status = store_scene(conversion, &scene, parts->time);
    vtkp_free_scene(&scene);
    char time[VTKP_NUMBER_CAPACITY];
    vtkp_format_real(time, parts->time, false);
    vtkp_blame(error, status, "the step at time %s", time);
    if (!is_unreadable || !vtkp_option(conversion->call.options, VTKP_OPT_SKIP_UNREADABLE))
        return status;
    /* If no step is left, an empty file must not replace an older output. */
    conversion->unskipped_parts -= count;
    if (conversion->unskipped_parts == 0)
        return vtkp_blame(error, status, "no step can be read");
    return report_skipped(conversion->index, parts, count);
}

/* ---- All steps ---- */

static int compare_parts(const void *first, const void *second)
{
    const struct listed_part *a = first, *b = second;
    const int order = vtkp_is_before(b->time, a->time) - vtkp_is_before(a->time, b->time);
    return order ? order : (a->part > b->part) - (a->part < b->part);
}

static int convert_steps(struct conversion *conversion, struct listed_part *parts, int64_t count)
{
    /* ParaView shows parts without a time together. */
    for (int64_t part = 0; part < count; part++) {
        const double time = vtkp_query_real(conversion->index, VTKP_QUERY_PART_TIME, part);
        parts[part] = (struct listed_part){ vtkp_is_nan(time) ? 0 : time, part };
    }
    qsort(parts, (size_t)count, sizeof *parts, compare_parts);
    conversion->unskipped_parts = count;
    bool has_blocks = false;
    for (int64_t i = 1; i < count; i++)
        has_blocks |= !vtkp_is_before(parts[i - 1].time, parts[i].time);
    for (int64_t first = 0, end = 1; end <= count; end++)
        if (end == count || vtkp_is_before(parts[first].time, parts[end].time)) {
            VTKP_TRY(convert_step(conversion, parts + first, end - first, has_blocks));
            first = end;
        }
    return VTKP_OK;
}

/* The output has a single notice, so it tells of both things. */
static int report_changes(const struct conversion *conversion)
{
    vtkp_context *context = conversion->index->context;
    struct vtkp_buffer notice = { .allocator = &context->allocator };
    if (conversion->amr_fault.status != VTKP_OK)
        vtkp_print(&notice, "the AMR is written as a multiblock: %s",
                   conversion->amr_fault.message);
    if (*conversion->omissions.names)
        vtkp_print(&notice,
                   "%sthese field arrays are left out, since they belong to a whole composite or "
                   "series, or differ from its time: %s",
                   notice.size > 0 ? "; " : "", conversion->omissions.names);
    int status = vtkp_buffer_status(&notice, &context->error);
    if (status == VTKP_OK && notice.size > 0)
        status = vtkp_report_notice(context, vtkp_text_of(&notice));
    vtkp_buffer_free(&notice);
    return status;
}

/* Writes the series under a hidden name, so that the output appears only when it is complete. */
static int fill_temporary(struct conversion *conversion, const char *temporary)
{
    const struct vtkp_call *call = &conversion->call;
    const int64_t count = vtkp_query_int(conversion->index, VTKP_QUERY_PART_COUNT, 0);
    struct listed_part *parts = vtkp_allocate_zeros(call->allocator, count, sizeof *parts);
    int status = parts ? vtkp_open_series_file(&conversion->file, call, temporary, NULL)
                       : VTKP_OUT_OF_MEMORY(call->error);
    if (status == VTKP_OK)
        status = convert_steps(conversion, parts, count);
    if (status == VTKP_OK)
        status = report_changes(conversion);
    else if (conversion->amr_fault.status != VTKP_OK)
        vtkp_blame(call->error, status, "it cannot be written as AMR (%.400s), nor as a multiblock",
                   conversion->amr_fault.message);
    vtkp_release(call->allocator, parts);
    vtkp_free_series_file(&conversion->file);
    vtkp_buffer_free(&conversion->shared);
    return status;
}

static int replace_with_series(struct conversion *conversion, const char *path)
{
    const struct vtkp_call *call = &conversion->call;
    struct vtkp_file file;
    /* The arrays are stored one by one and have no report, so an earlier one must not remain. */
    vtkp_free_report(&conversion->index->context->report);
    vtkp_clear_leftovers(path, INT64_MAX);
    VTKP_TRY(vtkp_file_begin_shared(&file, path, call->allocator, call->error));
    return vtkp_file_finish(&file, fill_temporary(conversion, vtkp_text_of(&file.temporary)),
                            vtkp_wants_sync(call->options));
}

static int convert_series(struct conversion *conversion, const char *path)
{
    const struct vtkp_call *call = &conversion->call;
    /* A running series must not lose its file. */
    struct vtkp_index_guard guard = { .lock.path.allocator = call->allocator };
    VTKP_TRY(vtkp_add_omissions(&conversion->omissions, conversion->index, (double)NAN));
    int status = vtkp_provide_folders(path, call->options, call->error);
    if (status == VTKP_OK)
        status = vtkp_claim_index(&guard, path, call->error);
    if (status == VTKP_OK)
        status = replace_with_series(conversion, path);
    vtkp_free_lock(&guard.lock);
    return vtkp_blame(call->error, status, "%s", path);
}

static int convert_moment(struct conversion *conversion, const char *path)
{
    vtkp_context *context = conversion->index->context;
    struct vtkp_scene scene = vtkp_empty_scene(context);
    int status = vtkp_add_to_scene(&scene, conversion->index, NULL);
    if (status == VTKP_OK)
        status = vtkp_load_scene(&scene, NULL);
    if (status == VTKP_OK)
        status = vtkp_take_scene_time(&scene);
    if (status == VTKP_OK)
        status = vtkp_add_scene_omissions(
            &scene, scene.dataset->has_time ? scene.dataset->time : (double)NAN,
            &conversion->omissions);
    if (status == VTKP_OK && scene.amr)
        vtkp_add_levels(&conversion->levels, scene.amr);
    if (status == VTKP_OK)
        status = keep_amr(conversion, &scene);
    if (status == VTKP_OK)
        status = report_changes(conversion);
    if (status == VTKP_OK)
        status = vtkp_hdf5_write(context, scene.dataset, path);
    vtkp_free_scene(&scene);
    return status;
}

int vtkp_convert_to_vtkhdf(vtkp_reader *reader, const char *path)
{
    vtkp_context *context = reader->context;
    struct conversion conversion = { reader, vtkp_call_of(context),
                                     .shared.allocator = &context->allocator };
    struct vtkp_settings settings;
    int status = vtkp_chunk_settings(&conversion.call, &settings);
    if (status == VTKP_OK)
        status = vtkp_h5_adapt_settings(&conversion.call, &settings);
    if (status != VTKP_OK || vtkp_option(&context->options, VTKP_OPT_DRY_RUN))
        return vtkp_blame(&context->error, status, "%s", path);
    return reader->form == VTKP_COLLECTION ? convert_series(&conversion, path)
                                           : convert_moment(&conversion, path);
}
