#include "digest.h"

#include <string.h>

void digest_bytes(uint64_t *digest, const void *bytes, int64_t size)
{
    for (int64_t at = 0; at < size; at++)
        *digest =
            (*digest ^ *digest >> 29 ^ ((const uint8_t *)bytes)[at]) * 0x9E3779B97F4A7C15U + 1;
}

int digest_array(vtkp_context *context, vtkp_reader *reader, int64_t array, uint64_t *digest)
{
    const char *name = vtkp_query_text(reader, VTKP_QUERY_ARRAY_NAME, array);
    void *bytes;
    int64_t size;
    int status = vtkp_read_all(reader, array, &bytes, &size);
    if (status != VTKP_OK)
        return status;
    digest_bytes(digest, name, (int64_t)strlen(name));
    digest_bytes(digest, bytes, size);
    vtkp_free(context, bytes);
    return VTKP_OK;
}

int digest_arrays(vtkp_context *context, vtkp_reader *reader, uint64_t *digest)
{
    int64_t count = vtkp_query_int(reader, VTKP_QUERY_ARRAY_COUNT, 0);
    int status = VTKP_OK;
    *digest = 0;
    for (int64_t array = 0; array < count && status == VTKP_OK; array++)
        status = digest_array(context, reader, array, digest);
    return status;
}
