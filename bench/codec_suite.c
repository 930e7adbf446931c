/* One core and the plan's blocks: speed, size, and how fast zlib inflates the result. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>
#if VTKP_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

#include "samples.h"

enum { MOST_ENCODERS = 12, RUNS = 9, INFLATE_RUNS = 3 };

struct encoder {
    const char *name;
    size_t (*encode)(struct encoder *encoder, const uint8_t *data, size_t size, uint8_t *out,
                     size_t room);
    vtkp_context *context;

    /* For the array at hand. Block i lies at out + i * room. */
    const struct sample *sample;
    int64_t block_size, blocks;
    size_t room, *sizes;
    uint8_t *out, *inflated;
};

enum measure { SPEED, SIZE, INFLATE, MEASURES };

struct figures {
    const char *name;
    double of[MEASURES][MOST_ENCODERS];
    double raw_share; /* of zlib 6's output */
};

/* zlib and libdeflate go through the same call as `fast`, which adds nothing to their work. */
static size_t encode_with_vtkpress(struct encoder *encoder, const uint8_t *data, size_t size,
                                   uint8_t *out, size_t room)
{
    int64_t length;
    check(encoder->context,
          vtkp_compress_block(encoder->context, encoder->sample->type, encoder->sample->components,
                              data, (int64_t)size, out, (int64_t)room, &length));
    return (size_t)length;
}

static size_t copy(struct encoder *encoder, const uint8_t *data, size_t size, uint8_t *out,
                   size_t room)
{
    (void)encoder;
    (void)room;
    memcpy(out, data, size);
    return size;
}

#if VTKP_HAVE_ISAL
static size_t encode_with_isal(struct encoder *encoder, const uint8_t *data, size_t size,
                               uint8_t *out, size_t room)
{
    static struct isal_zstream stream;
    static _Alignas(64) uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
    isal_deflate_stateless_init(&stream);
    stream.level = 1;
    stream.level_buf = level_buffer;
    stream.level_buf_size = sizeof level_buffer;
    stream.gzip_flag = IGZIP_ZLIB;
    stream.end_of_stream = 1;
    stream.next_in = (uint8_t *)data;
    stream.avail_in = (uint32_t)size;
    stream.next_out = out;
    stream.avail_out = (uint32_t)room;
    if (isal_deflate_stateless(&stream) != COMP_OK)
        die("%s failed", encoder->name);
    return stream.total_out;
}
#endif

/* zlib 6 comes first, as sizes are relative to it. What does not run here is left out. */
static int list_encoders(struct encoder *encoders)
{
    static const char *const choices[][2] = {
        { "zlib-6", "level=6" },
        { "zlib-1", "level=1" },
        { "libdeflate-6", "codec=libdeflate level=6" },
        { "libdeflate-1", "codec=libdeflate level=1" },
        { "fast-portable", "cpu=portable" },
        { "fast-avx2", "cpu=avx2" },
        { "fast-avx512", "cpu=avx512" },
        { "fast-neon", "cpu=neon" },
    };
    int count = 0;
    for (size_t i = 0; i < VTKP_COUNT_OF(choices); i++) {
        vtkp_context *context = new_context("%s", "");
        if (vtkp_set_options(context, choices[i][1]) == VTKP_OK)
            encoders[count++] =
                (struct encoder){ choices[i][0], encode_with_vtkpress, .context = context };
        else
            vtkp_context_destroy(context);
    }
#if VTKP_HAVE_ISAL
    encoders[count++] = (struct encoder){ "isal-1", encode_with_isal, .context = NULL };
#else
    (void)fputs("ISA-L is left out: install libisal-dev and build again\n", stderr);
#endif
    encoders[count++] = (struct encoder){ "memcpy", copy, .context = NULL };
    return count;
}

static size_t size_of_block(const struct encoder *encoder, int64_t block)
{
    return (size_t)VTKP_MIN(encoder->block_size,
                            encoder->sample->size - block * encoder->block_size);
}

static void encode_blocks(void *state)
{
    struct encoder *encoder = state;
    for (int64_t i = 0; i < encoder->blocks; i++)
        encoder->sizes[i] = encoder->encode(
            encoder, encoder->sample->bytes + i * encoder->block_size, size_of_block(encoder, i),
            encoder->out + (size_t)i * encoder->room, encoder->room);
}

static void inflate_blocks(void *state)
{
    struct encoder *encoder = state;
    for (int64_t i = 0; i < encoder->blocks; i++) {
        uLongf size = size_of_block(encoder, i);
        uint8_t *to = encoder->inflated + i * encoder->block_size;
        const uint8_t *from = encoder->out + (size_t)i * encoder->room;
        if (encoder->encode == copy)
            memcpy(to, from, size);
        else if (uncompress(to, &size, from, encoder->sizes[i]) != Z_OK ||
                 size != size_of_block(encoder, i))
            die("%s: zlib rejects block %d from %s", encoder->sample->name, (int)i, encoder->name);
    }
}

static void verify(void *state)
{
    struct encoder *encoder = state;
    if (memcmp(encoder->inflated, encoder->sample->bytes, (size_t)encoder->sample->size) != 0)
        die("%s: wrong values from %s", encoder->sample->name, encoder->name);
    memset(encoder->inflated, 0x55, (size_t)encoder->sample->size);
}

