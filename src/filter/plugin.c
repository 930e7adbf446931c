/* The filter as a plugin, which is not part of the library. It is not linked to HDF5, since a
 * process may hold several copies of that, as one with h5py and VTK does. It looks up its functions
 * in whichever copy calls it. */
#include "base/bits.h"
#include "base/loader.h"
#include "filter/filter.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

/* This is HDF5's H5Z_class2_t. */
struct filter_class {
    int version, number;
    unsigned can_encode, can_decode;
    const char *name;
    int (*can_apply)(int64_t properties, int64_t type, int64_t space);
    int (*set_local)(int64_t properties, int64_t type, int64_t space);
    size_t (*apply)(unsigned flags, size_t count, const unsigned parameters[], size_t size,
                    size_t *capacity, void **buffer);
};

/* Returns false for an HDF5 that hides or renames its functions, as VTK's does. Decoding needs
 * none of them. */
static bool find_calls(const void *caller, struct vtkp_filter_calls *hdf5)
{
    bool has_all = true;
#define FIND(name, result, arguments)                                                              \
    hdf5->name = (result(*) arguments)vtkp_find_function(caller, #name); /* NOLINT */              \
    has_all &= hdf5->name != NULL;
    VTKP_FILTER_CALLS(FIND)
#undef FIND
    return has_all;
}

static int set_local(int64_t properties, int64_t type, VTKP_UNUSED int64_t space)
{
    struct vtkp_filter_calls hdf5;
    if (!find_calls(__builtin_return_address(0), &hdf5))
        return -1;
    const char *cause = vtkp_filter_set_local(&hdf5, properties, type);
    if (cause)
        vtkp_filter_report(&hdf5, cause);
    return cause ? -1 : 0;
}

static size_t apply(unsigned flags, size_t count, const unsigned parameters[], size_t size,
                    size_t *capacity, void **buffer)
{
    struct vtkp_filter_calls hdf5;
    const char *cause = vtkp_filter_apply(flags, count, parameters, &size, capacity, buffer);
    if (cause && find_calls(__builtin_return_address(0), &hdf5))
        vtkp_filter_report(&hdf5, cause);
    return cause ? 0 : size;
}

EXPORT int H5PLget_plugin_type(void);
EXPORT const void *H5PLget_plugin_info(void);

int H5PLget_plugin_type(void)
{
    return 0; /* H5PL_TYPE_FILTER */
}

const void *H5PLget_plugin_info(void)
{
    static const struct filter_class filter = {
        1, VTKP_FILTER_NUMBER, true, true, VTKP_FILTER_NAME, NULL, set_local, apply,
    };
    return &filter;
}
