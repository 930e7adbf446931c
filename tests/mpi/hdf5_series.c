/* One rank of a VTKHDF series fails. All must hear of it, and the file must keep its steps. */
#include "disk.h"
#include "ranks.h"

#include <vtkpress/mpi_hdf5.h>

#include "ledger.h"

/* This many values fill a chunk, and leave a rest that goes to the next rank. */
enum { POINTS = 9000 };

static int count_steps(void)
{
    int steps = -1;
    if (rank == 0) {
        const hid_t file = H5Fopen("run.vtkhdf", H5F_ACC_RDONLY, H5P_DEFAULT);
        const hid_t count =
            H5Aopen_by_name(file, "VTKHDF/Steps", "NSteps", H5P_DEFAULT, H5P_DEFAULT);
        const hid_t array = H5Dopen2(file, "VTKHDF/PointData/p", H5P_DEFAULT),
                    space = H5Dget_space(array);
        int32_t *values = calloc((size_t)H5Sget_simple_extent_npoints(space), sizeof *values);
        assert_true(H5Aread(count, H5T_NATIVE_INT, &steps) >= 0);
        assert_true(H5Dread(array, H5T_NATIVE_INT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
        assert_true(H5Sclose(space) >= 0 && H5Dclose(array) >= 0 && H5Aclose(count) >= 0 &&
                    H5Fclose(file) >= 0);
        free(values);
    }
    MPI_Bcast(&steps, 1, MPI_INT, 0, WORLD);
    return steps;
}

static int add_step(vtkp_context *writer, const vtkp_dataset *piece, int step)
{
    vtkp_mpi_series *series;
    int status = vtkp_mpi_hdf5_series_restart(writer, WORLD, "run.vtkhdf", step, &series);
    if (status == VTKP_OK)
        status = vtkp_mpi_series_write(series, piece, step);
    const int closed = vtkp_mpi_series_close(series);
    return status == VTKP_OK ? closed : status;
}

TEST(any_system_call_of_any_rank_may_fail)
{
    const vtkp_dataset *piece = noisy_piece(POINTS + 100 * rank, "p");
    for (int round = 0; round < 4; round++) {
        const int culprit = round % 2 * (ranks - 1);
        ASSERT_OK(vtkp_set_options(context, round / 2 ? "mode=async" : "mode=sync sync=on"));
        ASSERT_OK(add_step(context, piece, 0));
        for (int call = 1, is_struck = true; is_struck; call++) {
            disk = (struct disk){ .calls_left = rank == culprit ? call : 0, .fault = FULL };
            const int status = unanimous(add_step(context, piece, 1));
            is_struck = has_struck(disk.calls_left, culprit);
            disk.calls_left = 0;
            assert_true(status == VTKP_OK || (is_struck && status == VTKP_ERROR_IO));
            assert_in_range(count_steps(), status == VTKP_OK ? 2 : 1, 2);
        }
    }
}

TEST(any_allocation_of_any_rank_may_fail)
{
    const vtkp_dataset *piece = noisy_piece(10 + rank, "p");
    ASSERT_OK(add_step(context, piece, 0));
    for (int culprit = 0; culprit < ranks; culprit += ranks - (ranks > 1))
        for (int call = 1, is_struck = true; is_struck; call += 2) {
            vtkp_context *writer;
            ledger.calls_left = 0;
            ASSERT_OK(create_counted_context(&writer));
            ledger.calls_left = rank == culprit ? call : 0;
            const int status = add_step(writer, piece, 1);
            is_struck = has_struck((int)ledger.calls_left, culprit);
            vtkp_context_destroy(writer);
            assert_true(status == VTKP_OK || (is_struck && status == VTKP_ERROR_MEMORY));
            assert_int_equal(ledger.held, 0);
            assert_in_range(count_steps(), status == VTKP_OK ? 2 : 1, 2);
        }
    ledger.calls_left = 0;
}

TEST(a_step_that_does_not_fit_is_refused_on_all_ranks)
{
    vtkp_mpi_series *series;
    ASSERT_REFUSED(unanimous(vtkp_mpi_series_create(context, WORLD, "run.vtkhdf", &series)),
                   "vtkp_mpi_hdf5_series_create");
    ASSERT_OK(add_step(context, noisy_piece(3, "p"), 0));
    ASSERT_REFUSED(unanimous(add_step(context, noisy_piece(3, "q"), 1)),
                   "the steps before lack it");
    ASSERT_REFUSED(unanimous(add_step(context, noisy_piece(3, rank ? "q" : "p"), 1)), "must agree");
    assert_int_equal(count_steps(), 1);
}

TEST(no_write_replaces_a_running_series)
{
    vtkp_mpi_series *series;
    const vtkp_dataset *piece = noisy_piece(3, "p");
    ASSERT_OK(vtkp_mpi_hdf5_series_create(context, WORLD, "run.vtkhdf", &series));
    ASSERT_OK(vtkp_mpi_series_write(series, piece, 0));
    ASSERT_FAILS(unanimous(vtkp_mpi_hdf5_write(context, WORLD, piece, "run.vtkhdf")), VTKP_ERROR_IO,
                 "another writer has this series open");
    ASSERT_OK(vtkp_mpi_series_write(series, piece, 1));
    ASSERT_OK(vtkp_mpi_series_close(series));
    assert_int_equal(count_steps(), 2);
    ASSERT_OK(vtkp_mpi_hdf5_write(context, WORLD, piece, "run.vtkhdf"));
}

TEST(the_file_records_the_loosest_bound_of_any_rank)
{
    static const double values[] = { 0.1, 1.7, 2.9 };
    char own[32];
    vtkp_reader *reader;
    vtkp_dataset *piece;
    const vtkp_array points = vtkp_packed(VTKP_FLOAT64, values, 1, 3);
    (void)snprintf(own, sizeof own, "%d.vtu", rank);
    ASSERT_OK(vtkp_unstructured_create(context, &points, &piece));
    ASSERT_OK(vtkp_add_point_array(piece, "p", &points));
    ASSERT_OK(vtkp_set_array_options(piece, VTKP_POINT_DATA, "p",
                                     rank == ranks - 1 ? "abs-error=0.5" : "abs-error=0.01"));
    ASSERT_OK(vtkp_write(context, piece, own));
    vtkp_dataset_destroy(piece);
    ASSERT_OK(vtkp_reader_open(context, own, &reader));
    ASSERT_OK(vtkp_read_dataset(reader, &piece));
    vtkp_reader_close(reader);
    ASSERT_OK(vtkp_mpi_hdf5_write(context, WORLD, piece, "all.vtkhdf"));
    vtkp_dataset_destroy(piece);
    double found = 0;
    const hid_t file = H5Fopen("all.vtkhdf", H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t error =
        H5Aopen_by_name(file, "VTKHDF/PointData/p", "MaxError", H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Aread(error, H5T_NATIVE_DOUBLE, &found) >= 0 && found == 0.5);
    assert_true(H5Aclose(error) >= 0 && H5Fclose(file) >= 0);
}

RUN_TOGETHER(TOGETHER(the_file_records_the_loosest_bound_of_any_rank),
             TOGETHER(no_write_replaces_a_running_series),
             TOGETHER(any_system_call_of_any_rank_may_fail),
             TOGETHER(any_allocation_of_any_rank_may_fail),
             TOGETHER(a_step_that_does_not_fit_is_refused_on_all_ranks))
