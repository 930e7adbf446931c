// Writes a solver's containers through the C++ header in each way that needs no MPI, and reads
// them back.
#include <cmath>
#include <complex>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <sstream>
#include <vtkpress/hdf5.h>
#include <vtkpress/particles.h>
#include <vtkpress/vtkpress.hpp>

struct Vec2 {
    float x, y;
};
template <> struct vtkpress::Element<Vec2> : vtkpress::TupleOf<float, 2> {
};

namespace
{

using namespace vtkpress;
using Point = std::array<double, 3>;
using Numbers = std::vector<double>;

void require(bool holds, const char *what)
{
    if (!holds)
        throw std::logic_error(what);
}

Numbers counting(size_t count, double first = 0)
{
    Numbers values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

ImageData row_of_cells(Context &context, int row)
{
    ImageData image(context, { 5, 2, 1 });
    image.set_first_index({ 0, row, 0 });
    image.add_cell_array("row", owned(counting(4, 4 * row)));
    return image;
}

void views(Context &context)
{
    const Numbers inner = counting(24), ghosted = counting(120), pairs = counting(48);
    const std::vector<Vec2> wind(24, Vec2{ 3, 4 });
    const std::vector<std::complex<float>> waves(24, { 1, 2 });
    ImageData grid(context, { 4, 3, 2 }, { 1, 2, 3 }, { 0.5, 0.5, 2 });
    grid.set_direction({ 0, -1, 0, 1, 0, 0, 0, 0, 1 });
    grid.set_time(2.5);
    grid.add_point_array("plain", inner);
    grid.add_point_array("tuples", tuples(pairs, 2));
    grid.add_point_array("interior", interior(ghosted, { 4, 3, 2 }, 1));
    grid.add_point_array("box", box(ghosted, { 6, 5, 4 }, { 1, 1, 1 }, { 4, 3, 2 }));
    grid.add_point_array("z fastest", z_fastest(inner, { 4, 3, 2 }));
    grid.add_point_array("backwards", strided(&inner.back(), { 24, 1, 1 }, { -8, 0, 0 }));
    grid.add_point_array("separate", separate(inner, packed(pairs.data(), 24)));
    grid.add_point_array("wind", padded(wind, 3));
    grid.add_point_array("x", member(wind, &Vec2::x));
    grid.add_point_array("waves", waves);
    grid.add_point_array("squares", computed(24, [](int64_t i) { return i * i; }));
    grid.add_cell_array("sevens", computed<float>(6, 2, [](int64_t, int64_t count, float *to) {
                            std::fill_n(to, 2 * count, 7.0F);
                        }));
    grid.add_field_array("plane", interior_2d(inner, 4, 2, 1));
    grid.add_field_array("from C",
                         View<const double>(vtkp_packed(type_of<double>, &inner[5], 1, 1)));
    grid.add_strings(VTKP_FIELD_DATA, "notes", { "one", "two" });
    grid.set_role(VTKP_POINT_DATA, "wind", VTKP_ROLE_VECTORS);
    grid.set_component_name(VTKP_POINT_DATA, "wind", 0, "east");
    grid.set_array_int(VTKP_POINT_DATA, "plain", VTKP_OPT_STORE, VTKP_STORE_FLOAT32);
    grid.set_array_real(VTKP_POINT_DATA, "tuples", VTKP_OPT_ABS_ERROR, 0.25);
    grid.set_array_options(VTKP_CELL_DATA, all_arrays, "static=on");
    grid.rebind_array(VTKP_POINT_DATA, "plain", owned(counting(24, 100)));
    grid.copy_array(VTKP_POINT_DATA, "squares");
    grid.add_field_array("unwanted", inner);
    grid.remove_array(VTKP_FIELD_DATA, "unwanted");
    context.write(grid, std::filesystem::path("views.vti"));
    const ArrayReport report = context.report().at(0);
    require(report.file == "views.vti" && !report.name.empty() && report.raw_bytes > 0, "report");
    require(context.estimate_size(grid, VTKP_POINT_DATA, "box") > 0, "estimate");

    const Reader file(context, "views.vti");
    const auto values = [&](const char *name) { return file.point_array(name).read<double>(); };
    require(file.kind() == "ImageData" && file.compressor() == "zlib", "kind");
    require(file.point_count() == 24 && file.cell_count() == 6 && file.extent()[1] == 3, "size");
    require(file.origin()[2] == 3 && file.spacing()[2] == 2 && file.direction()[1] == -1, "place");
    require(file.arrays().size() == 16 && !file.find_array(VTKP_FIELD_DATA, "unwanted"), "arrays");
    require(values("plain") == counting(24, 100), "plain");
    require(values("interior")[0] == 37 && values("interior") == values("box"), "boxes");
    require(values("z fastest")[1] == 6 && values("backwards")[0] == 23, "orders");
    require(values("x")[5] == 3 && values("waves")[47] == 2 && values("squares")[5] == 25,
            "others");
    require(file.cell_array("sevens").read<int>() == std::vector<int>(12, 7), "sevens");
    require(file.field_array("plane").read<int>()[0] == 7, "plane");
    require(file.field_array("from C").read<int>()[0] == 5, "from C");
    require(file.field_array("notes").read_strings().at(1) == "two", "strings");

    const LazyArray padded_wind = file.point_array("wind"), rounded = file.point_array("tuples");
    require(padded_wind.name() == "wind" && padded_wind.place() == VTKP_POINT_DATA &&
                padded_wind.type() == VTKP_FLOAT32 && padded_wind.tuples() == 24 &&
                padded_wind.components() == 3 && padded_wind.has_role(VTKP_ROLE_VECTORS) &&
                padded_wind.component_name(0) == "east" && padded_wind.blocks() == 1 &&
                padded_wind.stored_bytes() > 0 && padded_wind.read_all().size() == 288,
            "the facts of an array");
    require(padded_wind.read_range<Point>(23, 1).at(0) == Point{ 3, 4, 0 }, "range");
    require(rounded.error_mode() == "abs-error" && rounded.error_bound() == 0.25 &&
                rounded.max_error() == 0.25,
            "bound");
    require(file.point_array("plain").read_box<int>({ 1, 1, 1 }, { 1, 1, 1 }).at(0) == 117, "box");
    Numbers u(24), v(24), corner(2);
    file.point_array("separate").read(separate(u, v));
    file.point_array("plain").read_box({ 2, 2, 1 }, { 2, 1, 1 }, corner);
    require(u == inner && v == inner && corner == counting(2, 122), "destinations");
}

void kinds(Context &context)
{
    const std::vector<Point> points{ { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } };
    const std::vector<std::array<int32_t, 3>> triangles{ { 1, 2, 3 }, { 2, 3, 4 } };
    const uint8_t types[] = { VTKP_POLYHEDRON };
    const int ids[] = { 0, 1, 2, 3 }, ends[] = { 4 };
    const int faces[] = { 4, 3, 0, 2, 1, 3, 0, 1, 3, 3, 1, 2, 3, 3, 0, 3, 2 };
    UnstructuredGrid solid(context, points);
    solid.set_cells(types, ids, ends);
    solid.set_faces(faces);
    PolyData surface(context, points);
    surface.set_vertex_cells();
    surface.set_cells_of_type(VTKP_TRIANGLE, triangles, {}, 1);
    Pieces rows(context);
    rows.add(row_of_cells(context, 5));
    rows.remove_parts();
    rows.add(row_of_cells(context, 0));
    rows.add(row_of_cells(context, 1));
    MultiBlock scene(context);
    scene.add("solid", solid);
    scene.add("surface", surface);
    scene.add("axes", RectilinearGrid(context, owned(counting(3)), owned(counting(2))));
    scene.add("curve", StructuredGrid(context, { 4, 1, 1 }, points));
    context.write(scene, "scene.vtm");
    const Reader blocks(context, "scene.vtm");
    require(blocks.parts().at(1).name == "surface" && blocks.parts()[1].depth == 0, "blocks");
    require(blocks.open_part(1).cell_count() == 6 && blocks.open_part(2).point_count() == 6,
            "sizes");
    require(blocks.open_part(0).array(VTKP_GEOMETRY, "points").read<Point>() == points, "points");
    require(Reader::open_dataset(context, rows).cell_array("row").read<double>() == counting(8),
            "pieces");

    AMR levels(context, { 0, 0, 0 }, { { 1, 1, 1 }, { 0.5, 0.5, 0.5 } });
    levels.add(0, row_of_cells(context, 0));
    context.write(levels, "levels.vthb");
    require(std::filesystem::exists("levels/levels_box0.vti"), "AMR");

    ImageData south = row_of_cells(context, 0);
    south.set_ghost_layers(0);
    context.write(south, "south.vti");
    context.write(row_of_cells(context, 1), "north.vti");
    context.write_piece_index(south, { "south.vti", "north.vti" },
                              { { 0, 4, 0, 1, 0, 0 }, { 0, 4, 1, 2, 0, 0 } }, "whole.pvti");
    context.write_multiblock({ Part{ "south.vti", "south" } }, "outline.vtm", 0.5);
    const Dataset whole = Reader(context, "whole.pvti").read_dataset();
    require(Reader::open_dataset(context, whole).cell_count() == 8, "index");
    require(Reader(context, "outline.vtm").parts().at(0).file == "south.vti", "outline");
}

void sinks(Context &context)
{
    const ImageData row = row_of_cells(context, 0);
    const Bytes bytes = context.write_memory(row);
    std::ostringstream stream;
    context.write(row, stream);
    std::string text;
    const auto append = [&](const char *more, int64_t size) {
        text.append(more, static_cast<size_t>(size));
    };
    context.write_callback(row, append, [&](const char *patch, int64_t size, int64_t position) {
        std::copy_n(patch, size, text.begin() + position);
    });
    require(text == std::string(bytes.data(), bytes.size()) && text == stream.str(), "sinks");

    Section section(context);
    section.add(owned(counting(4)), VTKP_STORE_FLOAT32);
    section.compress();
    text = "<VTKFile type='ImageData' version='1.0' " + section.attributes() +
           "><ImageData WholeExtent='0 3 0 0 0 0'><Piece Extent='0 3 0 0 0 0'><PointData>"
           "<DataArray type='Float32' Name='a' format='appended' offset='" +
           std::to_string(section.offset(0)) +
           "'/><DataArray type='Float64' Name='b' format='binary'>";
    section.emit_inline(owned(counting(4)), append);
    text += "</DataArray></PointData></Piece></ImageData>";
    section.emit_appended(text.size(), append);
    const Reader own = Reader::open_memory(context, text + "</VTKFile>");
    require(own.point_array("a").read<double>() == counting(4) &&
                own.point_array("b").read<double>() == counting(4),
            "section");
}

void series_and_hdf5()
{
    Context context("mode=borrow");
    context.hdf5_enable();
    for (const bool is_hdf5 : { false, true }) {
        const std::string path = is_hdf5 ? "run.vtkhdf" : "run.pvd";
        Series series =
            is_hdf5 ? Series::hdf5_create(context, path) : Series::create(context, path);
        const auto write = [&](int step) {
            ImageData image(context, { 4, 1, 1 });
            image.add_point_array("p", owned(counting(4, step)));
            series.write(image, step);
        };
        write(1);
        write(2);
        series.close();
        series =
            is_hdf5 ? Series::hdf5_restart(context, path, 2) : Series::restart(context, path, 2);
        write(3);
        if (!is_hdf5)
            series.add("south.vti", 4);
        series.close();
        const Reader run(context, path);
        require(run.parts().at(1).time == 3.0, "time");
        require(run.open_part(1).point_array("p").read<double>() == counting(4, 3), "step");
    }
    context.hdf5_write(row_of_cells(context, 0), "row.vtkhdf");
    context.convert("row.vtkhdf", "row.vti");
    const PlannedFile planned = context.plan().at(0);
    require(planned.action == "create" && !planned.path.empty(), "plan");
    context.wait();
    require(Reader(context, "row.vti").cell_array("row").read<double>() == counting(4), "convert");

    const hid_t file = H5Fcreate("own.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    context.hdf5_write_array(file, "table", owned(counting(6)), { 2, 3 });
    const hid_t table = H5Dopen2(file, "table", H5P_DEFAULT);
    Numbers read(6);
    H5Dread(table, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, read.data());
    require(H5Dclose(table) >= 0 && H5Fclose(file) >= 0 && read == counting(6), "table");
}

void failures(Context &context)
{
    struct Cancelled {
    };
    int caught = 0;
    try {
        Reader(context, "absent.vti").kind();
    } catch (const Error &error) {
        caught += error.status() == VTKP_ERROR_IO ? 1 : 0;
    }
    context.set_progress([](int64_t, int64_t) { throw Cancelled(); });
    try {
        context.write(row_of_cells(context, 0), "cancelled.vti");
    } catch (const Cancelled &) {
        caught++;
    }
    context.set_progress(nullptr);
    require(caught == 2 && !std::filesystem::exists("cancelled.vti"), "failures");
}

void calls_of_c(Context &context)
{
    const Numbers places(40, 0.5), speeds = counting(40);
    const ImageData grid(context, { 2, 1, 1 });
    vtkp_dataset *fitted = nullptr;
    context.check(vtkp_particles_fit(context.handle(), grid.handle(), view(places).handle(),
                                     view(speeds).handle(), nullptr, 0, 0, &fitted));
    const Dataset mixtures = Dataset::adopt(fitted);
    Numbers new_places(40), new_speeds(40);
    context.check(vtkp_particles_sample(context.handle(), mixtures.handle(), 1,
                                        view(new_places).handle(), view(new_speeds).handle(),
                                        nullptr));
    require(std::abs(std::accumulate(new_speeds.begin(), new_speeds.end(), -780.0)) < 1e-6,
            "momentum");
}

} // namespace

int main()
{
    try {
        Context context;
        context.set_options("threads=2");
        context.set_int(VTKP_OPT_EFFORT, VTKP_EFFORT_MOST);
        context.set_real(VTKP_OPT_MIN_SAVING, 0.125);
        require(context.get_int(VTKP_OPT_THREADS) == 2 &&
                    context.get_real(VTKP_OPT_MIN_SAVING) == 0.125 && version()[0] == '1',
                "options");
        views(context);
        kinds(context);
        sinks(context);
        series_and_hdf5();
        failures(context);
        calls_of_c(context);
    } catch (const std::exception &error) {
        std::cerr << error.what() << "\n";
        return 1;
    }
}
