/* A program that prints its own XML, and leaves the compressed data to a section. */
#include <inttypes.h>
#include <stdio.h>
#include <vtkpress/vtkpress.h>

enum { POINTS = 100000 };

static int write_file(vtkp_context *context, FILE *file, const double *depth, const int32_t *layer)
{
    vtkp_array arrays[] = { vtkp_packed(VTKP_FLOAT64, depth, POINTS, 1),
                            vtkp_packed(VTKP_INT32, layer, POINTS, 1) };
    vtkp_section *section;
    vtkp_section_create(context, &section);
    vtkp_section_add(section, &arrays[0], VTKP_STORE_NATIVE);
    vtkp_section_add(section, &arrays[1], VTKP_STORE_NATIVE);
    vtkp_section_compress(section);

    (void)fprintf(
        file,
        "<VTKFile type=\"ImageData\" version=\"1.0\" %s>\n"
        "<ImageData WholeExtent=\"0 %d 0 0 0 0\" Origin=\"0 0 0\" Spacing=\"1 1 1\">\n"
        "<Piece Extent=\"0 %d 0 0 0 0\"><PointData>\n"
        "<DataArray type=\"Float64\" Name=\"depth\" format=\"appended\" offset=\"%" PRId64 "\"/>\n"
        "<DataArray type=\"Int32\" Name=\"layer\" format=\"appended\" offset=\"%" PRId64 "\"/>\n"
        "</PointData></Piece></ImageData>\n",
        vtkp_section_attributes(section), POINTS - 1, POINTS - 1, vtkp_section_offset(section, 0),
        vtkp_section_offset(section, 1));

    /* This also reports a failure of any earlier call on the section. */
    int status = vtkp_section_emit(section, ftell(file), vtkp_stdio_write, NULL, file);
    (void)fputs("</VTKFile>\n", file);
    vtkp_section_destroy(section);
    return status;
}

int main(void)
{
    static double depth[POINTS];
    static int32_t layer[POINTS];
    for (int i = 0; i < POINTS; i++) {
        depth[i] = 0.25 * i;
        layer[i] = i / 1000;
    }

    FILE *file = fopen("own_xml.vti", "wb");
    if (!file) {
        perror("own_xml.vti");
        return 1;
    }
    vtkp_context *context;
    vtkp_context_create(&context);
    int status = write_file(context, file, depth, layer);
    if (status != VTKP_OK)
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_context_destroy(context);
    if (fclose(file) != 0) {
        perror("own_xml.vti");
        return 1;
    }
    return status != VTKP_OK;
}
