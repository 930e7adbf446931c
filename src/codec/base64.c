#include "codec/base64.h"

#include <vtkpress/vtkpress.h>

#include "base/cpu.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static void encode_portable(const uint8_t *data, size_t groups, uint8_t *text)
{
    for (; groups > 0; groups--, data += 3, text += 4) {
        uint32_t bits = (uint32_t)data[0] << 16 | (uint32_t)data[1] << 8 | data[2];
        const char letters[4] = { alphabet[bits >> 18], alphabet[bits >> 12 & 63],
                                  alphabet[bits >> 6 & 63], alphabet[bits & 63] };
        memcpy(text, letters, sizeof letters);
    }
}

#if VTKP_HAVE_X86
#include <immintrin.h>

typedef uint32_t words __attribute__((vector_size(32)));
typedef int8_t bytes __attribute__((vector_size(32)));

/* Returns the number of groups done. Each round reads four bytes beyond its eight groups. */
VTKP_TARGET_AVX2 static size_t encode_avx2(const uint8_t *data, size_t groups, uint8_t *text)
{
    const __m256i group_per_word = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1));
    size_t done = 0;
    for (; done + 10 <= groups; done += 8, data += 24, text += 32) {
        __m256i halves = _mm256_loadu2_m128i((const void *)(data + 12), (const void *)data);
        words bits = (words)_mm256_shuffle_epi8(halves, group_per_word);
        bytes digit = (bytes)(bits >> 18 | (bits >> 4 & 0x3F00) | (bits << 10 & 0x3F0000) |
                              (bits << 24 & 0x3F000000));
        /* Each term bridges the gap between two stretches of the alphabet. */
        typedef uint8_t letters __attribute__((vector_size(32)));
        letters letter = (letters)digit + 'A' + (letters)((digit > 25) & ('a' - 'Z' - 1)) +
                         (letters)((digit > 51) & ('0' - 'z' - 1)) +
                         (letters)((digit > 61) & ('+' - '9' - 1)) +
                         (letters)((digit > 62) & ('/' - '+' - 1));
        memcpy(text, &letter, sizeof letter);
    }
    return done;
}
#endif

static uint8_t *encode_groups(int cpu, const uint8_t *data, size_t groups, uint8_t *text)
{
    size_t done = 0;
#if VTKP_HAVE_X86
    if (cpu == VTKP_CPU_AVX2 || cpu == VTKP_CPU_AVX512)
        done = encode_avx2(data, groups, text);
#endif
    (void)cpu;
    encode_portable(data + 3 * done, groups - done, text + 4 * done);
    return text + 4 * groups;
}

struct vtkp_carry vtkp_carry_after(struct vtkp_carry carry, const uint8_t *data, size_t size)
{
    struct vtkp_carry after = { .count = (carry.count + size) % 3 };
    for (size_t i = 0; i < after.count; i++) {
        size_t at = carry.count + size - after.count + i;
        after.bytes[i] = at < carry.count ? carry.bytes[at] : data[at - carry.count];
    }
    return after;
}

size_t vtkp_base64(int cpu, struct vtkp_carry carry, const uint8_t *data, size_t size, bool is_last,
                   uint8_t *text)
{
    uint8_t start[sizeof carry.bytes + 2];
    size_t borrowed = VTKP_MIN((3 - carry.count % 3) % 3, size);
    memcpy(start, carry.bytes, carry.count);
    memcpy(start + carry.count, data, borrowed);
    uint8_t *next = encode_groups(cpu, start, (carry.count + borrowed) / 3, text);
    next = encode_groups(cpu, data + borrowed, (size - borrowed) / 3, next);

    struct vtkp_carry rest = vtkp_carry_after(carry, data, size);
    if (is_last && rest.count > 0) {
        next = encode_groups(cpu, rest.bytes, 1, next);
        memset(next - 3 + rest.count, '=', 3 - rest.count);
    }
    return (size_t)(next - text);
}

/* A digit's value plus 64; 0 for other characters. */
static void tabulate_digits(uint8_t values[256])
{
    memset(values, 0, 256);
    for (int digit = 0; digit < 64; digit++)
        values[(uint8_t)alphabet[digit]] = (uint8_t)(64 + digit);
}

bool vtkp_unbase64(uint8_t *text, size_t size)
{
    uint8_t values[256], *out = text, all = 64;
    tabulate_digits(values);
    for (; size >= 3; size -= 3, text += 4, out += 3) {
        uint8_t a = values[text[0]], b = values[text[1]], c = values[text[2]], d = values[text[3]];
        all &= a & b & c & d;
        out[0] = (uint8_t)(a << 2 | (b & 63) >> 4);
        out[1] = (uint8_t)(b << 4 | (c & 63) >> 2);
        out[2] = (uint8_t)(c << 6 | (d & 63));
    }
    for (size_t i = 0; i < size; i++) {
        uint8_t high = values[text[i]], low = values[text[i + 1]];
        all &= high & low;
        out[i] = (uint8_t)(high << (2 + 2 * i) | (low & 63) >> (4 - 2 * i));
    }
    return all != 0;
}
