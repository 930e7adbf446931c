#include "mpi/output.h"

#include "io/folders.h"
#include "io/path.h"
#include "mpi/census.h"
#include "mpi/consistency.h"
#include "mpi/shared_xml.h"
#include "write/files.h"
#include "write/index/listing.h"

/* A file that this rank shares with others. A rank has at most one for each node of the outline. */
struct shared {
    struct vtkp_shared_file file;
    struct vtkp_buffer path;
};

static struct shared *shared_files_of(const struct vtkp_output *output, int64_t *count)
{
    *count = (int64_t)(output->shared_files.size / sizeof(struct shared));
    return (struct shared *)(void *)output->shared_files.bytes;
}

static int note_outcome(struct vtkp_task *task, const struct vtkp_call *call)
{
    if (task->has_failed_dependency)
        ((struct vtkp_output *)task)->failure = *call->error;
    return VTKP_OK;
}

struct vtkp_output vtkp_new_output(vtkp_context *context)
{
    const struct vtkp_allocator *allocator = &context->allocator;
    return (struct vtkp_output){ .completion.run = note_outcome,
                                 .path.allocator = allocator,
                                 .index = vtkp_empty_xml(allocator),
                                 .own_files = vtkp_empty_publication(allocator),
                                 .shared_files.allocator = allocator };
}

void vtkp_free_output(struct vtkp_output *output)
{
    int64_t count;
    struct shared *shared = shared_files_of(output, &count);
    for (int64_t i = 0; i < count; i++) {
        if (shared[i].file.is_staged)
            vtkp_file_finish(&shared[i].file.staged, VTKP_ERROR_CANCELLED, false);
        vtkp_free_shared_file(&shared[i].file);
        vtkp_buffer_free(&shared[i].path);
    }
    vtkp_buffer_free(&output->shared_files);
    vtkp_drop_publication(&output->own_files);
    vtkp_free_xml(&output->index);
    vtkp_buffer_free(&output->path);
}

/* The state that lasts only during vtkp_start_output(). */
struct start {
    const struct vtkp_group *group;
    struct vtkp_output *output;
    struct vtkp_bundle bundle;
    struct vtkp_spread spread;
    int64_t shared_count; /* So many of the output's shared files are in use. */
};

static int open_bundle(struct start *start, const struct vtkp_output_request *request)
{
    vtkp_context *context = start->group->context;
    struct vtkp_call call = start->group->call;
    call.mode = request->mode;
    VTKP_TRY(vtkp_open_bundle(&start->bundle, context, call, request->piece, request->time));
    if (!request->path || !*request->path)
        return VTKP_REFUSE(&context->error, "the path is %s", request->path ? "empty" : "NULL");
    if (vtkp_has_extension(request->path, VTKP_HDF5_EXTENSIONS))
        return VTKP_REFUSE(&context->error, "VTKHDF is written by vtkp_mpi_hdf5_write()");
    return vtkp_wait(context);
}

static int plan_files(struct start *start, const char *path)
{
    const struct vtkp_group *group = start->group;
    int64_t has_polyhedra = vtkp_has_polyhedra(&start->bundle);
    VTKP_TRY(vtkp_allreduce(group, &has_polyhedra, 1, MPI_MAX));
    int status = vtkp_plan_spread(&start->spread, &start->bundle, path, true);
    if (status == VTKP_OK)
        status = vtkp_adapt_to_spread(&start->spread, has_polyhedra);
    if (status == VTKP_OK && group->rank == 0)
        status = vtkp_absolute_path(path, &start->output->path, group->call.error);
    VTKP_TRY(vtkp_agree(group, status));
    VTKP_TRY(vtkp_broadcast_buffer(group, &start->output->path));
    start->output->has_index = start->spread.form != VTKP_ONE_FILE;
    return VTKP_OK;
}

static int make_folders(const struct vtkp_call *call, const char *index)
{
    VTKP_TRY(vtkp_provide_folders(index, call->options, call->error));
    return vtkp_make_folder_of_index(index, call->error);
}

static int list_on_first_rank(const struct start *start, const struct vtkp_group *listers)
{
    struct vtkp_output *output = start->output;
    struct vtkp_buffer own = { .allocator = listers->call.allocator }, all = own;
    vtkp_record_leaves(&own, &start->spread);
    int status = vtkp_agree(listers, vtkp_buffer_status(&own, listers->call.error));
    if (status == VTKP_OK)
        status = vtkp_gather(listers, own.bytes, own.size, &all);
    if (status == VTKP_OK && listers->rank == 0)
        status = vtkp_list_leaves(&start->spread, &all, &output->index);
    if (status == VTKP_OK && listers->rank == 0 && output->has_index)
        status = make_folders(&listers->call, vtkp_text_of(&output->path));
    vtkp_buffer_free(&own);
    vtkp_buffer_free(&all);
    return status;
}

