/* The log of a series: each step's script is stored in the file as a record that points to the one
 * before. HDF5 takes the records for unused space. A record is known by its position in the file,
 * and 0 stands for none. */
#ifndef VTKP_HDF5_LOG_H
#define VTKP_HDF5_LOG_H

#include "hdf5/script.h"
#include "io/input.h"
#include "parallel/call.h"

/* It has only words. The script follows it. */
struct vtkp_h5_record {
    int64_t previous, script_size;
    /* The number of steps with this one. It does not grow if this step replaces the one before. */
    int64_t steps;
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

/* Reads the records after `seen` up to `last`, the oldest first, to bring a tree or the history up
 * to date. */
struct vtkp_h5_replay {
    const struct vtkp_input *input;
    struct vtkp_error *error;
    struct vtkp_buffer positions, script;
    /* It is set if `seen` does not lead to `last`, so that the whole log is replayed. */
    bool starts_over;
};

/* End the replay whatever the status. */
int vtkp_begin_replay(struct vtkp_h5_replay *replay, const struct vtkp_input *input, int64_t seen,
                      int64_t last, const struct vtkp_call *call);
void vtkp_end_replay(struct vtkp_h5_replay *replay);

/* Reads the next record, which must exist, into the replay's script. */
int vtkp_replay_next(struct vtkp_h5_replay *replay);

VTKP_INLINE bool vtkp_has_more_records(const struct vtkp_h5_replay *replay)
{
    return replay->positions.size > 0;
}

#endif
