/* What ranks write together. tests/python/test_mpi.py has real readers look at such files. */
#include "fills.h"
#include "ranks.h"

#include <glob.h>
#include <math.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif
#if VTKP_HAVE_HDF5
#include <vtkpress/hdf5.h>
#endif

#include "mpi/group.h"
#include "mpi/order.h"

enum { ARRAYS = 8 };

static const struct {
    const char *path, *options;
} layouts[] = {
    { "out.vtu", "mpi-schedule=exact" },
    { "out.vtu", "mpi-schedule=predicted mpi-extra-space=0" },
    { "out.vtu", "codec=none" },
    { "out.pvtu", "codec=fast mpi-files=0" },
    { "out.pvtu", "mpi-files=2 mpi-schedule=exact encoding=base64" },
#if VTKP_HAVE_HDF5
    { "out.vtkhdf", "encoding=raw" },
    { "out.vtkhdf", "mpi-schedule=predicted" },
    { "out.vtkhdf", "codec=delta mpi-schedule=exact" },
    { "out.vtkhdf", "mpi-schedule=predicted block-size=16K" },
#endif
};

static int64_t points_of(int owner)
{
    return owner % 3 == 1 ? 0 : owner == 0 ? 400000 : 9000 * owner;
}

/* Noise in patches, so that estimates err both ways. */
static int32_t value_of(int owner, int array, int64_t point)
{
    uint64_t patch = (uint64_t)(point / 700 * ARRAYS + array) + 1,
             seed = patch * 7919 + (uint64_t)point;
    return next_random(&patch) % 3 ? owner : (int32_t)(next_random(&seed) >> 40);
}

static vtkp_dataset *make_piece(void)
{
    int64_t points = points_of(rank);
    vtkp_dataset *piece;
    vtkp_unstructured_create(
        context, VIEW(vtkp_packed(VTKP_FLOAT32, test_memory((size_t)points * 4), points, 1)),
        &piece);
    vtkp_set_vertex_cells(owned(piece));
    for (int array = 0; array < ARRAYS; array++) {
        int32_t *values = test_memory((size_t)points * sizeof *values);
        for (int64_t i = 0; i < points; i++)
            values[i] = value_of(rank, array, i);
        vtkp_add_point_array(piece, (const char[]){ (char)('a' + array), 0 },
                             VIEW(vtkp_packed(VTKP_INT32, points ? values : NULL, points, 1)));
    }
    return piece;
}

static void assert_array_is_right(int array, const int32_t *values, int64_t count)
{
    int64_t at = 0, wrong = 0;
    for (int owner = 0; owner < ranks; owner++)
        for (int64_t i = 0; i < points_of(owner); i++, at++)
            wrong += at >= count || values[at] != value_of(owner, array, i);
    assert_int_equal(count, at);
    assert_int_equal(wrong, 0);
}

static void check_xml_values(const char *path)
{
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open(context, path, &reader));
    for (int array = 0; array < ARRAYS; array++) {
        const char name[] = { (char)('a' + array), 0 };
        void *bytes;
        int64_t size;
        ASSERT_OK(
            vtkp_read_all(reader, vtkp_find_array(reader, VTKP_POINT_DATA, name), &bytes, &size));
        assert_array_is_right(array, bytes, size / (int64_t)sizeof(int32_t));
        vtkp_free(context, bytes);
    }
    vtkp_reader_close(reader);
}

