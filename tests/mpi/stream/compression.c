/* What travels, and which side compresses it. */
#include "solver.h"

/* Sums a fact of the latest write's report over the arrays of this name. */
static double reported(int fact, const char *name)
{
    double sum = 0;
    for (int64_t i = 0; i < vtkp_report_int(context, VTKP_REPORT_ARRAYS, 0); i++)
        if (strcmp(vtkp_report_text(context, VTKP_REPORT_NAME, i), name) == 0 &&
            vtkp_report_int(context, VTKP_REPORT_RAW_BYTES, i) > 0)
            sum += fact < VTKP_REPORT_COMPRESS_SECONDS ? (double)vtkp_report_int(context, fact, i)
                                                       : vtkp_report_real(context, fact, i);
    return sum;
}

static bool write_compresses(const vtkp_dataset *dataset, const char *name)
{
    ASSERT_OK(unanimous_in(comm, vtkp_mpi_write(context, comm, dataset, "step.vtu")));
    return reported(VTKP_REPORT_COMPRESS_SECONDS, name) > 0;
}

TEST(static_arrays_travel_and_are_compressed_once)
{
    if (is_solver) {
        const struct solver solver = start_solver("");
        ASSERT_OK(vtkp_set_array_options(solver.mesh, VTKP_GEOMETRY, NULL, "static=on"));
        for (int step = 0; step < 4; step++) {
            const int64_t points = points_of(own_rank),
                          before = fact_of(&solver, VTKP_STREAM_BYTES);
            if (step == 3 && points > 0) {
                solver.ids[0] = 1;
                ASSERT_OK(vtkp_set_array_options(solver.mesh, VTKP_GEOMETRY, NULL, "static=on"));
            }
            ASSERT_OK(send_step(&solver, step));
            const int64_t values = points * (step == 0 ? 16 : step == 3 ? 12 : 8);
            assert_in_range(fact_of(&solver, VTKP_STREAM_BYTES) - before, values, values + 4096);
        }
        ASSERT_OK(vtkp_mpi_series_close(solver.series));
        return;
    }
    vtkp_stream *stream = open_consumer();
    for (int step = 0; step < 4; step++) {
        vtkp_dataset *dataset = take_step(stream, step);
        const bool compresses_points = write_compresses(dataset, "points");
        if (own_rank == 0) {
            assert_int_equal(compresses_points, step == 0);
            assert_int_equal(reported(VTKP_REPORT_COMPRESS_SECONDS, "offsets") > 0, step % 3 == 0);
            vtkp_reader *reader = reader_of(dataset);
            int64_t id = -1;
            ASSERT_OK(vtkp_read_range(reader,
                                      vtkp_find_array(reader, VTKP_GEOMETRY, "connectivity"), 0,
                                      VIEW(vtkp_packed(VTKP_INT64, &id, 1, 1))));
            assert_int_equal(id, step == 3);
            vtkp_reader_close(reader);
        }
        vtkp_dataset_destroy(dataset);
    }
    ASSERT_OK(vtkp_stream_close(stream));
}

TEST(compressed_blocks_go_to_the_file_as_they_are)
{
    static const struct {
        const char *options;
        bool compresses;
    } cases[] = { { "", false },
                  { "codec=zlib level=1 rel-error=0.1", false },
                  { "mpi-schedule=predicted mode=hybrid", false },
                  { "level=2", true },
                  { "block-size=4K", true },
                  { "store=f32", true } };
    if (is_solver) {
        const struct solver solver = start_solver("stream-compress=solver level=1 abs-error=0.25");
        ASSERT_OK(send_step(&solver, 0));
        assert_true(own_rank > 0 || fact_of(&solver, VTKP_STREAM_BYTES) < 8 * points_of(0));
        ASSERT_OK(vtkp_mpi_series_close(solver.series));
        return;
    }
    vtkp_stream *stream = open_consumer();
    vtkp_dataset *dataset = owned(take_step(stream, 0));
    ASSERT_OK(vtkp_stream_close(stream));
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        renew_context(cases[i].options);
        const bool compresses = write_compresses(dataset, "u");
        if (own_rank > 0)
            continue;
        assert_int_equal(compresses, cases[i].compresses);
        assert_true(reported(VTKP_REPORT_MAX_ERROR, "u") == 0);
        /* Narrowing is a further loss, which the file adds to the first. */
        assert_non_null(strstr(contents_of("step.vtu").data, strstr(cases[i].options, "f32")
                                                                 ? "MaxError=\"0.2"
                                                                 : "MaxError=\"0.25\""));
    }
}

/* Threads expand the blocks of one array side by side. */
TEST(compressed_steps_are_read_on_many_threads)
{
    if (is_solver) {
        const struct solver solver = start_solver("stream-compress=solver block-size=3000");
        for (int step = 0; step < 3; step++)
            ASSERT_OK(send_step(&solver, step));
        ASSERT_OK(vtkp_mpi_series_close(solver.series));
        return;
    }
    ASSERT_OK(vtkp_set_options(context, "threads=3"));
    vtkp_stream *stream = open_consumer();
    for (int step = 0; step < 3; step++)
        expect_step(stream, step);
    ASSERT_OK(vtkp_stream_close(stream));
}

RUN_ON_SIDES(TOGETHER(static_arrays_travel_and_are_compressed_once),
             TOGETHER(compressed_blocks_go_to_the_file_as_they_are),
             TOGETHER(compressed_steps_are_read_on_many_threads))
