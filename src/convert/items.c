#include "convert/items.h"

#include "read/assemble.h"
#include "read/catalog.h"

int vtkp_type_in_xml(const struct vtkp_item *item)
{
    if (item->domain == VTKP_OF_TYPES)
        return VTKP_UINT8;
    return item->domain >= VTKP_OF_IDS && item->type != VTKP_INT32 ? VTKP_INT64 : item->type;
}

/* The reader gives a byte for each bit. */
static void pack_bits(struct vtkp_buffer *values)
{
    for (size_t i = 0; i < values->size; i++) {
        const uint8_t bit = (uint8_t)(values->bytes[i] << (7 - i % 8));
        values->bytes[i / 8] = i % 8 == 0 ? bit : values->bytes[i / 8] | bit;
    }
    values->size = (values->size + 7) / 8;
}

int vtkp_read_item(vtkp_reader *reader, struct vtkp_item *item, struct vtkp_buffer *values)
{
    /* The reader would report progress for each array, but a conversion reports one total. */
    struct vtkp_call silent = vtkp_call_of(reader->context);
    silent.progress.callback = NULL;
    struct vtkp_view view;
    VTKP_TRY(vtkp_read_whole(&silent, reader, item, vtkp_type_in_xml(item), &view));
    values->bytes = view.owned;
    values->size = values->capacity =
        (size_t)(vtkp_view_values(&view) * vtkp_type_size(view.array.type));
    if (item->type == VTKP_BIT)
        pack_bits(values);
    return VTKP_OK;
}

/* The reader gives well-formed faces, but the file may have changed since it gave the types. */
static int find_ends(const struct vtkp_buffer *types, const struct vtkp_buffer *faces,
                     struct vtkp_buffer *ends, struct vtkp_error *error)
{
    const int64_t *numbers = (const void *)faces->bytes;
    const int64_t count = (int64_t)(faces->size / sizeof *numbers);
    int64_t at = 0;
    vtkp_buffer_reserve(ends, types->size * sizeof at);
    for (size_t cell = 0; cell < types->size; cell++) {
        const bool has_faces = types->bytes[cell] == VTKP_POLYHEDRON && at < count;
        for (int64_t left = has_faces ? numbers[at++] : 0; left > 0; left--)
            at += 1 + numbers[at];
        vtkp_append(ends, &(int64_t){ has_faces ? at : -1 }, sizeof at);
    }
    return vtkp_buffer_status(ends, error);
}

int vtkp_read_face_ends(vtkp_reader *reader, struct vtkp_buffer *ends)
{
    struct vtkp_buffer types = { .allocator = ends->allocator }, faces = types;
    int status = vtkp_read_item(reader, vtkp_item_called(reader, VTKP_GEOMETRY, "types"), &types);
    if (status == VTKP_OK)
        status = vtkp_read_item(reader, vtkp_item_called(reader, VTKP_GEOMETRY, "faces"), &faces);
    if (status == VTKP_OK)
        status = find_ends(&types, &faces, ends, &reader->context->error);
    vtkp_buffer_free(&types);
    vtkp_buffer_free(&faces);
    return status;
}
