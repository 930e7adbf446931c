/* An error on either side reaches the other, and nothing hangs. */
#include <math.h>

#include "base/process.h"
#include "ledger.h"
#include "solver.h"

/* The pause leaves the consumers waiting. With a consumer for each solver rank, the wrong cell is
 * then found in the midst of sending. */
TEST(both_sides_hear_of_a_failed_step_and_go_on)
{
    const char *const causes[] = { "cell 69999", "does not come after", "the dataset is NULL" };
    const int statuses[] = { VTKP_ERROR_DATA, VTKP_ERROR_ARGUMENT, VTKP_ERROR_ARGUMENT };
    if (is_solver) {
        const struct solver solver = start_solver("");
        for (int step = -2; step <= 0; step++) {
            ASSERT_OK(send_step(&solver, step));
            pause_briefly();
        }
        if (own_rank == 0)
            solver.ids[69999] = -1;
        ASSERT_FAILS(send_step(&solver, 1), statuses[0], causes[0]);
        if (own_rank == 0)
            solver.ids[69999] = 0;
        ASSERT_OK(vtkp_set_options(context, "stream-full=drop"));
        ASSERT_FAILS(send_step(&solver, 0), statuses[1], causes[1]);
        ASSERT_FAILS(
            unanimous_in(comm, vtkp_mpi_series_write(
                                   solver.series, own_rank == solvers - 1 ? NULL : solver.mesh, 1)),
            statuses[2], causes[2]);
        ASSERT_OK(vtkp_set_options(context, "stream-full=wait"));
        ASSERT_OK(send_step(&solver, 1));
        ASSERT_OK(vtkp_mpi_series_close(solver.series));
        return;
    }
    vtkp_stream *stream = open_consumer();
    for (int step = -2; step <= 0; step++)
        expect_step(stream, step);
    for (size_t i = 0; i < VTKP_COUNT_OF(causes); i++) {
        vtkp_dataset *dataset;
        ASSERT_FAILS(unanimous_in(comm, vtkp_stream_receive(stream, &dataset, NULL)), statuses[i],
                     causes[i]);
        assert_memory_equal(vtkp_message(context), "solver: ", 8);
        assert_null(dataset);
    }
    expect_step(stream, 1);
    expect_end(stream);
    ASSERT_OK(vtkp_stream_close(stream));
}

/* With a queue of two, the solver must have heard by the fourth step after the failure. */
static void expect_consumer_to_fail(int status, const char *cause)
{
    const struct solver solver = start_solver("");
    int step = 0;
    while (step < 5 && send_step(&solver, step) == VTKP_OK)
        step++;
    ASSERT_FAILS(send_step(&solver, 6), status, cause);
    assert_in_range(step, 0, 4);
    ASSERT_FAILS(unanimous_in(comm, vtkp_mpi_series_close(solver.series)), status, cause);
    assert_memory_equal(vtkp_message(context), "consumer: ", 10);
}

TEST(a_failure_of_one_consumer_rank_reaches_all)
{
    if (is_solver) {
        expect_consumer_to_fail(VTKP_ERROR_DATA, "the flow is 100% wrong");
        return;
    }
    vtkp_stream *stream = open_consumer();
    vtkp_dataset *dataset;
    expect_step(stream, 0);
    assert_int_equal(vtkp_stream_fail(stream, VTKP_OK, "nothing"), VTKP_OK);
    if (own_rank == consumers - 1)
        vtkp_stream_fail(stream, VTKP_ERROR_DATA, "the flow is 100% wrong");
    ASSERT_FAILS(unanimous_in(comm, vtkp_stream_receive(stream, &dataset, NULL)), VTKP_ERROR_DATA,
                 "100% wrong");
    expect_end(stream);
    ASSERT_FAILS(unanimous_in(comm, vtkp_stream_close(stream)), VTKP_ERROR_DATA, "100% wrong");
}

TEST(a_failure_of_one_solver_rank_reaches_all)
{
    for (int writes_again = 0; writes_again < 2; writes_again++) {
        if (is_solver) {
            const struct solver solver = start_solver("");
            assert_int_equal(vtkp_stream_series_fail(solver.series, VTKP_OK, "nothing"), VTKP_OK);
            ASSERT_OK(send_step(&solver, 0));
            if (own_rank == solvers - 1)
                vtkp_stream_series_fail(solver.series, VTKP_ERROR_DATA, "it has diverged");
            if (writes_again)
                ASSERT_FAILS(send_step(&solver, 1), VTKP_ERROR_DATA, "it has diverged");
            ASSERT_FAILS(unanimous_in(comm, vtkp_mpi_series_close(solver.series)), VTKP_ERROR_DATA,
                         "it has diverged");
            continue;
        }
        vtkp_stream *stream = open_consumer();
        vtkp_dataset *dataset;
        expect_step(stream, 0);
        ASSERT_FAILS(unanimous_in(comm, vtkp_stream_receive(stream, &dataset, NULL)),
                     VTKP_ERROR_DATA, "it has diverged");
        assert_memory_equal(vtkp_message(context), "solver: ", 8);
        expect_end(stream);
        ASSERT_FAILS(unanimous_in(comm, vtkp_stream_close(stream)), VTKP_ERROR_DATA, "diverged");
    }
}

