#include "hdf5_hash.h"

#include <hdf5.h>

struct walk {
    struct hash hash;
    bool hashes_addresses;
};

/* Returns the number of values. */
static size_t hash_type_and_shape(struct hash *hash, hid_t type, hid_t space)
{
    hsize_t lengths[H5S_MAX_RANK];
    H5T_class_t kind = H5Tget_class(type);
    hash_number(hash, kind);
    hash_number(hash, H5Tis_variable_str(type) > 0 ? -1 : (int64_t)H5Tget_size(type));
    hash_number(hash, kind == H5T_STRING ? (int)H5Tget_cset(type) : (int)H5Tget_order(type));
    if (kind != H5T_FLOAT)
        hash_number(hash, kind == H5T_STRING ? (int)H5Tget_strpad(type) : (int)H5Tget_sign(type));
    int axes = H5Sget_simple_extent_dims(space, lengths, NULL);
    hash_number(hash, axes);
    for (int axis = 0; axis < axes; axis++)
        hash_number(hash, (int64_t)lengths[axis]);
    return (size_t)H5Sget_simple_extent_npoints(space);
}

/* The owner is an attribute or a dataset. */
static void hash_values(struct hash *hash, hid_t owner)
{
    bool is_attribute = H5Iget_type(owner) == H5I_ATTR;
    hid_t type = is_attribute ? H5Aget_type(owner) : H5Dget_type(owner);
    hid_t space = is_attribute ? H5Aget_space(owner) : H5Dget_space(owner);
    size_t count = hash_type_and_shape(hash, type, space), size = count * H5Tget_size(type);
    void *values = calloc(size + 1, 1);
    assert_true((is_attribute ? H5Aread(owner, type, values)
                              : H5Dread(owner, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values)) >= 0);
    struct hash of_values = { 0 };
    if (H5Tis_variable_str(type) > 0)
        for (char **text = values; count-- > 0; H5free_memory(*text++))
            hash_text(&of_values, *text ? *text : "");
    else
        hash_bytes(&of_values, values, size);
    hash_number(hash, (int64_t)of_values.value);
    free(values);
    assert_true(H5Tclose(type) >= 0 && H5Sclose(space) >= 0);
}

static herr_t hash_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *hash)
{
    (void)info;
    hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT);
    hash_text(hash, name);
    hash_values(hash, attribute);
    return H5Aclose(attribute);
}

static void hash_filters(struct hash *hash, hid_t properties)
{
    for (int i = 0; i < H5Pget_nfilters(properties); i++) {
        unsigned flags, settings[4];
        size_t count = VTKP_COUNT_OF(settings);
        hash_number(
            hash, H5Pget_filter2(properties, (unsigned)i, &flags, &count, settings, 0, NULL, NULL));
        hash_number(hash, flags);
        for (size_t at = 0; at < VTKP_MIN(count, VTKP_COUNT_OF(settings)); at++)
            hash_number(hash, settings[at]);
    }
}

static void hash_chunks(struct walk *walk, hid_t dataset, hid_t properties)
{
    hsize_t shape[H5S_MAX_RANK], start[H5S_MAX_RANK], count;
    int axes = H5Pget_chunk(properties, H5S_MAX_RANK, shape);
    for (int axis = 0; axis < axes; axis++)
        hash_number(&walk->hash, (int64_t)shape[axis]);
    hid_t space = H5Dget_space(dataset);
    assert_true(H5Dget_num_chunks(dataset, space, &count) >= 0);
    for (hsize_t chunk = 0; chunk < count; chunk++) {
        uint32_t skipped_filters;
        haddr_t address;
        hsize_t size;
        assert_true(H5Dget_chunk_info(dataset, space, chunk, start, NULL, &address, &size) >= 0);
        void *bytes = malloc(size);
#if H5_VERSION_GE(2, 0, 0)
        assert_true(H5Dread_chunk(dataset, H5P_DEFAULT, start, &skipped_filters, bytes,
                                  &(size_t){ size }) >= 0);
#else
        assert_true(H5Dread_chunk(dataset, H5P_DEFAULT, start, &skipped_filters, bytes) >= 0);
#endif
        hash_bytes(&walk->hash, bytes, size);
        hash_number(&walk->hash, skipped_filters);
        hash_number(&walk->hash, walk->hashes_addresses ? (int64_t)address : 0);
        free(bytes);
    }
    assert_true(H5Sclose(space) >= 0);
}

static void hash_dataset(struct walk *walk, hid_t dataset)
{
    hid_t properties = H5Dget_create_plist(dataset);
    hash_number(&walk->hash, H5Pget_layout(properties));
    hash_filters(&walk->hash, properties);
    if (H5Pget_layout(properties) == H5D_CHUNKED)
        hash_chunks(walk, dataset, properties);
    hash_values(&walk->hash, dataset);
    assert_true(H5Pclose(properties) >= 0);
}

static herr_t hash_object(hid_t root, const char *path, const H5L_info_t *info, void *state)
{
    (void)info;
    struct walk *walk = state;
    hid_t object = H5Oopen(root, path, H5P_DEFAULT);
    hash_text(&walk->hash, path);
    assert_true(
        H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, NULL, hash_attribute, &walk->hash) >= 0);
    if (H5Iget_type(object) == H5I_DATASET)
        hash_dataset(walk, object);
    return H5Oclose(object);
}

struct hash take_hdf5_output(const char *path)
{
    struct walk walk = { .hashes_addresses = strstr(path, ".vtkhdf") != NULL };
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    assert_true(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, hash_object, &walk) >= 0);
    assert_true(H5Fclose(file) >= 0 && remove(path) == 0);
    return walk.hash;
}
