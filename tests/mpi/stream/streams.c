/* Streams between the first ranks and the others. */
#include <math.h>

#include "base/process.h"
#include "block/digest.h"
#include "ledger.h"
#include "steps.h"

/* ---- What a reader finds ---- */

static void note(struct vtkp_digest *digest, const void *bytes, int64_t size)
{
    *digest = vtkp_digest_bytes(*digest, bytes, (size_t)size);
}

static void note_text(struct vtkp_digest *digest, const char *text)
{
    note(digest, text ? text : "", text ? (int64_t)strlen(text) : 0);
}

static void note_array(struct vtkp_digest *digest, vtkp_reader *reader, int64_t array)
{
    void *bytes;
    int64_t size;
    ASSERT_OK(vtkp_read_all(reader, array, &bytes, &size));
    note(digest, bytes, size);
    vtkp_free(context, bytes);
    for (int fact = VTKP_QUERY_ARRAY_PLACE; fact <= VTKP_QUERY_ARRAY_ROLES; fact++)
        note(digest, &(int64_t){ vtkp_query_int(reader, fact, array) }, 8);
    for (int fact = VTKP_QUERY_ARRAY_ERROR_BOUND; fact <= VTKP_QUERY_ARRAY_MAX_ERROR; fact++)
        note(digest, &(double){ vtkp_query_real(reader, fact, array) }, 8);
    note_text(digest, vtkp_query_text(reader, VTKP_QUERY_ARRAY_NAME, array));
    note_text(digest, vtkp_query_text(reader, VTKP_QUERY_ARRAY_ERROR_MODE, array));
    note_text(digest, vtkp_query_component_name(reader, array, 1));
}

/* It covers the values, their bounds and the tree, but not the order of the arrays. It closes the
 * reader. NOLINTNEXTLINE(misc-no-recursion) */
static uint64_t digest_of(vtkp_reader *reader, bool with_extent)
{
    struct vtkp_digest digest = { { 0, 0 } };
    const char *kind = vtkp_query_text(reader, VTKP_QUERY_KIND, 0);
    const bool is_index = strstr(kind, "MultiBlock") || strstr(kind, "Collection");
    note_text(&digest, kind);
    for (int64_t i = 0; !is_index && i < vtkp_query_int(reader, VTKP_QUERY_ARRAY_COUNT, 0); i++) {
        struct vtkp_digest term = { { 0, 0 } };
        note_array(&term, reader, i);
        vtkp_add_digest(&digest, term);
    }
    for (int i = 0; with_extent && i < 6; i++)
        note(&digest, &(int64_t){ vtkp_query_int(reader, VTKP_QUERY_EXTENT, i) }, 8);
    for (int64_t i = 0; is_index && i < vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0); i++) {
        vtkp_reader *part;
        note(&digest, &(double){ vtkp_query_real(reader, VTKP_QUERY_PART_TIME, i) }, 8);
        if (!vtkp_query_text(reader, VTKP_QUERY_PART_FILE, i))
            continue;
        ASSERT_OK(vtkp_reader_open_part(reader, i, &part));
        note(&digest, &(uint64_t){ digest_of(part, with_extent) }, 8);
    }
    vtkp_reader_close(reader);
    return digest.words[0];
}

/* The file of a box has its corner as its origin, while its dataset may have a first index. */
static bool has_same_extents(const char *format)
{
    return strcmp(format, ".vthb") != 0;
}

static uint64_t digest_of_file(const char *stem, int number, const char *format)
{
    char path[64];
    vtkp_reader *reader;
    (void)snprintf(path, sizeof path, "%s%d%s", stem, number, format);
    ASSERT_OK(vtkp_reader_open(context, path, &reader));
    return digest_of(reader, has_same_extents(format));
}

static vtkp_reader *reader_of(vtkp_dataset *dataset)
{
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open_dataset(context, dataset, &reader));
    return reader;
}

/* VTK compares the values too, but knows nothing of the bounds that the files state. */
TEST(staged_series_state_what_direct_ones_do)
{
    for (int i = 0; VTKP_HAVE_EXPAT && i < staging_count; i++) {
        if (ranks > 2 && !strstr(stagings[i].solver, "error"))
            continue;
        write_both(&stagings[i], i);
        if (rank == i % ranks && digest_of_file("direct", i, stagings[i].format) !=
                                     digest_of_file("staged", i, stagings[i].format))
            fail_msg("staging %d differs", i);
    }
}

