/* Contexts: options, writing, converting and reports. */
#ifndef VTKPRESS_CPP_CONTEXT_HPP
#define VTKPRESS_CPP_CONTEXT_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <vtkpress/cpp/bytes.hpp>
#include <vtkpress/cpp/dataset.hpp>

namespace vtkpress
{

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

} // namespace vtkpress

#endif
