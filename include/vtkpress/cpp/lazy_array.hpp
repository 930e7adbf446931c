/* Asks about one array of an open file, and reads it. */
#ifndef VTKPRESS_CPP_LAZY_ARRAY_HPP
#define VTKPRESS_CPP_LAZY_ARRAY_HPP

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <vtkpress/cpp/bytes.hpp>
#include <vtkpress/cpp/session.hpp>
#include <vtkpress/cpp/views.hpp>

namespace vtkpress
{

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
    file.session->check(value == VTKP_NO_ANSWER ? failure : VTKP_OK, file.source);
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

} // namespace vtkpress

#endif
