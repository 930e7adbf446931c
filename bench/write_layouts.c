/* What gathering, converting, encoding and many small arrays cost. */
#include <stdio.h>
#include <stdlib.h>

#include "orders.h"
#include "write_case.h"

enum { GHOSTS = 2, SMALL_ARRAYS = 1000, SMALL_ARRAY_BYTES = 64 * 1024 };

static float *pad_with_ghosts(const float *values, int64_t side)
{
    int64_t padded = side + (int64_t)2 * GHOSTS;
    float *box = allocate(sizeof *box * (size_t)(padded * padded * padded));
    for (int64_t row = 0; row < side * side; row++)
        memcpy(box + ((row / side + GHOSTS) * padded + row % side + GHOSTS) * padded + GHOSTS,
               values + row * side, sizeof *box * (size_t)side);
    return box;
}

/* Every case stores the same values, so speeds compare per stored byte. */
void compare_layouts(const struct sample *cube)
{
    const float *values = (const float *)(void *)cube->bytes;
    int64_t side = options.size, count = side * side * side, tuples = count / 3;
    float *box = pad_with_ghosts(values, side), *apart = allocate((size_t)cube->size);
    double *wide = allocate(2 * (size_t)cube->size);
    for (int64_t i = 0; i < count; i++)
        wide[i] = (double)values[i];
    for (int64_t i = 0; i < 3 * tuples; i++)
        apart[i % 3 * tuples + i / 3] = values[i];
    const void *components[] = { apart, apart + tuples, apart + 2 * tuples };

    const struct {
        const char *name, *options;
        vtkp_array array;
        int64_t side;
    } layouts[] = {
        { "packed", "", view_of(cube), side },
        { "interior of a padded box", "",
          vtkp_interior(VTKP_FLOAT32, box, side, side, side, GHOSTS), side },
        { "three separate components", "", vtkp_separate(VTKP_FLOAT32, components, tuples, 3), 0 },
        { "Float64 stored as Float32", "store=f32", vtkp_packed(VTKP_FLOAT64, wide, count, 1),
          side },
        { "packed as appended base64", "encoding=base64", view_of(cube), side },
    };
    struct write_case writes[VTKP_COUNT_OF(layouts)];
    for (size_t i = 0; i < VTKP_COUNT_OF(layouts); i++)
        writes[i] = (struct write_case){ new_context("%s", layouts[i].options),
                                         .dataset = image_of(&layouts[i].array, layouts[i].side) };
    race_writes(writes, VTKP_COUNT_OF(writes), QUICK_RUNS);
    begin_table("layouts", "the same values from other layouts, and in base64",
                "layout,ms,speed against packed");
    for (size_t i = 0; i < VTKP_COUNT_OF(layouts); i++) {
        print_row("%s,%.1f,%.2f", layouts[i].name, 1e3 * writes[i].seconds,
                  writes[0].seconds / writes[i].seconds);
        vtkp_dataset_destroy((vtkp_dataset *)writes[i].dataset);
    }
    free(box);
    free(apart);
    free(wide);
    write_usual_orders(cube);
}

void compare_many_arrays(const struct sample *cube)
{
    (void)cube;
    const int64_t each = SMALL_ARRAY_BYTES / sizeof(float);
    struct sample all = random_sample(SMALL_ARRAYS * each);
    vtkp_array array = view_of(&all);
    vtkp_dataset *one = image_of(&array, 0);
    array.extent[0] = each;
    vtkp_dataset *many = image_of(&array, 0);
    for (int i = 1; i < SMALL_ARRAYS; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "values %d", i);
        array.data = all.bytes + (ptrdiff_t)i * SMALL_ARRAY_BYTES;
        vtkp_add_point_array(many, name, &array);
    }
    struct write_case writes[] = { { new_context("%s", ""), .dataset = one },
                                   { new_context("%s", ""), .dataset = many } };
    race_writes(writes, 2, QUICK_RUNS);
    begin_table("arrays", "many small arrays beside one of their total size",
                "arrays,ms,speed against one");
    print_row("one,%.1f,1.00", 1e3 * writes[0].seconds);
    print_row("%d of 64 KiB,%.1f,%.2f", SMALL_ARRAYS, 1e3 * writes[1].seconds,
              writes[0].seconds / writes[1].seconds);
    vtkp_dataset_destroy(one);
    vtkp_dataset_destroy(many);
    free(all.bytes);
}

void measure_memory(const struct sample *cube)
{
    (void)cube;
    struct sample large = random_sample((int64_t)1 << 29);
    const vtkp_array array = view_of(&large);
    struct write_case write = { new_context("%s", ""), .dataset = image_of(&array, 0) };
    double before = peak_mib();
    race_writes(&write, 1, 1);
    begin_table("memory", "resident memory beyond the array", "array,ms,extra MiB");
    print_row("2 GiB,%.0f,%.1f", 1e3 * write.seconds, peak_mib() - before);
    vtkp_dataset_destroy((vtkp_dataset *)write.dataset);
    free(large.bytes);
}