#if VTKP_HAVE_HDF5
static void check_hdf5_values(const char *path)
{
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    for (int array = 0; array < ARRAYS; array++) {
        char name[32];
        (void)snprintf(name, sizeof name, "/VTKHDF/PointData/%c", 'a' + array);
        hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
        int64_t count = H5Sget_simple_extent_npoints(space);
        assert_true(count > 0);
        int32_t *values = test_memory((size_t)count * sizeof *values);
        assert_true(H5Dread(dataset, H5T_NATIVE_INT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
        assert_array_is_right(array, values, count);
        assert_true(H5Sclose(space) >= 0 && H5Dclose(dataset) >= 0);
    }
    assert_true(H5Fclose(file) >= 0);
}
#endif

static void check_values(const char *path)
{
#if VTKP_HAVE_HDF5
    if (strstr(path, ".vtkhdf")) {
        if (rank == 0) /* It has written the metadata, and so has registered the filter. */
            check_hdf5_values(path);
        return;
    }
#endif
    if (VTKP_HAVE_EXPAT && rank == ranks - 1)
        check_xml_values(path);
}

static int count_overflows(void)
{
    int count = 0;
    for (int64_t i = 0; i < vtkp_report_int(context, VTKP_REPORT_ARRAYS, 0); i++) {
        int64_t slot = vtkp_report_int(context, VTKP_REPORT_SLOT_BYTES, i);
        count += slot > 0 && vtkp_report_int(context, VTKP_REPORT_STORED_BYTES, i) > slot;
    }
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, WORLD);
    return count;
}

TEST(every_layout_holds_all_values_in_the_same_bytes_for_any_threads)
{
    vtkp_dataset *piece = make_piece();
    for (size_t i = 0; i < VTKP_COUNT_OF(layouts); i++) {
        ASSERT_OK(vtkp_set_options(context, layouts[i].options));
        ASSERT_OK(vtkp_set_options(context, "threads=1 mpi-overlap=off mpi-reorder=off"));
        ASSERT_OK(write_together(piece, layouts[i].path));
        if (ranks > 1 && strstr(layouts[i].options, "predicted"))
            assert_true(count_overflows() > 0);
        check_values(layouts[i].path);
        uint64_t digest = digest_of_folder();
        ASSERT_OK(vtkp_set_options(context, "mpi-overlap=on mpi-reorder=on"));
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, 3 - rank % 3));
        ASSERT_OK(write_together(piece, layouts[i].path));
        assert_int_equal(digest_of_folder(), digest);
    }
}

TEST(the_exact_schedule_leaves_no_gap_and_room_prevents_overflow)
{
    vtkp_dataset *piece = make_piece();
    ASSERT_OK(write_together(piece, "a:b.vtu"));
    int64_t stored = 0;
    for (int64_t i = 0; i < vtkp_report_int(context, VTKP_REPORT_ARRAYS, 0); i++)
        stored += vtkp_report_int(context, VTKP_REPORT_STORED_BYTES, i);
    MPI_Allreduce(MPI_IN_PLACE, &stored, 1, MPI_INT64_T, MPI_SUM, WORLD);
    struct bytes file = contents_of("a:b.vtu");
    assert_string_equal(strchr(strstr(file.data, "<AppendedData"), '_') + 1 + stored,
                        "\n  </AppendedData>\n</VTKFile>\n");
    ASSERT_OK(vtkp_set_options(context, "mpi-schedule=predicted mpi-extra-space=5"));
    ASSERT_OK(write_together(piece, "out.vtu"));
    assert_int_equal(count_overflows(), 0);
    check_values("out.vtu");
}

static struct bytes first_piece_of(const char *path)
{
    char piece[1024];
    const char *ending = strrchr(path, '.');
    int stem = (int)(ending - path);
    if (strcmp(ending, ".pvtu") == 0)
        (void)snprintf(piece, sizeof piece, "%.*s/%.*s_0.vtu", stem, path, stem, path);
    else
        (void)snprintf(piece, sizeof piece, "%.*s%s", stem, path,
                       strcmp(ending, ".pvd") == 0 ? "_000000.vtu" : ending);
    return contents_of(piece);
}

/* MPI-IO limits the length of a path, and takes what comes before a colon for a file system. */
TEST(a_path_may_be_long_and_have_colons)
{
    static const char *const endings[] = { "vtu", "pvtu", "pvd", "vtkhdf" };
    const vtkp_dataset *piece = noisy_piece(100, "a");
    ASSERT_OK(vtkp_set_options(context, "mpi-files=1 mode=async"));
    for (int length = 1; length <= 231; length += 115)
        for (int i = 0; i < 3 + VTKP_HAVE_HDF5; i++) {
            char path[256], plain[16];
            (void)snprintf(path, sizeof path, "nfs:%0*d:.%s", length, 0, endings[i]);
            (void)snprintf(plain, sizeof plain, "plain.%s", endings[i]);
            ASSERT_OK(write_or_add_step(piece, path));
            ASSERT_OK(write_or_add_step(piece, plain));
            assert_same(first_piece_of(path), first_piece_of(plain));
        }
}

