/* The classes that make each kind of dataset. */
#ifndef VTKPRESS_CPP_KINDS_HPP
#define VTKPRESS_CPP_KINDS_HPP

#include <initializer_list>
#include <vector>

#include <vtkpress/cpp/context.hpp>
#include <vtkpress/cpp/dataset.hpp>

namespace vtkpress
{

/* `dims` counts points, 1 along an unused axis. */
class ImageData : public Dataset
{
  public:
    ImageData(Context &context, const detail::Index3 &dims,
              const detail::Real3 &origin = { 0, 0, 0 }, const detail::Real3 &spacing = { 1, 1, 1 })
        : Dataset(context, {}, vtkp_image_create, dims.data(), origin.data(), spacing.data())
    {
    }
};

/* An axis that is left out has a single point at 0. */
class RectilinearGrid : public Dataset
{
  public:
    RectilinearGrid(Context &context, const Array &x, const Array &y = {}, const Array &z = {})
        : Dataset(context, { { "x", &x }, { "y", &y }, { "z", &z } }, vtkp_rectilinear_create,
                  x.handle(), y.handle(), z.handle())
    {
    }
};

class StructuredGrid : public Dataset
{
  public:
    StructuredGrid(Context &context, const detail::Index3 &dims, const detail::Points &points)
        : Dataset(context, { { "points", &points } }, vtkp_structured_create, dims.data(),
                  points.handle())
    {
    }
};

class UnstructuredGrid : public Dataset
{
  public:
    UnstructuredGrid(Context &context, const detail::Points &points)
        : Dataset(context, { { "points", &points } }, vtkp_unstructured_create, points.handle())
    {
    }
};

class PolyData : public Dataset
{
  public:
    PolyData(Context &context, const detail::Points &points)
        : Dataset(context, { { "points", &points } }, vtkp_polydata_create, points.handle())
    {
    }
};

/* The next three are composites. A part may be changed or destroyed after it has been added. */

class Pieces : public Dataset
{
  public:
    explicit Pieces(Context &context) : Dataset(context, {}, vtkp_pieces_create)
    {
    }

    void add(const Dataset &piece)
    {
        add_part(piece, [&](vtkp_dataset *part) { return vtkp_pieces_add(handle(), part); });
    }

    using Dataset::remove_parts;
};

class MultiBlock : public Dataset
{
  public:
    explicit MultiBlock(Context &context) : Dataset(context, {}, vtkp_multiblock_create)
    {
    }

    void add(const detail::Text &name, const Dataset &block)
    {
        add_part(block, [&](vtkp_dataset *part) {
            return vtkp_multiblock_add(handle(), name.c_str(), part);
        });
    }

    using Dataset::remove_parts;
};

class AMR : public Dataset
{
  public:
    /* `spacings` is any range, or a list in braces. It has three numbers for each level that the
     * run may use, the coarsest first. */
    template <class Spacings = std::initializer_list<detail::Real3>>
    AMR(Context &context, const detail::Real3 &origin, const Spacings &spacings)
        : AMR(flatten(spacings), context, origin)
    {
    }

    void add(int level, const Dataset &box)
    {
        add_part(box, [&](vtkp_dataset *part) { return vtkp_amr_add(handle(), level, part); });
    }

    using Dataset::remove_parts;

  private:
    AMR(const std::vector<double> &spacings, Context &context, const detail::Real3 &origin)
        : Dataset(context, {}, vtkp_amr_create, origin.data(),
                  static_cast<int>(spacings.size() / 3), spacings.data())
    {
    }

    template <class Spacings> static std::vector<double> flatten(const Spacings &spacings)
    {
        std::vector<double> all;
        for (const auto &level : spacings) {
            const detail::Real3 spacing(level);
            all.insert(all.end(), spacing.begin(), spacing.end());
        }
        return all;
    }
};

} // namespace vtkpress

#endif
