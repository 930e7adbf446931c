/* libFuzzer target: the predictive codec keeps its promises for any values, and its decoder takes
 * any bytes. The input names a generated chunk, and then changes its values or what they became. */
#include <stdio.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "chunks.h"

enum { PREAMBLE = 4, EDIT = 3, MOST_TUPLES = 1500, LARGEST_DECODED = 1 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static void fail_on(const char *fault)
{
    if (fault) {
        (void)fprintf(stderr, "%s\n", fault);
        abort();
    }
}

/* Each edit has a place and a byte. */
static void edit(struct chunk_bytes bytes, const uint8_t *edits, size_t size)
{
    for (; size >= EDIT; size -= EDIT, edits += EDIT)
        bytes.data[(size_t)(edits[0] | edits[1] << 8) % bytes.size] = edits[2];
}

/* The checksum would otherwise keep every change from the decoder. */
static void decode(struct chunk_bytes encoded)
{
    struct vtkp_chunk chunk;
    struct chunk_bytes portable, best;
    if (vtkp_delta_describe(encoded.data, encoded.size, &chunk) != VTKP_OK)
        return;
    renew_checksum(encoded);
    const size_t size = VTKP_MIN(vtkp_box_bytes(&chunk, chunk.padded), (size_t)LARGEST_DECODED);
    const int status = decode_chunk(VTKP_CPU_PORTABLE, encoded, size, &portable);
    if (status != decode_chunk(vtkp_cpu_resolve(VTKP_CPU_AUTO), encoded, size, &best) ||
        (status == VTKP_OK && memcmp(portable.data, best.data, size) != 0))
        fail_on("the instruction sets decode differently");
    free(portable.data);
    free(best.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    if (size <= PREAMBLE)
        return 0;
    struct vtkp_chunk chunk;
    const uint8_t *rest = input + PREAMBLE;
    const struct chunk_bytes values =
        make_chunk((uint64_t)(input[1] | input[2] << 8 | input[3] << 16), MOST_TUPLES, &chunk);
    size -= PREAMBLE;
    if (input[0] % 4 == 0) {
        edit(values, rest, size);
        fail_on(check_chunk(&chunk, values.data));
    } else {
        const struct chunk_bytes encoded = encode_chunk(VTKP_CPU_PORTABLE, &chunk, values.data);
        /* Most long lists of edits would ruin the header, so one way takes only a few. */
        if (input[0] % 4 == 1)
            memcpy(encoded.data + input[0] / 4 % encoded.size, rest,
                   VTKP_MIN(size, encoded.size - input[0] / 4 % encoded.size));
        else
            edit(encoded, rest, input[0] % 4 == 2 ? size : VTKP_MIN(size, (size_t)2 * EDIT));
        decode(encoded);
        free(encoded.data);
    }
    free(values.data);
    return 0;
}