TEST(a_dataset_reads_as_its_file)
{
    static const char *const formats[KINDS] = { ".vti", ".vtr", ".vts",  ".vtu", ".vtp",
                                                ".vti", ".vtm", ".vthb", ".vtu" };
    for (int kind = 0; VTKP_HAVE_EXPAT && rank == 0 && kind < KINDS; kind++) {
        char path[32];
        vtkp_dataset *dataset = make_step(kind, 1);
        if (kind < FIRST_COMPOSITE)
            ASSERT_OK(vtkp_set_array_options(dataset, VTKP_POINT_DATA, "pressure", "store=native"));
        if (kind == FLAT_MESH)
            ASSERT_OK(vtkp_set_array_options(dataset, VTKP_GEOMETRY, "points", "rel-error=0"));
        (void)snprintf(path, sizeof path, "whole%d%s", kind, formats[kind]);
        ASSERT_OK(vtkp_write(context, dataset, path));
        if (digest_of(reader_of(dataset), has_same_extents(formats[kind])) !=
            digest_of_file("whole", kind, formats[kind]))
            fail_msg("%s differs", path);
    }
    vtkp_reader *reader;
    ASSERT_REFUSED(vtkp_reader_open_dataset(context, NULL, &reader), "the dataset is NULL");
    assert_null(reader);
}

/* ---- A mesh whose values tell their step and rank ---- */

/* An array of the first rank takes several messages, and the last is short. */
static int64_t points_of(int solver)
{
    return solver == 0 ? 70000 : solver == 1 ? 0 : 100;
}

static double value_at(int step, int solver, int64_t point)
{
    return 1e6 * step + 1e5 * solver + (double)point;
}

struct solver {
    vtkp_mpi_series *series;
    vtkp_dataset *mesh;
    double *values;
    int32_t *ids;
};

static struct solver make_solver(int64_t points)
{
    struct solver solver = { .values = test_memory(8 * (size_t)points),
                             .ids = test_memory(4 * (size_t)points) };
    for (int32_t i = 0; i < points; i++)
        solver.ids[i] = i;
    const vtkp_array ids = vtkp_packed(VTKP_INT32, solver.ids, points, 1);
    vtkp_unstructured_create(
        context, VIEW(vtkp_packed(VTKP_FLOAT32, test_memory(4 * (size_t)points), points, 1)),
        &solver.mesh);
    vtkp_set_cells_of_type(owned(solver.mesh), VTKP_VERTEX, &ids, NULL, 0);
    vtkp_add_point_array(solver.mesh, "u",
                         VIEW(vtkp_packed(VTKP_FLOAT64, solver.values, points, 1)));
    return solver;
}

static struct solver start_solver(const char *options)
{
    ASSERT_OK(vtkp_set_options(context, options));
    struct solver solver = make_solver(points_of(own_rank));
    solver.series = open_solver();
    return solver;
}

/* The values are spoilt at once, as a solver would do. */
static int send_step(const struct solver *solver, int step)
{
    for (int64_t i = 0; i < points_of(own_rank); i++)
        solver->values[i] = value_at(step, own_rank, i);
    const int status = vtkp_mpi_series_write(solver->series, solver->mesh, step);
    memset(solver->values, 0xFF, 8 * (size_t)points_of(own_rank));
    return unanimous_in(comm, status);
}

static void check_values(vtkp_dataset *dataset, int step)
{
    vtkp_reader *reader = reader_of(dataset);
    const int first = (own_rank * solvers + consumers - 1) / consumers;
    const int end = ((own_rank + 1) * solvers + consumers - 1) / consumers;
    assert_int_equal(vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0), end - first);
    void *bytes = NULL;
    int64_t size = 0, at = 0, wrong = 0;
    if (end > first)
        ASSERT_OK(
            vtkp_read_all(reader, vtkp_find_array(reader, VTKP_POINT_DATA, "u"), &bytes, &size));
    for (int solver = first; solver < end; solver++)
        for (int64_t i = 0; i < points_of(solver); i++, at++)
            wrong += 8 * at >= size || ((const double *)bytes)[at] != value_at(step, solver, i);
    assert_int_equal(wrong, 0);
    assert_int_equal(size, 8 * at);
    vtkp_free(context, bytes);
    vtkp_reader_close(reader);
}

