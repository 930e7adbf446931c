/* Arrays from one MPI rank to another. */
#ifndef VTKPRESS_CPP_LINK_HPP
#define VTKPRESS_CPP_LINK_HPP

#include <cstdint>
#include <utility>

#include <vtkpress/cpp/closable.hpp>
#include <vtkpress/cpp/context.hpp>

struct vtkp_link;

namespace vtkpress
{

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

} // namespace vtkpress

#endif
