/* Runs examples/two_stream.c, and judges what it leaves. */
#include <math.h>

#include "harness.h"

TEST(the_restarted_run_follows_the_unbroken_one)
{
    enum { RAW_BYTES = 64 * 2048 * 16 };
    assert_int_equal(system("\"" EXAMPLE "\""), 0); /* NOLINT(cert-env33-c) */
    assert_in_range(contents_of("mixtures.vtu").size, 1, RAW_BYTES / 75);

    char *text = strchr(contents_of("energy.csv").data, '\n');
    double first = 0, peak = 0, largest_gap = 0;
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
        largest_gap = fmax(largest_gap, fabs(restarted / unbroken - 1));
    }
    print_message("the field energies differ by at most %.2f%%\n", 100 * largest_gap);
    assert_int_equal(compared, 350);
    assert_true(largest_gap > 0 && largest_gap < 0.05);
}

RUN_TESTS(LISTED(the_restarted_run_follows_the_unbroken_one))
