/* The headline figures, beside those of an earlier build whose library is loaded into the process.
 */
#include <stdio.h>

#include "against.h"
#include "write_case.h"

static void run_chosen_parts(void)
{
    static const struct part parts[] = {
        { "encoder", compare_encoders, true },   { "own", compare_encoders_on_own_arrays, true },
        { "lossy", compare_lossy, true },        { "tiled", compare_on_tiled_corpus, true },
        { "plain", compare_with_plain, true },   { "sync", compare_synced, true },
        { "small", compare_small_writes, true }, { "axes", compare_axis_orders, true },
    };
    if (!options.as_csv)
        printf("\nAgainst %s, with the options '%s'.\n", options.earlier, options.settings);
    run_parts(parts, VTKP_COUNT_OF(parts));
}

/* Unless the options name an instruction set, each vector path of this processor gets a turn. */
void run_against_suite(void)
{
    static const char *const paths[] = { "cpu=avx2", "cpu=avx512", "cpu=neon" };
    if (!earlier_library())
        die("this suite needs --earlier");
    const char *given = options.settings;
    bool has_run = false;
    for (size_t i = 0; !strstr(given, "cpu=") && i < VTKP_COUNT_OF(paths); i++) {
        vtkp_context *context = try_context(&this_library, "%s", paths[i]);
        if (!context)
            continue;
        vtkp_context_destroy(context);
        static char settings[512];
        (void)snprintf(settings, sizeof settings, "%s%s%s", paths[i], *given ? " " : "", given);
        options.settings = settings;
        run_chosen_parts();
        has_run = true;
    }
    if (!has_run)
        run_chosen_parts();
}
