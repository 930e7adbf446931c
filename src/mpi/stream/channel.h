/* The messages between a solver rank and the one consumer rank that it sends to.
 *
 *   consumer:  READY  READY ...                          LAST
 *   solver:    STEP DATA... OUTCOME  STEP DATA... ...    LAST
 *
 * The consumer says READY each time that it starts to wait for a step, but the solver does not need
 * that to send one. The data is the step's description and then its arrays. A step that fails
 * before it is sent has only its OUTCOME.
 *
 * Either side may send LAST at any time. It then discards all that arrives up to the LAST of the
 * other, so that every send completes and nothing is left in the intercommunicator. */
#ifndef VTKP_MPI_STREAM_CHANNEL_H
#define VTKP_MPI_STREAM_CHANNEL_H

#include <vtkpress/stream.h>

#include "mpi/group.h"

enum vtkp_tag { VTKP_TAG_LAST, VTKP_TAG_READY, VTKP_TAG_STEP, VTKP_TAG_DATA, VTKP_TAG_OUTCOME };

/* Data is cut into messages of this size. They are large enough to hide the cost of a handshake,
 * and arrive often enough that a polling rank does not fall asleep. Uncompressed blocks have this
 * size too, so that each can be sent as one message. */
enum { VTKP_DATA_SIZE = 512 << 10 };

/* Any message but DATA. The text of its error travels only up to the NUL. */
struct vtkp_control {
    int64_t protocol;
    int64_t host; /* It is a digest of the name of the sender's node. */
    int64_t steps, dropped, waits;
    int64_t description_size;
    double time;
    struct vtkp_error error;
};

struct vtkp_channel {
    MPI_Comm intercomm;
    bool is_open;
    int solvers, consumers;
    int first_peer, peers;     /* A solver rank has one peer, and a consumer rank any number. */
    struct vtkp_control blank; /* Each control message starts as a copy, and READY is just this. */
    bool has_heard_last;       /* It is set once all peers have sent LAST. */
    struct vtkp_control last;
};

/* It is collective over `comm`. Close the channel whatever the status, to tell the other side. */
int vtkp_open_channel(struct vtkp_channel *channel, vtkp_context *context, MPI_Comm comm,
                      MPI_Comm intercomm, enum vtkp_stream_side side);

/* Sends LAST and waits for that of the peers. Does nothing unless the channel is open. */
int vtkp_close_channel(struct vtkp_channel *channel, const struct vtkp_control *last,
                       struct vtkp_error *error);

/* Closes the channel of an end that could not be opened, and returns `status`. */
int vtkp_abandon_channel(struct vtkp_channel *channel, vtkp_context *context, int status);

/* In all that follows, `peer` counts from 0. What a request is given must stay until it ends. */

int vtkp_send_control(const struct vtkp_channel *channel, int peer, enum vtkp_tag tag,
                      const struct vtkp_control *control, MPI_Request *request,
                      struct vtkp_error *error);

/* Sends READY. The caller needs no request, since closing the channel waits for the message. */
int vtkp_say_ready(const struct vtkp_channel *channel, int peer, struct vtkp_error *error);

/* Sets `tag` to that of the peer's next message, or to -1 if there is none yet. */
int vtkp_peek(const struct vtkp_channel *channel, int peer, int *tag, struct vtkp_error *error);

/* Waits for the peer's next message, and sets `tag` to its tag. */
int vtkp_await_message(const struct vtkp_channel *channel, int peer, int *tag,
                       struct vtkp_error *error);

/* Receives the control message that one of those two has found. */
int vtkp_receive_control(const struct vtkp_channel *channel, int peer, struct vtkp_control *control,
                         struct vtkp_error *error);

VTKP_INLINE int64_t vtkp_messages_in(size_t size)
{
    return vtkp_divide_up((int64_t)size, VTKP_DATA_SIZE);
}

/* The requests of messages that are being sent. The list must not move or fail to grow once one has
 * started, so its capacity is reserved first. */
struct vtkp_requests {
    struct vtkp_buffer list;
    int64_t ended; /* So many of the first have ended. */
};

/* Empties the list, and reserves capacity for `count` requests. */
int vtkp_reserve_requests(struct vtkp_requests *requests, int64_t count, struct vtkp_error *error);

/* Starts the messages of `size` bytes, which are none for 0. */
int vtkp_send_data(const struct vtkp_channel *channel, const void *bytes, size_t size,
                   struct vtkp_requests *requests, struct vtkp_error *error);

/* Sends one message, which may be empty, and waits until its bytes are no longer needed. */
int vtkp_send_data_now(const struct vtkp_channel *channel, const void *bytes, size_t size,
                       struct vtkp_error *error);

/* Counts those that have ended, without waiting. */
int vtkp_test_requests(struct vtkp_requests *requests, struct vtkp_error *error);

VTKP_INLINE bool vtkp_have_ended(const struct vtkp_requests *requests)
{
    return (size_t)requests->ended == requests->list.size / sizeof(MPI_Request);
}

int vtkp_await_requests(struct vtkp_requests *requests, struct vtkp_error *error);

/* Returns the place of one more request. */
MPI_Request *vtkp_next_request(struct vtkp_requests *requests);

/* This many receives from one peer are open at a time. If all were open, MPI would advance them
 * side by side and none would complete for a long time, so both sides would take the link for idle
 * and sleep. */
enum { VTKP_RECEIVE_WINDOW = 4 };

/* The data that is expected from one peer. Its list needs an allocator, and freeing. */
struct vtkp_inflow {
    struct vtkp_buffer places; /* It has one for each message. */
    int64_t started, ended;
    MPI_Request window[VTKP_RECEIVE_WINDOW];
};

/* Adds the messages that are to fill the buffer up to its size. */
int vtkp_expect_data(struct vtkp_inflow *inflow, const struct vtkp_buffer *buffer,
                     struct vtkp_error *error);

/* Receives all that is expected from all peers, each of which has an inflow, and empties those. */
int vtkp_receive_data(const struct vtkp_channel *channel, struct vtkp_inflow *inflows,
                      struct vtkp_error *error);

#endif
