#include "hdf5/objects.h"

struct vtkp_h5 vtkp_enter_h5(struct vtkp_error *error)
{
    struct vtkp_h5 h5 = { error, VTKP_OK, NULL, NULL };
    H5Eget_auto2(H5E_DEFAULT, &h5.callers_printer, &h5.printers_data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return h5;
}

int vtkp_leave_h5(const struct vtkp_h5 *h5)
{
    H5Eset_auto2(H5E_DEFAULT, h5->callers_printer, h5->printers_data);
    return h5->status;
}

static herr_t take_cause(unsigned depth, const H5E_error2_t *record, void *error)
{
    if (depth == 0 && record->desc)
        vtkp_set_error(error, VTKP_ERROR_IO, "HDF5 says: %s", record->desc);
    return 0;
}

hid_t vtkp_h5_check(struct vtkp_h5 *h5, hid_t result)
{
    if (result < 0 && h5->status == VTKP_OK) {
        h5->status = VTKP_FAIL(h5->error, VTKP_ERROR_IO, "HDF5 has failed");
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_cause, h5->error);
    }
    return result;
}

void vtkp_h5_close(struct vtkp_h5 *h5, hid_t id)
{
    if (id >= 0)
        vtkp_h5_check(h5, H5Idec_ref(id));
}

hid_t vtkp_h5_stored_type(int type)
{
    const hid_t types[] = { H5T_STD_I8LE,   H5T_STD_U8LE,  H5T_STD_I16LE, H5T_STD_U16LE,
                            H5T_STD_I32LE,  H5T_STD_U32LE, H5T_STD_I64LE, H5T_STD_U64LE,
                            H5T_IEEE_F32LE, H5T_IEEE_F64LE };
    return types[type - VTKP_INT8];
}

hid_t vtkp_h5_native_type(int type)
{
    return type == VTKP_FLOAT64 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
}

static const hsize_t *as_sizes(int64_t axes, const int64_t *lengths, hsize_t sizes[VTKP_MOST_AXES])
{
    for (int64_t axis = 0; axis < axes; axis++)
        sizes[axis] = (hsize_t)lengths[axis];
    return sizes;
}

hid_t vtkp_h5_space(struct vtkp_h5 *h5, int64_t axes, const int64_t *lengths)
{
    hsize_t sizes[VTKP_MOST_AXES];
    return vtkp_h5_check(h5, H5Screate_simple((int)axes, as_sizes(axes, lengths, sizes), NULL));
}

/* A time of creation would make each file differ. */
static hid_t timeless_properties(struct vtkp_h5 *h5, hid_t kind)
{
    hid_t properties = vtkp_h5_check(h5, H5Pcreate(kind));
    vtkp_h5_check(h5, H5Pset_obj_track_times(properties, false));
    return properties;
}

hid_t vtkp_h5_group(struct vtkp_h5 *h5, hid_t parent, const char *name, bool is_ordered)
{
    hid_t properties = timeless_properties(h5, H5P_GROUP_CREATE);
    if (is_ordered)
        vtkp_h5_check(h5, H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED |
                                                                     H5P_CRT_ORDER_INDEXED));
    hid_t group = vtkp_h5_check(h5, H5Gcreate2(parent, name, H5P_DEFAULT, properties, H5P_DEFAULT));
    vtkp_h5_close(h5, properties);
    return group;
}

hid_t vtkp_h5_properties(struct vtkp_h5 *h5)
{
    return timeless_properties(h5, H5P_DATASET_CREATE);
}

hid_t vtkp_h5_dataset(struct vtkp_h5 *h5, hid_t parent, const char *name, hid_t type, hid_t space,
                      hid_t properties)
{
    hid_t dataset = vtkp_h5_check(
        h5, H5Dcreate2(parent, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
    vtkp_h5_close(h5, space);
    vtkp_h5_close(h5, properties);
    return dataset;
}

void vtkp_h5_set_chunk(struct vtkp_h5 *h5, hid_t properties, const struct vtkp_shape *shape)
{
    hsize_t sizes[VTKP_MOST_AXES];
    vtkp_h5_check(h5, H5Pset_chunk(properties, (int)shape->axes,
                                   as_sizes(shape->axes, shape->chunk_lengths, sizes)));
}

void vtkp_h5_put_chunk(struct vtkp_h5 *h5, hid_t dataset, const struct vtkp_shape *shape,
                       int64_t chunk, const void *bytes, size_t size)
{
    hsize_t sizes[VTKP_MOST_AXES];
    const struct vtkp_region region = vtkp_chunk_region(shape, chunk);
    vtkp_h5_check(h5, H5Dwrite_chunk(dataset, H5P_DEFAULT, 0,
                                     as_sizes(shape->axes, region.start, sizes), size, bytes));
}

static void attach(struct vtkp_h5 *h5, hid_t owner, const char *name, hid_t stored, hid_t native,
                   hid_t space, const void *values)
{
    hid_t attribute =
        vtkp_h5_check(h5, H5Aexists(owner, name) > 0
                              ? H5Aopen(owner, name, H5P_DEFAULT)
                              : H5Acreate2(owner, name, stored, space, H5P_DEFAULT, H5P_DEFAULT));
    vtkp_h5_check(h5, H5Awrite(attribute, native, values));
    vtkp_h5_close(h5, attribute);
    vtkp_h5_close(h5, space);
}

void vtkp_h5_numbers(struct vtkp_h5 *h5, hid_t owner, const char *name, int type,
                     const void *values, int64_t count)
{
    attach(h5, owner, name, vtkp_h5_stored_type(type), vtkp_h5_native_type(type),
           vtkp_h5_space(h5, count > 1, &count), values);
}

void vtkp_h5_text(struct vtkp_h5 *h5, hid_t owner, const char *name, const char *text)
{
    bool is_ascii = true;
    for (const char *at = text; *at; at++)
        is_ascii &= (uint8_t)*at < 128;
    if (H5Aexists(owner, name) > 0)
        vtkp_h5_check(h5, H5Adelete(owner, name));
    hid_t type = vtkp_h5_check(h5, H5Tcopy(H5T_C_S1));
    vtkp_h5_check(h5, H5Tset_size(type, VTKP_MAX(strlen(text), (size_t)1)));
    vtkp_h5_check(h5, H5Tset_strpad(type, H5T_STR_NULLPAD));
    vtkp_h5_check(h5, H5Tset_cset(type, is_ascii ? H5T_CSET_ASCII : H5T_CSET_UTF8));
    attach(h5, owner, name, type, type, vtkp_h5_space(h5, 0, NULL), text);
    vtkp_h5_close(h5, type);
}

void vtkp_h5_rounding(struct vtkp_h5 *h5, hid_t owner, const struct vtkp_rounding *rounding)
{
    if (!rounding->mode)
        return;
    vtkp_h5_text(h5, owner, VTKP_MODE_ATTRIBUTE,
                 vtkp_option_info(rounding->mode, VTKP_OPTION_NAME));
    vtkp_h5_numbers(h5, owner, VTKP_BOUND_ATTRIBUTE, VTKP_FLOAT64, &rounding->bound, 1);
    if (rounding->mode != VTKP_OPT_KEEP_BITS)
        vtkp_h5_numbers(h5, owner, VTKP_MAX_ERROR_ATTRIBUTE, VTKP_FLOAT64, &rounding->max_error, 1);
}
