/* Particles that are drawn from a file. */
#include "plasma.h"

#if VTKP_HAVE_HDF5
#include <vtkpress/hdf5.h>
#endif

/* These are meant for fields, and must leave mixtures alone. */
static const char *const lossy_options[] = {
    "rel-error=0.01 store=f32",
    "rel-error=0 abs-error=0.5 encoding=ascii",
    "abs-error=0 keep-bits=4 encoding=raw",
};

static void assert_same_sample(const struct plasma *plasma, const vtkp_dataset *mixtures,
                               const vtkp_dataset *read)
{
    const struct plasma direct = sampled(mixtures, plasma, plasma->count, 3);
    const struct plasma drawn = sampled(read, plasma, plasma->count, 3);
    assert_same_particles(&direct, &drawn);
    assert_conserved(plasma, &drawn);
}

TEST(xml_gives_the_same_particles_under_any_bound)
{
    for (int axes = 1; axes <= 3; axes++) {
        const struct plasma plasma = varied_plasma(4 - axes, axes, 2000);
        const vtkp_dataset *mixtures = fitted(&plasma);
        ASSERT_OK(vtkp_set_options(context, lossy_options[axes - 1]));
        ASSERT_OK(vtkp_write(context, mixtures, "a.vtu"));
        assert_same_sample(&plasma, mixtures, loaded("a.vtu", -1));
    }
}

TEST(vtkhdf_and_the_steps_of_a_series_do_too)
{
#if VTKP_HAVE_HDF5
    const struct plasma steps[] = { varied_plasma(2, 3, 2000), varied_plasma(2, 3, 0),
                                    varied_plasma(2, 3, 700) };
    vtkp_series *series;
    ASSERT_OK(vtkp_hdf5_enable(context));
    ASSERT_OK(vtkp_set_options(context, "rel-error=0.01 store=f32 codec=delta"));
    ASSERT_OK(vtkp_hdf5_write(context, fitted(&steps[0]), "a.vtkhdf"));
    assert_same_sample(&steps[0], fitted(&steps[0]), loaded("a.vtkhdf", -1));
    ASSERT_OK(vtkp_hdf5_series_create(context, "run.vtkhdf", &series));
    for (int step = 0; step < 3; step++)
        ASSERT_OK(vtkp_series_write(series, fitted(&steps[step]), step));
    ASSERT_OK(vtkp_series_close(series));
    for (int step = 0; step < 3; step++)
        assert_same_sample(&steps[step], fitted(&steps[step]), loaded("run.vtkhdf", step));
#else
    skip();
#endif
}

TEST(mixtures_that_were_rounded_on_request_conserve_what_the_file_holds)
{
    /* The velocities nearly lie on a line, so rounding gives correlations above 1. */
    struct plasma plasma = empty_plasma(DIMS(20, 0, 0), 3, 2000);
    add_beam(&plasma, -1, 2000,
             (struct beam){ { 1 }, { { 1 }, { 0.7, 1e-4 }, { -1.3, 0, 1e-3 } } });
    ASSERT_OK(vtkp_write(context, fitted(&plasma), "a.vtu"));
    ASSERT_OK(vtkp_set_options(context, "keep-bits=5 store=f32"));
    ASSERT_OK(vtkp_convert(context, "a.vtu", "a.vtu"));
    const vtkp_dataset *rounded = loaded("a.vtu", -1);
    const struct plasma drawn = sampled(rounded, &plasma, 500, 1);
    assert_mixtures_conserve(&drawn, rounded);
}

RUN_TESTS(LISTED(xml_gives_the_same_particles_under_any_bound),
          LISTED(vtkhdf_and_the_steps_of_a_series_do_too),
          LISTED(mixtures_that_were_rounded_on_request_conserve_what_the_file_holds))
