/* Leaves each series in this folder twice, for tests/python/staged_series.py to compare in VTK. */
#include "steps.h"

TEST(write_all)
{
    for (int i = 0; i < staging_count; i++)
        write_both(&stagings[i], i);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(write_all) };
    choose_solvers(argc, argv);
    return cmocka_run_group_tests(tests, start_sides, end_sides);
}
