/* Views whose values a callable makes. */
#ifndef VTKPRESS_CPP_COMPUTED_HPP
#define VTKPRESS_CPP_COMPUTED_HPP

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <vtkpress/cpp/array.hpp>

namespace vtkpress
{

/* Values that fill(first_tuple, tuples, T *values) makes as they are needed. It runs on any thread,
 * several at once, and must give the same values if it is asked again. */
template <class T, class Fill> auto computed(detail::Integer tuples, int components, Fill fill)
{
    static_assert(std::is_invocable_v<const Fill &, int64_t, int64_t, T *>,
                  "vtkpress: the callable must take (first_tuple, tuples, T *values), and must not "
                  "be mutable, since threads share it");
    if (detail::components_of<T>() > 1 && components != detail::components_of<T>())
        detail::refuse("the number of components is not that of the element type");
    auto typed = [function = std::move(fill)](int64_t first, int64_t count, void *values) {
        return function(first, count, static_cast<T *>(values));
    };
    using Typed = decltype(typed);
    /* What the callable has captured may be as large as the values. */
    const double size = static_cast<double>(tuples) * components * sizeof(detail::Scalar<T>);
    const auto kept =
        detail::keep(std::move(typed), VTKP_ERROR_DATA,
                     static_cast<int64_t>(std::clamp(size, 0.0, double{ INT32_MAX })));
    return View<const detail::Scalar<T>>(
        vtkp_computed(type_of<T>, detail::call_kept<Typed, int64_t, int64_t, void *>, kept.get(),
                      tuples, components),
        { kept });
}

/* Values that tuple_at(index) makes one by one. It returns a number, or a tuple such as a
 * std::array, and is called like `fill` above. */
template <class Function> auto computed(detail::Integer tuples, Function tuple_at)
{
    static_assert(std::is_invocable_v<const Function &, int64_t>,
                  "vtkpress: the callable must take an index, and must not be mutable, since "
                  "threads share it");
    using T = detail::Plain<std::invoke_result_t<const Function &, int64_t>>;
    /* Bytes are copied, since a tuple may ask for a wider alignment than its values. */
    return vtkpress::computed<detail::Scalar<T>>(
        tuples, detail::components_of<T>(),
        [function = std::move(tuple_at)](int64_t first, int64_t count, detail::Scalar<T> *values) {
            for (int64_t i = 0; i < count; i++) {
                const T tuple = function(first + i);
                std::memcpy(values + i * detail::components_of<T>(), &tuple, sizeof tuple);
            }
        });
}

} // namespace vtkpress

#endif
