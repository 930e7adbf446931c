/* Views of memory in any layout. */
#ifndef VTKPRESS_CPP_VIEWS_HPP
#define VTKPRESS_CPP_VIEWS_HPP

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <vtkpress/cpp/array.hpp>

namespace vtkpress
{

namespace detail
{

template <class T> int64_t count_values(Memory<T> memory)
{
    return memory.size * components_of<T>();
}

template <class T> auto regroup(Memory<T> memory, std::optional<int> components)
{
    const int width = components.value_or(components_of<T>());
    const int64_t values = count_values(memory);
    if (width < 1 || values % width != 0)
        refuse(std::to_string(values) + " values do not make tuples of " + std::to_string(width));
    return vtkpress::packed(memory.data, values / width, width);
}

template <class T>
auto box_of(Memory<T> memory, const Index3 &whole, const Index3 &first, const Index3 &extent,
            std::optional<int> components)
{
    /* This is the rule of components_behind_pointer(), for a number that is optional. */
    if (std::is_array_v<T> && memory.size < 0 && !components)
        refuse("a pointer to built-in arrays needs the number of components as the last argument");
    const int width = components.value_or(components_of<T>());
    /* In floating point the product cannot overflow, and is exact for any size that memory has. */
    double needed = width;
    for (int64_t length : whole)
        needed *= static_cast<double>(length);
    const auto given = static_cast<double>(count_values(memory));
    if (memory.size >= 0 && (given < needed || given > needed))
        refuse("the container has " + std::to_string(count_values(memory)) + " values, not " +
               std::to_string(whole[0]) + " x " + std::to_string(whole[1]) + " x " +
               std::to_string(whole[2]) + " tuples of " + std::to_string(width));
    return View<Scalar<T>>(
        vtkp_box(type_of<T>, memory.data, whole.data(), first.data(), extent.data(), width));
}

/* A sum that wraps around gives a box that C refuses. */
inline int64_t with_ghosts(int64_t length, int64_t ghosts)
{
    return static_cast<int64_t>(static_cast<uint64_t>(length) + 2 * static_cast<uint64_t>(ghosts));
}

} // namespace detail

/* The values of a container as tuples of `components`, such as x0 y0 z0 x1 y1 z1. */
template <class Container> auto tuples(Container &&container, int components)
{
    return detail::regroup(detail::memory_of(std::forward<Container>(container)), components);
}

/* Takes over a container, such as a temporary, and keeps it for as long as it is needed. */
template <class Container>
auto owned(Container &&container, std::optional<int> components = std::nullopt)
{
    static_assert(!std::is_lvalue_reference_v<Container> &&
                      !detail::is_span<detail::Plain<Container>>,
                  "vtkpress: owned() takes a container that is moved or copied into it");
    const auto size = static_cast<int64_t>(std::size(container) * sizeof *std::data(container));
    const auto kept = detail::keep(std::forward<Container>(container), VTKP_OK, size);
    const auto values = detail::regroup(detail::memory_of(kept->value()), components);
    View<const typename decltype(values)::scalar> whole(*values.handle(), { kept });
    detail::Access::is_ungrouped(whole) = !components && whole.handle()->components == 1;
    return whole;
}

/* The next four take a pointer, or a container, whose size they check. Unless `components` is
 * given, each element is a tuple. */

/* Any part of a box in which x runs fastest. */
template <class Values>
auto box(Values &&values, const detail::Index3 &whole, const detail::Index3 &first,
         const detail::Index3 &extent, std::optional<int> components = std::nullopt)
{
    return detail::box_of(detail::memory_or_pointer(std::forward<Values>(values)), whole, first,
                          extent, components);
}

/* The tuples inside ghost layers on all six sides. */
template <class Values>
auto interior(Values &&values, const detail::Index3 &extent, detail::Integer ghosts,
              std::optional<int> components = std::nullopt)
{
    const detail::Index3 whole(detail::with_ghosts(extent[0], ghosts),
                               detail::with_ghosts(extent[1], ghosts),
                               detail::with_ghosts(extent[2], ghosts));
    return vtkpress::box(std::forward<Values>(values), whole, { ghosts, ghosts, ghosts }, extent,
                         components);
}

/* The same for a plane, which has ghosts on its four sides only. */
template <class Values>
auto interior_2d(Values &&values, detail::Integer nx, detail::Integer ny, detail::Integer ghosts,
                 std::optional<int> components = std::nullopt)
{
    const detail::Index3 whole(detail::with_ghosts(nx, ghosts), detail::with_ghosts(ny, ghosts), 1);
    return vtkpress::box(std::forward<Values>(values), whole, { ghosts, ghosts, 0 }, { nx, ny, 1 },
                         components);
}

/* A whole box in which z runs fastest, as in a[x][y][z]. */
template <class Values>
auto z_fastest(Values &&values, const detail::Index3 &extent,
               std::optional<int> components = std::nullopt)
{
    const detail::Index3 reversed(extent[2], extent[1], extent[0]);
    const auto stored =
        vtkpress::box(std::forward<Values>(values), reversed, { 0, 0, 0 }, reversed, components);
    vtkp_array turned = *stored.handle();
    if (turned.extent[0] >= 0) { /* A negative extent encodes why C refuses the box. */
        std::swap(turned.extent[0], turned.extent[2]);
        std::swap(turned.stride[0], turned.stride[2]);
    }
    return detail::Plain<decltype(stored)>(turned);
}

/* Any other layout. Strides are in bytes, and may be negative or 0. */
template <class T>
auto strided(T *data, const detail::Index3 &extent, const detail::Index3 &stride, int components,
             detail::Integer component_stride = sizeof(detail::Scalar<T>))
{
    vtkp_array array = vtkp_packed(type_of<T>, data, 1, components);
    std::copy(extent.begin(), extent.end(), array.extent);
    std::copy(stride.begin(), stride.end(), array.stride);
    array.component_stride = component_stride;
    return View<detail::Scalar<T>>(array);
}

template <class T> auto strided(T *data, const detail::Index3 &extent, const detail::Index3 &stride)
{
    return vtkpress::strided(data, extent, stride, detail::components_behind_pointer<T>());
}

/* One member of each struct, as in member(particles, &Particle::velocity). */
template <class Struct, class Member, class Owner>
auto member(Struct *structs, detail::Integer count, Member Owner::*which)
{
    using T = std::remove_reference_t<decltype(structs->*which)>;
    T *first = structs && count > 0 ? std::addressof(structs->*which) : nullptr;
    return vtkpress::strided(first, { count, 1, 1 }, { sizeof(Struct), 0, 0 },
                             detail::components_of<T>());
}

template <class Container, class Member, class Owner>
auto member(Container &&structs, Member Owner::*which)
{
    const auto memory = detail::memory_of(std::forward<Container>(structs));
    return vtkpress::member(memory.data, memory.size, which);
}

namespace detail
{

inline bool has_layout_of(const vtkp_array &array, const vtkp_array &model)
{
    const vtkp_array plain = vtkp_packed(model.type, nullptr, 0, 1);
    return array.components == 1 && !array.component_data &&
           std::memcmp(array.reserved, plain.reserved, sizeof array.reserved) == 0 &&
           std::memcmp(array.extent, model.extent, sizeof array.extent) == 0 &&
           std::memcmp(array.stride, model.stride, sizeof array.stride) == 0;
}

template <class Value> View<Value> join_components(std::initializer_list<Array> parts)
{
    const vtkp_array &model = *parts.begin()->handle();
    const auto starts = keep(std::vector<const void *>());
    Resources resources{ starts };
    for (const Array &part : parts) {
        if (!has_layout_of(*part.handle(), model))
            refuse("component " + std::to_string(starts->value().size()) +
                   ": separate components must be scalars in memory, of one shape and layout");
        starts->value().push_back(part.handle()->data);
        add_all(resources, resources_of(part));
    }
    vtkp_array joined =
        vtkp_separate(model.type, starts->value().data(), 0, static_cast<int>(parts.size()));
    std::copy_n(model.extent, 3, joined.extent);
    std::copy_n(model.stride, 3, joined.stride);
    return View<Value>(joined, std::move(resources));
}

} // namespace detail

/* A container or a view for each component, as in separate(u, v, w). */
template <class First, class... Others> auto separate(First &&first, Others &&...others)
{
    using Value = detail::Value<First>;
    static_assert((std::is_same_v<const Value, const detail::Value<Others>> && ...) &&
                      !std::is_void_v<Value>,
                  "vtkpress: separate components must have one type");
    constexpr bool is_const = (std::is_const_v<detail::Value<Others>> || ...);
    return detail::join_components<std::conditional_t<is_const, const Value, Value>>(
        { Array(std::forward<First>(first)), Array(std::forward<Others>(others))... });
}

/* The same values, written with `components` components, the added ones 0. */
template <class Values> View<const detail::Value<Values>> padded(Values &&values, int components)
{
    const Array array(std::forward<Values>(values));
    return View<const detail::Value<Values>>(vtkp_padded(array.handle(), components),
                                             detail::resources_of(array));
}

} // namespace vtkpress

#endif