static struct figures measure(struct encoder *encoders, int count, const struct sample *sample)
{
    struct contender encoding[MOST_ENCODERS], inflating[MOST_ENCODERS];
    uint8_t *inflated = allocate((size_t)sample->size);
    for (int i = 0; i < count; i++) {
        struct encoder *encoder = &encoders[i];
        check(encoders[0].context, vtkp_plan_blocks(encoders[0].context, sample->type, sample->size,
                                                    &encoder->block_size, &encoder->blocks));
        encoder->sample = sample;
        encoder->room = (size_t)(encoder->block_size + encoder->block_size / 8 + 16384) / 64 * 64;
        encoder->out = allocate(encoder->room * (size_t)encoder->blocks);
        encoder->sizes = allocate(sizeof(size_t) * (size_t)encoder->blocks);
        encoder->inflated = inflated;
        encoding[i] = (struct contender){ encode_blocks, NULL, encoder, 0 };
        inflating[i] = (struct contender){ inflate_blocks, verify, encoder, 0 };
    }
    bool is_large = sample->size > 16 << 20; /* zlib takes seconds there */
    race(encoding, count, is_large ? RUNS / 2 + 1 : RUNS);
    race(inflating, count, INFLATE_RUNS);

    struct figures figures = { .name = sample->name };
    for (int i = 0; i < count; i++) {
        double size = 0;
        for (int64_t block = 0; block < encoders[i].blocks; block++)
            size += (double)encoders[i].sizes[block];
        if (i == 0)
            figures.raw_share = size / (double)sample->size;
        figures.of[SPEED][i] = (double)sample->size / encoding[i].seconds / 1e6;
        figures.of[SIZE][i] = size / (double)sample->size / figures.raw_share;
        figures.of[INFLATE][i] = (double)sample->size / inflating[i].seconds / 1e6;
        free(encoders[i].out);
        free(encoders[i].sizes);
    }
    free(inflated);
    return figures;
}

static struct figures geometric_mean(const struct figures *rows, int count)
{
    struct figures mean = { .name = "geometric mean" };
    for (int measure = 0; measure < MEASURES; measure++)
        for (int i = 0; i < MOST_ENCODERS; i++) {
            double sum = 0;
            for (int row = 0; row < count; row++)
                sum += log(rows[row].of[measure][i]);
            mean.of[measure][i] = exp(sum / count);
        }
    for (int row = 0; row < count; row++)
        mean.raw_share += log(rows[row].raw_share) / count;
    mean.raw_share = exp(mean.raw_share);
    return mean;
}

struct table {
    const char *name, *title;
    enum measure measure;
    const char *relative_to; /* an encoder, or NULL */
    int decimals;
};

static void print_table(struct table table, const struct encoder *encoders, int count,
                        const struct figures *rows, int row_count)
{
    char line[512];
    int base = -1, length = snprintf(line, sizeof line, "array");
    for (int i = 0; i < count; i++) {
        length += snprintf(line + length, sizeof line - (size_t)length, ",%s", encoders[i].name);
        if (table.relative_to && strcmp(table.relative_to, encoders[i].name) == 0)
            base = i;
    }
    if (table.relative_to && base < 0)
        return;
    begin_table(table.name, table.title, line);
    for (int row = 0; row < row_count; row++) {
        const double *figures = rows[row].of[table.measure];
        length = 0;
        for (int i = 0; i < count; i++)
            length += snprintf(line + length, sizeof line - (size_t)length, ",%.*f", table.decimals,
                               figures[i] / (base < 0 ? 1 : figures[base]));
        print_row("%s%s", rows[row].name, line);
    }
}

void run_codec_suite(void)
{
    static const struct table tables[] = {
        { "speed", "compression, MB/s", SPEED, NULL, 0 },
        { "against-isal", "compression speed against ISA-L 1", SPEED, "isal-1", 2 },
        { "against-libdeflate", "compression speed against libdeflate 1", SPEED, "libdeflate-1",
          2 },
        { "size", "size against zlib 6 (so memcpy shows zlib 6's ratio)", SIZE, NULL, 3 },
        { "inflate", "zlib's speed on each output, against that on zlib 6's", INFLATE, "zlib-6",
          2 },
    };
    struct encoder encoders[MOST_ENCODERS];
    struct sample *samples;
    int count = list_encoders(encoders), arrays = load_samples(&samples);
    struct figures *rows = allocate(sizeof *rows * (size_t)(arrays + 2));
    for (int i = 0; i < arrays; i++)
        rows[i] = measure(encoders, count, &samples[i]);
    rows[arrays] = geometric_mean(rows, arrays);
    struct sample cube = random_sample((int64_t)options.size * options.size * options.size);
    rows[arrays + 1] = measure(encoders, count, &cube);
    rows[arrays + 1].name = "random Float32 cube";

    for (size_t i = 0; i < VTKP_COUNT_OF(tables); i++)
        print_table(tables[i], encoders, count, rows, arrays + 2);
    for (int i = 0; i < count; i++)
        vtkp_context_destroy(encoders[i].context);
    free(cube.bytes);
    free(rows);
    free_samples(samples, arrays);
}
