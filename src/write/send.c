#include "write/send.h"

#include "block/appended.h"

static int send_appended(vtkp_context *context, const struct vtkp_delivery *delivery,
                         struct vtkp_sink *sink)
{
    const struct vtkp_buffer *xml = delivery->xml;
    bool knows_offsets = vtkp_predict_offsets(&delivery->contents);
    if (knows_offsets)
        vtkp_fill_in_offsets(&delivery->contents, xml);
    else
        vtkp_sink_hold(sink);
    VTKP_TRY(vtkp_sink_write(sink, xml->bytes, xml->size));
    VTKP_TRY(vtkp_write_appended(context, &delivery->contents, sink));
    if (knows_offsets)
        return VTKP_OK;
    vtkp_fill_in_offsets(&delivery->contents, xml);
    VTKP_TRY(vtkp_sink_correct(sink, xml->bytes, xml->size, 0));
    vtkp_sink_let_go(sink);
    return VTKP_OK;
}

static int send_inline(vtkp_context *context, const struct vtkp_delivery *delivery,
                       struct vtkp_sink *sink)
{
    const struct vtkp_contents *contents = &delivery->contents;
    VTKP_TRY(vtkp_write_entries(context, contents, delivery->xml->bytes, sink));
    size_t written = contents->count > 0 ? (size_t)contents->entries[contents->count - 1].mark : 0;
    return vtkp_sink_write(sink, delivery->xml->bytes + written, delivery->xml->size - written);
}

int vtkp_send(vtkp_context *context, const struct vtkp_delivery *delivery, struct vtkp_sink *sink)
{
    const struct vtkp_contents *contents = &delivery->contents;
    /* meshio cannot read an appended section without arrays. */
    bool is_appended = vtkp_is_appended(&contents->settings) && contents->count > 0;
    VTKP_TRY((is_appended ? send_appended : send_inline)(context, delivery, sink));
    VTKP_TRY(vtkp_sink_text(sink, "</VTKFile>\n"));
    return vtkp_make_report(delivery->report, contents, delivery->path, &context->error);
}

static int send_to_target(vtkp_context *context, const struct vtkp_delivery *delivery,
                          struct vtkp_target target)
{
    struct vtkp_sink sink = vtkp_open_sink(context, target, 0);
    return vtkp_close_sink(&sink, vtkp_send(context, delivery, &sink));
}

static int64_t expected_size(const struct vtkp_delivery *delivery)
{
    /* Enough for base64, and for the framing of raw data. */
    return (int64_t)delivery->xml->size + vtkp_base64_length(vtkp_raw_size(&delivery->contents));
}

int vtkp_deliver(vtkp_context *context, const struct vtkp_delivery *delivery)
{
    if (!delivery->path)
        return send_to_target(context, delivery, delivery->target);
    struct vtkp_file own, *file = delivery->staged ? delivery->staged : &own;
    VTKP_TRY(vtkp_file_begin(file, delivery->path, expected_size(delivery), &context->allocator,
                             &context->error));
    int status = send_to_target(context, delivery, vtkp_file_target(file));
    if (status == VTKP_OK && delivery->staged)
        return VTKP_OK;
    return vtkp_file_finish(file, status, delivery->contents.settings.sync);
}
