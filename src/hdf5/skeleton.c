/* Chunks form a regular grid, and pieces do not. So with several pieces, each has its own datasets
 * under /Pieces, and VTK's are virtual ones that join them. No value then passes between ranks. */
#include "hdf5/skeleton.h"

#include <stdio.h>

#include "base/number.h"
#include "block/ranges.h"
#include "dataset/coverage.h"
#include "hdf5/filters.h"

enum { NAME_CAPACITY = 64 };

struct part {
    const struct vtkp_piece_record *piece;
    const struct vtkp_array_record *array; /* the next to be listed */
};

struct skeleton {
    struct vtkp_h5 h5;
    struct vtkp_h5_driver *driver;
    const struct vtkp_document *document;
    struct part *parts;
    int64_t pieces, whole[6], dims[3];
    hid_t groups[VTKP_PLACES], piece_group;
};

static bool is_image(const struct skeleton *skeleton)
{
    return skeleton->document->dataset->kind->flags & VTKP_HAS_EXTENT;
}

static const struct vtkp_array_record *record_after(const struct vtkp_array_record *record)
{
    return (const void *)((const uint8_t *)record + vtkp_array_record_size(&record->shape));
}

static void find_parts(struct skeleton *skeleton, const uint8_t *records)
{
    const struct vtkp_document *document = skeleton->document;
    for (int64_t i = 0; i < skeleton->pieces; i++) {
        const struct vtkp_piece_record *piece = (const void *)records;
        const struct vtkp_array_record *array = (const void *)(piece + 1);
        skeleton->parts[i] = (struct part){ piece, array };
        for (int64_t entry = i ? document->field_count : 0; entry < document->contents.count;
             entry++)
            array = record_after(array);
        records = (const uint8_t *)array;
        vtkp_enclose(skeleton->whole, piece->extent);
    }
    for (size_t axis = 0; axis < 3; axis++)
        skeleton->dims[axis] = skeleton->whole[2 * axis + 1] - skeleton->whole[2 * axis] + 1;
}

static hid_t list_chunks(struct skeleton *skeleton, hid_t parent, const char *name,
                         const struct vtkp_entry *entry, const struct vtkp_array_record *array)
{
    struct vtkp_h5 *h5 = &skeleton->h5;
    hid_t dataset =
        vtkp_h5_chunked(h5, parent, name, &array->shape, &skeleton->document->contents.settings,
                        &entry->plan.source.rounding);
    int64_t position = array->position, listed = 0;
    for (int64_t chunk = 0; chunk < array->shape.chunks && h5->status == VTKP_OK; chunk++) {
        vtkp_list_chunk(h5, skeleton->driver, dataset, &array->shape, chunk, position,
                        array->sizes[chunk]);
        listed += array->sizes[chunk];
        position = listed == array->split ? array->rest_position : position + array->sizes[chunk];
    }
    return dataset;
}

static struct vtkp_shape joined_shape(const struct skeleton *skeleton,
                                      const struct vtkp_entry *entry)
{
    struct vtkp_shape joined = skeleton->parts[0].array->shape;
    for (int64_t i = 1; i < skeleton->pieces; i++) {
        const struct vtkp_shape *shape = &skeleton->parts[i].array->shape;
        joined.type = shape->type == joined.type ? joined.type : VTKP_INT64;
        joined.lengths[0] += shape->lengths[0];
    }
    if (!is_image(skeleton))
        return joined;
    vtkp_shape_of_image(skeleton->dims, entry->input.place, &joined);
    if (joined.has_components)
        joined.lengths[joined.axes++] = entry->input.source.components;
    return joined;
}

