#include "write/text.h"

#include "base/xml.h"
#include "block/ranges.h"
#include "write/elements.h"

static void print_entry(struct vtkp_xml *xml, const struct vtkp_document *document, int64_t index)
{
    const struct vtkp_entry *entry = &document->contents.entries[index];
    const struct vtkp_named_array *array = document->arrays[index];
    struct vtkp_buffer *text = &xml->text;
    int indent = entry->input.place == VTKP_FIELD_DATA ? 6 : 8;
    vtkp_append_blanks(text, (size_t)indent);
    vtkp_append_text(text, "<DataArray");
    vtkp_print_array_attributes(text, entry->input.name, array, &entry->input.source);
    if (entry->input.place == VTKP_FIELD_DATA)
        vtkp_integers_attribute(text, "NumberOfTuples",
                                array->is_text ? &array->strings : &array->view.tuples, 1);
    const struct vtkp_rounding rounding = vtkp_total_rounding(entry);
    vtkp_print_rounding(text, &rounding);
    vtkp_print_format(xml, &document->contents.settings, entry->plan.form);
    if (vtkp_is_appended(&document->contents.settings))
        vtkp_append_text(text, "/>\n");
    else
        vtkp_print(text, "\n%*s</DataArray>\n", indent, "");
}

static void print_element(struct vtkp_xml *xml, const struct vtkp_document *document,
                          const char *element, int place, int64_t *next, int64_t count)
{
    vtkp_print(&xml->text, "      <%s", element);
    vtkp_print_roles(&xml->text, document->dataset, place);
    vtkp_print(&xml->text, ">\n");
    while (count-- > 0)
        print_entry(xml, document, (*next)++);
    vtkp_print(&xml->text, "      </%s>\n", element);
}

void vtkp_print_piece(struct vtkp_xml *xml, const struct vtkp_document *document)
{
    const vtkp_dataset *dataset = document->dataset;
    const struct vtkp_kind *kind = dataset->kind;
    struct vtkp_buffer *text = &xml->text;
    int64_t extent[6], next = document->field_count;
    vtkp_extent_of(dataset, extent);
    vtkp_print(text, "    <Piece");
    if (kind->flags & VTKP_HAS_EXTENT)
        vtkp_integers_attribute(text, "Extent", extent, 6);
    else
        vtkp_print(text, " NumberOfPoints=\"%" PRId64 "\"", vtkp_point_count(dataset));
    for (int list = 0; list < kind->cell_lists; list++)
        vtkp_print(text, " NumberOf%s=\"%" PRId64 "\"", kind->list_names[list],
                   vtkp_cells_in_list(dataset, list));
    vtkp_print(text, ">\n");

    for (int place = VTKP_POINT_DATA; place <= VTKP_CELL_DATA; place++)
        if (vtkp_array_count(dataset, place) > 0)
            print_element(xml, document, vtkp_place_elements[place], place, &next,
                          vtkp_array_count(dataset, place));
    int arrays;
    const char *geometry = vtkp_geometry_element(dataset, &arrays);
    if (geometry)
        print_element(xml, document, geometry, VTKP_GEOMETRY, &next, arrays);
    for (int list = 0; list < kind->cell_lists; list++)
        print_element(xml, document, kind->list_names[list], VTKP_GEOMETRY, &next,
                      vtkp_parts_in_file(dataset, &document->topologies[list]));
    vtkp_print(text, "    </Piece>\n");
}

void vtkp_print_head(struct vtkp_xml *xml, const struct vtkp_document *document,
                     const int64_t whole[6], bool needs_new_version)
{
    struct vtkp_buffer *text = &xml->text;
    const char *kind = document->dataset->kind->name;
    /* meshio reads only up to 1.0; from 2.3 on, VTK expects another layout of polyhedra. */
    vtkp_print(text, VTKP_XML_DECLARATION "<VTKFile type=\"%s\" version=\"%s\" ", kind,
               needs_new_version ? "2.2" : "1.0");
    vtkp_print_settings(text, &document->contents.settings);
    vtkp_print(text, ">\n  <%s", kind);
    vtkp_print_frame(text, document->dataset, whole);
    vtkp_print(text, ">\n");
    if (document->field_count == 0 && !document->time)
        return;
    vtkp_print(text, "    <FieldData>\n");
    if (document->time)
        vtkp_print_time(text, *document->time);
    for (int64_t i = 0; i < document->field_count; i++)
        print_entry(xml, document, i);
    vtkp_print(text, "    </FieldData>\n");
}

void vtkp_print_tail(struct vtkp_xml *xml, const struct vtkp_document *document)
{
    vtkp_print(&xml->text, "  </%s>\n", document->dataset->kind->name);
}
