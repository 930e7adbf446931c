/* Writes every kind of view and dataset, and reads them back. */
#include "checks.hpp"

#include <complex>
#include <filesystem>
#include <fstream>
#include <sstream>
#if __cplusplus >= 202002L
#include <span>
#endif

using namespace vtkpress;

struct Vec2 {
    float x, y;
};
template <> struct vtkpress::Element<Vec2> : vtkpress::TupleOf<float, 2> {
};

namespace
{

/* What the header must know of any library's span. A step of 2 gives one with gaps. */
/* NOLINTBEGIN(misc-non-private-member-variables-in-classes) */
template <class T, ptrdiff_t Step = 1> struct Span {
    using element_type = T;

    struct Iterator {
        T *at;
        T &operator*() const
        {
            return *at;
        }
        Iterator operator+(ptrdiff_t steps) const
        {
            return { at + steps * Step };
        }
    };

    T *first;
    size_t count;

    T *data() const
    {
        return first;
    }
    size_t size() const
    {
        return count;
    }
    Iterator begin() const
    {
        return { first };
    }
};
/* NOLINTEND(misc-non-private-member-variables-in-classes) */

using Point = std::array<double, 3>;
constexpr Point corners[] = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 }, { 1, 1, 1 } };

enum class Material : int16_t { steel = -1, air = 7 };

template <class... Types> void add_each_type(Dataset &dataset)
{
    int number = 0;
    (dataset.add_point_array(std::to_string(number++), owned(counting<Types>(2, 1))), ...);
}

