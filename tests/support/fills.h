/* Computed and padded views that stand for packed arrays, and datasets that are made of them. */
#ifndef VTKP_TESTS_FILLS_H
#define VTKP_TESTS_FILLS_H

#include <math.h>
#include <pthread.h>

#include "array/type.h"
#include "harness.h"

enum form { PLAIN = 0, COMPUTED = 1, WIDENED = 2, FORMS = 4 };

enum { FILL_RESULT = 42 };

/* What all callbacks of a test program share. */
static struct {
    _Atomic int64_t calls, foreign_calls; /* The latter come from another thread than `caller`. */
    pthread_t caller;
    /* The call with this number fails, and no other. Or it gives other values. */
    int64_t odd_call;
    bool lies;
    _Atomic bool is_forbidden;
} fills;

static inline void reset_fills(int64_t odd_call)
{
    fills.calls = fills.foreign_calls = 0;
    fills.caller = pthread_self();
    fills.odd_call = odd_call;
    fills.is_forbidden = false;
}

/* An integer grows by 1, which may well leave it valid. A float becomes what ascii cannot hold. */
static inline void falsify(int type, uint8_t *value)
{
    if (type == VTKP_FLOAT32)
        memcpy(value, &(float){ -INFINITY }, sizeof(float));
    else if (type == VTKP_FLOAT64)
        memcpy(value, &(double){ -(double)INFINITY }, sizeof(double));
    else
        vtkp_store_integer(value, vtkp_type_size(type),
                           (uint64_t)vtkp_load_integer(type, value) + 1);
}

/* `user` is a view of one row. It aborts if the library breaks its side of the contract. */
static inline int fill_from_row(void *user, int64_t first, int64_t tuples, void *values)
{
    const vtkp_array *row = user;
    const int64_t size = vtkp_type_size(row->type), tuple = size * row->components;
    if (fills.is_forbidden || first < 0 || tuples < 1 || first + tuples > row->extent[0] ||
        tuples * tuple > 1 << 20 || (uintptr_t)values % (uintptr_t)size != 0)
        abort();
    fills.foreign_calls += !pthread_equal(pthread_self(), fills.caller);
    const bool is_odd = ++fills.calls == fills.odd_call;
    if (is_odd && !fills.lies)
        return FILL_RESULT;
    for (int64_t i = 0; i < tuples; i++)
        memcpy((uint8_t *)values + i * tuple,
               (const uint8_t *)row->data + (first + i) * row->stride[0], (size_t)tuple);
    if (is_odd)
        falsify(row->type, (uint8_t *)values + tuples / 2 * tuple);
    return 0;
}

/* Stands for a packed array whose last `zeros` components are 0. */
static inline vtkp_array in_form(int form, vtkp_array packed, int zeros)
{
    vtkp_array view = packed;
    view.components -= form & WIDENED ? zeros : 0;
    if (form & COMPUTED) {
        vtkp_array *row = memcpy(test_memory(sizeof view), &view, sizeof view);
        row->extent[0] *= row->extent[1] * row->extent[2];
        view = vtkp_computed(view.type, fill_from_row, row, 0, view.components);
        memcpy(view.extent, packed.extent, sizeof view.extent);
    }
    return vtkp_padded(&view, packed.components);
}

/* Floats lie well away from 0, so that the padding widens their range. */
static inline vtkp_array field_in_form(int form, int type, int64_t tuples, int components,
                                       int zeros)
{
    const int size = vtkp_type_size(type);
    uint8_t *values = test_memory((size_t)(tuples * components * size));
    uint64_t seed = (uint64_t)(tuples + type);
    for (int64_t i = 0; i < tuples * components; i++) {
        const double real = 100 + (double)(i % 977) / 50 + (double)random_below(&seed, 1000) / 3000;
        if (i % components >= components - zeros)
            continue;
        if (type == VTKP_FLOAT32)
            memcpy(values + i * size, &(float){ (float)real }, sizeof(float));
        else if (type == VTKP_FLOAT64)
            memcpy(values + i * size, &real, sizeof real);
        else
            vtkp_store_integer(values + i * size, size, (uint64_t)real);
    }
    return in_form(form, vtkp_packed(type, values, tuples, components), zeros);
}

