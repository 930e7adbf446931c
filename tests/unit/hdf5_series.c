/* A VTKHDF series whose writer is killed, or whose disk or memory runs out. HDF5 reads it back. */
#include "disk.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <vtkpress/hdf5.h>

#include "context/context.h"
#include "hdf5/log.h"
#include "ledger.h"

#define PATH "run.vtkhdf"

enum { STEPS = 5, MOST_POINTS = 300, MOST_STEPS = 4096 };

/* The mesh changes at every third step. */
static int64_t points_at(int64_t step)
{
    return MOST_POINTS - step / 3 % 7;
}

static double value_at(int64_t step, int64_t point)
{
    return (double)(1000 * step + point);
}

static int write_step(vtkp_context *writer, vtkp_series *series, int step)
{
    static double places[MOST_POINTS], values[MOST_POINTS];
    VTKP_UNUSED int waited = vtkp_wait(writer); /* The step before may have borrowed the values. */
    for (int point = 0; point < MOST_POINTS; point++) {
        places[point] = point + 1;
        values[point] = value_at(step, point);
    }
    vtkp_dataset *cloud;
    vtkp_unstructured_create(writer, VIEW(vtkp_packed(VTKP_FLOAT64, places, points_at(step), 1)),
                             &cloud);
    vtkp_set_vertex_cells(cloud);
    vtkp_add_point_array(cloud, "p", VIEW(vtkp_packed(VTKP_FLOAT64, values, points_at(step), 1)));
    vtkp_add_strings(cloud, VTKP_FIELD_DATA, "note", (const char *[]){ "unchanging" }, 1);
    int status = vtkp_series_write(series, cloud, step);
    vtkp_dataset_destroy(cloud);
    return status;
}

static void read_rows(hid_t file, const char *path, hid_t type, int64_t first, int64_t count,
                      void *to)
{
    const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT), all = H5Dget_space(dataset);
    const hid_t some = H5Screate_simple(1, (const hsize_t[]){ (hsize_t)count }, NULL);
    assert_true(H5Sselect_hyperslab(all, H5S_SELECT_SET, (const hsize_t[]){ (hsize_t)first, 0 },
                                    NULL, (const hsize_t[]){ (hsize_t)count, 1 }, NULL) >= 0);
    assert_true(H5Dread(dataset, type, some, all, H5P_DEFAULT, to) >= 0);
    assert_true(H5Sclose(some) >= 0 && H5Sclose(all) >= 0 && H5Dclose(dataset) >= 0);
}

static int64_t number_at(hid_t file, const char *path, int64_t row)
{
    int64_t number;
    read_rows(file, path, H5T_NATIVE_INT64, row, 1, &number);
    return number;
}

static void check_step(hid_t file, int64_t step)
{
    const int64_t points = points_at(step),
                  part = number_at(file, "VTKHDF/Steps/PartOffsets", step);
    double values[MOST_POINTS];
    assert_int_equal(number_at(file, "VTKHDF/Steps/Values", step), step);
    assert_int_equal(number_at(file, "VTKHDF/NumberOfPoints", part), points);
    assert_int_equal(number_at(file, "VTKHDF/Points",
                               number_at(file, "VTKHDF/Steps/PointOffsets", step) + points - 1),
                     points);
    assert_int_equal(number_at(file, "VTKHDF/Offsets",
                               number_at(file, "VTKHDF/Steps/CellOffsets", step) + part + points),
                     points);
    read_rows(file, "VTKHDF/PointData/p", H5T_NATIVE_DOUBLE,
              number_at(file, "VTKHDF/Steps/PointDataOffsets/p", step), points, values);
    for (int64_t point = 0; point < points; point++)
        assert_true(values[point] == value_at(step, point));
}

