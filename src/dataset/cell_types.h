/* How many nodes each type of cell may have. */
#ifndef VTKP_DATASET_CELL_TYPES_H
#define VTKP_DATASET_CELL_TYPES_H

#include "base/error.h"

enum { VTKP_CELL_TYPE_END = VTKP_BEZIER_WEDGE + 1 };

enum vtkp_node_rule {
    VTKP_NO_SUCH_CELL,
    VTKP_EXACTLY,
    VTKP_AT_LEAST,
    VTKP_PAIRS,
    /* The count follows from the degree. */
    VTKP_AS_TRIANGLE,
    VTKP_AS_TETRAHEDRON,
    /* Likewise, and each axis may have a degree of its own. */
    VTKP_AS_QUADRILATERAL,
    VTKP_AS_HEXAHEDRON,
    VTKP_AS_WEDGE,
};

struct vtkp_cell_info {
    uint8_t rule, least_nodes;
    const char *name;
};

extern const struct vtkp_cell_info vtkp_cell_types[VTKP_CELL_TYPE_END];

VTKP_INLINE bool vtkp_is_cell_type(int64_t type)
{
    return type >= 0 && type < VTKP_CELL_TYPE_END &&
           vtkp_cell_types[type].rule != VTKP_NO_SUCH_CELL;
}

/* `degrees` is NULL if all axes have the same. */
bool vtkp_nodes_fit(int type, int64_t nodes, const int64_t degrees[3]);

/* Fails with the rule that `nodes` breaks. */
int vtkp_refuse_nodes(int type, int64_t nodes, const int64_t degrees[3], struct vtkp_error *error);

#endif
