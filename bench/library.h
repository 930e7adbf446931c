/* A build of vtkpress, reached through its public calls. With an earlier build loaded beside this
 * one, the two can take turns on the same arrays within one process. */
#ifndef BENCH_LIBRARY_H
#define BENCH_LIBRARY_H

#include "samples.h"

/* Release 1.0 has all of these. */
#define LIBRARY_CALLS(EACH)                                                                        \
    EACH(context_create)                                                                           \
    EACH(context_destroy)                                                                          \
    EACH(set_options)                                                                              \
    EACH(message)                                                                                  \
    EACH(image_create)                                                                             \
    EACH(add_point_array)                                                                          \
    EACH(dataset_destroy)                                                                          \
    EACH(write)                                                                                    \
    EACH(write_callback)                                                                           \
    EACH(report_int)                                                                               \
    EACH(compress_block)                                                                           \
    EACH(reader_open)                                                                              \
    EACH(read_array)                                                                               \
    EACH(reader_close)

struct library {
#define DECLARE_CALL(name) __typeof__(vtkp_##name) *(name);
    LIBRARY_CALLS(DECLARE_CALL)
#undef DECLARE_CALL
};

extern const struct library this_library;

/* The shared library that --earlier names, or NULL. */
const struct library *earlier_library(void);

/* The context also has the options of --threads and --options. NULL if the library refuses one. */
VTKP_PRINTF(2, 3) vtkp_context *try_context(const struct library *library, const char *format, ...);

/* Ends the program instead of giving NULL. */
vtkp_context *context_in(const struct library *library, const char *settings);

void check_in(const struct library *library, const vtkp_context *context, int status);

/* An image with one array: a cube if `side` is above 0, or else a line. */
vtkp_dataset *image_in(const struct library *library, const vtkp_array *array, int64_t side);

#endif
