/* vtkpress for C++17. The calls have the names and the meaning of those in vtkpress.h, and the same
 * rules for threads. docs/cpp.md is the guide.
 *
 * Ownership. The classes that own an object of C can be moved but not copied, and may be destroyed
 * in any order. Containers and pointers are borrowed. Callables, and containers that are given to
 * owned(), are kept for as long as a dataset or a background write needs them.
 *
 * Errors. A call that fails throws Error, or the exception that a callable has thrown within it,
 * and the object stays usable. A destructor cannot throw, so call Context::wait() or
 * Series::close() to learn how background writes have ended.
 *
 * HDF5 and MPI. A program that uses them also includes the C header of that add-on, before or after
 * this one. Their calls are templates here, so that the C functions are looked up only where they
 * are used. That is the only purpose of the parameter `class C`; leave it at its default.
 *
 * The names in the namespace `detail`, and protected members, may change in any release. */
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

/* Arguments convert to these types by themselves, so a program never names them. */
namespace detail
{

[[noreturn]] inline void refuse(const std::string &message)
{
    throw Error(VTKP_ERROR_ARGUMENT, message);
}

/* An integer of any type, so that size() needs no cast, or one of C's constants. */
class Integer
{
  public:
    template <class T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
    Integer(T value) : value_(static_cast<int64_t>(value))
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

struct AllArrays {
};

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
            refuse("the text that starts '" + std::string(c_str()) + "' holds a NUL character");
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

} // namespace detail

/* In place of a name, it means every array that the place has now. */
inline constexpr detail::AllArrays all_arrays{};

/* ---- Element types --------------------------------------------------------------------------- */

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

} // namespace detail

/* The type that the values of an element have in a file. */
template <class T>
inline constexpr vtkp_type
    type_of = static_cast<vtkp_type>(detail::type_code<std::remove_const_t<detail::Scalar<T>>>());

/* ---- What C borrows from C++ ----------------------------------------------------------------- */

namespace detail
{

/* A callable or a container that C points to. An exception must not pass through C, so one that the
 * callable throws is stored here until the C function has returned. */
class Resource
{
  public:
    /* `failure` is the status that C returns when this callback fails. `size` estimates the memory
     * that the resource holds. */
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
    /* Each resource counts as at least a page. Otherwise the small lambdas of a long run would
     * never reach the limit at which Session::write() frees them. */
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

/* Rethrows the exception of a suspect if that explains the status, and otherwise throws Error. The
 * exceptions of the other suspects are dropped, unless they are in `running`: a background write
 * has yet to report those. */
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

/* Gives the classes of this header what they need of each other, and users do not. */
struct Access {
    template <class Object> static decltype(auto) resources(const Object &object)
    {
        return object.resources();
    }

    template <class Object> static const auto &session(const Object &context)
    {
        return unless_closed(context.session_);
    }
};

template <class Object> decltype(auto) resources_of(const Object &array_or_dataset)
{
    return Access::resources(array_or_dataset);
}

template <class Object> const auto &session_of(const Object &context)
{
    return Access::session(context);
}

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

/* ---- Views ----------------------------------------------------------------------------------- */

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

/* Tuples side by side. Unless `components` is given, each element is a tuple. */
template <class T>
auto packed(T *data, detail::Integer tuples, int components = detail::components_of<T>())
{
    return View<detail::Scalar<T>>(vtkp_packed(type_of<T>, data, tuples, components));
}

/* Each element of the container is a tuple. Given a view, it returns that view. */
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
    return View<const typename decltype(values)::scalar>(*values.handle(), { kept });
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
auto strided(T *data, const detail::Index3 &extent, const detail::Index3 &stride,
             int components = detail::components_of<T>(),
             detail::Integer component_stride = sizeof(detail::Scalar<T>))
{
    vtkp_array array = vtkp_packed(type_of<T>, data, 1, components);
    std::copy(extent.begin(), extent.end(), array.extent);
    std::copy(stride.begin(), stride.end(), array.stride);
    array.component_stride = component_stride;
    return View<detail::Scalar<T>>(array);
}

/* One member of each struct, as in member(particles, &Particle::velocity). */
template <class Struct, class Member, class Owner>
auto member(Struct *structs, detail::Integer count, Member Owner::*which)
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

/* The type of an argument's values. It is const void for an Array, whose type is not known. */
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

namespace detail
{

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

/* An argument with points. A container of plain numbers most likely has x0 y0 z0 x1 y1 z1, and
 * would give a valid but wrong file, with three times as many points on the x axis. */
class Points : public Array
{
  public:
    template <class Values, std::enable_if_t<!std::is_same_v<Plain<Values>, Points>, int> = 0>
    Points(Values &&values) : Array(std::forward<Values>(values))
    {
        if constexpr (is_container<std::remove_reference_t<Values>>)
            static_assert(components_of<std::remove_pointer_t<decltype(std::data(values))>>() > 1,
                          "vtkpress: say how many numbers make a point, as in tuples(xyz, 3)");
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

/* ---- What the owners share ------------------------------------------------------------------- */

/* A C context, with the resources that it borrows. Whatever is made from a Context and uses it
 * later shares this, so that they may be destroyed in any order. */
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

    /* Throws if a call has failed. `used` has the callables that the call may have run. */
    void check(int status, const Resources &used = {}) const
    {
        if (status == VTKP_OK)
            return;
        Resources suspects = used;
        add_all(suspects, progress_);
        fail(status, vtkp_message(handle()), suspects, in_flight_);
    }

    /* Does the same for a call that may also return the failure of an earlier background write. */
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
        /* C does not tell when a single write has ended, so freeing anything means waiting for all.
         */
        if (size_in_flight_ > option(VTKP_OPT_BACKGROUND_MEMORY))
            drain(vtkp_wait(handle()));
        for (const auto &resource : needed_later(arrays, sinks))
            if (in_flight_.insert(resource).second)
                size_in_flight_ += resource->size();
        add_all(arrays, sinks);
        check_write(call(), std::move(arrays));
    }

