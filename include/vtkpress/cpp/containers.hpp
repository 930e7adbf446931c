/* Finds the memory of a container, and refuses those that cannot be borrowed. */
#ifndef VTKPRESS_CPP_CONTAINERS_HPP
#define VTKPRESS_CPP_CONTAINERS_HPP

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include <vtkpress/cpp/elements.hpp>
#include <vtkpress/cpp/error.hpp>

namespace vtkpress
{

namespace detail
{

template <class T, class = void> inline constexpr bool is_container = false;
template <class T>
inline constexpr bool is_container<
    T,
    std::void_t<decltype(std::size(std::declval<T &>())), decltype(std::data(std::declval<T &>())),
                decltype(*(std::begin(std::declval<T &>()) + 1))>> = true;

/* A span owns nothing, so even a temporary one can be borrowed from. */
template <class T, class = void> inline constexpr bool is_span = false;
template <class T>
inline constexpr bool is_span<T, std::void_t<typename T::element_type>> =
    std::is_trivially_destructible_v<T>;

template <class T> struct Memory {
    T *data;
    int64_t size; /* in elements, or -1 behind a pointer */
};

template <class Container> auto memory_of(Container &&container)
{
    static_assert(is_container<std::remove_reference_t<Container>>,
                  "vtkpress: this is no contiguous container; for a pointer, use packed()");
    static_assert(std::is_lvalue_reference_v<Container> || is_span<Plain<Container>>,
                  "vtkpress: a temporary cannot be borrowed; name it, or use owned()");
    const auto begin = std::begin(container);
    auto *data = std::data(container);
    const auto size = static_cast<std::ptrdiff_t>(std::size(container));
    /* Some libraries also give data() to a slice with gaps. */
    if (size > 0 && std::addressof(*(begin + (size - 1))) != data + (size - 1))
        refuse("the container is not contiguous; use strided()");
    return Memory<std::remove_pointer_t<decltype(data)>>{ data, size };
}

template <class Values> auto memory_or_pointer(Values &&values)
{
    if constexpr (std::is_pointer_v<Plain<Values>>)
        return Memory<std::remove_pointer_t<Plain<Values>>>{ values, -1 };
    else
        return detail::memory_of(std::forward<Values>(values));
}

} // namespace detail

} // namespace vtkpress

#endif
