#include "xml/markup.h"

void vtkp_print_format(struct vtkp_xml *xml, const struct vtkp_settings *settings,
                       enum vtkp_form form)
{
    bool is_appended = vtkp_is_appended(settings);
    if (is_appended)
        vtkp_append_text(&xml->text, " format=\"appended\" ");
    else
        vtkp_print(&xml->text, " format=\"%s\">\n", form == VTKP_AS_DIGITS ? "ascii" : "binary");
    vtkp_append(&xml->marks, &(struct vtkp_mark){ (int64_t)xml->text.size, 0 },
                sizeof(struct vtkp_mark));
    vtkp_append_blanks(&xml->text, is_appended ? VTKP_OFFSET_ROOM : 0);
}

int vtkp_xml_status(const struct vtkp_xml *xml, struct vtkp_error *error)
{
    return xml->text.has_failed || xml->marks.has_failed ? VTKP_OUT_OF_MEMORY(error) : VTKP_OK;
}

void vtkp_free_xml(struct vtkp_xml *xml)
{
    vtkp_buffer_free(&xml->text);
    vtkp_buffer_free(&xml->marks);
}