/* Returns the number of steps that a reader sees, which must be 0, 1, 2, ... and whole. */
static int check_series(void)
{
    int steps = -1;
    const hid_t file = H5Fopen(PATH, H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t count = H5Aopen_by_name(file, "VTKHDF/Steps", "NSteps", H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Aread(count, H5T_NATIVE_INT, &steps) >= 0 && H5Aclose(count) >= 0);
    for (int step = 0; step < steps;
         step += step + STEPS < steps ? 1 + (steps - STEPS - step) / 3 : 1)
        check_step(file, step);
    assert_true(H5Fclose(file) >= 0);
    return steps;
}

/* Each step is tried twice, as a solver might after freeing some space. */
static int run_series(vtkp_context *writer, int first_step, int end)
{
    vtkp_series *series;
    int status = vtkp_hdf5_series_restart(writer, PATH, first_step, &series);
    for (int step = first_step; step < end && status == VTKP_OK; step++)
        if (write_step(writer, series, step) != VTKP_OK)
            status = write_step(writer, series, step);
    return vtkp_series_close(series) == VTKP_OK ? status : VTKP_ERROR_IO;
}

static void restore(struct bytes file)
{
    FILE *copy = fopen(PATH, "wb");
    assert_true(copy && fwrite(file.data, 1, file.size, copy) == file.size && fclose(copy) == 0);
}

TEST(a_series_survives_a_kill_at_any_system_call)
{
    ASSERT_OK(run_series(context, 0, 4 * STEPS));
    const struct bytes before = contents_of(PATH);
    for (int call = 1, outcome = 1; outcome != 0; call++) {
        restore(before);
        pid_t child = fork();
        if (child == 0) {
            disk.fault = KILL;
            disk.calls_left = call;
            _exit(run_series(context, 2, STEPS));
        }
        assert_int_equal(waitpid(child, &outcome, 0), child);
        assert_true(outcome == 0 || WTERMSIG(outcome) == SIGKILL);
        const int steps = check_series();
        assert_true(steps == 4 * STEPS || (steps >= 2 && steps <= STEPS));
        ASSERT_OK(run_series(context, steps, steps + 1));
        assert_int_equal(check_series(), steps + 1);
        assert_true(outcome != 0 || call > 10 * STEPS);
    }
}

/* A step is finished once its call, or in the background the wait after it, has returned. */
static void write_until_killed(int first_step, int mode, volatile int *finished)
{
    vtkp_series *series;
    alarm(60);
    vtkp_set_int(context, VTKP_OPT_MODE, mode);
    vtkp_hdf5_series_restart(context, PATH, first_step, &series);
    for (int step = first_step; write_step(context, series, step) == VTKP_OK; step++)
        *finished = step + (mode == VTKP_MODE_SYNC);
    _exit(1);
}

TEST(no_finished_step_is_lost_to_200_random_kills)
{
    enum { KILLS = 200, KILLS_PER_RUN = 4, LATEST_NS = 4 * 1000 * 1000 };
    FILE *board = tmpfile();
    assert_true(board && ftruncate(fileno(board), sizeof(int)) == 0);
    volatile int *finished =
        mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED, fileno(board), 0);
    uint64_t seed = 17;
    for (int round = 0, steps = 0; round < KILLS; round++) {
        if (round % KILLS_PER_RUN == 0)
            ASSERT_OK(run_series(context, steps = 0, 0));
        *finished = -1;
        pid_t child = fork();
        if (child == 0)
            write_until_killed(steps, round % 4, finished);
        int outcome = 0;
        while (*finished < 0 && waitpid(child, &outcome, WNOHANG) == 0)
            nanosleep(&(struct timespec){ .tv_nsec = LATEST_NS / 32 }, NULL);
        nanosleep(&(struct timespec){ .tv_nsec = (long)random_below(&seed, LATEST_NS) }, NULL);
        assert_true(kill(child, SIGKILL) == 0 && waitpid(child, &outcome, 0) == child);
        assert_int_equal(WTERMSIG(outcome), SIGKILL);
        const int seen = check_series();
        assert_in_range(seen, *finished, *finished + 1);
        ASSERT_OK(run_series(context, MOST_STEPS, 0));
        steps = check_series();
        assert_in_range(steps, seen, seen + 1);
        assert_int_equal(count_files(), 1);
    }
    assert_true(munmap((void *)finished, sizeof(int)) == 0 && fclose(board) == 0);
}

TEST(a_series_goes_on_after_any_call_has_met_a_full_disk)
{
    ASSERT_OK(run_series(context, 0, 4 * STEPS));
    const struct bytes before = contents_of(PATH);
    const int descriptors = count_descriptors();
    vtkp_set_int(context, VTKP_OPT_SYNC, 1);
    for (int call = 1; disk.calls_left <= 0; call++) {
        restore(before);
        disk.fault = call % 2 ? FULL : SHORT_THEN_FULL;
        disk.calls_left = call;
        const int status = run_series(context, 2, STEPS), calls_left = disk.calls_left;
        disk.calls_left = disk.is_full = 0;
        const int steps = check_series();
        assert_true(status == VTKP_OK ? steps == STEPS
                                      : steps == 4 * STEPS || (steps >= 2 && steps <= STEPS));
        disk.calls_left = calls_left;
    }
    disk.calls_left = 0;
    assert_int_equal(count_descriptors(), descriptors);
}