/* Lagrange curves, tetrahedra and polyhedra take turns. Ids and offsets count from 1. */
static inline void set_cells_in_form(vtkp_dataset *mesh, int form, int64_t count)
{
    enum { NODES = 4, FACE_VALUES = 1 + 4 * 4 };
    static const uint8_t turns[] = { VTKP_LAGRANGE_CURVE, VTKP_TETRA, VTKP_POLYHEDRON };
    const size_t cells = (size_t)count;
    uint8_t *types = test_memory(cells);
    int32_t *ids = test_memory(cells * NODES * sizeof *ids);
    int32_t *faces = test_memory(cells * FACE_VALUES * sizeof *faces);
    int64_t *starts = test_memory((cells + 1) * sizeof *starts), face_values = 0;
    float *degrees = test_memory(cells * 3 * sizeof *degrees);
    starts[0] = 1;
    for (int64_t cell = 0; cell < count; cell++) {
        int32_t *nodes = ids + cell * NODES;
        for (int node = 0; node < NODES; node++)
            nodes[node] = (int32_t)(1 + (cell + node) % count);
        starts[cell + 1] = starts[cell] + NODES;
        types[cell] = turns[cell % 3];
        degrees[3 * cell] = NODES - 1;
        for (int at = 0; types[cell] == VTKP_POLYHEDRON && at < FACE_VALUES; at++)
            faces[face_values++] = at == 0 ? 4 : at % 4 == 1 ? 3 : nodes[(at + at / 5) % NODES];
    }
    vtkp_set_cells(mesh, VIEW(in_form(form, vtkp_packed(VTKP_UINT8, types, count, 1), 0)),
                   VIEW(in_form(form, vtkp_packed(VTKP_INT32, ids, count, NODES), 0)),
                   VIEW(in_form(form, vtkp_packed(VTKP_INT64, starts, count + 1, 1), 0)), 1);
    vtkp_set_faces(mesh, VIEW(in_form(form, vtkp_packed(VTKP_INT32, faces, face_values, 1), 0)));
    vtkp_add_cell_array(mesh, "degrees",
                        VIEW(in_form(form, vtkp_packed(VTKP_FLOAT32, degrees, count, 3), 2)));
    vtkp_set_role(mesh, VTKP_CELL_DATA, "degrees", VTKP_ROLE_HIGHER_ORDER_DEGREES);
}

static inline vtkp_dataset *with_arrays_in_form(vtkp_dataset *dataset, int form, int64_t points,
                                                int64_t cells)
{
    vtkp_add_point_array(dataset, "velocity",
                         VIEW(field_in_form(form, VTKP_FLOAT64, points, 3, 1)));
    vtkp_set_role(dataset, VTKP_POINT_DATA, "velocity", VTKP_ROLE_VECTORS);
    vtkp_set_component_name(dataset, VTKP_POINT_DATA, "velocity", 2, "up");
    vtkp_add_cell_array(dataset, "density", VIEW(field_in_form(form, VTKP_FLOAT32, cells, 1, 0)));
    vtkp_add_field_array(dataset, "table", VIEW(field_in_form(form, VTKP_INT16, 7, 5, 3)));
    vtkp_add_field_array(dataset, "nothing", VIEW(field_in_form(form, VTKP_INT64, 0, 2, 1)));
    return dataset;
}

/* Every array of these two is in the form. The caller destroys them. No call is checked, since a
 * dataset keeps its first failure and the write reports it. */
static inline vtkp_dataset *mesh_in_form(vtkp_context *maker, int form, int64_t points)
{
    vtkp_dataset *mesh = NULL;
    vtkp_unstructured_create(maker, VIEW(field_in_form(form, VTKP_FLOAT32, points, 3, 1)), &mesh);
    set_cells_in_form(mesh, form, points);
    return with_arrays_in_form(mesh, form, points, points);
}

static inline vtkp_dataset *grid_in_form(vtkp_context *maker, int form, const int64_t dims[3])
{
    vtkp_array axes[3];
    int64_t cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        axes[axis] = field_in_form(form, VTKP_FLOAT64, dims[axis], 1, 0);
        cells *= VTKP_MAX(dims[axis] - 1, 1);
    }
    vtkp_dataset *grid = NULL;
    vtkp_rectilinear_create(maker, &axes[0], &axes[1], &axes[2], &grid);
    return with_arrays_in_form(grid, form, dims[0] * dims[1] * dims[2], cells);
}

#endif
