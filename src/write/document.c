#include "write/document.h"

#include "base/xml.h"
#include "block/appended.h"
#include "dataset/faces.h"
#include "dataset/validate.h"
#include "write/elements.h"

static const char *const part_names[VTKP_CELL_PARTS] = { "connectivity", "offsets", "types",
                                                         "faces", "faceoffsets" };

static int add_entry(struct vtkp_document *document, int place, const char *name,
                     struct vtkp_named_array *array, struct vtkp_source source)
{
    struct vtkp_contents *contents = &document->contents;
    struct vtkp_buffer *xml = &document->xml;
    struct vtkp_error *error = &document->context->error;
    struct vtkp_entry *entry = &contents->entries[contents->count++];
    *entry = (struct vtkp_entry){ .source = source, .kind = vtkp_place_nouns[place], .name = name };
    entry->kept = vtkp_option(&array->options, VTKP_OPT_STATIC) ? &array->kept : NULL;
    VTKP_TRY(
        vtkp_blame_entry(error, vtkp_prepare_entry(&contents->settings, entry, error), entry, 0));

    int indent = place == VTKP_FIELD_DATA ? 6 : 8;
    vtkp_print(xml, "%*s<DataArray", indent, "");
    vtkp_print_array_attributes(xml, name, array, &source);
    if (place == VTKP_FIELD_DATA)
        vtkp_integers_attribute(xml, "NumberOfTuples",
                                array->is_text ? &array->strings : &array->view.tuples, 1);
    if (vtkp_is_appended(&contents->settings)) {
        vtkp_print(xml, " format=\"appended\" ");
        entry->mark = (int64_t)xml->size;
        vtkp_print(xml, "%*s/>\n", VTKP_OFFSET_ROOM, "");
    } else {
        vtkp_print(xml, " format=\"%s\">\n", entry->form == VTKP_AS_DIGITS ? "ascii" : "binary");
        entry->mark = (int64_t)xml->size;
        vtkp_print(xml, "\n%*s</DataArray>\n", indent, "");
    }
    return VTKP_OK;
}

static int add_array(struct vtkp_document *document, int place, int64_t index)
{
    struct vtkp_named_array *array = vtkp_array_at(document->dataset, place, index);
    return add_entry(
        document, place, array->name, array,
        vtkp_source_of(document->dataset, place, array, document->contents.settings.store));
}

static int add_field_data(struct vtkp_document *document, const double *time)
{
    const vtkp_dataset *dataset = document->dataset;
    int64_t count = vtkp_array_count(dataset, VTKP_FIELD_DATA);
    if (count == 0 && !time)
        return VTKP_OK;
    vtkp_print(&document->xml, "    <FieldData>\n");
    if (time)
        vtkp_print_time(&document->xml, *time);
    for (int64_t i = 0; i < count; i++)
        if (!time || strcmp(vtkp_array_at(dataset, VTKP_FIELD_DATA, i)->name, VTKP_TIME_NAME) != 0)
            VTKP_TRY(add_array(document, VTKP_FIELD_DATA, i));
    vtkp_print(&document->xml, "    </FieldData>\n");
    return VTKP_OK;
}

static int add_element(struct vtkp_document *document, const char *element, int place,
                       int64_t count)
{
    vtkp_print(&document->xml, "      <%s", element);
    vtkp_print_roles(&document->xml, document->dataset, place);
    vtkp_print(&document->xml, ">\n");
    for (int64_t i = 0; i < count; i++)
        VTKP_TRY(add_array(document, place, i));
    vtkp_print(&document->xml, "      </%s>\n", element);
    return VTKP_OK;
}

static int add_cells(struct vtkp_document *document, int list)
{
    const vtkp_dataset *dataset = document->dataset;
    struct vtkp_topology *topology = &document->topologies[list];
    int parts = VTKP_MIN(dataset->kind->cell_parts, topology->faces ? VTKP_CELL_PARTS : VTKP_FACES);
    bool walks_faces = false;
    vtkp_print(&document->xml, "      <%s>\n", dataset->kind->list_names[list]);
    for (int part = 0; part < parts; part++) {
        VTKP_TRY(add_entry(document, VTKP_GEOMETRY, part_names[part],
                           vtkp_cell_part(dataset, list, part), vtkp_cell_source(topology, part)));
        walks_faces |= part >= VTKP_FACES &&
                       !document->contents.entries[document->contents.count - 1].is_reused;
    }
    vtkp_print(&document->xml, "      </%s>\n", dataset->kind->list_names[list]);
    return walks_faces
               ? vtkp_mark_faces(topology, &document->context->allocator, &document->context->error)
               : VTKP_OK;
}

