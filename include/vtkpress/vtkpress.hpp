/* vtkpress for C++17. The calls have the names and the meaning of those in vtkpress.h; see also
 * docs/cpp.md.
 *
 * Ownership. Contexts, datasets, series, readers and sections can be moved but not copied, and may
 * die in any order. Containers and pointers are borrowed. Callables, and what is given to owned(),
 * are kept for as long as a dataset or a background write needs them.
 *
 * Errors. A call that fails throws Error, or the exception that a callable has thrown within it,
 * and the object stays usable. A destructor cannot throw, so call Context::wait() and
 * Series::close() to learn how background writes have ended.
 *
 * Threads are as in C. The calls for HDF5 and MPI are templates, which only a program that uses
 * them compiles. It also includes the header of C that has them, in any order. */
#ifndef VTKPRESS_VTKPRESS_HPP
#define VTKPRESS_VTKPRESS_HPP

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <exception>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <ostream>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <vtkpress/vtkpress.h>

struct vtkp_link;
struct vtkp_mpi_series;
struct vtkp_stream;

namespace vtkpress
{

inline const char *version() noexcept
{
    return vtkp_version();
}

class Error : public std::runtime_error
{
  public:
    Error(vtkp_status status, const std::string &message) : runtime_error(message), status_(status)
    {
    }

    vtkp_status status() const noexcept
    {
        return status_;
    }

  private:
    vtkp_status status_;
};

/* ---- Arguments ------------------------------------------------------------------------------- */

/* A size or an index of any integer type, so that size() needs no cast. */
class Count
{
  public:
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    Count(Integer value) : value_(static_cast<int64_t>(value))
    {
    }

    operator int64_t() const
    {
        return value_;
    }

  private:
    int64_t value_;
};

/* Exactly three numbers, for x, y and z. A std::array would silently make a missing one 0. */
template <class Number> class Triple : public std::array<Number, 3>
{
    template <class Given> static Number take(Given value)
    {
        static_assert(std::is_floating_point_v<Number> || !std::is_floating_point_v<Given>,
                      "vtkpress: sizes and indices must be integers");
        return static_cast<Number>(value);
    }

  public:
    template <class X, class Y, class Z>
    Triple(X x, Y y, Z z) : std::array<Number, 3>{ { take(x), take(y), take(z) } }
    {
    }

    template <class Given> Triple(const std::array<Given, 3> &all) : Triple(all[0], all[1], all[2])
    {
    }

    template <class Given> Triple(const Given (&all)[3]) : Triple(all[0], all[1], all[2])
    {
    }
};

using Index3 = Triple<int64_t>;
using Real3 = Triple<double>;

/* In place of a name, it means every array that the place has now. */
struct AllArrays {
};
inline constexpr AllArrays all_arrays{};

/* A name, a path or a list of options: any string, or a std::filesystem::path. */
class Text
{
  public:
    Text(AllArrays)
    {
    }

    Text(const char *text) : text_(text ? std::optional<std::string>(text) : std::nullopt)
    {
    }

    Text(std::string text) : text_(std::move(text))
    {
        if (text_->find('\0') != std::string::npos)
            throw Error(VTKP_ERROR_ARGUMENT, "the text that starts '" + std::string(c_str()) +
                                                 "' holds a NUL character");
    }

    Text(std::string_view text) : Text(std::string(text))
    {
    }

    template <class Path, class = decltype(std::declval<const Path &>().u8string())>
    Text(const Path &path) : Text(to_chars(path.u8string()))
    {
    }

    const char *c_str() const noexcept
    {
        return text_ ? text_->c_str() : nullptr;
    }

  private:
    template <class Utf8> static std::string to_chars(const Utf8 &text)
    {
        return std::string(text.begin(), text.end());
    }

    std::optional<std::string> text_;
};

/* ---- Element types --------------------------------------------------------------------------- */

/* Says that a type consists of nothing but `Components` values side by side. For one of your own:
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

/* This is std::complex, or its like in a library for GPUs. */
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

} // namespace detail

/* The type that the values of an element have in a file. */
template <class T>
inline constexpr vtkp_type
    type_of = static_cast<vtkp_type>(detail::type_code<std::remove_const_t<detail::Scalar<T>>>());

/* ---- What C borrows from C++ ----------------------------------------------------------------- */

namespace detail
{

[[noreturn]] inline void refuse(const std::string &message)
{
    throw Error(VTKP_ERROR_ARGUMENT, message);
}

/* A callable or a container that C points to. It also carries an exception around C's frames. */
class Resource
{
  public:
    /* A callback that fails makes its call fail with `failure`. `size` tells about how much memory
     * the resource keeps from being freed. */
    Resource(int failure, int64_t size) : failure_(failure), size_(size)
    {
    }

    template <class Action> int guard(const Action &action) noexcept
    {
        try {
            action();
            return 0;
        } catch (...) {
            const std::lock_guard<std::mutex> lock(mutex_);
            if (!thrown_)
                thrown_ = std::current_exception();
            return -1;
        }
    }

    std::exception_ptr take_exception() noexcept
    {
        const std::lock_guard<std::mutex> lock(mutex_);
        return std::exchange(thrown_, nullptr);
    }

    bool can_cause(int status) const noexcept
    {
        return status == failure_;
    }

    int64_t size() const noexcept
    {
        return size_;
    }

  private:
    int failure_;
    int64_t size_;
    std::mutex mutex_;
    std::exception_ptr thrown_;
};

template <class T> class Kept : public Resource
{
  public:
    Kept(int failure, int64_t size, T value) : Resource(failure, size), value_(std::move(value))
    {
    }

    T &value() noexcept
    {
        return value_;
    }

  private:
    T value_;
};

template <class T> std::shared_ptr<Kept<T>> keep(T value, int failure = VTKP_OK, int64_t size = 0)
{
    /* With a page for what is small, even the lambdas of countless writes add up to a limit. */
    constexpr int64_t least_size = 4096;
    return std::make_shared<Kept<T>>(failure, std::max(size, least_size), std::move(value));
}

/* This is the C function for a kept callable. */
template <class F, class... Arguments> int call_kept(void *user, Arguments... arguments) noexcept
{
    Kept<F> &kept = *static_cast<Kept<F> *>(user);
    static_assert(std::is_void_v<std::invoke_result_t<F &, Arguments...>>,
                  "vtkpress: a callback returns nothing, and fails or cancels by throwing");
    return kept.guard([&] { kept.value()(arguments...); });
}

using Resources = std::set<std::shared_ptr<Resource>>;

inline void add_all(Resources &to, const Resources &more)
{
    to.insert(more.begin(), more.end());
}

/* Throws what a callable has thrown if that explains the status, and else Error. Other exceptions
 * are forgotten, but for those of `running`, whose writes have yet to report them. */
[[noreturn]] inline void fail(int status, const std::string &message, const Resources &suspects,
                              const Resources &running = {})
{
    std::exception_ptr cause;
    for (const auto &suspect : suspects) {
        if (suspect->can_cause(status) && !cause)
            cause = suspect->take_exception();
        else if (running.count(suspect) == 0)
            suspect->take_exception();
    }
    if (cause)
        std::rethrow_exception(cause);
    throw Error(static_cast<vtkp_status>(status), message);
}

template <class Pointer> const Pointer &unless_closed(const Pointer &pointer)
{
    if (!pointer)
        refuse("the object has been closed or moved from");
    return pointer;
}

template <class Pointer> auto &alive(const Pointer &pointer)
{
    return *unless_closed(pointer);
}

template <auto Destroy> struct Destroyer {
    template <class Handle> void operator()(Handle *handle) const noexcept
    {
        Destroy(handle);
    }
};

template <class T, class = void> inline constexpr bool is_container = false;
template <class T>
inline constexpr bool is_container<
    T,
    std::void_t<decltype(std::size(std::declval<T &>())), decltype(std::data(std::declval<T &>())),
                decltype(*(std::begin(std::declval<T &>()) + 1))>> = true;

/* A span owns nothing, so its values outlive it. */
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

/* ---- Views ----------------------------------------------------------------------------------- */

template <class Values> auto view(Values &&values);

/* Values of any type, as the calls take them: a view, or a container, which is then borrowed. */
class Array
{
  public:
    /* No array, for an argument that may be left out. */
    Array() = default;

    template <class Container,
              std::enable_if_t<!std::is_base_of_v<Array, detail::Plain<Container>>, int> = 0>
    Array(Container &&container) : Array(vtkpress::view(std::forward<Container>(container)))
    {
    }

    /* It takes a view that C has made, whose type nobody can check. */
    explicit Array(const vtkp_array &description, detail::Resources resources)
        : description_(description), resources_(std::move(resources))
    {
    }

    const vtkp_array *handle() const noexcept
    {
        return description_ ? &*description_ : nullptr;
    }

    const detail::Resources &resources() const noexcept
    {
        return resources_;
    }

