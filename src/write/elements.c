#include "write/elements.h"

#include <stdio.h>

#include "base/number.h"
#include "base/xml.h"

void vtkp_print_frame(struct vtkp_buffer *xml, const vtkp_dataset *dataset, const int64_t whole[6])
{
    if (whole && dataset->kind->flags & VTKP_HAS_EXTENT)
        vtkp_integers_attribute(xml, "WholeExtent", whole, 6);
    if (dataset->kind->flags & VTKP_HAS_SPACING) {
        vtkp_reals_attribute(xml, "Origin", dataset->origin, 3);
        vtkp_reals_attribute(xml, "Spacing", dataset->spacing, 3);
    }
    if (dataset->has_direction)
        vtkp_reals_attribute(xml, "Direction", dataset->direction, 9);
}

void vtkp_print_roles(struct vtkp_buffer *xml, const vtkp_dataset *dataset, int place)
{
    for (int role = 0; role < VTKP_ROLES; role++) {
        const struct vtkp_named_array *array = vtkp_active_array(dataset, place, role);
        if (array)
            vtkp_text_attribute(xml, vtkp_role_names[role], array->name);
    }
}

void vtkp_print_array_attributes(struct vtkp_buffer *xml, const char *name,
                                 const struct vtkp_named_array *array,
                                 const struct vtkp_source *source)
{
    vtkp_text_attribute(xml, "type", array->is_text ? "String" : vtkp_type_name(source->type));
    vtkp_text_attribute(xml, "Name", name);
    if (source->components > 1)
        vtkp_print(xml, " NumberOfComponents=\"%d\"", source->components);
    for (int c = 0; array->component_names && c < source->components; c++) {
        char attribute[sizeof "ComponentName" + VTKP_NUMBER_CAPACITY];
        (void)snprintf(attribute, sizeof attribute, "ComponentName%d", c);
        if (array->component_names[c])
            vtkp_text_attribute(xml, attribute, array->component_names[c]);
    }
}

void vtkp_print_rounding(struct vtkp_buffer *xml, const struct vtkp_rounding *rounding)
{
    if (!rounding->mode)
        return;
    vtkp_text_attribute(xml, VTKP_MODE_ATTRIBUTE,
                        vtkp_option_info(rounding->mode, VTKP_OPTION_NAME));
    vtkp_reals_attribute(xml, VTKP_BOUND_ATTRIBUTE, &rounding->bound, 1);
    if (rounding->mode != VTKP_OPT_KEEP_BITS)
        vtkp_reals_attribute(xml, VTKP_MAX_ERROR_ATTRIBUTE, &rounding->max_error, 1);
}

void vtkp_print_time(struct vtkp_buffer *xml, double time)
{
    char number[VTKP_NUMBER_CAPACITY];
    vtkp_format_real(number, time, false);
    vtkp_print(xml,
               "      <DataArray type=\"Float64\" Name=\"" VTKP_TIME_NAME "\" NumberOfTuples=\"1\" "
               "format=\"ascii\"> %s </DataArray>\n",
               number);
}

void vtkp_print_file_attribute(struct vtkp_xml *index, const char *name, const char *file)
{
    if (!file)
        return;
    vtkp_append(&index->marks, &(struct vtkp_mark){ (int64_t)index->text.size, 0 },
                sizeof(struct vtkp_mark));
    vtkp_text_attribute(&index->text, name, file);
}

void vtkp_end_composite_index(struct vtkp_buffer *xml, const double *time)
{
    if (time) {
        vtkp_print(xml, "  <FieldData>\n");
        vtkp_print_time(xml, *time);
        vtkp_print(xml, "  </FieldData>\n");
    }
    vtkp_print(xml, "</VTKFile>\n");
}
