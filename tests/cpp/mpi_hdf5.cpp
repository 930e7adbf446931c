/* The calls for HDF5 and MPI, on two ranks. Their headers come after the one for C++. */
#include "checks.hpp"

#include <vtkpress/link.h>
#include <vtkpress/mpi_hdf5.h>
#include <vtkpress/stream.h>

using namespace vtkpress;

namespace
{

int own_rank()
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* A row of four cells, which count from 100 * step + 4 * rank. The last rank fails at step -1. */
ImageData row_at(Context &context, int step)
{
    const int rank = own_rank();
    ImageData row(context, { 5, 2, 1 });
    row.set_first_index({ 0, rank, 0 });
    row.add_cell_array("number", computed(4, [=](int64_t i) {
                           if (step < 0 && rank == 1)
                               stumble(1);
                           return 100 * step + 4 * rank + static_cast<int32_t>(i);
                       }));
    return row;
}

void one_rank_writes_and_reads_hdf5()
{
    if (own_rank() > 0)
        return;
    Context context("mode=borrow");
    context.hdf5_write(row_at(context, 1), "alone.vtkhdf");
    Series::hdf5_create(context, "alone_steps.vtkhdf").write(row_at(context, 1), 1);
    Series::hdf5_restart(context, "alone_steps.vtkhdf", 2).write(row_at(context, 2), 2);
    context.wait();
    context.hdf5_enable();
    const Reader steps(context, "alone_steps.vtkhdf");
    CHECK(steps.parts().size() == 2);
    context.convert("alone.vtkhdf", "converted.vtkhdf");
    CHECK(steps.open_part(1).cell_array("number").read<int>() == counting<int>(4, 200));

    const hid_t file = H5Fcreate("own.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const auto values = counting<float>(6);
    context.hdf5_write_array(file, "table", values, { 2, values.size() / 2 });
    const auto failing = computed(6, [](int64_t) -> float { stumble(2); });
    CHECK_MISHAP(2, context.hdf5_write_array(file, "failed", failing, std::vector<hsize_t>{ 6 }))
    CHECK(H5Fclose(file) >= 0);
}

void write_steps(Context &context, MpiSeries series, int first)
{
    for (int step = first; step < first + 2; step++)
        series.write(row_at(context, step), step);
    series.close();
}

void ranks_write_files_and_series()
{
    Context context("mode=borrow");
    context.mpi_write(MPI_COMM_WORLD, row_at(context, 0), "shared.vti");
    context.mpi_hdf5_write(MPI_COMM_WORLD, row_at(context, 0), "shared.vtkhdf");
    write_steps(context, MpiSeries::create(context, MPI_COMM_WORLD, "ranks.pvd"), 0);
    write_steps(context, MpiSeries::restart(context, MPI_COMM_WORLD, "ranks.pvd", 2), 2);
    write_steps(context, MpiSeries::hdf5_create(context, MPI_COMM_WORLD, "ranks.vtkhdf"), 0);
    write_steps(context, MpiSeries::hdf5_restart(context, MPI_COMM_WORLD, "ranks.vtkhdf", 2), 2);
    context.hdf5_enable();
    CHECK(Reader(context, "ranks.vtkhdf").open_part(3).cell_array("number").read<int>() ==
          counting<int>(8, 300));
}

void check_that_all_throw(Context &context, void (*action)(Context &))
{
    if (own_rank() == 1) {
        CHECK_MISHAP(1, action(context))
    } else {
        CHECK_FAILS(VTKP_ERROR_DATA, "rank 1", action(context))
    }
}

void an_exception_on_one_rank_stops_all()
{
    for (const char *mode : { "mode=sync", "mode=borrow" }) {
        Context context(mode);
        check_that_all_throw(context, [](Context &own) {
            own.mpi_write(MPI_COMM_WORLD, row_at(own, -1), "failed.vti");
        });
        check_that_all_throw(context, [](Context &own) {
            own.mpi_hdf5_write(MPI_COMM_WORLD, row_at(own, -1), "failed.vtkhdf");
        });
        check_that_all_throw(context, [](Context &own) {
            write_steps(own, MpiSeries::create(own, MPI_COMM_WORLD, "failed.pvd"), -1);
        });
        check_that_all_throw(context, [](Context &own) {
            write_steps(own, MpiSeries::hdf5_create(own, MPI_COMM_WORLD, "failed.vtkhdf"), -1);
        });
    }
}

void ranks_send_messages()
{
    const int rank = own_rank(), other = 1 - rank;
    Context context("codec=fast");
    Link first(context, MPI_COMM_WORLD), link = std::move(first);
    CHECK_REFUSED("moved from", first.wait())
    first = Link(context, MPI_COMM_WORLD);
    const auto own = counting<double>(40000, rank);
    std::vector<double> got(own.size());
    link.exchange(own, other, got, other);
    CHECK(got == counting<double>(40000, other));

    context.set_options("codec=none"); /* MPI then reads the temporary after the call. */
    link.start_send(owned(counting<double>(40000, 7)), other, 1);
    link.start_receive(got, other, 1);
    while (link.progress() > 0) {
    }
    link.wait();
    CHECK(got == counting<double>(40000, 7));

    if (rank == 0) {
        CHECK_MISHAP(3, link.send(computed(40000, [](int64_t) -> double { stumble(3); }), 1))
    } else {
        CHECK_FAILS(VTKP_ERROR_DATA, "from rank 0", link.receive(got, 0))
    }
    link.close();
    link.close();
}

void solve(Context &context, MPI_Comm comm, MPI_Comm intercomm)
{
    StreamSeries series(context, comm, intercomm);
    series.write(row_at(context, 0), 0);
    CHECK(series.query(VTKP_STREAM_STEPS) == 1);
    write_steps(context, std::move(series), 1);
    for (const char *words : { "an exception", "no use" })
        CHECK_FAILS(VTKP_ERROR_DATA, words,
                    write_steps(context, StreamSeries(context, comm, intercomm), 0))
    series = StreamSeries(context, comm, intercomm);
    series.fail(VTKP_ERROR_DATA, "diverged");
    CHECK_FAILS(VTKP_ERROR_DATA, "diverged", series.close())
    CHECK_MISHAP(5, const MpiSeries unwound = StreamSeries(context, comm, intercomm); stumble(5))
    context.wait();
}

void consume(Context &context, MPI_Comm comm, MPI_Comm intercomm)
{
    Stream stream(context, comm, intercomm);
    const Reader reader = Reader::open_dataset(context, stream.receive().value().dataset);
    CHECK(stream.receive().value().time > 0.5);
    MpiSeries series = MpiSeries::create(context, comm, "forwarded.pvd");
    /* The last step is still being written when its progress callback is removed. */
    const auto token = std::make_shared<int>();
    context.set_options("mode=borrow");
    context.set_progress([token](int64_t, int64_t) {});
    stream.forward(series);
    context.set_progress(nullptr);
    CHECK(token.use_count() == 2);
    series.close();
    CHECK(token.use_count() == 1);
    CHECK(!stream.receive() && stream.query(VTKP_STREAM_STEPS) == 3);
    stream.close();
    CHECK(reader.cell_array("number").read<int>() == counting<int>(4));

    CHECK_MISHAP(4, const Stream unwound(context, comm, intercomm); stumble(4))
    stream = Stream(context, comm, intercomm);
    stream.fail(VTKP_ERROR_DATA, "no use");
    CHECK_FAILS(VTKP_ERROR_DATA, "no use", stream.close())
    CHECK_FAILS(VTKP_ERROR_DATA, "diverged", Stream(context, comm, intercomm).close())
    CHECK_FAILS(VTKP_ERROR_DATA, "an exception", Stream(context, comm, intercomm).close())
}

void one_rank_streams_to_the_other()
{
    Context context;
    const bool solves = own_rank() == 0;
    auto [comm, intercomm] =
        context.stream_split(MPI_COMM_WORLD, solves ? VTKP_STREAM_SOLVER : VTKP_STREAM_CONSUMER);
    (solves ? solve : consume)(context, comm, intercomm);
    MPI_Comm_free(&intercomm);
    MPI_Comm_free(&comm);
}

/* As in a main() that forgets to close it. */
void a_series_may_outlive_mpi()
{
    Context context("mode=borrow");
    MpiSeries series = MpiSeries::create(context, MPI_COMM_WORLD, "late.pvd");
    series.write(row_at(context, 0), 0);
    MPI_Finalize();
}

} // namespace

int main()
{
    MPI_Init(nullptr, nullptr);
    return run_tests({ one_rank_writes_and_reads_hdf5, ranks_write_files_and_series,
                       an_exception_on_one_rank_stops_all, ranks_send_messages,
                       one_rank_streams_to_the_other, a_series_may_outlive_mpi });
}