TEST(a_file_of_the_host_is_refused_only_under_mpi_io)
{
#ifdef H5_HAVE_PARALLEL
    const vtkp_array array = vtkp_packed(VTKP_FLOAT64, (const double[]){ 1, 2 }, 2, 1);
    char path[32];
    (void)snprintf(path, sizeof path, "own_%d.h5", rank);
    for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
        hid_t access = H5Pcreate(H5P_FILE_ACCESS);
        if (is_parallel)
            assert_true(H5Pset_fapl_mpio(access, MPI_COMM_SELF, MPI_INFO_NULL) >= 0);
        hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
        assert_int_equal(
            vtkp_hdf5_write_array(context, file, "a", &array, 1, (const int64_t[]){ 2 }),
            is_parallel ? VTKP_ERROR_UNSUPPORTED : VTKP_OK);
        assert_true(H5Fclose(file) >= 0 && H5Pclose(access) >= 0);
    }
#else
    skip();
#endif
}

TEST(a_relative_bound_spans_all_ranks)
{
    const double values[] = { -1.0 * rank, 3.0 * rank + 4, (double)NAN };
    const vtkp_array array = vtkp_packed(VTKP_FLOAT64, values, rank == 1 && ranks > 2 ? 0 : 3, 1);
    vtkp_dataset *piece;
    vtkp_unstructured_create(context, &array, &piece);
    vtkp_add_point_array(owned(piece), "values", &array);
    ASSERT_OK(vtkp_set_options(context, "rel-error=0.25"));
    for (size_t i = 0; i < VTKP_COUNT_OF(layouts); i++) {
        ASSERT_OK(write_together(piece, layouts[i].path));
        assert_true(vtkp_report_real(context, VTKP_REPORT_MAX_ERROR, 0) == ranks);
    }
}

static uint64_t run_series(const vtkp_dataset *piece, const char *mode)
{
    vtkp_mpi_series *series;
    ASSERT_OK(vtkp_set_options(context, mode));
    ASSERT_OK(unanimous(vtkp_mpi_series_create(context, WORLD, "run.pvd", &series)));
    for (int step = 0; step < 3; step++)
        ASSERT_OK(unanimous(vtkp_mpi_series_write(series, piece, step + 0.01 * rank)));
    ASSERT_REFUSED(unanimous(vtkp_mpi_series_write(series, piece, 1)), "does not come after");
    ASSERT_OK(unanimous(vtkp_mpi_series_close(series)));
    ASSERT_OK(unanimous(vtkp_mpi_series_restart(context, WORLD, "run.pvd", 1, &series)));
    ASSERT_OK(unanimous(vtkp_mpi_series_write(series, piece, 1.5)));
    ASSERT_OK(unanimous(vtkp_mpi_series_close(series)));
    struct bytes index = contents_of("run.pvd");
    assert_true(count_in(index, "<DataSet") == 2 && count_in(index, "timestep=\"1.5\"") == 1);
    return digest_of_folder();
}

TEST(a_series_restarts_and_is_the_same_from_the_background)
{
    vtkp_dataset *piece = make_piece();
    vtkp_set_array_options(piece, VTKP_GEOMETRY, NULL, "static=on");
    for (int files = 1; files < 9; files *= 2 * files) {
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_MPI_FILES, files));
        uint64_t digest = run_series(piece, "mode=sync");
        assert_int_equal(run_series(piece, files == 2 ? "mode=hybrid" : "mode=async"), digest);
        check_values(files == 1 ? "run_000001.vtu" : "run_000001.pvtu");
    }
    assert_int_equal(calls_off_the_main_thread, 0);
}

static int64_t threads_of_a_rank(void)
{
    struct vtkp_group group;
    ASSERT_OK(vtkp_open_group(&group, context, WORLD));
    ASSERT_OK(vtkp_leave_group(&group, VTKP_OK, NULL));
    return group.call.threads;
}

TEST(ranks_that_share_cores_divide_them)
{
    const struct vtkp_cpu_set cpus = vtkp_own_cpus();
    int share = VTKP_MAX(vtkp_count_cpus(&cpus) / ranks, 1);
#ifdef _OPENMP
    share = VTKP_MIN(share, omp_get_max_threads());
#endif
    assert_true(vtkp_count_cpus(&cpus) > 0 && threads_of_a_rank() == share);
    assert_int_equal(vtkp_option(&context->options, VTKP_OPT_THREADS), 0);
    assert_int_equal(setenv("OMP_NUM_THREADS", "7", 1), 0);
    assert_int_equal(threads_of_a_rank(), 0);
    assert_int_equal(unsetenv("OMP_NUM_THREADS"), 0);
    ASSERT_OK(vtkp_set_options(context, "threads=5"));
    assert_int_equal(threads_of_a_rank(), 5);
}