  private:
    std::optional<vtkp_array> description_;
    detail::Resources resources_;
};

/* What the functions below return. Only a view of values that are not const can be read into.
 * Their return types are deduced, as Clang then names the caller's line when it refuses a type. */
template <class Value> class View : public Array
{
  public:
    using scalar = Value;

    explicit View(const vtkp_array &description, detail::Resources resources = {})
        : Array(description, std::move(resources))
    {
    }
};

/* Tuples side by side. An element that is a tuple itself brings its components. */
template <class T> auto packed(T *data, Count tuples, int components = detail::components_of<T>())
{
    return View<detail::Scalar<T>>(vtkp_packed(type_of<T>, data, tuples, components));
}

/* A tuple for each element of a container. A view is passed on. */
template <class Values> auto view(Values &&values)
{
    if constexpr (std::is_base_of_v<Array, detail::Plain<Values>>) {
        return detail::Plain<Values>(std::forward<Values>(values));
    } else {
        const auto memory = detail::memory_of(std::forward<Values>(values));
        return vtkpress::packed(memory.data, memory.size);
    }
}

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

/* Takes over a container, such as a temporary. */
template <class Container>
auto owned(Container &&container, std::optional<int> components = std::nullopt)
{
    static_assert(!std::is_lvalue_reference_v<Container> &&
                      !detail::is_span<detail::Plain<Container>>,
                  "vtkpress: owned() takes a container that is moved or copied into it");
    const auto size = static_cast<int64_t>(std::size(container) * sizeof *std::data(container));
    const auto kept = detail::keep(std::forward<Container>(container), VTKP_OK, size);
    const auto values = detail::regroup(detail::memory_of(kept->value()), components);
    return View<const typename decltype(values)::scalar>(*values.handle(), { kept });
}

/* The next four take a pointer, or a container, whose size they check. Unless `components` is
 * given, each element is a tuple. */

/* Any part of a box in which x runs fastest. */
template <class Values>
auto box(Values &&values, const Index3 &whole, const Index3 &first, const Index3 &extent,
         std::optional<int> components = std::nullopt)
{
    return detail::box_of(detail::memory_or_pointer(std::forward<Values>(values)), whole, first,
                          extent, components);
}

/* The tuples inside ghost layers on all six sides. */
template <class Values>
auto interior(Values &&values, const Index3 &extent, Count ghosts,
              std::optional<int> components = std::nullopt)
{
    const Index3 whole(detail::with_ghosts(extent[0], ghosts),
                       detail::with_ghosts(extent[1], ghosts),
                       detail::with_ghosts(extent[2], ghosts));
    return vtkpress::box(std::forward<Values>(values), whole, { ghosts, ghosts, ghosts }, extent,
                         components);
}

/* The same for a plane, which has ghosts on its four sides only. */
template <class Values>
auto interior_2d(Values &&values, Count nx, Count ny, Count ghosts,
                 std::optional<int> components = std::nullopt)
{
    const Index3 whole(detail::with_ghosts(nx, ghosts), detail::with_ghosts(ny, ghosts), 1);
    return vtkpress::box(std::forward<Values>(values), whole, { ghosts, ghosts, 0 }, { nx, ny, 1 },
                         components);
}

/* A box in the order of a[x][y][z]. */
template <class Values>
auto z_fastest(Values &&values, const Index3 &extent, std::optional<int> components = std::nullopt)
{
    const Index3 reversed(extent[2], extent[1], extent[0]);
    const auto stored =
        vtkpress::box(std::forward<Values>(values), reversed, { 0, 0, 0 }, reversed, components);
    vtkp_array turned = *stored.handle();
    if (turned.extent[0] >= 0) { /* A negative one tells C why the box is refused. */
        std::swap(turned.extent[0], turned.extent[2]);
        std::swap(turned.stride[0], turned.stride[2]);
    }
    return detail::Plain<decltype(stored)>(turned);
}

/* Any other layout. Strides are in bytes, and may be negative or 0. */
template <class T>
auto strided(T *data, const Index3 &extent, const Index3 &stride,
             int components = detail::components_of<T>(),
             Count component_stride = sizeof(detail::Scalar<T>))
{
    vtkp_array array = vtkp_packed(type_of<T>, data, 1, components);
    std::copy(extent.begin(), extent.end(), array.extent);
    std::copy(stride.begin(), stride.end(), array.stride);
    array.component_stride = component_stride;
    return View<detail::Scalar<T>>(array);
}

/* One member of each struct, as in member(particles, &Particle::velocity). */
template <class Struct, class Member, class Owner>
auto member(Struct *structs, Count count, Member Owner::*which)
{
    using T = std::remove_reference_t<decltype(structs->*which)>;
    T *first = structs && count > 0 ? std::addressof(structs->*which) : nullptr;
    return vtkpress::strided(first, { count, 1, 1 }, { sizeof(Struct), 0, 0 });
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

inline Array join_components(std::initializer_list<Array> parts)
{
    const vtkp_array &model = *parts.begin()->handle();
    const auto starts = keep(std::vector<const void *>());
    Resources resources{ starts };
    for (const Array &part : parts) {
        if (!has_layout_of(*part.handle(), model))
            refuse("component " + std::to_string(starts->value().size()) +
                   ": separate components must be scalars in memory, of one shape and layout");
        starts->value().push_back(part.handle()->data);
        add_all(resources, part.resources());
    }
    vtkp_array joined =
        vtkp_separate(model.type, starts->value().data(), 0, static_cast<int>(parts.size()));
    std::copy_n(model.extent, 3, joined.extent);
    std::copy_n(model.stride, 3, joined.stride);
    return Array(joined, std::move(resources));
}

/* The type of the values that an argument has. It is void for an Array, which does not tell. */
template <class Values, class = void> struct ValueOf {
    using type = typename decltype(vtkpress::view(std::declval<Values>()))::scalar;
};
template <class Values>
struct ValueOf<Values, std::enable_if_t<std::is_same_v<Plain<Values>, Array>>> {
    using type = const void;
};

template <class Values> using Value = typename ValueOf<Values>::type;

} // namespace detail

/* A container or a view for each component, as in separate(u, v, w). */
template <class First, class... Others> auto separate(First &&first, Others &&...others)
{
    using Value = detail::Value<First>;
    static_assert((std::is_same_v<const Value, const detail::Value<Others>> && ...) &&
                      !std::is_void_v<Value>,
                  "vtkpress: separate components must have one type");
    const Array joined = detail::join_components(
        { Array(std::forward<First>(first)), Array(std::forward<Others>(others))... });
    constexpr bool is_const = (std::is_const_v<detail::Value<Others>> || ...);
    return View<std::conditional_t<is_const, const Value, Value>>(*joined.handle(),
                                                                  joined.resources());
}

/* The same values, written with more components, which are 0. */
template <class Values> View<const detail::Value<Values>> padded(Values &&values, int components)
{
    const Array array(std::forward<Values>(values));
    return View<const detail::Value<Values>>(vtkp_padded(array.handle(), components),
                                             array.resources());
}

/* Values that fill(first_tuple, tuples, T *values) makes as they are needed. It runs on any thread,
 * several at once, and must give the same values if it is asked again. */
template <class T, class Fill> auto computed(Count tuples, int components, Fill fill)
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

/* The same from tuple_at(index), which returns a number or a tuple such as a std::array. */
template <class Function> auto computed(Count tuples, Function tuple_at)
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

/* An array of integers that have at least this many bytes. */
template <size_t LeastSize> class IntegerArray : public Array
{
  public:
    IntegerArray() = default;

    template <class Values,
              std::enable_if_t<!std::is_same_v<detail::Plain<Values>, IntegerArray>, int> = 0>
    IntegerArray(Values &&values) : Array(std::forward<Values>(values))
    {
        using Value = detail::Value<Values>;
        if constexpr (!std::is_void_v<Value>)
            static_assert(!std::is_floating_point_v<Value> && sizeof(Value) >= LeastSize,
                          "vtkpress: cell types must be integers, and ids, offsets and faces "
                          "integers of 32 or 64 bits");
    }
};

using Ids = IntegerArray<4>;
using CellTypes = IntegerArray<1>;

/* Memory that a reader can fill. */
class Destination : public Array
{
  public:
    template <class Values,
              std::enable_if_t<!std::is_same_v<detail::Plain<Values>, Destination>, int> = 0>
    Destination(Values &&values) : Array(std::forward<Values>(values))
    {
        using Value = detail::Value<Values>;
        static_assert(!std::is_const_v<Value>,
                      "vtkpress: nothing can be read into const, computed or padded values");
        static_assert(!std::is_same_v<Value, bool>,
                      "vtkpress: a file may hold more than 0 and 1, so read into uint8_t");
    }
};

/* ---- Contexts -------------------------------------------------------------------------------- */

namespace detail
{

/* A C context with what it borrows. The Context shares it with its series, readers and sections. */
class Session
{
  public:
    explicit Session(std::unique_ptr<vtkp_context, Destroyer<vtkp_context_destroy>> context)
        : context_(std::move(context))
    {
    }

    vtkp_context *handle() const noexcept
    {
        return context_.get();
    }

    /* Ends a call that has used these callables, or none. */
    void check(int status, const Resources &used = {}) const
    {
        if (status == VTKP_OK)
            return;
        Resources suspects = used;
        add_all(suspects, progress_);
        fail(status, vtkp_message(handle()), suspects, in_flight_);
    }

    /* The same for a call that may return the failure of an earlier write. */
    void check_write(int status, Resources used) const
    {
        if (status == VTKP_OK)
            return;
        add_all(used, in_flight_);
        check(status, used);
    }

