/* The library as a guest in a program with its own locale and arithmetic. */
#define _GNU_SOURCE /* feenableexcept */
#include "scenes.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>

static struct bytes index_after_restart(const vtkp_dataset *dataset)
{
    vtkp_series *series;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    ASSERT_OK(vtkp_series_write(series, dataset, 0.25));
    ASSERT_OK(vtkp_series_write(series, dataset, 0.75));
    ASSERT_OK(vtkp_series_close(series));
    ASSERT_OK(vtkp_series_restart(context, "run.pvd", 0.5, &series));
    ASSERT_OK(vtkp_series_close(series));
    return contents_of("run.pvd");
}

TEST(a_decimal_comma_changes_nothing)
{
    ASSERT_OK(vtkp_set_options(context, "encoding=ascii"));
    vtkp_dataset *image = owned(make_scene(context, IMAGE, 5));
    struct bytes file = written(image), index = index_after_restart(image);
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
        print_message("skipped: there is no German locale; install locales\n");
        skip();
    }
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_same(written(image), file);
    assert_same(index_after_restart(image), index);
    assert_int_equal(count_in(file, "Spacing=\"0.5 0.1 3\""), 1);
    assert_non_null(setlocale(LC_ALL, "C"));
}

static void set_strict_arithmetic(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); /* flush subnormals to zero */
#endif
#ifdef __GLIBC__
    feenableexcept(FE_ALL_EXCEPT);
#endif
}

static void reset_arithmetic(void)
{
    fesetenv(FE_DFL_ENV);
}

static void on_all_threads(void (*action)(void))
{
#ifdef _OPENMP
#pragma omp parallel num_threads(2) default(none) shared(action)
#endif
    action();
    action(); /* LLVM's OpenMP gives the first thread its old mode back */
}

TEST(traps_and_rounding_modes_change_nothing_and_stay_set)
{
    static const double values[] = { (double)NAN, (double)INFINITY,  -0.0, 5e-324, 1e300, 1e-40,
                                     0.7,         __builtin_nans("") };
    static const char *const forms[] = { "store=f32", "encoding=ascii", "store=native",
                                         "encoding=raw" };
    ASSERT_OK(vtkp_set_options(context, "threads=2 block-size=8"));
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++) {
        ASSERT_OK(vtkp_set_options(context, forms[i]));
        vtkp_dataset *image = image_of(vtkp_packed(VTKP_FLOAT64, values, 8, 1));
        vtkp_set_time(image, 5e-324);
        struct bytes file = written(image), index = index_after_restart(image);
        on_all_threads(set_strict_arithmetic);
        struct bytes strict_file = written(image), strict_index = index_after_restart(image);
        bool is_untouched = fegetround() == FE_UPWARD && fetestexcept(FE_ALL_EXCEPT) == 0;
        on_all_threads(reset_arithmetic);
        assert_true(is_untouched);
        assert_same(strict_file, file);
        assert_same(strict_index, index);
    }
}

RUN_TESTS(LISTED(a_decimal_comma_changes_nothing),
          LISTED(traps_and_rounding_modes_change_nothing_and_stay_set))
