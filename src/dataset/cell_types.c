#include "dataset/cell_types.h"

/* Keeps the products below within 64 bits; no real cell comes near it. */
enum { HIGHEST_DEGREE = 1 << 20 };

const struct vtkp_cell_info vtkp_cell_types[VTKP_CELL_TYPE_END] = {
    [VTKP_EMPTY_CELL] = { VTKP_EXACTLY, 0, "empty cell" },
    [VTKP_VERTEX] = { VTKP_EXACTLY, 1, "vertex" },
    [VTKP_POLY_VERTEX] = { VTKP_AT_LEAST, 1, "poly vertex" },
    [VTKP_LINE] = { VTKP_EXACTLY, 2, "line" },
    [VTKP_POLY_LINE] = { VTKP_AT_LEAST, 2, "poly line" },
    [VTKP_TRIANGLE] = { VTKP_EXACTLY, 3, "triangle" },
    [VTKP_TRIANGLE_STRIP] = { VTKP_AT_LEAST, 3, "triangle strip" },
    [VTKP_POLYGON] = { VTKP_AT_LEAST, 3, "polygon" },
    [VTKP_PIXEL] = { VTKP_EXACTLY, 4, "pixel" },
    [VTKP_QUAD] = { VTKP_EXACTLY, 4, "quad" },
    [VTKP_TETRA] = { VTKP_EXACTLY, 4, "tetra" },
    [VTKP_VOXEL] = { VTKP_EXACTLY, 8, "voxel" },
    [VTKP_HEXAHEDRON] = { VTKP_EXACTLY, 8, "hexahedron" },
    [VTKP_WEDGE] = { VTKP_EXACTLY, 6, "wedge" },
    [VTKP_PYRAMID] = { VTKP_EXACTLY, 5, "pyramid" },
    [VTKP_PENTAGONAL_PRISM] = { VTKP_EXACTLY, 10, "pentagonal prism" },
    [VTKP_HEXAGONAL_PRISM] = { VTKP_EXACTLY, 12, "hexagonal prism" },
    [VTKP_QUADRATIC_EDGE] = { VTKP_EXACTLY, 3, "quadratic edge" },
    [VTKP_QUADRATIC_TRIANGLE] = { VTKP_EXACTLY, 6, "quadratic triangle" },
    [VTKP_QUADRATIC_QUAD] = { VTKP_EXACTLY, 8, "quadratic quad" },
    [VTKP_QUADRATIC_TETRA] = { VTKP_EXACTLY, 10, "quadratic tetra" },
    [VTKP_QUADRATIC_HEXAHEDRON] = { VTKP_EXACTLY, 20, "quadratic hexahedron" },
    [VTKP_QUADRATIC_WEDGE] = { VTKP_EXACTLY, 15, "quadratic wedge" },
    [VTKP_QUADRATIC_PYRAMID] = { VTKP_EXACTLY, 13, "quadratic pyramid" },
    [VTKP_BIQUADRATIC_QUAD] = { VTKP_EXACTLY, 9, "biquadratic quad" },
    [VTKP_TRIQUADRATIC_HEXAHEDRON] = { VTKP_EXACTLY, 27, "triquadratic hexahedron" },
    [VTKP_QUADRATIC_LINEAR_QUAD] = { VTKP_EXACTLY, 6, "quadratic linear quad" },
    [VTKP_QUADRATIC_LINEAR_WEDGE] = { VTKP_EXACTLY, 12, "quadratic linear wedge" },
    [VTKP_BIQUADRATIC_QUADRATIC_WEDGE] = { VTKP_EXACTLY, 18, "biquadratic quadratic wedge" },
    [VTKP_BIQUADRATIC_QUADRATIC_HEXAHEDRON] = { VTKP_EXACTLY, 24,
                                                "biquadratic quadratic hexahedron" },
    [VTKP_BIQUADRATIC_TRIANGLE] = { VTKP_EXACTLY, 7, "biquadratic triangle" },
    [VTKP_CUBIC_LINE] = { VTKP_EXACTLY, 4, "cubic line" },
    [VTKP_QUADRATIC_POLYGON] = { VTKP_PAIRS, 6, "quadratic polygon" },
    [VTKP_TRIQUADRATIC_PYRAMID] = { VTKP_EXACTLY, 19, "triquadratic pyramid" },
    [VTKP_CONVEX_POINT_SET] = { VTKP_AT_LEAST, 4, "convex point set" },
    [VTKP_POLYHEDRON] = { VTKP_AT_LEAST, 4, "polyhedron" },
    [VTKP_LAGRANGE_CURVE] = { VTKP_AT_LEAST, 2, "Lagrange curve" },
    [VTKP_LAGRANGE_TRIANGLE] = { VTKP_AS_TRIANGLE, 3, "Lagrange triangle" },
    [VTKP_LAGRANGE_QUADRILATERAL] = { VTKP_AS_QUADRILATERAL, 4, "Lagrange quadrilateral" },
    [VTKP_LAGRANGE_TETRAHEDRON] = { VTKP_AS_TETRAHEDRON, 4, "Lagrange tetrahedron" },
    [VTKP_LAGRANGE_HEXAHEDRON] = { VTKP_AS_HEXAHEDRON, 8, "Lagrange hexahedron" },
    [VTKP_LAGRANGE_WEDGE] = { VTKP_AS_WEDGE, 6, "Lagrange wedge" },
    [VTKP_BEZIER_CURVE] = { VTKP_AT_LEAST, 2, "Bezier curve" },
    [VTKP_BEZIER_TRIANGLE] = { VTKP_AS_TRIANGLE, 3, "Bezier triangle" },
    [VTKP_BEZIER_QUADRILATERAL] = { VTKP_AS_QUADRILATERAL, 4, "Bezier quadrilateral" },
    [VTKP_BEZIER_TETRAHEDRON] = { VTKP_AS_TETRAHEDRON, 4, "Bezier tetrahedron" },
    [VTKP_BEZIER_HEXAHEDRON] = { VTKP_AS_HEXAHEDRON, 8, "Bezier hexahedron" },
    [VTKP_BEZIER_WEDGE] = { VTKP_AS_WEDGE, 6, "Bezier wedge" },
};

