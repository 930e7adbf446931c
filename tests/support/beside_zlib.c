#define ZLIB_CONST
#include "beside_zlib.h"

#include <stdlib.h>
#include <vtkpress/vtkpress.h>
#include <zlib.h>

#include "base/cpu.h"
#include "inflate/lane.h"

enum { HEADER = 2, CHECKSUM = 4, RAW_DEFLATE = -MAX_WBITS };

/* The bytes are not zero, so that nothing can rely on that. */
static void *dirty_memory(size_t size)
{
    void *memory = malloc(size + (size == 0));
    if (!memory)
        abort();
    return memset(memory, 0xA5, size);
}

struct outcome {
    bool has_ended;
    size_t read, written;
};

static struct outcome run_zlib(struct claim claim, uint8_t *out, int window_bits)
{
    z_stream stream = { .next_in = claim.data,
                        .avail_in = (uInt)claim.size,
                        .next_out = out,
                        .avail_out = (uInt)claim.out_size };
    if (inflateInit2(&stream, window_bits) != Z_OK)
        abort();
    const bool has_ended = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    const struct outcome outcome = { has_ended, stream.total_in, stream.total_out };
    inflateEnd(&stream);
    return outcome;
}

static bool zlib_expands(struct claim claim, uint8_t *out)
{
    const struct outcome outcome = run_zlib(claim, out, MAX_WBITS);
    return outcome.has_ended && outcome.written == claim.out_size;
}

bool zlib_accepts(struct claim claim)
{
    uint8_t *out = dirty_memory(claim.out_size);
    const bool accepts = zlib_expands(claim, out);
    free(out);
    return accepts;
}

static const char *compare_on(int cpu, const struct claim *claims, size_t count,
                              uint8_t *const *expected, size_t sound)
{
    struct vtkp_expansion streams[MOST_JUDGED_STREAMS] = { { 0 } };
    for (size_t i = 0; i < count; i++)
        streams[i] = (struct vtkp_expansion){
            memcpy(dirty_memory(claims[i].size), claims[i].data, claims[i].size), claims[i].size,
            dirty_memory(claims[i].out_size), claims[i].out_size
        };
    void *scratch = dirty_memory(vtkp_inflate_scratch_size());
    const size_t damaged = vtkp_inflate_streams(scratch, cpu, streams, count);
    const char *fault = damaged < sound   ? "it refuses a stream that zlib accepts"
                        : damaged > sound ? "it accepts a stream that zlib refuses"
                                          : NULL;
    for (size_t i = 0; i < count; i++) {
        if (!fault && i < sound && memcmp(streams[i].out, expected[i], claims[i].out_size) != 0)
            fault = "it gives other bytes than zlib";
        free((void *)streams[i].data);
        free(streams[i].out);
    }
    free(scratch);
    return fault;
}

const char *compare_with_zlib(const struct claim *claims, size_t count)
{
    uint8_t *expected[MOST_JUDGED_STREAMS] = { 0 };
    size_t sound = 0;
    while (sound < count &&
           zlib_expands(claims[sound], expected[sound] = dirty_memory(claims[sound].out_size)))
        sound++;
    const char *fault = NULL;
    for (int cpu = VTKP_CPU_PORTABLE; cpu <= VTKP_CPU_NEON && !fault; cpu++)
        if (vtkp_cpu_runs(cpu))
            fault = compare_on(cpu, claims, count, expected, sound);
    for (size_t i = 0; i < count; i++)
        free(expected[i]);
    return fault;
}

static struct claim put_checksum(uint8_t *data, size_t at, const uint8_t *out, size_t out_size)
{
    vtkp_store_le(data + at, __builtin_bswap32((uint32_t)adler32(1, out, (uInt)out_size)),
                  CHECKSUM);
    return (struct claim){ data, at + CHECKSUM, out_size };
}

struct claim mend_for_zlib(uint8_t *data, size_t size)
{
    static uint8_t out[MOST_JUDGED_OUTPUT];
    const size_t header = VTKP_MIN(size, HEADER);
    const struct outcome outcome =
        run_zlib((struct claim){ data + header, size - header, sizeof out }, out, RAW_DEFLATE);
    return put_checksum(data, outcome.has_ended ? header + outcome.read : size, out,
                        outcome.written);
}

/* With several lanes, each decodes the same stream, so all end in the same state. */
struct claim mend_for_inflater(uint8_t *data, size_t size, size_t lanes)
{
    static uint8_t out[VTKP_INFLATE_LANES][MOST_JUDGED_OUTPUT];
    static struct vtkp_inflate_lane scratch[VTKP_INFLATE_LANES];
    struct vtkp_expansion streams[VTKP_INFLATE_LANES] = { { 0 } };
    memset(data + size, 0, CHECKSUM);
    for (size_t i = 0; i < lanes; i++)
        streams[i] = (struct vtkp_expansion){ data, size + CHECKSUM, out[i], MOST_JUDGED_OUTPUT };
    vtkp_inflate_streams(scratch, vtkp_cpu_resolve(VTKP_CPU_AUTO), streams, lanes);
    const size_t end = (size_t)(scratch->position / 8);
    return put_checksum(
        data, scratch->is_last_block && end >= CHECKSUM ? VTKP_MIN(end - CHECKSUM, size) : size,
        scratch->stream.out, (size_t)(scratch->out - scratch->stream.out));
}