void types_are_deduced()
{
    Context context;
    ImageData pair(context, { 2, 1, 1 });
    add_each_type<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float,
                  double, long long, size_t, std::byte>(pair);
    const bool flags[] = { true, false };
    const std::array<Material, 2> materials{ Material::steel, Material::air };
    const std::vector<std::complex<float>> waves{ { 1, 2 }, { 3, 4 } };
    const std::vector<Vec2> own{ { 1, 2 }, { 3, 4 } };
    const std::array<std::array<int16_t, 2>, 2> tensors[] = { { { { 1, 2 }, { 3, 4 } } },
                                                              { { { 5, 6 }, { 7, 8 } } } };
    const double rows[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
    pair.add_point_array("flags", flags);
    pair.add_point_array("materials", materials);
    pair.add_point_array("waves", waves);
    pair.add_point_array("own", own);
    pair.add_point_array("tensors", tensors);
    pair.add_point_array("rows", rows);
    pair.add_point_array("span", Span<const double>{ rows[1], 2 });
    pair.add_point_array("pointer", packed(own.data(), own.size()));
    pair.add_point_array("C", View<const double>(vtkp_packed(type_of<double>, rows, 2, 3)));
#if __cplusplus >= 202002L
    pair.rebind_array(VTKP_POINT_DATA, "span", std::span(rows[1]).first(2));
#endif
    context.write(pair, std::filesystem::path("types.vti"));
    CHECK_REFUSED("not contiguous", view(Span<const double, 2>{ rows[0], 2 }))
}

struct Particle {
    int32_t id;
    float velocity[3];
    Point position;
};

void views_find_their_values()
{
    Context context;
    ImageData grid(context, { 4, 3, 2 }, { 1, 2, 3 }, { 0.5, 0.25F, 2 });
    const auto inner = counting<float>(24), other = counting<float>(24, 100);
    const auto ghosted = counting<float>(120), wide = counting<float>(240);
    grid.add_point_array("interior", interior(ghosted, { 4, 3, 2 }, 1));
    grid.add_point_array("interior pairs", interior(wide.data(), { 4, 3, 2 }, 1, 2));
    grid.add_point_array("box", box(ghosted, { 6, 5, 4 }, { 2, 0, 1 }, { 4, 3, 2 }));
    grid.add_point_array("z fastest", z_fastest(inner, { 4, 3, 2 }));
    grid.add_point_array("backwards", strided(&inner.back(), { 24, 1, 1 }, { -4, 0, 0 }));
    grid.add_point_array("separate", separate(inner, other));
    grid.add_point_array("padded",
                         padded(separate(interior(ghosted, { 4, 3, 2 }, 1),
                                         box(wide.data(), { 6, 5, 4 }, { 0, 0, 0 }, { 4, 3, 2 })),
                                3));
    grid.add_point_array("by tuple", computed(24, [&](int64_t i) {
                             return std::array<double, 2>{ 0.5 * static_cast<double>(i), -1 };
                         }));
    grid.add_point_array("by block",
                         computed<int32_t>(24, 2, [](int64_t first, int64_t count, int32_t *to) {
                             for (int64_t i = 0; i < 2 * count; i++)
                                 to[i] = static_cast<int32_t>(2 * first + i);
                         }));
    grid.add_cell_array("tuples", tuples(inner, 4));
    grid.add_field_array("empty", owned(std::vector<float>()));
    grid.set_direction({ 0, -1, 0, 1, 0, 0, 0, 0, 1 });
    context.write(grid, "views.vti");

    ImageData plane(context, std::array<size_t, 3>{ 4, 2, 1 });
    plane.add_point_array("inside", interior_2d(inner, 4, 2, 1));
    context.write(plane, std::string_view("plane.vti and more").substr(0, 9));

    CHECK_REFUSED("120 values, not 8 x 7 x 6 tuples of 1", interior(ghosted, { 4, 3, 2 }, 2))
    CHECK_REFUSED("240 values, not 6 x 5 x 4", interior(wide, { 4, 3, 2 }, 1))
    CHECK_REFUSED("24 values do not make tuples of 5", tuples(inner, 5))
    CHECK_REFUSED("tuples of 0", tuples(inner, 0))
    CHECK_REFUSED("component 1", separate(inner, ghosted))
    CHECK_REFUSED("component 1", separate(inner, padded(other, 2)))
    CHECK_REFUSED("component 0", separate(computed(24, [](int64_t) { return 1.0F; }), inner))
    CHECK_REFUSED("the box", grid.add_field_array("a", z_fastest(inner.data(), { -1, 1, 1 })))
    CHECK_REFUSED("the box",
                  grid.add_field_array("a", interior(inner.data(), { 1, 1, 1 }, INT64_MAX)))
    CHECK_REFUSED("more components", grid.add_field_array("a", padded(corners, 2)))

    const std::vector<Particle> particles{ { 5, { 1, 2, 3 }, corners[1] },
                                           { 6, { 4, 5, 6 }, corners[4] } };
    PolyData cloud(context, member(particles, &Particle::position));
    cloud.set_vertex_cells();
    cloud.add_point_array("id", member(particles.data(), particles.size(), &Particle::id));
    cloud.add_point_array("velocity", member(particles, &Particle::velocity));
    const std::vector<Particle> none;
    cloud.add_field_array("none", member(none, &Particle::id));
    context.write(cloud, "particles.vtp");
}

/* A function's parameter `float a[2][3][4]` is such a pointer. Taking its rows for tuples would
 * read far beyond the array. */
void a_pointer_to_built_in_arrays_needs_its_components()
{
    float box_of_rows[2][3][4] = {};
    box_of_rows[1][0][0] = 7;
    float(*const planes)[3][4] = box_of_rows;
    const float(*const rows)[4] = box_of_rows[0];
    CHECK_REFUSED("number of components", z_fastest(planes, { 2, 3, 4 }))
    CHECK_REFUSED("number of components", interior(planes, { 4, 3, 2 }, 0))
    CHECK_REFUSED("number of components", box(planes, { 4, 3, 2 }, { 0, 0, 0 }, { 1, 1, 1 }))
    CHECK_REFUSED("number of components", interior_2d(rows, 2, 1, 1))

    Context context;
    ImageData grid(context, { 2, 3, 4 });
    grid.add_point_array("pointer", z_fastest(planes, { 2, 3, 4 }, 1));
    grid.add_point_array("array", z_fastest(box_of_rows, { 2, 3, 4 }, 1));
    grid.add_point_array("strided", strided(planes, { 2, 3, 4 }, { 48, 16, 4 }, 1));
    std::vector<float> expected(24);
    expected[1] = 7;
    for (const LazyArray &array : Reader::open_dataset(context, grid).arrays())
        CHECK(array.read<float>() == expected);
    CHECK(packed(planes, 24, 1).handle()->components == 1);
    CHECK(view(box_of_rows).handle()->components == 12);
}

/* In these calls, the compiler cannot see the container. test_cpp.py has those in which it can. */
void plain_numbers_are_never_taken_for_points()
{
    Context context;
    const auto xyz = counting<double>(6);
    UnstructuredGrid mesh(context, tuples(xyz, 3));
    for (const Array &flat : { Array(xyz), Array(view(xyz)), Array(owned(counting<float>(6))) }) {
        CHECK_REFUSED("tuples(xyz, 3)", UnstructuredGrid(context, flat))
        CHECK_REFUSED("tuples(xyz, 3)", PolyData(context, flat))
        CHECK_REFUSED("tuples(xyz, 3)", StructuredGrid(context, { 6, 1, 1 }, flat))
        CHECK_REFUSED("tuples(xyz, 3)", mesh.rebind_array(VTKP_GEOMETRY, "points", flat))
    }
    CHECK_REFUSED("tuples(xyz, 3)", PolyData(context, owned(counting<float>(6))))
    CHECK_REFUSED("tuples(xyz, 3)", mesh.rebind_array(VTKP_GEOMETRY, "points", xyz))

    const auto count_points = [&](const Array &points) {
        mesh.rebind_array(VTKP_GEOMETRY, "points", points);
        return Reader::open_dataset(context, mesh).point_count();
    };
    CHECK(count_points(owned(counting<float>(6), 3)) == 2 && count_points(corners) == 5);
    CHECK(count_points(owned(std::vector<Point>(4))) == 4);
    CHECK(count_points(tuples(xyz, 1)) == 6 && count_points(owned(counting<float>(6), 1)) == 6);
    CHECK(count_points(padded(xyz, 3)) == 6 && count_points(separate(xyz, xyz)) == 6);
}

void every_kind_is_written()
{
    Context context("create-folders=on");
    UnstructuredGrid mesh(context, corners);
    const std::vector<std::array<int32_t, 4>> tetras{ { 1, 2, 3, 4 }, { 2, 3, 4, 5 } };
    mesh.set_cells_of_type(VTKP_TETRA, tetras, {}, 1);
    mesh.add_point_array("place <&>", corners);
    mesh.add_point_array("removed", corners);
    mesh.remove_array(VTKP_POINT_DATA, "removed");
    mesh.set_array_int(VTKP_POINT_DATA, "place <&>", VTKP_OPT_STORE, VTKP_STORE_FLOAT32);
    mesh.set_array_options(VTKP_GEOMETRY, all_arrays, "static=on");
    mesh.set_role(VTKP_POINT_DATA, "place <&>", VTKP_ROLE_VECTORS);
    mesh.set_component_name(VTKP_POINT_DATA, "place <&>", 0, "up");
    mesh.add_strings(VTKP_FIELD_DATA, "notes", { "one", "", " two" });
    mesh.add_strings(VTKP_CELL_DATA, "names", std::vector<std::string>{ "a", "b" });
    mesh.set_time(2.5);
    context.write(mesh, "new/folder/tetras.vtu");

    UnstructuredGrid mixed(context, corners);
    const vtkp_cell_type types[] = { VTKP_POLYHEDRON, VTKP_TRIANGLE };
    const std::vector<size_t> ids{ 0, 1, 2, 3, 1, 2, 4 }, ends{ 4, 7 };
    const int faces[] = { 4, 3, 0, 2, 1, 3, 0, 1, 3, 3, 1, 2, 3, 3, 0, 3, 2 };
    mixed.set_cells(types, ids, ends);
    mixed.set_faces(faces);
    context.write(mixed, "mixed.vtu");

    PolyData surface(context, corners);
    surface.set_cells_of_type(VTKP_POLYGON, owned(std::vector<size_t>(ids)), ends);
    surface.set_cells_of_type(VTKP_LINE, owned(std::vector<int>{ 0, 4 }));
    context.write(surface, "surface.vtp");
    context.write(
        RectilinearGrid(context, owned(counting<float>(4)), {}, owned(counting<float>(3, 5))),
        "axes.vtr");
    context.write(StructuredGrid(context, { 5, 1, 1 }, corners), "curve.vts");
}

ImageData row_of_cells(Context &context, int row, double spacing = 1)
{
    ImageData image(context, { 5, 2, 1 }, { 0, 0, 0 }, { spacing, spacing, spacing });
    image.set_first_index({ 0, row, 0 });
    image.add_cell_array("row", owned(counting<float>(4, 4 * row)));
    return image;
}

void composites_and_series_are_written()
{
    Context context;
    Pieces rows(context);
    rows.add(row_of_cells(context, 7));
    rows.remove_parts();
    rows.add(row_of_cells(context, 0));
    rows.add(row_of_cells(context, 1));
    context.write(rows, "rows.pvti");
    MultiBlock blocks(context);
    blocks.add("rows", rows);
    context.write(blocks, "blocks.vtm");
    AMR levels(context, { 0, 0, 0 }, { { 1, 1, 1 }, { 0.5, 0.5, 0.5 } });
    levels.add(0, row_of_cells(context, 0));
    levels.add(1, row_of_cells(context, 1, 0.5));
    context.write(levels, "levels.vthb");
    const std::vector<Point> spacings{ { 1, 1, 1 }, { 0.5, 0.5, 0.5 } };
    AMR same_levels(context, { 0, 0, 0 }, spacings);
    same_levels.add(1, row_of_cells(context, 1, 0.5));
    CHECK_REFUSED("level", same_levels.add(2, row_of_cells(context, 1, 0.25)))

    ImageData south = row_of_cells(context, 0);
    context.write(south, "south.vti");
    context.write(row_of_cells(context, 1), "north.vti");
    south.set_ghost_layers(0);
    context.write_piece_index(south, { "south.vti", "north.vti" },
                              { { 0, 4, 0, 1, 0, 0 }, { 0, 4, 1, 2, 0, 0 } }, "whole.pvti");
    CHECK_REFUSED(
        "1 extents for 2 files",
        context.write_piece_index(south, { "a.vti", "b.vti" }, { { 0, 4, 0, 1, 0, 0 } }, "a.pvti"))
    context.write_multiblock(
        { { "", "both" }, { "south.vti", "south", 1 }, { "north.vti", "", 1 } }, "tree.vtm", 0.5);

    Series series = Series::create(context, "steps.pvd");
    for (int step = 1; step <= 3; step++)
        series.write(row_of_cells(context, step), step);
    series.close();
    series = Series::restart(context, "steps.pvd", 3);
    series.add("south.vti", 7);
}

std::string contents_of(const char *path)
{
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

void every_sink_gets_the_file()
{
    Context context;
    const ImageData south = row_of_cells(context, 0);
    const std::string expected = contents_of("south.vti");
    for (const char *mode : { "mode=sync", "mode=async", "mode=borrow", "mode=hybrid" }) {
        context.set_options(mode);
        const Bytes bytes = context.write_memory(south);
        CHECK(std::string(bytes.begin(), bytes.end()) == expected);
        std::ostringstream stream;
        context.write(south, stream);
        CHECK(stream.str() == expected);
        std::string patched;
        context.write_callback(
            south,
            [&](const char *text, int64_t size) {
                patched.append(text, static_cast<size_t>(size));
            },
            [&](const char *text, int64_t size, int64_t at) {
                std::copy_n(text, size, patched.begin() + at);
            });
        context.wait();
        CHECK(patched == expected);
        std::ofstream closed;
        CHECK_FAILS(VTKP_ERROR_IO, "the stream has failed", context.write(south, closed))
    }
}

void a_section_completes_the_hosts_xml()
{
    Context context;
    Section section(context);
    section.add(owned(counting<double>(4)), VTKP_STORE_FLOAT32);
    section.compress();
    std::ofstream file("own.vti", std::ios::binary);
    const auto write = [&](const char *text, int64_t size) { file.write(text, size); };
    file << "<VTKFile type='ImageData' version='1.0' " << section.attributes()
         << "><ImageData WholeExtent='0 3 0 0 0 0' Origin='0 0 0' Spacing='1 1 1'>"
            "<Piece Extent='0 3 0 0 0 0'><PointData>"
            "<DataArray type='Float32' Name='appended' format='appended' offset='"
         << section.offset(0) << "'/><DataArray type='Int16' Name='inline' format='binary'>";
    section.emit_inline(owned(counting<int16_t>(4)), write);
    file << "</DataArray></PointData></Piece></ImageData>";
    section.emit_appended(static_cast<int64_t>(file.tellp()), write);
    file << "</VTKFile>\n";
    CHECK_REFUSED("", section.offset(1))
}

void options_and_reports_agree()
{
    Context context;
    context.set_int(VTKP_OPT_CODEC, VTKP_CODEC_ZLIB);
    context.set_int(VTKP_OPT_SYNC, true);
    context.set_real(VTKP_OPT_MIN_SAVING, 0.25);
    CHECK(context.get_int(VTKP_OPT_CODEC) == VTKP_CODEC_ZLIB &&
          context.get_int(VTKP_OPT_SYNC) == 1);
    CHECK(context.get_real(VTKP_OPT_MIN_SAVING) == 0.25);
    CHECK(std::string(version()) == vtkp_version());

    ImageData line(context, { 10000, 1, 1 });
    line.add_point_array("x", owned(counting<double>(10000)));
    line.set_array_real(VTKP_POINT_DATA, "x", VTKP_OPT_ABS_ERROR, 4);
    context.write(line, "rounded.vti");
    const ArrayReport row = context.report().at(0);
    CHECK(row.file == "rounded.vti" && row.name == "x" && row.codec == "zlib");
    CHECK(row.place == VTKP_POINT_DATA && row.raw_bytes == 80000 && row.max_error == 4.0);
    const int64_t estimate = context.estimate_size(line, VTKP_POINT_DATA);
    CHECK(estimate > row.stored_bytes / 4 && estimate < row.raw_bytes / 4);

    const LazyArray x = Reader(context, "rounded.vti").point_array("x");
    CHECK(x.error_mode() == "abs-error" && x.error_bound() == 4.0 && x.max_error() == 4.0);
    CHECK(x.blocks() == row.blocks && x.stored_bytes() == row.stored_bytes);

    context.set_options("codec=none");
    context.convert("south.vti", "converted.vti");
    CHECK(Reader(context, "converted.vti").compressor() == "none");
    context.set_options("dry-run=on");
    context.convert("south.vti", "planned.vti");
    CHECK(context.plan().size() == 1 && context.plan()[0].action == "create");
}

void grids_are_read()
{
    Context context;
    const Reader file(context, "views.vti");
    CHECK(file.kind() == "ImageData" && file.point_count() == 24 && file.cell_count() == 6);
    CHECK(file.extent() == std::array<int64_t, 6>{ 0, 3, 0, 2, 0, 1 });
    CHECK(file.origin() == Point{ 1, 2, 3 } && file.spacing() == Point{ 0.5, 0.25, 2 });
    CHECK(file.direction()[1] == -1 && file.arrays().size() == 11);
    CHECK(file.find_array(VTKP_CELL_DATA, "tuples") && !file.find_array(VTKP_CELL_DATA, "box"));
    CHECK_REFUSED("'speed'", file.point_array("speed"))

    const LazyArray pairs = file.point_array("by block");
    CHECK(pairs.name() == "by block" && pairs.place() == VTKP_POINT_DATA);
    CHECK(pairs.type() == VTKP_INT32 && pairs.components() == 2 && pairs.tuples() == 24);
    CHECK(pairs.error_mode().empty() && !pairs.error_bound() && pairs.read_all().size() == 192);
    CHECK(pairs.read<double>() == counting<double>(48));
    CHECK(pairs.read<Vec2>()[23].y == 47);
    CHECK(pairs.read_range<int>(3, 2) == counting<int>(4, 6));
    CHECK(pairs.read_box<int>({ 1, 1, 0 }, { 1, 1, 2 }) == std::vector<int>{ 10, 11, 34, 35 });
    CHECK(file.field_array("empty").read<float>().empty());
    CHECK_REFUSED("destination has 3", pairs.read<Point>())
    CHECK_REFUSED("does not fit", pairs.read_range<int>(0, -1))
    CHECK_REFUSED("does not fit", pairs.read_box<int>({ 0, 0, 0 }, { INT64_MAX, 4, 1 }))
    CHECK_REFUSED("not strings", pairs.read_strings())

    std::vector<float> ghosted(120), u(24), v(24);
    file.point_array("interior").read(interior(ghosted, { 4, 3, 2 }, 1));
    CHECK(ghosted[37] == 37 && ghosted[36] == 0);
    pairs.read(separate(u, v));
    CHECK(u[5] == 10 && v[5] == 11);
    file.point_array("z fastest").read(z_fastest(u, { 4, 3, 2 }));
    CHECK(u == counting<float>(24));
    file.point_array("backwards").read_range(1, Span<float>{ u.data(), 2 });
    CHECK(u[0] == 22 && u[1] == 21 && u[2] == 2);
    CHECK_REFUSED("120", file.point_array("box").read(ghosted))

    const LazyArray z = Reader(context, "axes.vtr").array(VTKP_GEOMETRY, "z");
    CHECK(z.read_box<float>({ 0, 0, 1 }, { 4, 1, 2 }) == counting<float>(2, 6));
}

void meshes_and_indexes_are_read()
{
    Context context;
    const Reader mesh = Reader::open_memory(context, contents_of("new/folder/tetras.vtu"));
    CHECK(mesh.field_array("notes").read_strings() ==
          std::vector<std::string>{ "one", "", " two" });
    CHECK(mesh.array(VTKP_GEOMETRY, "points").read<Point>()[4] == corners[4]);
    const LazyArray place = mesh.point_array("place <&>");
    CHECK(place.has_role(VTKP_ROLE_VECTORS) && !place.has_role(VTKP_ROLE_NORMALS));
    CHECK(place.component_name(0) == "up" && place.component_name(1).empty());
    CHECK_REFUSED("UnstructuredGrid has no extent", mesh.extent())
    CHECK_REFUSED("UnstructuredGrid has no origin", mesh.origin())
    const Bytes again = context.write_memory(mesh.read_dataset());
    context.write(Reader::open_memory(context, again).read_dataset(), "reloaded.vtu");

    const Reader steps(context, "steps.pvd");
    CHECK(steps.parts().size() == 3 && steps.parts()[2].time == 7.0);
    CHECK(steps.open_part(1).cell_array("row").read<int>() == counting<int>(4, 8));
    const Part north = Reader(context, "tree.vtm").parts().at(2);
    CHECK(north.name.empty() && north.file == "north.vti" && north.depth == 1 && !north.time);
    context.write_multiblock(Reader(context, "tree.vtm").parts(), "same_tree.vtm", 0.5);
    CHECK(contents_of("same_tree.vtm") == contents_of("tree.vtm"));
    CHECK_FAILS(VTKP_ERROR_IO, "absent.vti", Reader(context, "absent.vti"))
}

void a_file_cannot_make_us_allocate_what_it_does_not_hold()
{
    for (const char *options : { "codec=fast", "codec=none", "encoding=ascii" }) {
        Context context(options);
        ImageData line(context, { 10, 1, 1 });
        line.add_point_array("x", owned(counting<double>(10)));
        std::ostringstream stream;
        context.write(line, stream);
        std::string text = stream.str();
        for (size_t at; (at = text.find("0 9 0 0 0 0")) != std::string::npos;)
            text.replace(at, 11, "0 99999 0 99999 0 99");
        const Reader damaged = Reader::open_memory(context, text);
        CHECK_FAILS(VTKP_ERROR_DATA, "'x'", damaged.point_array("x").read<double>())
    }
}

} // namespace

int main()
{
    return run_tests({ types_are_deduced, views_find_their_values,
                       a_pointer_to_built_in_arrays_needs_its_components,
                       plain_numbers_are_never_taken_for_points, every_kind_is_written,
                       composites_and_series_are_written, every_sink_gets_the_file,
                       a_section_completes_the_hosts_xml, options_and_reports_agree, grids_are_read,
                       meshes_and_indexes_are_read,
                       a_file_cannot_make_us_allocate_what_it_does_not_hold });
}
