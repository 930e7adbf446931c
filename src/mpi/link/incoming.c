#include "mpi/link/incoming.h"

#include "mpi/link/expansion.h"
#include "parallel/tasks.h"

void vtkp_post_receive(vtkp_link *link, struct vtkp_transfer *transfer,
                       const vtkp_array *destination)
{
    transfer->is_incoming = true;
    transfer->error.status =
        vtkp_view_init(&transfer->view, destination, &link->context->allocator, &transfer->error);
    if (transfer->error.status == VTKP_OK)
        transfer->error.status = vtkp_check_fillable(destination, &transfer->error);
    vtkp_check_transfer(transfer, MPI_Irecv(&transfer->envelope, sizeof transfer->envelope,
                                            MPI_BYTE, transfer->peer, transfer->tag,
                                            link->envelopes, &transfer->envelope_request));
}

static int check_envelope(const struct vtkp_envelope *envelope, const struct vtkp_view *view,
                          struct vtkp_error *error)
{
    if (envelope->status != VTKP_OK)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "its sender could not send it");
    if (envelope->type != view->array.type || envelope->values != vtkp_view_values(view))
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "it has %" PRId64 " values of %s, but the destination has %" PRId64
                         " of %s",
                         envelope->values, vtkp_type_name((int)envelope->type),
                         vtkp_view_values(view), vtkp_type_name(view->array.type));
    return VTKP_OK;
}

static bool arrives_in_place(const struct vtkp_transfer *transfer)
{
    return transfer->envelope.codec == VTKP_CODEC_NONE && transfer->view.is_packed &&
           !VTKP_BIG_ENDIAN;
}

static int open_envelope(vtkp_link *link, struct vtkp_transfer *transfer)
{
    const struct vtkp_envelope *envelope = &transfer->envelope;
    VTKP_TRY(check_envelope(envelope, &transfer->view, &transfer->error));
    if (arrives_in_place(transfer))
        return VTKP_OK;
    transfer->arrivals = link->spare_arrivals;
    link->spare_arrivals = (struct vtkp_buffer){ .allocator = &link->context->allocator };
    const int64_t blocks = VTKP_MIN(envelope->blocks, (int64_t)VTKP_BLOCKS_IN_FLIGHT);
    vtkp_buffer_reuse(&transfer->arrivals, (size_t)(blocks * envelope->block_bound));
    return vtkp_buffer_status(&transfer->arrivals, &transfer->error);
}

static uint8_t *place_of(const struct vtkp_transfer *transfer, int64_t block)
{
    if (arrives_in_place(transfer))
        return (uint8_t *)transfer->view.array.data + block * transfer->envelope.block_bound;
    return transfer->arrivals.bytes +
           block % VTKP_BLOCKS_IN_FLIGHT * transfer->envelope.block_bound;
}

static void post_blocks(const vtkp_link *link, struct vtkp_transfer *transfer)
{
    const struct vtkp_envelope *envelope = &transfer->envelope;
    const int64_t end = VTKP_MIN(envelope->blocks, transfer->done + VTKP_BLOCKS_IN_FLIGHT);
    for (; transfer->posted < end && transfer->error.status == VTKP_OK; transfer->posted++) {
        const int64_t block = transfer->posted;
        int64_t capacity = envelope->block_bound;
        if (arrives_in_place(transfer))
            capacity = VTKP_MIN(capacity, envelope->values * vtkp_type_size((int)envelope->type) -
                                              block * capacity);
        MPI_Request *request = &transfer->requests[block % VTKP_BLOCKS_IN_FLIGHT];
        *request = MPI_REQUEST_NULL;
        vtkp_check_transfer(transfer, MPI_Irecv(place_of(transfer, block), (int)capacity, MPI_BYTE,
                                                transfer->peer, (int)envelope->block_tag,
                                                link->blocks, request));
    }
}

/* The blocks that follow those which are done. */
struct batch {
    const struct vtkp_transfer *transfer;
    int sizes[VTKP_BLOCKS_IN_FLIGHT];
    int count;
};

static int expand_block(void *state, const struct vtkp_call *call, int64_t task)
{
    const struct batch *batch = state;
    const struct vtkp_transfer *transfer = batch->transfer;
    const int64_t block = transfer->done + task;
    return vtkp_expand_into_view(call, &transfer->envelope, block, place_of(transfer, block),
                                 (size_t)batch->sizes[task], &transfer->view);
}

static int expand_batch(vtkp_link *link, struct vtkp_transfer *transfer, struct batch *batch,
                        int threads)
{
    for (int i = 0; i < batch->count; i++)
        if (batch->sizes[i] == 0)
            return VTKP_FAIL(&transfer->error, VTKP_ERROR_DATA, "its sender could not finish it");
    if (arrives_in_place(transfer))
        return VTKP_OK;
    struct vtkp_call call = vtkp_call_of(link->context);
    call.error = &transfer->error;
    call.workspace = &link->workspace;
    call.threads = threads;
    return vtkp_run_tasks(
        &call, &(struct vtkp_tasks){ batch->count, threads, batch, .run = expand_block });
}

static void take_blocks(vtkp_link *link, struct vtkp_transfer *transfer, int threads)
{
    /* More than each thread can take would only delay the receives that follow. */
    const int64_t end = VTKP_MIN(transfer->posted, transfer->done + threads);
    struct batch batch = { transfer, .count = 0 };
    for (int64_t block = transfer->done;
         block < end &&
         vtkp_has_completed(transfer, &transfer->requests[block % VTKP_BLOCKS_IN_FLIGHT],
                            &batch.sizes[batch.count]);
         block++)
        batch.count++;
    if (batch.count > 0 && transfer->error.status == VTKP_OK)
        transfer->error.status = expand_batch(link, transfer, &batch, threads);
    transfer->done += batch.count;
}

/* Receives a block of a failed message and drops it. This allocates nothing, since a lack of memory
 * may be the failure. */
static void discard_block(const vtkp_link *link, struct vtkp_transfer *transfer)
{
    int is_waiting = 0;
    MPI_Message message;
    const int result = MPI_Improbe(transfer->peer, (int)transfer->envelope.block_tag, link->blocks,
                                   &is_waiting, &message, MPI_STATUS_IGNORE);
    if (result == MPI_SUCCESS && is_waiting)
        MPI_Mrecv(link->discarded.bytes, VTKP_LARGEST_MESSAGE_BLOCK, MPI_BYTE, &message,
                  MPI_STATUS_IGNORE);
    transfer->posted = transfer->done += is_waiting || result != MPI_SUCCESS;
}

bool vtkp_advance_incoming(vtkp_link *link, struct vtkp_transfer *transfer, int threads)
{
    if (!transfer->has_envelope) {
        if (!vtkp_has_completed(transfer, &transfer->envelope_request, NULL))
            return false;
        transfer->has_envelope = true;
        if (transfer->error.status == VTKP_OK)
            transfer->error.status = open_envelope(link, transfer);
        post_blocks(link, transfer);
    }
    if (transfer->done < transfer->posted)
        take_blocks(link, transfer, threads);
    else if (transfer->done < transfer->envelope.blocks)
        discard_block(link, transfer);
    post_blocks(link, transfer);
    if (transfer->done < transfer->envelope.blocks)
        return false;

    if (transfer->arrivals.capacity > link->spare_arrivals.capacity) {
        vtkp_buffer_free(&link->spare_arrivals);
        link->spare_arrivals = transfer->arrivals;
    } else if (transfer->arrivals.bytes) {
        vtkp_buffer_free(&transfer->arrivals);
    }
    vtkp_view_free(&transfer->view, &link->context->allocator);
    return true;
}
