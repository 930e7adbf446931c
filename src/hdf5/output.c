#include "hdf5/output.h"

#include <errno.h>

#include "block/queue.h"
#include "hdf5/describe.h"
#include "hdf5/make_layout.h"
#include "hdf5/measure.h"
#include "hdf5/place.h"
#include "hdf5/skeleton.h"
#include "io/lock.h"

int vtkp_begin_h5_output(struct vtkp_h5_output *output, const struct vtkp_bundle *bundle,
                         struct vtkp_h5_ranks ranks, const struct vtkp_h5_step *step)
{
    output->chunks.allocator = output->script.allocator = bundle->call.allocator;
    return vtkp_make_layout(&output->layout, bundle, ranks, step);
}

void vtkp_free_h5_output(struct vtkp_h5_output *output)
{
    vtkp_free_join(&output->join);
    vtkp_free_layout(&output->layout);
    vtkp_buffer_free(&output->chunks);
    vtkp_buffer_free(&output->script);
}

int vtkp_plan_h5_output(struct vtkp_h5_output *output)
{
    VTKP_TRY(vtkp_measure_h5_arrays(&output->layout));
    return vtkp_place_h5_arrays(&output->layout);
}

/* Measuring has joined the ranges already. The ranks still agree on the status here, so that none
 * leaves before sum_gain(). */
static int agree_on_ranges(void *ranks, int status,
                           VTKP_UNUSED const struct vtkp_contents *contents)
{
    return vtkp_ranks_agree(ranks, status);
}

static int sum_gain(void *state, int status, int64_t *gain)
{
    const struct vtkp_h5_ranks *ranks = state;
    VTKP_TRY(ranks->sum(ranks->group, gain, 1));
    return status;
}

int vtkp_prepare_h5_output(struct vtkp_h5_output *output)
{
    struct vtkp_h5_layout *layout = &output->layout;
    vtkp_free_join(&output->join);
    VTKP_TRY(vtkp_join_h5_arrays(&output->join, layout));
    const struct vtkp_agreement agreement = { agree_on_ranges, sum_gain, &layout->ranks };
    int status = vtkp_prepare(&layout->call, &output->join.contents, &agreement);
    layout->settings = output->join.contents.settings;
    return vtkp_ranks_agree(&layout->ranks, status);
}

/* The lock is tried only if its file exists, so an ordinary write creates none, and does not keep
 * out another. Whatever else is wrong with the path is left for the write to report. */
int vtkp_check_no_open_series(const struct vtkp_call *call, const char *path)
{
    struct vtkp_file_lock lock = { .path.allocator = call->allocator };
    struct vtkp_file_facts facts;
    struct vtkp_error ignored;
    const int status = vtkp_prepare_lock(&lock, path, &ignored);
    const bool is_open = status == VTKP_OK &&
                         vtkp_os_examine(vtkp_text_of(&lock.path), &facts) == 0 &&
                         vtkp_take_lock(&lock) == EBUSY;
    vtkp_free_lock(&lock);
    if (is_open)
        return VTKP_FAIL(call->error, VTKP_ERROR_IO,
                         "another writer has this series open, and replacing the file would lose "
                         "its steps; it must close the series or end first");
    return status == VTKP_ERROR_MEMORY ? VTKP_OUT_OF_MEMORY(call->error) : VTKP_OK;
}

int vtkp_write_h5_chunks(struct vtkp_h5_output *output, const struct vtkp_call *call,
                         struct vtkp_sink *sink)
{
    const struct vtkp_consumer writer = vtkp_chunk_writer(sink);
    return vtkp_run_queue(call, &output->join.contents, &writer);
}

int vtkp_finish_h5_script(struct vtkp_h5_output *output)
{
    const struct vtkp_h5_ranks *ranks = &output->layout.ranks;
    VTKP_TRY(ranks->gather(ranks->group, &output->chunks));
    int status =
        ranks->rank == 0 ? vtkp_describe_layout(&output->script, &output->layout) : VTKP_OK;
    if (status == VTKP_OK && ranks->rank == 0) {
        vtkp_append(&output->script, output->chunks.bytes, output->chunks.size);
        status = vtkp_buffer_status(&output->script, output->layout.call.error);
    }
    return vtkp_ranks_agree(ranks, status);
}

int vtkp_build_h5_file(const struct vtkp_h5_output *output, struct vtkp_h5_driver *driver)
{
    const struct vtkp_h5_layout *layout = &output->layout;
    const bool is_single = layout->unit_count == 1 && layout->units[0].piece_count == 1;
    struct vtkp_skeleton skeleton;
    vtkp_open_skeleton(&skeleton, driver, is_single ? VTKP_FIXED_SKELETON : VTKP_LARGE_SKELETON,
                       layout->call.error);
    vtkp_run_script(&skeleton, vtkp_cursor_over(&output->script));
    return vtkp_close_skeleton(&skeleton);
}
