/* Streams: a solver's ranks hand their steps to consumer ranks through an intercommunicator, and go
 * on. Link vtkpress::mpi; see docs/streams.md.
 *
 * Each side gives `comm`, which has its own ranks, and the `intercomm` that joins those to the
 * other side. Both are borrowed until this side is closed, and until then nothing else may send or
 * receive through `intercomm`. Each series pairs with one stream, and either may be opened first.
 *
 * Unless it says otherwise, a call is collective over `comm`, in the way of mpi.h. An error of the
 * other side keeps its status, and its message starts with "solver" or "consumer". */
#ifndef VTKPRESS_STREAM_H
#define VTKPRESS_STREAM_H

#include <vtkpress/mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

enum vtkp_stream_side { VTKP_STREAM_SOLVER = 0, VTKP_STREAM_CONSUMER = 1 };

/* Makes both communicators from `world`, whose ranks all call this, each with its side. They may be
 * one program or several. The caller frees both with MPI_Comm_free(). */
VTKP_API int vtkp_stream_split(vtkp_context *context, MPI_Comm world, int side, MPI_Comm *comm,
                               MPI_Comm *intercomm);

/* For vtkp_stream_series_query() and vtkp_stream_query(). */
enum vtkp_stream_fact {
    VTKP_STREAM_STEPS = 3001,    /* the steps that were sent, or received */
    VTKP_STREAM_DROPPED = 3002,  /* the steps lost to a full queue, or to consumers that had left */
    VTKP_STREAM_WAITS = 3003,    /* the steps that have waited for room in the queue */
    VTKP_STREAM_BYTES = 3004,    /* of the steps that this rank has sent or received */
    VTKP_STREAM_HAS_ENDED = 3005 /* 1 once this side knows that the other is closed, else 0 */
};

/* ---- The solver ------------------------------------------------------------------------------ */

/* Opens a series for vtkp_mpi_series_write() and vtkp_mpi_series_close(), without waiting for the
 * consumers. The options stream-queue, stream-full and stream-compress apply to it. Whatever option
 * `mode` says, the values may change once a write returns.
 *
 * A step that fails is reported on both sides, and the series can go on. Once the consumers have
 * failed, every call gives their error. Once they have closed without an error, steps are
 * dropped. Closing waits until the consumers close. */
VTKP_API int vtkp_stream_series_create(vtkp_context *context, MPI_Comm comm, MPI_Comm intercomm,
                                       vtkp_mpi_series **series);

/* Not collective. Reports that this rank has failed, unless `status` is VTKP_OK. The next write or
 * close then ends the stream, and gives the error to all ranks of both sides; the consumers get it
 * after the steps that were sent. A NULL message means that of the series' context. It does nothing
 * to another kind of series. Returns `status`. */
VTKP_API int vtkp_stream_series_fail(vtkp_mpi_series *series, int status, const char *message);

/* Not collective. Gives a fact as of the latest write, or VTKP_NO_ANSWER. */
VTKP_API int64_t vtkp_stream_series_query(const vtkp_mpi_series *series, int fact);

/* ---- A consumer ------------------------------------------------------------------------------ */

typedef struct vtkp_stream vtkp_stream;

/* Opens the consumers' side, without waiting for the solver. */
VTKP_API int vtkp_stream_open(vtkp_context *context, MPI_Comm comm, MPI_Comm intercomm,
                              vtkp_stream **stream);

/* Waits for the next step, and gives this rank's part of it, or NULL at the end of the stream.
 * `time` may be NULL. The caller destroys the dataset, which owns its values and may outlive the
 * stream. Destroying it before the next call lets the stream use its memory again.
 *
 * If the solver could not send a step, this returns that error, and the next call gives the next
 * step. Any other error ends the stream. */
VTKP_API int vtkp_stream_receive(vtkp_stream *stream, vtkp_dataset **dataset, double *time);

/* Writes all further steps to a series of the same ranks, which stays open. If the series fails, it
 * stops and reports that as vtkp_stream_fail() would. It passes over steps that the solver could
 * not send, and at the end returns the first such error. */
VTKP_API int vtkp_stream_forward(vtkp_stream *stream, vtkp_mpi_series *series);

/* Not collective. Reports that this rank has failed, unless `status` is VTKP_OK. The next receive
 * or close then ends the stream, and gives the error to all ranks of both sides. A NULL message
 * means that of the stream's context. Returns `status`. */
VTKP_API int vtkp_stream_fail(vtkp_stream *stream, int status, const char *message);

/* Not collective. Gives a fact as of the latest step or the end, or VTKP_NO_ANSWER. */
VTKP_API int64_t vtkp_stream_query(const vtkp_stream *stream, int fact);

/* Frees the stream, and returns the error that has ended it, if any. Before the end of the stream,
 * it waits for the solver's next write or close. Accepts NULL from all ranks. */
VTKP_API int vtkp_stream_close(vtkp_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
