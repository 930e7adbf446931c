/* libFuzzer target: no set of files crashes the reader, and a dataset that checks can be read.
 *
 * The input is cut at each form feed, into the files 0, 1, 2 and so on. The first is opened. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <utime.h>

#include "digest.h"
#include "read/check.h"
#include "read/walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

enum { MOST_FILES = 8, MOST_PARTS = 20, LONGEST_PATH = 64 };

static char folder[] = "index-XXXXXX";

static void name_file(char path[LONGEST_PATH], int number)
{
    (void)snprintf(path, LONGEST_PATH, "%s/%d", folder, number);
}

static void remove_files(void)
{
    for (int number = 0; number < MOST_FILES; number++) {
        char path[LONGEST_PATH];
        name_file(path, number);
        (void)remove(path);
    }
}

static void remove_folder(void)
{
    remove_files();
    rmdir(folder);
}

/* The files are dated back, since the reader waits a moment for a piece that is brand new. */
static void save_files(const uint8_t *input, size_t size)
{
    remove_files();
    for (int number = 0; number < MOST_FILES && size > 0; number++) {
        const uint8_t *end = memchr(input, '\f', size);
        size_t length = end ? (size_t)(end - input) : size;
        char path[LONGEST_PATH];
        name_file(path, number);
        FILE *file = fopen(path, "wb");
        if (!file || fwrite(input, 1, length, file) != length || fclose(file) != 0 ||
            utime(path, &(struct utimbuf){ 0, 0 }) != 0)
            abort();
        input += length + (end != NULL);
        size -= length + (end != NULL);
    }
}

/* The target must stay in its folder, so it skips any spelling of a parent or an absolute path. */
static bool names_other_files(const uint8_t *input, size_t size)
{
    for (size_t at = 1; at < size; at++)
        if ((input[at] == '.' && input[at - 1] == '.') || input[at] == '&' || input[at] == 0 ||
            (input[at] == '\\') ||
            (input[at] == '/' && (input[at - 1] == '"' || input[at - 1] == '\'') &&
             (at + 1 == size || input[at + 1] != '>')))
            return true;
    return false;
}

static void read_dataset(vtkp_context *context, vtkp_reader *reader)
{
    int status = vtkp_check_cells(reader);
    for (int64_t array = 0; array < vtkp_item_total(reader); array++) {
        vtkp_query_int(reader, VTKP_QUERY_ARRAY_STORED_BYTES, array);
        status = status == VTKP_OK ? vtkp_check_array(reader, array) : status;
    }
    uint64_t digest;
    if (digest_arrays(context, reader, &digest) == VTKP_ERROR_DATA && status == VTKP_OK &&
        !strstr(vtkp_message(context), "does not fit")) {
        (void)fprintf(stderr, "it checks, but: %s\n", vtkp_message(context));
        abort();
    }
    vtkp_dataset *dataset;
    vtkp_read_dataset(reader, &dataset);
    vtkp_dataset_destroy(dataset);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void read_all(vtkp_context *context, struct vtkp_walk *walk, vtkp_reader *reader)
{
    read_dataset(context, reader);
    for (int64_t part = 0; part < VTKP_MIN(reader->part_count, MOST_PARTS); part++) {
        vtkp_reader *contents = NULL;
        if (reader->parts[part].path &&
            vtkp_walk_to_part(walk, reader, part, &contents) == VTKP_OK && contents->visits < 3)
            read_all(context, walk, contents);
        vtkp_reader_close(contents);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    static vtkp_context *context;
    if (!context && (vtkp_context_create(&context) != VTKP_OK || !mkdtemp(folder) ||
                     atexit(remove_folder) != 0))
        abort();
    if (names_other_files(input, size))
        return 0;
    save_files(input, size);
    char path[LONGEST_PATH];
    name_file(path, 0);
    vtkp_reader *reader;
    if (vtkp_reader_open(context, path, &reader) != VTKP_OK)
        return 0;
    struct vtkp_walk walk = vtkp_begin_walk(reader);
    read_all(context, &walk, reader);
    vtkp_end_walk(&walk);
    vtkp_reader_close(reader);
    return 0;
}
