/* The files that a user names for converting, one by one or by their folder. */
#ifndef VTKP_CONVERT_INPUTS_H
#define VTKP_CONVERT_INPUTS_H

#include "read/reader.h"

/* The caller frees it with vtkp_free_inputs(), whatever the status of gathering. */
struct vtkp_inputs {
    struct vtkp_arena arena;
    struct vtkp_buffer paths;
    bool has_folder;
};

/* A folder stands for its VTK files, in the order of their names. That includes its series, unless
 * `only_datasets` is set. A file that another input lists is left out, since it is converted with
 * that index. */
int vtkp_gather_inputs(vtkp_context *context, const char *const *operands, int64_t count,
                       bool only_datasets, struct vtkp_inputs *inputs);
void vtkp_free_inputs(struct vtkp_inputs *inputs);

VTKP_INLINE int64_t vtkp_input_total(const struct vtkp_inputs *inputs)
{
    return (int64_t)(inputs->paths.size / sizeof(char *));
}

VTKP_INLINE const char **vtkp_input_paths(const struct vtkp_inputs *inputs)
{
    return (const char **)(void *)inputs->paths.bytes;
}

#endif
