/* Turns a context's failures into exceptions, and keeps what its background writes need. */
#ifndef VTKPRESS_CPP_SESSION_HPP
#define VTKPRESS_CPP_SESSION_HPP

#include <cstdint>
#include <exception>
#include <memory>
#include <utility>

#include <vtkpress/cpp/handles.hpp>
#include <vtkpress/cpp/resources.hpp>

namespace vtkpress
{

namespace detail
{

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

} // namespace detail

} // namespace vtkpress

#endif
