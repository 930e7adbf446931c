#include "hdf5/named_filter.h"

/* HDF5 refuses to open a file in memory if one of that name exists on the disk. */
#define NO_PATH "vtkpress/in memory/only"

/* In the first version of the format there are no checksums, and a filter's name follows four
 * 16-bit words, of which the first is its number. The file takes about 1,400 bytes. */
enum { NUMBER_BEFORE_NAME = 8, IMAGE_CAPACITY = 4096 };

static size_t make_image(struct vtkp_h5 *h5, hid_t access, uint8_t image[IMAGE_CAPACITY])
{
    hid_t file = vtkp_h5_check(h5, H5Fcreate(NO_PATH, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    hid_t properties = vtkp_h5_properties(h5);
    vtkp_h5_check(h5, H5Pset_chunk(properties, 1, (const hsize_t[]){ 1 }));
    vtkp_h5_check(h5, H5Pset_shuffle(properties));
    vtkp_h5_close(h5, vtkp_h5_dataset(h5, file, "a", H5T_STD_U8LE,
                                      vtkp_h5_space(h5, 1, (const int64_t[]){ 1 }), properties));
    vtkp_h5_check(h5, H5Fflush(file, H5F_SCOPE_LOCAL));
    hid_t size = vtkp_h5_check(h5, H5Fget_file_image(file, image, IMAGE_CAPACITY));
    vtkp_h5_close(h5, file);
    return (size_t)VTKP_MAX(size, 0);
}

hid_t vtkp_h5_named_filter(struct vtkp_h5 *h5, unsigned number,
                           const char name[VTKP_FILTER_NAME_SIZE])
{
    uint8_t image[IMAGE_CAPACITY];
    hid_t access = vtkp_h5_check(h5, H5Pcreate(H5P_FILE_ACCESS));
    vtkp_h5_check(h5, H5Pset_fapl_core(access, IMAGE_CAPACITY, false));
    vtkp_h5_check(h5, H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V18));
    size_t size = make_image(h5, access, image);
    for (size_t at = NUMBER_BEFORE_NAME; at + VTKP_FILTER_NAME_SIZE <= size; at++)
        if (memcmp(image + at, "shuffle", VTKP_FILTER_NAME_SIZE) == 0) {
            memcpy(image + at, name, VTKP_FILTER_NAME_SIZE);
            vtkp_store_le(image + at - NUMBER_BEFORE_NAME, number, 2);
        }
    vtkp_h5_check(h5, H5Pset_file_image(access, image, size));
    hid_t file = vtkp_h5_check(h5, H5Fopen(NO_PATH, H5F_ACC_RDONLY, access));
    hid_t dataset = vtkp_h5_check(h5, H5Dopen2(file, "a", H5P_DEFAULT));
    hid_t properties = vtkp_h5_check(h5, H5Dget_create_plist(dataset));
    vtkp_h5_check(h5, H5Pset_obj_track_times(properties, false));
    vtkp_h5_close(h5, dataset);
    vtkp_h5_close(h5, file);
    vtkp_h5_close(h5, access);
    return properties;
}