    int64_t option(vtkp_option key) const
    {
        int64_t value = 0;
        check(vtkp_get_int(handle(), key, &value));
        return value;
    }

    void set_progress(vtkp_progress_fn function, void *user, Resources callable)
    {
        check(vtkp_set_progress(handle(), function, user));
        progress_ = std::move(callable);
    }

    /* Returns what a write that starts now may still use after it has returned. */
    Resources needed_later(const Resources &arrays, const Resources &sinks = {}) const
    {
        const int64_t mode = option(VTKP_OPT_MODE);
        Resources needed = mode == VTKP_MODE_BORROW ? arrays : Resources();
        if (mode != VTKP_MODE_SYNC) {
            add_all(needed, progress_);
            add_all(needed, sinks);
        }
        return needed;
    }

    /* Makes a call that may queue a write. */
    template <class Call>
    void write(const Call &call, Resources arrays, const Resources &sinks = {})
    {
        /* C does not tell when one write has ended, so only waiting for all frees anything. */
        if (size_in_flight_ > option(VTKP_OPT_BACKGROUND_MEMORY))
            drain(vtkp_wait(handle()));
        for (const auto &resource : needed_later(arrays, sinks))
            if (in_flight_.insert(resource).second)
                size_in_flight_ += resource->size();
        add_all(arrays, sinks);
        check_write(call(), std::move(arrays));
    }

    /* Ends a call that has waited for all background writes. */
    void drain(int status, Resources used = {})
    {
        used.merge(in_flight_);
        in_flight_.clear();
        size_in_flight_ = 0;
        check(status, used);
    }

    /* The same, and it passes on a failure that a destructor has met. */
    void conclude(int status, Resources used = {})
    {
        defer_failure([&] { drain(status, std::move(used)); });
        if (deferred_)
            std::rethrow_exception(std::exchange(deferred_, nullptr));
    }

    template <class Action> void defer_failure(const Action &action) noexcept
    {
        try {
            action();
        } catch (...) {
            if (!deferred_)
                deferred_ = std::current_exception();
        }
    }

  private:
    Resources progress_, in_flight_;
    int64_t size_in_flight_ = 0;
    std::exception_ptr deferred_;
    /* It comes last, so that it has waited for its writes before the others are freed. */
    std::unique_ptr<vtkp_context, Destroyer<vtkp_context_destroy>> context_;
};

/* A pair of callables as C's sinks. The second is std::nullptr_t if there is none. */
template <class Write, class WriteAt> class Sinks
{
  public:
    Sinks(Write write, WriteAt write_at)
        : kept_(detail::keep(Both{ std::move(write), std::move(write_at) }, VTKP_ERROR_IO))
    {
    }

    vtkp_write_fn write() const noexcept
    {
        return call_kept<Both, const void *, int64_t>;
    }

    vtkp_write_at_fn write_at() const noexcept
    {
        if constexpr (std::is_null_pointer_v<WriteAt>)
            return nullptr;
        else
            return call_kept<Both, const void *, int64_t, int64_t>;
    }

    void *user() const noexcept
    {
        return kept_.get();
    }

    Resources resources() const
    {
        return { kept_ };
    }

  private:
    struct Both {
        Write write;
        WriteAt write_at;

        template <class... Position>
        auto operator()(const void *bytes, int64_t size, Position... position)
        {
            if constexpr (sizeof...(Position) == 0)
                return write(static_cast<const char *>(bytes), size);
            else
                return write_at(static_cast<const char *>(bytes), size, position...);
        }
    };

    std::shared_ptr<Kept<Both>> kept_;
};

inline std::string text_or_empty(const char *text)
{
    return text ? text : "";
}

/* It looks at the bits, since under -ffast-math no comparison finds a NaN. */
inline std::optional<double> unless_nan(double value)
{
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    constexpr uint64_t infinity = 0x7FF0000000000000;
    return bits << 1 > infinity << 1 ? std::nullopt : std::optional<double>(value);
}

/* Strings as C's list of pointers. */
class TextList
{
  public:
    template <class Strings> explicit TextList(const Strings &strings)
    {
        for (const auto &string : strings)
            texts_.emplace_back(string);
        for (const Text &text : texts_)
            pointers_.push_back(text.c_str());
    }
    TextList(const TextList &) = delete;
    TextList &operator=(const TextList &) = delete;

    const char *const *data() const noexcept
    {
        return pointers_.data();
    }

    int64_t size() const noexcept
    {
        return static_cast<int64_t>(pointers_.size());
    }

  private:
    std::vector<Text> texts_;
    std::vector<const char *> pointers_;
};

} // namespace detail

/* Bytes that the library has allocated. */
class Bytes
{
  public:
    const char *data() const noexcept
    {
        return static_cast<const char *>(bytes_.get());
    }

    size_t size() const noexcept
    {
        return bytes_ ? size_ : 0;
    }

    const char *begin() const noexcept
    {
        return data();
    }

    const char *end() const noexcept
    {
        return data() + size();
    }

  private:
    friend class Context;
    friend class StoredArray;

    class Free
    {
      public:
        explicit Free(std::shared_ptr<detail::Session> session) : session_(std::move(session))
        {
        }

        void operator()(void *bytes) const noexcept
        {
            vtkp_free(session_->handle(), bytes);
        }

      private:
        std::shared_ptr<detail::Session> session_;
    };

    Bytes(const std::shared_ptr<detail::Session> &session, void *bytes, int64_t size)
        : bytes_(bytes, Free(session)), size_(static_cast<size_t>(size))
    {
    }

    std::unique_ptr<void, Free> bytes_;
    size_t size_;
};

/* What happened to an array of the latest file. The members are those of enum vtkp_report_fact. */
struct ArrayReport {
    std::string file, name, codec;
    vtkp_place place;
    int64_t raw_bytes, stored_bytes, blocks, plain_blocks, level, slot_bytes;
    double compress_seconds, write_seconds;
    std::optional<double> max_error;
};

/* A file in the plan of the latest conversion. */
struct PlannedFile {
    std::string path, action, notice;
};

/* A line in the outline of a .vtm. The file or the name may be empty. */
struct Block {
    std::string file, name;
    int depth = 0;
};

class Dataset;

/* Options, scratch memory and background writes. Its destructor waits for those. */
class Context
{
  public:
    Context() : Context(nullptr, nullptr, nullptr)
    {
    }

    explicit Context(const Text &options) : Context()
    {
        set_options(options);
    }

    /* The hooks must not throw, and must outlive all that is made from the context. */
    Context(vtkp_allocate_fn allocate, vtkp_release_fn release, void *user)
    {
        vtkp_context *made = nullptr;
        const int status = vtkp_context_create_with_allocator(allocate, release, user, &made);
        std::unique_ptr<vtkp_context, detail::Destroyer<vtkp_context_destroy>> context(made);
        if (status != VTKP_OK)
            detail::fail(status,
                         status == VTKP_ERROR_MEMORY ? "out of memory"
                                                     : "an allocator needs both of its hooks",
                         {});
        session_ = std::make_shared<detail::Session>(std::move(context));
    }

    Context(Context &&) noexcept = default;

    Context &operator=(Context &&other) noexcept
    {
        Context replaced(std::move(other));
        session_.swap(replaced.session_);
        return *this;
    }

    ~Context()
    {
        if (session_)
            session_->defer_failure([&] { session_->drain(vtkp_wait(session_->handle())); });
    }

    /* These two serve calls of C that have no counterpart here. */
    vtkp_context *handle() const
    {
        return session().handle();
    }

    void check(int status) const
    {
        session().check(status);
    }

    void set_options(const Text &text)
    {
        check(vtkp_set_options(handle(), text.c_str()));
    }

    /* The value is an integer, a bool, one of C's constants, or a real number. */
    template <class Number> void set_option(vtkp_option key, Number value)
    {
        if constexpr (std::is_floating_point_v<Number>)
            check(vtkp_set_real(handle(), key, static_cast<double>(value)));
        else
            check(vtkp_set_int(handle(), key, static_cast<int64_t>(value)));
    }

    int64_t get_int(vtkp_option key) const
    {
        return session().option(key);
    }

    double get_real(vtkp_option key) const
    {
        double value = 0;
        check(vtkp_get_real(handle(), key, &value));
        return value;
    }

    /* progress(done, total) is told of bytes, and cancels by throwing. nullptr removes it. */
    template <class Progress> void set_progress(Progress progress)
    {
        if constexpr (std::is_null_pointer_v<Progress>) {
            session().set_progress(progress, nullptr, {});
        } else {
            const auto kept = detail::keep(std::move(progress), VTKP_ERROR_CANCELLED);
            session().set_progress(detail::call_kept<Progress, int64_t, int64_t>, kept.get(),
                                   { kept });
        }
    }

    void write(const Dataset &dataset, const Text &path);
    Bytes write_memory(const Dataset &dataset);

    /* In any mode, all writes have ended when this returns. */
    void write(const Dataset &dataset, std::ostream &stream);

    /* The sinks are write(const char *bytes, size) and write_at(bytes, size, position). */
    template <class Write, class WriteAt = std::nullptr_t>
    void write_callback(const Dataset &dataset, Write write, WriteAt write_at = nullptr);

    /* It also throws a failure that the destructor of a series had to leave unreported. */
    void wait()
    {
        session().conclude(vtkp_wait(handle()));
    }

