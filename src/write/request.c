#include "write/request.h"

#include "xml/appended.h"
#include "xml/framing.h"

int vtkp_write_to_sink(const struct vtkp_call *call, const struct vtkp_write_request *request,
                       struct vtkp_sink *sink)
{
    const struct vtkp_contents *contents = &request->contents;
    /* meshio cannot read an appended section without arrays. */
    if (vtkp_is_appended(&contents->settings) && contents->count > 0)
        VTKP_TRY(vtkp_write_appended(call, contents, request->xml, sink));
    else
        VTKP_TRY(vtkp_write_framed(call, contents, request->xml, sink));
    VTKP_TRY(vtkp_sink_text(sink, "</VTKFile>\n"));
    return vtkp_make_report(request->report, contents, request->destination.path, call->error);
}

static int write_to_target(const struct vtkp_call *call, const struct vtkp_write_request *request,
                           struct vtkp_target target)
{
    struct vtkp_sink sink = vtkp_open_sink(call, target, 0);
    return vtkp_close_sink(&sink, vtkp_write_to_sink(call, request, &sink));
}

int vtkp_run_request(const struct vtkp_call *call, const struct vtkp_write_request *request)
{
    const struct vtkp_write_destination *destination = &request->destination;
    if (!destination->path)
        return write_to_target(call, request, destination->target);
    /* This is enough for base64, and for the framing of raw data. */
    int64_t bound =
        (int64_t)request->xml->text.size + vtkp_base64_length(vtkp_raw_size(&request->contents));
    bool sync = vtkp_wants_sync(call->options);
    struct vtkp_file own, *file = destination->staged ? destination->staged : &own;
    VTKP_TRY(vtkp_file_begin(file, destination->path, bound, call->allocator, call->error));
    int status = write_to_target(call, request, vtkp_file_target(file, sync));
    if (status == VTKP_OK && destination->staged)
        return VTKP_OK;
    if (status == VTKP_OK && destination->approve)
        status = destination->approve(destination->approver, call->error);
    return vtkp_file_finish(file, status, sync);
}
