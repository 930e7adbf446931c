#include "read/parts.h"

#include <math.h>

#define BLOCKS "Block|Piece|DataSet"

static int add_part(vtkp_reader *reader, const struct vtkp_node *node, int depth)
{
    struct vtkp_error *error = &reader->context->error;
    struct vtkp_part part = { node, NULL, depth, (double)NAN, false };
    const char *path = vtkp_attribute(node, vtkp_path_attribute(reader));
    if (reader->form != VTKP_SERIAL && path && *path)
        part.path = path;
    if (reader->form == VTKP_PARALLEL && !part.path)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "piece %" PRId64 " has no Source",
                         vtkp_part_total(reader));
    if (reader->form == VTKP_COLLECTION)
        VTKP_TRY(vtkp_get_numbers(node, "timestep", VTKP_FLOAT64, 1, &part.time, error));
    vtkp_append(&reader->parts, &part, sizeof part);
    return vtkp_buffer_status(&reader->parts, error);
}

int vtkp_list_parts(vtkp_reader *reader)
{
    const char *names = reader->kind                      ? "Piece"
                        : reader->form == VTKP_MULTIBLOCK ? BLOCKS
                                                          : "DataSet";
    int depth = 0;
    for (const struct vtkp_node *node = vtkp_child(reader->file->body, names); node;) {
        VTKP_TRY(add_part(reader, node, depth));
        if (reader->form == VTKP_MULTIBLOCK && vtkp_child(node, names)) {
            node = vtkp_child(node, names);
            depth++;
            continue;
        }
        for (; depth > 0 && !vtkp_sibling(node, names); depth--)
            node = node->parent;
        node = vtkp_sibling(node, names);
    }
    return VTKP_OK;
}

int vtkp_check_part(const vtkp_reader *reader, int64_t part)
{
    if (part < 0 || part >= vtkp_part_total(reader))
        return VTKP_REFUSE(&reader->context->error, "no part %" PRId64 " among %" PRId64, part,
                           vtkp_part_total(reader));
    return VTKP_OK;
}