/* Returns false if the piece has nothing to give. `rows` counts those of earlier pieces. */
static bool select_part(struct skeleton *skeleton, const struct part *part, int place,
                        const struct vtkp_shape *joined, int64_t rows, hid_t space)
{
    hsize_t start[VTKP_MOST_AXES] = { (hsize_t)rows }, count[VTKP_MOST_AXES];
    for (int64_t axis = 0; axis < joined->axes; axis++)
        count[axis] = (hsize_t)(axis == 0 ? &part->array->shape : joined)->lengths[axis];
    struct vtkp_shape box;
    vtkp_shape_of_image(skeleton->dims, place, &box);
    for (int64_t axis = 0; is_image(skeleton) && axis < box.axes; axis++) {
        const int64_t *bounds = part->piece->extent + 2 * axis;
        int64_t length =
            bounds[1] - bounds[0] + (place == VTKP_POINT_DATA || skeleton->dims[axis] == 1);
        if (length <= 0)
            return false;
        start[box.axes - 1 - axis] = (hsize_t)(bounds[0] - skeleton->whole[2 * axis]);
        count[box.axes - 1 - axis] = (hsize_t)length;
    }
    return part->array->shape.chunks > 0 &&
           vtkp_h5_check(&skeleton->h5,
                         H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL)) >= 0;
}

static hid_t join_parts(struct skeleton *skeleton, int64_t index, const char *name)
{
    struct vtkp_h5 *h5 = &skeleton->h5;
    const struct vtkp_entry *entry = &skeleton->document->contents.entries[index];
    const struct vtkp_shape joined = joined_shape(skeleton, entry);
    hid_t space = vtkp_h5_space(h5, joined.axes, joined.lengths);
    hid_t properties = vtkp_h5_properties(h5);
    for (int64_t i = 0, rows = 0; i < skeleton->pieces && h5->status == VTKP_OK; i++) {
        const struct vtkp_array_record *array = skeleton->parts[i].array;
        if (select_part(skeleton, &skeleton->parts[i], entry->input.place, &joined, rows, space)) {
            char path[NAME_CAPACITY];
            (void)snprintf(path, sizeof path, "/Pieces/array%" PRId64 "_rank%" PRId64, index, i);
            vtkp_h5_close(h5, list_chunks(skeleton, skeleton->piece_group, path, entry, array));
            hid_t own = vtkp_h5_space(h5, array->shape.axes, array->shape.lengths);
            vtkp_h5_check(h5, H5Pset_virtual(properties, space, ".", path, own));
            vtkp_h5_close(h5, own);
        }
        rows += array->shape.lengths[0];
    }
    vtkp_h5_check(h5, H5Sselect_all(space));
    return vtkp_h5_dataset(h5, skeleton->groups[entry->input.place], name,
                           vtkp_h5_stored_type((int)joined.type), space, properties);
}

