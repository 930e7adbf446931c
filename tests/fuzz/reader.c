/* libFuzzer target: no file crashes the reader, and what it loads can be written and read again. */
#include <stdio.h>
#include <stdlib.h>

#include "digest.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static void ask_everything(vtkp_reader *reader)
{
    for (int fact = VTKP_QUERY_ARRAY_COUNT; fact <= VTKP_QUERY_PART_FILE; fact++)
        for (int64_t index = 0; index < 3; index++) {
            vtkp_query_int(reader, fact, index);
            vtkp_query_real(reader, fact, index);
            vtkp_query_text(reader, fact, index);
        }
    for (int64_t array = 0; array < vtkp_query_int(reader, VTKP_QUERY_ARRAY_COUNT, 0) && array < 20;
         array++) {
        int16_t values[64];
        int64_t components = vtkp_query_int(reader, VTKP_QUERY_ARRAY_COMPONENTS, array);
        vtkp_array strided = vtkp_member(VTKP_INT16, values, 3, (int)components, 32);
        if (components <= 16)
            vtkp_read_range(reader, array, 1, &strided);
    }
}

static void write_and_read_again(vtkp_context *context, const vtkp_dataset *dataset)
{
    void *bytes;
    int64_t size;
    vtkp_reader *reader;
    uint64_t digest;
    int status = vtkp_write_memory(context, dataset, &bytes, &size);
    if (status == VTKP_ERROR_DATA) /* the cells are wrong */
        return;
    if (status != VTKP_OK || vtkp_reader_open_memory(context, bytes, size, &reader) != VTKP_OK ||
        digest_arrays(context, reader, &digest) != VTKP_OK) {
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
        abort();
    }
    vtkp_reader_close(reader);
    vtkp_free(context, bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    static vtkp_context *context;
    if (!context)
        vtkp_context_create(&context);
    vtkp_reader *reader, *part;
    vtkp_dataset *dataset;
    uint64_t digest;
    if (vtkp_reader_open_memory(context, input, (int64_t)size, &reader) != VTKP_OK)
        return 0;
    ask_everything(reader);
    if (vtkp_reader_open_part(reader, 1, &part) == VTKP_OK)
        digest_arrays(context, part, &digest);
    vtkp_reader_close(part);
    if (vtkp_read_dataset(reader, &dataset) == VTKP_OK)
        write_and_read_again(context, dataset);
    vtkp_dataset_destroy(dataset);
    vtkp_reader_close(reader);
    return 0;
}
