#include "hdf5/piece.h"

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
    VTKP_TRY(vtkp_open_document(document, context, call, dataset, NULL));
    VTKP_TRY(vtkp_check_extension(path, "", "vtkhdf", error));
    if (!(dataset->kind->flags & VTKP_HAS_SPACING) && dataset->kind->cell_lists != 1)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "VTKHDF 1.0 holds ImageData and UnstructuredGrid, but not %s",
                         dataset->kind->name);
    if (document->topologies[0].faces)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "VTKHDF 1.0 cannot hold polyhedra");
    for (int64_t i = 0; i < document->contents.count; i++)
        VTKP_TRY(vtkp_blame_entry(error, check_entry(document, i), &document->contents,
                                  &document->contents.entries[i]));
    VTKP_TRY(vtkp_adapt_to_hdf5(&call, &document->contents.settings));
    return vtkp_wait(context);
}

void vtkp_shape_of_image(const int64_t dims[3], int place, struct vtkp_shape *shape)
{
    shape->axes = dims[2] != 1 ? 3 : dims[1] != 1 ? 2 : 1;
    for (int64_t axis = 0; axis < shape->axes; axis++)
        shape->lengths[shape->axes - 1 - axis] =
            dims[axis] - (place == VTKP_CELL_DATA && dims[axis] > 1);
}

static struct vtkp_chunked shape_entry(const struct vtkp_document *document, int64_t index)
{
    const struct vtkp_contents *contents = &document->contents;
    const struct vtkp_entry *entry = &contents->entries[index];
    const struct vtkp_source *source = &entry->input.source;
    struct vtkp_chunked chunked = {
        .shape = { source->type, 1, .lengths = { source->values / source->components } }
    };
    struct vtkp_shape *shape = &chunked.shape;
    if (document->arrays[index]->is_text) /* strings go with the metadata */
        shape->lengths[0] = 0;
    if (document->dataset->kind->flags & VTKP_HAS_EXTENT && entry->input.place != VTKP_FIELD_DATA)
        vtkp_shape_of_image(document->dataset->dims, entry->input.place, shape);
    if (source->components > 1)
        shape->lengths[shape->axes++] = source->components;

    /* VTK wants ids and offsets of one signed type, and the offsets to start with 0. */
    const struct vtkp_entry *cells = contents->entries + contents->count - VTKP_FACES;
    int64_t part =
        document->dataset->kind->cell_lists ? index - (contents->count - VTKP_FACES) : -1;
    if (part == VTKP_CONNECTIVITY || part == VTKP_OFFSETS)
        shape->type = cells[VTKP_CONNECTIVITY].input.source.type == VTKP_INT32 &&
                              cells[VTKP_OFFSETS].input.source.type == VTKP_INT32
                          ? VTKP_INT32
                          : VTKP_INT64;
    chunked.leading_zeros = part == VTKP_OFFSETS;
    shape->lengths[0] += chunked.leading_zeros;
    return chunked;
}

static struct vtkp_array_record *next_record(const struct vtkp_h5_piece *piece, int64_t index,
                                             size_t *at)
{
    *at += vtkp_array_record_size(&piece->chunked[index].shape);
    return (void *)(piece->record.bytes + *at -
                    vtkp_array_record_size(&piece->chunked[index].shape));
}

int vtkp_chunk_h5_piece(struct vtkp_h5_piece *piece)
{
    struct vtkp_document *document = &piece->document;
    const struct vtkp_contents *contents = &document->contents;
    vtkp_context *context = document->context;
    piece->chunked =
        vtkp_allocate_zeros(&context->allocator, contents->count, sizeof *piece->chunked);
    if (!piece->chunked)
        return VTKP_OUT_OF_MEMORY(&context->error);
    size_t size = sizeof(struct vtkp_piece_record), at = size;
    for (int64_t i = 0; i < contents->count; i++) {
        piece->chunked[i] = shape_entry(document, i);
        vtkp_cut_chunks(&contents->settings, &contents->entries[i].input, &piece->chunked[i]);
        size += vtkp_array_record_size(&piece->chunked[i].shape);
    }
    if (!vtkp_buffer_reuse(&piece->record, size))
        return VTKP_OUT_OF_MEMORY(&context->error);
    piece->record.size = size;
    memset(piece->record.bytes, 0, size);
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_array_record *record = next_record(piece, i, &at);
        record->shape = piece->chunked[i].shape;
        piece->chunked[i].sizes = record->sizes;
        for (int64_t chunk = 0; chunk < record->shape.chunks; chunk++)
            record->sizes[chunk] = (uint32_t)vtkp_chunk_bytes(&record->shape);
    }
    return VTKP_OK;
}

static int write_block(void *sink, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    const struct vtkp_chunked *chunked = entry->input.padded->state;
    if (block->index == 0)
        entry->result.offset = vtkp_sink_position(sink);
    if (entry->plan.method.codec->vtk_name && chunked->shape.chunks > 0)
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
    for (int64_t i = 0; i < contents->count; i++)
        next_record(piece, i, &at)->position = start + contents->entries[i].result.offset;
    return vtkp_make_report(&document->context->report, contents, path, &document->context->error);
}

void vtkp_free_h5_piece(struct vtkp_h5_piece *piece)
{
    vtkp_release(piece->record.allocator, piece->chunked);
    vtkp_buffer_free(&piece->record);
}
