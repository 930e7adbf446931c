/* The two ends of a stream. They need <vtkpress/stream.h>. If an exception destroys either while it
 * is open, the other end gets an error. */
#ifndef VTKPRESS_CPP_STREAM_HPP
#define VTKPRESS_CPP_STREAM_HPP

#include <cstdint>
#include <optional>

#include <vtkpress/cpp/closable.hpp>
#include <vtkpress/cpp/series.hpp>

struct vtkp_stream;

namespace vtkpress
{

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
