#include "write/index/pieces.h"

#include "base/xml.h"
#include "dataset/coverage.h"
#include "dataset/validate.h"
#include "io/path.h"
#include "write/elements.h"
#include "write/index/save.h"

static int check_index(struct vtkp_piece_index *index)
{
    struct vtkp_error *error = &index->context->error;
    if (index->count < 1 || !index->files)
        return VTKP_REFUSE(error,
                           "there must be at least one piece, and the files must not be NULL");
    for (int64_t i = 0; i < index->count; i++) {
        int status = vtkp_check_name(index->files[i], "the file's name", error);
        if (status == VTKP_OK)
            status = vtkp_check_path(index->files[i], "", index->model->kind->extension, error);
        VTKP_TRY(vtkp_blame(error, status, "piece %" PRId64, i));
    }
    if (index->model->has_direction)
        return VTKP_FAIL(
            error, VTKP_ERROR_UNSUPPORTED,
            "VTK loses an image's direction through a .pvti; list the pieces in a .vtm instead");
    if (!(index->model->kind->flags & VTKP_HAS_EXTENT))
        return VTKP_OK;
    if (!index->extents)
        return VTKP_REFUSE(error, "the pieces of %s need extents", index->model->kind->name);
    return vtkp_check_coverage(index->extents, index->count, index->whole,
                               &index->context->allocator, error);
}

static void declare_arrays(struct vtkp_buffer *xml, const struct vtkp_piece_index *index,
                           const char *element, int place, int64_t count)
{
    int64_t store = vtkp_option(&index->context->options, VTKP_OPT_STORE);
    vtkp_print(xml, "    <P%s", element);
    vtkp_print_roles(xml, index->model, place);
    vtkp_print(xml, ">\n");
    for (int64_t i = 0; i < count; i++) {
        const struct vtkp_named_array *array = vtkp_array_at(index->model, place, i);
        const struct vtkp_source source = vtkp_source_of(index->model, place, array, store);
        vtkp_print(xml, "      <PDataArray");
        vtkp_print_array_attributes(xml, array->name, array, &source);
        vtkp_print(xml, "/>\n");
    }
    vtkp_print(xml, "    </P%s>\n", element);
}

int vtkp_print_piece_index(struct vtkp_xml *marked, struct vtkp_piece_index *index)
{
    struct vtkp_buffer *xml = &marked->text;
    VTKP_TRY(check_index(index));
    const vtkp_dataset *model = index->model;
    const char *kind = model->kind->name;
    vtkp_print(xml,
               VTKP_XML_DECLARATION
               "<VTKFile type=\"P%s\" version=\"1.0\" byte_order=\"LittleEndian\">\n  <P%s",
               kind, kind);
    vtkp_print_frame(xml, model, index->whole);
    vtkp_print(xml, " GhostLevel=\"%d\">\n", model->ghost_layers);
    if (index->time) {
        vtkp_print(xml, "    <FieldData>\n");
        vtkp_print_time(xml, *index->time);
        vtkp_print(xml, "    </FieldData>\n");
    }
    for (int place = VTKP_POINT_DATA; place <= VTKP_CELL_DATA; place++)
        declare_arrays(xml, index, vtkp_place_elements[place], place,
                       vtkp_array_count(model, place));
    int arrays;
    const char *geometry = vtkp_geometry_element(model, &arrays);
    if (geometry)
        declare_arrays(xml, index, geometry, VTKP_GEOMETRY, arrays);
    for (int64_t i = 0; i < index->count; i++) {
        vtkp_print(xml, "    <Piece");
        if (model->kind->flags & VTKP_HAS_EXTENT)
            vtkp_integers_attribute(xml, "Extent", index->extents + 6 * i, 6);
        vtkp_print_file_attribute(marked, "Source", index->files[i]);
        vtkp_print(xml, "/>\n");
    }
    vtkp_print(xml, "  </P%s>\n</VTKFile>\n", kind);
    return vtkp_xml_status(marked, &index->context->error);
}

int vtkp_write_piece_index(vtkp_context *context, const vtkp_dataset *model, int64_t count,
                           const char *const *files, const int64_t *extents, const char *path)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    VTKP_TRY(vtkp_check_writable(context, model));
    VTKP_TRY(vtkp_check_plain(model, &context->error));
    VTKP_TRY(vtkp_check_path(path, "p", model->kind->extension, &context->error));
    struct vtkp_piece_index index = { context, model, model->has_time ? &model->time : NULL,
                                      count,   files, extents,
                                      { 0 } };
    struct vtkp_xml xml = vtkp_empty_xml(&context->allocator);
    int status = vtkp_print_piece_index(&xml, &index);
    return vtkp_save_index(context, &xml, path, status);
}
