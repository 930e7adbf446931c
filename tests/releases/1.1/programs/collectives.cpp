// On three ranks, through the C++ header: shared files and series, messages in a ring, and a stream
// from two solver ranks to a consumer.
#include <iostream>
#include <vtkpress/link.h>
#include <vtkpress/mpi_hdf5.h>
#include <vtkpress/stream.h>
#include <vtkpress/vtkpress.hpp>

namespace
{

using namespace vtkpress;
using Numbers = std::vector<int>;

void require(bool holds, const char *what)
{
    if (!holds)
        throw std::logic_error(what);
}

ImageData cell_of(Context &context, int rank, int step)
{
    ImageData cell(context, { 2, 2, 1 });
    cell.set_first_index({ rank, 0, 0 });
    cell.add_cell_array("number", owned(Numbers{ 10 * step + rank }));
    return cell;
}

Numbers numbers_in(const Reader &reader)
{
    return reader.cell_array("number").read<int>();
}

void files(Context &context, int rank)
{
    MPI_Comm world = MPI_COMM_WORLD;
    context.hdf5_enable();
    context.mpi_write(world, cell_of(context, rank, 0), "shared.vti");
    context.mpi_hdf5_write(world, cell_of(context, rank, 0), "shared.vtkhdf");
    for (const char *path : { "shared.vti", "shared.vtkhdf" })
        require(numbers_in(Reader(context, path)) == Numbers{ 0, 1, 2 }, path);

    const auto write = [&](MpiSeries series, int step) {
        series.write(cell_of(context, rank, step), step);
        series.close();
    };
    write(MpiSeries::create(context, world, "run.pvd"), 1);
    write(MpiSeries::restart(context, world, "run.pvd", 2), 2);
    write(MpiSeries::hdf5_create(context, world, "run.vtkhdf"), 1);
    write(MpiSeries::hdf5_restart(context, world, "run.vtkhdf", 2), 2);
    for (const char *path : { "run.pvd", "run.vtkhdf" })
        require(numbers_in(Reader(context, path).open_part(1)) == Numbers{ 20, 21, 22 }, path);
}

void messages(Context &context, int rank)
{
    const int left = (rank + 2) % 3, right = (rank + 1) % 3;
    const Numbers own(1000, rank);
    Numbers received(1000);
    Link link(context, MPI_COMM_WORLD);
    link.exchange(own, right, received, left);
    require(received == Numbers(1000, left), "exchange");
    link.start_receive(received, right, 1);
    link.start_send(owned(Numbers(own)), left, 1);
    require(link.progress() <= 2, "progress");
    link.wait();
    require(received == Numbers(1000, right), "started messages");
    link.send(own, rank == 0 ? 1 : MPI_PROC_NULL);
    link.receive(received, rank == 1 ? 0 : MPI_PROC_NULL);
    require(rank != 1 || received == Numbers(1000, 0), "send");
    link.close();
}

template <class End> void require_failure(End &end)
{
    try {
        end.close();
    } catch (const Error &error) {
        require(error.status() == VTKP_ERROR_DATA, error.what());
        return;
    }
    require(false, "the failure of a stream");
}

void solve(Context &context, int rank, MPI_Comm comm, MPI_Comm intercomm)
{
    StreamSeries series(context, comm, intercomm);
    for (int step = 1; step <= 2; step++)
        series.write(cell_of(context, rank, step), step);
    require(series.query(VTKP_STREAM_STEPS) == 2, "steps sent");
    series.close();
    series = StreamSeries(context, comm, intercomm);
    series.fail(VTKP_ERROR_DATA, "diverged");
    require_failure(series);
    series = StreamSeries(context, comm, intercomm);
    require_failure(series);
}

void consume(Context &context, MPI_Comm comm, MPI_Comm intercomm)
{
    Stream stream(context, comm, intercomm);
    const Step step = stream.receive().value();
    require(step.time == 1 &&
                numbers_in(Reader::open_dataset(context, step.dataset)) == Numbers{ 10, 11 },
            "the first step");
    MpiSeries series = MpiSeries::create(context, comm, "forwarded.pvd");
    stream.forward(series);
    series.close();
    require(stream.query(VTKP_STREAM_HAS_ENDED) == 1, "the end");
    stream.close();
    require(numbers_in(Reader(context, "forwarded.pvd").open_part(0)) == Numbers{ 20, 21 },
            "the second step");
    stream = Stream(context, comm, intercomm);
    require_failure(stream);
    stream = Stream(context, comm, intercomm);
    stream.fail(VTKP_ERROR_DATA, "not understood");
    require_failure(stream);
}

} // namespace

int main()
{
    int rank = 0, provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    try {
        Context context;
        files(context, rank);
        messages(context, rank);
        auto [comm, intercomm] = context.stream_split(
            MPI_COMM_WORLD, rank < 2 ? VTKP_STREAM_SOLVER : VTKP_STREAM_CONSUMER);
        if (rank < 2)
            solve(context, rank, comm, intercomm);
        else
            consume(context, comm, intercomm);
        MPI_Comm_free(&intercomm);
        MPI_Comm_free(&comm);
    } catch (const std::exception &error) {
        std::cerr << error.what() << "\n";
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
}
