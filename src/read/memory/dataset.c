/* A back end of the reader whose file is a dataset in memory. It takes the values from the same
 * sources as the writers do. */
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "dataset/faces.h"
#include "dataset/outline.h"
#include "read/memory/joining.h"
#include "read/reader.h"

/* The state of the back end. The file that stands for the root owns it, and the files of its parts
 * borrow it. */
struct tree {
    const struct vtkp_input_file *owner;
    vtkp_dataset *root;
    struct vtkp_outline outline;
    struct vtkp_topology (*topologies)[VTKP_MOST_CELL_LISTS]; /* Each leaf has a row of these. */
};

struct values {
    struct vtkp_source source;
    bool is_text;
    const struct vtkp_topology *topology; /* It is NULL unless they are a part of the cells. */
};

/* The leaves that a part of an index joins. */
struct run {
    int64_t first, count;
};

static struct vtkp_declaration *declare(struct vtkp_input_file *file, struct vtkp_part *part,
                                        int place, const char *name, struct values values)
{
    struct vtkp_declaration *declared = vtkp_declare(file, part, place, name);
    struct values *copy = declared ? vtkp_arena_take(&file->arena, sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    *copy = values;
    declared->handle = copy;
    declared->type = values.is_text ? VTKP_STRING : values.source.type;
    declared->components = values.source.components;
    declared->tuples = values.source.values / values.source.components;
    return declared;
}

static bool declare_named(struct vtkp_input_file *file, struct vtkp_part *part,
                          const vtkp_dataset *leaf, int place, const struct vtkp_named_array *array)
{
    const struct vtkp_source stored = vtkp_source_of(leaf, place, array, VTKP_STORE_NATIVE);
    struct vtkp_declaration *declared = declare(
        file, part, place, array->name,
        (struct values){ vtkp_view_source(&array->view, array->view.array.type, stored.components),
                         array->is_text, NULL });
    if (!declared)
        return false;
    declared->tuples = array->is_text ? array->strings : declared->tuples;
    declared->roles = array->roles;
    declared->rounding = array->earlier_loss;
    for (int c = 0; array->component_names && c < stored.components; c++) {
        if (!array->component_names[c])
            continue;
        struct vtkp_map_entry *name = vtkp_map_add(&declared->component_names, &file->arena, c, "");
        if (!name)
            return false;
        name->value = array->component_names[c];
    }
    return true;
}

static bool declare_time(struct vtkp_input_file *file, const double *time)
{
    struct vtkp_view *view = vtkp_arena_take(&file->arena, sizeof *view);
    if (!view)
        return false;
    *view = vtkp_packed_view(VTKP_FLOAT64, time, 1, 1);
    return declare(file, &file->whole, VTKP_FIELD_DATA, VTKP_TIME_NAME,
                   (struct values){ .source = vtkp_view_source(view, VTKP_FLOAT64, 1) });
}

static bool declare_fields(struct vtkp_input_file *file, const vtkp_dataset *leaf,
                           const double *time)
{
    for (int64_t i = 0; i < vtkp_array_count(leaf, VTKP_FIELD_DATA); i++) {
        const struct vtkp_named_array *array = vtkp_array_at(leaf, VTKP_FIELD_DATA, i);
        if (!(time && strcmp(array->name, VTKP_TIME_NAME) == 0) &&
            !declare_named(file, &file->whole, leaf, VTKP_FIELD_DATA, array))
            return false;
    }
    return !time || declare_time(file, time);
}

static int declare_cells(const struct vtkp_call *call, struct vtkp_input_file *file,
                         struct vtkp_part *part, const vtkp_dataset *leaf,
                         struct vtkp_topology *topologies)
{
    for (int list = 0; list < leaf->kind->cell_lists; list++) {
        struct vtkp_topology *topology = &topologies[list];
        if (!topology->connectivity) {
            *topology = vtkp_topology_of(leaf, list);
            VTKP_TRY(vtkp_watch_topology(topology, call->allocator, call->error));
        }
        if (topology->faces && !topology->face_marks) {
            const int status = vtkp_mark_faces(topology, call->allocator, call->error);
            if (status == VTKP_ERROR_DATA)
                vtkp_find_bad_cell(topology, call->error);
            VTKP_TRY(status);
        }
        part->list_cells[list] = topology->cells.count;
        for (int i = 0; i < vtkp_parts_in_file(leaf, topology); i++)
            if (!declare(file, part, VTKP_CELL_LIST + list, vtkp_cell_part_names[i],
                         (struct values){ vtkp_cell_source(topology, i), false, topology }))
                return VTKP_OUT_OF_MEMORY(call->error);
    }
    return VTKP_OK;
}

static int add_piece(const struct vtkp_call *call, struct vtkp_input_file *file, int64_t number)
{
    const struct tree *tree = file->state;
    const vtkp_dataset *leaf = tree->outline.leaves[number].dataset;
    struct vtkp_part part = { .time = (double)NAN,
                              .has_extent = leaf->kind->flags & VTKP_HAS_EXTENT,
                              .points = vtkp_point_count(leaf) };
    vtkp_extent_of(leaf, part.extent);
    int geometry;
    const int64_t counts[VTKP_PLACES] = {
        vtkp_array_count(leaf, VTKP_POINT_DATA), vtkp_array_count(leaf, VTKP_CELL_DATA),
        [VTKP_GEOMETRY] = vtkp_geometry_element(leaf, &geometry) ? geometry : 0
    };
    for (int place = 0; place < VTKP_PLACES; place++)
        for (int64_t i = 0; i < counts[place]; i++)
            if (!declare_named(file, &part, leaf, place, vtkp_array_at(leaf, place, i)))
                return VTKP_OUT_OF_MEMORY(call->error);
    VTKP_TRY(declare_cells(call, file, &part, leaf, tree->topologies[number]));
    vtkp_append(&file->parts, &part, sizeof part);
    return vtkp_buffer_status(&file->parts, call->error);
}

/* The time of a composite overrides those within it. */
static const double *time_of(const struct vtkp_outline *outline, const struct vtkp_leaf *leaf)
{
    const double *time = vtkp_time_of_node(outline, leaf->node);
    return time || !leaf->dataset->has_time ? time : &leaf->dataset->time;
}

static int describe_pieces(const struct vtkp_call *call, struct vtkp_input_file *file,
                           struct run run)
{
    const struct vtkp_outline *outline = &((const struct tree *)file->state)->outline;
    const vtkp_dataset *first = outline->leaves[run.first].dataset;
    VTKP_TRY(vtkp_check_joinable(call, outline, run.first, run.count));
    file->form = VTKP_SERIAL;
    file->kind = first->kind;
    file->type_name = first->kind->name;
    file->compressor = vtkp_codec_none.name;
    memcpy(file->origin, first->origin, sizeof file->origin);
    memcpy(file->spacing, first->spacing, sizeof file->spacing);
    if (first->has_direction)
        memcpy(file->direction, first->direction, sizeof file->direction);
    if (!declare_fields(file, first, time_of(outline, &outline->leaves[run.first])))
        return VTKP_OUT_OF_MEMORY(call->error);
    for (int64_t i = run.first; i < run.first + run.count; i++)
        VTKP_TRY(vtkp_blame_leaf(call->error, add_piece(call, file, i), outline, i));
    return VTKP_OK;
}

/* A part without leaves has no path, and so cannot be opened. */
static int add_part(const struct vtkp_call *call, struct vtkp_input_file *file, const char *name,
                    int depth, struct run run)
{
    struct run *copy = vtkp_arena_take(&file->arena, sizeof *copy);
    if (!copy)
        return VTKP_OUT_OF_MEMORY(call->error);
    *copy = run;
    const struct vtkp_part part = { run.count > 0 ? file->name : NULL, name, depth, (double)NAN,
                                    .handle = copy };
    vtkp_append(&file->parts, &part, sizeof part);
    return vtkp_buffer_status(&file->parts, call->error);
}

/* The levels are named as in VTKHDF. */
static int describe_levels(const struct vtkp_call *call, struct vtkp_input_file *file)
{
    const struct vtkp_composite *amr = ((const struct tree *)file->state)->root->composite;
    int64_t leaf = 0;
    for (int level = 0; level < amr->level_count; level++) {
        char text[sizeof "Level" + VTKP_NUMBER_CAPACITY];
        (void)snprintf(text, sizeof text, "Level%d", level);
        const char *name = vtkp_arena_string(&file->arena, text);
        VTKP_TRY(name ? add_part(call, file, name, 0, (struct run){ 0, 0 })
                      : VTKP_OUT_OF_MEMORY(call->error));
        for (int64_t box = 0; box < amr->levels[level].boxes; box++)
            VTKP_TRY(add_part(call, file, NULL, 1, (struct run){ leaf++, 1 }));
    }
    return VTKP_OK;
}

static int describe_tree(const struct vtkp_call *call, struct vtkp_input_file *file)
{
    struct tree *tree = file->state;
    const struct vtkp_outline *outline = &tree->outline;
    tree->topologies =
        vtkp_allocate_zeros(call->allocator, outline->leaf_count, sizeof *tree->topologies);
    if (!tree->topologies)
        return VTKP_OUT_OF_MEMORY(call->error);
    if (outline->nodes->leaf_count > 0 && !vtkp_is_amr(tree->root))
        return describe_pieces(call, file, (struct run){ 0, outline->leaf_count });
    file->form = VTKP_MULTIBLOCK;
    file->type_name = "vtkMultiBlockDataSet";
    file->compressor = vtkp_codec_none.name;
    if (tree->root->has_time && !declare_time(file, &tree->root->time))
        return VTKP_OUT_OF_MEMORY(call->error);
    if (vtkp_is_amr(tree->root))
        return describe_levels(call, file);
    for (int64_t i = 1; i < outline->node_count; i++) {
        const struct vtkp_outline_node *node = &outline->nodes[i];
        VTKP_TRY(add_part(call, file, node->name, node->depth - 1,
                          (struct run){ node->first_leaf, node->leaf_count }));
    }
    return VTKP_OK;
}

/* What vtkp_reader_open_dataset() is given. The file has it as its state until it has a tree. */
struct arguments {
    vtkp_context *context;
    vtkp_dataset *dataset;
};

static int describe(const struct vtkp_call *call, struct vtkp_input_file *file)
{
    const struct arguments *given = file->state;
    struct tree *tree = file->state = vtkp_allocate_zeros(call->allocator, 1, sizeof *tree);
    if (!tree)
        return VTKP_OUT_OF_MEMORY(call->error);
    tree->owner = file;
    VTKP_TRY(vtkp_make_outline(&tree->outline, given->context, given->dataset));
    tree->root = given->dataset;
    tree->root->more_holders++;
    return describe_tree(call, file);
}

static int describe_part(const struct vtkp_call *call, const struct vtkp_input_file *index,
                         const struct vtkp_part *part, struct vtkp_input_file *file)
{
    file->state = index->state;
    return describe_pieces(call, file, *(const struct run *)part->handle);
}

static int load(const struct vtkp_call *call, const struct vtkp_stored *stored,
                struct vtkp_interval range, uint8_t *target, const uint8_t **values)
{
    const struct values *array = (const void *)stored->held.bytes;
    const int64_t unit = vtkp_type_size(array->source.type), size = range.end - range.begin;
    uint8_t *scratch = vtkp_output_buffer(call, range, target);
    *values = scratch;
    if (!scratch || size == 0)
        return scratch ? VTKP_OK : VTKP_OUT_OF_MEMORY(call->error);
    struct vtkp_error cause;
    cause.status = VTKP_OK;
    const struct vtkp_source source = vtkp_reporting_source(&array->source, &cause);
    fenv_t host; /* A callback must give what it would give in a write. */
    vtkp_enter_default_arithmetic(&host);
    *values = source.fetch(&source, range.begin / unit, size / unit, scratch);
    vtkp_leave_default_arithmetic(&host);
    if (*values)
        return VTKP_OK;
    if (cause.status == VTKP_OK &&
        !(array->topology && vtkp_find_bad_cell(array->topology, &cause) != VTKP_OK))
        vtkp_set_error(&cause, VTKP_ERROR_DATA, "the values are not valid");
    *call->error = cause;
    return cause.status;
}

static int open_array(const struct vtkp_call *call, VTKP_UNUSED const struct vtkp_input_file *file,
                      const void *handle, VTKP_UNUSED bool only_measures,
                      struct vtkp_stored *stored)
{
    const struct values *array = handle;
    stored->type = array->is_text ? VTKP_STRING : array->source.type;
    stored->size = vtkp_source_size(&array->source);
    stored->values = array->source.values;
    stored->load = load;
    vtkp_append(&stored->held, array, sizeof *array);
    return vtkp_buffer_status(&stored->held, call->error);
}

static void free_tree(struct tree *tree, const struct vtkp_allocator *allocator)
{
    for (int64_t leaf = 0; tree->topologies && leaf < tree->outline.leaf_count; leaf++)
        for (int list = 0; list < VTKP_MOST_CELL_LISTS; list++)
            vtkp_free_topology(&tree->topologies[leaf][list], allocator);
    vtkp_release(allocator, tree->topologies);
    vtkp_free_outline(&tree->outline, allocator);
    vtkp_dataset_destroy(tree->root);
    vtkp_release(allocator, tree);
}

static void close_file(struct vtkp_input_file *file)
{
    struct tree *tree = file->state;
    if (tree && tree->owner == file)
        free_tree(tree, file->arena.allocator);
}

/* It needs no `visit_arrays`, since only a conversion calls that, and its input is always a
 * path. */
static const struct vtkp_backend backend = { .describe = describe,
                                             .open_array = open_array,
                                             .describe_part = describe_part,
                                             .close = close_file };

int vtkp_reader_open_dataset(vtkp_context *context, vtkp_dataset *dataset, vtkp_reader **reader)
{
    return vtkp_open_backend(context, &backend, "dataset", &(struct arguments){ context, dataset },
                             reader);
}
