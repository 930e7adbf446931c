#include "hdf5/filters.h"

#include "base/loader.h"
#include "filter/filter.h"

static const struct vtkp_filter_calls linked = {
#define LINK(name, result, arguments) (result(*) arguments)(vtkp_any_function) name, /* NOLINT */
    VTKP_FILTER_CALLS(LINK)
#undef LINK
};

static herr_t set_local(hid_t properties, hid_t type, hid_t space)
{
    const char *cause = vtkp_filter_set_local(&linked, properties, type, space);
    if (cause)
        vtkp_filter_report(&linked, cause);
    return cause ? -1 : 0;
}

static size_t apply(unsigned flags, size_t count, const unsigned parameters[], size_t size,
                    size_t *capacity, void **buffer)
{
    const char *cause = vtkp_filter_apply(flags, count, parameters, &size, capacity, buffer);
    if (cause)
        vtkp_filter_report(&linked, cause);
    return cause ? 0 : size;
}

herr_t vtkp_h5_declare_delta(hid_t properties)
{
    static const H5Z_class2_t filter = {
        H5Z_CLASS_T_VERS, VTKP_FILTER_NUMBER, 1, 1, VTKP_FILTER_NAME, NULL, set_local, apply,
    };
    if (H5Zregister(&filter) < 0)
        return -1;
    return H5Pset_filter(properties, VTKP_FILTER_NUMBER, H5Z_FLAG_OPTIONAL, 0, NULL);
}
