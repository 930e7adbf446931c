// Writes a mixed mesh with a lossy field, opens it blind, adds a derived array and writes it again.
#include <cmath>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>
#include <vtkpress/vtkpress.h>

namespace
{

template <auto Free> struct Deleter {
    template <class T> void operator()(T *handle) const
    {
        Free(handle);
    }
};
using Context = std::unique_ptr<vtkp_context, Deleter<vtkp_context_destroy>>;
using Dataset = std::unique_ptr<vtkp_dataset, Deleter<vtkp_dataset_destroy>>;
using Reader = std::unique_ptr<vtkp_reader, Deleter<vtkp_reader_close>>;

const double BOUND = 1e-3;

void require(bool ok, const char *why)
{
    if (!ok)
        throw std::runtime_error(why);
}

void check(const Context &context, int status)
{
    require(status == VTKP_OK, vtkp_message(context.get()));
}

template <class T> vtkp_array view(int type, const std::vector<T> &values, int components = 1)
{
    return vtkp_packed(type, values.data(), int64_t(values.size()) / components, components);
}

// A cube, a pyramid on its top, and a tetrahedron on a side of that.
void write_mesh(const Context &context, const std::vector<double> &heat)
{
    const std::vector<double> xyz{ 0, 0, 0, 1, 0, 0, 1, 1, 0, 0,  1,  0, 0,  0,  1,
                                   1, 0, 1, 1, 1, 1, 0, 1, 1, .5, .5, 2, .5, -1, 2 };
    const std::vector<uint8_t> kinds{ VTKP_HEXAHEDRON, VTKP_PYRAMID, VTKP_TETRA };
    const std::vector<int32_t> ids{ 0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 7, 8, 4, 5, 8, 9 };
    const std::vector<int32_t> ends{ 8, 13, 17 };
    const vtkp_array points = view(VTKP_FLOAT64, xyz, 3), types = view(VTKP_UINT8, kinds),
                     connectivity = view(VTKP_INT32, ids), offsets = view(VTKP_INT32, ends),
                     field = view(VTKP_FLOAT64, heat);
    vtkp_dataset *raw;
    vtkp_unstructured_create(context.get(), &points, &raw);
    const Dataset mesh(raw);
    vtkp_set_cells(raw, &types, &connectivity, &offsets, 0);
    vtkp_add_point_array(raw, "heat", &field);
    vtkp_set_array_real(raw, VTKP_POINT_DATA, "heat", VTKP_OPT_ABS_ERROR, BOUND);
    check(context, vtkp_write(context.get(), raw, "mesh.vtu"));
}

Reader open_file(const Context &context, const char *path)
{
    vtkp_reader *raw;
    check(context, vtkp_reader_open(context.get(), path, &raw));
    return Reader(raw);
}

void list_arrays(vtkp_reader *file)
{
    const char *const places[] = { "point", "cell", "field", "geometry" };
    std::cout << vtkp_query_text(file, VTKP_QUERY_KIND, 0) << '\n';
    for (int64_t i = 0; i < vtkp_query_int(file, VTKP_QUERY_ARRAY_COUNT, 0); i++) {
        std::cout << "  " << places[vtkp_query_int(file, VTKP_QUERY_ARRAY_PLACE, i)] << ' '
                  << vtkp_query_text(file, VTKP_QUERY_ARRAY_NAME, i) << ": type "
                  << vtkp_query_int(file, VTKP_QUERY_ARRAY_TYPE, i) << ", "
                  << vtkp_query_int(file, VTKP_QUERY_ARRAY_TUPLES, i) << " x "
                  << vtkp_query_int(file, VTKP_QUERY_ARRAY_COMPONENTS, i);
        if (vtkp_query_text(file, VTKP_QUERY_ARRAY_ERROR_MODE, i))
            std::cout << ", within " << vtkp_query_real(file, VTKP_QUERY_ARRAY_MAX_ERROR, i);
        std::cout << '\n';
    }
}

std::vector<double> read_values(const Context &context, vtkp_reader *file, int place,
                                const char *name)
{
    const int64_t i = vtkp_find_array(file, place, name);
    require(i >= 0, "an array is missing");
    const int components = int(vtkp_query_int(file, VTKP_QUERY_ARRAY_COMPONENTS, i));
    std::vector<double> values(
        size_t(vtkp_query_int(file, VTKP_QUERY_ARRAY_TUPLES, i) * components));
    const vtkp_array destination = view(VTKP_FLOAT64, values, components);
    check(context, vtkp_read_array(file, i, &destination));
    return values;
}

void run(const Context &context)
{
    std::vector<double> heat;
    for (int i = 0; i < 10; i++)
        heat.push_back(300 + std::sin(i));
    write_mesh(context, heat);

    const Reader file = open_file(context, "mesh.vtu");
    list_arrays(file.get());
    require(read_values(context, file.get(), VTKP_GEOMETRY, "types").size() == 3, "wrong cells");
    std::vector<double> celsius = read_values(context, file.get(), VTKP_POINT_DATA, "heat");
    for (size_t i = 0; i < heat.size(); i++) {
        require(std::abs(celsius.at(i) - heat[i]) <= BOUND, "the bound does not hold");
        celsius[i] -= 273.15;
    }

    vtkp_dataset *raw;
    check(context, vtkp_read_dataset(file.get(), &raw));
    const Dataset mesh(raw);
    const vtkp_array derived = view(VTKP_FLOAT64, celsius);
    vtkp_add_point_array(raw, "celsius", &derived);
    check(context, vtkp_write(context.get(), raw, "derived.vtu"));

    const Reader again = open_file(context, "derived.vtu");
    list_arrays(again.get());
    require(read_values(context, again.get(), VTKP_POINT_DATA, "celsius") == celsius,
            "the derived array differs");
}

} // namespace

int main()
{
    try {
        vtkp_context *raw;
        require(vtkp_context_create(&raw) == VTKP_OK, "no context");
        run(Context(raw));
    } catch (const std::exception &error) {
        std::cerr << "postprocess: " << error.what() << '\n';
        return 1;
    }
}
