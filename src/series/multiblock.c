/* The index of a tree of datasets: .vtm. */
#include "base/xml.h"
#include "dataset/validate.h"
#include "io/file.h"
#include "io/path.h"
#include "write/elements.h"

/* Far beyond any real tree, and within what readers that recurse can take. */
enum { DEEPEST = 64 };

struct outline {
    int64_t count;
    const char *const *files, *const *names;
    const int32_t *depths;
};

/* Before the first block and after the last, 0. */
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
    int deepest = block == 0 ? 0 : VTKP_MIN(depth_of(outline, block - 1) + 1, (int)DEEPEST);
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
    if (!vtkp_has_extension(file, "vti|vtr|vts|vtu|vtp"))
        return vtkp_blame(
            error,
            VTKP_REFUSE(error, "VTK takes only .vti, .vtr, .vts, .vtu and .vtp files as blocks"),
            "%s", file);
    return VTKP_OK;
}

static void print_blocks(struct vtkp_buffer *xml, const struct outline *outline)
{
    int64_t siblings[DEEPEST + 2] = { 0 };
    for (int64_t block = 0; block < outline->count; block++) {
        int depth = depth_of(outline, block);
        bool has_children = is_group(outline, block);
        vtkp_print(xml, "%*s<%s index=\"%" PRId64 "\"", 4 + 2 * depth, "",
                   has_children ? "Block" : "DataSet", siblings[depth]++);
        siblings[depth + 1] = 0;
        if (outline->names && outline->names[block])
            vtkp_text_attribute(xml, "name", outline->names[block]);
        if (outline->files[block])
            vtkp_text_attribute(xml, "file", outline->files[block]);
        vtkp_print(xml, "%s>\n", has_children ? "" : "/");
        while (depth > depth_of(outline, block + 1))
            vtkp_print(xml, "%*s</Block>\n", 4 + 2 * --depth, "");
    }
}

static int print_tree(struct vtkp_buffer *xml, const struct outline *outline, const double *time,
                      struct vtkp_error *error)
{
    if (outline->count < 0 || (outline->count > 0 && !outline->files))
        return VTKP_REFUSE(error, "the files are NULL, or their number is negative");
    if (time)
        VTKP_TRY(vtkp_check_finite("the time", time, 1, error));
    for (int64_t block = 0; block < outline->count; block++)
        VTKP_TRY(vtkp_blame(error, check_block(outline, block, error), "block %" PRId64, block));

    vtkp_print(xml,
               VTKP_XML_DECLARATION "<VTKFile type=\"vtkMultiBlockDataSet\" version=\"1.0\" "
                                    "byte_order=\"LittleEndian\">\n  <vtkMultiBlockDataSet>\n");
    print_blocks(xml, outline);
    vtkp_print(xml, "  </vtkMultiBlockDataSet>\n");
    if (time) {
        vtkp_print(xml, "  <FieldData>\n");
        vtkp_print_time(xml, *time);
        vtkp_print(xml, "  </FieldData>\n");
    }
    vtkp_print(xml, "</VTKFile>\n");
    return VTKP_OK;
}

int vtkp_write_multiblock(vtkp_context *context, int64_t count, const char *const *files,
                          const char *const *names, const int32_t *depths, const double *time,
                          const char *path)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    VTKP_TRY(vtkp_check_path(path, "", "vtm", &context->error));
    struct vtkp_buffer xml = { .allocator = &context->allocator };
    int status =
        print_tree(&xml, &(struct outline){ count, files, names, depths }, time, &context->error);
    if (status == VTKP_OK)
        status = vtkp_save_text(path, &xml, vtkp_wants_sync(&context->options), &context->error);
    vtkp_buffer_free(&xml);
    return vtkp_blame(&context->error, status, "%s", path);
}
