/* digests PATH prints a digest of each stream that one path of the encoder makes of seeded inputs.
 * It needs no library, so that it cross-builds; its output must be the same everywhere. */
#include <inttypes.h>
#include <stdio.h>
#include <vtkpress/vtkpress.h>

#include "base/bits.h"
#include "base/cpu.h"
#include "base/words.h"
#include "deflate/deflate.h"
#include "patterns.h"
#include "scratch.h"

enum { LONGEST = 600000, ROUNDS = 1200 };

int main(int argc, char **argv)
{
    int cpu =
        argc > 1 ? vtkp_find_word("auto|portable|avx2|avx512|neon", argv[1], strlen(argv[1])) : 0;
    static uint8_t data[LONGEST + 8], stream[2 * LONGEST];
    struct vtkp_deflate_scratch *scratch = lasting_scratch();
    uint64_t seed = 9;
    for (int round = 0; scratch && lasting_search() && round < ROUNDS; round++) {
        size_t size = random_below(&seed, (size_t)LONGEST >> round % 11);
        struct vtkp_value_shape shape = { 1 << random_below(&seed, 4), 1 + round % 5,
                                          round % 7 ? 1 : 4, round % 3 == 0 };
        uint8_t *start = data + round % 7;
        fill_pattern(round % PATTERNS, shape.value_size, seed, start, size);
        const struct vtkp_deflater deflater = { scratch,
                                                vtkp_cpu_resolve(cpu),
                                                0,
                                                round / PATTERNS % (VTKP_EFFORT_MOST + 1),
                                                lasting_search(),
                                                NULL };
        size_t length = vtkp_deflate(&deflater, shape, start, size, stream);
        uint64_t digest = 0;
        for (size_t at = 0; at < length; at++)
            digest = (digest ^ digest >> 29 ^ stream[at]) * 0x9E3779B97F4A7C15U;
        printf("%d %zu %016" PRIx64 "\n", round, length, digest);
    }
    return !scratch || !lasting_search();
}