TEST(a_solver_rank_may_fail_after_the_consumers_have_left)
{
    for (int writes = 0; writes < 3; writes++) {
        if (!is_solver) {
            ASSERT_OK(vtkp_stream_close(open_consumer()));
            continue;
        }
        const struct solver solver = start_solver("");
        int step = 0;
        while (!fact_of(&solver, VTKP_STREAM_HAS_ENDED))
            ASSERT_OK(send_step(&solver, step++));
        if (own_rank == solvers - 1)
            vtkp_stream_series_fail(solver.series, VTKP_ERROR_DATA, "it has diverged");
        for (int i = 0; i < writes; i++)
            ASSERT_FAILS(send_step(&solver, step++), VTKP_ERROR_DATA, "it has diverged");
        ASSERT_FAILS(unanimous_in(comm, vtkp_mpi_series_close(solver.series)), VTKP_ERROR_DATA,
                     "it has diverged");
        char expected[64];
        (void)snprintf(expected, sizeof expected, "rank %d: it has diverged", solvers - 1);
        assert_string_equal(vtkp_message(context), expected);
    }
}

TEST(a_failure_to_write_reaches_the_solver)
{
    if (is_solver) {
        expect_consumer_to_fail(VTKP_ERROR_UNSUPPORTED, "only for HDF5");
        return;
    }
    vtkp_stream *stream = open_consumer();
    vtkp_mpi_series *series = open_series("run.pvd");
    ASSERT_OK(vtkp_set_options(context, "codec=delta"));
    ASSERT_FAILS(unanimous_in(comm, vtkp_stream_forward(stream, series)), VTKP_ERROR_UNSUPPORTED,
                 "only for HDF5");
    ASSERT_OK(vtkp_mpi_series_close(series));
    ASSERT_FAILS(vtkp_stream_close(stream), VTKP_ERROR_UNSUPPORTED, "only for HDF5");
}

TEST(a_failure_after_the_last_step_reaches_the_solver)
{
    if (is_solver) {
        const struct solver solver = start_solver("");
        ASSERT_FAILS(unanimous_in(comm, vtkp_mpi_series_close(solver.series)), VTKP_ERROR_IO,
                     "disk is full");
        return;
    }
    vtkp_stream *stream = open_consumer();
    expect_end(stream);
    vtkp_stream_fail(stream, VTKP_ERROR_IO, "the disk is full");
    ASSERT_FAILS(vtkp_stream_close(stream), VTKP_ERROR_IO, "disk is full");
}

TEST(an_end_that_cannot_be_opened_tells_the_other)
{
    vtkp_stream *stream;
    vtkp_mpi_series *series;
    vtkp_dataset *dataset;
    if (is_solver) {
        ASSERT_REFUSED(vtkp_stream_series_create(context, comm, comm, &series),
                       "intercommunicator");
        expect_consumer_to_fail(VTKP_ERROR_ARGUMENT, "the place for the stream is NULL");
        ASSERT_REFUSED(
            vtkp_stream_series_create(context, comm, intercomm, own_rank ? &series : NULL),
            "the place for the series is NULL");
        return;
    }
    ASSERT_REFUSED(vtkp_stream_open(context, comm, MPI_COMM_NULL, &stream), "intercommunicator");
    ASSERT_REFUSED(vtkp_stream_open(context, comm, intercomm, own_rank ? &stream : NULL),
                   "is NULL");
    stream = open_consumer();
    ASSERT_REFUSED(unanimous_in(comm, vtkp_stream_receive(stream, &dataset, NULL)),
                   "solver: rank 0: the place");
    expect_end(stream);
    ASSERT_REFUSED(vtkp_stream_close(stream), "solver: rank 0: the place");
}

