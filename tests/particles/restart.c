/* Runs examples/two_stream.c, and judges what it leaves. */
#include <math.h>

#include "harness.h"

TEST(the_restarted_run_follows_the_unbroken_one)
{
    enum { RAW_BYTES = 64 * 2048 * 16 };
    assert_int_equal(system("\"" EXAMPLE "\""), 0); /* NOLINT(cert-env33-c) */
    assert_in_range(contents_of("mixtures.vtu").size, 1, RAW_BYTES / 75);

    char *text = strchr(contents_of("energy.csv").data, '\n');
    double first = 0, peak = 0, early_gap = 0, gap = 0;
    int compared = 0;
    while (text[1] != '\0') {
        const double time = strtod(text + 1, &text), unbroken = strtod(text + 1, &text);
        const double restarted = strtod(text + 1, &text);
        first = time == 0 ? unbroken : first;
        if (isnan(restarted)) {
            peak = fmax(peak, unbroken);
            continue;
        }
        /* The wave has grown and saturated before the restart. */
        assert_true(compared++ > 0 || (peak > 1000 * first && unbroken < 0.9 * peak));
        gap = fmax(gap, fabs(restarted - unbroken) / peak);
        early_gap = compared <= 200 ? gap : early_gap;
    }
    print_message("the field energies differ by %.1f%% of the first peak, and later by %.1f%%\n",
                  100 * early_gap, 100 * gap);
    assert_int_equal(compared, 350);
    /* The vortex is chaotic, so any difference grows in the end. */
    assert_true(early_gap > 0 && early_gap < 0.05 && gap < 0.25);
}

RUN_TESTS(LISTED(the_restarted_run_follows_the_unbroken_one))
