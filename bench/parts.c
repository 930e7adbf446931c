/* Runs those parts of a suite that are asked for. */
#include <stdio.h>
#include <stdlib.h>

#include "base/words.h"
#include "write_case.h"

static void choose_parts(const struct part *parts, size_t count, bool *is_chosen)
{
    for (size_t i = 0; !options.only && i < count; i++)
        is_chosen[i] = parts[i].is_usual;
    for (const char *name = options.only; name && *name;) {
        size_t length = strcspn(name, ","), i = 0;
        while (i < count && vtkp_find_word(parts[i].name, name, length) != 0)
            i++;
        if (i == count)
            die("this suite has no part '%.*s'", (int)length, name);
        is_chosen[i] = true;
        name += length + (name[length] == ',');
    }
}

void run_parts(const struct part *parts, size_t count)
{
    bool *is_chosen = allocate(count * sizeof *is_chosen);
    choose_parts(parts, count, is_chosen);
    struct sample cube = random_sample((int64_t)options.size * options.size * options.size);
    if (!options.as_csv)
        printf("%d^3 random Float32 (%.1f MiB), %d threads. Times are %s of interleaved "
               "runs.\n\n",
               options.size, (double)cube.size / MIB, options.threads,
               options.takes_fastest ? "the best" : "medians");
    for (size_t i = 0; i < count; i++)
        if (is_chosen[i])
            parts[i].run(&cube);
    free(cube.bytes);
    free(is_chosen);
}
