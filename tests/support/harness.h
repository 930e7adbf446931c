/* What the unit tests share. Each test gets a fresh context, and an empty folder to work in. */
#ifndef VTKP_TESTS_HARNESS_H
#define VTKP_TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <vtkpress/vtkpress.h>

#include "base/bits.h"
#include "patterns.h"

#include <cmocka.h>

extern vtkp_context *context;

int start_test(void **state);
int end_test(void **state);

#define TEST(name) static void name(void **state VTKP_UNUSED)
#define LISTED(name) cmocka_unit_test_setup_teardown(name, start_test, end_test)
#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = { __VA_ARGS__ };                                         \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

/* `words` must be part of the message. */
void expect_status(int status, int expected, const char *words, const char *file, int line);
#define ASSERT_OK(call) expect_status(call, VTKP_OK, "", __FILE__, __LINE__)
#define ASSERT_FAILS(call, status, words) expect_status(call, status, words, __FILE__, __LINE__)
#define ASSERT_REFUSED(call, words) ASSERT_FAILS(call, VTKP_ERROR_ARGUMENT, words)

/* Pointers to temporaries, which last to the end of the block. */
#define VIEW(array) ((const vtkp_array[]){ array })
#define DIMS(...) ((const int64_t[]){ __VA_ARGS__ })

/* What these three return lasts until the end of the test. */
void *test_memory(size_t size);
void *pattern_of(int pattern, int value_size, size_t size);
vtkp_dataset *owned(vtkp_dataset *dataset);

/* A copy, turned from the host's byte order into that of files, or back. */
uint8_t *reordered(const void *values, size_t size, size_t value_size);

/* Readable memory, with a page that faults just before `start` and at `end`. */
struct fenced {
    uint8_t *start, *end;
};
struct fenced fenced_memory(size_t size);
void free_fenced(struct fenced memory);

/* A row of points with the array "values". */
vtkp_dataset *image_of(vtkp_array array);

/* A NUL follows the bytes, so that the XML can be searched. */
struct bytes {
    char *data;
    size_t size;
};
struct bytes written(const vtkp_dataset *dataset);
struct bytes contents_of(const char *path);
void save(const char *path, const char *text);
void assert_same(struct bytes a, struct bytes b);
int count_in(struct bytes text, const char *words);

/* These two look only at the working folder itself, and return the number of its entries. */
int count_files(void);
int remove_files(void);

/* Removes a folder with all that is in it, if it exists. */
void remove_tree(const char *path);

/* Removes all below the working folder, and returns how many hidden files were among it. */
int clear_folder(void);

/* Where the named array's header starts in a file with appended data. */
const uint8_t *appended_array(struct bytes file, const char *name);

/* Sinks whose `user` is a struct bytes with enough room. */
int append_to_bytes(void *user, const void *data, int64_t size);
int write_into_bytes(void *user, const void *data, int64_t size, int64_t position);

/* Sets the codec, or says why not. */
bool use_codec(int codec);

#endif