static hid_t write_list(struct vtkp_h5 *h5, hid_t parent, const char *name, hid_t stored,
                        hid_t native, const void *values, int64_t count)
{
    hid_t dataset = vtkp_h5_dataset(h5, parent, name, stored, vtkp_h5_space(h5, 1, &count),
                                    vtkp_h5_properties(h5));
    if (count > 0)
        vtkp_h5_check(h5, H5Dwrite(dataset, native, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    return dataset;
}

static void *allocate_list(struct skeleton *skeleton, int64_t count, size_t size)
{
    void *list = vtkp_allocate_zeros(&skeleton->document->context->allocator, count, size);
    if (!list)
        skeleton->h5.status = VTKP_OUT_OF_MEMORY(skeleton->h5.error);
    return list;
}

static hid_t write_strings(struct skeleton *skeleton, const struct vtkp_named_array *array)
{
    struct vtkp_h5 *h5 = &skeleton->h5;
    const char **strings = allocate_list(skeleton, array->strings, sizeof *strings);
    if (!strings)
        return H5I_INVALID_HID;
    for (int64_t i = 0; i < array->strings; i++)
        strings[i] = i == 0 ? array->view.array.data : strings[i - 1] + strlen(strings[i - 1]) + 1;
    /* They are UTF-8, but VTK reads only strings that are labelled ASCII. */
    hid_t type = vtkp_h5_check(h5, H5Tcopy(H5T_C_S1));
    vtkp_h5_check(h5, H5Tset_size(type, H5T_VARIABLE));
    hid_t dataset = write_list(h5, skeleton->groups[VTKP_FIELD_DATA], array->name, type, type,
                               strings, array->strings);
    vtkp_h5_close(h5, type);
    vtkp_release(&skeleton->document->context->allocator, (void *)strings);
    return dataset;
}

/* The group names the array of every role, as in XML, but VTK obeys only the dataset's attribute.
 * That holds one role. It gets the last, since the last ones decide the shape of the cells. */
static void describe_roles(struct vtkp_h5 *h5, hid_t group, hid_t dataset,
                           const struct vtkp_named_array *array)
{
    for (int role = 0; role < VTKP_ROLES; role++) {
        if (array->roles >> role & 1)
            vtkp_h5_text(h5, group, vtkp_role_names[role], array->name);
        if (array->roles >> role == 1)
            vtkp_h5_text(h5, dataset, "Attribute", vtkp_role_names[role]);
    }
}

static void describe_array(struct skeleton *skeleton, int64_t index, hid_t dataset)
{
    struct vtkp_h5 *h5 = &skeleton->h5;
    const struct vtkp_entry *entry = &skeleton->document->contents.entries[index];
    const struct vtkp_named_array *array = skeleton->document->arrays[index];
    const struct vtkp_rounding rounding = vtkp_total_rounding(entry);
    vtkp_h5_rounding(h5, dataset, &rounding);
    describe_roles(h5, skeleton->groups[entry->input.place], dataset, array);
    for (int c = 0; array->component_names && c < array->view.array.components; c++) {
        char name[NAME_CAPACITY];
        (void)snprintf(name, sizeof name, "ComponentName%d", c);
        if (array->component_names[c])
            vtkp_h5_text(h5, dataset, name, array->component_names[c]);
    }
}

static void add_array(struct skeleton *skeleton, int64_t index)
{
    const struct vtkp_document *document = skeleton->document;
    const struct vtkp_entry *entry = &document->contents.entries[index];
    int64_t holders = entry->input.place == VTKP_FIELD_DATA ? 1 : skeleton->pieces;
    /* The geometry has the names that it has in XML, with a capital. */
    char capital[NAME_CAPACITY];
    (void)snprintf(capital, sizeof capital, "%c%s", entry->input.name[0] & ~' ',
                   entry->input.name + 1);
    const char *name = entry->input.place == VTKP_GEOMETRY ? capital : entry->input.name;
    hid_t dataset = document->arrays[index]->is_text
                        ? write_strings(skeleton, document->arrays[index])
                    : holders > 1 ? join_parts(skeleton, index, name)
                                  : list_chunks(skeleton, skeleton->groups[entry->input.place],
                                                name, entry, skeleton->parts[0].array);
    describe_array(skeleton, index, dataset);
    vtkp_h5_close(&skeleton->h5, dataset);
    for (int64_t i = 0; i < holders; i++)
        skeleton->parts[i].array = record_after(skeleton->parts[i].array);
}

/* VTK indexes the datasets by the extent, so that must start at 0, and the origin moves instead. */
static void describe_image(struct skeleton *skeleton, hid_t root)
{
    static const double identity[9] = { 1, 0, 0, 0, 1, 0, 0, 0, 1 };
    const vtkp_dataset *dataset = skeleton->document->dataset;
    const double *direction = dataset->has_direction ? dataset->direction : identity;
    int64_t extent[6] = { 0 };
    double origin[3];
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    for (size_t row = 0; row < 3; row++) {
        extent[2 * row + 1] = skeleton->dims[row] - 1;
        origin[row] = dataset->origin[row];
        for (size_t axis = 0; axis < 3; axis++) {
            /* Kept apart, so that no compiler fuses it with the sum. */
            volatile double shift = direction[3 * row + axis] * dataset->spacing[axis] *
                                    (double)skeleton->whole[2 * axis];
            origin[row] += shift;
        }
    }
    vtkp_h5_numbers(&skeleton->h5, root, "Origin", VTKP_FLOAT64, origin, 3);
    vtkp_leave_default_arithmetic(&host);
    vtkp_h5_numbers(&skeleton->h5, root, "WholeExtent", VTKP_INT64, extent, 6);
    vtkp_h5_numbers(&skeleton->h5, root, "Spacing", VTKP_FLOAT64, dataset->spacing, 3);
    vtkp_h5_numbers(&skeleton->h5, root, "Direction", VTKP_FLOAT64, direction, 9);
}

static void describe_partitions(struct skeleton *skeleton, hid_t root)
{
    static const char *const names[] = { "NumberOfPoints", "NumberOfCells",
                                         "NumberOfConnectivityIds" };
    int64_t *counts = allocate_list(skeleton, skeleton->pieces, sizeof *counts);
    for (size_t list = 0; counts && list < VTKP_COUNT_OF(names); list++) {
        for (int64_t i = 0; i < skeleton->pieces; i++) {
            const struct vtkp_piece_record *piece = skeleton->parts[i].piece;
            counts[i] = list == 0 ? piece->points : list == 1 ? piece->cells : piece->ids;
        }
        vtkp_h5_close(&skeleton->h5, write_list(&skeleton->h5, root, names[list], H5T_STD_I64LE,
                                                H5T_NATIVE_INT64, counts, skeleton->pieces));
    }
    vtkp_release(&skeleton->document->context->allocator, counts);
}

static void build(struct skeleton *skeleton)
{
    struct vtkp_h5 *h5 = &skeleton->h5;
    const struct vtkp_document *document = skeleton->document;
    hid_t root = vtkp_h5_group(h5, skeleton->driver->file, "VTKHDF");
    vtkp_h5_numbers(h5, root, "Version", VTKP_INT64, (const int64_t[]){ 1, 0 }, 2);
    vtkp_h5_text(h5, root, "Type", document->dataset->kind->name);
    (is_image(skeleton) ? describe_image : describe_partitions)(skeleton, root);
    for (int place = 0; place < VTKP_PLACES; place++)
        skeleton->groups[place] =
            place == VTKP_GEOMETRY ? root : vtkp_h5_group(h5, root, vtkp_place_elements[place]);
    skeleton->piece_group = skeleton->pieces > 1
                                ? vtkp_h5_group(h5, skeleton->driver->file, "Pieces")
                                : H5I_INVALID_HID;
    if (document->time)
        vtkp_h5_close(h5, write_list(h5, skeleton->groups[VTKP_FIELD_DATA], VTKP_TIME_NAME,
                                     H5T_IEEE_F64LE, H5T_NATIVE_DOUBLE, document->time, 1));
    for (int64_t i = 0; i < document->contents.count && h5->status == VTKP_OK; i++)
        add_array(skeleton, i);
    for (int place = 0; place < VTKP_PLACES; place++)
        vtkp_h5_close(h5, skeleton->groups[place]);
    vtkp_h5_close(h5, skeleton->piece_group);
}

int vtkp_build_skeleton(const struct vtkp_document *document, const uint8_t *records,
                        int64_t pieces, struct vtkp_h5_driver *driver)
{
    struct skeleton skeleton = { vtkp_enter_h5(&document->context->error), driver, document,
                                 .pieces = pieces, .whole = { 0, -1, 0, -1, 0, -1 } };
    skeleton.parts = allocate_list(&skeleton, pieces, sizeof *skeleton.parts);
    if (skeleton.parts) {
        find_parts(&skeleton, records);
        vtkp_open_driver(&skeleton.h5, driver, pieces > 1);
        build(&skeleton);
        vtkp_close_driver(&skeleton.h5, driver);
    }
    vtkp_release(&document->context->allocator, skeleton.parts);
    return vtkp_leave_h5(&skeleton.h5);
}

int vtkp_check_whole_extent(const vtkp_dataset *dataset, const int64_t whole[6],
                            struct vtkp_error *error)
{
    if (whole[2] == whole[3] && whole[4] < whole[5])
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "VTK cannot read a VTKHDF image that is flat along y but not along z");
    if (whole[0] == whole[1] && vtkp_array_count(dataset, VTKP_CELL_DATA) > 0)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "VTK loses the cell data of a VTKHDF image that is flat along x");
    return VTKP_OK;
}
