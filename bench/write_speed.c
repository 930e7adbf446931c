/* Whole files with each codec, beside one plain write(). */
#include <stdio.h>

#include "write_case.h"

#define CODEC_COLUMNS "codec,serial ms,parallel ms,file MiB,compression speed-up,against plain"

/* The speed-up is that of the time which compression adds to an uncompressed write. */
static void print_codecs(const struct sample *sample, int64_t side, const char *table)
{
    static const char *const codecs[] = { "codec=none", "level=1", "level=3",
                                          "level=6",    "level=9", "codec=fast" };
    enum { CODECS = VTKP_COUNT_OF(codecs), PLAIN = 2 * CODECS };
    const vtkp_array array = view_of(sample);
    vtkp_dataset *image = image_of(&array, side);
    struct write_case writes[PLAIN + 1] = { [PLAIN] = { .plain = sample } };
    for (size_t i = 0; i < CODECS; i++) {
        writes[i] = (struct write_case){ new_context("%s threads=1", codecs[i]), .dataset = image };
        writes[CODECS + i] = (struct write_case){ new_context("%s", codecs[i]), .dataset = image };
    }
    race_writes(writes, PLAIN + 1, SLOW_RUNS);

    begin_table(table, sample->name, CODEC_COLUMNS);
    print_row("plain write(),%.2f,-,%.3f,-,1.00", 1e3 * writes[PLAIN].seconds,
              writes[PLAIN].file_size / MIB);
    for (size_t i = 0; i < CODECS; i++) {
        double serial = writes[i].seconds, parallel = writes[CODECS + i].seconds;
        double serial_extra = serial - writes[0].seconds,
               parallel_extra = parallel - writes[CODECS].seconds;
        char speed_up[32] = "-";
        if (i > 0 && serial_extra > 0 && parallel_extra > 0)
            (void)snprintf(speed_up, sizeof speed_up, "%.2f", serial_extra / parallel_extra);
        print_row("%s,%.2f,%.2f,%.3f,%s,%.2f", codecs[i], 1e3 * serial, 1e3 * parallel,
                  writes[i].file_size / MIB, speed_up, parallel / writes[PLAIN].seconds);
    }
    vtkp_dataset_destroy(image);
}

void compare_codecs(const struct sample *cube)
{
    print_codecs(cube, options.size, "codecs");
}

void compare_on_corpus(const struct sample *cube)
{
    (void)cube;
    if (!options.corpus)
        return;
    struct sample *samples;
    int count = load_samples(&samples);
    for (int i = 0; i < count; i++)
        print_codecs(&samples[i], 0, samples[i].name);
    begin_table("corpus-threads", "by the number of threads", SWEEP_COLUMNS);
    for (int i = 0; i < count; i++)
        print_sweep(&samples[i], 0);
    free_samples(samples, count);
}
