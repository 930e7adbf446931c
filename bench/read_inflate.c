#include "read_inflate.h"

#include <stdlib.h>
#include <zlib.h>
#if VTKP_HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#include "base/cpu.h"
#include "block/plan.h"
#include "codec/shuffle.h"

enum { RUNS = 9 };

#if VTKP_HAVE_LIBDEFLATE
struct inflating_peer *new_inflating_peer(void)
{
    void *peer = libdeflate_alloc_decompressor();
    if (!peer)
        die("out of memory");
    return peer;
}

void free_inflating_peer(struct inflating_peer *peer)
{
    libdeflate_free_decompressor((void *)peer);
}

void inflate_with_peer(struct inflating_peer *peer, struct vtkp_expansion stream)
{
    if (libdeflate_zlib_decompress((void *)peer, stream.data, stream.size, stream.out,
                                   stream.out_size, NULL) != LIBDEFLATE_SUCCESS)
        die("libdeflate failed");
}
#else
struct inflating_peer *new_inflating_peer(void)
{
    return NULL;
}

void free_inflating_peer(struct inflating_peer *peer VTKP_UNUSED)
{
}

void inflate_with_peer(struct inflating_peer *peer VTKP_UNUSED, struct vtkp_expansion stream)
{
    uLongf size = (uLongf)stream.out_size;
    if (uncompress(stream.out, &size, stream.data, (uLong)stream.size) != Z_OK)
        die("zlib failed");
}
#endif

/* Who made the streams. A block size of 0 stands for our usual one. */
static const struct writer {
    const char *table, *title;
    const struct vtkp_codec_info *codec;
    int level;
    int64_t block_size;
    bool shuffles;
} writers[] = {
    { "inflate-fast", "inflating what fast wrote", &vtkp_codec_fast, 0, 0, false },
    { "inflate-vtk", "inflating zlib 5 in blocks of 32 KiB (as VTK writes)", &vtkp_codec_zlib, 5,
      32 << 10, false },
    { "inflate-shuffled", "inflating shuffled chunks of zlib 4 (as h5py writes)", &vtkp_codec_zlib,
      4, 0, true },
};

struct streams {
    struct vtkp_expansion *list;
    size_t count, size;
    uint8_t *compressed, *expected, *out;
};

static const struct vtkp_allocator heap;

static struct streams compress_sample(const struct sample *sample, const struct writer *writer)
{
    const int unit = vtkp_type_size(sample->type), cpu = vtkp_cpu_resolve(VTKP_CPU_AUTO);
    const struct vtkp_blocks blocks = vtkp_cut_blocks(sample->size, unit, writer->block_size);
    const size_t count = (size_t)blocks.count, size = (size_t)sample->size;
    const struct streams streams = { allocate(count * sizeof *streams.list),
                                     count,
                                     size,
                                     allocate(count *
                                              vtkp_block_bound(writer->codec, (size_t)blocks.size)),
                                     memcpy(allocate(size), sample->bytes, size),
                                     allocate(size) };
    const struct vtkp_method method = { writer->codec, writer->level, cpu, 0, VTKP_EFFORT_USUAL };
    struct vtkp_compressor compressor = { .allocator = &heap };
    uint8_t *next = streams.compressed;
    for (size_t i = 0; i < count; i++) {
        const size_t at = i * (size_t)blocks.size,
                     length = VTKP_MIN((size_t)blocks.size, size - at);
        if (writer->shuffles && unit > 1)
            vtkp_shuffle(cpu, unit, sample->bytes + at, length / (size_t)unit,
                         streams.expected + at);
        streams.list[i] = (struct vtkp_expansion){ next, 0, streams.out + at, length };
        if (!vtkp_compress(&compressor, &method,
                           (struct vtkp_value_shape){ unit, sample->components, .planes = 1 },
                           streams.expected + at, length, next, &streams.list[i].size))
            die("out of memory");
        next += streams.list[i].size;
    }
    vtkp_compressor_free(&compressor);
    return streams;
}

struct inflating {
    const struct streams *streams;
    size_t per_call;
    struct vtkp_expander expander;
    struct inflating_peer *peer;
};

static void run_peer(void *state)
{
    const struct inflating *run = state;
    for (size_t i = 0; i < run->streams->count; i++)
        inflate_with_peer(run->peer, run->streams->list[i]);
}

static void run_ours(void *state)
{
    struct inflating *run = state;
    for (size_t i = 0, damaged; i < run->streams->count; i += run->per_call)
        if (vtkp_expand_blocks(&run->expander, &vtkp_codec_zlib, run->streams->list + i,
                               VTKP_MIN(run->per_call, run->streams->count - i),
                               &damaged) != VTKP_OK)
            die("the inflater failed");
}

static void check_and_clear(void *state)
{
    const struct streams *streams = ((const struct inflating *)state)->streams;
    if (memcmp(streams->out, streams->expected, streams->size) != 0)
        die("a stream gave wrong bytes");
    memset(streams->out, 0xA5, streams->size);
}

/* These are speeds against the peer's. */
struct gains {
    double side_by_side, alone;
};

/* A call gets no more blocks than there are lanes, which is the least that the reader gives it. */
static struct gains print_sample(const struct sample *sample, const struct writer *writer)
{
    const struct streams streams = compress_sample(sample, writer);
    struct inflating peer = { &streams, .peer = new_inflating_peer() },
                     several = { &streams, VTKP_INFLATE_LANES, .expander.allocator = &heap },
                     one = { &streams, 1, .expander.allocator = &heap };
    struct contender runs[] = { { run_peer, check_and_clear, &peer, 0 },
                                { run_ours, check_and_clear, &several, 0 },
                                { run_ours, check_and_clear, &one, 0 } };
    race(runs, VTKP_COUNT_OF(runs), RUNS);
    const struct gains gains = { runs[0].seconds / runs[1].seconds,
                                 runs[0].seconds / runs[2].seconds };
    const double megabytes = 1e-6 * (double)sample->size;
    print_row("%s,%.0f,%.0f,%.2f,%.2f", sample->name, megabytes / runs[0].seconds,
              megabytes / runs[1].seconds, gains.side_by_side, gains.alone);
    free_inflating_peer(peer.peer);
    vtkp_expander_free(&several.expander);
    vtkp_expander_free(&one.expander);
    free(streams.list);
    free(streams.compressed);
    free(streams.expected);
    free(streams.out);
    return gains;
}

void compare_inflaters(const struct sample *cube)
{
    struct sample *samples;
    const int count = load_samples(&samples);
    for (const struct writer *writer = writers; writer < writers + VTKP_COUNT_OF(writers);
         writer++) {
        begin_table(writer->table, writer->title,
                    "array," INFLATING_PEER " MB/s,vtkpress MB/s,against " INFLATING_PEER
                    ",one block a call");
        struct gains least = print_sample(cube, writer);
        struct mean side_by_side = { 0 }, alone = { 0 };
        for (int i = 0; i < count; i++) {
            const struct gains gains = print_sample(&samples[i], writer);
            least.side_by_side = VTKP_MIN(least.side_by_side, gains.side_by_side);
            least.alone = VTKP_MIN(least.alone, gains.alone);
            if (suits_relative_bound(&samples[i])) {
                add_to_mean(&side_by_side, gains.side_by_side);
                add_to_mean(&alone, gains.alone);
            }
        }
        print_row("geometric mean of %d float arrays,,,%.2f,%.2f", alone.count,
                  mean_of(side_by_side), mean_of(alone));
        print_row("least,,,%.2f,%.2f", least.side_by_side, least.alone);
    }
    free_samples(samples, count);
}
