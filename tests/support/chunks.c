#include "chunks.h"

#include <math.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/cpu.h"
#include "patterns.h"

static const struct vtkp_allocator allocator;

static struct chunk_bytes allocate(size_t size)
{
    struct chunk_bytes bytes = { malloc(size), size };
    if (!bytes.data)
        abort();
    return bytes;
}

static uint64_t load_bits(int type, const uint8_t *value)
{
    uint8_t bytes[8] = { 0 };
    memcpy(bytes, value, (size_t)vtkp_type_size(type));
    return vtkp_load64(bytes);
}

static double load_real(int type, const uint8_t *value)
{
    const uint64_t bits = load_bits(type, value);
    return type == VTKP_FLOAT32 ? (double)VTKP_LOAD_AS(float, &(uint32_t){ (uint32_t)bits })
                                : VTKP_LOAD_AS(double, &bits);
}

static uint64_t bits_of(int type, double real)
{
    return type == VTKP_FLOAT32 ? VTKP_LOAD_AS(uint32_t, &(float){ (float)real })
                                : VTKP_LOAD_AS(uint64_t, &real);
}

static void pick_shape(uint64_t *seed, int64_t most_tuples, struct vtkp_chunk *chunk)
{
    const size_t first = random_below(seed, VTKP_CHUNK_AXES);
    for (size_t turn = 0; turn < VTKP_CHUNK_AXES; turn++) {
        const int64_t limits[] = { 1, 4, 20, 50, most_tuples };
        const int64_t limit = limits[random_below(seed, VTKP_COUNT_OF(limits))];
        const size_t axis = (first + turn) % VTKP_CHUNK_AXES;
        chunk->lengths[axis] =
            1 + (int64_t)random_below(seed, (size_t)VTKP_MIN(limit, most_tuples));
        chunk->padded[axis] = chunk->lengths[axis] + (int64_t)(random_below(seed, 9) / 4 % 2);
        most_tuples /= chunk->lengths[axis];
    }
}

/* Parabolas that alternate in sign make a smooth wave without floats. It spans 2^21. */
static int64_t wave(int64_t phase)
{
    const int64_t within = phase % 2048;
    return within * (2048 - within) * (phase / 2048 % 2 * 2 - 1);
}

static uint64_t odd_value(uint64_t *seed, const struct vtkp_chunk *chunk)
{
    const double reals[] = { (double)INFINITY, -(double)INFINITY, -0.0, 1e30, 1e-42, 1e-310, 3.4e38,
                             1.7e308 };
    const size_t pick = random_below(seed, 2 * VTKP_COUNT_OF(reals));
    if (pick < VTKP_COUNT_OF(reals))
        return bits_of(chunk->type, reals[pick]);
    /* With all those bits set, a float is a NaN with a payload. */
    return next_random(seed) | (pick % 2 ? bits_of(chunk->type, (double)INFINITY) : 0);
}

/* Returns the unit of the floats. */
static double fill_with_waves(uint64_t *seed, const struct vtkp_chunk *chunk,
                              struct chunk_bytes values)
{
    const int size = vtkp_type_size(chunk->type), range = chunk->type == VTKP_FLOAT32 ? 160 : 1080;
    const int exponent =
        random_below(seed, 4) ? -20 : (int)random_below(seed, 2 * (size_t)range - 90) - range;
    const int64_t mean = random_below(seed, 3) ? 0 : (int64_t)7 << random_below(seed, 48);
    const size_t noise = (size_t)1 << random_below(seed, 18),
                 rarity = (size_t)1 << random_below(seed, 24);
    const int shift = (int)random_below(seed, 20);
    const bool has_mask = !isnan(chunk->fill) && random_below(seed, 2);
    int64_t speeds[VTKP_CHUNK_AXES];
    for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++)
        speeds[axis] = (int64_t)random_below(seed, 200);
    for (int64_t i = 0; i < (int64_t)values.size / size; i++) {
        const int64_t tuple = i / chunk->components, x = tuple % chunk->lengths[2];
        const int64_t y = tuple / chunk->lengths[2] % chunk->lengths[1],
                      z = tuple / chunk->lengths[2] / chunk->lengths[1];
        const int64_t height = mean +
                               wave(speeds[0] * z + speeds[2] * x + 500 * (i % chunk->components)) *
                                   wave(speeds[1] * y + 700) / (1 << 20) +
                               (int64_t)random_below(seed, noise);
        uint64_t bits = vtkp_is_integer_type(chunk->type)
                            ? (uint64_t)(height >> shift) << shift % 3 * 5
                            : bits_of(chunk->type, ldexp((double)height, exponent));
        if (has_mask && wave(90 * x + 150 * y) > 700000)
            bits = bits_of(chunk->type, chunk->fill);
        if (random_below(seed, rarity) == 0)
            bits = odd_value(seed, chunk);
        vtkp_store_le(values.data + i * size, bits, size);
    }
    return ldexp(1, exponent);
}

