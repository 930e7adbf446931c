/* The HDF5 filter of the predictive codec. It includes no header of HDF5 and calls it only through
 * a table, so that one plugin serves every HDF5. docs/choosing.md shows its use. */
#ifndef VTKP_FILTER_FILTER_H
#define VTKP_FILTER_FILTER_H

#include <stddef.h>
#include <stdint.h>

/* HDF5 leaves the numbers from 32768 to private use. */
enum { VTKP_FILTER_NUMBER = 47987 };

/* The file keeps this, and h5dump prints it for a reader who lacks the plugin. */
#define VTKP_FILTER_NAME "vtkpress delta (set HDF5_PLUGIN_PATH to lib/hdf5/plugin of vtkpress)"

/* These are the functions of HDF5 that the filter uses, with their results and arguments since
 * HDF5 1.10. An int64_t is an id, and a `void *` stands for a pointer to a type of HDF5's own. */
#define VTKP_FILTER_CALLS(X)                                                                       \
    X(H5Pget_chunk, int, (int64_t, int, void *))                                                   \
    X(H5Pget_filter2, int,                                                                         \
      (int64_t, unsigned, unsigned *, size_t *, unsigned *, size_t, char *, unsigned *))           \
    X(H5Pget_filter_by_id2, int,                                                                   \
      (int64_t, int, unsigned *, size_t *, unsigned *, size_t, char *, unsigned *))                \
    X(H5Pmodify_filter, int, (int64_t, int, unsigned, size_t, const unsigned *))                   \
    X(H5Pfill_value_defined, int, (int64_t, void *))                                               \
    X(H5Pget_fill_value, int, (int64_t, int64_t, void *))                                          \
    X(H5Tget_class, int, (int64_t))                                                                \
    X(H5Tget_size, size_t, (int64_t))                                                              \
    X(H5Tget_order, int, (int64_t))                                                                \
    X(H5Tget_sign, int, (int64_t))                                                                 \
    X(H5Tget_ebias, size_t, (int64_t))                                                             \
    X(H5Tget_fields, int, (int64_t, size_t *, size_t *, size_t *, size_t *, size_t *))             \
    X(H5Eregister_class, int64_t, (const char *, const char *, const char *))                      \
    X(H5Ecreate_msg, int64_t, (int64_t, int, const char *))                                        \
    X(H5Epush2, int,                                                                               \
      (int64_t, const char *, const char *, unsigned, int64_t, int64_t, int64_t, const char *,     \
       ...))

struct vtkp_filter_calls {
#define VTKP_MEMBER(name, result, arguments) result(*name) arguments; /* NOLINT */
    VTKP_FILTER_CALLS(VTKP_MEMBER)
#undef VTKP_MEMBER
};

/* These two do the work of HDF5's callbacks. They return NULL, or the cause of a failure. */

/* Adds the type, the shape of a chunk and the fill value to a new dataset's parameters. */
const char *vtkp_filter_set_local(const struct vtkp_filter_calls *hdf5, int64_t properties,
                                  int64_t type);

/* Replaces a buffer from malloc() that has `*size` bytes in use. After a failure it still holds
 * its values, within their bound. */
const char *vtkp_filter_apply(unsigned flags, size_t count, const unsigned parameters[],
                              size_t *size, size_t *capacity, void **buffer);

/* Puts the cause of a failure on HDF5's stack of errors, where the user will see it. */
void vtkp_filter_report(const struct vtkp_filter_calls *hdf5, const char *cause);

#endif
