#include "orders.h"

#include <stdio.h>
#include <stdlib.h>

#include "array/view.h"
#include "write_case.h"

enum { RUNS = 7 };

struct order {
    const char *axes; /* The slowest comes first, as in C. A capital letter runs backwards. */
    int type, components;
    int64_t dims[3]; /* They are for a cube of 256, and scale with it. */
    const char *options;
};

static const struct order usual_orders[] = {
    { "xyzc", VTKP_FLOAT32, 1, { 256, 256, 256 }, "" },
    { "xyzc", VTKP_FLOAT32, 1, { 250, 250, 250 }, "" },
    { "xyzc", VTKP_FLOAT32, 1, { 256, 256, 256 }, "codec=none" },
};

static const struct order other_orders[] = {
    { "yxzc", VTKP_FLOAT32, 1, { 256, 256, 256 }, "" },
    { "xzyc", VTKP_FLOAT32, 1, { 256, 256, 256 }, "" },
    { "zxyc", VTKP_FLOAT32, 1, { 256, 256, 256 }, "" },
    { "yzxc", VTKP_FLOAT32, 1, { 256, 256, 256 }, "" },
    { "XYZc", VTKP_FLOAT32, 1, { 256, 256, 256 }, "" },
    { "xyzc", VTKP_FLOAT32, 3, { 180, 180, 180 }, "" },
    { "cxyz", VTKP_FLOAT32, 3, { 180, 180, 180 }, "" },
    { "czyx", VTKP_FLOAT32, 3, { 180, 180, 180 }, "" },
    { "xyzc", VTKP_UINT8, 1, { 400, 400, 400 }, "" },
    { "xyzc", VTKP_INT16, 1, { 320, 320, 320 }, "" },
    { "xyzc", VTKP_FLOAT64, 1, { 200, 200, 200 }, "" },
    { "xyzc", VTKP_FLOAT64, 1, { 200, 200, 200 }, "store=f32" },
    { "xyzc", VTKP_FLOAT32, 1, { 256, 256, 256 }, "rel-error=1e-3" },
    { "xyzc", VTKP_FLOAT32, 1, { 4096, 4096, 1 }, "" },
    { "xyzc", VTKP_FLOAT32, 1, { 2048, 2048, 16 }, "" },
};

struct pair {
    char name[96];
    int64_t size;
    vtkp_array arrays[2]; /* The packed one comes first. */
    uint8_t *memory[2];
};

static vtkp_array laid_out(const struct order *order, const char *axes, uint8_t *memory)
{
    vtkp_array array = vtkp_packed(order->type, memory, 1, order->components);
    int64_t stride = vtkp_type_size(order->type);
    for (int i = 3; i >= 0; i--) {
        const bool is_backwards = axes[i] < 'a';
        const int axis = axes[i] - (is_backwards ? 'X' : 'x');
        if (axes[i] == 'c') {
            array.component_stride = stride;
            stride *= order->components;
            continue;
        }
        const int64_t length = array.extent[axis] =
            order->dims[axis] == 1 ? 1 : vtkp_divide_up(order->dims[axis] * options.size, 256);
        array.stride[axis] = is_backwards ? -stride : stride;
        memory += is_backwards ? (length - 1) * stride : 0;
        stride *= length;
    }
    array.data = memory;
    return array;
}

static struct pair make_pair(const struct order *order, const struct sample *cube)
{
    const int64_t size = vtkp_type_size(order->type);
    const vtkp_array shape = laid_out(order, "zyxc", cube->bytes);
    struct pair pair = { .size = shape.stride[2] * shape.extent[2] };
    for (int i = 0; i < 2; i++) {
        pair.memory[i] = allocate((size_t)pair.size);
        pair.arrays[i] = laid_out(order, i ? order->axes : "zyxc", pair.memory[i]);
    }
    const struct vtkp_view view = { pair.arrays[1], pair.size / shape.stride[0], false, NULL };
    for (int64_t i = 0; i < pair.size / size; i++) {
        uint8_t *value = pair.memory[0] + i * size;
        if (order->type == VTKP_FLOAT64)
            *(double *)(void *)value = vtkp_load_real(cube->type, cube->bytes + 4 * i % cube->size);
        else
            memcpy(value, cube->bytes + i * size % cube->size, (size_t)size);
        memcpy((uint8_t *)vtkp_view_address(&view, i), value, (size_t)size);
    }
    (void)snprintf(pair.name, sizeof pair.name, "%s %dx%dx%dx%d %s%s%s", order->axes,
                   (int)shape.extent[0], (int)shape.extent[1], (int)shape.extent[2],
                   order->components, vtkp_type_name(order->type), *order->options ? " " : "",
                   order->options);
    return pair;
}

