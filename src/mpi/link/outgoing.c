#include "mpi/link/outgoing.h"

#include "block/queue.h"
#include "mpi/link/method.h"

struct sending {
    vtkp_link *link;
    struct vtkp_transfer *transfer;
    void (*advance)(vtkp_link *link, int threads);
};

static bool is_local(const vtkp_link *link, int rank)
{
    const int *ranks = (const void *)link->local_ranks.bytes;
    for (size_t i = 0; i < link->local_ranks.size / sizeof *ranks; i++)
        if (ranks[i] == rank)
            return true;
    return false;
}

/* The bytes must never change or go away, since nothing waits for them to leave. */
static void send_and_forget(const void *bytes, int size, int to, int tag, MPI_Comm comm)
{
    MPI_Request request;
    if (MPI_Isend(bytes, size, MPI_BYTE, to, tag, comm, &request) == MPI_SUCCESS)
        MPI_Request_free(&request);
}

void vtkp_send_failure(const vtkp_link *link, int to, int tag)
{
    static const struct vtkp_envelope failure = { .status = VTKP_ERROR_DATA };
    send_and_forget(&failure, sizeof failure, to, tag, link->envelopes);
}

static int post_envelope(vtkp_link *link, struct vtkp_transfer *transfer)
{
    struct vtkp_envelope *envelope = &transfer->envelope;
    transfer->sends = vtkp_allocate_zeros(&link->context->allocator, VTKP_MAX(envelope->blocks, 1),
                                          sizeof *transfer->sends);
    if (!transfer->sends)
        return VTKP_OUT_OF_MEMORY(&link->context->error);
    envelope->block_tag = link->next_block_tag;
    link->next_block_tag = link->next_block_tag < link->last_tag ? link->next_block_tag + 1 : 0;
    const size_t size = envelope->codec == VTKP_CODEC_NONE ? offsetof(struct vtkp_envelope, shape)
                                                           : sizeof *envelope;
    transfer->has_envelope = true;
    vtkp_check_transfer(transfer,
                        MPI_Isend(envelope, (int)size, MPI_BYTE, transfer->peer, transfer->tag,
                                  link->envelopes, &transfer->envelope_request));
    return VTKP_OK;
}

static void post_block(const vtkp_link *link, struct vtkp_transfer *transfer, const void *bytes,
                       int64_t size)
{
    MPI_Request *request = &transfer->sends[transfer->posted++].request;
    *request = MPI_REQUEST_NULL;
    vtkp_check_transfer(transfer,
                        MPI_Isend(bytes, (int)size, MPI_BYTE, transfer->peer,
                                  (int)transfer->envelope.block_tag, link->blocks, request));
}

static void retire_sends(const vtkp_link *link, struct vtkp_transfer *transfer)
{
    for (; transfer->done < transfer->posted &&
           vtkp_has_completed(transfer, &transfer->sends[transfer->done].request, NULL);
         transfer->done++)
        vtkp_release(&link->context->allocator, transfer->sends[transfer->done].copy);
}

/* A block's bytes last only for this call, so it leaves from a copy. */
static int send_block(void *state, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    const struct sending *sending = state;
    vtkp_link *link = sending->link;
    struct vtkp_transfer *transfer = sending->transfer;
    void *copy = vtkp_allocate(&link->context->allocator, block->size);
    if (!copy)
        return VTKP_OUT_OF_MEMORY(&link->context->error);
    transfer->sends[transfer->posted].copy = memcpy(copy, block->bytes, block->size);
    post_block(link, transfer, copy, (int64_t)block->size);
    entry->result.stored_bytes += (int64_t)block->size;
    /* The other threads are compressing. A started message must not wait for its receiver. */
    do {
        retire_sends(link, transfer);
        sending->advance(link, 1);
    } while (!transfer->is_started &&
             transfer->posted - transfer->done > (int64_t)2 * VTKP_BLOCKS_IN_FLIGHT);
    return VTKP_OK;
}