/* An index of pieces declares their arrays, so it falls to the first rank that has a piece. */
static int list_files(const struct start *start)
{
    const struct vtkp_group *group = start->group;
    const struct vtkp_outline_node *root = start->bundle.outline.nodes;
    if (!vtkp_needs_listing(&start->spread))
        return VTKP_OK;
    if (start->spread.form != VTKP_PIECE_INDEX || root->all_holders == group->size)
        return vtkp_agree(group, list_on_first_rank(start, group));
    struct vtkp_group part;
    VTKP_TRY(vtkp_split_group(group, root->leaf_count > 0, &part));
    int status = root->leaf_count > 0 ? list_on_first_rank(start, &part) : VTKP_OK;
    vtkp_free_group(&part);
    return vtkp_agree(group, status);
}

/* Gives the next of the output's shared files, with its path, or NULL if memory runs out. */
static struct shared *take_shared_file(struct start *start, const struct vtkp_file_share *share)
{
    vtkp_context *context = start->group->context;
    struct vtkp_output *output = start->output;
    const char *path = vtkp_text_of(&output->path);
    int64_t count;
    shared_files_of(output, &count);
    output->shared_files.has_failed = false;
    if (count == start->shared_count)
        vtkp_append(&output->shared_files,
                    &(struct shared){ vtkp_new_shared_file(context),
                                      .path.allocator = &context->allocator },
                    sizeof(struct shared));
    if (output->shared_files.has_failed)
        return NULL;
    struct shared *shared = shared_files_of(output, &count) + start->shared_count++;
    shared->file.defers = start->bundle.call.mode != VTKP_MODE_SYNC;
    vtkp_buffer_reuse(&shared->path, 0);
    vtkp_print(&shared->path, "%.*s",
               (int)(output->has_index ? vtkp_folder_length(path) : strlen(path)), path);
    if (output->has_index)
        vtkp_print_file_name(&shared->path, &start->spread, share->node, share->number);
    return shared->path.has_failed ? NULL : shared;
}

static int write_share(struct start *start, const struct vtkp_group *sharers,
                       const struct vtkp_file_share *share)
{
    struct shared *shared = take_shared_file(start, share);
    int status = vtkp_agree(sharers, shared ? VTKP_OK : VTKP_OUT_OF_MEMORY(sharers->call.error));
    return status == VTKP_OK && shared
               ? vtkp_write_shared_xml(sharers, &start->bundle, share->first_leaf,
                                       share->leaf_count, &shared->file,
                                       vtkp_text_of(&shared->path))
               : status;
}

/* Places in a shared file are agreed now in any mode, as the background must not call MPI. */
static int write_shared_files(struct start *start, int64_t index)
{
    const struct vtkp_outline_node *node = &start->bundle.outline.nodes[index];
    if (vtkp_files_of_node(&start->spread, index) >= node->all_holders)
        return VTKP_OK;
    const struct vtkp_file_share share = node->leaf_count > 0
                                             ? vtkp_share_at(&start->spread, node->first_leaf)
                                             : (struct vtkp_file_share){ .is_shared = false };
    struct vtkp_group sharers;
    VTKP_TRY(vtkp_split_group(start->group, share.is_shared ? (int)share.number + 1 : 0, &sharers));
    int status = share.is_shared ? write_share(start, &sharers, &share) : VTKP_OK;
    vtkp_free_group(&sharers);
    return vtkp_agree(start->group, status);
}

/* Writes the files that this rank has to itself. Each run of leaves between shared files makes one
 * write request, and `requests` counts them. */
static int write_own_files(const struct start *start, int64_t *requests)
{
    const struct vtkp_write_destination destination = { vtkp_text_of(&start->output->path),
                                                        .publication = &start->output->own_files };
    const int64_t leaves = start->bundle.outline.leaf_count;
    for (int64_t first = 0, end; first < leaves; first = end + 1) {
        for (end = first; end < leaves && !vtkp_share_at(&start->spread, end).is_shared;)
            end++;
        if (end == first)
            continue;
        VTKP_TRY(vtkp_write_own_files(&start->spread, first, end - first, NULL, destination));
        ++*requests;
    }
    return VTKP_OK;
}

