/* Prints the size and a hash of what `fast` and `delta` make of generated arrays, as blocks and as
 * whole files. On every platform that must be hashes.txt. It works in the current folder, and needs
 * no CMocka. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/vtkpress.h>

#include "base/bits.h"
#include "base/cpu.h"
#include "chunks.h"
#include "patterns.h"

enum { BLOCK = 300000, SIDE = 30, POINTS = SIDE * SIDE * SIDE, ROOM = 8 << 20 };

static vtkp_context *context;
static uint8_t out[ROOM];

static void check(bool is_right)
{
    if (is_right)
        return;
    (void)fprintf(stderr, "failed: %s\n", vtkp_message(context));
    exit(1);
}

static void print_hash(size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at++)
        hash = (hash ^ hash >> 29 ^ out[at]) * 0x9E3779B97F4A7C15U + 1;
    printf(": %zu %016" PRIx64 "\n", size, hash);
}

static void print_blocks(void)
{
    static const int types[] = { VTKP_UINT8, VTKP_INT16, VTKP_FLOAT32, VTKP_FLOAT64 };
    static uint8_t data[BLOCK];
    for (int pattern = 0; pattern < PATTERNS; pattern++)
        for (int width = 0; width < 4; width++) {
            int64_t size;
            fill_pattern(pattern, 1 << width, 1, data, BLOCK);
            check(vtkp_compress_block(context, types[width], 1 + pattern % 3, data, BLOCK, out,
                                      ROOM, &size) == VTKP_OK);
            printf("pattern %d of %d bits", pattern, 8 << width);
            print_hash((size_t)size);
        }
}

/* Each line covers many chunks, and the values that they decode to. */
static void print_chunks(void)
{
    enum { LINES = 8, CHUNKS = 25, MOST_TUPLES = 3000 };
    const int cpu = vtkp_cpu_resolve(VTKP_CPU_AUTO);
    for (int line = 0; line < LINES; line++) {
        size_t size = 0, encoded_size = 0;
        for (int i = 0; i < CHUNKS; i++) {
            struct vtkp_chunk chunk;
            struct chunk_bytes bytes[3] = { make_chunk((uint64_t)line * CHUNKS + (uint64_t)i,
                                                       MOST_TUPLES, &chunk) };
            bytes[1] = encode_chunk(cpu, &chunk, bytes[0].data);
            check(decode_chunk(cpu, bytes[1], vtkp_box_bytes(&chunk, chunk.padded), &bytes[2]) ==
                  VTKP_OK);
            encoded_size += bytes[1].size;
            for (int k = 0; k < 3; size += bytes[k++].size) {
                check(size + bytes[k].size < ROOM);
                memcpy(out + size, bytes[k].data, bytes[k].size);
                free(bytes[k].data);
            }
        }
        printf("delta chunks of %zu bytes", encoded_size);
        print_hash(size);
    }
}

static void print_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    check(file);
    size_t size = fread(out, 1, ROOM, file);
    check(size < ROOM && fclose(file) == 0 && remove(path) == 0);
    print_hash(size);
}

/* Floats come from integers by exact steps, so that every platform has the same. */
static vtkp_dataset *make_mesh(void)
{
    static double places[POINTS][3], pressure[SIDE + 2][SIDE + 2][SIDE + 2];
    static float speed[POINTS];
    static int16_t labels[POINTS];
    static int32_t ids[POINTS][4];
    uint64_t seed = 7;
    for (int i = 0; i < POINTS; i++) {
        int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
        memcpy(places[i], (const double[]){ x * 0.125, y * 0.25, z - 3 }, sizeof places[i]);
        pressure[z + 1][y + 1][x + 1] = (double)(((int64_t)x * y - z) * ((int64_t)1 << 40) +
                                                 (int64_t)(next_random(&seed) >> 26)) /
                                        (1 << 30);
        speed[i] = (float)random_below(&seed, 5000) / 64;
        labels[i] = (int16_t)(x / 7 - 300 * (z / 9));
        for (int node = 0; node < 4; node++)
            ids[i][node] = 1 + (i + node * node) % POINTS;
    }
    const vtkp_array arrays[] = { vtkp_packed(VTKP_FLOAT64, places, POINTS, 3),
                                  vtkp_packed(VTKP_INT32, ids, POINTS, 4),
                                  vtkp_interior(VTKP_FLOAT64, pressure, SIDE, SIDE, SIDE, 1),
                                  vtkp_packed(VTKP_FLOAT32, speed, POINTS, 1),
                                  vtkp_packed(VTKP_INT16, labels, POINTS, 1) };
    vtkp_dataset *mesh;
    vtkp_unstructured_create(context, &arrays[0], &mesh);
    vtkp_set_cells_of_type(mesh, VTKP_TETRA, &arrays[1], NULL, 1);
    vtkp_add_point_array(mesh, "pressure", &arrays[2]);
    vtkp_add_point_array(mesh, "speed", &arrays[3]);
    vtkp_add_cell_array(mesh, "label", &arrays[4]);
    vtkp_add_strings(mesh, VTKP_FIELD_DATA, "notes", (const char *[]){ "a\r\nb" }, 1);
    return mesh;
}

static void print_series(const vtkp_dataset *mesh, const char *options)
{
    vtkp_series *series;
    check(vtkp_context_destroy(context) == VTKP_OK && vtkp_context_create(&context) == VTKP_OK);
    check(vtkp_set_options(context, options) == VTKP_OK);
    for (int run = 0; run < 2; run++) {
        check(vtkp_series_restart(context, "hashed.pvd", 0.1, &series) == VTKP_OK);
        check(vtkp_series_write(series, mesh, 0.1 + run) == VTKP_OK);
        check(vtkp_series_close(series) == VTKP_OK);
    }
    printf("mesh, %s", options);
    print_file("hashed_000000.vtu");
}

int main(void)
{
    static const char *const forms[] = {
        "codec=fast",
        "codec=none",
        "encoding=base64 header-type=uint32",
        "encoding=inline mode=hybrid",
        "encoding=ascii",
        "store=f32 mode=async sync=on",
        "rel-error=1e-3",
        "abs-error=0.3 store=f32",
        "keep-bits=9",
        "sink-speed=300 codec=fast block-size=10000",
    };
    check(vtkp_context_create(&context) == VTKP_OK);
    print_blocks();
    print_chunks();
    vtkp_dataset *mesh = make_mesh();
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++)
        print_series(mesh, forms[i]);
    printf("index");
    print_file("hashed.pvd");
    vtkp_dataset_destroy(mesh);
    return vtkp_context_destroy(context);
}
