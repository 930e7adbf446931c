/* libFuzzer target: no file crashes the reader, and what it loads keeps its values when it is
 * written and read again. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void require(bool is_right, const char *what, const char *detail)
{
    if (is_right)
        return;
    (void)fprintf(stderr, "%s: %s\n", what, detail);
    abort();
}

/* Loading may widen the types of the cells, so those are compared as 64-bit integers. */
static uint64_t digest_of(vtkp_context *context, vtkp_reader *reader, int64_t array, bool is_cells)
{
    int64_t components = vtkp_query_int(reader, VTKP_QUERY_ARRAY_COMPONENTS, array);
    int64_t tuples = vtkp_query_int(reader, VTKP_QUERY_ARRAY_TUPLES, array);
    uint64_t digest = 0;
    if (!is_cells) {
        require(digest_array(context, reader, array, &digest) == VTKP_OK, "reading again",
                vtkp_message(context));
        return digest;
    }
    int64_t size = tuples * components * (int64_t)sizeof(int64_t);
    void *values = malloc((size_t)size + 1);
    const vtkp_array view = vtkp_packed(VTKP_INT64, values, tuples, (int)components);
    require(vtkp_read_array(reader, array, &view) == VTKP_OK, "reading the cells again",
            vtkp_message(context));
    digest_bytes(&digest, values, size);
    free(values);
    return digest;
}

/* The copy may list its arrays in another order, and may add or drop empty ones. */
static void compare_arrays(vtkp_context *context, vtkp_reader *original, vtkp_reader *copy)
{
    for (int64_t array = 0; array < vtkp_query_int(original, VTKP_QUERY_ARRAY_COUNT, 0); array++) {
        const char *name = vtkp_query_text(original, VTKP_QUERY_ARRAY_NAME, array);
        int place = (int)vtkp_query_int(original, VTKP_QUERY_ARRAY_PLACE, array);
        int64_t twin = vtkp_find_array(copy, place, name);
        if (twin < 0 && vtkp_query_int(original, VTKP_QUERY_ARRAY_TUPLES, array) == 0)
            continue;
        if (twin < 0 && strcmp(name, "vtkGhostLevels") == 0)
            continue; /* In the version that is written, this name means ghost flags. */
        require(twin >= 0, "the copy lacks an array", name);
        bool is_points = place == VTKP_GEOMETRY && strcmp(name, "points") == 0;
        if (is_points && vtkp_query_int(original, VTKP_QUERY_ARRAY_COMPONENTS, array) < 3)
            continue; /* Writing pads such points with zeros. */
        /* The other arrays of a geometry are "x", "y" and "z". */
        bool is_cells = place == VTKP_GEOMETRY && !is_points && strlen(name) > 1;
        require(digest_of(context, original, array, is_cells) ==
                    digest_of(context, copy, twin, is_cells),
                "the copy has other values", name);
    }
}

static void write_and_compare(vtkp_context *context, vtkp_reader *original,
                              const vtkp_dataset *dataset)
{
    void *bytes;
    int64_t size;
    vtkp_reader *copy;
    int status = vtkp_write_memory(context, dataset, &bytes, &size);
    if (status == VTKP_ERROR_DATA) /* The cells are wrong. */
        return;
    require(status == VTKP_OK, "writing", vtkp_message(context));
    status = vtkp_reader_open_memory(context, bytes, size, &copy);
    require(status == VTKP_OK, "opening the copy", vtkp_message(context));
    compare_arrays(context, original, copy);
    vtkp_reader_close(copy);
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
        write_and_compare(context, reader, dataset);
    vtkp_dataset_destroy(dataset);
    vtkp_reader_close(reader);
    return 0;
}