    int64_t estimate_size(const Dataset &dataset, vtkp_place place, const Text &name = all_arrays);

    /* Structured kinds need an extent for each file. */
    void write_piece_index(const Dataset &model, const std::vector<std::string> &files,
                           const std::vector<std::array<int64_t, 6>> &extents, const Text &path);

    void write_multiblock(const std::vector<Block> &outline, const Text &path,
                          std::optional<double> time = std::nullopt)
    {
        std::vector<Text> files, names;
        std::vector<int32_t> depths;
        for (const Block &block : outline) {
            files.push_back(block.file.empty() ? Text(nullptr) : Text(block.file));
            names.push_back(block.name.empty() ? Text(nullptr) : Text(block.name));
            depths.push_back(block.depth);
        }
        const detail::TextList file_list(files), name_list(names);
        check(vtkp_write_multiblock(handle(), file_list.size(), file_list.data(), name_list.data(),
                                    depths.data(), time ? &*time : nullptr, path.c_str()));
    }

    void convert(const Text &in, const Text &out)
    {
        check(vtkp_convert(handle(), in.c_str(), out.c_str()));
    }

    std::vector<ArrayReport> report() const
    {
        const vtkp_context *context = handle();
        std::vector<ArrayReport> rows;
        for (int64_t i = 0; i < vtkp_report_int(context, VTKP_REPORT_ARRAYS, 0); i++) {
            const auto integer = [&](int fact) { return vtkp_report_int(context, fact, i); };
            const auto real = [&](int fact) { return vtkp_report_real(context, fact, i); };
            rows.push_back({ report_text(VTKP_REPORT_FILE, 0), report_text(VTKP_REPORT_NAME, i),
                             report_text(VTKP_REPORT_CODEC, i),
                             static_cast<vtkp_place>(integer(VTKP_REPORT_PLACE)),
                             integer(VTKP_REPORT_RAW_BYTES), integer(VTKP_REPORT_STORED_BYTES),
                             integer(VTKP_REPORT_BLOCKS), integer(VTKP_REPORT_PLAIN_BLOCKS),
                             integer(VTKP_REPORT_LEVEL), integer(VTKP_REPORT_SLOT_BYTES),
                             real(VTKP_REPORT_COMPRESS_SECONDS), real(VTKP_REPORT_WRITE_SECONDS),
                             detail::unless_nan(real(VTKP_REPORT_MAX_ERROR)) });
        }
        return rows;
    }

    std::vector<PlannedFile> plan() const
    {
        std::vector<PlannedFile> files;
        for (int64_t i = 0; i < vtkp_report_int(handle(), VTKP_REPORT_PLAN_FILES, 0); i++)
            files.push_back({ report_text(VTKP_REPORT_PLAN_PATH, i),
                              report_text(VTKP_REPORT_PLAN_ACTION, i),
                              report_text(VTKP_REPORT_PLAN_NOTICE, i) });
        return files;
    }

    /* The C functions behind the rest depend on a template's parameter. So they are looked up only
     * where they are used, and this header needs neither theirs nor those of HDF5 and MPI. */

    template <class C = vtkp_context> void hdf5_write(const Dataset &dataset, const Text &path);

    template <class Hid>
    void hdf5_write_array(Hid location, const Text &name, const Array &array,
                          const std::vector<Count> &shape)
    {
        const std::vector<int64_t> lengths(shape.begin(), shape.end());
        session().check_write(
            vtkp_hdf5_write_array(handle(), location, name.c_str(), array.handle(),
                                  static_cast<int>(lengths.size()), lengths.data()),
            array.resources());
    }

    template <class C = vtkp_context> void hdf5_enable_reading()
    {
        check(vtkp_hdf5_enable_reading(static_cast<C *>(handle())));
    }

    /* If a callable throws on one rank, that rank gets its exception and the others an Error. */
    template <class Comm> void mpi_write(Comm comm, const Dataset &piece, const Text &path);
    template <class Comm> void mpi_hdf5_write(Comm comm, const Dataset &piece, const Text &path);

    /* Returns this side's communicator and the intercommunicator, which the caller frees. */
    template <class Comm> std::pair<Comm, Comm> stream_split(Comm world, int side)
    {
        std::pair<Comm, Comm> made;
        check(vtkp_stream_split(handle(), world, side, &made.first, &made.second));
        return made;
    }

  private:
    template <class Handle> friend class BasicLink;
    template <class Handle> friend class BasicSeries;
    template <class Handle> friend class BasicStream;
    friend class Dataset;
    friend class Reader;
    friend class Section;

    detail::Session &session() const
    {
        return detail::alive(session_);
    }

    std::string report_text(vtkp_report_fact fact, int64_t index) const
    {
        return detail::text_or_empty(vtkp_report_text(handle(), fact, index));
    }

    std::shared_ptr<detail::Session> session_;
};

/* ---- Datasets -------------------------------------------------------------------------------- */

/* A geometry and its arrays. The classes below make one of each kind. Unlike in C, a call that
 * fails throws at once and leaves no error behind. */
class Dataset
{
  public:
    Dataset(Dataset &&) noexcept = default;
    Dataset &operator=(Dataset &&) noexcept = default;
    ~Dataset() = default;

    vtkp_dataset *handle() const
    {
        return detail::alive(state_).dataset.get();
    }

    void set_first_index(const Index3 &first)
    {
        check(vtkp_set_first_index(handle(), first.data()));
    }

    /* The matrix is given row by row. */
    void set_direction(const std::array<double, 9> &direction)
    {
        check(vtkp_set_direction(handle(), direction.data()));
    }

    void set_ghost_layers(int layers)
    {
        check(vtkp_set_ghost_layers(handle(), layers));
    }

    void set_time(double time)
    {
        check(vtkp_set_time(handle(), time));
    }

    void set_cells(const CellTypes &types, const Ids &connectivity, const Ids &offsets,
                   int first_id = 0)
    {
        bind({ VTKP_GEOMETRY, "cells", mixed_cells }, { &types, &connectivity, &offsets }, [&] {
            return vtkp_set_cells(handle(), types.handle(), connectivity.handle(), offsets.handle(),
                                  first_id);
        });
    }

    void set_cells_of_type(vtkp_cell_type type, const Ids &connectivity, const Ids &offsets = {},
                           int first_id = 0)
    {
        bind({ VTKP_GEOMETRY, "cells", type }, { &connectivity, &offsets }, [&] {
            return vtkp_set_cells_of_type(handle(), type, connectivity.handle(), offsets.handle(),
                                          first_id);
        });
    }

    void set_vertex_cells()
    {
        check(vtkp_set_vertex_cells(handle()));
    }

    void set_faces(const Ids &faces)
    {
        bind({ VTKP_GEOMETRY, "cells", faces_of_cells }, { &faces },
             [&] { return vtkp_set_faces(handle(), faces.handle()); });
    }

    void add_point_array(const Text &name, const Array &array)
    {
        add_array(vtkp_add_point_array, VTKP_POINT_DATA, name, array);
    }

    void add_cell_array(const Text &name, const Array &array)
    {
        add_array(vtkp_add_cell_array, VTKP_CELL_DATA, name, array);
    }

    void add_field_array(const Text &name, const Array &array)
    {
        add_array(vtkp_add_field_array, VTKP_FIELD_DATA, name, array);
    }

    /* It copies the strings of any range, or of a list in braces. */
    template <class Strings = std::initializer_list<Text>>
    void add_strings(vtkp_place place, const Text &name, const Strings &strings)
    {
        const detail::TextList list(strings);
        check(vtkp_add_strings(handle(), place, name.c_str(), list.data(), list.size()));
    }

    void rebind_array(vtkp_place place, const Text &name, const Array &array)
    {
        bind(key_of(place, name), { &array },
             [&] { return vtkp_rebind_array(handle(), place, name.c_str(), array.handle()); });
    }

    void remove_array(vtkp_place place, const Text &name)
    {
        check(vtkp_remove_array(handle(), place, name.c_str()));
        release(place, name);
    }

    void copy_array(vtkp_place place, const Text &name = all_arrays)
    {
        check(vtkp_copy_array(handle(), place, name.c_str()), resources());
        release(place, name);
    }

    void set_array_options(vtkp_place place, const Text &name, const Text &text)
    {
        check(vtkp_set_array_options(handle(), place, name.c_str(), text.c_str()));
    }

    template <class Number>
    void set_array_option(vtkp_place place, const Text &name, vtkp_option key, Number value)
    {
        if constexpr (std::is_floating_point_v<Number>)
            check(vtkp_set_array_real(handle(), place, name.c_str(), key,
                                      static_cast<double>(value)));
        else
            check(vtkp_set_array_int(handle(), place, name.c_str(), key,
                                     static_cast<int64_t>(value)));
    }

    void set_component_name(vtkp_place place, const Text &name, int component,
                            const Text &component_name)
    {
        check(vtkp_set_component_name(handle(), place, name.c_str(), component,
                                      component_name.c_str()));
    }

    /* nullptr for the name leaves the role empty. */
    void set_role(vtkp_place place, const Text &name, vtkp_role role)
    {
        check(vtkp_set_role(handle(), place, name.c_str(), role));
    }

