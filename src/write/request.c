#include "write/request.h"

#include "block/queue.h"
#include "io/folders.h"
#include "io/path.h"
#include "xml/appended.h"
#include "xml/framing.h"

/* A consumer that moves on to the next file whenever the arrays of one have passed. */
struct writing {
    const struct vtkp_call *call;
    const struct vtkp_write_request *request;
    struct vtkp_publication *publication;
    int64_t begun;
    /* The rest is about the file that is open. */
    struct vtkp_requested_file *file;
    struct vtkp_contents contents;
    struct vtkp_buffer path;
    struct vtkp_file on_disk;
    struct vtkp_sink sink;
    struct vtkp_framer framer;
    struct vtkp_consumer framing;
    bool has_final_offsets;
};

static int blame_file(const struct writing *writing, const struct vtkp_requested_file *file,
                      int status)
{
    return file->name ? vtkp_blame(writing->call->error, status, "%s", file->name) : status;
}

/* meshio cannot read an appended section without arrays. */
static bool has_appended_data(const struct vtkp_contents *contents)
{
    return vtkp_is_appended(&contents->settings) && contents->count > 0;
}

static int open_sink(struct writing *writing, const struct vtkp_requested_file *file)
{
    const struct vtkp_call *call = writing->call;
    const struct vtkp_write_destination *destination = &writing->request->destination;
    const char *path = destination->path;
    if (!path) {
        writing->sink = vtkp_open_sink(call, destination->target, 0);
        if (destination->memory)
            writing->sink.waiting = destination->memory;
        return VTKP_OK;
    }
    writing->path.size = 0;
    vtkp_append(&writing->path, path, file->name ? vtkp_folder_length(path) : 0);
    vtkp_print(&writing->path, "%s", file->name ? file->name : path);
    VTKP_TRY(vtkp_buffer_status(&writing->path, call->error));
    /* This is enough for base64, and for the framing of raw data. */
    int64_t bound =
        (int64_t)file->xml.text.size + vtkp_base64_length(vtkp_raw_size(&writing->contents));
    VTKP_TRY(vtkp_file_begin(&writing->on_disk, vtkp_text_of(&writing->path), bound,
                             call->allocator, call->error));
    writing->sink = vtkp_open_sink(
        call, vtkp_file_target(&writing->on_disk, vtkp_wants_sync(call->options)), 0);
    return VTKP_OK;
}

static int begin_file(struct writing *writing)
{
    const struct vtkp_write_request *request = writing->request;
    struct vtkp_contents *contents = &writing->contents;
    const int64_t turn = writing->begun++;
    struct vtkp_requested_file *file =
        &request->files[request->contents.settings.container.is_reversed
                            ? request->file_count - 1 - turn
                            : turn];
    *contents = (struct vtkp_contents){ request->contents.settings,
                                        request->contents.entries + file->first_entry,
                                        file->entry_count, NULL };
    VTKP_TRY(blame_file(writing, file, open_sink(writing, file)));
    writing->file = file;
    if (has_appended_data(contents))
        VTKP_TRY(
            vtkp_start_appended(contents, &file->xml, &writing->sink, &writing->has_final_offsets));
    vtkp_start_framing(&writing->framer, contents, has_appended_data(contents) ? NULL : &file->xml,
                       &writing->sink);
    return VTKP_OK;
}

static int write_ending(struct writing *writing)
{
    VTKP_TRY(vtkp_finish_framing(&writing->framer));
    if (has_appended_data(&writing->contents))
        VTKP_TRY(vtkp_finish_appended(&writing->contents, &writing->file->xml, &writing->sink,
                                      writing->has_final_offsets));
    return vtkp_sink_text(&writing->sink, "</VTKFile>\n");
}

/* Takes the status so far, and returns the outcome. */
static int end_file(struct writing *writing, int status)
{
    const struct vtkp_write_destination *destination = &writing->request->destination;
    const struct vtkp_requested_file *file = writing->file;
    if (!file)
        return status;
    if (status == VTKP_OK)
        status = write_ending(writing);
    if (!destination->memory)
        status = vtkp_close_sink(&writing->sink, status);
    if (destination->path)
        status = vtkp_add_to_publication(writing->publication, &writing->on_disk,
                                         vtkp_text_of(&writing->path), status,
                                         vtkp_wants_sync(writing->call->options));
    writing->file = NULL;
    /* A worker's failure may belong to a file that has not been begun. */
    return status == VTKP_ERROR_IO ? blame_file(writing, file, status) : status;
}

static int next_file(struct writing *writing)
{
    VTKP_TRY(end_file(writing, VTKP_OK));
    return begin_file(writing);
}

static int write_block(void *state, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    struct writing *writing = state;
    const struct vtkp_contents *contents = &writing->contents;
    while (entry < contents->entries || entry >= contents->entries + contents->count)
        VTKP_TRY(next_file(writing));
    return vtkp_feed(&writing->framing, entry, block);
}

static int write_files(struct writing *writing)
{
    const struct vtkp_write_request *request = writing->request;
    const char *path = request->destination.path;
    if (path)
        VTKP_TRY(vtkp_provide_folders(path, writing->call->options, writing->call->error));
    if (request->index)
        VTKP_TRY(vtkp_make_folder_of_index(path, writing->call->error));
    if (request->file_count > 0)
        VTKP_TRY(begin_file(writing));
    VTKP_TRY(vtkp_run_queue(writing->call, &request->contents,
                            &(struct vtkp_consumer){ .block = write_block, .state = writing }));
    while (writing->begun < request->file_count)
        VTKP_TRY(next_file(writing));
    return VTKP_OK;
}

int vtkp_run_request(const struct vtkp_call *call, const struct vtkp_write_request *request)
{
    const struct vtkp_write_destination *destination = &request->destination;
    struct vtkp_publication own = vtkp_empty_publication(call->allocator);
    struct writing writing = { call, request,
                               destination->publication ? destination->publication : &own,
                               .path.allocator = call->allocator,
                               .framer.header.allocator = call->allocator };
    writing.framing = vtkp_framing(&writing.framer);
    int status = end_file(&writing, write_files(&writing));
    const bool is_one_file = destination->path && request->file_count == 1 && !request->index;
    if (status == VTKP_OK)
        status = vtkp_make_report(request->report, &request->contents,
                                  is_one_file ? vtkp_text_of(&writing.path) : destination->path,
                                  call->error);
    vtkp_buffer_free(&writing.path);
    vtkp_buffer_free(&writing.framer.header);
    if (destination->publication)
        return status;
    if (status == VTKP_OK && destination->approve)
        status = destination->approve(destination->approver, call->error);
    const struct vtkp_publisher publisher = { request->index ? destination->path : NULL,
                                              .index = request->index };
    return vtkp_publish(call, &own, &publisher, status);
}
