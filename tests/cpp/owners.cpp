/* Errors, exceptions within callbacks, and objects that die early. */
#include "checks.hpp"

#include <atomic>
#include <thread>

using namespace vtkpress;

namespace
{

template <class... Owners>
constexpr bool only_move = ((std::is_nothrow_move_constructible_v<Owners> &&
                             std::is_nothrow_move_assignable_v<Owners> &&
                             !std::is_copy_constructible_v<Owners> &&
                             !std::is_copy_assignable_v<Owners>)&&...);
static_assert(only_move<Context, Dataset, ImageData, MultiBlock, Series, MpiSeries, StreamSeries,
                        Stream, Link, Reader, Section, Bytes>);

/* Programs hold these by a pointer to the base. */
static_assert(std::has_virtual_destructor_v<Dataset> && std::has_virtual_destructor_v<MpiSeries>);

constexpr int length = 20000;
constexpr const char *modes[] = { "mode=sync", "mode=async", "mode=borrow", "mode=hybrid" };

/* Callables hold a copy, so its count tells whether they are alive. */
using Token = std::shared_ptr<int>;

Array numbers(const Token &first)
{
    return computed(length, [first](int64_t i) { return *first + static_cast<int>(i); });
}

Array failing(int number)
{
    return computed(length, [number](int64_t i) {
        if (i == length - 1)
            stumble(number);
        return 0.5;
    });
}

ImageData line_of(Context &context, const Array &array)
{
    ImageData line(context, { length, 1, 1 });
    line.add_point_array("a", array);
    return line;
}

bool holds_numbers(const char *path, int first)
{
    Context context;
    return Reader(context, path).point_array("a").read<int>() == counting<int>(length, first);
}

void errors_have_status_and_message_and_leave_objects_usable()
{
    CHECK_REFUSED("colour", Context("colour=red"))
    CHECK_REFUSED("both of its hooks", Context(
                                           nullptr, [](void *, void *) {}, nullptr))
    CHECK_FAILS(
        VTKP_ERROR_MEMORY, "out of memory",
        Context([](void *, size_t) -> void * { return nullptr; }, [](void *, void *) {}, nullptr))
    Context context;
    CHECK_REFUSED("ImageData", ImageData(context, { -1, 1, 1 }))
    ImageData line = line_of(context, owned(counting<int>(length)));
    CHECK_REFUSED("point array 'b'", line.add_point_array("b", owned(counting<int>(3))))
    CHECK_REFUSED("already in use", line.add_point_array("a", failing(0)))
    CHECK_REFUSED("NUL", line.remove_array(VTKP_POINT_DATA, std::string("a\0b", 3)))
    CHECK_REFUSED("NULL", line.add_field_array(nullptr, failing(0)))
    CHECK_REFUSED("NULL", line.add_field_array("b", {}))
    CHECK_FAILS(VTKP_ERROR_IO, "absent/a.vti", context.write(line, "absent/a.vti"))
    context.write(line, "usable.vti");
    CHECK(holds_numbers("usable.vti", 0));

    MultiBlock blocks(context);
    CHECK_REFUSED("itself", blocks.add("self", blocks))
    CHECK_REFUSED("unknown", context.check(vtkp_set_int(context.handle(), 999, 0)))
}

/* NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move) */
void what_is_moved_from_or_closed_refuses_calls()
{
    Context context;
    ImageData line = line_of(context, owned(counting<int>(length)));
    Series series = Series::create(context, "moved.pvd");
    Reader reader(context, "usable.vti");
    Section section(context);
    auto all =
        std::make_tuple(std::move(line), std::move(series), std::move(reader), std::move(section));
    CHECK_REFUSED("moved from", line.set_time(1))
    CHECK_REFUSED("moved from", context.write(line, "a.vti"))
    CHECK_REFUSED("moved from", series.write(std::get<ImageData>(all), 0))
    CHECK_REFUSED("moved from", reader.kind())
    CHECK_REFUSED("moved from", section.compress())
    series = std::move(std::get<Series>(all));
    series.write(std::get<ImageData>(all), 0);
    series.close();
    series.close();
    CHECK_REFUSED("closed", series.add("usable.vti", 1))
    const Context other = std::move(context);
    CHECK_REFUSED("moved from", context.wait())
    CHECK_REFUSED("moved from", Reader(context, "usable.vti"))
    CHECK_REFUSED("moved from", Series::create(context, "moved.pvd"))
}
/* NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move) */

/* In the background, the failure comes from the second call. */
void write_and_wait(Context &context, const Dataset &dataset, const char *path = "thrown.vti")
{
    context.write(dataset, path);
    context.wait();
}

void exceptions_reach_the_caller_in_every_mode()
{
    for (const char *mode : modes) {
        Context context(std::string(mode) + " threads=3 background-threads=2 block-size=4096");
        const ImageData good = line_of(context, owned(counting<int>(length)));
        write_and_wait(context, good);

        ImageData bad = line_of(context, failing(1));
        CHECK_MISHAP(1, write_and_wait(context, bad))
        CHECK_MISHAP(1, write_and_wait(context, line_of(context, padded(failing(1), 3))))
        CHECK_MISHAP(1, context.write_memory(bad))
        CHECK_MISHAP(1, bad.copy_array(VTKP_POINT_DATA))
        const Reader reader = Reader::open_dataset(context, bad);
        CHECK_MISHAP(1, reader.point_array("a").read<double>())
        CHECK_MISHAP(1, reader.point_array("a").read_range<double>(length - 1, 1))
        CHECK_MISHAP(1, reader.read_dataset())
        MultiBlock blocks(context);
        blocks.add("bad", line_of(context, failing(2)));
        CHECK_MISHAP(2, write_and_wait(context, blocks, "thrown.vtm"))
        Series series = Series::create(context, "thrown.pvd");
        CHECK_MISHAP(1, series.write(bad, 0); series.close())
        CHECK_MISHAP(3, context.write_callback(good, [](const char *, int64_t) { stumble(3); });
                     context.wait())

        context.set_progress([](int64_t, int64_t) { stumble(4); });
        CHECK_MISHAP(4, write_and_wait(context, line_of(context, owned(counting<int>(length, 9)))))
        CHECK_MISHAP(4, Reader(context, "thrown.vti").point_array("a").read<int>())
        CHECK_MISHAP(4, context.convert("thrown.vti", "thrown.vti"))
        context.set_progress(nullptr);
        CHECK(holds_numbers("thrown.vti", 0));
        write_and_wait(context, good);
    }
    Context context;
    Section section(context);
    section.add(failing(5));
    CHECK_MISHAP(5, section.compress())
    CHECK_MISHAP(6, Section(context).emit_appended(0, [](const char *, int64_t) { stumble(6); }))
}

void an_exception_is_thrown_once_and_only_for_its_own_failure()
{
    Context context("mode=borrow threads=2");
    std::atomic<bool> has_thrown{ false };
    const auto once = computed(length, [&](int64_t) {
        if (!has_thrown.exchange(true))
            stumble(1);
        return 0;
    });
    UnstructuredGrid mesh(context, once);
    context.write(mesh, "once.vtu");
    while (!has_thrown)
        std::this_thread::yield();
    CHECK_FAILS(VTKP_ERROR_DATA, "", Reader::open_memory(context, std::string("no file")))
    CHECK_REFUSED("colour", context.set_options("colour=red"))
    context.set_options("mode=sync");
    CHECK_MISHAP(1, context.write(mesh, "once.vtu"))
    mesh.set_cells_of_type(VTKP_VERTEX, owned(std::vector<int>{ length }));
    CHECK_FAILS(VTKP_ERROR_DATA, "cell 0", context.write(mesh, "once.vtu"))
}

/* To learn the size of the cells, a reader has to ask for some of their values. */
void questions_about_a_dataset_throw_its_exceptions()
{
    int number = 0;
    const auto ids = [&](const std::vector<int> &values) {
        return computed(values.size(), [&number, values](int64_t i) {
            if (number > 0)
                stumble(number);
            return values[static_cast<size_t>(i)];
        });
    };
    Context context;
    UnstructuredGrid mesh(context, owned(counting<float>(12), 3));
    mesh.set_cells(ids({ VTKP_POLYHEDRON }), ids({ 0, 1, 2, 3 }), ids({ 4 }));
    mesh.set_faces(ids({ 4, 3, 0, 2, 1, 3, 0, 1, 3, 3, 1, 2, 3, 3, 0, 3, 2 }));
    for (const char *name : { "connectivity", "offsets", "types", "faces" }) {
        number = 0;
        const Reader opened = Reader::open_dataset(context, mesh);
        number = 1;
        CHECK_MISHAP(1, opened.array(VTKP_GEOMETRY, name).read<int>())
        number = 2;
        CHECK_MISHAP(2, Reader::open_dataset(context, mesh).array(VTKP_GEOMETRY, name).read<int>())
    }
}

void a_failure_that_a_destructor_meets_is_not_lost()
{
    Context context("mode=borrow");
    const ImageData bad = line_of(context, failing(1));
    Series::create(context, "dropped.pvd").write(bad, 0);
    CHECK_MISHAP(1, context.wait())
    context.wait();

    Series series = Series::create(context, "dropped.pvd");
    series.write(bad, 0);
    context = Context();
    CHECK_MISHAP(1, series.close())
}

void callables_live_as_long_as_they_are_needed()
{
    const Token token = std::make_shared<int>(3);
    Context context("mode=async");
    ImageData line = line_of(context, numbers(token));
    context.write(line, "kept.vti");
    CHECK(token.use_count() == 2);
    line.copy_array(VTKP_POINT_DATA, "a");
    CHECK(token.use_count() == 1);
    line.rebind_array(VTKP_POINT_DATA, "a", numbers(token));
    line.add_field_array("a", numbers(token));
    line.rebind_array(VTKP_POINT_DATA, "a", numbers(token));
    CHECK(token.use_count() == 3);
    line.remove_array(VTKP_FIELD_DATA, "a");
    Pieces pieces(context);
    pieces.add(line);
    line = ImageData(context, { 1, 1, 1 });
    CHECK(token.use_count() == 2);

    /* The first write holds up the second until all that it needs has been dropped. */
    std::atomic<bool> may_go{ false };
    context.set_options("mode=borrow");
    context.write_callback(line, [&, token](const char *, int64_t) {
        while (!may_go)
            std::this_thread::yield();
    });
    int64_t reported = 0;
    context.set_progress([&, token](int64_t done, int64_t) { reported = done; });
    context.write(pieces, "kept.vti");
    context.set_progress(nullptr);
    pieces.remove_parts();
    CHECK(token.use_count() == 4);
    may_go = true;
    context.wait();
    CHECK(token.use_count() == 1 && reported == int64_t{ 4 } * length &&
          holds_numbers("kept.vti", 3));
}

void a_run_that_never_waits_does_not_pile_up_arrays()
{
    const Token token = std::make_shared<int>(0);
    Context context("mode=borrow background-memory=200K");
    for (int step = 0; step < 12; step++) {
        context.write(line_of(context, numbers(token)), "piled.vti");
        CHECK(token.use_count() <= 4);
    }
}

void *allocate(void *blocks, size_t size)
{
    ++*static_cast<std::atomic<int> *>(blocks);
    return std::malloc(size);
}

void release(void *blocks, void *memory)
{
    --*static_cast<std::atomic<int> *>(blocks);
    std::free(memory);
}

void a_dataset_from_c_is_adopted()
{
    std::atomic<int> blocks{ 0 };
    {
        Context context(allocate, release, &blocks);
        const int64_t dims[] = { length, 1, 1 };
        vtkp_dataset *made = nullptr;
        context.check(vtkp_image_create(context.handle(), dims, nullptr, nullptr, &made));
        Dataset line = Dataset::adopt(made);
        line.add_point_array("a", owned(counting<int>(length, 5)));
        context.write(line, "adopted.vti");
    }
    CHECK(blocks == 0 && holds_numbers("adopted.vti", 5));
    CHECK_REFUSED("NULL", Dataset::adopt(nullptr))
}

/* Writes are in flight while the owners die. */
void drop_in_order(const std::array<size_t, 5> &order, const char *mode, int first)
{
    std::atomic<int> blocks{ 0 };
    const Token token = std::make_shared<int>(first);
    const auto context = std::make_shared<Context>(allocate, release, &blocks);
    context->set_options(mode);
    context->set_progress([token](int64_t, int64_t) {});
    std::optional<ImageData> line = line_of(*context, numbers(token));
    std::optional<Pieces> pieces(std::in_place, *context);
    pieces->add(*line);
    std::optional<LazyArray> stored =
        Reader::open_memory(*context, context->write_memory(*line)).open_part(0).point_array("a");
    std::optional<Series> series = Series::create(*context, "order.pvd");
    series->write(*pieces, 0);
    context->write(*line, "order.vti");

    std::optional<Context> owner(std::move(*context));
    for (const size_t which : order) {
        which == 0   ? owner.reset()
        : which == 1 ? line.reset()
        : which == 2 ? pieces.reset()
        : which == 3 ? series.reset()
                     : stored.reset();
        CHECK(!stored || stored->read_range<int>(1, 1)[0] == first + 1);
    }
    CHECK(blocks == 0 && token.use_count() == 1);
    CHECK(holds_numbers("order.vti", first) && holds_numbers("order_000000.vti", first));
}

void owners_die_in_any_order()
{
    std::array<size_t, 5> order{ 0, 1, 2, 3, 4 };
    int round = 0;
    do {
        drop_in_order(order, "mode=borrow", round);
        drop_in_order(order, round % 2 == 0 ? "mode=async" : "mode=hybrid", -round);
        round++;
    } while (std::next_permutation(order.begin(), order.end()));
}

/* This one dies after main() has returned, with its write in flight. */
void a_static_context_finishes_at_exit()
{
    static Context context("mode=borrow");
    context.write(line_of(context, numbers(std::make_shared<int>(7))), "at_exit.vti");
}

} // namespace

int main()
{
    return run_tests(
        { errors_have_status_and_message_and_leave_objects_usable,
          what_is_moved_from_or_closed_refuses_calls, exceptions_reach_the_caller_in_every_mode,
          an_exception_is_thrown_once_and_only_for_its_own_failure,
          questions_about_a_dataset_throw_its_exceptions,
          a_failure_that_a_destructor_meets_is_not_lost, callables_live_as_long_as_they_are_needed,
          a_run_that_never_waits_does_not_pile_up_arrays, a_dataset_from_c_is_adopted,
          owners_die_in_any_order, a_static_context_finishes_at_exit });
}
