/* What compression is worth: the choice by sink-speed, min-saving, and the size estimate. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "array/type.h"
#include "write_case.h"

enum { FIXED_CHOICES = 5, AUTOMATIC = FIXED_CHOICES };
static const char *const choices[FIXED_CHOICES] = { "codec=none", "effort=least", "effort=usual",
                                                    "effort=most",
                                                    VTKP_HAVE_LIBDEFLATE ? "codec=libdeflate"
                                                                         : "codec=zlib" };

static int64_t stored_bytes(const struct write_case *write)
{
    struct throttle unlimited = { (double)INFINITY, 0 };
    check(write->context, vtkp_write_callback(write->context, write->dataset, write_throttled,
                                              correct_throttled, &unlimited));
    return vtkp_report_int(write->context, VTKP_REPORT_STORED_BYTES, 0);
}

/* Returns the automatic choice's time against the best fixed one's. */
static double print_choice(const struct sample *sample, const char *lossy, int speed)
{
    const vtkp_array array = view_of(sample);
    vtkp_dataset *image = image_of(&array, 0);
    struct write_case writes[FIXED_CHOICES + 1];
    for (int i = 0; i <= AUTOMATIC; i++)
        writes[i] =
            (struct write_case){ i < AUTOMATIC ? new_context("%s %s", lossy, choices[i])
                                               : new_context("%s sink-speed=%d model-threads=%d",
                                                             lossy, speed, options.threads),
                                 image, .throttle.speed = speed };
    /* The size tells what was chosen. */
    const int64_t size = stored_bytes(&writes[AUTOMATIC]);
    int chosen = 0;
    while (chosen < FIXED_CHOICES && stored_bytes(&writes[chosen]) != size)
        chosen++;
    race_writes(writes, AUTOMATIC + 1, speed < 100 ? SLOW_RUNS : 3 * SLOW_RUNS);
    char cells[128] = "";
    double best = (double)INFINITY;
    for (int i = 0; i < FIXED_CHOICES; i++) {
        append_text(cells, sizeof cells, ",%.1f", 1e3 * writes[i].seconds);
        best = fmin(best, writes[i].seconds);
    }
    print_row("%.28s%s,%d%s,%.1f,%s,%.2f", sample->name, *lossy ? " lossy" : "", speed, cells,
              1e3 * writes[AUTOMATIC].seconds, chosen < FIXED_CHOICES ? choices[chosen] : "stored",
              writes[AUTOMATIC].seconds / best);
    vtkp_dataset_destroy(image);
    return writes[AUTOMATIC].seconds / best;
}

static void compare_choices(const struct sample *cube)
{
    struct sample *samples;
    int count = load_samples(&samples);
    char lossy[64];
    (void)snprintf(lossy, sizeof lossy, "rel-error=%s", options.bound);
    static const int speeds[] = { 50, 500, 1500, 5000 };
    for (size_t turn = 0; turn < VTKP_COUNT_OF(speeds); turn++) {
        const int speed = speeds[turn];
        begin_table("choice", "arrays tiled to a quarter of the cube, into a throttled sink",
                    "array,sink MB/s,none ms,least ms,usual ms,most ms,strong ms,automatic ms,"
                    "what it chose,against the best");
        double sum = 0, worst = 0;
        int rows = 0;
        for (int i = 0; i < count; i++) {
            struct sample tiled = tile_sample(&samples[i], VTKP_MAX(cube->size / 4, 1024));
            for (int is_lossy = 0; is_lossy <= suits_relative_bound(&tiled); is_lossy++, rows++) {
                double ratio = print_choice(&tiled, is_lossy ? lossy : "", speed);
                sum += log(ratio);
                worst = fmax(worst, ratio);
            }
            free(tiled.bytes);
        }
        print_row("geometric mean,%d,,,,,,,,%.2f", speed, exp(sum / rows));
        print_row("worst,%d,,,,,,,,%.2f", speed, worst);
    }
    free_samples(samples, count);
}

static void compare_savings(const struct sample *cube)
{
    struct sample noise = tile_sample(cube, cube->size);
    uint64_t state = 1;
    for (int64_t i = 0; i < noise.size; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        noise.bytes[i] = (uint8_t)(state >> 56);
    }
    const vtkp_array array = vtkp_packed(VTKP_UINT8, noise.bytes, noise.size, 1);
    vtkp_dataset *image = image_of(&array, 0);
    static const char *const names[] = { "codec=zlib min-saving=0", "codec=zlib", "codec=fast",
                                         "codec=none" };
    struct write_case writes[VTKP_COUNT_OF(names)];
    for (size_t i = 0; i < VTKP_COUNT_OF(names); i++)
        writes[i] = (struct write_case){ new_context("%s", names[i]), .dataset = image };
    race_writes(writes, VTKP_COUNT_OF(names), 2 * SLOW_RUNS - 1);
    begin_table("saving", "random bytes, into a file", "options,ms,speed-up,file MiB");
    for (size_t i = 0; i < VTKP_COUNT_OF(names); i++)
        print_row("%s,%.1f,%.1f,%.2f", names[i], 1e3 * writes[i].seconds,
                  writes[0].seconds / writes[i].seconds, writes[i].file_size / MIB);
    vtkp_dataset_destroy(image);
    free(noise.bytes);
}

struct estimation {
    vtkp_context *context;
    const vtkp_dataset *image;
    int64_t size;
};

static void estimate(void *state)
{
    struct estimation *e = state;
    check(e->context, vtkp_estimate_size(e->context, e->image, VTKP_POINT_DATA, NULL, &e->size));
}

static void compare_estimates(const struct sample *cube)
{
    (void)cube;
    struct sample *samples;
    int count = load_samples(&samples), close = 0;
    double estimating = 0, compressing = 0;
    begin_table("estimate", "vtkp_estimate_size() beside compressing, on one thread",
                "array,true bytes,error %,cost %");
    for (int i = 0; i < count; i++) {
        const vtkp_array array = view_of(&samples[i]);
        vtkp_dataset *image = image_of(&array, 0);
        struct write_case write = { new_context("threads=1"), image,
                                    .throttle.speed = (double)INFINITY };
        struct estimation estimation = { write.context, image, 0 };
        struct contender both[] = { contender_for(&write, 0), { estimate, NULL, &estimation, 0 } };
        race(both, 2, QUICK_RUNS);
        double size = (double)vtkp_report_int(write.context, VTKP_REPORT_STORED_BYTES, 0);
        double error = 100 * ((double)estimation.size / size - 1);
        print_row("%s,%.0f,%+.1f,%.1f", samples[i].name, size, error,
                  100 * both[1].seconds / both[0].seconds);
        close += fabs(error) <= 10;
        compressing += both[0].seconds;
        estimating += both[1].seconds;
        vtkp_context_destroy(write.context);
        vtkp_dataset_destroy(image);
    }
    print_row("%d of %d are within 10%%,,,%.1f", close, count, 100 * estimating / compressing);
    free_samples(samples, count);
}

void run_insitu_suite(void)
{
    static const struct part parts[] = {
        { "modes", compare_modes, true },
        { "choice", compare_choices, true },
        { "saving", compare_savings, true },
        { "estimate", compare_estimates, true },
    };
    run_parts(parts, VTKP_COUNT_OF(parts));
}