static bool leaves_in_place(const struct vtkp_view *view)
{
    return view->is_packed && vtkp_is_in_memory(&view->array) && !VTKP_BIG_ENDIAN;
}

static int report(const vtkp_link *link, const struct vtkp_contents *contents)
{
    return vtkp_make_report(&link->context->report, contents, NULL, &link->context->error);
}

static int send_in_place(vtkp_link *link, struct vtkp_transfer *transfer)
{
    struct vtkp_envelope *envelope = &transfer->envelope;
    const int64_t size = envelope->values * vtkp_type_size((int)envelope->type);
    envelope->block_bound = VTKP_MIN(size, (int64_t)VTKP_LARGEST_MESSAGE_BLOCK);
    envelope->blocks = vtkp_divide_up(size, VTKP_LARGEST_MESSAGE_BLOCK);
    VTKP_TRY(post_envelope(link, transfer));
    for (int64_t at = 0; at < size; at += envelope->block_bound)
        post_block(link, transfer, (const uint8_t *)transfer->view.array.data + at,
                   VTKP_MIN(envelope->block_bound, size - at));
    struct vtkp_entry entry = { .input.source = { (int)envelope->type, 1,
                                                  .values = envelope->values },
                                .plan.method.codec = &vtkp_codec_none,
                                .result.stored_bytes = size };
    return report(link, &(struct vtkp_contents){ .entries = &entry, .count = 1 });
}

static int send_array(struct sending *sending, const vtkp_array *array)
{
    vtkp_link *link = sending->link;
    struct vtkp_transfer *transfer = sending->transfer;
    struct vtkp_call call = vtkp_call_of(link->context);
    const struct vtkp_view *view = &transfer->view;
    VTKP_TRY(vtkp_view_init(&transfer->view, array, call.allocator, call.error));
    transfer->envelope = (struct vtkp_envelope){ VTKP_OK, view->array.type, vtkp_view_values(view),
                                                 .codec = VTKP_CODEC_NONE };
    const bool is_near = is_local(link, transfer->peer);
    if (view->tuples == 0 ||
        (leaves_in_place(view) && vtkp_always_goes_plain(call.options, is_near)))
        return send_in_place(link, transfer);

    struct vtkp_message message;
    call.threads = vtkp_threads_of(link);
    VTKP_TRY(vtkp_prepare_message(&call, array, view, is_near, &message, &transfer->envelope));
    if (transfer->envelope.codec == VTKP_CODEC_NONE && leaves_in_place(view))
        return send_in_place(link, transfer);
    VTKP_TRY(post_envelope(link, transfer));
    VTKP_TRY(vtkp_run_queue(&call, &message.contents,
                            &(struct vtkp_consumer){ .block = send_block, .state = sending }));
    return report(link, &message.contents);
}

void vtkp_post_send(vtkp_link *link, struct vtkp_transfer *transfer, const vtkp_array *array,
                    void (*advance)(vtkp_link *link, int threads))
{
    const int status = send_array(&(struct sending){ link, transfer, advance }, array);
    vtkp_fail_transfer(transfer, status, &link->context->error);
    if (!transfer->has_envelope)
        vtkp_send_failure(link, transfer->peer, transfer->tag);
    for (int64_t block = transfer->posted;
         transfer->has_envelope && block < transfer->envelope.blocks; block++)
        send_and_forget(NULL, 0, transfer->peer, (int)transfer->envelope.block_tag, link->blocks);
}

bool vtkp_advance_outgoing(vtkp_link *link, struct vtkp_transfer *transfer)
{
    retire_sends(link, transfer);
    if (transfer->done < transfer->posted ||
        !vtkp_has_completed(transfer, &transfer->envelope_request, NULL))
        return false;
    vtkp_release(&link->context->allocator, transfer->sends);
    vtkp_view_free(&transfer->view, &link->context->allocator);
    return true;
}
