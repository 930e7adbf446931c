/* Keeps the callables and containers that C borrows, and carries their exceptions past C. */
#ifndef VTKPRESS_CPP_RESOURCES_HPP
#define VTKPRESS_CPP_RESOURCES_HPP

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <type_traits>
#include <utility>

#include <vtkpress/cpp/error.hpp>

namespace vtkpress
{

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

} // namespace detail

} // namespace vtkpress

#endif