static int64_t time_of(const struct vtkp_turn *turns, int count)
{
    int64_t compressed = 0, written = 0;
    for (int i = 0; i < count; i++) {
        compressed += turns[i].compressing;
        written = VTKP_MAX(written, compressed) + turns[i].writing;
    }
    return written;
}

TEST(no_order_ends_sooner)
{
    enum { COUNT = 5 };
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        struct vtkp_turn turns[COUNT];
        for (int i = 0; i < COUNT; i++)
            turns[i] = (struct vtkp_turn){ i, (int64_t)random_below(&seed, 20),
                                           (int64_t)random_below(&seed, 20) };
        vtkp_order_turns(turns, COUNT);
        int64_t best = time_of(turns, COUNT);
        for (int swap = 0; swap < 500; swap++) {
            size_t other = random_below(&seed, COUNT);
            const struct vtkp_turn moved = turns[other];
            turns[other] = turns[0];
            turns[0] = moved;
            assert_true(time_of(turns, COUNT) >= best);
        }
    }
}

TEST(computed_and_padded_views_give_the_bytes_of_packed_ones)
{
    const vtkp_dataset *pieces[] = { owned(mesh_in_form(context, PLAIN, 2000 + rank)),
                                     owned(mesh_in_form(context, rank % 3 + 1, 2000 + rank)) };
    ASSERT_OK(vtkp_set_options(context, "rel-error=1e-3"));
    for (size_t i = 0; i < VTKP_COUNT_OF(layouts); i++) {
        ASSERT_OK(vtkp_set_options(context, layouts[i].options));
        ASSERT_OK(write_together(pieces[0], layouts[i].path));
        const uint64_t expected = digest_of_folder();
        ASSERT_OK(write_together(pieces[1], layouts[i].path));
        assert_int_equal(digest_of_folder(), expected);
    }
}

static void remove_folders(void)
{
    MPI_Barrier(WORLD);
    glob_t found = { 0 };
    glob("a/b/*/*", 0, NULL, &found);
    glob("a/b/*", GLOB_APPEND, NULL, &found);
    for (size_t i = 0; rank == 0 && i < found.gl_pathc; i++)
        assert_int_equal(remove(found.gl_pathv[i]), 0);
    globfree(&found);
    assert_true(rank > 0 || (rmdir("a/b") == 0 && rmdir("a") == 0));
    MPI_Barrier(WORLD);
}

TEST(folders_are_made_together_or_in_a_race)
{
    static const char *const paths[] = { "a/b/out.vtu", "a/b/out.pvtu", "a/b/run.pvd",
                                         "a/b/out.vtkhdf" };
    const vtkp_dataset *piece = noisy_piece(100, "p");
    for (int i = 0; i < 3 + VTKP_HAVE_HDF5; i++) {
        ASSERT_OK(vtkp_set_options(context, "create-folders=off"));
        ASSERT_FAILS(write_or_add_step(piece, paths[i]), VTKP_ERROR_IO, "set create-folders=on");
        ASSERT_OK(vtkp_set_options(context, "create-folders=on"));
        ASSERT_OK(write_or_add_step(piece, paths[i]));
        assert_true(contents_of(paths[i]).size > 100);
        remove_folders();
    }
    char own[32];
    (void)snprintf(own, sizeof own, "a/b/%d.vtu", rank);
    for (int race = 0; race < 20; race++) {
        ASSERT_OK(vtkp_write(context, piece, own));
        remove_folders();
    }
}

RUN_TOGETHER(TOGETHER(computed_and_padded_views_give_the_bytes_of_packed_ones),
             TOGETHER(folders_are_made_together_or_in_a_race),
             TOGETHER(every_layout_holds_all_values_in_the_same_bytes_for_any_threads),
             TOGETHER(the_exact_schedule_leaves_no_gap_and_room_prevents_overflow),
             TOGETHER(a_path_may_be_long_and_have_colons),
             TOGETHER(a_file_of_the_host_is_refused_only_under_mpi_io),
             TOGETHER(a_relative_bound_spans_all_ranks),
             TOGETHER(a_series_restarts_and_is_the_same_from_the_background),
             TOGETHER(ranks_that_share_cores_divide_them), TOGETHER(no_order_ends_sooner))
