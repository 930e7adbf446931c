/* Compiler hints, little-endian access, bit scans and small arithmetic. */
#ifndef VTKP_BASE_BITS_H
#define VTKP_BASE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define VTKP_INLINE static inline __attribute__((always_inline))
#define VTKP_RARELY(condition) __builtin_expect(!!(condition), 0)
#define VTKP_UNUSED __attribute__((unused))
#if defined(__MINGW32__) && !defined(__clang__) /* where plain `printf` means Microsoft's */
#define VTKP_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define VTKP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif
#define VTKP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define VTKP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define VTKP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define VTKP_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

enum { VTKP_CACHE_LINE = 64 };

/* Asks for the line that a pass will reach in about the time that memory takes. The processor's own
 * prefetching stops at each page. The address need not exist. */
VTKP_INLINE void vtkp_prefetch_ahead(const void *at)
{
    enum { DISTANCE = 2048 };
    __builtin_prefetch(
        (const void *)((uintptr_t)at + DISTANCE)); /* NOLINT(performance-no-int-to-ptr) */
}

VTKP_INLINE uint64_t vtkp_load64(const void *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return VTKP_BIG_ENDIAN ? __builtin_bswap64(word) : word;
}

VTKP_INLINE void vtkp_store64(void *to, uint64_t word)
{
    word = VTKP_BIG_ENDIAN ? __builtin_bswap64(word) : word;
    memcpy(to, &word, sizeof word);
}

/* Stores the low `width` bytes of `word`, least significant first. */
VTKP_INLINE void vtkp_store_le(uint8_t *to, uint64_t word, int width)
{
    uint8_t bytes[sizeof word];
    vtkp_store64(bytes, word);
    memcpy(to, bytes, VTKP_MIN((size_t)width, sizeof bytes));
}

/* Reverses the bytes of each value, which has 1, 2, 4 or 8; `to` may be `from`. */
VTKP_INLINE void vtkp_swap_bytes(uint8_t *to, const uint8_t *from, size_t size, size_t value_size)
{
#define VTKP_SWAP_WORDS(bits)                                                                      \
    for (size_t at = 0; at < size; at += (bits) / 8) {                                             \
        uint##bits##_t word;                                                                       \
        memcpy(&word, from + at, sizeof word);                                                     \
        word = __builtin_bswap##bits(word);                                                        \
        memcpy(to + at, &word, sizeof word);                                                       \
    }
    if (value_size == 2) {
        VTKP_SWAP_WORDS(16)
    } else if (value_size == 4) {
        VTKP_SWAP_WORDS(32)
    } else if (value_size == 8) {
        VTKP_SWAP_WORDS(64)
    } else if (size > 0) {
        memmove(to, from, size);
    }
#undef VTKP_SWAP_WORDS
}

/* Both scans need a word that is not zero. */
VTKP_INLINE uint32_t vtkp_trailing_zeros(uint64_t word)
{
    return (uint32_t)__builtin_ctzll(word);
}

VTKP_INLINE uint32_t vtkp_floor_log2(uint32_t word)
{
    return 31 - (uint32_t)__builtin_clz(word);
}

/* It needs count >= 0 and divisor > 0, and cannot overflow. */
VTKP_INLINE int64_t vtkp_divide_up(int64_t count, int64_t divisor)
{
    return count / divisor + (count % divisor != 0);
}

/* Returns the n-th of a fixed series of numbers below `range`. Samples that are shifted by these do
 * not keep hitting the same place in a row or a tuple. */
VTKP_INLINE uint32_t vtkp_jitter(uint32_t n, uint32_t range)
{
    uint32_t golden_fraction = (n + 1) * 0x9E3779B9U;
    return (uint32_t)((uint64_t)golden_fraction * range >> 32);
}

/* Both return false when the result does not fit. */
VTKP_INLINE bool vtkp_multiply(int64_t a, int64_t b, int64_t *product)
{
    return !__builtin_mul_overflow(a, b, product);
}

VTKP_INLINE bool vtkp_add(int64_t a, int64_t b, int64_t *sum)
{
    return !__builtin_add_overflow(a, b, sum);
}

/* Returns the first address from `memory` on that is a multiple of `alignment`. */
VTKP_INLINE void *vtkp_align_up(void *memory, size_t alignment)
{
    return (uint8_t *)memory + (0 - (uintptr_t)memory) % alignment;
}

/* Returns the index of the last of `count` rising numbers that is at most `value`, or else 0. */
VTKP_INLINE int64_t vtkp_last_at_most(const int64_t *numbers, int64_t count, int64_t value)
{
    int64_t low = 0;
    for (int64_t high = count; high - low > 1;) {
        const int64_t middle = low + (high - low) / 2;
        *(numbers[middle] <= value ? &low : &high) = middle;
    }
    return low;
}

#endif
