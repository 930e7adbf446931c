/* An array as the one dataset of a real HDF5 file. Times cover the dataset from its creation or
 * opening to its closing, and leave out those of the file. */
#include "hdf5_format.h"

#if VTKP_HAVE_HDF5
#include <stdlib.h>

#include "hdf5/objects.h"
#include "trial.h"
#include "write_case.h"

enum { GZIP_LEVEL = 4 };

static int shape_of(const struct sample *sample, int64_t shape[4])
{
    int axes = 0;
    for (int axis = 2; axis >= 0; axis--)
        if (axis == 0 || sample->dims[axis] > 1)
            shape[axes++] = sample->dims[axis];
    if (sample->components > 1)
        shape[axes++] = sample->components;
    return axes;
}

static hid_t checked(hid_t result)
{
    if (result < 0)
        die("HDF5 has failed");
    return result;
}

hid_t create_file(const char *path)
{
    return checked(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
}

int write_directly(hid_t file, const struct sample *sample, vtkp_context *context)
{
    const vtkp_array array = view_of(sample);
    int64_t shape[4];
    int axes = shape_of(sample, shape);
    return vtkp_hdf5_write_array(context, file, "values", &array, axes, shape);
}

void write_through_filters(hid_t file, const struct sample *sample, hid_t properties)
{
    struct vtkp_error error;
    struct vtkp_h5 h5 = vtkp_enter_h5(&error);
    int64_t shape[4];
    int axes = shape_of(sample, shape);
    hid_t type = vtkp_h5_stored_type(sample->type);
    hid_t dataset = vtkp_h5_dataset(&h5, file, "values", type, vtkp_h5_space(&h5, axes, shape),
                                    H5Pcopy(properties));
    vtkp_h5_check(&h5, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, sample->bytes));
    vtkp_h5_close(&h5, dataset);
    if (vtkp_leave_h5(&h5) != VTKP_OK)
        die("%s", error.message);
}

void read_values(hid_t file, const struct sample *destination)
{
    hid_t dataset = checked(H5Dopen2(file, "values", H5P_DEFAULT));
    checked(H5Dread(dataset, vtkp_h5_stored_type(destination->type), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                    destination->bytes));
    H5Dclose(dataset);
}

hid_t gzip_in_same_chunks(hid_t file)
{
    hid_t dataset = checked(H5Dopen2(file, "values", H5P_DEFAULT));
    hid_t properties = H5Dget_create_plist(dataset);
    H5Dclose(dataset);
    H5Premove_filter(properties, H5Z_FILTER_ALL);
    H5Pset_shuffle(properties);
    H5Pset_deflate(properties, GZIP_LEVEL);
    return properties;
}

/* ---- As the format of a trial ---- */

struct open_file {
    hid_t id, gzip; /* The second is 0 for our own chunks. */
    char path[4096];
};

static void encode(void *state)
{
    struct trial *trial = state;
    const struct open_file *file = trial->state;
    if (file->gzip)
        write_through_filters(file->id, trial->sample, file->gzip);
    else
        check(trial->context, write_directly(file->id, trial->sample, trial->context));
}

static void start_afresh(void *state)
{
    struct open_file *file = ((struct trial *)state)->state;
    checked(H5Fclose(file->id));
    remove_file(file->path);
    file->id = create_file(file->path);
}

static bool open_file(struct trial *trial)
{
    static int files;
    struct open_file *file = trial->state = allocate(sizeof *file);
    name_file(file->path, files++);
    file->id = create_file(file->path);
    int status = write_directly(file->id, trial->sample, trial->context);
    /* ZFP cannot keep every array within its bound. */
    if (status == VTKP_ERROR_DATA && strstr(trial->compressor->options, "codec=zfp"))
        return false;
    check(trial->context, status);
    if (trial->compressor->format == &hdf5_gzip_format)
        file->gzip = gzip_in_same_chunks(file->id);
    start_afresh(trial);
    return true;
}

static bool finish(struct trial *trial)
{
    struct open_file *file = trial->state;
    encode(trial);
    checked(H5Fclose(file->id));
    file->id = checked(H5Fopen(file->path, H5F_ACC_RDONLY, H5P_DEFAULT));
    hsize_t size;
    checked(H5Fget_filesize(file->id, &size));
    trial->file_size = (int64_t)size;
    hid_t dataset = checked(H5Dopen2(file->id, "values", H5P_DEFAULT));
    trial->stored_size = (int64_t)H5Dget_storage_size(dataset);
    hid_t properties = H5Dget_create_plist(dataset);
    /* This also looks for a plugin, which ZFP's chunks need. */
    bool has_filter =
        H5Pget_nfilters(properties) == 0 ||
        H5Zfilter_avail(H5Pget_filter2(properties, 0, NULL, NULL, NULL, 0, NULL, NULL)) > 0;
    H5Pclose(properties);
    H5Dclose(dataset);
    return has_filter;
}

static void decode(void *state)
{
    struct trial *trial = state;
    read_values(((struct open_file *)trial->state)->id, &trial->restored);
}

static void close_file(struct trial *trial)
{
    struct open_file *file = trial->state;
    if (file->gzip)
        H5Pclose(file->gzip);
    checked(H5Fclose(file->id));
    remove_file(file->path);
    free(file);
}

const struct format hdf5_format = { open_file, encode, start_afresh, finish, decode, close_file };
const struct format hdf5_gzip_format = {
    open_file, encode, start_afresh, finish, decode, close_file,
};
#endif
