/* The inner loops, compiled once per instruction set. Every set gives the same results. */
#ifndef VTKP_DEFLATE_KERNELS_H
#define VTKP_DEFLATE_KERNELS_H

#include "base/cpu.h"
#include "deflate/bit_writer.h"
#include "deflate/strategy.h"

enum {
    /* The widest vector, in 32-bit lanes. Places come in groups of this many, and arrays of hits
     * and matches have as many to spare, so that no kernel needs a tail loop. */
    VTKP_GROUP = 16,
    /* The most places in one call; what the stages pass on then stays in L1. */
    VTKP_BATCH = 512,
    /* 16 KiB of table leaves half of a small L1 cache to the data; more gains under 0.1%. */
    VTKP_HASH_BITS = 12,
    VTKP_HASH_ENTRIES = 1 << VTKP_HASH_BITS,
    /* A hit is measured with one 32-byte comparison, which starts one float64 before it. */
    VTKP_REACH_BACK = 8,
    VTKP_REACH_AHEAD = 24,
    /* A length has to fit the 16 bits of a shape. The next batch takes up a longer match. */
    VTKP_LONGEST_EXTENSION = 60 * 1024,
    /* From a group's start, the furthest that any stage reads without checking. */
    VTKP_GROUP_READS = VTKP_GROUP * 8 + VTKP_REACH_AHEAD,
    /* The bytes that one word of bits advances the search for runs. */
    VTKP_RUN_STRIDE = 56,
    /* The bytes of one call in that search; with the overlap, 25 times 128. */
    VTKP_RUN_BATCH = 57 * VTKP_RUN_STRIDE,
    /* Literals are copied in pieces of this many bytes, so that short runs need no branch. */
    VTKP_COPY_PIECE = 64,
    /* The output of a stored block is prefetched this far ahead. Its buffer has more to spare. */
    VTKP_STORED_PREFETCH = 1024,
    /* The furthest past its limit that `emit` stores before it notices. */
    VTKP_EMIT_OVERRUN = 8 * 1024,
};

struct vtkp_probe {
    struct vtkp_strategy strategy;
    const uint8_t *data; /* the block */
    uint32_t size;
    uint32_t (*tables)[VTKP_HASH_ENTRIES]; /* one per key */
};

/* Runs are sought from `begin`, which leaves 8 bytes to read before the near ones, to `stop`. */
struct vtkp_run_scan {
    const uint8_t *data;
    uint32_t begin, stop;
    uint32_t distance, least_run;
};

/* Parallel arrays. A shape is a match's length above its 16-bit distance. */
struct vtkp_matches {
    uint32_t *starts;
    uint32_t *shapes;
    uint32_t count;
    uint32_t only_distance; /* that of all matches, or 0 if they may differ */
};

struct vtkp_parse {
    const uint8_t *data;
    uint32_t end;     /* long matches stop here */
    uint32_t covered; /* no new match may start before here */
    uint32_t longest; /* raised to at least the length of each match above 32 bytes */
};

struct vtkp_histogram {
    uint32_t litlen[VTKP_LITLEN_SYMBOLS + 2]; /* whole groups; the last two stay 0 */
    uint32_t distance[VTKP_DISTANCE_SYMBOLS + 2];
    uint32_t flat_rows; /* a bit for each row of literals that is to get codes of one length */
};

/* A codeword for each symbol, or 0 if it has no code. */
struct vtkp_codes {
    uint16_t litlen[VTKP_LITLEN_SYMBOLS];
    uint16_t distance[VTKP_DISTANCE_SYMBOLS];
};

/* A segment after vtkp_gather_literals. */
struct vtkp_tokens {
    struct vtkp_matches matches;
    const uint8_t *literals;
    uint32_t literal_count;
    const uint8_t
        *upcoming; /* as many bytes as literals, worth fetching into the cache meanwhile */
};

struct vtkp_kernels {
    uint32_t (*adler32)(uint32_t adler, const uint8_t *data, size_t size);
    uint32_t (*copy_with_adler32)(uint32_t adler, uint8_t *to, const uint8_t *from, size_t size);

    /* Written once, under stages/, where each is described. */
    size_t (*find_edges)(const struct vtkp_run_scan *scan, uint32_t position, size_t expected,
                         uint16_t *edges);
    bool (*pair_edges)(const struct vtkp_run_scan *scan, uint32_t first, const uint16_t *edges,
                       size_t runs, uint32_t *starts, uint32_t *shapes);
    void (*remember)(const struct vtkp_probe *probe, uint32_t position, uint32_t groups,
                     uint32_t stride);
    uint32_t (*find_hits)(const struct vtkp_probe *probe, uint32_t position, uint32_t places,
                          uint32_t *hits);
    uint32_t (*parse)(struct vtkp_parse *parse, uint32_t position, const uint32_t *hits,
                      uint32_t count, uint32_t *starts, uint32_t *shapes);
    void (*copy)(uint8_t *to, const uint8_t *from, size_t size);
    uint8_t *(*gather_literals)(const uint8_t *data, uint32_t position,
                                const struct vtkp_matches *matches, uint8_t *literals);
    void (*count_matches)(const uint32_t *shapes, uint32_t count, struct vtkp_histogram *histogram);
    uint32_t (*entropy)(const uint32_t *counts, uint32_t symbols);

    /* Writes the body of a block, using up the matches. Returns false, with the writer wherever it
     * got to, if the body passes `limit`. */
    bool (*emit)(const struct vtkp_codes *codes, struct vtkp_tokens tokens, const uint8_t *limit,
                 struct vtkp_bit_writer *writer);
};

extern const struct vtkp_kernels vtkp_kernels_portable;
#if VTKP_HAVE_X86
extern const struct vtkp_kernels vtkp_kernels_avx2;
extern const struct vtkp_kernels vtkp_kernels_avx512;
#endif
#if VTKP_HAVE_NEON
extern const struct vtkp_kernels vtkp_kernels_neon;
#endif

/* Adds `size` bytes to a checksum, given their sum and their sum weighted by size, ..., 2, 1. */
VTKP_INLINE uint32_t vtkp_adler32_advance(uint32_t adler, uint64_t size, uint64_t sum,
                                          uint64_t weighted_sum)
{
    uint64_t low = adler & 0xFFFF;
    uint64_t high = (adler >> 16) + size * low + weighted_sum;
    return (uint32_t)((high % VTKP_ADLER_MODULUS) << 16 | (low + sum) % VTKP_ADLER_MODULUS);
}

#endif
