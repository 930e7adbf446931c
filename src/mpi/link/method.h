/* Decides whether a message is compressed, and prepares it for the queue. */
#ifndef VTKP_MPI_LINK_METHOD_H
#define VTKP_MPI_LINK_METHOD_H

#include "block/chunks.h"
#include "mpi/link/envelope.h"

/* It points into itself, so it must stay where it is. */
struct vtkp_message {
    struct vtkp_contents contents;
    struct vtkp_entry entry;
    struct vtkp_chunked chunked;
};

/* Tells whether the options rule compression out for every array. `is_local` says that the peer is
 * on this node. */
bool vtkp_always_goes_plain(const struct vtkp_options *options, bool is_local);

/* Prepares a message, and fills in its envelope except for the tag. `array` is needed beside its
 * view because the view may have merged axes that the codec predicts along. */
int vtkp_prepare_message(const struct vtkp_call *call, const vtkp_array *array,
                         const struct vtkp_view *view, bool is_local, struct vtkp_message *message,
                         struct vtkp_envelope *envelope);

#endif
