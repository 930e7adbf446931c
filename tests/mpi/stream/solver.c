#include "solver.h"

#include "base/process.h"

int64_t points_of(int solver)
{
    return solver == 0 ? 70000 : solver == 1 ? 0 : 100;
}

double value_at(int step, int solver, int64_t point)
{
    return 1e6 * step + 1e5 * solver + (double)point;
}

struct solver make_solver(int64_t points)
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

struct solver start_solver(const char *options)
{
    ASSERT_OK(vtkp_set_options(context, options));
    struct solver solver = make_solver(points_of(own_rank));
    solver.series = open_solver();
    return solver;
}

int send_step(const struct solver *solver, int step)
{
    for (int64_t i = 0; i < points_of(own_rank); i++)
        solver->values[i] = value_at(step, own_rank, i);
    const int status = vtkp_mpi_series_write(solver->series, solver->mesh, step);
    memset(solver->values, 0xFF, 8 * (size_t)points_of(own_rank));
    return unanimous_in(comm, status);
}

void check_values(vtkp_dataset *dataset, int step)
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

vtkp_dataset *take_step(vtkp_stream *stream, int step)
{
    vtkp_dataset *dataset;
    double time;
    ASSERT_OK(vtkp_stream_receive(stream, &dataset, &time));
    assert_non_null(dataset);
    assert_true(time == step);
    return dataset;
}

void expect_step(vtkp_stream *stream, int step)
{
    vtkp_dataset *dataset = take_step(stream, step);
    check_values(dataset, step);
    vtkp_dataset_destroy(dataset);
}

void expect_end(vtkp_stream *stream)
{
    vtkp_dataset *dataset;
    for (int again = 0; again < 2; again++) {
        ASSERT_OK(vtkp_stream_receive(stream, &dataset, NULL));
        assert_null(dataset);
    }
}

int64_t fact_of(const struct solver *solver, int fact)
{
    return vtkp_stream_series_query(solver->series, fact);
}

void pause_briefly(void)
{
    for (int i = 0; i < 25; i++)
        vtkp_nap();
}