  protected:
    /* create(&handle) is a call of C, which borrows these named arrays of the geometry. */
    template <class Create>
    Dataset(const detail::Session &session, const Create &create,
            std::initializer_list<std::pair<const char *, const Array *>> geometry = {})
        : state_(std::make_shared<State>())
    {
        for (const auto &axis : geometry)
            state_->borrowed[{ VTKP_GEOMETRY, axis.first, 0 }] = axis.second->resources();
        vtkp_dataset *made = nullptr;
        const int status = create(&made);
        state_->dataset.reset(made);
        session.check(status, resources());
    }

    static const detail::Session &session_of(const Context &context)
    {
        return context.session();
    }

    template <class Add> void add_part(const Dataset &part, const Add &add)
    {
        auto &parts = detail::alive(state_).parts;
        vtkp_dataset *part_handle = part.handle();
        parts.push_back(part.state_);
        const int status = add(part_handle);
        if (status != VTKP_OK)
            parts.pop_back();
        check(status);
    }

    void remove_parts()
    {
        check(vtkp_remove_parts(handle()));
        state_->parts.clear();
    }

  private:
    template <class Handle> friend class BasicSeries;
    template <class Handle> friend class BasicStream;
    friend class Context;
    friend class Reader;

    /* An array's place and name. The number tells apart the arrays that share the name "cells". */
    using Key = std::tuple<int, std::string, int>;
    static constexpr int mixed_cells = -1, faces_of_cells = -2;

    /* Composites share it with the dataset's owner. */
    struct State {
        std::map<Key, detail::Resources> borrowed;
        std::vector<std::shared_ptr<State>> parts;
        std::unique_ptr<vtkp_dataset, detail::Destroyer<vtkp_dataset_destroy>> dataset;
    };

    static Key key_of(vtkp_place place, const Text &name)
    {
        return { place, detail::text_or_empty(name.c_str()), 0 };
    }

    /* Returns all that a write of the dataset and its parts uses. */
    detail::Resources resources() const
    {
        detail::Resources all;
        for (std::vector<const State *> waiting{ &detail::alive(state_) }; !waiting.empty();) {
            const State &state = *waiting.back();
            waiting.pop_back();
            for (const auto &array : state.borrowed)
                detail::add_all(all, array.second);
            for (const auto &part : state.parts)
                waiting.push_back(part.get());
        }
        return all;
    }

    void check(int status, const detail::Resources &used = {})
    {
        if (status == VTKP_OK)
            return;
        const std::string message = vtkp_dataset_message(handle());
        vtkp_dataset_clear_error(handle());
        detail::fail(status, message, used);
    }

    /* Whatever can run out of memory comes before the call, after which C needs the resources. */
    template <class Call>
    void bind(const Key &key, std::initializer_list<const Array *> arrays, const Call &call)
    {
        detail::Resources used;
        for (const Array *array : arrays)
            detail::add_all(used, array->resources());
        detail::Resources &held = detail::alive(state_).borrowed[key];
        check(call(), used);
        held.swap(used);
    }

    void add_array(int (*add)(vtkp_dataset *, const char *, const vtkp_array *), vtkp_place place,
                   const Text &name, const Array &array)
    {
        bind(key_of(place, name), { &array },
             [&] { return add(handle(), name.c_str(), array.handle()); });
    }

    void release(int place, const Text &name)
    {
        auto &borrowed = state_->borrowed;
        const std::string wanted = detail::text_or_empty(name.c_str());
        auto at = borrowed.lower_bound({ place, wanted, faces_of_cells });
        while (at != borrowed.end() && std::get<0>(at->first) == place &&
               (!name.c_str() || std::get<1>(at->first) == wanted))
            at = borrowed.erase(at);
    }

    std::shared_ptr<State> state_;
};

/* `dims` counts points, 1 along an unused axis. */
class Image : public Dataset
{
  public:
    Image(Context &context, const Index3 &dims, const Real3 &origin = { 0, 0, 0 },
          const Real3 &spacing = { 1, 1, 1 })
        : Dataset(session_of(context), [&](vtkp_dataset **made) {
              return vtkp_image_create(context.handle(), dims.data(), origin.data(), spacing.data(),
                                       made);
          })
    {
    }
};

/* An axis that is left out has a single point at 0. */
class RectilinearGrid : public Dataset
{
  public:
    RectilinearGrid(Context &context, const Array &x, const Array &y = {}, const Array &z = {})
        : Dataset(session_of(context),
                  [&](vtkp_dataset **made) {
                      return vtkp_rectilinear_create(context.handle(), x.handle(), y.handle(),
                                                     z.handle(), made);
                  },
                  { { "x", &x }, { "y", &y }, { "z", &z } })
    {
    }
};

class StructuredGrid : public Dataset
{
  public:
    StructuredGrid(Context &context, const Index3 &dims, const Array &points)
        : Dataset(session_of(context),
                  [&](vtkp_dataset **made) {
                      return vtkp_structured_create(context.handle(), dims.data(), points.handle(),
                                                    made);
                  },
                  { { "points", &points } })
    {
    }
};

/* The two kinds whose cells are listed differ only in the call that creates them. */
template <auto Create> class Mesh : public Dataset
{
  public:
    Mesh(Context &context, const Array &points)
        : Dataset(
              session_of(context),
              [&](vtkp_dataset **made) { return Create(context.handle(), points.handle(), made); },
              { { "points", &points } })
    {
    }
};

using UnstructuredGrid = Mesh<vtkp_unstructured_create>;
using PolyData = Mesh<vtkp_polydata_create>;

/* A composite shares its parts, so they may be changed, or die, after they have been added. */

class Pieces : public Dataset
{
  public:
    explicit Pieces(Context &context)
        : Dataset(session_of(context),
                  [&](vtkp_dataset **made) { return vtkp_pieces_create(context.handle(), made); })
    {
    }

    void add(const Dataset &piece)
    {
        add_part(piece, [&](vtkp_dataset *part) { return vtkp_pieces_add(handle(), part); });
    }

    using Dataset::remove_parts;
};

class Multiblock : public Dataset
{
  public:
    explicit Multiblock(Context &context)
        : Dataset(session_of(context), [&](vtkp_dataset **made) {
              return vtkp_multiblock_create(context.handle(), made);
          })
    {
    }

    void add(const Text &name, const Dataset &block)
    {
        add_part(block, [&](vtkp_dataset *part) {
            return vtkp_multiblock_add(handle(), name.c_str(), part);
        });
    }

    using Dataset::remove_parts;
};

/* There is a spacing for each level that the run may use, the coarsest first. */
class Amr : public Dataset
{
  public:
    Amr(Context &context, const Real3 &origin, const std::vector<Real3> &spacings)
        : Dataset(session_of(context), [&](vtkp_dataset **made) {
              std::vector<double> all;
              for (const Real3 &spacing : spacings)
                  all.insert(all.end(), spacing.begin(), spacing.end());
              return vtkp_amr_create(context.handle(), origin.data(),
                                     static_cast<int>(spacings.size()), all.data(), made);
          })
    {
    }

    void add(int level, const Dataset &box)
    {
        add_part(box, [&](vtkp_dataset *part) { return vtkp_amr_add(handle(), level, part); });
    }