TEST(a_disk_that_stays_full_keeps_every_finished_step)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    for (int round = 0; round < 16; round++) {
        vtkp_series *series;
        vtkp_set_int(context, VTKP_OPT_MODE, round % 2 ? VTKP_MODE_ASYNC : VTKP_MODE_SYNC);
        ASSERT_OK(vtkp_hdf5_series_create(context, PATH, &series));
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 20000 + 9601 * (rlim_t)round, usual.rlim_max });
        int steps = 0, status;
        while ((status = write_step(context, series, steps)) == VTKP_OK &&
               (status = vtkp_wait(context)) == VTKP_OK)
            steps++;
        setrlimit(RLIMIT_FSIZE, &usual);
        ASSERT_FAILS(status, VTKP_ERROR_IO, "too large");
        /* In the background, the last step may have been written, but without the space for the
         * metadata that shows it. */
        assert_in_range(check_series(), steps - (steps > 0 && round % 2), steps);
        ASSERT_OK(write_step(context, series, steps));
        ASSERT_OK(vtkp_series_close(series));
        assert_int_equal(check_series(), steps + 1);
    }
}

TEST(any_allocation_may_fail)
{
    ASSERT_OK(run_series(context, 0, 2));
    const struct bytes before = contents_of(PATH);
    for (int mode = VTKP_MODE_SYNC; mode <= VTKP_MODE_ASYNC; mode++)
        for (int status = VTKP_ERROR_MEMORY, failing = 2; status != VTKP_OK;
             failing += 1 + 6 * mode) {
            vtkp_context *writer;
            ledger.calls_left = failing;
            ASSERT_OK(create_counted_context(&writer));
            vtkp_series *series;
            vtkp_set_int(writer, VTKP_OPT_MODE, mode);
            vtkp_set_int(writer, VTKP_OPT_THREADS, 1);
            restore(before);
            status = vtkp_hdf5_series_restart(writer, PATH, 1, &series);
            for (int step = 1; step < 3 && status == VTKP_OK; step++)
                if ((status = write_step(writer, series, step)) == VTKP_OK)
                    status = vtkp_wait(writer);
            const int closed = vtkp_series_close(series);
            status = status == VTKP_OK ? closed : status;
            vtkp_context_destroy(writer);
            assert_true(status == VTKP_OK || status == VTKP_ERROR_MEMORY);
            assert_int_equal(ledger.held, 0);
            assert_in_range(check_series(), status == VTKP_OK ? 3 : 1, 3);
            status = ledger.calls_left > 0 ? status : VTKP_ERROR_MEMORY;
        }
    ledger.calls_left = 0;
}

TEST(a_step_gets_no_dearer_and_takes_no_more_memory)
{
    enum { THIRD = 1000 };
    vtkp_context *writer;
    ASSERT_OK(create_counted_context(&writer));
    vtkp_series *series;
    int64_t cost[3], peak[3];
    ASSERT_OK(vtkp_hdf5_series_create(writer, PATH, &series));
    for (int third = 0; third < 3; third++) {
        disk.bytes_written = 0;
        ledger.most_held = 0;
        for (int step = third * THIRD; step < (third + 1) * THIRD; step++)
            ASSERT_OK(write_step(writer, series, step));
        cost[third] = disk.bytes_written;
        peak[third] = ledger.most_held;
    }
    ASSERT_OK(vtkp_series_close(series));
    vtkp_context_destroy(writer);
    assert_true(VTKP_MAX(cost[1], cost[2]) < cost[0] + cost[0] / 2 &&
                peak[2] < peak[0] + peak[0] / 10);
    assert_int_equal(check_series(), 3 * THIRD);
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
}

TEST(all_modes_give_the_same_bytes_and_going_back_frees_the_space)
{
    ASSERT_OK(run_series(context, 0, STEPS));
    const struct bytes first = contents_of(PATH);
    for (int mode = VTKP_MODE_ASYNC; mode <= VTKP_MODE_HYBRID; mode++) {
        vtkp_set_int(context, VTKP_OPT_MODE, mode);
        ASSERT_OK(run_series(context, 0, STEPS));
        assert_same(contents_of(PATH), first);
    }
    ASSERT_OK(run_series(context, STEPS, 120));
    assert_true(contents_of(PATH).size > 2 * first.size);
    ASSERT_OK(run_series(context, STEPS, STEPS));
    assert_true(contents_of(PATH).size < first.size + first.size / 2);
    assert_int_equal(check_series(), STEPS);
}

TEST(a_series_has_one_writer)
{
    vtkp_series *first, *second;
    ASSERT_OK(vtkp_hdf5_series_create(context, PATH, &first));
    ASSERT_FAILS(vtkp_hdf5_series_restart(context, PATH, 0, &second), VTKP_ERROR_IO,
                 "another writer");
    ASSERT_REFUSED(vtkp_series_add(first, "a.vtu", 0), "holds its steps itself");
    ASSERT_OK(vtkp_series_close(first));
    disk.lock_error = ENOLCK;
    ASSERT_OK(vtkp_hdf5_series_create(context, PATH, &first));
    ASSERT_OK(write_step(context, first, 0));
    ASSERT_OK(run_series(context, 1, 3));
    ASSERT_FAILS(write_step(context, first, 1), VTKP_ERROR_IO, "another writer has changed");
    ASSERT_OK(vtkp_series_close(first));
    disk.lock_error = 0;
    assert_int_equal(check_series(), 3);
}

