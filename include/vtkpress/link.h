/* Arrays from one MPI rank to another, compressed where that pays. Link vtkpress::mpi; see
 * docs/messages.md.
 *
 * Messages match as in MPI, by rank and tag and in the order of the calls, but only with those of
 * the same link. With MPI_PROC_NULL as the rank, a call does nothing. There are no wildcards.
 *
 * A call that fails still sends or receives its message, so that the other rank does not wait for
 * ever. The exceptions are a wrong rank or tag, and vtkp_link_start_receive() without memory.
 *
 * Threads: each call needs the link's context to itself. MPI is called only on the calling thread.
 * Errors: DATA, on the receiver, for a message of another type or size, or one that its sender
 * could not send; IO, for a failure of MPI; and on the sender those of vtkp_write(). */
#ifndef VTKPRESS_LINK_H
#define VTKPRESS_LINK_H

#include <mpi.h>
#include <vtkpress/vtkpress.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A link joins the ranks of a communicator, and uses its context for options and error messages. */
typedef struct vtkp_link vtkp_link;

/* Collective. The link duplicates `comm`, so the caller may free that. */
VTKP_API int vtkp_link_create(vtkp_context *context, MPI_Comm comm, vtkp_link **link);

/* Collective. Waits for the started messages, and frees the link whatever the status. It fails if
 * MPI has been finalized. Accepts NULL. */
VTKP_API int vtkp_link_close(vtkp_link *link);

/* If the message is compressed, the context's error bound applies to floats; otherwise it is exact.
 * As with MPI_Send(), the call may wait for the receiver. */
VTKP_API int vtkp_link_send(vtkp_link *link, const vtkp_array *array, int to, int tag);

/* The destination may have any layout, but must have the type and the number of values that were
 * sent. If it does not, it is left untouched. After any other failure its contents are undefined.
 */
VTKP_API int vtkp_link_receive(vtkp_link *link, const vtkp_array *destination, int from, int tag);

/* Does both at once, as MPI_Sendrecv() does. The two views must not overlap. */
VTKP_API int vtkp_link_exchange(vtkp_link *link, const vtkp_array *array, int to,
                                const vtkp_array *destination, int from, int tag);

/* These do not wait for the other rank, and borrow the view's memory until vtkp_link_wait(). A
 * send compresses the whole array before it returns. */
VTKP_API int vtkp_link_start_send(vtkp_link *link, const vtkp_array *array, int to, int tag);
VTKP_API int vtkp_link_start_receive(vtkp_link *link, const vtkp_array *destination, int from,
                                     int tag);

/* Expands the blocks that have arrived, and tells how many started messages have not ended. */
VTKP_API int vtkp_link_progress(vtkp_link *link, int64_t *unfinished);

/* Waits for all started messages. Returns the first failure that no call has returned yet. */
VTKP_API int vtkp_link_wait(vtkp_link *link);

#ifdef __cplusplus
}
#endif

#endif
