/* The description of one solver rank's part of a step. Its records have no padding.
 *
 *   step
 *   for each node:   node, its name, the spacings of its levels
 *   for each leaf:   leaf, the name of its kind, and
 *     for each array:  array, its name, the sizes of its blocks, the names of its components
 *
 * A name ends in a NUL, and is empty if there is none. The sizes are of type size_t, and are there
 * only if compressed blocks travel with this step. */
#ifndef VTKP_MPI_STREAM_RECORDS_H
#define VTKP_MPI_STREAM_RECORDS_H

#include "dataset/dataset.h"

struct vtkp_step_record {
    int64_t nodes, leaves;
    int64_t codec, level, effort; /* They are the solver's options. */
};

enum vtkp_node_sort { VTKP_PLAIN_NODE, VTKP_PIECES_NODE, VTKP_MULTIBLOCK_NODE, VTKP_AMR_NODE };

struct vtkp_node_record {
    int64_t sort, parent, levels;
    double origin[3];
};

/* Ids count from 0, and offsets have no leading one. */
struct vtkp_cells_record {
    int64_t type, count, nodes, is_one_per_point, has_offsets, allows_short_cells;
};

struct vtkp_leaf_record {
    int64_t node, level, arrays;
    int64_t first[3], dims[3], ghost_layers, has_direction;
    double origin[3], spacing[3], direction[9];
    struct vtkp_cells_record cells[VTKP_MOST_CELL_LISTS];
};

/* The options that an array can have. */
#define VTKP_ARRAY_OPTIONS                                                                         \
    {                                                                                              \
        VTKP_OPT_STORE, VTKP_OPT_STATIC, VTKP_OPT_ABS_ERROR, VTKP_OPT_REL_ERROR,                   \
            VTKP_OPT_KEEP_BITS, VTKP_OPT_FILL_VALUE, VTKP_OPT_PREDICT                              \
    }
enum { VTKP_ARRAY_OPTION_COUNT = sizeof((const int[])VTKP_ARRAY_OPTIONS) / sizeof(int) };

/* What the bytes of an array mean. */
struct vtkp_values_record {
    int64_t type; /* It is 0 for a part of the cells that the writers generate. */
    int64_t tuples, components, width;
    int64_t start, extent[3], stride[3], component_stride; /* They are a view of the bytes. */
    int64_t block_size;                                    /* It is 0 unless they are compressed. */
    int64_t loss_mode; /* These three tell how the values have been rounded. */
    double loss_bound, loss_max_error;
};

struct vtkp_array_record {
    int64_t place, is_text, strings, roles, has_component_names, is_static;
    int64_t has_option[VTKP_ARRAY_OPTION_COUNT], options[VTKP_ARRAY_OPTION_COUNT];
    struct vtkp_values_record values;
    int64_t earlier; /* It is -1, or the number of the same array in the step before. */
    int64_t plain_blocks;
};

VTKP_INLINE int64_t vtkp_size_of_values(const struct vtkp_values_record *values)
{
    return values->type ? values->tuples * values->components * vtkp_type_size((int)values->type)
                        : 0;
}

#endif
