/* What both ends of a stream count. */
#ifndef VTKP_MPI_STREAM_COUNTS_H
#define VTKP_MPI_STREAM_COUNTS_H

#include "mpi/stream/channel.h"

struct vtkp_stream_counts {
    int64_t steps, dropped, waits, bytes;
    bool has_ended;
};

VTKP_INLINE int64_t vtkp_tell_count(const struct vtkp_stream_counts *counts, int fact)
{
    const int64_t facts[] = { counts->steps, counts->dropped, counts->waits, counts->bytes,
                              counts->has_ended };
    return fact >= VTKP_STREAM_STEPS && fact <= VTKP_STREAM_HAS_ENDED
               ? facts[fact - VTKP_STREAM_STEPS]
               : VTKP_NO_ANSWER;
}

VTKP_INLINE struct vtkp_control vtkp_control_with_counts(const struct vtkp_channel *channel,
                                                         const struct vtkp_stream_counts *counts)
{
    struct vtkp_control control = channel->blank;
    control.steps = counts->steps;
    control.dropped = counts->dropped;
    control.waits = counts->waits;
    return control;
}

#endif