    using Dataset::remove_parts;
};

/* ---- Writing --------------------------------------------------------------------------------- */

inline void Context::write(const Dataset &dataset, const Text &path)
{
    session().write([&] { return vtkp_write(handle(), dataset.handle(), path.c_str()); },
                    dataset.resources());
}

inline Bytes Context::write_memory(const Dataset &dataset)
{
    const detail::Resources used = dataset.resources();
    void *bytes = nullptr;
    int64_t size = 0;
    session().check(vtkp_write_memory(handle(), dataset.handle(), &bytes, &size), used);
    return { session_, bytes, size };
}

template <class Write, class WriteAt>
void Context::write_callback(const Dataset &dataset, Write write, WriteAt write_at)
{
    const detail::Sinks<Write, WriteAt> sinks(std::move(write), std::move(write_at));
    session().write(
        [&] {
            return vtkp_write_callback(handle(), dataset.handle(), sinks.write(), sinks.write_at(),
                                       sinks.user());
        },
        dataset.resources(), sinks.resources());
}

inline void Context::write(const Dataset &dataset, std::ostream &stream)
{
    const auto check_stream = [](const std::ostream &written) {
        if (!written)
            throw Error(VTKP_ERROR_IO, "cannot write: the stream has failed");
    };
    /* There is no write_at, since a stream that appends cannot be told from one that seeks. */
    write_callback(dataset, [&stream, check_stream](const char *bytes, int64_t size) {
        check_stream(stream.write(bytes, size));
    });
    session().drain(vtkp_wait(handle()));
    check_stream(stream.flush());
}

inline int64_t Context::estimate_size(const Dataset &dataset, vtkp_place place, const Text &name)
{
    int64_t size = 0;
    session().check(vtkp_estimate_size(handle(), dataset.handle(), place, name.c_str(), &size),
                    dataset.resources());
    return size;
}

inline void Context::write_piece_index(const Dataset &model, const std::vector<std::string> &files,
                                       const std::vector<std::array<int64_t, 6>> &extents,
                                       const Text &path)
{
    if (!extents.empty() && extents.size() != files.size())
        detail::refuse(std::to_string(extents.size()) + " extents for " +
                       std::to_string(files.size()) + " files");
    std::vector<int64_t> all;
    for (const auto &extent : extents)
        all.insert(all.end(), extent.begin(), extent.end());
    const detail::TextList list(files);
    session().check(vtkp_write_piece_index(handle(), model.handle(), list.size(), list.data(),
                                           all.empty() ? nullptr : all.data(), path.c_str()),
                    model.resources());
}

template <class C> void Context::hdf5_write(const Dataset &dataset, const Text &path)
{
    session().check_write(
        vtkp_hdf5_write(static_cast<C *>(handle()), dataset.handle(), path.c_str()),
        dataset.resources());
}

template <class Comm> void Context::mpi_write(Comm comm, const Dataset &piece, const Text &path)
{
    session().check_write(vtkp_mpi_write(handle(), comm, piece.handle(), path.c_str()),
                          piece.resources());
}

template <class Comm>
void Context::mpi_hdf5_write(Comm comm, const Dataset &piece, const Text &path)
{
    session().check_write(vtkp_mpi_hdf5_write(handle(), comm, piece.handle(), path.c_str()),
                          piece.resources());
}

/* A time series. Use it as Series, or as MpiSeries, whose calls all are collective. That includes
 * the destructor, which closes the series. */
template <class Handle> class BasicSeries
{
    static constexpr bool is_collective = std::is_same_v<Handle, vtkp_mpi_series>;

  public:
    /* These four make a Series. */

    static BasicSeries create(Context &context, const Text &path)
    {
        return open(context, [&](Handle **made) {
            return vtkp_series_create(context.handle(), path.c_str(), made);
        });
    }

    static BasicSeries restart(Context &context, const Text &path, double time)
    {
        return open(context, [&](Handle **made) {
            return vtkp_series_restart(context.handle(), path.c_str(), time, made);
        });
    }

    static BasicSeries hdf5_create(Context &context, const Text &path)
    {
        return open(context, [&](Handle **made) {
            return vtkp_hdf5_series_create(context.handle(), path.c_str(), made);
        });
    }

    static BasicSeries hdf5_restart(Context &context, const Text &path, double time)
    {
        return open(context, [&](Handle **made) {
            return vtkp_hdf5_series_restart(context.handle(), path.c_str(), time, made);
        });
    }

    /* These five make an MpiSeries. */

    template <class Comm> static BasicSeries create(Context &context, Comm comm, const Text &path)
    {
        return open(context, [&](Handle **made) {
            return vtkp_mpi_series_create(context.handle(), comm, path.c_str(), made);
        });
    }

    template <class Comm>
    static BasicSeries restart(Context &context, Comm comm, const Text &path, double time)
    {
        return open(context, [&](Handle **made) {
            return vtkp_mpi_series_restart(context.handle(), comm, path.c_str(), time, made);
        });
    }

    template <class Comm>
    static BasicSeries hdf5_create(Context &context, Comm comm, const Text &path)
    {
        return open(context, [&](Handle **made) {
            return vtkp_mpi_hdf5_series_create(context.handle(), comm, path.c_str(), made);
        });
    }

    template <class Comm>
    static BasicSeries hdf5_restart(Context &context, Comm comm, const Text &path, double time)
    {
        return open(context, [&](Handle **made) {
            return vtkp_mpi_hdf5_series_restart(context.handle(), comm, path.c_str(), time, made);
        });
    }

    template <class Comm>
    static BasicSeries stream_create(Context &context, Comm comm, Comm intercomm)
    {
        BasicSeries series = open(context, [&](Handle **made) {
            return vtkp_stream_series_create(context.handle(), comm, intercomm, made);
        });
        series.tell_consumers_ = [](Handle *failed) {
            vtkp_stream_series_fail(failed, VTKP_ERROR_DATA, "an exception has ended the series");
        };
        return series;
    }

    BasicSeries(BasicSeries &&other) noexcept
    {
        swap(other);
    }

    BasicSeries &operator=(BasicSeries &&other) noexcept
    {
        BasicSeries replaced(std::move(other));
        swap(replaced);
        return *this;
    }

    ~BasicSeries()
    {
        /* Closing a stream would then only echo the exception that is on its way. */
        if (series_ && tell_consumers_ && std::uncaught_exceptions() > exceptions_) {
            tell_consumers_(series_);
            close_in_c();
        }
        if (series_)
            session_->defer_failure([&] {
                const int status = close_in_c();
                session_->drain(status, std::move(unfinished_));
            });
    }

    Handle *handle() const
    {
        if (!series_)
            detail::refuse("the series has been closed or moved from");
        return series_;
    }

    void write(const Dataset &dataset, double time)
    {
        Handle *series = handle();
        detail::Resources used = dataset.resources();
        if constexpr (is_collective) {
            /* Each step finishes the one before, and no rank may wait or fail on its own. */
            detail::Resources next = session_->needed_later(used);
            detail::add_all(unfinished_, next);
            detail::add_all(used, unfinished_);
            session_->check_write(vtkp_mpi_series_write(series, dataset.handle(), time),
                                  std::move(used));
            unfinished_.swap(next);
        } else {
            session_->write([&] { return vtkp_series_write(series, dataset.handle(), time); },
                            std::move(used));
        }
    }

    /* Lists a file that is already written. An MpiSeries cannot. */
    void add(const Text &file, double time)
    {
        Handle *series = handle();
        session_->write([&] { return vtkp_series_add(series, file.c_str(), time); }, {});
    }

    /* Tells the consumers of a series that goes to a stream, at the next write or close. */
    void stream_fail(vtkp_status status, const Text &message)
    {
        vtkp_stream_series_fail(handle(), status, message.c_str());
    }

    /* Gives a vtkp_stream_fact of a series that goes to a stream, or VTKP_NO_ANSWER. */
    int64_t stream_count(int fact) const
    {
        return vtkp_stream_series_count(handle(), fact);
    }

    /* The series is closed even if this throws. Closing it again does nothing. */
    void close()
    {
        if (!series_)
            return;
        const int status = close_in_c();
        session_->conclude(status, std::exchange(unfinished_, {}));
    }

  private:
    BasicSeries() = default;

    template <class Open> static BasicSeries open(Context &context, const Open &call)
    {
        BasicSeries made;
        made.session_ = context.session_;
        context.session().check(call(&made.series_));
        return made;
    }

    int close_in_c() noexcept
    {
        if constexpr (is_collective)
            return vtkp_mpi_series_close(std::exchange(series_, nullptr));
        else
            return vtkp_series_close(std::exchange(series_, nullptr));
    }

    void swap(BasicSeries &other) noexcept
    {
        session_.swap(other.session_);
        unfinished_.swap(other.unfinished_);
        std::swap(series_, other.series_);
        std::swap(tell_consumers_, other.tell_consumers_);
    }

    std::shared_ptr<detail::Session> session_;
    detail::Resources unfinished_; /* what the latest collective step may still use */
    Handle *series_ = nullptr;
    void (*tell_consumers_)(Handle *) = nullptr; /* Only the series of a stream has it. */
    int exceptions_ = std::uncaught_exceptions();
};

using Series = BasicSeries<vtkp_series>;
using MpiSeries = BasicSeries<vtkp_mpi_series>;

/* The appended data of a file whose XML the program prints itself. */
class Section
{
  public:
    explicit Section(Context &context) : session_(context.session_)
    {
        vtkp_section *made = nullptr;
        context.check(vtkp_section_create(context.handle(), &made));
        section_.reset(made);
    }

    vtkp_section *handle() const
    {
        if (!section_)
            detail::refuse("the section has been moved from");
        return section_.get();
    }

    std::string attributes() const
    {
        return detail::text_or_empty(vtkp_section_attributes(handle()));
    }

    /* Arrays are numbered from 0. */
    void add(const Array &array, vtkp_store store = VTKP_STORE_NATIVE)
    {
        detail::add_all(arrays_, array.resources());
        check(vtkp_section_add(handle(), array.handle(), store));
    }

    void compress()
    {
        check(vtkp_section_compress(handle()));
    }

    int64_t offset(Count index)
    {
        const int64_t found = vtkp_section_offset(handle(), index);
        check(found < 0 ? VTKP_ERROR_ARGUMENT : VTKP_OK);
        return found;
    }

    void reserve(Count index, Count position)
    {
        check(vtkp_section_reserve(handle(), index, position));
    }

    /* The sinks are as for Context::write_callback(). */
    template <class Write, class WriteAt = std::nullptr_t>
    void emit(Count position, Write write, WriteAt write_at = nullptr)
    {
        const detail::Sinks<Write, WriteAt> sinks(std::move(write), std::move(write_at));
        check(vtkp_section_emit(handle(), position, sinks.write(), sinks.write_at(), sinks.user()),
              sinks.resources());
    }

    template <class Write>
    void emit_inline(const Array &array, Write write, vtkp_store store = VTKP_STORE_NATIVE)
    {
        const detail::Sinks<Write, std::nullptr_t> sinks(std::move(write), nullptr);
        detail::Resources used = sinks.resources();
        detail::add_all(used, array.resources());
        check(
            vtkp_section_emit_inline(handle(), array.handle(), store, sinks.write(), sinks.user()),
            used);
    }

  private:
    void check(int status, detail::Resources used = {}) const
    {
        if (status == VTKP_OK)
            return;
        detail::add_all(used, arrays_);
        session_->check(status, used);
    }

