/* Copies with non-temporal stores. */
#ifndef VTKP_BASE_STREAM_H
#define VTKP_BASE_STREAM_H

#include "base/cpu.h"

#if VTKP_HAVE_X86
#include <emmintrin.h>
#endif

/* This is memcpy() past the caches, for bytes that another core will read. It saves fetching the
 * lines that are overwritten. Call vtkp_end_streaming() before handing the bytes over. */
VTKP_INLINE void vtkp_stream_copy(uint8_t *to, const uint8_t *from, size_t size)
{
    size_t at = 0;
#if VTKP_HAVE_X86
    at = VTKP_MIN((0 - (uintptr_t)to) % sizeof(__m128i), size);
    memcpy(to, from, at);
#pragma GCC unroll 4
    for (; at + sizeof(__m128i) <= size; at += sizeof(__m128i))
        _mm_stream_si128((void *)(to + at), _mm_loadu_si128((const void *)(from + at)));
#endif
    memcpy(to + at, from + at, size - at);
}

VTKP_INLINE void vtkp_end_streaming(void)
{
#if VTKP_HAVE_X86
    _mm_sfence();
#endif
}

#endif
