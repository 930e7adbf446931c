/* One open array as a file stores it, and how a range of its values gets into memory. */
#ifndef VTKP_READ_STORED_H
#define VTKP_READ_STORED_H

#include "array/type.h"
#include "io/direct.h"
#include "parallel/call.h"

#define VTKP_DAMAGED(call, ...) VTKP_FAIL((call)->error, VTKP_ERROR_DATA, __VA_ARGS__)

/* The end is excluded. */
struct vtkp_interval {
    int64_t begin, end;
};

struct vtkp_stored {
    int type;             /* It may also be VTKP_STRING or VTKP_BIT. */
    int64_t size, values; /* These count the expanded data. */
    int64_t length;       /* This counts its bytes in the file. */
    /* It is 0 unless the header states more bytes than the file has for it. */
    int64_t stated_size;

    /* The input is the file, or else `held`, which has values that were parsed or derived. */
    struct vtkp_input input;
    struct vtkp_buffer held;
    bool has_own_descriptor, is_base64, needs_swap;
    int64_t start, skip; /* The data begins `skip` decoded bytes after this position. */

    const struct vtkp_codec_info *codec; /* It is NULL if the data is not compressed. */
    int64_t blocks, block_size;
    int64_t *block_starts; /* It has one more entry than there are blocks, in decoded bytes. */

    /* A back end whose data is not one run of the input replaces vtkp_load_range(), and keeps what
     * it needs for that in `held`. */
    int (*load)(const struct vtkp_call *call, const struct vtkp_stored *stored,
                struct vtkp_interval range, uint8_t *target, const uint8_t **values);

    /* The queue sets these. A borrowed copy leaves the input and the memory to its original. */
    bool is_borrowed;
    int64_t read_ahead_end;
    struct vtkp_direct direct;
};

/* Strings and bits are stored as bytes. */
VTKP_INLINE int vtkp_unit_type(int type)
{
    return vtkp_is_type(type) ? type : VTKP_UINT8;
}

/* Tells whether the input is `held`, as it is for values that were parsed or derived. */
VTKP_INLINE bool vtkp_is_held(const struct vtkp_stored *stored)
{
    return stored->held.bytes && stored->input.memory == stored->held.bytes;
}

/* Gives a `load` its target, or else scratch memory. Returns NULL if memory runs out. */
VTKP_INLINE uint8_t *vtkp_output_buffer(const struct vtkp_call *call, struct vtkp_interval range,
                                        uint8_t *target)
{
    return target ? target
                  : vtkp_buffer_reuse(&call->workspace->workers->gathered,
                                      (size_t)(range.end - range.begin));
}

/* Starts an array in the input, which is opened again at `path` if it is closed. */
int vtkp_begin_stored(const struct vtkp_call *call, const struct vtkp_input *input,
                      const char *path, struct vtkp_stored *stored);
void vtkp_close_stored(const struct vtkp_call *call, struct vtkp_stored *stored);

/* Replaces the array by the values in `buffer`, which it takes over. */
int vtkp_replace_stored(const struct vtkp_call *call, struct vtkp_stored *stored, int type,
                        struct vtkp_buffer *buffer);

/* Fails unless the array has at least that many values. */
int vtkp_need_values(const struct vtkp_call *call, const struct vtkp_stored *stored, int64_t count);

/* Points `bytes` at a part of the data, with base64 decoded but blocks not expanded. */
int vtkp_fetch_stored(const struct vtkp_call *call, const struct vtkp_stored *stored, int64_t at,
                      size_t size, struct vtkp_buffer *scratch, const uint8_t **bytes);

/* Has the system start to read the data of a range of expanded bytes. */
void vtkp_read_range_ahead(const struct vtkp_stored *stored, struct vtkp_interval range);

/* Points `values` at a range of expanded bytes, in the host's byte order. `target` is their place
 * in the destination, or NULL. They are put there if that saves a copy, or else in the first worker
 * or slot of the workspace. */
int vtkp_load_range(const struct vtkp_call *call, const struct vtkp_stored *stored,
                    struct vtkp_interval range, uint8_t *target, const uint8_t **values);

#endif
