#include "hdf5/read/dataset.h"

#include "filter/filter.h"
#include "hdf5/read/groups.h"

enum {
    /* HDF5 reads data without chunks in parts of about this many values. */
    PLAIN_CHUNK = 1 << 16,
    /* Deflate expands by at most this factor. It also covers files that reserve space for later
     * steps. */
    USUAL_EXPANSION = 1032,
    /* Other filters, such as delta, can shrink a constant chunk to a few dozen bytes. */
    ANY_EXPANSION = 1 << 16,
    /* HDF5 advises a prime, well above the number of chunks that its cache holds. */
    CACHE_SLOTS = 521,
    FILTER_NAME_CAPACITY = 128,
};

hid_t vtkp_h5_open_file(struct vtkp_h5_session *session, const char *path,
                        const struct vtkp_input *memory)
{
    const hid_t access = vtkp_h5_try(session, H5Pcreate(H5P_FILE_ACCESS));
    if (memory) {
        vtkp_h5_try(session, H5Pset_fapl_core(access, 1, false));
        vtkp_h5_try(session,
                    H5Pset_file_image(access, (void *)memory->memory, (size_t)memory->size));
    }
    const hid_t file = vtkp_h5_try(session, H5Fopen(path, H5F_ACC_RDONLY, access));
    vtkp_h5_close(&session->h5, access);
    return file;
}

hid_t vtkp_h5_id(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset)
{
    struct vtkp_h5_file *file = session->file;
    if (dataset->id >= 0 || !vtkp_h5_ok(session))
        return vtkp_h5_ok(session) ? dataset->id : H5I_INVALID_HID;
    struct vtkp_h5_dataset **place = &file->open[file->opened++ % VTKP_H5_OPEN_DATASETS];
    if (*place) {
        vtkp_h5_close(&session->h5, (*place)->id);
        (*place)->id = H5I_INVALID_HID;
    }
    const hid_t other =
        dataset->file ? vtkp_h5_open_file(session, dataset->file, NULL) : H5I_INVALID_HID;
    const hid_t access = vtkp_h5_try(session, H5Pcreate(H5P_DATASET_ACCESS));
    vtkp_h5_try(session, H5Pset_chunk_cache(access, CACHE_SLOTS, VTKP_H5_CHUNK_CACHE, 1));
    dataset->id =
        vtkp_h5_try(session, H5Dopen2(dataset->file ? other : file->id, dataset->path, access));
    *place = dataset->id >= 0 ? dataset : NULL;
    vtkp_h5_close(&session->h5, access);
    vtkp_h5_close(&session->h5, other);
    return dataset->id;
}

hid_t vtkp_h5_value_type(const struct vtkp_h5_dataset *dataset)
{
    const hid_t big_endian[] = { H5T_STD_I8BE,   H5T_STD_U8BE,  H5T_STD_I16BE, H5T_STD_U16BE,
                                 H5T_STD_I32BE,  H5T_STD_U32BE, H5T_STD_I64BE, H5T_STD_U64BE,
                                 H5T_IEEE_F32BE, H5T_IEEE_F64BE };
    return dataset->is_big_endian ? big_endian[dataset->type - VTKP_INT8]
                                  : vtkp_h5_stored_type(dataset->type);
}

/* Any other number, such as a half or h5py's boolean, becomes the nearest type that holds it. */
static void describe_type(struct vtkp_h5_dataset *dataset, hid_t type)
{
    const H5T_class_t kind = H5Tget_class(type);
    const size_t size = H5Tget_size(type);
    dataset->type = kind == H5T_STRING ? VTKP_STRING : VTKP_UINT8;
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) {
        dataset->fault = kind == H5T_STRING ? NULL : "it holds neither numbers nor strings";
        return;
    }
    const int width = size <= 1 ? 0 : size <= 2 ? 1 : size <= 4 ? 2 : 3;
    dataset->type = kind == H5T_FLOAT ? (size <= 4 ? VTKP_FLOAT32 : VTKP_FLOAT64)
                                      : VTKP_INT8 + 2 * width + (H5Tget_sign(type) == H5T_SGN_NONE);
    dataset->is_big_endian = H5Tget_order(type) == H5T_ORDER_BE;
    dataset->is_converted = H5Tequal(type, vtkp_h5_value_type(dataset)) <= 0;
}