static int add_piece(struct vtkp_document *document, const int64_t extent[6])
{
    const vtkp_dataset *dataset = document->dataset;
    const struct vtkp_kind *kind = dataset->kind;
    struct vtkp_buffer *xml = &document->xml;
    vtkp_print(xml, "    <Piece");
    if (kind->flags & VTKP_HAS_EXTENT)
        vtkp_integers_attribute(xml, "Extent", extent, 6);
    else
        vtkp_print(xml, " NumberOfPoints=\"%" PRId64 "\"", vtkp_point_count(dataset));
    for (int list = 0; list < kind->cell_lists; list++)
        vtkp_print(xml, " NumberOf%s=\"%" PRId64 "\"", kind->list_names[list],
                   vtkp_cells_in_list(dataset, list));
    vtkp_print(xml, ">\n");

    for (int place = VTKP_POINT_DATA; place <= VTKP_CELL_DATA; place++)
        if (vtkp_array_count(dataset, place) > 0)
            VTKP_TRY(add_element(document, vtkp_place_elements[place], place,
                                 vtkp_array_count(dataset, place)));
    int arrays;
    const char *geometry = vtkp_geometry_element(dataset, &arrays);
    if (geometry)
        VTKP_TRY(add_element(document, geometry, VTKP_GEOMETRY, arrays));
    for (int list = 0; list < kind->cell_lists; list++)
        VTKP_TRY(add_cells(document, list));
    vtkp_print(xml, "    </Piece>\n");
    return VTKP_OK;
}

static int add_root(struct vtkp_document *document, const double *time)
{
    const vtkp_dataset *dataset = document->dataset;
    const char *kind = dataset->kind->name;
    char attributes[VTKP_ATTRIBUTES_ROOM];
    int64_t extent[6];
    vtkp_spell_settings(&document->contents.settings, attributes);
    vtkp_extent_of(dataset, extent);
    /* meshio reads only up to 1.0; from 2.3 on, VTK expects another layout of polyhedra. */
    const char *version = vtkp_has_higher_order_hexahedra(&document->topologies[0]) ? "2.2" : "1.0";

    vtkp_print(&document->xml,
               VTKP_XML_DECLARATION "<VTKFile type=\"%s\" version=\"%s\" %s>\n  <%s", kind, version,
               attributes, kind);
    vtkp_print_frame(&document->xml, dataset, extent);
    vtkp_print(&document->xml, ">\n");
    VTKP_TRY(add_field_data(document, time));
    VTKP_TRY(add_piece(document, extent));
    vtkp_print(&document->xml, "  </%s>\n", kind);
    if (vtkp_is_appended(&document->contents.settings))
        vtkp_pad_after_long_tags(&document->xml);
    return vtkp_buffer_status(&document->xml, &document->context->error);
}

int vtkp_lay_out(struct vtkp_document *document, vtkp_context *context, const vtkp_dataset *dataset,
                 const double *time)
{
    *document = (struct vtkp_document){ .context = context,
                                        .dataset = dataset,
                                        .xml.allocator = &context->allocator };
    VTKP_TRY(vtkp_check_writable(context, dataset));
    VTKP_TRY(
        vtkp_resolve_settings(&context->options, &document->contents.settings, &context->error));
    int64_t arrays = 0;
    for (int place = 0; place < VTKP_PLACES; place++)
        arrays += vtkp_array_count(dataset, place);
    document->contents.entries =
        vtkp_allocate_zeros(&context->allocator, arrays, sizeof(struct vtkp_entry));
    if (!document->contents.entries)
        return VTKP_OUT_OF_MEMORY(&context->error);
    for (int list = 0; list < dataset->kind->cell_lists; list++)
        document->topologies[list] = vtkp_topology_of(dataset, list);
    return add_root(document, time || !dataset->has_time ? time : &dataset->time);
}

void vtkp_document_free(struct vtkp_document *document)
{
    vtkp_release(&document->context->allocator, document->contents.entries);
    vtkp_release(&document->context->allocator, document->topologies[0].face_marks);
    vtkp_buffer_free(&document->xml);
}
