/* The scripts of a series' steps, as records in its file that each point to the one before. HDF5
 * takes them for unused space. A record is known by its position, and 0 stands for none. */
#ifndef VTKP_HDF5_LOG_H
#define VTKP_HDF5_LOG_H

#include "hdf5/script.h"
#include "io/input.h"
#include "parallel/call.h"

/* It has only words. The script follows it. */
struct vtkp_h5_record {
    int64_t previous, script_size;
    int64_t steps; /* The series has so many with it, which is no more if it replaces one. */
    double time;
    uint64_t checksum;
};

enum { VTKP_H5_RECORD_SIZE = sizeof(struct vtkp_h5_record) };

void vtkp_encode_record(struct vtkp_h5_record record, const struct vtkp_buffer *script,
                        uint8_t bytes[VTKP_H5_RECORD_SIZE]);

/* Reads the record and its script, and checks both. */
int vtkp_read_record(const struct vtkp_input *input, int64_t position,
                     struct vtkp_h5_record *record, struct vtkp_buffer *script,
                     struct vtkp_error *error);

/* Goes through the records that something has yet to see, the oldest first. */
struct vtkp_h5_replay {
    const struct vtkp_input *input;
    struct vtkp_error *error;
    struct vtkp_buffer positions, script;
    bool
        starts_over; /* What it has seen is not among those before the last, so it gets them all. */
};

/* End the replay whatever the status. */
int vtkp_begin_replay(struct vtkp_h5_replay *replay, const struct vtkp_input *input, int64_t seen,
                      int64_t last, const struct vtkp_call *call);
void vtkp_end_replay(struct vtkp_h5_replay *replay);

/* Reads the next into the replay's script. There must be one. */
int vtkp_replay_next(struct vtkp_h5_replay *replay);

VTKP_INLINE bool vtkp_has_more_records(const struct vtkp_h5_replay *replay)
{
    return replay->positions.size > 0;
}

#endif
