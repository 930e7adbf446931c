/* Leaves each series in this folder twice, for tests/python/staged_series.py to compare in VTK. */
#include "steps.h"

TEST(write_all)
{
    for (int i = 0; i < staging_count; i++)
        write_both(&stagings[i], i);
}

RUN_ON_SIDES(cmocka_unit_test(write_all))
