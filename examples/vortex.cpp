/* Dye and tracers in a steady vortex. It writes the series vortex.pvd in the background, and then
 * reads the last step back. */
#include <cmath>
#include <iostream>
#include <vtkpress/vtkpress.hpp>

namespace
{

constexpr size_t side = 64, row = side + 2; /* There is one layer of ghosts. */
constexpr double spacing = 1.0 / (side - 1), time_step = spacing / 4;

using Vector = std::array<double, 2>;

struct Tracer {
    Vector position;
    int32_t id;
};

Vector place_of(size_t point)
{
    const size_t i = point % side, j = point / side;
    return { static_cast<double>(i) * spacing, static_cast<double>(j) * spacing };
}

size_t padded_index(size_t point)
{
    return (point / side + 1) * row + point % side + 1;
}

Vector wind_at(Vector place)
{
    return { 0.5 - place[1], place[0] - 0.5 };
}

/* Each point takes its dye from upwind. */
void advect(const std::vector<double> &dye, std::vector<double> &next)
{
    for (size_t point = 0; point < side * side; point++) {
        const auto [u, v] = wind_at(place_of(point));
        const size_t at = padded_index(point);
        const double along_x = std::abs(u) * (dye[u > 0 ? at - 1 : at + 1] - dye[at]);
        const double along_y = std::abs(v) * (dye[v > 0 ? at - row : at + row] - dye[at]);
        next[at] = dye[at] + time_step / spacing * (along_x + along_y);
    }
}

void drift(std::vector<Tracer> &tracers)
{
    for (Tracer &tracer : tracers) {
        const auto [u, v] = wind_at(tracer.position);
        tracer.position = { tracer.position[0] + time_step * u,
                            tracer.position[1] + time_step * v };
    }
}

void simulate(vtkpress::Context &context)
{
    std::vector<double> dye(row * row), next(row * row);
    for (size_t point = 0; point < side * side; point++) {
        const auto [x, y] = place_of(point);
        dye[padded_index(point)] =
            std::exp(-100 * ((x - 0.75) * (x - 0.75) + (y - 0.5) * (y - 0.5)));
    }
    std::vector<Tracer> tracers;
    tracers.reserve(8);
    for (int32_t id = 0; id < 8; id++)
        tracers.push_back({ { 0.5 + 0.05 * id, 0.5 }, id });

    vtkpress::ImageData grid(context, { side, side, 1 }, { 0, 0, 0 }, { spacing, spacing, 1 });
    grid.add_point_array("dye", vtkpress::interior_2d(dye, side, side, 1));
    /* The wind is stored nowhere, and ParaView wants three components. */
    const auto wind = vtkpress::computed(
        side * side, [](int64_t point) { return wind_at(place_of(static_cast<size_t>(point))); });
    grid.add_point_array("wind", vtkpress::padded(wind, 3));
    grid.set_role(VTKP_POINT_DATA, "wind", VTKP_ROLE_VECTORS);

    vtkpress::PolyData cloud(context, vtkpress::member(tracers, &Tracer::position));
    cloud.set_vertex_cells();
    cloud.add_point_array("id", vtkpress::member(tracers, &Tracer::id));

    vtkpress::MultiBlock scene(context);
    scene.add("fluid", grid);
    scene.add("tracers", cloud);

    auto series = vtkpress::Series::create(context, "vortex.pvd");
    for (int step = 1; step <= 400; step++) {
        advect(dye, next);
        drift(tracers);
        dye.swap(next);
        if (step % 100 == 0) {
            grid.rebind_array(VTKP_POINT_DATA, "dye", vtkpress::interior_2d(dye, side, side, 1));
            series.write(scene, step * time_step);
        }
    }
    series.close(); /* It throws if a step has failed in the background. */
}

void summarise(vtkpress::Context &context)
{
    const vtkpress::Reader run(context, "vortex.pvd");
    const vtkpress::Reader fluid = run.open_part(run.parts().size() - 1).open_part(0);
    const std::vector<float> dye = fluid.point_array("dye").read<float>();
    const auto peak = std::max_element(dye.begin(), dye.end());
    const auto [x, y] = place_of(static_cast<size_t>(peak - dye.begin()));
    std::cout << "The dye is thickest at " << x << " " << y << "\n";
}

} // namespace

int main()
{
    try {
        vtkpress::Context context("mode=async");
        simulate(context);
        summarise(context);
    } catch (const std::exception &error) {
        std::cerr << error.what() << "\n";
        return 1;
    }
}
