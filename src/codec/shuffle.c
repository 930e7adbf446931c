#include "codec/shuffle.h"

#include <vtkpress/vtkpress.h>

#include "base/cpu.h"

/* Planes often lie a power of two apart, and so share a few cache sets. A batch is split within L1
 * and then copied out, which also gives compilers the constant strides that they vectorise. */
enum { BATCH = 512 };

VTKP_INLINE void shuffle_sized(size_t size, const uint8_t *values, size_t count, uint8_t *planes)
{
    _Alignas(VTKP_CACHE_LINE) uint8_t split[sizeof(double)][BATCH];
    for (size_t first = 0; first < count; first += BATCH) {
        size_t batch = VTKP_MIN(count - first, (size_t)BATCH);
        const uint8_t *from = values + first * size;
        for (size_t i = 0; i < batch; i++) {
#pragma GCC unroll 8
            for (size_t byte = 0; byte < size; byte++)
                split[byte][i] = from[i * size + byte];
        }
        for (size_t byte = 0; byte < size; byte++)
            if (batch == BATCH)
                memcpy(planes + byte * count + first, split[byte], BATCH);
            else
                memcpy(planes + byte * count + first, split[byte], batch);
    }
}

VTKP_INLINE void shuffle(int value_size, const uint8_t *values, size_t count, uint8_t *planes)
{
    if (value_size == 2)
        shuffle_sized(2, values, count, planes);
    else if (value_size == 4)
        shuffle_sized(4, values, count, planes);
    else
        shuffle_sized(8, values, count, planes);
}

#if VTKP_HAVE_X86
VTKP_TARGET_AVX2 static void shuffle_avx2(int value_size, const uint8_t *values, size_t count,
                                          uint8_t *planes)
{
    shuffle(value_size, values, count, planes);
}
#endif

void vtkp_shuffle(int cpu, int value_size, const uint8_t *values, size_t count, uint8_t *planes)
{
#if VTKP_HAVE_X86
    if (cpu != VTKP_CPU_PORTABLE) {
        shuffle_avx2(value_size, values, count, planes);
        return;
    }
#endif
    (void)cpu;
    shuffle(value_size, values, count, planes);
}
