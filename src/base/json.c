#include "base/json.h"

void vtkp_print_json_string(struct vtkp_buffer *json, const char *text)
{
    vtkp_print(json, "\"");
    for (const char *at = text; *at; at++)
        if ((uint8_t)*at < ' ')
            vtkp_print(json, "\\u%04x", (unsigned)*at);
        else
            vtkp_print(json, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    vtkp_print(json, "\"");
}