    std::shared_ptr<detail::Session> session_;
    detail::Resources arrays_;
    std::unique_ptr<vtkp_section, detail::Destroyer<vtkp_section_destroy>> section_;
};

/* ---- Reading --------------------------------------------------------------------------------- */

namespace detail
{

/* A reader shares this with its arrays. */
struct OpenFile {
    std::shared_ptr<Session> session;
    Resources bytes; /* of a file in memory, if they are owned, or else a dataset */
    std::unique_ptr<vtkp_reader, Destroyer<vtkp_reader_close>> reader;
};

/* A query gives no status, so the caller names the one that its failure means. */
inline int64_t query_int(const OpenFile &file, int fact, int64_t index = 0,
                         int failure = VTKP_ERROR_ARGUMENT)
{
    const int64_t value = vtkp_query_int(file.reader.get(), fact, index);
    file.session->check(value == VTKP_NO_ANSWER ? failure : VTKP_OK);
    return value;
}

inline std::optional<double> query_real(const OpenFile &file, int fact, int64_t index)
{
    return unless_nan(vtkp_query_real(file.reader.get(), fact, index));
}

inline std::string query_text(const OpenFile &file, int fact, int64_t index = 0)
{
    return text_or_empty(vtkp_query_text(file.reader.get(), fact, index));
}

} // namespace detail

/* An array of a file. It reads nothing until it is asked, and keeps the file open. A text that the
 * file does not give is empty. */
class StoredArray
{
  public:
    std::string name() const
    {
        return detail::query_text(file(), VTKP_QUERY_ARRAY_NAME, index_);
    }

    vtkp_place place() const
    {
        return static_cast<vtkp_place>(query(VTKP_QUERY_ARRAY_PLACE));
    }

    vtkp_type type() const
    {
        return static_cast<vtkp_type>(query(VTKP_QUERY_ARRAY_TYPE));
    }

    int components() const
    {
        return static_cast<int>(query(VTKP_QUERY_ARRAY_COMPONENTS));
    }

    int64_t tuples() const
    {
        return query(VTKP_QUERY_ARRAY_TUPLES);
    }

    bool has_role(vtkp_role role) const
    {
        return (query(VTKP_QUERY_ARRAY_ROLES) >> role & 1) != 0;
    }

    std::string component_name(int component) const
    {
        return detail::text_or_empty(vtkp_query_component_name(reader(), index_, component));
    }

    int64_t stored_bytes() const
    {
        return query(VTKP_QUERY_ARRAY_STORED_BYTES);
    }

    int64_t blocks() const
    {
        return query(VTKP_QUERY_ARRAY_BLOCKS);
    }

    /* These three tell how the values were rounded, if they were. */

    std::string error_mode() const
    {
        return detail::query_text(file(), VTKP_QUERY_ARRAY_ERROR_MODE, index_);
    }

    std::optional<double> error_bound() const
    {
        return detail::query_real(file(), VTKP_QUERY_ARRAY_ERROR_BOUND, index_);
    }

    std::optional<double> max_error() const
    {
        return detail::query_real(file(), VTKP_QUERY_ARRAY_MAX_ERROR, index_);
    }

    /* These three fill memory that has the right size already. */

    void read(const Destination &destination) const
    {
        check(vtkp_read_array(reader(), index_, destination.handle()));
    }

    void read_range(Count first_tuple, const Destination &destination) const
    {
        check(vtkp_read_range(reader(), index_, first_tuple, destination.handle()));
    }

    void read_box(const Index3 &first, const Index3 &count, const Destination &destination) const
    {
        check(vtkp_read_box(reader(), index_, first.data(), count.data(), destination.handle()));
    }

    /* These three return new memory, whose elements are numbers or whole tuples. */

    template <class T> std::vector<T> read() const
    {
        /* Deflate packs no more values into a byte. A file that claims more may be damaged, and
         * read_all() finds that out before it takes the memory. */
        constexpr int64_t most_per_byte = 1032;
        if (tuples() / most_per_byte > stored_bytes() / components())
            read_all();
        std::vector<T> values = allocate<T>(tuples());
        read(as_tuples(values));
        return values;
    }

    template <class T> std::vector<T> read_range(Count first_tuple, Count count) const
    {
        std::vector<T> values = allocate<T>(count);
        read_range(first_tuple, as_tuples(values));
        return values;
    }

    template <class T> std::vector<T> read_box(const Index3 &first, const Index3 &count) const
    {
        std::vector<T> values = allocate<T>(tuples_in_box(count));
        read_box(first, count, as_tuples(values));
        return values;
    }

    /* Gives the values packed, in their own type. */
    Bytes read_all() const
    {
        void *bytes = nullptr;
        int64_t size = 0;
        check(vtkp_read_all(reader(), index_, &bytes, &size));
        return { file().session, bytes, size };
    }

    std::vector<std::string> read_strings() const
    {
        if (type() != VTKP_STRING)
            detail::refuse("array '" + name() + "' holds numbers, not strings");
        const Bytes all = read_all();
        std::vector<std::string> strings;
        for (const char *at = all.begin(); at < all.end(); at += strings.back().size() + 1)
            strings.emplace_back(at);
        return strings;
    }

  private:
    friend class Reader;

    StoredArray(std::shared_ptr<const detail::OpenFile> file, int64_t index)
        : file_(std::move(file)), index_(index)
    {
    }

    const detail::OpenFile &file() const
    {
        return detail::alive(file_);
    }

    vtkp_reader *reader() const
    {
        return file().reader.get();
    }

    void check(int status) const
    {
        file().session->check(status);
    }

    int64_t query(vtkp_query_fact fact) const
    {
        return detail::query_int(file(), fact, index_, VTKP_ERROR_DATA);
    }

    /* An axis of coordinates heeds only its own direction. A box that is too large gives -1. */
    int64_t tuples_in_box(const Index3 &count) const
    {
        const std::string own = place() == VTKP_GEOMETRY ? name() : "";
        if (own == "x" || own == "y" || own == "z")
            return count[static_cast<size_t>(own[0] - 'x')];
        int64_t product = 1;
        for (int64_t length : count) {
            if (length < 0 || (length > 0 && product > INT64_MAX / length))
                return -1;
            product *= length;
        }
        return product;
    }

    template <class T> std::vector<T> allocate(int64_t count) const
    {
        if (count < 0 || count > tuples())
            detail::refuse("array '" + name() + "' has " + std::to_string(tuples()) +
                           " tuples, and the range or box does not fit into them");
        const int per_tuple = detail::components_of<T>() == 1 ? components() : 1;
        return std::vector<T>(static_cast<size_t>(count) * static_cast<size_t>(per_tuple));
    }

    template <class T> Destination as_tuples(std::vector<T> &values) const
    {
        constexpr int own = detail::components_of<T>();
        return vtkpress::tuples(values, own == 1 ? components() : own);
    }

    std::shared_ptr<const detail::OpenFile> file_;
    int64_t index_;
};

/* A piece of a dataset, a block or a step. What the file does not say is empty. */
struct Part {
    std::string name, file;
    int depth;
    std::optional<double> time;
};

class Reader
{
  public:
    Reader(Context &context, const Text &path)
        : Reader(context.session_, {}, [&](vtkp_reader **made) {
              return vtkp_reader_open(context.handle(), path.c_str(), made);
          })
    {
    }

    /* It borrows a container of bytes or characters, and takes over one that is a temporary. */
    template <class Container> static Reader open_memory(Context &context, Container &&bytes)
    {
        static_assert(sizeof *std::data(bytes) == 1,
                      "vtkpress: a file in memory consists of bytes");
        using Plain = detail::Plain<Container>;
        const auto open = [&](const Plain &all, detail::Resources owner) {
            return Reader(context.session_, std::move(owner), [&](vtkp_reader **made) {
                return vtkp_reader_open_memory(context.handle(), std::data(all),
                                               static_cast<int64_t>(std::size(all)), made);
            });
        };
        if constexpr (std::is_lvalue_reference_v<Container>) {
            return open(bytes, {});
        } else {
            const auto kept = detail::keep(std::forward<Container>(bytes));
            return open(kept->value(), { kept });
        }
    }

    /* It needs vtkpress/stream.h. The dataset may die first, but must not change. */
    template <class C = vtkp_context>
    static Reader open_dataset(Context &context, const Dataset &dataset)
    {
        return Reader(context.session_, { detail::keep(dataset.state_) }, [&](vtkp_reader **made) {
            return vtkp_reader_open_dataset(static_cast<C *>(context.handle()), dataset.handle(),
                                            made);
        });
    }

    Reader(Reader &&) noexcept = default;
    Reader &operator=(Reader &&) noexcept = default;
    ~Reader() = default;

    vtkp_reader *handle() const
    {
        return file().reader.get();
    }

    std::string kind() const
    {
        return detail::query_text(file(), VTKP_QUERY_KIND);
    }

    std::string compressor() const
    {
        return detail::query_text(file(), VTKP_QUERY_COMPRESSOR);
    }

    int64_t point_count() const
    {
        return detail::query_int(file(), VTKP_QUERY_POINT_COUNT);
    }

    int64_t cell_count() const
    {
        return detail::query_int(file(), VTKP_QUERY_CELL_COUNT);
    }

