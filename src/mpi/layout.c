#include "mpi/layout.h"

#include "block/queue.h"

/* A buffer up to this size is retained for the next write, since fresh pages would cost more than
 * the copy into them. */
enum { LARGEST_RETAINED = 64 << 20 };

int vtkp_run_schedule(struct vtkp_shared_layout *layout, const struct vtkp_contents *contents,
                      struct vtkp_consumer schedule)
{
    const struct vtkp_call *call = &layout->group->call;
    if (!vtkp_option(call->options, VTKP_OPT_MPI_OVERLAP) || layout->file->defers)
        schedule.arrays_ahead = 0;
    int status = vtkp_run_queue(call, contents, &schedule);
    if (call->workspace->sink_buffer.capacity > LARGEST_RETAINED)
        vtkp_buffer_free(&call->workspace->sink_buffer);
    return status;
}

int vtkp_assemble(struct vtkp_shared_layout *layout, struct vtkp_entry *entry,
                  const struct vtkp_block *block, const struct vtkp_buffer **array)
{
    if (block->index == 0)
        layout->sink =
            vtkp_open_sink(&layout->group->call, (struct vtkp_target){ .write = NULL }, 0);
    *array = layout->sink.waiting;
    return vtkp_feed(&layout->format, entry, block);
}
