#include "hdf5/piece.h"

#include "hdf5/filters.h"
#include "write/elements.h"

static int check_entry(const struct vtkp_document *document, int64_t index)
{
    const struct vtkp_entry *entry = &document->contents.entries[index];
    struct vtkp_error *error = &document->context->error;
    if (document->arrays[index]->is_text && entry->input.place != VTKP_FIELD_DATA)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "VTKHDF has strings only as field data");
    if (strchr(entry->input.name, '/') || strcmp(entry->input.name, ".") == 0)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "HDF5 would take that name for a path");
    return VTKP_OK;
}

int vtkp_open_h5_piece(struct vtkp_h5_piece *piece, vtkp_context *context, struct vtkp_call call,
                       const vtkp_dataset *dataset, const char *path)
{
    struct vtkp_document *document = &piece->document;
    struct vtkp_error *error = &context->error;
    *piece = (struct vtkp_h5_piece){ .record.allocator = &context->allocator };
    VTKP_TRY(vtkp_open_chunked_document(document, context, call, dataset));
    VTKP_TRY(vtkp_check_extension(path, "", "vtkhdf", error));
    VTKP_TRY(vtkp_check_fits_vtkhdf(document));
    for (int64_t i = 0; i < document->contents.count; i++)
        VTKP_TRY(vtkp_blame_entry(error, check_entry(document, i), &document->contents,
                                  &document->contents.entries[i]));
    VTKP_TRY(vtkp_h5_adapt_settings(&call, &document->contents.settings));
    return vtkp_wait(context);
}

static struct vtkp_array_record *next_record(const struct vtkp_h5_piece *piece, int64_t index,
                                             size_t *at)
{
    void *record = piece->record.bytes + *at;
    *at += vtkp_array_record_size(&piece->document.chunked[index].shape);
    return record;
}

int vtkp_begin_h5_record(struct vtkp_h5_piece *piece)
{
    struct vtkp_document *document = &piece->document;
    const struct vtkp_contents *contents = &document->contents;
    vtkp_context *context = document->context;
    size_t size = sizeof(struct vtkp_piece_record), at = size;
    for (int64_t i = 0; i < contents->count; i++)
        size += vtkp_array_record_size(&document->chunked[i].shape);
    if (!vtkp_buffer_reuse(&piece->record, size))
        return VTKP_OUT_OF_MEMORY(&context->error);
    piece->record.size = size;
    memset(piece->record.bytes, 0, size);
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_array_record *record = next_record(piece, i, &at);
        record->shape = document->chunked[i].shape;
        document->chunked[i].sizes = record->sizes;
        for (int64_t chunk = 0; chunk < record->shape.chunks; chunk++)
            record->sizes[chunk] = (uint32_t)vtkp_chunk_bytes(&record->shape);
    }
    return VTKP_OK;
}

static int write_block(void *sink, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    const struct vtkp_chunked *chunked = entry->input.chunked;
    if (block->index == 0)
        entry->result.offset = vtkp_sink_position(sink);
    if (entry->plan.method.codec != &vtkp_codec_none && chunked->shape.chunks > 0)
        chunked->sizes[block->index] = (uint32_t)block->size;
    entry->result.stored_bytes += (int64_t)block->size;
    return vtkp_sink_write(sink, block->bytes, block->size);
}

struct vtkp_consumer vtkp_chunk_writer(struct vtkp_sink *sink)
{
    return (struct vtkp_consumer){ .block = write_block, .state = sink };
}

int vtkp_record_h5_piece(struct vtkp_h5_piece *piece, int64_t start, const char *path)
{
    const struct vtkp_document *document = &piece->document;
    const struct vtkp_contents *contents = &document->contents;
    struct vtkp_piece_record *head = (void *)piece->record.bytes;
    vtkp_extent_of(document->dataset, head->extent);
    head->points = vtkp_point_count(document->dataset);
    head->cells = vtkp_cell_count(document->dataset);
    head->ids = document->topologies[0].ids;
    size_t at = sizeof *head;
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_array_result *result = &contents->entries[i].result;
        struct vtkp_array_record *record = next_record(piece, i, &at);
        record->position = start + result->offset;
        record->split = result->split;
        record->rest_position = start + result->rest_offset;
    }
    return vtkp_make_report(&document->context->report, contents, path, &document->context->error);
}

void vtkp_free_h5_piece(struct vtkp_h5_piece *piece)
{
    vtkp_buffer_free(&piece->record);
}
