#include "round_trip.h"

#include <stdlib.h>
#include <vtkpress/vtkpress.h>
#include <zlib.h>
#if VTKP_HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#include "base/bits.h"
#include "base/cpu.h"
#include "scratch.h"

static bool zlib_restores(const uint8_t *stream, size_t length, const uint8_t *data, size_t size,
                          uint8_t *copy)
{
    uLongf made = (uLong)size + 1;
    uLong used = (uLong)length;
    return uncompress2(copy, &made, stream, &used) == Z_OK && used == length && made == size &&
           memcmp(copy, data, size) == 0;
}

static bool libdeflate_restores(const uint8_t *stream, size_t length, const uint8_t *data,
                                size_t size, uint8_t *copy)
{
    bool is_whole = true;
#if VTKP_HAVE_LIBDEFLATE
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    memset(copy, 0, size);
    is_whole = libdeflate_zlib_decompress(inflater, stream, length, copy, size, NULL) == 0;
    libdeflate_free_decompressor(inflater);
#else
    (void)stream;
    (void)length;
#endif
    return is_whole && memcmp(copy, data, size) == 0;
}

const char *check_effort(int effort, struct vtkp_value_shape shape, const uint8_t *data,
                         size_t size, size_t *length)
{
    /* One scratch serves all calls, so that anything carried over would make the paths differ. */
    struct vtkp_deflate_scratch *scratch = lasting_scratch();
    uint8_t *stream = malloc(vtkp_deflate_bound(size)), *other = malloc(vtkp_deflate_bound(size));
    if (!scratch || !lasting_search() || !stream || !other)
        abort();

    const char *fault = NULL;
    struct vtkp_deflater deflater = {
        scratch, VTKP_CPU_PORTABLE, 0, effort, lasting_search(), NULL
    };
    *length = vtkp_deflate(&deflater, shape, data, size, stream);
    if (*length > vtkp_deflate_longest(size))
        fault = "the stream is longer than stored blocks";
    else if (!zlib_restores(stream, *length, data, size, other))
        fault = "zlib does not restore the input";
    else if (!libdeflate_restores(stream, *length, data, size, other))
        fault = "libdeflate does not restore the input";
    for (deflater.cpu = VTKP_CPU_AVX2; deflater.cpu <= VTKP_CPU_NEON && !fault; deflater.cpu++)
        if (vtkp_cpu_runs(deflater.cpu) &&
            (vtkp_deflate(&deflater, shape, data, size, other) != *length ||
             memcmp(other, stream, *length) != 0))
            fault = "a vector path differs from the portable one";
    free(stream);
    free(other);
    return fault;
}

const char *check_round_trip(struct vtkp_value_shape shape, const uint8_t *data, size_t size,
                             size_t *length)
{
    size_t least, most;
    const char *fault = check_effort(VTKP_EFFORT_USUAL, shape, data, size, length);
    if (!fault)
        fault = check_effort(VTKP_EFFORT_LEAST, shape, data, size, &least);
    if (!fault)
        fault = check_effort(VTKP_EFFORT_MOST, shape, data, size, &most);
    /* The usual draft's size is known only from a sample when the two are compared. */
    if (!fault && most > *length + *length / 32 + 8)
        fault = "the most effort gives a longer stream than the usual one";
    return fault;
}
