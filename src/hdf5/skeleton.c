#include "hdf5/skeleton.h"

#include "hdf5/filters.h"

/* The rows in a chunk of a small dataset that grows. Each step rewrites the last chunk, so it must
 * be small. */
enum { ROWS_PER_CHUNK = 128 };

/* The largest attribute is a 3 x 3 matrix. */
enum { MOST_NUMBERS = 9 };

struct dataset {
    hid_t id;
    struct vtkp_shape shape; /* It includes the axis of steps, if there is one. */
    char path[];
};

static bool grows(const struct vtkp_skeleton *skeleton)
{
    return skeleton->form >= VTKP_GROWING_SKELETON;
}

static const struct vtkp_allocator *allocator_of(const struct vtkp_skeleton *skeleton)
{
    return skeleton->driver->tail.allocator;
}

static bool require(struct vtkp_skeleton *skeleton, bool is_sound)
{
    if (!is_sound && skeleton->h5.status == VTKP_OK)
        skeleton->h5.status = vtkp_refuse_damaged_log(skeleton->h5.error);
    return skeleton->h5.status == VTKP_OK;
}

static bool require_memory(struct vtkp_skeleton *skeleton, bool has_memory)
{
    if (!has_memory)
        skeleton->h5.status = VTKP_OUT_OF_MEMORY(skeleton->h5.error);
    return has_memory;
}

/* The id is invalid if the dataset is still to be made. Returns NULL on failure. */
static struct dataset *find_dataset(struct vtkp_skeleton *skeleton, const char *path)
{
    struct dataset *dataset = vtkp_name_list_find(&skeleton->datasets, path);
    if (dataset)
        return dataset;
    dataset = vtkp_allocate_zeros(allocator_of(skeleton), 1, sizeof *dataset + strlen(path) + 1);
    if (dataset)
        memcpy(dataset->path, path, strlen(path) + 1);
    if (!require_memory(skeleton, dataset && vtkp_name_list_add(&skeleton->datasets, dataset->path,
                                                                dataset, allocator_of(skeleton)))) {
        vtkp_release(allocator_of(skeleton), dataset);
        return NULL;
    }
    const hid_t file = skeleton->driver->file;
    dataset->id = skeleton->driver->is_reopened &&
                          vtkp_h5_check(&skeleton->h5, H5Lexists(file, path, H5P_DEFAULT)) > 0
                      ? vtkp_h5_check(&skeleton->h5, H5Dopen2(file, path, H5P_DEFAULT))
                      : H5I_INVALID_HID;
    return dataset;
}

static hid_t space_for(struct vtkp_skeleton *skeleton, const struct vtkp_shape *shape,
                       bool is_growing)
{
    hsize_t lengths[VTKP_MOST_AXES], most[VTKP_MOST_AXES];
    for (int64_t axis = 0; axis < shape->axes; axis++) {
        lengths[axis] = (hsize_t)shape->lengths[axis];
        most[axis] = is_growing && axis == 0 ? H5S_UNLIMITED : lengths[axis];
    }
    return vtkp_h5_check(&skeleton->h5, H5Screate_simple((int)shape->axes, lengths, most));
}

static void extend(struct vtkp_skeleton *skeleton, const struct dataset *dataset)
{
    hsize_t lengths[VTKP_MOST_AXES] = { 0 };
    for (int64_t axis = 0; axis < dataset->shape.axes; axis++)
        lengths[axis] = (hsize_t)dataset->shape.lengths[axis];
    vtkp_h5_check(&skeleton->h5, H5Dset_extent(dataset->id, lengths));
}

static void make_group(struct vtkp_skeleton *skeleton, struct vtkp_instruction *instruction)
{
    vtkp_h5_close(&skeleton->h5,
                  vtkp_h5_group(&skeleton->h5, skeleton->driver->file, instruction->path,
                                vtkp_take_word(&instruction->arguments)));
}

static void make_link(struct vtkp_skeleton *skeleton, struct vtkp_instruction *instruction)
{
    vtkp_h5_check(&skeleton->h5,
                  H5Lcreate_soft(vtkp_take_string(&instruction->arguments), skeleton->driver->file,
                                 instruction->path, H5P_DEFAULT, H5P_DEFAULT));
}

