/* Which steps arrive, wait or are dropped, if the consumers are slow, idle, late or gone. */
#include "solver.h"

/* The steps are all checked at the end, so no later one may have taken their memory. */
TEST(a_slow_consumer_makes_the_solver_wait)
{
    enum { ALL = 6 };
    if (is_solver) {
        const struct solver solver = start_solver("stream-queue=1");
        ASSERT_OK(send_step(&solver, 0));
        meet();
        for (int step = 1; step < ALL; step++)
            ASSERT_OK(send_step(&solver, step));
        assert_int_equal(fact_of(&solver, VTKP_STREAM_STEPS), ALL);
        assert_int_equal(fact_of(&solver, VTKP_STREAM_DROPPED), 0);
        assert_in_range(fact_of(&solver, VTKP_STREAM_WAITS), 1, ALL - 1);
        ASSERT_OK(vtkp_mpi_series_close(solver.series));
        return;
    }
    vtkp_stream *stream = open_consumer();
    vtkp_dataset *steps[ALL];
    meet();
    for (int step = 0; step < ALL; step++) {
        for (int i = 0; i < (step == 0 ? 30 : 1); i++)
            pause_briefly();
        steps[step] = owned(take_step(stream, step));
    }
    expect_end(stream);
    assert_int_equal(vtkp_stream_query(stream, VTKP_STREAM_STEPS), ALL);
    assert_int_equal(vtkp_stream_query(stream, VTKP_STREAM_HAS_ENDED), 1);
    ASSERT_OK(vtkp_stream_close(stream));
    for (int step = 0; step < ALL; step++)
        check_values(steps[step], step);
}

/* Where MPI moves a message only during its sender's calls, these steps take the direct route.
 * Every other one is gathered from a view with gaps. */
TEST(an_idle_consumer_misses_no_step)
{
    enum { ALL = 6 };
    if (!is_solver) {
        vtkp_stream *stream = open_consumer();
        for (int step = 0; step < ALL; step++)
            expect_step(stream, step);
        ASSERT_OK(vtkp_stream_close(stream));
        return;
    }
    const struct solver solver = start_solver("");
    const int64_t points = points_of(own_rank);
    double *values = test_memory(16 * (size_t)points);
    for (int step = 0; step < ALL; step++) {
        const int64_t gap = 1 + step % 2;
        for (int64_t i = 0; i < points; i++)
            values[gap * i] = value_at(step, own_rank, i);
        ASSERT_OK(vtkp_rebind_array(solver.mesh, VTKP_POINT_DATA, "u",
                                    VIEW(vtkp_member(VTKP_FLOAT64, values, points, 1, 8 * gap))));
        ASSERT_OK(vtkp_mpi_series_write(solver.series, solver.mesh, step));
        memset(values, 0xFF, 16 * (size_t)points);
        pause_briefly();
    }
    ASSERT_OK(vtkp_mpi_series_close(solver.series));
}

/* A static array that changes in a dropped step must come with the next that is sent. */
TEST(a_late_consumer_gets_the_queue_and_the_rest_is_dropped)
{
    if (is_solver) {
        const struct solver solver = start_solver("stream-queue=3 stream-full=drop");
        for (int step = 0; step < 7; step++) {
            ASSERT_OK(vtkp_set_array_options(solver.mesh, VTKP_POINT_DATA, "u", "static=on"));
            ASSERT_OK(send_step(&solver, step));
        }
        assert_int_equal(fact_of(&solver, VTKP_STREAM_STEPS), 3);
        assert_int_equal(fact_of(&solver, VTKP_STREAM_DROPPED), 4);
        assert_int_equal(fact_of(&solver, VTKP_STREAM_WAITS), 0);
        meet();
        ASSERT_OK(vtkp_set_options(context, "stream-full=wait same-time=replace"));
        ASSERT_OK(send_step(&solver, 6));
        ASSERT_OK(vtkp_mpi_series_close(solver.series));
        return;
    }
    meet();
    vtkp_stream *stream = open_consumer();
    for (int i = 0; i < 4; i++)
        expect_step(stream, i < 3 ? i : 6);
    assert_int_equal(vtkp_stream_query(stream, VTKP_STREAM_DROPPED), 4);
    expect_end(stream);
    ASSERT_OK(vtkp_stream_close(stream));
}

/* Only one consumer rank is slow, but a step reaches all of them or none. */
TEST(all_ranks_drop_the_same_steps)
{
    enum { ALL = 12 };
    if (is_solver) {
        const struct solver solver = start_solver("stream-queue=1 stream-full=drop");
        for (int step = 0; step < ALL; step++)
            ASSERT_OK(send_step(&solver, step));
        assert_int_equal(
            fact_of(&solver, VTKP_STREAM_STEPS) + fact_of(&solver, VTKP_STREAM_DROPPED), ALL);
        ASSERT_OK(vtkp_mpi_series_close(solver.series));
        return;
    }
    vtkp_stream *stream = open_consumer();
    vtkp_dataset *dataset;
    for (double time, latest = -1;
         unanimous_in(comm, vtkp_stream_receive(stream, &dataset, &time)) == VTKP_OK && dataset;) {
        assert_true(time > latest);
        assert_true(time + 1 == (double)(vtkp_stream_query(stream, VTKP_STREAM_STEPS) +
                                         vtkp_stream_query(stream, VTKP_STREAM_DROPPED)));
        check_values(dataset, (int)time);
        vtkp_dataset_destroy(dataset);
        latest = time;
        if (own_rank == consumers - 1)
            pause_briefly();
    }
    assert_int_equal(vtkp_stream_query(stream, VTKP_STREAM_STEPS) +
                         vtkp_stream_query(stream, VTKP_STREAM_DROPPED),
                     ALL);
    ASSERT_OK(vtkp_stream_close(stream));
}

/* The second round shows that the first has left nothing in the intercommunicator. */
TEST(the_solver_goes_on_when_the_consumer_leaves)
{
    for (int taken = 0; taken < 3; taken += 2) {
        if (is_solver) {
            const struct solver solver = start_solver("");
            for (int step = 0; step < 7; step++)
                ASSERT_OK(send_step(&solver, step));
            assert_int_equal(fact_of(&solver, VTKP_STREAM_HAS_ENDED), 1);
            assert_int_equal(fact_of(&solver, VTKP_STREAM_STEPS), taken);
            assert_int_equal(fact_of(&solver, VTKP_STREAM_DROPPED), 7 - taken);
            ASSERT_OK(vtkp_mpi_series_close(solver.series));
            continue;
        }
        vtkp_stream *stream = open_consumer();
        for (int step = 0; step < taken; step++)
            expect_step(stream, step);
        ASSERT_OK(vtkp_stream_close(stream));
    }
}

RUN_ON_SIDES(TOGETHER(a_slow_consumer_makes_the_solver_wait),
             TOGETHER(an_idle_consumer_misses_no_step),
             TOGETHER(a_late_consumer_gets_the_queue_and_the_rest_is_dropped),
             TOGETHER(all_ranks_drop_the_same_steps),
             TOGETHER(the_solver_goes_on_when_the_consumer_leaves))