    /* Checks a call that has waited for all background writes, and frees their resources. */
    void drain(int status, Resources used = {})
    {
        used.merge(in_flight_);
        in_flight_.clear();
        size_in_flight_ = 0;
        check(status, used);
    }

    /* Like drain(), but it first throws a failure that a destructor could not. */
    void conclude(int status, Resources used = {})
    {
        defer_failure([&] { drain(status, std::move(used)); });
        if (deferred_)
            std::rethrow_exception(std::exchange(deferred_, nullptr));
    }

    /* Runs an action for a destructor, and keeps its exception for conclude(). */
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
    /* The last member is destroyed first, so the writes end before their resources are freed. */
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

/* Turns C's NaN into no value. It looks at the bits, since under -ffast-math no comparison finds a
 * NaN. */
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

/* The base of series, links and streams: the objects of C whose closing can fail. */
template <class Handle> class Closable
{
  public:
    Closable(Closable &&) noexcept = default;
    Closable &operator=(Closable &&) noexcept = default;
    virtual ~Closable() = default;

    Handle *handle() const
    {
        return alive(state_).handle;
    }

    /* The object is closed even if this throws. Closing it again does nothing. The destructor
     * closes it too, but leaves a failure to the next Context::wait() or close() of a series. */
    void close()
    {
        if (const std::unique_ptr<State> state{ state_.release() })
            finish(*state);
    }

  protected:
    using Close = int (*)(Handle *);
    using TellFailure = void (*)(Handle *);

    /* open(&handle) is a call of C. If an exception destroys the object, `tell_failure` tells the
     * other end of a stream before it is closed. */
    template <class Open>
    Closable(std::shared_ptr<Session> shared, const Open &open, Close close_in_c,
             TellFailure tell_failure = nullptr)
    {
        auto state = std::make_unique<State>(State{ std::move(shared), close_in_c, tell_failure });
        state->session->check(open(&state->handle));
        state_.reset(state.release());
    }

    /* Gives the handle a type that depends on a template's parameter; see the top of this file. */
    template <class C> C *handle_as() const
    {
        return handle();
    }

    Session &session() const
    {
        return *alive(state_).session;
    }

    /* Returns the resources of the steps or messages that have not ended yet. */
    Resources &pending() const
    {
        return alive(state_).pending;
    }

  private:
    struct State {
        std::shared_ptr<Session> session;
        Close close;
        TellFailure tell_failure;
        Handle *handle = nullptr;
        Resources pending = {};
        int exceptions = std::uncaught_exceptions();
    };

    static void finish(State &state)
    {
        const int status = state.close(state.handle);
        /* Closing a series also waits for all background writes of its context. */
        if constexpr (is_any_of<Handle, vtkp_series, vtkp_mpi_series>)
            state.session->conclude(status, std::move(state.pending));
        else
            state.session->check(status, state.pending);
    }

    struct Closer {
        void operator()(State *released) const noexcept
        {
            const std::unique_ptr<State> state(released);
            if (state->tell_failure && std::uncaught_exceptions() > state->exceptions) {
                state->tell_failure(state->handle);
                state->close(state->handle); /* Its status only repeats the failure. */
            } else {
                state->session->defer_failure([&] { finish(*state); });
            }
        }
    };

    std::unique_ptr<State, Closer> state_;
};

} // namespace detail

/* Bytes that the library has allocated, such as a file in memory. */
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
    friend class LazyArray;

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

/* ---- Datasets -------------------------------------------------------------------------------- */

/* A geometry and its arrays. ImageData and the other classes below make one of each kind. Unlike in
 * C, a call that fails throws at once, and the dataset does not keep the error. */
class Dataset
{
  public:
    Dataset(Dataset &&) noexcept = default;
    Dataset &operator=(Dataset &&) noexcept = default;
    virtual ~Dataset() = default;

    /* Takes over a dataset that was made in C, and destroys it in the end, or if this throws. */
    static Dataset adopt(vtkp_dataset *dataset)
    {
        if (!dataset)
            detail::refuse("the dataset is NULL");
        return Dataset(Handle(dataset));
    }

    vtkp_dataset *handle() const
    {
        return detail::alive(state_).dataset.get();
    }

    void set_first_index(const detail::Index3 &first)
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

    void set_cells(const detail::CellTypes &types, const detail::Ids &connectivity,
                   const detail::Ids &offsets, int first_id = 0)
    {
        bind({ VTKP_GEOMETRY, "cells", mixed_cells }, { &types, &connectivity, &offsets }, [&] {
            return vtkp_set_cells(handle(), types.handle(), connectivity.handle(), offsets.handle(),
                                  first_id);
        });
    }

