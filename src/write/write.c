/* Sends a document to a file, to memory or to callbacks. */
#include "write/write.h"

#include "block/appended.h"
#include "io/file.h"
#include "write/document.h"
#include "write/elements.h"

static void fill_in_offsets(struct vtkp_document *document)
{
    for (int64_t i = 0; i < document->contents.count; i++) {
        const struct vtkp_entry *entry = &document->contents.entries[i];
        vtkp_spell_offset(entry, document->xml.bytes + entry->mark);
    }
}

static int send_appended(struct vtkp_document *document, struct vtkp_sink *sink)
{
    const struct vtkp_buffer *xml = &document->xml;
    bool knows_offsets = vtkp_predict_offsets(&document->contents);
    if (knows_offsets)
        fill_in_offsets(document);
    else
        vtkp_sink_hold(sink);
    VTKP_TRY(vtkp_sink_write(sink, xml->bytes, xml->size));
    VTKP_TRY(vtkp_write_appended(document->context, &document->contents, sink));
    if (knows_offsets)
        return VTKP_OK;
    fill_in_offsets(document);
    VTKP_TRY(vtkp_sink_correct(sink, xml->bytes, xml->size, 0));
    vtkp_sink_let_go(sink);
    return VTKP_OK;
}

static int send_inline(struct vtkp_document *document, struct vtkp_sink *sink)
{
    const struct vtkp_contents *contents = &document->contents;
    VTKP_TRY(vtkp_write_entries(document->context, contents, document->xml.bytes, sink));
    size_t written = contents->count > 0 ? (size_t)contents->entries[contents->count - 1].mark : 0;
    return vtkp_sink_write(sink, document->xml.bytes + written, document->xml.size - written);
}

static int send(struct vtkp_document *document, struct vtkp_sink *sink)
{
    /* meshio cannot read an appended section without arrays. */
    bool is_appended =
        vtkp_is_appended(&document->contents.settings) && document->contents.count > 0;
    VTKP_TRY(is_appended ? send_appended(document, sink) : send_inline(document, sink));
    return vtkp_sink_text(sink, "</VTKFile>\n");
}

static int send_to_target(struct vtkp_document *document, struct vtkp_target target)
{
    struct vtkp_sink sink = vtkp_open_sink(document->context, target, 0);
    return vtkp_close_sink(&sink, send(document, &sink));
}

/* Replaces a bare "not valid" by the first cell at fault, and frees the document. */
static int conclude(struct vtkp_document *document, int status)
{
    struct vtkp_error *error = &document->context->error;
    const struct vtkp_kind *kind = status == VTKP_ERROR_DATA ? document->dataset->kind : NULL;
    for (int list = 0; kind && list < kind->cell_lists; list++)
        if (vtkp_find_bad_cell(&document->topologies[list], error) != VTKP_OK) {
            if (kind->cell_lists > 1)
                vtkp_blame(error, status, "%s", kind->list_names[list]);
            break;
        }
    vtkp_document_free(document);
    return status;
}

static int64_t expected_size(const struct vtkp_document *document)
{
    int64_t size = 0;
    for (int64_t i = 0; i < document->contents.count && size < VTKP_LARGEST_ARRAY; i++)
        size += vtkp_source_size(&document->contents.entries[i].source);
    /* Enough for base64, and for the framing of raw data. */
    return (int64_t)document->xml.size + vtkp_base64_length(size);
}

static int send_to_file(struct vtkp_document *document, const char *path)
{
    vtkp_context *context = document->context;
    struct vtkp_file file;
    VTKP_TRY(vtkp_file_begin(&file, path, expected_size(document), &context->allocator,
                             &context->error));
    return vtkp_file_finish(&file, send_to_target(document, vtkp_file_target(&file)),
                            document->contents.settings.sync);
}

int vtkp_write_at_time(vtkp_context *context, const vtkp_dataset *dataset, const double *time,
                       const char *path)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (dataset || !path)
        VTKP_TRY(
            vtkp_check_path(path, "", dataset ? dataset->kind->extension : "", &context->error));
    struct vtkp_document document;
    int status = vtkp_lay_out(&document, context, dataset, time);
    if (status == VTKP_OK)
        status = send_to_file(&document, path);
    return vtkp_blame(&context->error, conclude(&document, status), "%s", path);
}

int vtkp_write(vtkp_context *context, const vtkp_dataset *dataset, const char *path)
{
    return vtkp_write_at_time(context, dataset, NULL, path);
}

int vtkp_write_callback(vtkp_context *context, const vtkp_dataset *dataset, vtkp_write_fn write,
                        vtkp_write_at_fn write_at, void *user)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!write)
        return VTKP_REFUSE(&context->error, "the write callback is NULL");
    struct vtkp_document document;
    int status = vtkp_lay_out(&document, context, dataset, NULL);
    if (status == VTKP_OK)
        status = send_to_target(&document, (struct vtkp_target){ write, write_at, user });
    return conclude(&document, status);
}

int vtkp_write_memory(vtkp_context *context, const vtkp_dataset *dataset, void **bytes,
                      int64_t *size)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!bytes || !size)
        return VTKP_REFUSE(&context->error, "the place for the bytes or for their number is NULL");
    struct vtkp_buffer file = { .allocator = &context->allocator };
    struct vtkp_sink sink = { .waiting = &file, .error = &context->error };
    struct vtkp_document document;
    int status = vtkp_lay_out(&document, context, dataset, NULL);
    if (status == VTKP_OK)
        status = send(&document, &sink);
    if (status != VTKP_OK)
        vtkp_buffer_free(&file);
    *bytes = file.bytes;
    *size = (int64_t)file.size;
    return conclude(&document, status);
}
