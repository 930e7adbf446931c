#include <stdio.h>
#include <stdlib.h>

#include "base/words.h"
#include "write_case.h"

static const struct part {
    const char *name;
    void (*run)(const struct sample *cube);
    bool is_usual;
} parts[] = {
    /* First, as it reads the process's high-water mark. */
    { "memory", measure_memory, false },      { "plain", compare_with_plain, true },
    { "codecs", compare_codecs, true },       { "threads", sweep_threads, true },
    { "serial", measure_serial_share, true }, { "layouts", compare_layouts, true },
    { "arrays", compare_many_arrays, true },  { "mesh", measure_mesh_costs, true },
    { "corpus", compare_on_corpus, true },    { "zlib-scaling", compare_zlib_scaling, true },
    { "large", write_large_mesh, false },
};

static void choose_parts(bool *is_chosen)
{
    for (size_t i = 0; !options.only && i < VTKP_COUNT_OF(parts); i++)
        is_chosen[i] = parts[i].is_usual;
    for (const char *name = options.only; name && *name;) {
        size_t length = strcspn(name, ","), i = 0;
        while (i < VTKP_COUNT_OF(parts) && vtkp_find_word(parts[i].name, name, length) != 0)
            i++;
        if (i == VTKP_COUNT_OF(parts))
            die("the write suite has no part '%.*s'", (int)length, name);
        is_chosen[i] = true;
        name += length + (name[length] == ',');
    }
}

void run_write_suite(void)
{
    bool is_chosen[VTKP_COUNT_OF(parts)] = { false };
    choose_parts(is_chosen);
    struct sample cube = random_sample((int64_t)options.size * options.size * options.size);
    if (!options.as_csv)
        printf("%d^3 random Float32 (%.1f MiB), %d threads. Times are medians of interleaved "
               "runs.\n\n",
               options.size, (double)cube.size / MIB, options.threads);
    for (size_t i = 0; i < VTKP_COUNT_OF(parts); i++)
        if (is_chosen[i])
            parts[i].run(&cube);
    free(cube.bytes);
}