    void set_cells_of_type(vtkp_cell_type type, const detail::Ids &connectivity,
                           const detail::Ids &offsets = {}, int first_id = 0)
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

    void set_faces(const detail::Ids &faces)
    {
        bind({ VTKP_GEOMETRY, "cells", faces_of_cells }, { &faces },
             [&] { return vtkp_set_faces(handle(), faces.handle()); });
    }

    void add_point_array(const detail::Text &name, const Array &array)
    {
        add_array(vtkp_add_point_array, VTKP_POINT_DATA, name, array);
    }

    void add_cell_array(const detail::Text &name, const Array &array)
    {
        add_array(vtkp_add_cell_array, VTKP_CELL_DATA, name, array);
    }

    void add_field_array(const detail::Text &name, const Array &array)
    {
        add_array(vtkp_add_field_array, VTKP_FIELD_DATA, name, array);
    }

    /* Copies the strings of any range, or of a list in braces. */
    template <class Strings = std::initializer_list<detail::Text>>
    void add_strings(vtkp_place place, const detail::Text &name, const Strings &strings)
    {
        const detail::TextList list(strings);
        check(vtkp_add_strings(handle(), place, name.c_str(), list.data(), list.size()));
    }

    void rebind_array(vtkp_place place, const detail::Text &name, const Array &array)
    {
        bind(key_of(place, name), { &array },
             [&] { return vtkp_rebind_array(handle(), place, name.c_str(), array.handle()); });
    }

    void remove_array(vtkp_place place, const detail::Text &name)
    {
        check(vtkp_remove_array(handle(), place, name.c_str()));
        release(place, name);
    }

    void copy_array(vtkp_place place, const detail::Text &name = all_arrays)
    {
        check(vtkp_copy_array(handle(), place, name.c_str()), resources());
        release(place, name);
    }

    void set_array_options(vtkp_place place, const detail::Text &name, const detail::Text &text)
    {
        check(vtkp_set_array_options(handle(), place, name.c_str(), text.c_str()));
    }

    void set_array_int(vtkp_place place, const detail::Text &name, vtkp_option key,
                       detail::Integer value)
    {
        check(vtkp_set_array_int(handle(), place, name.c_str(), key, value));
    }

    void set_array_real(vtkp_place place, const detail::Text &name, vtkp_option key, double value)
    {
        check(vtkp_set_array_real(handle(), place, name.c_str(), key, value));
    }

    void set_component_name(vtkp_place place, const detail::Text &name, int component,
                            const detail::Text &component_name)
    {
        check(vtkp_set_component_name(handle(), place, name.c_str(), component,
                                      component_name.c_str()));
    }

    /* nullptr for the name leaves the role empty. */
    void set_role(vtkp_place place, const detail::Text &name, vtkp_role role)
    {
        check(vtkp_set_role(handle(), place, name.c_str(), role));
    }

