/* The inner loops, compiled for each size of word and each instruction set. All sets give the same
 * results. Words are in the host's byte order, and their arithmetic wraps around. */
#ifndef VTKP_CODEC_DELTA_KERNELS_H
#define VTKP_CODEC_DELTA_KERNELS_H

#include "codec/delta/format.h"

enum {
    /* The choice of a predictor looks at runs of this many words, which fill whole vectors. */
    VTKP_SPAN = 16,
    VTKP_ORDERS = VTKP_HIGHEST_ORDER + 1,
};

/* Interpolation predicts a word from the second and the first known one before it, and the first
 * and the second after it. These say which of the four it uses. */
enum vtkp_stencil {
    VTKP_ONE_BEFORE,
    VTKP_TWO_BEFORE,
    VTKP_ONE_EACH,
    VTKP_TWO_BEFORE_ONE_AFTER,
    VTKP_ONE_BEFORE_TWO_AFTER,
    VTKP_TWO_EACH,
};

/* A run of words to interpolate. */
struct vtkp_refinement {
    const void *before; /* These are the known words that come first before them. */
    int64_t lag;        /* The known words on one line are this many words apart. */
    enum vtkp_stencil stencil;
    void *words, *residuals;
    int64_t count;
    int shift;
    /* Along a row, `words` has pairs: a copy of the known word, and then the new one. */
    bool is_along_row;
};

/* A value is its word plus `origin`, times `step`, plus `offset`. The reals are exact in its type.
 */
struct vtkp_lattice {
    int64_t origin;
    double step, offset;
};

struct vtkp_word_range {
    int64_t low, high;
};

/* Values are packed and in the host's byte order, but need not be aligned. */
struct vtkp_word_kernels {
    int size;

    /* Exact values, for words of 4 bytes, or of 8 if the type has as many. The first returns all
     * bits that any of their magnitudes has. */
    uint64_t (*join_bits)(int type, const uint8_t *values, int64_t count);
    void (*from_bits)(int type, int shift, const uint8_t *values, int64_t count, void *words);
    void (*to_bits)(int type, int shift, const void *words, int64_t count, uint8_t *values);

    /* Rounds floats down to a lattice, and widens the range to their words. One that has no place
     * there becomes a hole, which is the least word. Only words of 2 bytes have an origin, of less
     * than 2^30 either way. They saturate, and so their holes may be at either end. */
    void (*quantise)(int type, const struct vtkp_lattice *lattice, double fill,
                     const uint8_t *values, int64_t count, void *words,
                     struct vtkp_word_range *range);
    /* Gives the holes words that are cheap to predict, and returns the range of all. Words of 2
     * bytes lack it. */
    struct vtkp_word_range (*fill_holes)(void *words, const int64_t lengths[VTKP_CHUNK_AXES]);
    /* Rounds `shift` bits off words of 4 bytes, and takes the origin from them. Only words of 2
     * bytes have it. */
    void (*coarsen)(const void *fine, int64_t count, int shift, int64_t origin, void *words);
    void (*round_in_place)(void *words, int64_t count, int shift);
    void (*restore)(int type, const struct vtkp_lattice *lattice, const void *words, int64_t count,
                    uint8_t *values);

    /* Differences of order 1 or 2 between words that are `lag` apart, and their inverse. */
    void (*subtract)(const void *words, int64_t count, int64_t lag, int order, void *out);
    void (*add)(void *words, int64_t count, int64_t lag, int order);
    /* The same within rows, for any order. The first gives zigzagged residuals, and the second
     * takes them. */
    void (*subtract_in_rows)(const void *words, int64_t rows, int64_t length, int order,
                             int64_t base, void *residuals);
    void (*add_in_rows)(void *words, int64_t rows, int64_t length, int order, int64_t base);

    /* Interpolation. The encoder's words become what the decoder will get. */
    void (*take_even)(const void *words, int64_t count, void *out);
    void (*encode_run)(const struct vtkp_refinement *run);
    void (*decode_run)(const struct vtkp_refinement *run);

    /* Both add the costs of one span, after `shift` bits are rounded off: for each combination of
     * orders up to `highest`, or for linear and cubic interpolation from words at the distances
     * `near` and `far`. Costs count bits. */
    void (*price_differences)(const void *span, const int64_t lags[VTKP_CHUNK_AXES],
                              const int highest[VTKP_CHUNK_AXES], int shift,
                              int64_t costs[VTKP_ORDERS][VTKP_ORDERS][VTKP_ORDERS]);
    void (*price_interpolation)(const void *span, int64_t near, int64_t far, int shift,
                                int64_t costs[2]);

    /* Splits residuals into heads of `bits` bits and a list of overflows, which may start at the
     * residuals. Returns the list's length, and adds the bits that occur in it to `joined`. */
    int64_t (*split)(const void *residuals, int64_t count, int bits, uint8_t *heads,
                     void *overflows, uint64_t *joined);
    void (*join)(const uint8_t *heads, const void *overflows, int64_t count, int bits,
                 void *residuals);
    /* Plane k has byte k of every word, and starts at `count` times k. */
    void (*to_planes)(const void *words, int64_t count, int planes, uint8_t *out);
    void (*from_planes)(const uint8_t *bytes, int64_t count, int planes, void *words);
};

/* `size` is 2, 4 or 8. */
const struct vtkp_word_kernels *vtkp_word_kernels(int cpu, int size);

#endif
