/* The calls that send and receive, and the loop that moves their messages on. */
#include "mpi/link/incoming.h"
#include "mpi/link/outgoing.h"

/* ---- Moving on ------------------------------------------------------------------------------- */

/* Copies the transfer's failure, if it has one, and says which message it is about. */
static int report(struct vtkp_transfer *transfer, struct vtkp_error *error)
{
    if (transfer->error.status == VTKP_OK)
        return VTKP_OK;
    transfer->is_reported = true;
    *error = transfer->error;
    return vtkp_blame(error, error->status, "the message %s rank %d with tag %d",
                      transfer->is_incoming ? "from" : "to", transfer->peer, transfer->tag);
}

static void advance(vtkp_link *link, int threads)
{
    for (struct vtkp_transfer **place = &link->transfers, *transfer; (transfer = *place);) {
        transfer->has_ended = transfer->is_incoming ? vtkp_advance_incoming(link, transfer, threads)
                                                    : vtkp_advance_outgoing(link, transfer);
        if (!transfer->has_ended) {
            place = &transfer->next;
            continue;
        }
        *place = transfer->next;
        if (!transfer->is_started)
            continue;
        if (!transfer->is_reported && link->failure.status == VTKP_OK)
            report(transfer, &link->failure);
        vtkp_release(&link->context->allocator, transfer);
    }
}

static int await(vtkp_link *link, struct vtkp_transfer *transfer)
{
    for (const int threads = vtkp_threads_of(link); !transfer->has_ended;)
        advance(link, threads);
    return report(transfer, &link->context->error);
}

int vtkp_link_progress(vtkp_link *link, int64_t *unfinished)
{
    if (!link)
        return VTKP_ERROR_ARGUMENT;
    if (!unfinished)
        return VTKP_REFUSE(&link->context->error, "the place for the count is NULL");
    /* A round expands at least one block of each message, so this many take all that are in
     * flight. */
    for (int round = 0; round < VTKP_BLOCKS_IN_FLIGHT; round++)
        advance(link, vtkp_threads_of(link));
    *unfinished = 0;
    for (const struct vtkp_transfer *transfer = link->transfers; transfer;
         transfer = transfer->next)
        ++*unfinished;
    return VTKP_OK;
}

int vtkp_link_wait(vtkp_link *link)
{
    if (!link)
        return VTKP_ERROR_ARGUMENT;
    for (const int threads = vtkp_threads_of(link); link->transfers;)
        advance(link, threads);
    const int status = link->failure.status;
    if (status != VTKP_OK)
        link->context->error = link->failure;
    link->failure.status = VTKP_OK;
    return status;
}

/* ---- Sending and receiving ------------------------------------------------------------------- */

static int check_address(const vtkp_link *link, int peer, int tag)
{
    if (!link)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_error *error = &link->context->error;
    if (peer != MPI_PROC_NULL && (peer < 0 || peer >= link->size))
        return VTKP_REFUSE(error, "there is no rank %d; the link has %d ranks", peer, link->size);
    if (tag < 0 || tag > link->last_tag)
        return VTKP_REFUSE(error, "tags run from 0 to %d, and cannot be %d", link->last_tag, tag);
    return VTKP_OK;
}

static void address(struct vtkp_transfer *transfer, int peer, int tag, bool is_started)
{
    /* The text of the error is most of the struct, and clearing it would slow small messages. */
    memset(transfer, 0, offsetof(struct vtkp_transfer, error.message) + 1);
    transfer->has_ended = peer == MPI_PROC_NULL;
    transfer->is_started = is_started;
    transfer->peer = peer;
    transfer->tag = tag;
    transfer->envelope_request = MPI_REQUEST_NULL;
}

static void add_transfer(vtkp_link *link, struct vtkp_transfer *transfer)
{
    transfer->next = link->transfers;
    link->transfers = transfer;
}

static void post_send(vtkp_link *link, struct vtkp_transfer *transfer, const vtkp_array *array)
{
    if (transfer->has_ended)
        return;
    vtkp_post_send(link, transfer, array, advance);
    add_transfer(link, transfer);
}

static void post_receive(vtkp_link *link, struct vtkp_transfer *transfer,
                         const vtkp_array *destination)
{
    if (transfer->has_ended)
        return;
    vtkp_post_receive(link, transfer, destination);
    add_transfer(link, transfer);
}

int vtkp_link_exchange(vtkp_link *link, const vtkp_array *array, int to,
                       const vtkp_array *destination, int from, int tag)
{
    VTKP_TRY(check_address(link, to, tag));
    VTKP_TRY(check_address(link, from, tag));
    struct vtkp_transfer outgoing, incoming;
    address(&outgoing, to, tag, false);
    address(&incoming, from, tag, false);
    post_receive(link, &incoming, destination);
    post_send(link, &outgoing, array);
    /* If both fail, the send's message is the one that remains, since that failure is this rank's
     * own. */
    const int received = await(link, &incoming), sent = await(link, &outgoing);
    return sent != VTKP_OK ? sent : received;
}

int vtkp_link_send(vtkp_link *link, const vtkp_array *array, int to, int tag)
{
    return vtkp_link_exchange(link, array, to, NULL, MPI_PROC_NULL, tag);
}

int vtkp_link_receive(vtkp_link *link, const vtkp_array *destination, int from, int tag)
{
    return vtkp_link_exchange(link, NULL, MPI_PROC_NULL, destination, from, tag);
}

static int start(vtkp_link *link, const vtkp_array *array, int peer, int tag, bool receives)
{
    VTKP_TRY(check_address(link, peer, tag));
    if (peer == MPI_PROC_NULL)
        return VTKP_OK;
    struct vtkp_transfer *transfer = vtkp_allocate(&link->context->allocator, sizeof *transfer);
    if (!transfer) {
        if (!receives)
            vtkp_send_failure(link, peer, tag);
        return VTKP_OUT_OF_MEMORY(&link->context->error);
    }
    address(transfer, peer, tag, true);
    (receives ? post_receive : post_send)(link, transfer, array);
    return report(transfer, &link->context->error);
}

int vtkp_link_start_send(vtkp_link *link, const vtkp_array *array, int to, int tag)
{
    return start(link, array, to, tag, false);
}

int vtkp_link_start_receive(vtkp_link *link, const vtkp_array *destination, int from, int tag)
{
    return start(link, destination, from, tag, true);
}