static void assert_restart_refused(struct bytes file, const char *cause)
{
    vtkp_series *series;
    restore(file);
    ASSERT_FAILS(vtkp_hdf5_series_restart(context, PATH, 2, &series), VTKP_ERROR_DATA, cause);
    assert_same(contents_of(PATH), file);
}

TEST(a_restart_leaves_alone_what_it_cannot_continue)
{
    ASSERT_OK(vtkp_hdf5_write(context, image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1)), PATH));
    assert_restart_refused(contents_of(PATH), "no VTKHDF series");
    assert_int_equal(remove(PATH), 0);
    ASSERT_OK(run_series(context, 0, STEPS));
    struct bytes file = contents_of(PATH);
    assert_restart_refused((struct bytes){ file.data, file.size - 1 }, "cut short");

    restore(file);
    const hid_t changed = H5Fopen(PATH, H5F_ACC_RDWR, H5P_DEFAULT);
    assert_true(H5Gclose(H5Gcreate2(changed, "mine", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)) >= 0);
    assert_true(H5Fclose(changed) >= 0);
    assert_restart_refused(contents_of(PATH), "another program has changed it");

    static const char in_log[] = "/VTKHDF/Steps/PointOffsets";
    size_t at = 0;
    while (memcmp(file.data + at, in_log, sizeof in_log) != 0)
        at++;
    file.data[at + 1] = 'W';
    assert_restart_refused(file, "the log of the steps is damaged");
}

/* Changes one byte of what the latest step has left for the next, and mends the checksum. */
static void forge_log(struct bytes file, uint64_t *seed)
{
    static const uint8_t choices[] = { 0, 1, 2, 3, 22, 126, 127, 128, 255 };
    const struct vtkp_input input = vtkp_memory_input(file.data, (int64_t)file.size);
    const struct vtkp_call call = vtkp_call_of(context);
    struct vtkp_buffer script = { .allocator = call.allocator };
    struct vtkp_h5_record record;
    int64_t at = (int64_t)file.size;
    while (vtkp_read_record(&input, --at, &record, &script, call.error) != VTKP_OK)
        assert_true(at > 0);
    struct vtkp_script_cursor cursor = vtkp_cursor_over(&script), chosen = { NULL, 0, false };
    size_t candidates = 0;
    for (struct vtkp_instruction order; vtkp_take_instruction(&cursor, &order);)
        if ((order.action == VTKP_H5_NOTE || order.action == VTKP_H5_ARRAY) &&
            random_below(seed, ++candidates) == 0)
            chosen = order.arguments;
    assert_true(chosen.size > 0);
    script.bytes[(size_t)(chosen.bytes - script.bytes) + random_below(seed, chosen.size)] =
        choices[random_below(seed, sizeof choices)];
    vtkp_encode_record(record, &script, (uint8_t *)file.data + at);
    memcpy(file.data + at + VTKP_H5_RECORD_SIZE, script.bytes, script.size);
    vtkp_buffer_free(&script);
}

TEST(wrong_shapes_and_places_in_the_log_never_crash_a_restart)
{
    enum { ROUNDS = 400 };
    ASSERT_OK(run_series(context, 0, 1));
    const struct bytes original = contents_of(PATH), file = contents_of(PATH);
    uint64_t seed = 1;
    int refusals = 0;
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(file.data, original.data, file.size);
        forge_log(file, &seed);
        restore(file);
        /* The mesh changes within these steps. */
        refusals += run_series(context, 1, 4) != VTKP_OK;
    }
    assert_in_range(refusals, ROUNDS / 10, ROUNDS - 1);
}

RUN_TESTS(LISTED(wrong_shapes_and_places_in_the_log_never_crash_a_restart),
          LISTED(a_series_survives_a_kill_at_any_system_call),
          LISTED(no_finished_step_is_lost_to_200_random_kills),
          LISTED(a_series_goes_on_after_any_call_has_met_a_full_disk),
          LISTED(a_disk_that_stays_full_keeps_every_finished_step), LISTED(any_allocation_may_fail),
          LISTED(a_step_gets_no_dearer_and_takes_no_more_memory),
          LISTED(all_modes_give_the_same_bytes_and_going_back_frees_the_space),
          LISTED(a_series_has_one_writer), LISTED(a_restart_leaves_alone_what_it_cannot_continue))
