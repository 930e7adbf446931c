#include "write/index/multiblock.h"

#include "base/xml.h"
#include "dataset/validate.h"
#include "io/path.h"
#include "write/elements.h"
#include "write/index/save.h"

static const char *const element_names[] = { "DataSet", "Block", "Piece" };

void vtkp_begin_tree(struct vtkp_tree_printer *printer, struct vtkp_xml *xml)
{
    *printer = (struct vtkp_tree_printer){ .xml = xml };
    vtkp_print(&xml->text,
               VTKP_XML_DECLARATION "<VTKFile type=\"vtkMultiBlockDataSet\" version=\"1.0\" "
                                    "byte_order=\"LittleEndian\">\n  <vtkMultiBlockDataSet>\n");
}

static void close_down_to(struct vtkp_tree_printer *printer, int depth)
{
    while (printer->depth > VTKP_MAX(depth, 0)) {
        printer->depth--;
        vtkp_print(&printer->xml->text, "%*s</%s>\n", 4 + 2 * printer->depth, "",
                   element_names[printer->open[printer->depth]]);
    }
}

void vtkp_print_block(struct vtkp_tree_printer *printer, int depth, enum vtkp_block_element element,
                      const char *name, const char *file)
{
    struct vtkp_buffer *text = &printer->xml->text;
    close_down_to(printer, depth);
    vtkp_print(text, "%*s<%s index=\"%" PRId64 "\"", 4 + 2 * depth, "", element_names[element],
               printer->siblings[depth]++);
    printer->siblings[depth + 1] = 0;
    if (name)
        vtkp_text_attribute(text, "name", name);
    vtkp_print_file_attribute(printer->xml, "file", file);
    vtkp_print(text, "%s>\n", element == VTKP_DATASET_ELEMENT ? "/" : "");
    if (element != VTKP_DATASET_ELEMENT)
        printer->open[printer->depth++] = element;
}

void vtkp_end_tree(struct vtkp_tree_printer *printer, const double *time)
{
    close_down_to(printer, 0);
    vtkp_print(&printer->xml->text, "  </vtkMultiBlockDataSet>\n");
    vtkp_end_composite_index(&printer->xml->text, time);
}

/* The arguments of vtkp_write_multiblock(). */
struct outline {
    int64_t count;
    const char *const *files, *const *names;
    const int32_t *depths;
};

/* Returns 0 before the first block and after the last. */
static int depth_of(const struct outline *outline, int64_t block)
{
    return outline->depths && block >= 0 && block < outline->count ? outline->depths[block] : 0;
}

static bool is_group(const struct outline *outline, int64_t block)
{
    return depth_of(outline, block + 1) > depth_of(outline, block);
}

static int check_block(const struct outline *outline, int64_t block, struct vtkp_error *error)
{
    int depth = depth_of(outline, block);
    int deepest =
        block == 0 ? 0 : VTKP_MIN(depth_of(outline, block - 1) + 1, (int)VTKP_DEEPEST_BLOCK);
    const char *file = outline->files[block];
    if (depth < 0 || depth > deepest)
        return VTKP_REFUSE(error, "its depth must be from 0 to %d, not %d", deepest, depth);
    if (outline->names && outline->names[block])
        VTKP_TRY(vtkp_check_name(outline->names[block], "the name", error));
    if (!file)
        return VTKP_OK;
    VTKP_TRY(vtkp_check_name(file, "the file's name", error));
    if (is_group(outline, block))
        return VTKP_REFUSE(error, "it holds deeper blocks, so it cannot have a file");
    if (!vtkp_has_extension(file, VTKP_SERIAL_EXTENSIONS))
        return vtkp_blame(
            error,
            VTKP_REFUSE(error, "VTK takes only .vti, .vtr, .vts, .vtu and .vtp files as blocks"),
            "%s", file);
    return VTKP_OK;
}

static int print_tree(struct vtkp_xml *xml, const struct outline *outline, const double *time,
                      struct vtkp_error *error)
{
    if (outline->count < 0 || (outline->count > 0 && !outline->files))
        return VTKP_REFUSE(error, "the files are NULL, or their number is negative");
    if (time)
        VTKP_TRY(vtkp_check_finite("the time", time, 1, error));
    for (int64_t block = 0; block < outline->count; block++)
        VTKP_TRY(vtkp_blame(error, check_block(outline, block, error), "block %" PRId64, block));

    struct vtkp_tree_printer printer;
    vtkp_begin_tree(&printer, xml);
    for (int64_t block = 0; block < outline->count; block++)
        vtkp_print_block(&printer, depth_of(outline, block),
                         is_group(outline, block) ? VTKP_BLOCK_ELEMENT : VTKP_DATASET_ELEMENT,
                         outline->names ? outline->names[block] : NULL, outline->files[block]);
    vtkp_end_tree(&printer, time);
    return vtkp_xml_status(xml, error);
}

int vtkp_write_multiblock(vtkp_context *context, int64_t count, const char *const *files,
                          const char *const *names, const int32_t *depths, const double *time,
                          const char *path)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (path && vtkp_has_extension(path, "vthb"))
        return VTKP_REFUSE(&context->error,
                           "%s: a .vthb needs levels and boxes; give vtkp_write() a dataset from "
                           "vtkp_amr_create(), or name this index .vtm",
                           path);
    VTKP_TRY(vtkp_check_path(path, "", "vtm", &context->error));
    struct vtkp_xml xml = vtkp_empty_xml(&context->allocator);
    int status =
        print_tree(&xml, &(struct outline){ count, files, names, depths }, time, &context->error);
    return vtkp_save_index(context, &xml, path, status);
}
