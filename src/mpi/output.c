#include "mpi/output.h"

#include "io/path.h"
#include "mpi/consistency.h"
#include "mpi/shared_xml.h"
#include "mpi/spread.h"
#include "write/elements.h"
#include "write/write.h"

#define INDEX_EXTENSIONS "pvti|pvtr|pvts|pvtu|pvtp"

struct start {
    const struct vtkp_group *group;
    struct vtkp_group file_group; /* These ranks share this one's file. */
    struct vtkp_output *output;
    const struct vtkp_output_request *request;
    struct vtkp_document document;
    bool has_index;
    struct vtkp_spread spread;
};

static int note_outcome(struct vtkp_task *task, const struct vtkp_call *call)
{
    struct vtkp_output *output = (struct vtkp_output *)task;
    if (task->has_failed_dependency)
        output->failure = *call->error;
    else if (output->is_own_file)
        output->file.is_staged = true;
    return VTKP_OK;
}

struct vtkp_output vtkp_new_output(vtkp_context *context)
{
    const struct vtkp_buffer empty = { .allocator = &context->allocator };
    return (struct vtkp_output){ .completion = { note_outcome, .depends_on = 1 },
                                 .path = empty,
                                 .index = empty,
                                 .folder = empty,
                                 .piece_path = empty,
                                 .file = vtkp_new_shared_file(context) };
}

void vtkp_free_output(struct vtkp_output *output)
{
    vtkp_buffer_free(&output->path);
    vtkp_buffer_free(&output->index);
    vtkp_buffer_free(&output->folder);
    vtkp_buffer_free(&output->piece_path);
    vtkp_free_shared_file(&output->file);
}

static int name_files(struct start *start)
{
    struct vtkp_output *output = start->output;
    struct vtkp_error *error = &start->group->context->error;
    const char *path = vtkp_text_of(&output->path);
    vtkp_buffer_reuse(&output->piece_path, 0);
    if (!start->has_index) {
        vtkp_print(&output->piece_path, "%s", path);
        return vtkp_buffer_status(&output->piece_path, error);
    }
    vtkp_print(&output->folder, "%.*s", (int)(vtkp_extension(path) - 1 - path), path);
    VTKP_TRY(vtkp_buffer_status(&output->folder, error));
    start->spread.stem = vtkp_text_of(&output->folder) + vtkp_folder_length(path);
    if (!*start->spread.stem)
        return VTKP_REFUSE(error, "the index has no name before its extension");
    vtkp_append(&output->piece_path, path, vtkp_folder_length(path));
    vtkp_print_file_name(&output->piece_path, &start->spread,
                         vtkp_file_of_rank(&start->spread, start->group->rank));
    return vtkp_buffer_status(&output->piece_path, error);
}

static int prepare_on_first_rank(const struct start *start, const int64_t *extents)
{
    vtkp_context *context = start->group->context;
    int64_t whole[6];
    VTKP_TRY(vtkp_check_extents(start->group, start->request->piece, extents, whole));
    if (!start->has_index)
        return VTKP_OK;
    VTKP_TRY(vtkp_print_spread(&start->output->index, &start->spread, extents));
    return vtkp_make_folder(vtkp_text_of(&start->output->folder), &context->error);
}

static int prepare_files(struct start *start)
{
    const struct vtkp_group *group = start->group;
    struct vtkp_output *output = start->output;
    if (group->rank == 0)
        vtkp_absolute_path(start->request->path, &output->path, &group->context->error);
    VTKP_TRY(vtkp_broadcast_buffer(group, &output->path));
    VTKP_TRY(vtkp_agree(group, name_files(start)));
    struct vtkp_buffer extents = { .allocator = &group->context->allocator };
    int status = vtkp_gather_extents(group, start->request->piece, &extents);
    if (status == VTKP_OK && group->rank == 0)
        status = prepare_on_first_rank(start, (const void *)extents.bytes);
    vtkp_buffer_free(&extents);
    return vtkp_agree(group, status);
}

static int write_shared(struct start *start)
{
    vtkp_context *context = start->group->context;
    const char *path = vtkp_text_of(&start->output->piece_path);
    VTKP_TRY(
        vtkp_write_shared_xml(&start->file_group, &start->document, &start->output->file, path));
    return vtkp_make_report(&context->report, &start->document.contents, path, &context->error);
}

/* Places in a shared file are agreed now in any mode, as the background must not call MPI. */
static int write_piece(struct start *start)
{
    vtkp_context *context = start->group->context;
    struct vtkp_output *output = start->output;
    bool is_later = output->file.defers = start->request->mode != VTKP_MODE_SYNC;
    output->is_own_file = start->file_group.size == 1;
    if (!output->is_own_file)
        VTKP_TRY(write_shared(start));
    VTKP_TRY(vtkp_begin_write(context, start->request->mode));
    if (output->is_own_file)
        VTKP_TRY(vtkp_write_document(
            &start->document, (struct vtkp_write_destination){ vtkp_text_of(&output->piece_path),
                                                               .staged = &output->file.staged }));
    else if (is_later)
        vtkp_submit(context, &output->file.task);
    if (is_later)
        vtkp_submit(context, &output->completion);
    else
        output->file.is_staged |= output->is_own_file;
    return VTKP_OK;
}

