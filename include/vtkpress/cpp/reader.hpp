/* Opens files, and finds their arrays and parts. */
#ifndef VTKPRESS_CPP_READER_HPP
#define VTKPRESS_CPP_READER_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <vtkpress/cpp/context.hpp>
#include <vtkpress/cpp/lazy_array.hpp>

namespace vtkpress
{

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
        file_->session->check(status, file_->source);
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

} // namespace vtkpress

#endif
