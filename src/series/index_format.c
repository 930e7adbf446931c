#include "series/index_format.h"

#include "base/json.h"
#include "base/number.h"
#include "base/xml.h"
#include "io/path.h"
#include "io/system.h"
#include "series/json_scanner.h"
#include "series/pvd_scanner.h"

static void print_pvd_step(struct vtkp_buffer *text, const char *file, double time)
{
    vtkp_reals_attribute(text, "timestep", &time, 1);
    vtkp_print(text, " part=\"0\"");
    vtkp_text_attribute(text, "file", file);
}

static void print_json_step(struct vtkp_buffer *text, const char *file, double time)
{
    char number[VTKP_NUMBER_CAPACITY];
    vtkp_format_real(number, time, false);
    vtkp_print(text, "\"name\": ");
    vtkp_print_json_string(text, file);
    vtkp_print(text, ", \"time\": %s", number);
}

static const struct vtkp_index_format formats[] = {
    { "pvd",
      VTKP_XML_DECLARATION "<VTKFile type=\"Collection\" version=\"1.0\" "
                           "byte_order=\"LittleEndian\">\n  <Collection>",
      "\n  </Collection>\n</VTKFile>\n", "", "\n    <DataSet", "/>", print_pvd_step,
      vtkp_next_pvd_step },
    { "series", "{\n  \"file-series-version\": \"1.0\",\n  \"files\": [", "\n  ]\n}\n", ",",
      "\n    { ", " }", print_json_step, vtkp_next_json_step },
};

const struct vtkp_index_format *vtkp_index_format_of(const char *path)
{
    for (size_t i = 0; path && i < VTKP_COUNT_OF(formats); i++)
        if (vtkp_has_extension(path, formats[i].extension))
            return &formats[i];
    return &formats[0];
}

const struct vtkp_index_format *vtkp_format_of_old_index(const char *path)
{
    const struct vtkp_index_format *pvd = &formats[0], *named = vtkp_index_format_of(path);
    FILE *file = named != pvd ? vtkp_os_read_stream(path) : NULL;
    if (!file)
        return named;
    const bool is_xml = getc(file) == '<';
    (void)fclose(file);
    return is_xml ? pvd : named;
}
