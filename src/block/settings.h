/* A call's options, resolved for the arrays of one file. */
#ifndef VTKP_BLOCK_SETTINGS_H
#define VTKP_BLOCK_SETTINGS_H

#include "codec/base64.h"
#include "codec/codec.h"
#include "parallel/call.h"

struct vtkp_settings;
struct vtkp_entry;

enum vtkp_form { VTKP_AS_BYTES, VTKP_AS_BASE64, VTKP_AS_DIGITS };

/* What the pipeline has to know of the file format that holds the blocks. The functions are NULL if
 * it stores them bare. */
struct vtkp_container {
    bool is_reversed; /* The arrays are stored last to first. */
    bool shuffles;    /* The bytes of the values are split into planes before compression. */
    int size_width;   /* Each size in an array's header takes this many bytes. */
    /* Returns the number of bytes that are stored with an array besides its blocks. */
    int64_t (*overhead)(const struct vtkp_settings *settings, const struct vtkp_entry *entry);
    /* Returns the bytes that share one run of base64 with the blocks, and come before them. */
    struct vtkp_carry (*prefix)(const struct vtkp_settings *settings,
                                const struct vtkp_entry *entry);
    /* Refuses an array of this size that the format cannot describe. */
    int (*check_size)(const struct vtkp_settings *settings, int64_t size, struct vtkp_error *error);
};

struct vtkp_settings {
    struct vtkp_container container;
    enum vtkp_form form;
    struct vtkp_method method; /* It decides the file's compressor; an array may get another. */
    struct vtkp_method strong; /* sink-speed may choose it besides `fast`, if it has a codec. */
    int64_t sink_cost;         /* In picoseconds per byte; 0 leaves all arrays to `method`. */
    bool may_go_plain; /* The codec may be dropped if sink-speed finds that it does not pay. */
    int model_threads;
    int64_t block_size, store;
};

/* Leaves the container and the form for the file format to set. */
int vtkp_resolve_settings(const struct vtkp_call *call, struct vtkp_settings *settings);

/* Turns an option in MB/s into picoseconds per byte. 0 stays 0. */
int64_t vtkp_cost_of_speed(const struct vtkp_options *options, int key);

/* Whether the user has chosen neither a codec nor a level. */
VTKP_INLINE bool vtkp_leaves_codec_open(const struct vtkp_options *chosen)
{
    return vtkp_option(chosen, VTKP_OPT_CODEC) == VTKP_CODEC_AUTO &&
           vtkp_option(chosen, VTKP_OPT_LEVEL) < 0;
}

VTKP_INLINE bool vtkp_is_compressed(const struct vtkp_settings *settings)
{
    return settings->method.codec != &vtkp_codec_none;
}

#endif