  protected:
    /* create(&handle) is a call of C, and `geometry` names the arrays that it borrows. `Owner` is
     * Context, which is defined later. */
    template <class Owner, class Create>
    Dataset(const Owner &context, const Create &create,
            std::initializer_list<std::pair<const char *, const Array *>> geometry = {})
        : Dataset(Handle())
    {
        for (const auto &array : geometry)
            state_->borrowed[{ VTKP_GEOMETRY, array.first, 0 }] =
                detail::resources_of(*array.second);
        vtkp_dataset *made = nullptr;
        const int status = create(&made);
        state_->dataset.reset(made);
        detail::session_of(context)->check(status, resources());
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
    friend struct detail::Access;
    friend class Reader;

    using Handle = std::unique_ptr<vtkp_dataset, detail::Destroyer<vtkp_dataset_destroy>>;

    /* An array's place and name. The arrays named "cells" are told apart by the number, which is a
     * cell type or one of the constants below. */
    using Key = std::tuple<int, std::string, int>;
    static constexpr int mixed_cells = -1, faces_of_cells = -2;

    /* A composite shares the state of each part, and so keeps that part alive. */
    struct State {
        std::map<Key, detail::Resources> borrowed;
        std::vector<std::shared_ptr<State>> parts;
        Handle dataset;
    };

    explicit Dataset(Handle dataset) : state_(std::make_shared<State>())
    {
        state_->dataset = std::move(dataset);
    }

    static Key key_of(vtkp_place place, const detail::Text &name)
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

    /* Makes a call that lends arrays to C, and keeps their resources. It allocates before the call,
     * since running out of memory afterwards would leave C with dangling pointers. */
    template <class Call>
    void bind(const Key &key, std::initializer_list<const Array *> arrays, const Call &call)
    {
        detail::Resources used;
        for (const Array *array : arrays)
            detail::add_all(used, detail::resources_of(*array));
        detail::Resources &held = detail::alive(state_).borrowed[key];
        check(call(), used);
        held.swap(used);
    }

    void add_array(int (*add)(vtkp_dataset *, const char *, const vtkp_array *), vtkp_place place,
                   const detail::Text &name, const Array &array)
    {
        bind(key_of(place, name), { &array },
             [&] { return add(handle(), name.c_str(), array.handle()); });
    }

    void release(int place, const detail::Text &name)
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

/* ---- Contexts -------------------------------------------------------------------------------- */

/* What happened to an array of the latest file. enum vtkp_report_fact explains the members. */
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

/* A piece of a dataset, a block of a multiblock or a step of a series. What is not known is empty.
 */
struct Part {
    std::string file, name = {};
    int depth = 0; /* in the outline of a multiblock */
    std::optional<double> time = std::nullopt;
};

/* Options, scratch memory and background writes. The destructor waits for those writes. */
class Context
{
  public:
    Context() : Context(nullptr, nullptr, nullptr)
    {
    }

    explicit Context(const detail::Text &options) : Context()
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

    vtkp_context *handle() const
    {
        return session().handle();
    }

    /* Throws if a call of C with this context has failed. */
    void check(int status) const
    {
        session().check(status);
    }

    void set_options(const detail::Text &text)
    {
        check(vtkp_set_options(handle(), text.c_str()));
    }

    void set_int(vtkp_option key, detail::Integer value)
    {
        check(vtkp_set_int(handle(), key, value));
    }

    void set_real(vtkp_option key, double value)
    {
        check(vtkp_set_real(handle(), key, value));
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

    /* progress(done, total) gets numbers of bytes, and cancels by throwing. nullptr removes it. */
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

    void write(const Dataset &dataset, const detail::Text &path)
    {
        session().write([&] { return vtkp_write(handle(), dataset.handle(), path.c_str()); },
                        detail::resources_of(dataset));
    }

    Bytes write_memory(const Dataset &dataset)
    {
        const detail::Resources used = detail::resources_of(dataset);
        void *bytes = nullptr;
        int64_t size = 0;
        session().check(vtkp_write_memory(handle(), dataset.handle(), &bytes, &size), used);
        return { session_, bytes, size };
    }

    /* The sinks are called as write(const char *bytes, size) and write_at(bytes, size, position),
     * and fail by throwing. */
    template <class Write, class WriteAt = std::nullptr_t>
    void write_callback(const Dataset &dataset, Write write, WriteAt write_at = nullptr)
    {
        const detail::Sinks<Write, WriteAt> sinks(std::move(write), std::move(write_at));
        session().write(
            [&] {
                return vtkp_write_callback(handle(), dataset.handle(), sinks.write(),
                                           sinks.write_at(), sinks.user());
            },
            detail::resources_of(dataset), sinks.resources());
    }

    /* In any mode, all writes have ended when this returns. */
    void write(const Dataset &dataset, std::ostream &stream)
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

    /* It also throws a failure that the destructor of a series, link or stream could not. */
    void wait()
    {
        session().conclude(vtkp_wait(handle()));
    }

    int64_t estimate_size(const Dataset &dataset, vtkp_place place,
                          const detail::Text &name = all_arrays)
    {
        int64_t size = 0;
        session().check(vtkp_estimate_size(handle(), dataset.handle(), place, name.c_str(), &size),
                        detail::resources_of(dataset));
        return size;
    }

    /* Structured kinds need an extent for each file. For the others, `extents` is empty. */
    void write_piece_index(const Dataset &model, const std::vector<std::string> &files,
                           const std::vector<std::array<int64_t, 6>> &extents,
                           const detail::Text &path)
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
                        detail::resources_of(model));
    }

    /* The times of the single blocks are not written. */
    void write_multiblock(const std::vector<Part> &outline, const detail::Text &path,
                          std::optional<double> time = std::nullopt)
    {
        std::vector<detail::Text> files, names;
        std::vector<int32_t> depths;
        for (const Part &block : outline) {
            files.push_back(block.file.empty() ? detail::Text(nullptr) : detail::Text(block.file));
            names.push_back(block.name.empty() ? detail::Text(nullptr) : detail::Text(block.name));
            depths.push_back(block.depth);
        }
        const detail::TextList file_list(files), name_list(names);
        check(vtkp_write_multiblock(handle(), file_list.size(), file_list.data(), name_list.data(),
                                    depths.data(), time ? &*time : nullptr, path.c_str()));
    }

    void convert(const detail::Text &in, const detail::Text &out)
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

    /* The next three need <vtkpress/hdf5.h>. */

    template <class C = vtkp_context>
    void hdf5_write(const Dataset &dataset, const detail::Text &path)
    {
        session().check_write(
            vtkp_hdf5_write(static_cast<C *>(handle()), dataset.handle(), path.c_str()),
            detail::resources_of(dataset));
    }

    /* `shape` is a container of integers, or a list in braces. The slowest axis comes first. */
    template <class Hid, class Shape = std::initializer_list<detail::Integer>>
    void hdf5_write_array(Hid location, const detail::Text &name, const Array &array,
                          const Shape &shape)
    {
        std::vector<int64_t> lengths;
        lengths.reserve(std::size(shape));
        for (const detail::Integer length : shape)
            lengths.push_back(length);
        session().check_write(
            vtkp_hdf5_write_array(handle(), location, name.c_str(), array.handle(),
                                  static_cast<int>(lengths.size()), lengths.data()),
            detail::resources_of(array));
    }

    template <class C = vtkp_context> void hdf5_enable()
    {
        check(vtkp_hdf5_enable(static_cast<C *>(handle())));
    }

    /* These two need <vtkpress/mpi.h> and <vtkpress/mpi_hdf5.h>. If a callable throws on one rank,
     * that rank gets its exception and the others an Error. */

    template <class Comm> void mpi_write(Comm comm, const Dataset &piece, const detail::Text &path)
    {
        session().check_write(vtkp_mpi_write(handle(), comm, piece.handle(), path.c_str()),
                              detail::resources_of(piece));
    }

    template <class Comm>
    void mpi_hdf5_write(Comm comm, const Dataset &piece, const detail::Text &path)
    {
        session().check_write(vtkp_mpi_hdf5_write(handle(), comm, piece.handle(), path.c_str()),
                              detail::resources_of(piece));
    }

    /* Needs <vtkpress/stream.h>. Returns this side's communicator and the intercommunicator, which
     * the caller frees. */
    template <class Comm> std::pair<Comm, Comm> stream_split(Comm world, int side)
    {
        std::pair<Comm, Comm> made;
        check(vtkp_stream_split(handle(), world, side, &made.first, &made.second));
        return made;
    }

  private:
    friend struct detail::Access;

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

/* ---- The kinds of datasets ------------------------------------------------------------------- */

/* `dims` counts points, 1 along an unused axis. */
class ImageData : public Dataset
{
  public:
    ImageData(Context &context, const detail::Index3 &dims,
              const detail::Real3 &origin = { 0, 0, 0 }, const detail::Real3 &spacing = { 1, 1, 1 })
        : Dataset(context, [&](vtkp_dataset **made) {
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
        : Dataset(context,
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
    StructuredGrid(Context &context, const detail::Index3 &dims, const detail::Points &points)
        : Dataset(context,
                  [&](vtkp_dataset **made) {
                      return vtkp_structured_create(context.handle(), dims.data(), points.handle(),
                                                    made);
                  },
                  { { "points", &points } })
    {
    }
};

class UnstructuredGrid : public Dataset
{
  public:
    UnstructuredGrid(Context &context, const detail::Points &points)
        : Dataset(context,
                  [&](vtkp_dataset **made) {
                      return vtkp_unstructured_create(context.handle(), points.handle(), made);
                  },
                  { { "points", &points } })
    {
    }
};

class PolyData : public Dataset
{
  public:
    PolyData(Context &context, const detail::Points &points)
        : Dataset(context,
                  [&](vtkp_dataset **made) {
                      return vtkp_polydata_create(context.handle(), points.handle(), made);
                  },
                  { { "points", &points } })
    {
    }
};

/* The next three are composites. A part may be changed or destroyed after it has been added. */

class Pieces : public Dataset
{
  public:
    explicit Pieces(Context &context)
        : Dataset(context,
                  [&](vtkp_dataset **made) { return vtkp_pieces_create(context.handle(), made); })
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
    explicit MultiBlock(Context &context)
        : Dataset(context, [&](vtkp_dataset **made) {
              return vtkp_multiblock_create(context.handle(), made);
          })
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
        : Dataset(context, [&](vtkp_dataset **made) {
              std::vector<double> all;
              for (const auto &level : spacings) {
                  const detail::Real3 spacing(level);
                  all.insert(all.end(), spacing.begin(), spacing.end());
              }
              return vtkp_amr_create(context.handle(), origin.data(),
                                     static_cast<int>(all.size() / 3), all.data(), made);
          })
    {
    }

    void add(int level, const Dataset &box)
    {
        add_part(box, [&](vtkp_dataset *part) { return vtkp_amr_add(handle(), level, part); });
    }

    using Dataset::remove_parts;
};

/* ---- Series and sections --------------------------------------------------------------------- */

/* A time series. It also has handle() and close(). */
class Series : public detail::Closable<vtkp_series>
{
  public:
    static Series create(Context &context, const detail::Text &path)
    {
        return { context, [&](vtkp_series **made) {
                    return vtkp_series_create(context.handle(), path.c_str(), made);
                } };
    }

    static Series restart(Context &context, const detail::Text &path, double time)
    {
        return { context, [&](vtkp_series **made) {
                    return vtkp_series_restart(context.handle(), path.c_str(), time, made);
                } };
    }

    /* These two need <vtkpress/hdf5.h>. */

    template <class C = vtkp_context>
    static Series hdf5_create(Context &context, const detail::Text &path)
    {
        return { context, [&](vtkp_series **made) {
                    return vtkp_hdf5_series_create(static_cast<C *>(context.handle()), path.c_str(),
                                                   made);
                } };
    }

    template <class C = vtkp_context>
    static Series hdf5_restart(Context &context, const detail::Text &path, double time)
    {
        return { context, [&](vtkp_series **made) {
                    return vtkp_hdf5_series_restart(static_cast<C *>(context.handle()),
                                                    path.c_str(), time, made);
                } };
    }

    void write(const Dataset &dataset, double time)
    {
        session().write([&] { return vtkp_series_write(handle(), dataset.handle(), time); },
                        detail::resources_of(dataset));
    }

    /* Lists a file that is already written. */
    void add(const detail::Text &file, double time)
    {
        session().write([&] { return vtkp_series_add(handle(), file.c_str(), time); }, {});
    }

  private:
    template <class Open>
    Series(Context &context, const Open &open)
        : Closable(detail::session_of(context), open, vtkp_series_close)
    {
    }
};

/* A series that all ranks write. It needs <vtkpress/mpi.h>, and also has handle() and close(). All
 * calls but handle() are collective, and so is the destructor of an open series. */
class MpiSeries : public detail::Closable<vtkp_mpi_series>
{
  public:
    template <class Comm>
    static MpiSeries create(Context &context, Comm comm, const detail::Text &path)
    {
        return { context, [&](vtkp_mpi_series **made) {
                    return vtkp_mpi_series_create(context.handle(), comm, path.c_str(), made);
                } };
    }

    template <class Comm>
    static MpiSeries restart(Context &context, Comm comm, const detail::Text &path, double time)
    {
        return { context, [&](vtkp_mpi_series **made) {
                    return vtkp_mpi_series_restart(context.handle(), comm, path.c_str(), time,
                                                   made);
                } };
    }

    /* These two need <vtkpress/mpi_hdf5.h>. */

    template <class Comm>
    static MpiSeries hdf5_create(Context &context, Comm comm, const detail::Text &path)
    {
        return { context, [&](vtkp_mpi_series **made) {
                    return vtkp_mpi_hdf5_series_create(context.handle(), comm, path.c_str(), made);
                } };
    }

    template <class Comm>
    static MpiSeries hdf5_restart(Context &context, Comm comm, const detail::Text &path,
                                  double time)
    {
        return { context, [&](vtkp_mpi_series **made) {
                    return vtkp_mpi_hdf5_series_restart(context.handle(), comm, path.c_str(), time,
                                                        made);
                } };
    }

    template <class C = vtkp_mpi_series> void write(const Dataset &piece, double time)
    {
        /* Session::write() might wait, and so fail, on one rank alone. There is no need for that,
         * since each step finishes the one before, whose resources can then be freed. */
        detail::Resources used = detail::resources_of(piece);
        detail::Resources next = session().needed_later(used);
        detail::add_all(pending(), next);
        detail::add_all(used, pending());
        session().check_write(vtkp_mpi_series_write(handle_as<C>(), piece.handle(), time),
                              std::move(used));
        pending().swap(next);
    }

  protected:
    template <class Open>
    MpiSeries(Context &context, const Open &open, TellFailure tell_failure = nullptr)
        : Closable(
              detail::session_of(context), open,
              [](auto *series) { return vtkp_mpi_series_close(series); }, tell_failure)
    {
    }

  private:
    friend class Stream;
};

/* The appended data of a file whose XML the program prints itself. */
class Section
{
  public:
    explicit Section(Context &context) : session_(detail::session_of(context))
    {
        vtkp_section *made = nullptr;
        context.check(vtkp_section_create(context.handle(), &made));
        section_.reset(made);
    }

    vtkp_section *handle() const
    {
        return detail::unless_closed(section_).get();
    }

    std::string attributes() const
    {
        return detail::text_or_empty(vtkp_section_attributes(handle()));
    }

    /* Arrays are numbered from 0. */
    void add(const Array &array, vtkp_store store = VTKP_STORE_NATIVE)
    {
        detail::add_all(arrays_, detail::resources_of(array));
        check(vtkp_section_add(handle(), array.handle(), store));
    }

    void compress()
    {
        check(vtkp_section_compress(handle()));
    }

    int64_t offset(detail::Integer index)
    {
        const int64_t found = vtkp_section_offset(handle(), index);
        check(found < 0 ? VTKP_ERROR_ARGUMENT : VTKP_OK);
        return found;
    }

    void reserve(detail::Integer index, detail::Integer position)
    {
        check(vtkp_section_reserve(handle(), index, position));
    }

    /* This is vtkp_section_emit(), under another name because Qt defines `emit` as a macro. The
     * sinks are as for Context::write_callback(). */
    template <class Write, class WriteAt = std::nullptr_t>
    void emit_appended(detail::Integer position, Write write, WriteAt write_at = nullptr)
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
        detail::add_all(used, detail::resources_of(array));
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

/* A reader shares this with its arrays, which therefore keep the file open. */
struct OpenFile {
    std::shared_ptr<Session> session;
    Resources source; /* the owned bytes of a file in memory, or a dataset and its callables */
    std::unique_ptr<vtkp_reader, Destroyer<vtkp_reader_close>> reader;
};

/* A query of C returns no status, so the caller says which one a missing answer means. */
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
class LazyArray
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

    /* These three fill a container or a view, which must have the right size already. */

    void read(const detail::Destination &destination) const
    {
        check(vtkp_read_array(reader(), index_, destination.handle()));
    }

    void read_range(detail::Integer first_tuple, const detail::Destination &destination) const
    {
        check(vtkp_read_range(reader(), index_, first_tuple, destination.handle()));
    }

    void read_box(const detail::Index3 &first, const detail::Index3 &count,
                  const detail::Destination &destination) const
    {
        check(vtkp_read_box(reader(), index_, first.data(), count.data(), destination.handle()));
    }

    /* These three return a new vector. T is the type of a single value, or of a whole tuple. */

    template <class T> std::vector<T> read() const
    {
        /* Deflate expands a byte to at most 1032 bytes. A file that claims more values per byte may
         * be damaged, and read_all() finds that out before it allocates memory for them. */
        constexpr int64_t most_per_byte = 1032;
        if (tuples() / most_per_byte > stored_bytes() / components())
            read_all();
        std::vector<T> values = allocate<T>(tuples());
        read(as_tuples(values));
        return values;
    }

    template <class T>
    std::vector<T> read_range(detail::Integer first_tuple, detail::Integer count) const
    {
        std::vector<T> values = allocate<T>(count);
        read_range(first_tuple, as_tuples(values));
        return values;
    }

    template <class T>
    std::vector<T> read_box(const detail::Index3 &first, const detail::Index3 &count) const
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

    LazyArray(std::shared_ptr<const detail::OpenFile> file, int64_t index)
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
        file().session->check(status, file().source);
    }

    int64_t query(vtkp_query_fact fact) const
    {
        return detail::query_int(file(), fact, index_, VTKP_ERROR_DATA);
    }

    /* Returns -1 for a box that cannot exist. For the coordinates of a rectilinear grid, only the
     * box's length along that axis counts. */
    int64_t tuples_in_box(const detail::Index3 &count) const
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

    template <class T> detail::Destination as_tuples(std::vector<T> &values) const
    {
        constexpr int own = detail::components_of<T>();
        return vtkpress::tuples(values, own == 1 ? components() : own);
    }

    std::shared_ptr<const detail::OpenFile> file_;
    int64_t index_;
};

/* An open file. Its arrays and the readers of its parts may outlive it. */
class Reader
{
  public:
    Reader(Context &context, const detail::Text &path)
        : Reader(detail::session_of(context), {}, [&](vtkp_reader **made) {
              return vtkp_reader_open(context.handle(), path.c_str(), made);
          })
    {
    }

    /* Takes a container of bytes or characters. It is borrowed, unless it is a temporary. */
    template <class Container> static Reader open_memory(Context &context, Container &&bytes)
    {
        static_assert(sizeof *std::data(bytes) == 1,
                      "vtkpress: a file in memory consists of bytes");
        using Plain = detail::Plain<Container>;
        const auto open = [&](const Plain &all, detail::Resources owner) {
            return Reader(detail::session_of(context), std::move(owner), [&](vtkp_reader **made) {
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

    /* The dataset may be destroyed before the reader, but must not be changed. */
    static Reader open_dataset(Context &context, const Dataset &dataset)
    {
        detail::Resources source = detail::resources_of(dataset);
        source.insert(detail::keep(dataset.state_));
        return { detail::session_of(context), std::move(source), [&](vtkp_reader **made) {
                    return vtkp_reader_open_dataset(context.handle(), dataset.handle(), made);
                } };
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

    /* These three throw unless the file holds an image. */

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

    std::vector<LazyArray> arrays() const
    {
        std::vector<LazyArray> all;
        for (int64_t i = 0; i < detail::query_int(file(), VTKP_QUERY_ARRAY_COUNT); i++)
            all.push_back({ file_, i });
        return all;
    }

    std::optional<LazyArray> find_array(vtkp_place place, const detail::Text &name) const
    {
        const int64_t index = vtkp_find_array(handle(), place, name.c_str());
        return index < 0 ? std::nullopt : std::optional<LazyArray>({ file_, index });
    }

    /* Like find_array(), but it throws if there is no such array. */
    LazyArray array(vtkp_place place, const detail::Text &name) const
    {
        const int64_t index = vtkp_find_array(handle(), place, name.c_str());
        if (index < 0) { /* C's message for a read with this index names the array. */
            const vtkp_array nothing = vtkp_packed(VTKP_UINT8, nullptr, 0, 1);
            file_->session->check(vtkp_read_array(handle(), index, &nothing));
        }
        return { file_, index };
    }

    LazyArray point_array(const detail::Text &name) const
    {
        return array(VTKP_POINT_DATA, name);
    }

    LazyArray cell_array(const detail::Text &name) const
    {
        return array(VTKP_CELL_DATA, name);
    }

    LazyArray field_array(const detail::Text &name) const
    {
        return array(VTKP_FIELD_DATA, name);
    }

    std::vector<Part> parts() const
    {
        std::vector<Part> all;
        for (int64_t i = 0; i < detail::query_int(file(), VTKP_QUERY_PART_COUNT); i++)
            all.push_back({ detail::query_text(file(), VTKP_QUERY_PART_FILE, i),
                            detail::query_text(file(), VTKP_QUERY_PART_NAME, i),
                            static_cast<int>(detail::query_int(file(), VTKP_QUERY_PART_DEPTH, i)),
                            detail::query_real(file(), VTKP_QUERY_PART_TIME, i) });
        return all;
    }

    Reader open_part(detail::Integer part) const
    {
        return { file().session, file().source,
                 [&](vtkp_reader **made) { return vtkp_reader_open_part(handle(), part, made); } };
    }

    Dataset read_dataset() const
    {
        vtkp_dataset *made = nullptr;
        file().session->check(vtkp_read_dataset(handle(), &made), file().source);
        return Dataset::adopt(made);
    }

  private:
    template <class Open>
    Reader(std::shared_ptr<detail::Session> session, detail::Resources source, const Open &open)
        : file_(std::make_shared<detail::OpenFile>())
    {
        file_->session = std::move(session);
        file_->source = std::move(source);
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

/* Messages between ranks. It needs <vtkpress/link.h>, and also has handle() and close(). Creating
 * and closing it are collective, and so is the destructor of an open link. */
class Link : public detail::Closable<vtkp_link>
{
  public:
    template <class Comm>
    Link(Context &context, Comm comm)
        : Closable(
              detail::session_of(context),
              [&](vtkp_link **made) { return vtkp_link_create(context.handle(), comm, made); },
              [](auto *link) { return vtkp_link_close(link); })
    {
    }

    template <class C = vtkp_link> void send(const Array &array, int to, int tag = 0)
    {
        session().check(vtkp_link_send(handle_as<C>(), array.handle(), to, tag),
                        detail::resources_of(array));
    }

    template <class C = vtkp_link>
    void receive(const detail::Destination &destination, int from, int tag = 0)
    {
        session().check(vtkp_link_receive(handle_as<C>(), destination.handle(), from, tag));
    }

    template <class C = vtkp_link>
    void exchange(const Array &array, int to, const detail::Destination &destination, int from,
                  int tag = 0)
    {
        session().check(
            vtkp_link_exchange(handle_as<C>(), array.handle(), to, destination.handle(), from, tag),
            detail::resources_of(array));
    }

    template <class C = vtkp_link> void start_send(const Array &array, int to, int tag = 0)
    {
        detail::add_all(pending(), detail::resources_of(array));
        session().check(vtkp_link_start_send(handle_as<C>(), array.handle(), to, tag),
                        detail::resources_of(array));
    }

    template <class C = vtkp_link>
    void start_receive(const detail::Destination &destination, int from, int tag = 0)
    {
        detail::add_all(pending(), detail::resources_of(destination));
        session().check(vtkp_link_start_receive(handle_as<C>(), destination.handle(), from, tag));
    }

    /* Returns how many started messages have not ended. */
    template <class C = vtkp_link> int64_t progress()
    {
        int64_t unfinished = 0;
        session().check(vtkp_link_progress(handle_as<C>(), &unfinished));
        return unfinished;
    }

    template <class C = vtkp_link> void wait()
    {
        const int status = vtkp_link_wait(handle_as<C>());
        session().check(status, std::exchange(pending(), {}));
    }
};

/* The two ends of a stream need <vtkpress/stream.h>. If an exception destroys either while it is
 * open, the other end gets an error. */

/* The solver's end of a stream. */
class StreamSeries : public MpiSeries
{
  public:
    template <class Comm>
    StreamSeries(Context &context, Comm comm, Comm intercomm)
        : MpiSeries(
              context,
              [&](vtkp_mpi_series **made) {
                  return vtkp_stream_series_create(context.handle(), comm, intercomm, made);
              },
              [](auto *series) {
                  vtkp_stream_series_fail(series, VTKP_ERROR_DATA,
                                          "an exception has ended the series");
              })
    {
    }

    /* Says that this rank has failed. The next write or close tells all ranks of both ends. */
    template <class C = vtkp_mpi_series> void fail(vtkp_status status, const detail::Text &message)
    {
        vtkp_stream_series_fail(handle_as<C>(), status, message.c_str());
    }

    /* Returns a vtkp_stream_fact, or VTKP_NO_ANSWER. */
    template <class C = vtkp_mpi_series> int64_t query(int fact) const
    {
        return vtkp_stream_series_query(handle_as<C>(), fact);
    }
};

/* This rank's part of a step that has come through a stream. */
struct Step {
    Dataset dataset;
    double time;
};

/* The consumer's end of a stream. It also has handle() and close(). */
class Stream : public detail::Closable<vtkp_stream>
{
  public:
    template <class Comm>
    Stream(Context &context, Comm comm, Comm intercomm)
        : Closable(
              detail::session_of(context),
              [&](vtkp_stream **made) {
                  return vtkp_stream_open(context.handle(), comm, intercomm, made);
              },
              [](auto *stream) { return vtkp_stream_close(stream); },
              [](auto *stream) {
                  vtkp_stream_fail(stream, VTKP_ERROR_DATA, "an exception has ended the stream");
              })
    {
    }

    /* Waits for the next step. Returns nothing at the end of the stream. */
    template <class C = vtkp_stream> std::optional<Step> receive()
    {
        vtkp_dataset *made = nullptr;
        double time = 0;
        session().check(vtkp_stream_receive(handle_as<C>(), &made, &time));
        if (!made)
            return std::nullopt;
        return Step{ Dataset::adopt(made), time };
    }

    template <class C = vtkp_stream> void forward(MpiSeries &series)
    {
        /* The last step may still call the progress callback after this has returned. */
        detail::add_all(series.pending(), series.session().needed_later({}));
        session().check(vtkp_stream_forward(handle_as<C>(), series.handle()), series.pending());
    }

    /* Says that this rank has failed. The next receive or close tells all ranks of both ends. */
    template <class C = vtkp_stream> void fail(vtkp_status status, const detail::Text &message)
    {
        vtkp_stream_fail(handle_as<C>(), status, message.c_str());
    }

    /* Returns a vtkp_stream_fact, or VTKP_NO_ANSWER. */
    template <class C = vtkp_stream> int64_t query(int fact) const
    {
        return vtkp_stream_query(handle_as<C>(), fact);
    }
};

} // namespace vtkpress

#endif
