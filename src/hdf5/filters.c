#include "hdf5/filters.h"

#include "base/bits.h"
#include "base/loader.h"
#include "filter/filter.h"
#include "hdf5/named_filter.h"
#include "hdf5/zfp.h"

static const struct vtkp_filter_calls linked = {
#define LINK(name, result, arguments) (result(*) arguments)(vtkp_any_function) name, /* NOLINT */
    VTKP_FILTER_CALLS(LINK)
#undef LINK
};

static herr_t set_local(hid_t properties, hid_t type, VTKP_UNUSED hid_t space)
{
    const char *cause = vtkp_filter_set_local(&linked, properties, type);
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

herr_t vtkp_h5_register_delta(void)
{
    static const H5Z_class2_t filter = {
        H5Z_CLASS_T_VERS, VTKP_FILTER_NUMBER, 1, 1, VTKP_FILTER_NAME, NULL, set_local, apply,
    };
    return H5Zregister(&filter);
}

/* The parameters of H5Z-ZFP are computed here, so that writing needs no plugin. If one is loaded,
 * it leaves finished parameters as they are, as it must for h5repack. */
static hid_t zfp_properties(struct vtkp_h5 *h5, const struct vtkp_shape *shape, double max_error)
{
    struct vtkp_shape one = *shape; /* A dataset that grows may have no chunk yet. */
    one.lengths[0] = one.chunk_lengths[0];
    struct vtkp_chunk chunk = vtkp_describe_box(&one, 0);
    chunk.max_error = max_error;
    unsigned parameters[VTKP_ZFP_MOST_PARAMETERS];
    size_t count = vtkp_zfp_parameters(&chunk, parameters);
    if (count == 0) {
        h5->status = VTKP_OUT_OF_MEMORY(h5->error);
        return H5I_INVALID_HID;
    }
    hid_t properties = vtkp_h5_named_filter(h5, VTKP_ZFP_FILTER, "H5Z-ZFP");
    vtkp_h5_check(
        h5, H5Pmodify_filter(properties, VTKP_ZFP_FILTER, H5Z_FLAG_OPTIONAL, count, parameters));
    return properties;
}

static hid_t filtered_properties(struct vtkp_h5 *h5, const struct vtkp_h5_placement *placement)
{
    const struct vtkp_shape *shape = &placement->shape;
    if (shape->has_boxes && placement->filter == VTKP_H5_ZFP)
        return zfp_properties(h5, shape, placement->zfp_error);
    hid_t properties = vtkp_h5_properties(h5);
    /* The filter takes its parameters from the dataset. They ask for exact values, so that a later
     * write or copy adds no error to the one that is recorded. */
    if (shape->has_boxes) {
        vtkp_h5_check(h5, vtkp_h5_register_delta());
        vtkp_h5_check(h5,
                      H5Pset_filter(properties, VTKP_FILTER_NUMBER, H5Z_FLAG_OPTIONAL, 0, NULL));
        return properties;
    }
    /* The level serves only those who write into the dataset later. */
    vtkp_h5_check(h5, H5Pset_shuffle(properties));
    vtkp_h5_check(h5,
                  H5Pset_deflate(properties, (unsigned)VTKP_MIN(VTKP_MAX(placement->level, 1), 9)));
    return properties;
}

hid_t vtkp_h5_storage(struct vtkp_h5 *h5, const struct vtkp_h5_placement *placement)
{
    const struct vtkp_shape *shape = &placement->shape;
    hid_t properties = shape->chunks > 0 && placement->filter != VTKP_H5_PLAIN
                           ? filtered_properties(h5, placement)
                           : vtkp_h5_properties(h5);
    if (shape->chunks > 0)
        vtkp_h5_set_chunk(h5, properties, shape);
    return properties;
}

enum vtkp_h5_filter vtkp_h5_filter_of(const struct vtkp_settings *settings)
{
    const struct vtkp_codec_info *codec = settings->method.codec;
    return !vtkp_is_compressed(settings) ? VTKP_H5_PLAIN
           : codec == &vtkp_linked_zfp   ? VTKP_H5_ZFP
           : codec->boxes                ? VTKP_H5_DELTA
                                         : VTKP_H5_DEFLATE;
}

int vtkp_h5_adapt_settings(const struct vtkp_call *call, struct vtkp_settings *settings)
{
    const struct vtkp_codec_info *codec = settings->method.codec;
    if (codec->vtk_name && strcmp(codec->vtk_name, VTKP_ZLIB_COMPRESSOR) != 0)
        return VTKP_FAIL(call->error, VTKP_ERROR_UNSUPPORTED,
                         "HDF5 reads codec '%s' only with a plugin; use fast, zlib or libdeflate",
                         codec->name);
    if (vtkp_option(call->options, VTKP_OPT_ENCODING) != VTKP_ENCODING_RAW)
        return VTKP_REFUSE(call->error, "HDF5 is binary, so option 'encoding' must be raw");
    if (codec == &vtkp_codec_zfp)
        settings->method.codec = &vtkp_linked_zfp;
    return VTKP_OK;
}