    /* The first and the last point index along x, y and z, of the structured kinds. */
    std::array<int64_t, 6> extent() const
    {
        std::array<int64_t, 6> ends{};
        for (size_t i = 0; i < ends.size(); i++) {
            ends[i] = vtkp_query_int(handle(), VTKP_QUERY_EXTENT, static_cast<int64_t>(i));
            if (ends[i] == VTKP_NO_ANSWER)
                detail::refuse(kind() + " has no extent");
        }
        return ends;
    }

    /* These three are of an image. */

    std::array<double, 3> origin() const
    {
        return reals<3>(VTKP_QUERY_ORIGIN, "origin");
    }

    std::array<double, 3> spacing() const
    {
        return reals<3>(VTKP_QUERY_SPACING, "spacing");
    }

    std::array<double, 9> direction() const
    {
        return reals<9>(VTKP_QUERY_DIRECTION, "direction");
    }

    std::vector<StoredArray> arrays() const
    {
        std::vector<StoredArray> all;
        for (int64_t i = 0; i < detail::query_int(file(), VTKP_QUERY_ARRAY_COUNT); i++)
            all.push_back({ file_, i });
        return all;
    }

    std::optional<StoredArray> find_array(vtkp_place place, const Text &name) const
    {
        const int64_t index = vtkp_find_array(handle(), place, name.c_str());
        return index < 0 ? std::nullopt : std::optional<StoredArray>({ file_, index });
    }

    /* The same, but it throws if there is none. */
    StoredArray array(vtkp_place place, const Text &name) const
    {
        const int64_t index = vtkp_find_array(handle(), place, name.c_str());
        if (index < 0) { /* The read names what is missing. */
            const vtkp_array nothing = vtkp_packed(VTKP_UINT8, nullptr, 0, 1);
            file_->session->check(vtkp_read_array(handle(), index, &nothing));
        }
        return { file_, index };
    }

    StoredArray point_array(const Text &name) const
    {
        return array(VTKP_POINT_DATA, name);
    }

    StoredArray cell_array(const Text &name) const
    {
        return array(VTKP_CELL_DATA, name);
    }

    StoredArray field_array(const Text &name) const
    {
        return array(VTKP_FIELD_DATA, name);
    }

    std::vector<Part> parts() const
    {
        std::vector<Part> all;
        for (int64_t i = 0; i < detail::query_int(file(), VTKP_QUERY_PART_COUNT); i++)
            all.push_back({ detail::query_text(file(), VTKP_QUERY_PART_NAME, i),
                            detail::query_text(file(), VTKP_QUERY_PART_FILE, i),
                            static_cast<int>(detail::query_int(file(), VTKP_QUERY_PART_DEPTH, i)),
                            detail::query_real(file(), VTKP_QUERY_PART_TIME, i) });
        return all;
    }

    Reader open_part(Count part) const
    {
        return { file().session, file().bytes,
                 [&](vtkp_reader **made) { return vtkp_reader_open_part(handle(), part, made); } };
    }

    Dataset read_dataset() const
    {
        return { *file().session,
                 [&](vtkp_dataset **made) { return vtkp_read_dataset(handle(), made); } };
    }

  private:
    template <class Open>
    Reader(std::shared_ptr<detail::Session> session, detail::Resources bytes, const Open &open)
        : file_(std::make_shared<detail::OpenFile>())
    {
        file_->session = std::move(session);
        file_->bytes = std::move(bytes);
        vtkp_reader *made = nullptr;
        const int status = open(&made);
        file_->reader.reset(made);
        file_->session->check(status);
    }

    const detail::OpenFile &file() const
    {
        return detail::alive(file_);
    }

    template <size_t N> std::array<double, N> reals(vtkp_query_fact fact, const char *noun) const
    {
        std::array<double, N> all{};
        for (size_t i = 0; i < N; i++) {
            const auto value = detail::query_real(file(), fact, static_cast<int64_t>(i));
            if (!value)
                detail::refuse(kind() + " has no " + noun);
            all[i] = *value;
        }
        return all;
    }

    std::shared_ptr<detail::OpenFile> file_;
};

/* ---- Links and streams ----------------------------------------------------------------------- */

/* Use it as Link. Making and closing it are collective, and the destructor closes it. */
template <class Handle> class BasicLink
{
  public:
    template <class Comm> BasicLink(Context &context, Comm comm) : session_(context.session_)
    {
        context.check(vtkp_link_create(context.handle(), comm, &link_));
    }

    BasicLink(BasicLink &&other) noexcept
    {
        swap(other);
    }

    BasicLink &operator=(BasicLink &&other) noexcept
    {
        BasicLink replaced(std::move(other));
        swap(replaced);
        return *this;
    }

    ~BasicLink()
    {
        if (link_)
            session_->defer_failure([&] { close(); });
    }

    Handle *handle() const
    {
        return detail::unless_closed(link_);
    }

    void send(const Array &array, int to, int tag = 0)
    {
        check(vtkp_link_send(handle(), array.handle(), to, tag), array.resources());
    }

    void receive(const Destination &destination, int from, int tag = 0)
    {
        check(vtkp_link_receive(handle(), destination.handle(), from, tag));
    }

    void exchange(const Array &array, int to, const Destination &destination, int from, int tag = 0)
    {
        check(vtkp_link_exchange(handle(), array.handle(), to, destination.handle(), from, tag),
              array.resources());
    }

    void start_send(const Array &array, int to, int tag = 0)
    {
        detail::add_all(started_, array.resources());
        check(vtkp_link_start_send(handle(), array.handle(), to, tag), array.resources());
    }

    void start_receive(const Destination &destination, int from, int tag = 0)
    {
        detail::add_all(started_, destination.resources());
        check(vtkp_link_start_receive(handle(), destination.handle(), from, tag));
    }

    /* Returns how many started messages have not ended. */
    int64_t progress()
    {
        int64_t unfinished = 0;
        check(vtkp_link_progress(handle(), &unfinished));
        return unfinished;
    }

    void wait()
    {
        const int status = vtkp_link_wait(handle());
        check(status, std::exchange(started_, {}));
    }

    /* The link is closed even if this throws. Closing it again does nothing. */
    void close()
    {
        const int status = vtkp_link_close(std::exchange(link_, nullptr));
        check(status, std::exchange(started_, {}));
    }

  private:
    void check(int status, const detail::Resources &used = {}) const
    {
        if (status != VTKP_OK)
            session_->check(status, used);
    }

    void swap(BasicLink &other) noexcept
    {
        session_.swap(other.session_);
        started_.swap(other.started_);
        std::swap(link_, other.link_);
    }

    std::shared_ptr<detail::Session> session_;
    detail::Resources started_;
    Handle *link_ = nullptr;
};

using Link = BasicLink<vtkp_link>;

struct Step {
    Dataset dataset;
    double time;
};

/* The consumer's end of a stream. Use it as Stream. The destructor closes it, and if an exception
 * is the cause, first says that this rank has failed. */
template <class Handle> class BasicStream
{
  public:
    template <class Comm>
    BasicStream(Context &context, Comm comm, Comm intercomm) : session_(context.session_)
    {
        context.check(vtkp_stream_open(context.handle(), comm, intercomm, &stream_));
    }

    BasicStream(BasicStream &&other) noexcept
        : session_(std::move(other.session_)), stream_(std::exchange(other.stream_, nullptr))
    {
    }

    BasicStream &operator=(BasicStream &&other) noexcept
    {
        BasicStream replaced(std::move(other));
        session_.swap(replaced.session_);
        std::swap(stream_, replaced.stream_);
        return *this;
    }

    ~BasicStream()
    {
        if (stream_ && std::uncaught_exceptions() > exceptions_) {
            vtkp_stream_fail(stream_, VTKP_ERROR_DATA, "an exception has ended the stream");
            vtkp_stream_close(stream_);
        } else if (stream_) {
            session_->defer_failure([&] { close(); });
        }
    }

    Handle *handle() const
    {
        return detail::unless_closed(stream_);
    }

    /* Returns nothing at the end of the stream. */
    std::optional<Step> receive()
    {
        double time = 0;
        Dataset dataset(detail::alive(session_), [&](vtkp_dataset **made) {
            return vtkp_stream_receive(handle(), made, &time);
        });
        if (!dataset.handle())
            return std::nullopt;
        return Step{ std::move(dataset), time };
    }

    void forward(MpiSeries &series)
    {
        const int status = vtkp_stream_forward(handle(), series.handle());
        session_->check(status);
    }

    void fail(vtkp_status status, const Text &message)
    {
        vtkp_stream_fail(handle(), status, message.c_str());
    }

    /* Gives a vtkp_stream_fact, or VTKP_NO_ANSWER. */
    int64_t count(int fact) const
    {
        return vtkp_stream_count(handle(), fact);
    }

    /* The stream is closed even if this throws. Closing it again does nothing. */
    void close()
    {
        if (stream_)
            session_->check(vtkp_stream_close(std::exchange(stream_, nullptr)));
    }

  private:
    std::shared_ptr<detail::Session> session_;
    Handle *stream_ = nullptr;
    int exceptions_ = std::uncaught_exceptions();
};

using Stream = BasicStream<vtkp_stream>;

} // namespace vtkpress

#endif