static int64_t product_of(const hsize_t *sizes, int axes, int64_t *lengths)
{
    int64_t product = 1, bound = 1;
    for (int axis = 0; axis < axes; axis++) {
        lengths[axis] = (int64_t)VTKP_MIN(sizes[axis], (hsize_t)VTKP_LARGEST_ARRAY);
        if (!vtkp_multiply(bound, VTKP_MAX(lengths[axis], 1), &bound) ||
            bound > VTKP_LARGEST_ARRAY / 8)
            return VTKP_UNKNOWN;
        product *= lengths[axis];
    }
    return product;
}

static void describe_shape(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset,
                           hid_t space)
{
    hsize_t sizes[H5S_MAX_RANK] = { H5Sget_simple_extent_type(space) == H5S_SCALAR };
    const int axes = (int)vtkp_h5_try(session, H5Sget_simple_extent_dims(space, sizes, NULL));
    dataset->axes = axes < 1 || axes > VTKP_H5_MOST_AXES ? 1 : axes;
    dataset->values = product_of(sizes, dataset->axes, dataset->lengths);
    if (axes > VTKP_H5_MOST_AXES)
        dataset->fault = "it has more axes than any array of VTKHDF";
    if (dataset->values == VTKP_UNKNOWN)
        VTKP_H5_DAMAGED(session, "its size overflows");
}

static void describe_filter(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset,
                            hid_t properties, unsigned index)
{
    struct vtkp_h5_filters *filters = &dataset->filters;
    char name[FILTER_NAME_CAPACITY] = "";
    unsigned first_parameter = 0;
    size_t parameters = 1;
    const hid_t filter =
        vtkp_h5_try(session, H5Pget_filter2(properties, index, NULL, &parameters, &first_parameter,
                                            sizeof name, name, NULL));
    const bool is_known = filter == H5Z_FILTER_SHUFFLE || filter == H5Z_FILTER_FLETCHER32;
    filters->are_ours &= !filters->codec;
    if (filter == H5Z_FILTER_SHUFFLE && index == 0 &&
        first_parameter == (unsigned)vtkp_type_size(vtkp_unit_type(dataset->type)))
        filters->has_shuffle = true;
    else if (filter == H5Z_FILTER_DEFLATE || filter == VTKP_FILTER_NUMBER)
        filters->codec = filter == H5Z_FILTER_DEFLATE ? &vtkp_codec_zlib : &vtkp_codec_delta;
    else
        filters->are_ours = false;
    if (!is_known)
        dataset->compressor = filter == H5Z_FILTER_DEFLATE   ? "zlib"
                              : filter == VTKP_FILTER_NUMBER ? "delta"
                                                             : "other";
    if (!is_known && filter != H5Z_FILTER_DEFLATE)
        dataset->most_expansion = ANY_EXPANSION;
    if (filter >= 0 && H5Zfilter_avail((H5Z_filter_t)filter) <= 0)
        dataset->fault = vtkp_h5_keep_text(
            session, vtkp_h5_print(session,
                                   "HDF5 lacks its filter %d (%.*s); set HDF5_PLUGIN_PATH to a "
                                   "folder that has it",
                                   (int)filter, FILTER_NAME_CAPACITY - 1, name));
}

static void describe_chunks(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset,
                            hid_t properties)
{
    hsize_t sizes[VTKP_H5_MOST_AXES] = { 0 };
    unsigned leaves_edges_plain = 0;
    const hid_t axes = vtkp_h5_try(session, H5Pget_chunk(properties, dataset->axes, sizes));
    vtkp_h5_try(session, H5Pget_chunk_opts(properties, &leaves_edges_plain));
    dataset->chunk_values = product_of(sizes, dataset->axes, dataset->chunk);
    if (axes != dataset->axes || dataset->chunk_values < 1)
        VTKP_H5_DAMAGED(session, "its chunks do not fit its shape");
    if (dataset->chunk_values > VTKP_LARGEST_BLOCK / vtkp_type_size(vtkp_unit_type(dataset->type)))
        dataset->fault = "its chunks are larger than 1.96 GiB";
    dataset->filters.are_ours = !leaves_edges_plain && !dataset->is_converted;
    const hid_t filters = vtkp_h5_try(session, H5Pget_nfilters(properties));
    for (unsigned index = 0; index < filters; index++)
        describe_filter(session, dataset, properties, index);
}

