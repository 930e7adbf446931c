/* Array and View, and the kinds of arguments that they and containers convert to. */
#ifndef VTKPRESS_CPP_ARRAY_HPP
#define VTKPRESS_CPP_ARRAY_HPP

#include <cstddef>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>

#include <vtkpress/cpp/containers.hpp>
#include <vtkpress/cpp/conversions.hpp>
#include <vtkpress/cpp/elements.hpp>
#include <vtkpress/cpp/handles.hpp>
#include <vtkpress/cpp/resources.hpp>

namespace vtkpress
{

template <class Values> auto view(Values &&values);

/* Values of any type, as the calls take them: a view, or a container, which is then borrowed. */
class Array
{
  public:
    /* This is no array. It stands for an argument that is left out. */
    Array() = default;

    template <class Container,
              std::enable_if_t<!std::is_base_of_v<Array, detail::Plain<Container>>, int> = 0>
    Array(Container &&container) : Array(vtkpress::view(std::forward<Container>(container)))
    {
    }

    /* The pointer is valid for as long as this object. */
    const vtkp_array *handle() const noexcept
    {
        return description_ ? &*description_ : nullptr;
    }

  protected:
    Array(const vtkp_array &description, detail::Resources resources)
        : description_(description), resources_(std::move(resources))
    {
    }

  private:
    friend struct detail::Access;

    const detail::Resources &resources() const noexcept
    {
        return resources_;
    }

    std::optional<vtkp_array> description_;
    detail::Resources resources_;
    /* The values are plain numbers, and the caller has not said how many make a tuple. */
    bool is_ungrouped_ = false;
};

/* An array that knows the type of its values. It can be read into unless they are const. */
template <class Value> class View : public Array
{
  public:
    using scalar = Value;

    /* Takes a view that was made in C, and trusts that it describes such values. */
    explicit View(const vtkp_array &description, detail::Resources resources = {})
        : Array(description, std::move(resources))
    {
    }
};

/* The functions that follow all return a View. They leave that type to be deduced, because Clang
 * then names the caller's line when it refuses an argument. */

/* Tuples side by side. */
template <class T> auto packed(T *data, detail::Integer tuples, int components)
{
    return View<detail::Scalar<T>>(vtkp_packed(type_of<T>, data, tuples, components));
}

/* Each element is a tuple. */
template <class T> auto packed(T *data, detail::Integer tuples)
{
    return vtkpress::packed(data, tuples, detail::components_behind_pointer<T>());
}

/* Each element of the container is a tuple. Given a view, it returns that view. */
template <class Values> auto view(Values &&values)
{
    if constexpr (std::is_base_of_v<Array, detail::Plain<Values>>) {
        return detail::Plain<Values>(std::forward<Values>(values));
    } else {
        const auto memory = detail::memory_of(std::forward<Values>(values));
        using T = std::remove_pointer_t<decltype(memory.data)>;
        auto whole = vtkpress::packed(memory.data, memory.size, detail::components_of<T>());
        detail::Access::is_ungrouped(whole) = whole.handle()->components == 1;
        return whole;
    }
}

namespace detail
{

/* The type of an argument's values. It is const void for an Array, whose type is not known. */
template <class Values, class = void> struct ValueOf {
    using type = typename decltype(vtkpress::view(std::declval<Values>()))::scalar;
};
template <class Values>
struct ValueOf<Values, std::enable_if_t<std::is_same_v<Plain<Values>, Array>>> {
    using type = const void;
};

template <class Values> using Value = typename ValueOf<Values>::type;

/* An argument whose values must be integers of at least `LeastSize` bytes. */
template <size_t LeastSize> class IntegerArray : public Array
{
  public:
    IntegerArray() = default;

    template <class Values, std::enable_if_t<!std::is_same_v<Plain<Values>, IntegerArray>, int> = 0>
    IntegerArray(Values &&values) : Array(std::forward<Values>(values))
    {
        using T = Value<Values>;
        if constexpr (!std::is_void_v<T>)
            static_assert(!std::is_floating_point_v<T> && sizeof(T) >= LeastSize,
                          "vtkpress: cell types must be integers, and ids, offsets and faces "
                          "integers of 32 or 64 bits");
    }
};

using Ids = IntegerArray<4>;
using CellTypes = IntegerArray<1>;

/* As points, a container of plain numbers most likely has x0 y0 z0 x1 y1 z1. It would give a valid
 * but wrong file, with three times as many points on the x axis. */
inline void check_points(const Array &points)
{
    if (Access::is_ungrouped(points))
        refuse(
            "say how many numbers make a point, as in tuples(xyz, 3) or owned(std::move(xyz), 3)");
}

/* An argument with points. Where the compiler sees the container, it does that check itself. */
class Points : public Array
{
  public:
    template <class Values, std::enable_if_t<!std::is_same_v<Plain<Values>, Points>, int> = 0>
    Points(Values &&values) : Array(std::forward<Values>(values))
    {
        if constexpr (is_container<std::remove_reference_t<Values>>)
            static_assert(components_of<std::remove_pointer_t<decltype(std::data(values))>>() > 1,
                          "vtkpress: say how many numbers make a point, as in tuples(xyz, 3)");
        check_points(*this);
    }
};

/* An argument whose memory will be filled. */
class Destination : public Array
{
  public:
    template <class Values, std::enable_if_t<!std::is_same_v<Plain<Values>, Destination>, int> = 0>
    Destination(Values &&values) : Array(std::forward<Values>(values))
    {
        using T = Value<Values>;
        static_assert(!std::is_const_v<T>,
                      "vtkpress: nothing can be read into const, computed or padded values");
        static_assert(!std::is_same_v<T, bool>,
                      "vtkpress: a file may hold more than 0 and 1, so read into uint8_t");
    }
};

} // namespace detail

} // namespace vtkpress

#endif
