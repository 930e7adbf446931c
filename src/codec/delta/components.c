#include "codec/delta/components.h"

#include "base/cpu.h"

#if VTKP_HAVE_X86
#include <immintrin.h>

enum { VECTOR = sizeof(__m128i) };

/* Each of `loads` gives the items that lie within it. Returns how many it has done. */
VTKP_TARGET_AVX2 VTKP_INLINE int64_t pick_by_loads(int64_t size, int64_t loads, const uint8_t *from,
                                                   int64_t stride, int64_t count, uint8_t *to)
{
    const int64_t lanes = VECTOR / size, per_load = vtkp_divide_up(lanes, loads);
    int8_t orders[VECTOR / 2][VECTOR];
    memset(orders, -1, sizeof orders);
    for (int64_t at = 0; at < VECTOR; at++)
        orders[at / size / per_load][at] =
            (int8_t)(at / size % per_load * stride * size + at % size);
    __m128i shuffles[VECTOR / 2];
    memcpy(shuffles, orders, sizeof shuffles);
    int64_t i = 0;
    /* A load reaches up to half a vector of items further. */
    for (; i + lanes + lanes / 2 <= count; i += lanes, from += VECTOR * stride) {
        __m128i items = _mm_setzero_si128();
        vtkp_prefetch_ahead(from);
        vtkp_prefetch_ahead(to + i * size);
#pragma GCC unroll 8
        for (int64_t load = 0; load < loads; load++)
            items |= _mm_shuffle_epi8(
                _mm_loadu_si128((const void *)(from + load * per_load * stride * size)),
                shuffles[load]);
        _mm_storeu_si128((void *)(to + i * size), items);
    }
    return i;
}

/* Wider tuples put only one item into a load, and gain nothing. */
VTKP_TARGET_AVX2 static int64_t pick_avx2(int size, const uint8_t *from, int64_t stride,
                                          int64_t count, uint8_t *to)
{
    if (size == 2 && stride <= 3)
        return pick_by_loads(2, 3, from, stride, count, to);
    if (size == 2 && stride <= 7)
        return pick_by_loads(2, 4, from, stride, count, to);
    return size == 4 && stride <= 3 ? pick_by_loads(4, 2, from, stride, count, to) : 0;
}
#endif

VTKP_INLINE void copy_sized(size_t size, const uint8_t *from, int64_t from_stride, uint8_t *to,
                            int64_t to_stride, int64_t count)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

VTKP_INLINE void copy(int size, const uint8_t *from, int64_t from_step, uint8_t *to,
                      int64_t to_step, int64_t count)
{
    if (size == 1)
        copy_sized(1, from, from_step, to, to_step, count);
    else if (size == 2)
        copy_sized(2, from, 2 * from_step, to, 2 * to_step, count);
    else if (size == 4)
        copy_sized(4, from, 4 * from_step, to, 4 * to_step, count);
    else
        copy_sized(8, from, 8 * from_step, to, 8 * to_step, count);
}

void vtkp_pick_items(int cpu, int size, const uint8_t *from, int64_t stride, int64_t count,
                     uint8_t *to)
{
    int64_t done = 0;
#if VTKP_HAVE_X86
    if (cpu != VTKP_CPU_PORTABLE && stride > 1)
        done = pick_avx2(size, from, stride, count, to);
#endif
    (void)cpu;
    copy(size, from + done * stride * size, stride, to + done * size, 1, count - done);
}

const uint8_t *vtkp_extract_values(int cpu, const struct vtkp_chunk *chunk,
                                   const uint8_t *component, int64_t first, int64_t count,
                                   uint8_t *buffer)
{
    const int size = vtkp_type_size(chunk->type);
    component += first * chunk->components * size;
    if (vtkp_is_one_component(chunk))
        return component;
    vtkp_pick_items(cpu, size, component, chunk->components, count, buffer);
    if (VTKP_BIG_ENDIAN)
        vtkp_swap_bytes(buffer, buffer, (size_t)(count * size), (size_t)size);
    return buffer;
}

void vtkp_insert_values(const struct vtkp_chunk *chunk, uint8_t *component, int64_t first,
                        int64_t count, const uint8_t *values)
{
    const int size = vtkp_type_size(chunk->type);
    const int64_t tuple = chunk->components * size;
    component += first * tuple;
    if (vtkp_is_one_component(chunk))
        memcpy(component, values, (size_t)(count * size));
    else if (!VTKP_BIG_ENDIAN)
        copy(size, values, 1, component, chunk->components, count);
    for (int64_t i = 0; VTKP_BIG_ENDIAN && i < count; i++)
        vtkp_swap_bytes(component + i * tuple, values + i * size, (size_t)size, (size_t)size);
}

void vtkp_prefetch_share(const struct vtkp_chunk *chunk, const uint8_t *tuples, int64_t first,
                         int64_t share)
{
    const int64_t size = vtkp_type_size(chunk->type), bytes = VTKP_VALUE_BATCH * size;
    if (first + VTKP_VALUE_BATCH >= vtkp_box_tuples(chunk->lengths))
        return;
    for (int64_t at = 0; at < bytes; at += VTKP_CACHE_LINE)
        __builtin_prefetch(tuples + first * chunk->components * size + share * bytes + at, 0, 2);
}

void vtkp_pad_tuples(const struct vtkp_chunk *chunk, uint8_t *tuples)
{
    const int64_t *lengths = chunk->lengths, *padded = chunk->padded;
    const int64_t tuple = chunk->components * vtkp_type_size(chunk->type), row = lengths[2] * tuple;
    uint8_t *end = tuples + vtkp_box_bytes(chunk, padded);
    /* Rows only move up, so the last goes first. */
    for (int64_t z = lengths[0]; z-- > 0;)
        for (int64_t y = lengths[1]; y-- > 0;) {
            uint8_t *from = tuples + (z * lengths[1] + y) * row;
            uint8_t *to = tuples + (z * padded[1] + y) * padded[2] * tuple;
            if (to != from)
                memmove(to, from, (size_t)row);
            if (to + row < end)
                memset(to + row, 0, (size_t)(end - to - row));
            end = to;
        }
}
