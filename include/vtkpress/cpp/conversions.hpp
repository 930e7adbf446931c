/* Converts numbers and texts on their way to C and back. */
#ifndef VTKPRESS_CPP_CONVERSIONS_HPP
#define VTKPRESS_CPP_CONVERSIONS_HPP

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <vtkpress/cpp/error.hpp>

namespace vtkpress
{

/* Arguments convert to these types by themselves, so a program never names them. */
namespace detail
{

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

namespace detail
{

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

} // namespace detail

} // namespace vtkpress

#endif
