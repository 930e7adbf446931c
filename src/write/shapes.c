#include "write/shapes.h"

void vtkp_shape_of_image(const int64_t dims[3], int place, struct vtkp_shape *shape)
{
    shape->axes = dims[2] != 1 ? 3 : dims[1] != 1 ? 2 : 1;
    for (int64_t axis = 0; axis < shape->axes; axis++)
        shape->lengths[shape->axes - 1 - axis] = vtkp_place_length(dims[axis], place);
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
    const unsigned flags = document->dataset->kind->flags;
    const bool is_geometry = entry->input.place == VTKP_GEOMETRY;
    if (flags & VTKP_HAS_EXTENT && entry->input.place != VTKP_FIELD_DATA &&
        !(is_geometry && flags & VTKP_HAS_COORDINATES))
        vtkp_shape_of_image(document->dataset->dims, entry->input.place, shape);
    shape->has_components = source->components > 1;
    if (shape->has_components)
        shape->lengths[shape->axes++] = source->components;

    /* VTK wants the offsets to start with 0. */
    chunked.leading_zeros = is_geometry && strcmp(entry->input.name, "offsets") == 0;
    shape->lengths[0] += chunked.leading_zeros;
    return chunked;
}

int vtkp_chunk_document(struct vtkp_document *document)
{
    const struct vtkp_contents *contents = &document->contents;
    document->chunked =
        vtkp_allocate_zeros(document->call.allocator, contents->count, sizeof *document->chunked);
    if (!document->chunked)
        return VTKP_OUT_OF_MEMORY(document->call.error);
    for (int64_t i = 0; i < contents->count; i++) {
        document->chunked[i] = shape_entry(document, i);
        vtkp_cut_chunks(&contents->settings, &contents->entries[i].input, &document->chunked[i]);
    }
    return VTKP_OK;
}