static int write_pieces(struct start *start)
{
    const struct vtkp_group *group = start->group;
    const struct vtkp_topology *topology = &start->document.topologies[0];
    int64_t any_has_faces = topology->faces != NULL;
    VTKP_TRY(vtkp_allreduce(group, &any_has_faces, 1, MPI_MAX));
    if (any_has_faces && start->spread.files > 1 && !topology->faces && topology->cells.count > 0)
        vtkp_add_placeholder_faces(&start->document);
    VTKP_TRY(vtkp_agree(group, start->file_group.size > 1
                                   ? vtkp_adapt_to_shared_xml(&start->file_group, &start->document)
                                   : VTKP_OK));
    VTKP_TRY(vtkp_prepare_together(group, &start->document));
    VTKP_TRY(prepare_files(start));
    return write_piece(start);
}

static int open_document(struct start *start)
{
    vtkp_context *context = start->group->context;
    const struct vtkp_output_request *request = start->request;
    struct vtkp_call call = start->group->call;
    call.mode = request->mode;
    VTKP_TRY(vtkp_open_document(&start->document, context, call, request->piece, request->time));
    if (request->path && vtkp_has_extension(request->path, VTKP_HDF5_EXTENSIONS))
        return VTKP_REFUSE(&context->error, "VTKHDF is written by vtkp_mpi_hdf5_write()");
    start->has_index = request->path && vtkp_has_extension(request->path, INDEX_EXTENSIONS);
    VTKP_TRY(vtkp_check_extension(request->path, start->has_index ? "p" : "",
                                  request->piece->kind->extension, &context->error));
    int64_t files = start->has_index ? vtkp_option(&context->options, VTKP_OPT_MPI_FILES) : 1;
    int ranks = start->group->size;
    start->spread = (struct vtkp_spread){ &start->document, ranks,
                                          files == 0 || files > ranks ? ranks : (int)files, NULL };
    return vtkp_wait(context);
}

static int start_in_groups(struct start *start)
{
    const struct vtkp_group *group = start->group;
    VTKP_TRY(vtkp_agree(group, open_document(start)));
    VTKP_TRY(vtkp_check_consistency(group, &start->document, start->request->path));
    VTKP_TRY(vtkp_split_group(group, vtkp_file_of_rank(&start->spread, group->rank),
                              &start->file_group));
    int status = write_pieces(start);
    vtkp_free_group(&start->file_group);
    return status;
}

int vtkp_start_output(const struct vtkp_group *group, struct vtkp_output *output,
                      const struct vtkp_output_request *request)
{
    struct start start = { group, .output = output, .request = request };
    vtkp_buffer_reuse(&output->path, 0);
    vtkp_buffer_free(&output->index);
    vtkp_buffer_free(&output->folder);
    output->failure.status = VTKP_OK;
    return vtkp_close_together(group, &start.document, start_in_groups(&start));
}

static int stage_index(const struct vtkp_output *output, struct vtkp_file *file, bool sync)
{
    vtkp_context *context = output->file.context;
    VTKP_TRY(vtkp_stage_text(file, vtkp_text_of(&output->path), &output->index, &context->error));
    int status = vtkp_file_complete(file, sync);
    return status == VTKP_OK ? status : vtkp_file_finish(file, status, false);
}

/* The completion task decides, since the context's error may be that of another write, or already
 * taken. */
static int await_background(vtkp_context *context, struct vtkp_output *output, int status)
{
    const struct vtkp_error earlier = context->error;
    output->unrelated.status = vtkp_wait(context);
    if (output->unrelated.status != VTKP_OK)
        output->unrelated = context->error;
    output->file.staged.error = &context->error;
    context->error =
        status == VTKP_OK && output->failure.status != VTKP_OK ? output->failure : earlier;
    return status == VTKP_OK
               ? vtkp_blame(&context->error, output->failure.status, "in the background")
               : status;
}

int vtkp_finish_output(const struct vtkp_group *group, struct vtkp_output *output, int status)
{
    vtkp_context *context = group->context;
    bool sync = vtkp_wants_sync(&context->options);
    struct vtkp_file index;
    status = await_background(context, output, status);
    bool has_index = status == VTKP_OK && output->index.size > 0;
    if (has_index)
        status = stage_index(output, &index, sync);
    has_index = has_index && status == VTKP_OK;
    /* No rank may still be writing when a shared file is completed. */
    status = vtkp_shared_finish(group, &output->file, vtkp_agree(group, status));
    if (has_index)
        status = vtkp_file_finish(&index, status, sync);
    if (status != VTKP_OK && group->rank == 0 && output->index.size > 0)
        vtkp_os_remove_empty_folder(vtkp_text_of(&output->folder));
    return vtkp_agree(group, status);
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
