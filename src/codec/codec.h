/* The table of compressors. */
#ifndef VTKP_CODEC_CODEC_H
#define VTKP_CODEC_CODEC_H

#include "base/buffer.h"
#include "codec/chunk.h"
#include "deflate/deflate.h"
#include "inflate/inflate.h"

struct vtkp_compressor;
struct vtkp_expander;

/* A longer tuple counts as an axis of the box. */
enum { VTKP_MOST_BOX_COMPONENTS = 16 };

/* One box on its way through a codec. */
struct vtkp_box {
    struct vtkp_chunk chunk;
    double array_error;    /* The chunk's max_error is less if narrowing has used some of it. */
    const uint8_t *values; /* They are packed and little-endian. */
    struct vtkp_buffer *scratch, *out;
    const char *refusal; /* It says why the codec has failed with VTKP_ERROR_DATA. */
};

/* A codec that needs the shape of a grid, and keeps the error bound by itself. */
struct vtkp_box_codec {
    bool takes_integers;
    bool takes_tuples; /* Otherwise each component has boxes of its own. */
    int tile;          /* An axis is cut at multiples of this. */
    int64_t least_tuples, most_tuples;
    /* A size is estimated from boxes of up to so many tuples, and from at least so many. */
    int64_t sample_tuples, least_samples;
    int (*compress)(struct vtkp_compressor *compressor, struct vtkp_box *box);
};

struct vtkp_codec_info {
    const char *name;
    const char *vtk_name; /* It is NULL for `none`, and if XML cannot have the codec. */
    const char *package;  /* A build without this codec lacks this package. */
    int usual_level, highest_level;
    int64_t largest_block;
    int most_expansion; /* No sound block grows by a greater factor. */
    bool is_screened;   /* A block that would not pay is stored without being tried. */
    int state_per_byte; /* Its working memory grows by this much with each byte of a block. */

    size_t (*bound)(size_t size);
    /* Returns false if memory runs out. Makes the compressor's state on first use. */
    bool (*compress)(struct vtkp_compressor *compressor, struct vtkp_value_shape shape,
                     const uint8_t *data, size_t size, uint8_t *out, size_t *out_size);
    const struct vtkp_box_codec *boxes; /* A codec has either this or `compress`. */
    void (*free_state)(struct vtkp_compressor *compressor);
    /* Does the work of vtkp_expand(). Makes the expander's state on first use, if it needs one. */
    int (*expand)(struct vtkp_expander *expander, const uint8_t *data, size_t size, uint8_t *out,
                  size_t out_size);
    void (*free_expander)(struct vtkp_expander *expander);
    /* A codec that gains from having `side_by_side` blocks at once has this in place of `expand`.
     */
    int (*expand_blocks)(struct vtkp_expander *expander, const struct vtkp_expansion *blocks,
                         size_t count, size_t *damaged);
    int side_by_side;
};

struct vtkp_method {
    const struct vtkp_codec_info *codec;
    int level, cpu;
    uint32_t min_saving;
    int effort; /* Only `fast` heeds it. */
};

/* One thread keeps these two from block to block. */
struct vtkp_compressor {
    struct vtkp_method method;
    const struct vtkp_allocator *allocator;
    void *state;
    void *scratch; /* It belongs to `fast`, which also judges blocks for the others. */
    int64_t time;  /* `fast` adds what its work should take, in steps of VTKP_TIME_STEP. */
};

struct vtkp_expander {
    const struct vtkp_codec_info *codec;
    const struct vtkp_allocator *allocator;
    void *state;
};

/* The zlib calls count in 32 bits; this leaves a margin for a block that grows. */
#define VTKP_LARGEST_BLOCK 0x7E000000

/* The functions are NULL in a codec that is not built in. */
extern const struct vtkp_codec_info vtkp_codec_none, vtkp_codec_fast, vtkp_codec_zlib,
    vtkp_codec_libdeflate, vtkp_codec_lz4, vtkp_codec_lzma, vtkp_codec_delta, vtkp_codec_zfp;

/* A zlib stream that compresses nothing, for an array in a file whose others are compressed. */
extern const struct vtkp_codec_info vtkp_codec_stored;

int vtkp_check_built_in(const struct vtkp_codec_info *codec, struct vtkp_error *error);

/* Refuses a codec that takes boxes, and gives the reason in the message. */
int vtkp_check_takes_bytes(const struct vtkp_codec_info *codec, const char *reason,
                           struct vtkp_error *error);

/* Resolves the options `codec` and `level`, either of which may be left to its default. */
int vtkp_choose_codec(int number, int given_level, const struct vtkp_codec_info **codec, int *level,
                      struct vtkp_error *error);

/* Gives the most bytes that a block can take, whether it is compressed or stored. */
size_t vtkp_block_bound(const struct vtkp_codec_info *codec, size_t size);

/* Returns false if memory runs out. Keeps the compressor's state while it serves. */
bool vtkp_compress(struct vtkp_compressor *compressor, const struct vtkp_method *method,
                   struct vtkp_value_shape shape, const uint8_t *data, size_t size, uint8_t *out,
                   size_t *out_size);
int vtkp_compress_box(struct vtkp_compressor *compressor, const struct vtkp_method *method,
                      struct vtkp_box *box);
void vtkp_compressor_free(struct vtkp_compressor *compressor);

/* Its scratch is NULL if memory runs out. For any codec but `fast`, its effort is the usual one. */
struct vtkp_deflater vtkp_deflater_of(struct vtkp_compressor *compressor);

/* Returns VTKP_ERROR_DATA unless the block is sound and gives exactly `out_size` bytes. */
int vtkp_expand(struct vtkp_expander *expander, const struct vtkp_codec_info *codec,
                const uint8_t *data, size_t size, uint8_t *out, size_t out_size);

/* Does the same for any number of blocks, whose places must not overlap. With VTKP_ERROR_DATA,
 * `damaged` is the index of the first that is not sound. After a failure, any place may hold
 * anything. */
int vtkp_expand_blocks(struct vtkp_expander *expander, const struct vtkp_codec_info *codec,
                       const struct vtkp_expansion *blocks, size_t count, size_t *damaged);

/* vtkp_expand_blocks() is fastest with a multiple of this many blocks. The codec may be NULL. */
VTKP_INLINE int vtkp_blocks_side_by_side(const struct vtkp_codec_info *codec)
{
    return codec ? VTKP_MAX(codec->side_by_side, 1) : 1;
}

void vtkp_expander_free(struct vtkp_expander *expander);

/* Expands one zlib stream, for a codec that has such streams within its own blocks. */
int vtkp_inflate(struct vtkp_expander *expander, const uint8_t *data, size_t size, uint8_t *out,
                 size_t out_size);

/* All codecs that write zlib streams expand them alike, and have these members in common. */
int vtkp_inflate_blocks(struct vtkp_expander *expander, const struct vtkp_expansion *blocks,
                        size_t count, size_t *damaged);
void vtkp_free_inflater(struct vtkp_expander *expander);
#define VTKP_ZLIB_STREAM                                                                           \
    .vtk_name = VTKP_ZLIB_COMPRESSOR, .largest_block = VTKP_LARGEST_BLOCK,                         \
    .free_expander = vtkp_free_inflater, .expand_blocks = vtkp_inflate_blocks,                     \
    .side_by_side = VTKP_INFLATE_LANES

#define VTKP_ZLIB_COMPRESSOR "vtkZLibDataCompressor"

#endif
