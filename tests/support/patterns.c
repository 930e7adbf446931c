#include "patterns.h"

#include "base/bits.h"

uint64_t next_random(uint64_t *seed)
{
    uint64_t mixed = *seed += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
    return mixed ^ mixed >> 32;
}

size_t random_below(uint64_t *seed, size_t limit)
{
    return (size_t)(next_random(seed) % limit);
}

static uint64_t scrambled(uint64_t key)
{
    return next_random(&key);
}

static uint64_t value_at(int pattern, int bits, uint64_t key, uint64_t index)
{
    uint64_t noise = scrambled(key + index * 7919), row = 5 + key % 300;
    uint64_t smooth = (key >> (64 - bits)) + (index / 16 << bits / 2) + (noise >> (64 - bits / 2));
    switch (pattern) {
    case NOISE:
        return noise;
    case CONSTANT:
        return key;
    case SMOOTH:
        return smooth;
    case MASKED:
        return scrambled(key + index / row) % 3 ? smooth : key;
    case RECURRING_VALUES:
        return scrambled(key + noise % row);
    case RECURRING_ROWS:
        return noise % 16 ? scrambled(key + index % row) : noise;
    case NEARBY_IDS:
        return index / 4 + noise % row;
    case LABELS:
        return scrambled(key + index / row) % 8 ? 0 : noise % 3;
    default:
        return smooth >> bits * 3 / 8 << bits * 3 / 8;
    }
}

/* Each byte value is half as likely as the one before, which calls for the longest codes. */
static void fill_skewed(uint64_t seed, uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        uint64_t noise = next_random(&seed);
        bytes[at] = (uint8_t)(noise >> 54 ? vtkp_trailing_zeros(noise) : noise);
    }
}

/* Repeats of every length, at distances up to just beyond deflate's window. */
static void fill_copies(uint64_t seed, uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        size_t length = 1 + random_below(&seed, (size_t)2 << random_below(&seed, 10));
        size_t distance = random_below(&seed, 4) ? random_below(&seed, (size_t)2 << at % 15)
                                                 : 32760 + random_below(&seed, 17);
        for (size_t end = VTKP_MIN(at + length, size); at < end; at++)
            bytes[at] = distance > 0 && distance <= at && length % 3 ? bytes[at - distance]
                                                                     : (uint8_t)next_random(&seed);
    }
}

static void fill_plain(int pattern, int value_size, uint64_t seed, uint8_t *bytes, size_t size)
{
    if (pattern == SKEWED) {
        fill_skewed(seed, bytes, size);
    } else if (pattern == COPIES) {
        fill_copies(seed, bytes, size);
    } else {
        for (size_t at = 0, index = 0; at < size; at += (size_t)value_size, index++)
            vtkp_store_le(bytes + at, value_at(pattern, 8 * value_size, scrambled(seed), index),
                          (int)VTKP_MIN((size_t)value_size, size - at));
    }
}

void fill_pattern(int pattern, int value_size, uint64_t seed, uint8_t *bytes, size_t size)
{
    if (pattern != PATCHWORK) {
        fill_plain(pattern, value_size, seed, bytes, size);
        return;
    }
    for (size_t at = 0; at < size;) {
        size_t length = 1 + random_below(&seed, (size_t)2 << random_below(&seed, 18));
        length = VTKP_MIN(length, size - at);
        int part = (int)random_below(&seed, PATCHWORK);
        fill_plain(part, value_size, seed, bytes + at, length);
        at += length;
    }
}
