/* Deduces the type and the number of components from the C++ type of an element. */
#ifndef VTKPRESS_CPP_ELEMENTS_HPP
#define VTKPRESS_CPP_ELEMENTS_HPP

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <vtkpress/vtkpress.h>

namespace vtkpress
{

/* Says that a type consists of nothing but `Components` values side by side. To say so of a type of
 * your own, specialise Element:
 *
 *     template <> struct vtkpress::Element<Vec3> : vtkpress::TupleOf<double, 3> {}; */
template <class Value, size_t Components> struct TupleOf {
    using scalar = Value;
    static constexpr size_t components = Components;
};

template <class T, class = void> struct Element : TupleOf<T, 1> {
};

template <class T, size_t N>
struct Element<std::array<T, N>>
    : TupleOf<typename Element<T>::scalar, N * Element<T>::components> {
};

template <class T, size_t N> struct Element<T[N]> : Element<std::array<T, N>> {
};

/* This matches std::complex, and the complex types of GPU libraries. */
template <class T>
struct Element<T, std::void_t<typename T::value_type, decltype(std::declval<T>().imag())>>
    : TupleOf<typename T::value_type, 2> {
};

namespace detail
{

template <class T> using Plain = std::remove_cv_t<std::remove_reference_t<T>>;

/* The type of an element's values, which is const if the element is. */
template <class T, class Value = typename Element<std::remove_const_t<T>>::scalar>
using Scalar = std::conditional_t<std::is_const_v<T>, const Value, Value>;

template <class T, class... Others>
inline constexpr bool is_any_of = (std::is_same_v<T, Others> || ...);

template <class T> constexpr int type_code()
{
    if constexpr (std::is_enum_v<T>) {
        using Number = std::underlying_type_t<T>;
        return type_code<std::conditional_t<std::is_same_v<Number, char>, signed char, Number>>();
    } else if constexpr (is_any_of<T, signed char, short, int, long, long long>) {
        return sizeof(T) == 1   ? VTKP_INT8
               : sizeof(T) == 2 ? VTKP_INT16
               : sizeof(T) == 4 ? VTKP_INT32
                                : VTKP_INT64;
    } else if constexpr (is_any_of<T, bool, unsigned char, unsigned short, unsigned, unsigned long,
                                   unsigned long long>) {
        return sizeof(T) == 1   ? VTKP_UINT8
               : sizeof(T) == 2 ? VTKP_UINT16
               : sizeof(T) == 4 ? VTKP_UINT32
                                : VTKP_UINT64;
    } else {
        /* Plain char is refused because its sign differs between platforms. */
        static_assert(is_any_of<T, float, double>,
                      "vtkpress: values must be float, double, bool, enums or integers other than "
                      "char; for a struct, use member() or specialise vtkpress::Element");
        return std::is_same_v<T, float> ? VTKP_FLOAT32 : VTKP_FLOAT64;
    }
}

template <class T> constexpr int components_of()
{
    using Its = Element<std::remove_const_t<T>>;
    static_assert(sizeof(T) == Its::components * sizeof(typename Its::scalar),
                  "vtkpress: a tuple must consist of its components and nothing else");
    return static_cast<int>(Its::components);
}

/* A parameter `double a[nx][ny][nz]` is a pointer to planes. Without a size to check, taking those
 * for tuples would read far beyond the array. */
template <class T> constexpr int components_behind_pointer()
{
    static_assert(!std::is_array_v<T>,
                  "vtkpress: a pointer to built-in arrays needs the number of components");
    return components_of<T>();
}

} // namespace detail

/* The type that the values of an element have in a file. */
template <class T>
inline constexpr vtkp_type
    type_of = static_cast<vtkp_type>(detail::type_code<std::remove_const_t<detail::Scalar<T>>>());

} // namespace vtkpress

#endif