static vtkp_dataset *grid_of(vtkp_context *context, const vtkp_array *array)
{
    vtkp_dataset *image;
    check(context, vtkp_image_create(context, array->extent, NULL, NULL, &image));
    vtkp_add_point_array(image, "values", array);
    return image;
}

static void race_writing(const struct order *order, const struct pair *pair, double seconds[2])
{
    vtkp_context *context = new_context("%s", order->options);
    struct write_case writes[2];
    void *files[2];
    int64_t sizes[2];
    for (int i = 0; i < 2; i++) {
        writes[i] = (struct write_case){ new_context("%s", order->options),
                                         .dataset = grid_of(context, &pair->arrays[i]) };
        check(context, vtkp_write_memory(context, writes[i].dataset, &files[i], &sizes[i]));
    }
    if (sizes[0] != sizes[1] || memcmp(files[0], files[1], (size_t)sizes[0]) != 0)
        die("%s: the files differ", pair->name);
    race_writes(writes, 2, RUNS);
    for (int i = 0; i < 2; i++) {
        seconds[i] = writes[i].seconds;
        vtkp_free(context, files[i]);
        vtkp_dataset_destroy((vtkp_dataset *)writes[i].dataset);
    }
    vtkp_context_destroy(context);
}

struct reading {
    vtkp_context *context;
    const char *path;
    const vtkp_array *destination;
};

static void run_read(void *state)
{
    const struct reading *read = state;
    vtkp_reader *reader;
    check(read->context, vtkp_reader_open(read->context, read->path, &reader));
    check(read->context, vtkp_read_array(reader, 0, read->destination));
    vtkp_reader_close(reader);
}

static void race_reading(const struct order *order, const struct pair *pair, double seconds[2])
{
    vtkp_context *context = new_context("%s", order->options);
    vtkp_dataset *image = grid_of(context, &pair->arrays[0]);
    char path[4096];
    name_file(path, 0);
    check(context, vtkp_write(context, image, path));
    memset(pair->memory[1], 0, (size_t)pair->size);
    struct reading reads[] = { { context, path, &pair->arrays[0] },
                               { context, path, &pair->arrays[1] } };
    struct contender runs[] = { { run_read, NULL, &reads[0], 0 },
                                { run_read, NULL, &reads[1], 0 } };
    race(runs, 2, RUNS);
    const int64_t size = vtkp_type_size(order->type);
    const struct vtkp_view view = { pair->arrays[1], 0, false, NULL };
    for (int64_t i = 0; i < pair->size / size; i++)
        if (memcmp(vtkp_view_address(&view, i), pair->memory[0] + i * size, (size_t)size) != 0)
            die("%s: the values differ", pair->name);
    for (int i = 0; i < 2; i++)
        seconds[i] = runs[i].seconds;
    remove_file(path);
    vtkp_dataset_destroy(image);
    vtkp_context_destroy(context);
}

static void compare_orders(const char *table, const struct order *orders, size_t count,
                           const struct sample *cube, bool reads)
{
    begin_table(table, "axes in memory, the slowest first; capitals run backwards",
                "array,packed ms,ms,time against packed");
    for (size_t i = 0; i < count; i++) {
        const struct pair pair = make_pair(&orders[i], cube);
        double seconds[2];
        (reads ? race_reading : race_writing)(&orders[i], &pair, seconds);
        print_row("%s,%.1f,%.1f,%.2f", pair.name, 1e3 * seconds[0], 1e3 * seconds[1],
                  seconds[1] / seconds[0]);
        free(pair.memory[0]);
        free(pair.memory[1]);
    }
}

void write_usual_orders(const struct sample *cube)
{
    compare_orders("numpy", usual_orders, VTKP_COUNT_OF(usual_orders), cube, false);
}

void write_other_orders(const struct sample *cube)
{
    compare_orders("orders", other_orders, VTKP_COUNT_OF(other_orders), cube, false);
}

void read_usual_orders(const struct sample *cube)
{
    compare_orders("numpy", usual_orders, VTKP_COUNT_OF(usual_orders), cube, true);
}

void read_other_orders(const struct sample *cube)
{
    compare_orders("orders", other_orders, VTKP_COUNT_OF(other_orders), cube, true);
}
