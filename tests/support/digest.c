#include "digest.h"

#include <string.h>

static void add_bytes(uint64_t *digest, const void *bytes, int64_t size)
{
    for (int64_t at = 0; at < size; at++)
        *digest =
            (*digest ^ *digest >> 29 ^ ((const uint8_t *)bytes)[at]) * 0x9E3779B97F4A7C15U + 1;
}

int digest_arrays(vtkp_context *context, vtkp_reader *reader, uint64_t *digest)
{
    *digest = 0;
    for (int64_t array = 0; array < vtkp_query_int(reader, VTKP_QUERY_ARRAY_COUNT, 0); array++) {
        const char *name = vtkp_query_text(reader, VTKP_QUERY_ARRAY_NAME, array);
        void *bytes;
        int64_t size;
        int status = vtkp_read_all(reader, array, &bytes, &size);
        if (status != VTKP_OK)
            return status;
        add_bytes(digest, name, (int64_t)strlen(name));
        add_bytes(digest, bytes, size);
        vtkp_free(context, bytes);
    }
    return VTKP_OK;
}