static void set_attribute(struct vtkp_skeleton *skeleton, struct vtkp_instruction *instruction)
{
    struct vtkp_h5 *h5 = &skeleton->h5;
    const hid_t owner =
        vtkp_h5_check(h5, H5Oopen(skeleton->driver->file, instruction->path, H5P_DEFAULT));
    const char *name = vtkp_take_string(&instruction->arguments);
    if (instruction->action == VTKP_H5_TEXT) {
        vtkp_h5_text(h5, owner, name, vtkp_take_string(&instruction->arguments));
    } else {
        const int64_t type = vtkp_take_word(&instruction->arguments),
                      count = vtkp_take_word(&instruction->arguments);
        int64_t words[MOST_NUMBERS];
        if (require(skeleton, (type == VTKP_INT64 || type == VTKP_FLOAT64) && count > 0 &&
                                  count <= MOST_NUMBERS)) {
            vtkp_take_words(&instruction->arguments, words, (size_t)count * sizeof *words);
            vtkp_h5_numbers(h5, owner, name, (int)type, words, count);
        }
    }
    vtkp_h5_close(h5, owner);
}

static void add_step_axis(struct vtkp_shape *shape, int64_t stored_steps)
{
    memmove(shape->lengths + 1, shape->lengths, (size_t)shape->axes * sizeof(int64_t));
    memmove(shape->chunk_lengths + 1, shape->chunk_lengths, (size_t)shape->axes * sizeof(int64_t));
    shape->axes++;
    shape->lengths[0] = stored_steps;
    shape->chunk_lengths[0] = 1;
}

static void make_array(struct vtkp_skeleton *skeleton, struct vtkp_instruction *instruction)
{
    struct vtkp_h5_placement placement;
    vtkp_take_words(&instruction->arguments, &placement, sizeof placement);
    struct dataset *dataset = find_dataset(skeleton, instruction->path);
    if (!require(skeleton,
                 vtkp_is_sound_placement(&placement) && placement.shape.type != VTKP_STRING))
        return;
    const bool is_growing =
        skeleton->form == VTKP_GROWING_SKELETON || (grows(skeleton) && placement.needs_step_axis);
    struct vtkp_shape *shape = &placement.shape;
    if (placement.stored_steps > 0 && is_growing)
        add_step_axis(shape, placement.stored_steps);
    vtkp_adopt_chunks(shape, shape);
    dataset->shape = *shape;
    const bool has_tuples = vtkp_values_from(shape, 1) > 0; /* An empty grid has no chunks. */
    if (dataset->id >= 0 && has_tuples)
        extend(skeleton, dataset);
    if (dataset->id >= 0)
        return;
    /* Chunks may be longer than a dataset only if that can grow. */
    const bool is_unlimited =
        grows(skeleton) && (is_growing || placement.stored_steps == 0) && has_tuples;
    shape->chunks += is_unlimited;
    const hid_t properties = vtkp_h5_storage(&skeleton->h5, &placement);
    dataset->id = vtkp_h5_dataset(&skeleton->h5, skeleton->driver->file, instruction->path,
                                  vtkp_h5_stored_type((int)shape->type),
                                  space_for(skeleton, shape, is_unlimited), properties);
}

static void list_chunks(struct vtkp_skeleton *skeleton, struct vtkp_instruction *instruction)
{
    const struct dataset *dataset = find_dataset(skeleton, instruction->path);
    while (instruction->arguments.size > 0 && skeleton->h5.status == VTKP_OK) {
        int64_t words[3];
        vtkp_take_words(&instruction->arguments, words, sizeof words);
        const int64_t chunk = words[0], position = words[1], size = words[2];
        if (require(skeleton, chunk >= 0 && chunk < dataset->shape.chunks && position > 0 &&
                                  size > 0 && size <= skeleton->driver->tail_position - position))
            vtkp_list_chunk(&skeleton->h5, skeleton->driver, dataset->id, &dataset->shape, chunk,
                            position, (size_t)size);
    }
}

/* The rows of a small dataset, whose values are in the skeleton's buffer. */
struct rows {
    hid_t stored, native;
    int64_t columns, first, value_size;
};

static void write_rows(struct vtkp_skeleton *skeleton, const char *path, struct rows rows)
{
    struct vtkp_h5 *h5 = &skeleton->h5;
    struct dataset *dataset = find_dataset(skeleton, path);
    if (!require_memory(skeleton, !skeleton->values.has_failed) ||
        !require(skeleton, (uint64_t)rows.columns <= MOST_NUMBERS &&
                               (uint64_t)rows.first < VTKP_LARGEST_ARRAY))
        return;
    const int64_t count =
        (int64_t)skeleton->values.size / rows.value_size / VTKP_MAX(rows.columns, 1);
    dataset->shape = (struct vtkp_shape){ 0,
                                          1 + (rows.columns > 0),
                                          { rows.first + count, rows.columns },
                                          .chunk_lengths = { ROWS_PER_CHUNK, rows.columns } };
    if (dataset->id >= 0) {
        extend(skeleton, dataset);
    } else {
        const hid_t properties = vtkp_h5_properties(h5);
        if (grows(skeleton))
            vtkp_h5_set_chunk(h5, properties, &dataset->shape);
        dataset->id =
            vtkp_h5_dataset(h5, skeleton->driver->file, path, rows.stored,
                            space_for(skeleton, &dataset->shape, grows(skeleton)), properties);
    }
    if (count == 0)
        return;
    const hid_t all = space_for(skeleton, &dataset->shape, false);
    const hid_t some =
        vtkp_h5_space(h5, dataset->shape.axes, (const int64_t[]){ count, rows.columns });
    vtkp_h5_check(h5, H5Sselect_hyperslab(
                          all, H5S_SELECT_SET, (const hsize_t[]){ (hsize_t)rows.first, 0 }, NULL,
                          (const hsize_t[]){ (hsize_t)count, (hsize_t)rows.columns }, NULL));
    vtkp_h5_check(
        h5, H5Dwrite(dataset->id, rows.native, some, all, H5P_DEFAULT, skeleton->values.bytes));
    vtkp_h5_close(h5, some);
    vtkp_h5_close(h5, all);
}