TEST(wrong_calls_are_refused)
{
    MPI_Comm part, bridge;
    vtkp_dataset *dataset;
    ASSERT_REFUSED(vtkp_stream_split(context, WORLD, VTKP_STREAM_SOLVER, &part, &bridge),
                   "no rank is a consumer");
    ASSERT_REFUSED(vtkp_stream_split(context, WORLD, rank + 1, &part, &bridge), "unknown side 2");
    assert_true(part == MPI_COMM_NULL && bridge == MPI_COMM_NULL);
    ASSERT_REFUSED(vtkp_stream_split(context, intercomm, !is_solver, &part, &bridge),
                   "the communicator must not be an intercommunicator");
    assert_int_equal(vtkp_stream_series_query(NULL, VTKP_STREAM_STEPS), VTKP_NO_ANSWER);
    assert_int_equal(vtkp_stream_receive(NULL, &dataset, NULL), VTKP_ERROR_ARGUMENT);
    assert_int_equal(vtkp_stream_close(NULL), VTKP_OK);
    if (!is_solver) {
        vtkp_stream *stream = open_consumer();
        assert_int_equal(vtkp_stream_query(stream, 0), VTKP_NO_ANSWER);
        vtkp_mpi_series *series = open_series("run.pvd");
        assert_int_equal(vtkp_stream_series_query(series, VTKP_STREAM_STEPS), VTKP_NO_ANSWER);
        ASSERT_FAILS(vtkp_stream_forward(stream, series), VTKP_ERROR_UNSUPPORTED, "solver: ");
        assert_int_equal(vtkp_stream_query(stream, VTKP_STREAM_STEPS), 1);
        ASSERT_OK(vtkp_mpi_series_close(series));
        ASSERT_OK(vtkp_stream_close(stream));
        return;
    }
    const struct solver solver = start_solver("codec=delta stream-compress=solver");
    ASSERT_FAILS(send_step(&solver, 0), VTKP_ERROR_UNSUPPORTED, "stream-compress=consumer");
    ASSERT_OK(vtkp_set_options(context, "stream-compress=consumer"));
    ASSERT_REFUSED(vtkp_mpi_series_write(solver.series, solver.mesh, (double)NAN), "not finite");
    ASSERT_OK(send_step(&solver, 0));
    ASSERT_OK(vtkp_set_options(context, own_rank ? "stream-full=drop" : ""));
    if (solvers > 1)
        ASSERT_REFUSED(send_step(&solver, 1), "'stream-full' differs");
    ASSERT_OK(vtkp_mpi_series_close(solver.series));
}

static int solve_with(vtkp_context *counted, const vtkp_dataset *mesh)
{
    vtkp_mpi_series *series;
    int status = vtkp_stream_series_create(counted, comm, intercomm, &series);
    for (int step = 0; step < 4 && status == VTKP_OK; step++) {
        vtkp_set_int(counted, VTKP_OPT_STREAM_COMPRESS, step == 3);
        status = vtkp_mpi_series_write(series, mesh, step);
        vtkp_nap();
    }
    const int closed = vtkp_mpi_series_close(series);
    return status == VTKP_OK ? closed : status;
}

static int consume_with(vtkp_context *counted)
{
    vtkp_stream *stream;
    vtkp_dataset *dataset;
    int status = vtkp_stream_open(counted, comm, intercomm, &stream);
    while (status == VTKP_OK && (status = vtkp_stream_receive(stream, &dataset, NULL)) == VTKP_OK &&
           dataset) {
        vtkp_reader *reader;
        vtkp_stream_fail(stream, vtkp_reader_open_dataset(counted, dataset, &reader), NULL);
        vtkp_dataset_destroy(dataset);
        vtkp_reader_close(reader);
    }
    const int closed = vtkp_stream_close(stream);
    return status == VTKP_OK ? closed : status;
}

/* Each allocation of the first rank of a side fails in turn; of many ranks, only some do. */
TEST(running_out_of_memory_reaches_both_sides)
{
    vtkp_dataset *mesh = make_solver(2000).mesh;
    ASSERT_OK(vtkp_set_array_options(mesh, VTKP_GEOMETRY, NULL, "static=on"));
    const int stride = ranks > 5 ? 53 : ranks > 2 ? 11 : 1;
    for (int culprit = 0; culprit <= solvers; culprit += solvers)
        for (int call = 1;; call += stride) {
            vtkp_context *counted;
            ledger.calls_left = 0;
            assert_int_equal(create_counted_context(&counted), VTKP_OK);
            ledger.calls_left = rank == culprit ? call : 0;
            const int status = is_solver ? solve_with(counted, mesh) : consume_with(counted);
            vtkp_context_destroy(counted);
            assert_int_equal(ledger.held, 0);
            meet();
            const bool has_failed = has_struck((int)ledger.calls_left, culprit);
            if (status != (has_failed ? VTKP_ERROR_MEMORY : VTKP_OK))
                fail_msg("allocation %d of rank %d gives rank %d the status %d", call, culprit,
                         rank, status);
            if (!has_failed)
                break;
        }
}

RUN_ON_SIDES(TOGETHER(both_sides_hear_of_a_failed_step_and_go_on),
             TOGETHER(a_failure_of_one_consumer_rank_reaches_all),
             TOGETHER(a_failure_of_one_solver_rank_reaches_all),
             TOGETHER(a_solver_rank_may_fail_after_the_consumers_have_left),
             TOGETHER(a_failure_to_write_reaches_the_solver),
             TOGETHER(a_failure_after_the_last_step_reaches_the_solver),
             TOGETHER(an_end_that_cannot_be_opened_tells_the_other),
             TOGETHER(wrong_calls_are_refused), TOGETHER(running_out_of_memory_reaches_both_sides))
