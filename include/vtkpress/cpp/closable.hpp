/* Closes an object of C, by a call or by the destructor, without losing a failure. */
#ifndef VTKPRESS_CPP_CLOSABLE_HPP
#define VTKPRESS_CPP_CLOSABLE_HPP

#include <exception>
#include <memory>
#include <utility>

#include <vtkpress/cpp/elements.hpp>
#include <vtkpress/cpp/session.hpp>

struct vtkp_mpi_series;

namespace vtkpress
{

namespace detail
{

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

    /* Gives the handle a type that depends on a template's parameter; see vtkpress.hpp. */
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

} // namespace vtkpress

#endif
