/* Runs a small reaction-diffusion simulation (Gray-Scott), and times three ways to write it. */
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <vtkpress/vtkpress.h>

enum { N = 128, PADDED = N + 2, STEPS = 200, RUNS = 3 };

typedef float field[PADDED][PADDED][PADDED];
static field food[2], microbes[2];

static void seed(void)
{
    uint32_t noise = 1;
    for (int k = 1; k <= N; k++)
        for (int j = 1; j <= N; j++)
            for (int i = 1; i <= N; i++) {
                noise = noise * 1664525 + 1013904223;
                int is_colony = (i / 8 * 7 + j / 8 * 11 + k / 8 * 13) % 5 == 0;
                food[0][k][j][i] = is_colony ? 0.5F : 1;
                microbes[0][k][j][i] = (is_colony ? 0.25F : 0) + (float)(noise >> 16) * 1e-6F;
            }
}

static float laplacian(field f, int i, int j, int k)
{
    return f[k][j][i - 1] + f[k][j][i + 1] + f[k][j - 1][i] + f[k][j + 1][i] + f[k - 1][j][i] +
           f[k + 1][j][i] - 6 * f[k][j][i];
}

static void advance(int from, int to)
{
    const float feed = 0.037F, death = 0.097F;
    for (int k = 1; k <= N; k++)
        for (int j = 1; j <= N; j++)
            for (int i = 1; i <= N; i++) {
                float u = food[from][k][j][i], v = microbes[from][k][j][i], eaten = u * v * v;
                food[to][k][j][i] =
                    u + 0.14F * laplacian(food[from], i, j, k) - eaten + feed * (1 - u);
                microbes[to][k][j][i] =
                    v + 0.07F * laplacian(microbes[from], i, j, k) + eaten - death * v;
            }
}

static double milliseconds(void)
{
    struct timespec now;
    (void)timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int report(vtkp_context *context, const vtkp_dataset *grid, const char *title,
                  const char *options, const char *path)
{
    int status = vtkp_set_options(context, options);
    double best = 1e300;
    for (int run = 0; run < RUNS && status == VTKP_OK; run++) {
        (void)remove(path);
        double start = milliseconds();
        status = vtkp_write(context, grid, path);
        double time = milliseconds() - start;
        best = time < best ? time : best;
    }
    struct stat file;
    if (status == VTKP_OK && stat(path, &file) == 0)
        printf("  %-28s %8.1f ms %8.2f MB\n", title, best, (double)file.st_size / 1e6);
    return status;
}

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "demo.vti";
    printf("Simulating %d steps on %d^3 points; then the best of %d writes each:\n", STEPS, N,
           RUNS);
    seed();
    for (int step = 0; step < STEPS; step++)
        advance(step % 2, 1 - step % 2);

    vtkp_array u = vtkp_interior(VTKP_FLOAT32, food[STEPS % 2], N, N, N, 1);
    vtkp_array v = vtkp_interior(VTKP_FLOAT32, microbes[STEPS % 2], N, N, N, 1);
    vtkp_context *context;
    vtkp_dataset *grid;
    vtkp_context_create(&context);
    vtkp_image_create(context, (const int64_t[]){ N, N, N }, NULL, NULL, &grid);
    vtkp_add_point_array(grid, "food", &u);
    vtkp_add_point_array(grid, "microbes", &v);
    vtkp_set_role(grid, VTKP_POINT_DATA, "microbes", VTKP_ROLE_SCALARS);

    int failed =
        report(context, grid, "zlib level 6, one thread", "codec=zlib level=6 threads=1", path) ||
        report(context, grid, "zlib level 6, all threads", "threads=0", path) ||
        report(context, grid, "uncompressed", "codec=none", path) ||
        report(context, grid, "vtkpress (codec fast)", "codec=fast", path);
    if (failed)
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    else
        printf("Open %s in ParaView.\n", path);
    vtkp_dataset_destroy(grid);
    vtkp_context_destroy(context);
    return failed;
}