static void write_numbers(struct vtkp_skeleton *skeleton, struct vtkp_instruction *instruction)
{
    const int type =
        vtkp_take_word(&instruction->arguments) == VTKP_FLOAT64 ? VTKP_FLOAT64 : VTKP_INT64;
    struct rows rows = { vtkp_h5_stored_type(type), vtkp_h5_native_type(type),
                         .value_size = sizeof(int64_t) };
    rows.columns = vtkp_take_word(&instruction->arguments);
    rows.first = vtkp_take_word(&instruction->arguments);
    for (skeleton->values.size = 0; instruction->arguments.size > 0;)
        vtkp_append(&skeleton->values, &(int64_t){ vtkp_take_word(&instruction->arguments) },
                    sizeof(int64_t));
    write_rows(skeleton, instruction->path, rows);
}

static void write_strings(struct vtkp_skeleton *skeleton, struct vtkp_instruction *instruction)
{
    struct vtkp_h5 *h5 = &skeleton->h5;
    const int64_t first = vtkp_take_word(&instruction->arguments);
    for (skeleton->values.size = 0; instruction->arguments.size > 0;)
        vtkp_append(&skeleton->values, &(const char *){ vtkp_take_string(&instruction->arguments) },
                    sizeof(char *));
    /* They are UTF-8, but VTK reads only strings that are labelled ASCII. */
    const hid_t type = vtkp_h5_check(h5, H5Tcopy(H5T_C_S1));
    vtkp_h5_check(h5, H5Tset_size(type, H5T_VARIABLE));
    write_rows(skeleton, instruction->path, (struct rows){ type, type, 0, first, sizeof(char *) });
    vtkp_h5_close(h5, type);
}

void vtkp_run_script(struct vtkp_skeleton *skeleton, struct vtkp_script_cursor script)
{
    static void (*const actions[])(struct vtkp_skeleton *, struct vtkp_instruction *) = {
        [VTKP_H5_GROUP] = make_group,      [VTKP_H5_LINK] = make_link,
        [VTKP_H5_NUMBERS] = set_attribute, [VTKP_H5_TEXT] = set_attribute,
        [VTKP_H5_ARRAY] = make_array,      [VTKP_H5_CHUNKS] = list_chunks,
        [VTKP_H5_ROWS] = write_numbers,    [VTKP_H5_STRINGS] = write_strings,
    };
    for (struct vtkp_instruction instruction;
         require(skeleton, true) && vtkp_take_instruction(&script, &instruction);) {
        if (require(skeleton, instruction.action > 0 && instruction.action <= VTKP_H5_NOTE) &&
            instruction.action != VTKP_H5_NOTE)
            actions[instruction.action](skeleton, &instruction);
        require(skeleton, !instruction.arguments.is_bad);
    }
    require(skeleton, !script.is_bad);
}

void vtkp_open_skeleton(struct vtkp_skeleton *skeleton, struct vtkp_h5_driver *driver,
                        enum vtkp_skeleton_form form, struct vtkp_error *error)
{
    *skeleton = (struct vtkp_skeleton){ vtkp_enter_h5(error), driver, form,
                                        .values.allocator = driver->tail.allocator };
    vtkp_open_driver(&skeleton->h5, driver, form != VTKP_FIXED_SKELETON);
}

int vtkp_close_skeleton(struct vtkp_skeleton *skeleton)
{
    for (size_t i = 0; i < skeleton->datasets.count; i++) {
        struct dataset *dataset = vtkp_name_list_at(&skeleton->datasets, i);
        vtkp_h5_close(&skeleton->h5, dataset->id);
        vtkp_release(allocator_of(skeleton), dataset);
    }
    vtkp_name_list_free(&skeleton->datasets, allocator_of(skeleton));
    vtkp_buffer_free(&skeleton->values);
    vtkp_close_driver(&skeleton->h5, skeleton->driver);
    return vtkp_leave_h5(&skeleton->h5);
}