static vtkp_dataset *take_step(vtkp_stream *stream, int step)
{
    vtkp_dataset *dataset;
    double time;
    ASSERT_OK(vtkp_stream_receive(stream, &dataset, &time));
    assert_non_null(dataset);
    assert_true(time == step);
    return dataset;
}

static void expect_step(vtkp_stream *stream, int step)
{
    vtkp_dataset *dataset = take_step(stream, step);
    check_values(dataset, step);
    vtkp_dataset_destroy(dataset);
}

static void expect_end(vtkp_stream *stream)
{
    vtkp_dataset *dataset;
    for (int again = 0; again < 2; again++) {
        ASSERT_OK(vtkp_stream_receive(stream, &dataset, NULL));
        assert_null(dataset);
    }
}

static int64_t count(const struct solver *solver, int fact)
{
    return vtkp_stream_series_query(solver->series, fact);
}

static void pause_briefly(void)
{
    for (int i = 0; i < 25; i++)
        vtkp_nap();
}

/* ---- The queue ---- */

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
        assert_int_equal(count(&solver, VTKP_STREAM_STEPS), ALL);
        assert_int_equal(count(&solver, VTKP_STREAM_DROPPED), 0);
        assert_in_range(count(&solver, VTKP_STREAM_WAITS), 1, ALL - 1);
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
        assert_int_equal(count(&solver, VTKP_STREAM_STEPS), 3);
        assert_int_equal(count(&solver, VTKP_STREAM_DROPPED), 4);
        assert_int_equal(count(&solver, VTKP_STREAM_WAITS), 0);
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
        assert_int_equal(count(&solver, VTKP_STREAM_STEPS) + count(&solver, VTKP_STREAM_DROPPED),
                         ALL);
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
            assert_int_equal(count(&solver, VTKP_STREAM_HAS_ENDED), 1);
            assert_int_equal(count(&solver, VTKP_STREAM_STEPS), taken);
            assert_int_equal(count(&solver, VTKP_STREAM_DROPPED), 7 - taken);
            ASSERT_OK(vtkp_mpi_series_close(solver.series));
            continue;
        }
        vtkp_stream *stream = open_consumer();
        for (int step = 0; step < taken; step++)
            expect_step(stream, step);
        ASSERT_OK(vtkp_stream_close(stream));
    }
}

/* ---- What travels, and what is compressed where ---- */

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
            const int64_t points = points_of(own_rank), before = count(&solver, VTKP_STREAM_BYTES);
            if (step == 3 && points > 0) {
                solver.ids[0] = 1;
                ASSERT_OK(vtkp_set_array_options(solver.mesh, VTKP_GEOMETRY, NULL, "static=on"));
            }
            ASSERT_OK(send_step(&solver, step));
            const int64_t values = points * (step == 0 ? 16 : step == 3 ? 12 : 8);
            assert_in_range(count(&solver, VTKP_STREAM_BYTES) - before, values, values + 4096);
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
        assert_true(own_rank > 0 || count(&solver, VTKP_STREAM_BYTES) < 8 * points_of(0));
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

/* ---- Errors ---- */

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

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TOGETHER(staged_series_state_what_direct_ones_do),
        TOGETHER(a_dataset_reads_as_its_file),
        TOGETHER(a_slow_consumer_makes_the_solver_wait),
        TOGETHER(an_idle_consumer_misses_no_step),
        TOGETHER(a_late_consumer_gets_the_queue_and_the_rest_is_dropped),
        TOGETHER(all_ranks_drop_the_same_steps),
        TOGETHER(the_solver_goes_on_when_the_consumer_leaves),
        TOGETHER(static_arrays_travel_and_are_compressed_once),
        TOGETHER(compressed_blocks_go_to_the_file_as_they_are),
        TOGETHER(compressed_steps_are_read_on_many_threads),
        TOGETHER(both_sides_hear_of_a_failed_step_and_go_on),
        TOGETHER(a_failure_of_one_consumer_rank_reaches_all),
        TOGETHER(a_failure_of_one_solver_rank_reaches_all),
        TOGETHER(a_failure_to_write_reaches_the_solver),
        TOGETHER(a_failure_after_the_last_step_reaches_the_solver),
        TOGETHER(an_end_that_cannot_be_opened_tells_the_other),
        TOGETHER(wrong_calls_are_refused),
        TOGETHER(running_out_of_memory_reaches_both_sides),
    };
    choose_solvers(argc, argv);
    return cmocka_run_group_tests(tests, start_sides, end_sides);
}