struct chunk_bytes make_chunk(uint64_t seed, int64_t most_tuples, struct vtkp_chunk *chunk)
{
    const double fills[] = { (double)NAN, (double)NAN, (double)NAN, 0, 0.5, -999, 1e20 };
    const int components[] = { 1, 1, 1, 2, 3, 11 };
    const size_t types =
        random_below(&seed, 2) ? 2 : VTKP_FLOAT64; /* Floats have more ways to go. */
    *chunk = (struct vtkp_chunk){ .type = VTKP_FLOAT64 - (int)random_below(&seed, types) };
    chunk->components = components[random_below(&seed, VTKP_COUNT_OF(components))];
    chunk->fill = fills[random_below(&seed, VTKP_COUNT_OF(fills))];
    pick_shape(&seed, most_tuples, chunk);
    const struct chunk_bytes values = allocate(vtkp_box_bytes(chunk, chunk->lengths));
    double unit = ldexp(1, (int)random_below(&seed, 2040) - 1060);
    if (random_below(&seed, 4))
        unit = fill_with_waves(&seed, chunk, values);
    else
        fill_pattern((int)(seed % PATTERNS), vtkp_type_size(chunk->type), seed, values.data,
                     values.size);
    /* The bounds run from below the type's precision to above the values' range. */
    const int exponent = (int)random_below(&seed, 64);
    if (!vtkp_is_integer_type(chunk->type) && exponent < 54)
        chunk->max_error = ldexp(unit * (double)(4 + random_below(&seed, 4)),
                                 exponent < 34 ? exponent - 12 : exponent - 36);
    else if (!vtkp_is_integer_type(chunk->type) && exponent < 58)
        chunk->spacing = unit * (exponent - 53);
    return values;
}

struct chunk_bytes encode_chunk(int cpu, const struct vtkp_chunk *chunk, const uint8_t *values)
{
    struct vtkp_compressor compressor = { { &vtkp_codec_delta, .cpu = cpu },
                                          .allocator = &allocator };
    struct chunk_bytes out = allocate(vtkp_delta_bound(vtkp_box_bytes(chunk, chunk->lengths)));
    if (!vtkp_delta_encode(&compressor, chunk, values, out.data, &out.size))
        abort();
    vtkp_compressor_free(&compressor);
    const struct chunk_bytes encoded = allocate(out.size);
    memcpy(encoded.data, out.data, out.size);
    free(out.data);
    return encoded;
}

int decode_chunk(int cpu, struct chunk_bytes encoded, size_t size, struct chunk_bytes *values)
{
    struct vtkp_expander expander = { .allocator = &allocator };
    *values = allocate(size);
    memset(values->data, 0xA5 + cpu, size);
    int status = vtkp_delta_decode(&expander, cpu, encoded.data, encoded.size, values->data, size);
    vtkp_delta_free_decoder(&expander);
    return status;
}

void renew_checksum(struct chunk_bytes encoded)
{
    vtkp_store_le(encoded.data + encoded.size - 4, crc32_z(0, encoded.data, encoded.size - 4), 4);
}

/* The difference is taken with its own rounding error, so that the comparison is exact. */
static bool is_within(double x, double y, double bound)
{
    const double difference = y - x, part = difference - y;
    const double lost = (y - (difference - part)) - (x + part);
    return fabs(difference) < bound ||
           (fabs(difference) == bound && (difference > 0 ? lost <= 0 : lost >= 0));
}

static bool keeps_promise(const struct vtkp_chunk *chunk, const uint8_t *given, const uint8_t *got)
{
    if (load_bits(chunk->type, given) == load_bits(chunk->type, got))
        return true;
    const double x = load_real(chunk->type, given), y = load_real(chunk->type, got);
    const double fill = chunk->type == VTKP_FLOAT32 ? (double)(float)chunk->fill : chunk->fill;
    if (chunk->spacing > 0)
        return x == y && x != fill;
    return !vtkp_is_integer_type(chunk->type) && chunk->max_error > 0 && x != fill && y != fill &&
           is_within(x, y, chunk->max_error);
}

static const char *check_values(const struct vtkp_chunk *chunk, const uint8_t *given,
                                struct chunk_bytes got)
{
    const int64_t size = vtkp_type_size(chunk->type), *padded = chunk->padded;
    for (int64_t at = 0; at < (int64_t)got.size; at += size) {
        const int64_t tuple = at / size / chunk->components, row = tuple / padded[2];
        if (tuple % padded[2] >= chunk->lengths[2] || row % padded[1] >= chunk->lengths[1] ||
            row / padded[1] >= chunk->lengths[0]) {
            if (load_bits(chunk->type, got.data + at) != 0)
                return "the padding is not zero";
            continue;
        }
        if (!keeps_promise(chunk, given, got.data + at))
            return "a value has changed more than it may";
        given += size;
    }
    return NULL;
}

const char *check_chunk(const struct vtkp_chunk *chunk, const uint8_t *values)
{
    const int cpus[] = { VTKP_CPU_PORTABLE, vtkp_cpu_resolve(VTKP_CPU_AUTO) };
    const size_t size = vtkp_box_bytes(chunk, chunk->padded);
    struct chunk_bytes encoded[2], decoded[2];
    const char *fault = NULL;
    for (int i = 0; i < 2; i++) {
        encoded[i] = encode_chunk(cpus[i], chunk, values);
        if (decode_chunk(cpus[i], encoded[i], size, &decoded[i]) != VTKP_OK)
            fault = "the decoder refuses the chunk";
    }
    if (encoded[0].size != encoded[1].size ||
        memcmp(encoded[0].data, encoded[1].data, encoded[0].size) != 0)
        fault = "the instruction sets encode differently";
    if (!fault && memcmp(decoded[0].data, decoded[1].data, size) != 0)
        fault = "the instruction sets decode differently";
    if (encoded[0].size > vtkp_box_bytes(chunk, chunk->lengths) + VTKP_DELTA_LONGEST_HEADER)
        fault = "the chunk has grown by more than its header";
    fault = fault ? fault : check_values(chunk, values, decoded[0]);
    for (int i = 0; i < 2; i++) {
        free(encoded[i].data);
        free(decoded[i].data);
    }
    return fault;
}