static int64_t nodes_for_degrees(int rule, int64_t p, int64_t q, int64_t r)
{
    switch (rule) {
    case VTKP_AS_TRIANGLE:
        return (p + 1) * (p + 2) / 2;
    case VTKP_AS_TETRAHEDRON:
        return (p + 1) * (p + 2) * (p + 3) / 6;
    case VTKP_AS_QUADRILATERAL:
        return (p + 1) * (q + 1);
    case VTKP_AS_HEXAHEDRON:
        return (p + 1) * (q + 1) * (r + 1);
    default:
        return (p + 1) * (p + 2) / 2 * (r + 1);
    }
}

static bool fits_degrees(int rule, int64_t nodes, const int64_t degrees[3])
{
    int axes = rule == VTKP_AS_QUADRILATERAL ? 2 : 3;
    for (int axis = 0; axis < axes; axis++)
        if (degrees[axis] < 1 || degrees[axis] > HIGHEST_DEGREE)
            return false;
    return nodes == nodes_for_degrees(rule, degrees[0], degrees[1], degrees[2]);
}

/* VTK also knows three quadratic cells with nodes added at the centres. */
static bool is_complete_quadratic(int rule, int64_t nodes)
{
    return (rule == VTKP_AS_TRIANGLE && nodes == 7) ||
           (rule == VTKP_AS_TETRAHEDRON && nodes == 15) || (rule == VTKP_AS_WEDGE && nodes == 21);
}

bool vtkp_nodes_fit(int type, int64_t nodes, const int64_t degrees[3])
{
    const struct vtkp_cell_info *info = &vtkp_cell_types[type];
    if (info->rule == VTKP_EXACTLY)
        return nodes == info->least_nodes;
    if (info->rule == VTKP_AT_LEAST || info->rule == VTKP_PAIRS)
        return nodes >= info->least_nodes && (info->rule == VTKP_AT_LEAST || nodes % 2 == 0);
    if (is_complete_quadratic(info->rule, nodes))
        return true;
    if (degrees && info->rule >= VTKP_AS_QUADRILATERAL)
        return fits_degrees(info->rule, nodes, degrees);
    int64_t degree = 1;
    while (degree < HIGHEST_DEGREE && nodes_for_degrees(info->rule, degree, degree, degree) < nodes)
        degree++;
    return nodes_for_degrees(info->rule, degree, degree, degree) == nodes;
}

int vtkp_refuse_nodes(int type, int64_t nodes, const int64_t degrees[3], struct vtkp_error *error)
{
    const struct vtkp_cell_info *info = &vtkp_cell_types[type];
    if (info->rule <= VTKP_PAIRS) {
        static const char *const amounts[] = { "", "", "at least ", "an even number, at least " };
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "%" PRId64 " nodes, but type %d (%s) has %s%d",
                         nodes, type, info->name, amounts[info->rule], info->least_nodes);
    }
    bool has_axes = info->rule >= VTKP_AS_QUADRILATERAL;
    if (degrees && has_axes)
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "%" PRId64 " nodes do not fit type %d (%s) of degrees %" PRId64
                         ", %" PRId64 " and %" PRId64,
                         nodes, type, info->name, degrees[0], degrees[1], degrees[2]);
    return VTKP_FAIL(
        error, VTKP_ERROR_DATA, "%" PRId64 " nodes fit no degree of type %d (%s)%s", nodes, type,
        info->name,
        has_axes ? "; degrees that differ by axis need an active HigherOrderDegrees array" : "");
}