static int write_without_others(const struct start *start)
{
    vtkp_context *context = start->group->context;
    struct vtkp_output *output = start->output;
    const bool is_later = start->bundle.call.mode != VTKP_MODE_SYNC;
    int64_t count, requests = 0;
    struct shared *shared = shared_files_of(output, &count);
    VTKP_TRY(vtkp_begin_write(context, start->bundle.call.mode));
    for (int64_t i = 0; is_later && i < start->shared_count; i++)
        vtkp_submit(context, &shared[i].file.task);
    VTKP_TRY(write_own_files(start, &requests));
    output->completion.depends_on = start->shared_count + requests;
    if (is_later)
        vtkp_submit(context, &output->completion);
    /* A request reports its own arrays, which are all unless a file is shared. */
    if (requests > 0 && (is_later || start->shared_count == 0))
        return VTKP_OK;
    const bool is_one_file = start->shared_count == 1 && requests == 0;
    return vtkp_make_report(&context->report, &start->bundle.contents,
                            vtkp_text_of(is_one_file ? &shared->path : &output->path),
                            &context->error);
}

static int write_files(struct start *start, const struct vtkp_output_request *request)
{
    const struct vtkp_group *group = start->group;
    VTKP_TRY(vtkp_agree(group, open_bundle(start, request)));
    VTKP_TRY(vtkp_take_census(group, &start->bundle, request->path));
    VTKP_TRY(plan_files(start, request->path));
    VTKP_TRY(vtkp_prepare_bundles(group, &start->bundle));
    VTKP_TRY(list_files(start));
    for (int64_t node = 0; node < start->bundle.outline.node_count; node++)
        VTKP_TRY(write_shared_files(start, node));
    return write_without_others(start);
}

int vtkp_start_output(const struct vtkp_group *group, struct vtkp_output *output,
                      const struct vtkp_output_request *request)
{
    struct start start = { group, .output = output };
    vtkp_buffer_reuse(&output->path, 0);
    vtkp_free_xml(&output->index);
    output->has_index = false;
    output->failure.status = VTKP_OK;
    return vtkp_close_bundles(group, &start.bundle, write_files(&start, request));
}

/* Waits for the background. The outcome comes from the completion task, since the context's error
 * may belong to another write, or may have been returned already. */
static int await_background(vtkp_context *context, struct vtkp_output *output, int status)
{
    const struct vtkp_error earlier = context->error;
    output->unrelated.status = vtkp_wait(context);
    if (output->unrelated.status != VTKP_OK)
        output->unrelated = context->error;
    context->error =
        status == VTKP_OK && output->failure.status != VTKP_OK ? output->failure : earlier;
    return status == VTKP_OK
               ? vtkp_blame(&context->error, output->failure.status, "in the background")
               : status;
}

/* The first rank of each shared file completes it, and from then on treats it as its own. */
static int adopt_shared_files(struct vtkp_output *output, int status, bool sync)
{
    int64_t count;
    struct shared *shared = shared_files_of(output, &count);
    for (int64_t i = 0; i < count; i++) {
        if (shared[i].file.is_staged)
            status = vtkp_add_to_publication(&output->own_files, &shared[i].file.staged,
                                             vtkp_text_of(&shared[i].path), status, sync);
        shared[i].file.is_staged = false;
    }
    return status;
}

static int agree_on_publishing(const void *group, int status, int64_t *value)
{
    VTKP_TRY(vtkp_agree(group, status));
    return vtkp_allreduce(group, value, 1, MPI_MAX);
}

int vtkp_finish_output(const struct vtkp_group *group, struct vtkp_output *output, int status)
{
    /* No rank may still be writing when a shared file is completed. */
    status = vtkp_agree(group, await_background(group->context, output, status));
    status = adopt_shared_files(output, status, vtkp_wants_sync(group->call.options));
    const struct vtkp_publisher publisher = { output->has_index ? vtkp_text_of(&output->path)
                                                                : NULL,
                                              output->index.text.size > 0 ? &output->index : NULL,
                                              agree_on_publishing, group };
    return vtkp_publish(&group->call, &output->own_files, &publisher, status);
}

int vtkp_mpi_write(vtkp_context *context, MPI_Comm comm, const vtkp_dataset *piece,
                   const char *path)
{
    struct vtkp_group group;
    VTKP_TRY(vtkp_open_group(&group, context, comm));
    struct vtkp_output output = vtkp_new_output(context);
    const struct vtkp_output_request request = { piece, path, NULL, VTKP_MODE_SYNC };
    int status = vtkp_finish_output(&group, &output, vtkp_start_output(&group, &output, &request));
    vtkp_free_output(&output);
    return vtkp_leave_group(&group, status, path);
}
