/* Creates and closes a link. */
#include "mpi/link/transfer.h"

static void free_link(vtkp_link *link)
{
    vtkp_context *context = link->context;
    if (link->envelopes != MPI_COMM_NULL)
        MPI_Comm_free(&link->envelopes);
    if (link->blocks != MPI_COMM_NULL)
        MPI_Comm_free(&link->blocks);
    vtkp_buffer_free(&link->local_ranks);
    vtkp_buffer_free(&link->discarded);
    vtkp_buffer_free(&link->spare_arrivals);
    vtkp_workspace_free(&link->workspace, &context->allocator);
    vtkp_release(&context->allocator, link);
    vtkp_drop_context(context);
}

static int list_local_ranks(const struct vtkp_group *group, struct vtkp_buffer *ranks)
{
    MPI_Comm node;
    int count;
    VTKP_TRY(vtkp_check_group(
        group, MPI_Comm_split_type(group->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)));
    MPI_Comm_size(node, &count);
    vtkp_buffer_reserve(ranks, (size_t)count * sizeof(int));
    int status = vtkp_agree(group, vtkp_buffer_status(ranks, &group->context->error));
    if (status == VTKP_OK) {
        ranks->size = (size_t)count * sizeof(int);
        status = vtkp_check_group(
            group, MPI_Allgather(&group->rank, 1, MPI_INT, ranks->bytes, 1, MPI_INT, node));
    }
    MPI_Comm_free(&node);
    return status;
}

static int connect_link(const struct vtkp_group *group, vtkp_link *link)
{
    int *last_tag, has_it;
    VTKP_TRY(
        vtkp_check_group(group, MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &last_tag, &has_it)));
    link->last_tag = *last_tag;
    VTKP_TRY(vtkp_check_group(group, MPI_Comm_dup(group->comm, &link->envelopes)));
    VTKP_TRY(vtkp_check_group(group, MPI_Comm_dup(group->comm, &link->blocks)));
    return list_local_ranks(group, &link->local_ranks);
}

static int allocate_link(const struct vtkp_group *group, vtkp_link **link)
{
    vtkp_context *context = group->context;
    const struct vtkp_buffer empty = { .allocator = &context->allocator };
    *link = vtkp_allocate(&context->allocator, sizeof **link);
    if (!*link)
        return VTKP_OUT_OF_MEMORY(&context->error);
    **link = (vtkp_link){ vtkp_hold_context(context),
                          MPI_COMM_NULL,
                          MPI_COMM_NULL,
                          group->size,
                          .threads = vtkp_team_size(group->call.threads),
                          .local_ranks = empty,
                          .discarded = empty,
                          .spare_arrivals = empty };
    vtkp_buffer_reserve(&(*link)->discarded, VTKP_LARGEST_MESSAGE_BLOCK);
    return vtkp_buffer_status(&(*link)->discarded, &context->error);
}

int vtkp_link_create(vtkp_context *context, MPI_Comm comm, vtkp_link **link)
{
    struct vtkp_group group;
    vtkp_link *made = NULL;
    if (link)
        *link = NULL;
    VTKP_TRY(vtkp_open_group(&group, context, comm));
    int status =
        vtkp_agree(&group, link ? allocate_link(&group, &made)
                                : VTKP_REFUSE(&context->error, "the place for the link is NULL"));
    if (status == VTKP_OK && made)
        status = connect_link(&group, made);
    status = vtkp_leave_group(&group, status, NULL);
    if (status == VTKP_OK && link)
        *link = made;
    else if (made)
        free_link(made);
    return status;
}

int vtkp_link_close(vtkp_link *link)
{
    if (!link)
        return VTKP_OK;
    int status = vtkp_check_running(&link->context->error);
    if (status == VTKP_OK)
        status = vtkp_link_wait(link);
    else
        link->envelopes = link->blocks = MPI_COMM_NULL;
    free_link(link);
    return status;
}
