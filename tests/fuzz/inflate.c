/* libFuzzer target: the inflater accepts and refuses what zlib does, and gives the same bytes. */
#include <stdio.h>
#include <stdlib.h>

#include "beside_zlib.h"
#include "crafted.h"
#include "patterns.h"

/* The input is a stream, after three bytes that choose its company and how it is mended. */
enum { PREAMBLE = 3, CHECKSUM = 4, COMPANIONS = 32, COMPANION_SIZE = 3000 };

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *input, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *input, size_t size, size_t room);

static struct crafted crafted;

/* Chance would take long to find a sound header, so some inputs start anew from a sound stream. */
size_t LLVMFuzzerCustomMutator(uint8_t *input, size_t size, size_t room, unsigned seed)
{
    uint64_t state = seed;
    if (room < PREAMBLE || random_below(&state, 32) != 0)
        return LLVMFuzzerMutate(input, size, room);
    const size_t wanted = random_below(&state, (size_t)64 << random_below(&state, 10));
    size = craft_at_random(&crafted, &state, wanted);
    size = VTKP_MIN(size, room - PREAMBLE);
    vtkp_store_le(input, next_random(&state), PREAMBLE);
    memcpy(input + PREAMBLE, crafted.bytes, size);
    return PREAMBLE + size;
}

static struct claim companion(size_t number)
{
    static struct claim claims[COMPANIONS];
    struct claim *claim = &claims[number % COMPANIONS];
    if (!claim->data) {
        uint64_t seed = number % COMPANIONS;
        const size_t size = craft_at_random(&crafted, &seed, COMPANION_SIZE);
        void *data = malloc(size);
        if (!data)
            abort();
        *claim = (struct claim){ memcpy(data, crafted.bytes, size), size, crafted.plain_size };
    }
    return *claim;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    if (size < PREAMBLE)
        return 0;
    size -= PREAMBLE;
    uint8_t *data = calloc(size + CHECKSUM, 1);
    if (!data)
        return 0;
    memcpy(data, input + PREAMBLE, size);
    const size_t count = 1 + input[0] % 6, place = input[0] / 6 % count;
    struct claim own = input[1] % 2
                           ? mend_for_zlib(data, size)
                           : mend_for_inflater(data, size, VTKP_MIN(count, VTKP_INFLATE_LANES));
    const size_t change = 1 + input[2] / 4;
    switch (input[1] / 2 % 8) {
    case 0:
        own.size = size + CHECKSUM;
        break;
    case 1:
        own.size -= VTKP_MIN(change, own.size);
        break;
    case 2:
        own.out_size -= VTKP_MIN(change, own.out_size);
        break;
    case 3:
        own.out_size += change;
        break;
    default:
        break;
    }
    struct claim claims[MOST_JUDGED_STREAMS];
    for (size_t i = 0; i < count; i++)
        claims[i] = i == place || input[1] >= 128 ? own : companion(input[2] + i);
    const char *fault = compare_with_zlib(claims, count);
    if (fault) {
        (void)fprintf(stderr, "%s\n", fault);
        abort();
    }
    free(data);
    return 0;
}
