/* Time series, of one process or of all ranks. */
#ifndef VTKPRESS_CPP_SERIES_HPP
#define VTKPRESS_CPP_SERIES_HPP

#include <utility>

#include <vtkpress/cpp/closable.hpp>
#include <vtkpress/cpp/context.hpp>

namespace vtkpress
{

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

} // namespace vtkpress

#endif
