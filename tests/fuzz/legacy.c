/* libFuzzer target: no legacy file or .series crashes the reader. Where a legacy file's words fall
 * among the stretches of its index changes nothing, and a range has the values of the whole. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "digest.h"
#include "read/check.h"
#include "read/legacy/words.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static vtkp_context *context;

static void require(bool is_right, const char *what)
{
    if (is_right)
        return;
    (void)fprintf(stderr, "%s: %s\n", what, vtkp_message(context));
    abort();
}

static void compare_range(vtkp_reader *reader, int64_t array, size_t choice)
{
    const int type = (int)vtkp_query_int(reader, VTKP_QUERY_ARRAY_TYPE, array);
    const int64_t tuples = vtkp_query_int(reader, VTKP_QUERY_ARRAY_TUPLES, array);
    void *whole;
    int64_t size;
    if (type == VTKP_STRING || tuples < 2 || vtkp_read_all(reader, array, &whole, &size) != VTKP_OK)
        return;
    const int64_t first = (int64_t)choice % tuples, count = (tuples - first + 1) / 2;
    const size_t length = (size_t)(size / tuples * count);
    void *part = malloc(length);
    const vtkp_array view =
        vtkp_packed(vtkp_unit_type(type), part, count,
                    (int)vtkp_query_int(reader, VTKP_QUERY_ARRAY_COMPONENTS, array));
    require(vtkp_read_range(reader, array, first, &view) == VTKP_OK, "reading a range");
    require(memcmp(part, (char *)whole + size / tuples * first, length) == 0, "a range differs");
    free(part);
    vtkp_free(context, whole);
}

static bool read_file(const uint8_t *bytes, size_t size, bool goes_further, uint64_t *digest)
{
    vtkp_reader *reader;
    if (vtkp_reader_open_memory(context, bytes, (int64_t)size, &reader) != VTKP_OK)
        return false;
    const bool is_sound = digest_arrays(context, reader, digest) == VTKP_OK;
    for (int64_t i = 0; goes_further && i < vtkp_query_int(reader, VTKP_QUERY_ARRAY_COUNT, 0); i++)
        compare_range(reader, i, size);
    vtkp_dataset *dataset = NULL;
    if (goes_further && vtkp_check_cells(reader) == VTKP_OK)
        vtkp_read_dataset(reader, &dataset);
    vtkp_dataset_destroy(dataset);
    vtkp_reader_close(reader);
    return is_sound;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    if (!context)
        vtkp_context_create(&context);
    uint64_t digest = 0, moved_digest = 0, choice = 0;
    const bool is_sound = read_file(input, size, true, &digest);
    if (size < 2 || memcmp(input, "# ", 2) != 0)
        return 0;
    /* Blanks in the first line make a stretch end at some byte of the input. */
    digest_bytes(&choice, input, (int64_t)size);
    const size_t blanks = VTKP_STRETCH - (size_t)(choice >> 8) % size % VTKP_STRETCH;
    uint8_t *moved = malloc(size + blanks);
    moved[0] = '#';
    memset(moved + 1, ' ', blanks);
    memcpy(moved + 1 + blanks, input + 1, size - 1);
    require(read_file(moved, size + blanks, is_sound, &moved_digest) == is_sound &&
                (!is_sound || moved_digest == digest),
            "moving the text changes what it says");
    free(moved);
    return 0;
}
