/* A finite-element mesh of hexahedra with nodal and element results. It writes beam.vtu. */
#include <stdio.h>
#include <vtkpress/vtkpress.h>

enum { NX = 40, NY = 4, NZ = 4 };
enum { NODES = (NX + 1) * (NY + 1) * (NZ + 1), ELEMENTS = NX * NY * NZ };

static double x[NODES], y[NODES], z[NODES], displacement[NODES][3], stress[ELEMENTS][6];
static int32_t elements[ELEMENTS][8];

/* The textbook solution for a cantilever with a load at its tip. */
static void solve(void)
{
    const double load = 1e-4;
    for (int node = 0; node < NODES; node++) {
        int i = node % (NX + 1), j = node / (NX + 1) % (NY + 1), k = node / (NX + 1) / (NY + 1);
        x[node] = i;
        y[node] = j - NY / 2.0;
        z[node] = k - NZ / 2.0;
        displacement[node][0] = load * z[node] * 3 * i * (2 * NX - i);
        displacement[node][2] = -load * i * i * (3 * NX - i);
    }
    for (int e = 0; e < ELEMENTS; e++) {
        const int row = NX + 1, layer = row * (NY + 1);
        const int corners[4] = { 0, 1, row + 1,
                                 row }; /* VTK's order: around the bottom, then the top */
        int first = e % NX + e / NX % NY * row + e / NX / NY * layer;
        for (int c = 0; c < 8; c++)
            elements[e][c] = 1 + first + corners[c % 4] + c / 4 * layer; /* from 1, as in Fortran */
        stress[e][0] = 6 * load * (NX - x[first] - 0.5) * (z[first] + 0.5);
    }
}

int main(void)
{
    solve();
    const void *coordinates[] = { x, y, z };
    vtkp_array points = vtkp_separate(VTKP_FLOAT64, coordinates, NODES, 3);
    vtkp_array connectivity = vtkp_packed(VTKP_INT32, elements, ELEMENTS, 8);
    vtkp_array nodal = vtkp_packed(VTKP_FLOAT64, displacement, NODES, 3);
    vtkp_array elemental = vtkp_packed(VTKP_FLOAT64, stress, ELEMENTS, 6);

    vtkp_context *context;
    vtkp_dataset *mesh;
    vtkp_context_create(&context);
    vtkp_unstructured_create(context, &points, &mesh);
    vtkp_set_cells_of_type(mesh, VTKP_HEXAHEDRON, &connectivity, NULL, /* first id */ 1);
    vtkp_add_point_array(mesh, "displacement", &nodal);
    vtkp_set_role(mesh, VTKP_POINT_DATA, "displacement", VTKP_ROLE_VECTORS);
    vtkp_add_cell_array(mesh, "stress", &elemental);
    vtkp_set_role(mesh, VTKP_CELL_DATA, "stress", VTKP_ROLE_TENSORS);
    const char *const names[] = { "xx", "yy", "zz", "xy", "yz", "xz" };
    for (int c = 0; c < 6; c++)
        vtkp_set_component_name(mesh, VTKP_CELL_DATA, "stress", c, names[c]);

    int status = vtkp_write(context, mesh, "beam.vtu");
    if (status != VTKP_OK)
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_dataset_destroy(mesh);
    vtkp_context_destroy(context);
    return status != VTKP_OK;
}
