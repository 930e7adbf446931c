/* libFuzzer target: whatever the fast encoder is given, zlib and libdeflate give back. */
#include <stdio.h>
#include <stdlib.h>

#include "base/bits.h"
#include "patterns.h"
#include "round_trip.h"

enum { PREAMBLE = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

/* Short inputs never fill a window or a segment, so the preamble can set them into a long pattern.
 */
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    if (size < PREAMBLE)
        return 0;
    const struct vtkp_value_shape shape = { 1 << input[0] % 4,
                                            1 + (input[0] / 4 % 8 << input[0] / 32 * 2),
                                            1 << input[2] % 4, input[2] / 4 % 2 };
    size_t added = input[1] < 192 ? 0 : (size_t)input[2] << input[1] % 12;
    size_t own = size - PREAMBLE, total = own + added, length;
    uint8_t *data = malloc(total + (total == 0));
    if (!data)
        return 0;
    fill_pattern(input[3] % PATTERNS, shape.value_size, input[3], data, total);
    memcpy(data + added * (input[3] / 64) / 3, input + PREAMBLE, own);
    const char *fault = check_round_trip(shape, data, total, &length);
    if (fault) {
        (void)fprintf(stderr, "%s\n", fault);
        abort();
    }
    free(data);
    return 0;
}
