/* Unstructured grids: what the check costs, what a static mesh saves, and one large file. */
#include <stdio.h>
#include <stdlib.h>

#include "write_case.h"

static vtkp_dataset *grid_of(const struct tet_mesh *mesh)
{
    const vtkp_array points = view_of(&mesh->points), types = view_of(&mesh->types);
    const vtkp_array connectivity = view_of(&mesh->connectivity), offsets = view_of(&mesh->offsets);
    vtkp_context *context = new_context("%s", "");
    vtkp_dataset *grid;
    check(context, vtkp_unstructured_create(context, &points, &grid));
    vtkp_set_cells(grid, &types, &connectivity, &offsets, 0);
    vtkp_context_destroy(context);
    return grid;
}

/* The same four arrays as field data, which nothing checks. */
static vtkp_dataset *unchecked_copy_of(const struct tet_mesh *mesh)
{
    const struct sample *samples[] = { &mesh->points, &mesh->connectivity, &mesh->offsets,
                                       &mesh->types };
    const vtkp_array nothing = vtkp_packed(VTKP_UINT8, NULL, 0, 1);
    vtkp_dataset *holder = image_of(&nothing, 0);
    for (size_t i = 0; i < 4; i++) {
        vtkp_array array = view_of(samples[i]);
        if (samples[i] == &mesh->connectivity) /* as in a file */
            array = vtkp_packed(array.type, array.data, array.extent[0] * array.components, 1);
        vtkp_add_field_array(holder, samples[i]->name, &array);
    }
    return holder;
}

void measure_mesh_costs(const struct sample *cube)
{
    (void)cube;
    struct tet_mesh mesh = make_tet_mesh(VTKP_MIN(options.size / 3 + 1, 300));
    vtkp_dataset *datasets[] = { unchecked_copy_of(&mesh), grid_of(&mesh), grid_of(&mesh) };
    static const char *const names[] = { "its arrays unchecked", "checked mesh", "static mesh" };
    vtkp_set_array_int(datasets[2], VTKP_GEOMETRY, NULL, VTKP_OPT_STATIC, 1);
    struct write_case writes[3];
    for (int i = 0; i < 3; i++)
        writes[i] = (struct write_case){ new_context("%s", ""), .dataset = datasets[i] };
    race_writes(writes, 3, QUICK_RUNS);
    begin_table("mesh", "a mesh of tetrahedra with offsets and types",
                "write,ms,against unchecked,file MiB");
    for (int i = 0; i < 3; i++) {
        print_row("%s,%.1f,%.3f,%.2f", names[i], 1e3 * writes[i].seconds,
                  writes[i].seconds / writes[0].seconds, writes[i].file_size / MIB);
        vtkp_dataset_destroy(datasets[i]);
    }
    free_tet_mesh(&mesh);
}

/* Each array is a copy of its own, so that none is read from the cache. They are field arrays,
 * because their lengths differ. */
void write_large_mesh(const struct sample *cube)
{
    (void)cube;
    struct sample *samples;
    int count = load_samples(&samples), arrays = 0;
    struct tet_mesh mesh = make_tet_mesh(32);
    vtkp_dataset *grid = grid_of(&mesh);
    struct sample all = { .bytes = allocate((size_t)1 << 30) };
    for (; all.size + samples[arrays % count].size <= 1 << 30; arrays++) {
        struct sample copy = samples[arrays % count];
        copy.bytes = memcpy(all.bytes + all.size, copy.bytes, (size_t)copy.size);
        all.size += vtkp_divide_up(copy.size, 8) * 8;
        char name[32];
        (void)snprintf(name, sizeof name, "array %d", arrays);
        const vtkp_array array = view_of(&copy);
        vtkp_add_field_array(grid, name, &array);
    }
    static const char *const names[] = { "plain write()", "fast", "fast on one thread" };
    struct write_case writes[] = { { .plain = &all },
                                   { new_context("%s", ""), .dataset = grid },
                                   { new_context("threads=1"), .dataset = grid } };
    race_writes(writes, 3, 5);
    begin_table("large", "a .vtu with 1 GiB of arrays", "writer,arrays,ms,against plain,file MiB");
    for (int i = 0; i < 3; i++)
        print_row("%s,%d,%.0f,%.2f,%.1f", names[i], arrays, 1e3 * writes[i].seconds,
                  writes[i].seconds / writes[0].seconds, writes[i].file_size / MIB);
    vtkp_dataset_destroy(grid);
    free(all.bytes);
    free_tet_mesh(&mesh);
    free_samples(samples, count);
}