static void describe_storage(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset)
{
    const hid_t properties = vtkp_h5_try(session, H5Dget_create_plist(dataset->id));
    dataset->layout = (H5D_layout_t)vtkp_h5_try(session, H5Pget_layout(properties));
    dataset->chunk_values = 1;
    for (int axis = dataset->axes; axis-- > 0;) {
        dataset->chunk[axis] =
            VTKP_MAX(VTKP_MIN(dataset->lengths[axis], PLAIN_CHUNK / dataset->chunk_values), 1);
        dataset->chunk_values *= dataset->chunk[axis];
    }
    if (dataset->layout == H5D_CHUNKED && !dataset->fault)
        describe_chunks(session, dataset, properties);
    vtkp_h5_close(&session->h5, properties);
    const haddr_t position =
        dataset->layout == H5D_CONTIGUOUS && H5Dget_storage_size(dataset->id) > 0
            ? H5Dget_offset(dataset->id)
            : HADDR_UNDEF;
    if (position != HADDR_UNDEF)
        dataset->position = (int64_t)VTKP_MIN(position, (haddr_t)VTKP_LARGEST_ARRAY);
}

static void locate(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset)
{
    const struct vtkp_input_file *top = session->file->top;
    char path[VTKP_LONGEST_PATH] = "";
    struct vtkp_file_facts facts;
    vtkp_h5_try(session, H5Fget_name(dataset->id, path, sizeof path));
    dataset->location = top->absolute;
    dataset->file_size = top->input.size;
    if ((top->absolute && strcmp(path, top->absolute) == 0) || vtkp_os_examine(path, &facts) != 0)
        return;
    dataset->location = vtkp_h5_keep_text(session, path);
    dataset->linked = (struct vtkp_linked_file){ facts.identity, facts.size };
    dataset->file_size = facts.size;
}

struct vtkp_h5_dataset *vtkp_h5_dataset_at(struct vtkp_h5_session *session, const char *file,
                                           const char *path)
{
    struct vtkp_map_entry *entry = vtkp_h5_record(
        session, VTKP_H5_DATASET, file ? vtkp_h5_print(session, "%s: %s", file, path) : path);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    struct vtkp_h5_dataset *dataset = vtkp_h5_keep(session, 1, sizeof *dataset);
    if (!dataset)
        return NULL;
    *dataset = (struct vtkp_h5_dataset){ file ? vtkp_h5_keep_text(session, file) : NULL,
                                         entry->name + strlen(entry->name) - strlen(path),
                                         entry->name,
                                         .id = H5I_INVALID_HID,
                                         .position = VTKP_UNKNOWN,
                                         .stored_size = VTKP_UNKNOWN,
                                         .most_expansion = USUAL_EXPANSION,
                                         .latest_step = INT64_MIN };
    const hid_t id = vtkp_h5_id(session, dataset);
    const hid_t type = vtkp_h5_try(session, H5Dget_type(id)),
                space = vtkp_h5_try(session, H5Dget_space(id));
    if (vtkp_h5_ok(session)) {
        describe_type(dataset, type);
        describe_shape(session, dataset, space);
        describe_storage(session, dataset);
        locate(session, dataset);
    }
    vtkp_h5_close(&session->h5, space);
    vtkp_h5_close(&session->h5, type);
    vtkp_h5_blame(session, dataset->name);
    return entry->value = vtkp_h5_ok(session) ? dataset : NULL;
}

struct vtkp_h5_dataset *vtkp_h5_find(struct vtkp_h5_session *session, const char *group,
                                     const char *name)
{
    const char *path = vtkp_h5_print(session, "%s/%s", group, name);
    const struct vtkp_map_entry *known =
        vtkp_map_find(&session->file->records, VTKP_H5_DATASET, path);
    return (known && known->value) || vtkp_h5_exists(session, path)
               ? vtkp_h5_dataset_at(session, NULL, path)
               : NULL;
}

void vtkp_h5_read(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset,
                  const int64_t *start, const int64_t *count, hid_t memory, void *values)
{
    if (!vtkp_h5_ok(session))
        return;
    hsize_t corner[VTKP_H5_MOST_AXES], sizes[VTKP_H5_MOST_AXES];
    for (int axis = 0; axis < dataset->axes; axis++) {
        corner[axis] = (hsize_t)start[axis];
        sizes[axis] = (hsize_t)count[axis];
    }
    const hid_t id = vtkp_h5_id(session, dataset), space = vtkp_h5_try(session, H5Dget_space(id));
    const hid_t packed = vtkp_h5_try(session, H5Screate_simple(dataset->axes, sizes, NULL));
    if (H5Sget_simple_extent_type(space) == H5S_SIMPLE)
        vtkp_h5_try(session, H5Sselect_hyperslab(space, H5S_SELECT_SET, corner, NULL, sizes, NULL));
    if (vtkp_h5_ok(session))
        vtkp_h5_try(session, H5Dread(id, memory, packed, space, H5P_DEFAULT, values));
    vtkp_h5_close(&session->h5, packed);
    vtkp_h5_close(&session->h5, space);
}
