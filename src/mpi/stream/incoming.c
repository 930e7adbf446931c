#include "mpi/stream/incoming.h"

#include "dataset/composite.h"

void vtkp_drop_incoming(struct vtkp_buffer *arrays)
{
    for (int64_t i = 0; i < vtkp_incoming_count(arrays); i++)
        vtkp_drop_array(vtkp_incoming_at(arrays, i)->received);
    arrays->size = 0;
}

struct node {
    vtkp_dataset *dataset; /* It is NULL while a plain one waits for its leaf. */
    const char *name;
    int64_t parent;
};

/* The descriptions come from this same library, as their protocol has shown, so they are sound. */
struct unpacking {
    vtkp_context *context;
    struct vtkp_call call;
    double time;
    bool joins; /* There is not exactly one description, so a plain dataset becomes a piece. */
    struct node *nodes;
    int64_t node_count;
    /* These are of the description that is being read. */
    struct vtkp_contribution *contribution;
    const uint8_t *next;
    struct vtkp_method method;
};

static void take(struct unpacking *unpacking, void *record, size_t size)
{
    memcpy(record, unpacking->next, size);
    unpacking->next += size;
}

static const char *take_name(struct unpacking *unpacking)
{
    const char *name = (const char *)unpacking->next;
    unpacking->next += strlen(name) + 1;
    return name;
}

/* Passes on the error that a public call has left in the dataset. */
static int check(const struct unpacking *unpacking, const vtkp_dataset *dataset)
{
    if (dataset->error.status != VTKP_OK)
        *unpacking->call.error = dataset->error;
    return dataset->error.status;
}

/* All descriptions have the same tree, so only the first makes its composites. */
static int take_node(struct unpacking *unpacking, struct node *node)
{
    struct vtkp_node_record record;
    double spacings[VTKP_MOST_LEVELS][3];
    take(unpacking, &record, sizeof record);
    node->name = take_name(unpacking);
    node->parent = record.parent;
    take(unpacking, spacings, (size_t)record.levels * sizeof *spacings);
    if (node->dataset || (record.sort == VTKP_PLAIN_NODE && !unpacking->joins))
        return VTKP_OK;
    if (record.sort == VTKP_AMR_NODE)
        return vtkp_amr_create(unpacking->context, record.origin, (int)record.levels, spacings[0],
                               &node->dataset);
    return (record.sort == VTKP_MULTIBLOCK_NODE ? vtkp_multiblock_create : vtkp_pieces_create)(
        unpacking->context, &node->dataset);
}

static int find_bytes(struct unpacking *unpacking, const struct vtkp_array_record *record,
                      struct vtkp_incoming_array *array)
{
    const struct vtkp_buffer *earlier = &unpacking->contribution->earlier_arrays;
    const int64_t number = array - vtkp_incoming_at(&unpacking->contribution->arrays, 0);
    if (record->earlier >= 0) {
        array->received = vtkp_incoming_at(earlier, record->earlier)->received;
        vtkp_hold_array(array->received);
        return VTKP_OK;
    }
    const uint8_t *block_sizes = unpacking->next;
    unpacking->next += (size_t)vtkp_blocks_in(&record->values) * sizeof(size_t);
    array->travels = true;
    return vtkp_expect_array(
        &unpacking->call, record, &unpacking->method, block_sizes,
        number < vtkp_incoming_count(earlier) ? vtkp_incoming_at(earlier, number)->received : NULL,
        &array->received);
}

/* Tells whether an array must be expanded on arrival, rather than block by block as it is read. The
 * writers walk through cells in small steps, and a computed array cannot hold strings or long
 * tuples. */
static bool needs_memory(const struct vtkp_array_record *record, const char *name)
{
    return record->is_text || (record->place == VTKP_GEOMETRY && strcmp(name, "cells") == 0) ||
           record->values.components * (int64_t)sizeof(double) > VTKP_STAGE_BYTES;
}

static void copy_properties(const struct vtkp_array_record *record, vtkp_dataset *leaf,
                            struct vtkp_named_array *array)
{
    static const int keys[] = VTKP_ARRAY_OPTIONS;
    array->is_text = record->is_text;
    array->strings = record->strings;
    array->roles = (unsigned)record->roles;
    for (int role = 0; role < VTKP_ROLES; role++)
        if (array->roles >> role & 1)
            leaf->active[record->place][role] = array;
    for (size_t i = 0; i < VTKP_COUNT_OF(keys); i++) {
        array->options.is_given[keys[i]] = record->has_option[i];
        array->options.values[keys[i]] = record->options[i];
    }
}

static int take_array(struct unpacking *unpacking, vtkp_dataset *leaf)
{
    struct vtkp_error *error = unpacking->call.error;
    struct vtkp_buffer *list = &unpacking->contribution->arrays;
    struct vtkp_array_record record;
    take(unpacking, &record, sizeof record);
    const int place = (int)record.place;
    const char *name = take_name(unpacking);
    const struct vtkp_incoming_array blank = { .needs_memory = needs_memory(&record, name) };
    vtkp_append(list, &blank, sizeof blank);
    VTKP_TRY(vtkp_buffer_status(list, error));
    struct vtkp_incoming_array *incoming = vtkp_incoming_at(list, vtkp_incoming_count(list) - 1);
    VTKP_TRY(find_bytes(unpacking, &record, incoming));

    VTKP_TRY(vtkp_append_array(leaf, place, name, (struct vtkp_view){ .tuples = 0 }, error));
    struct vtkp_named_array *array = vtkp_array_at(leaf, place, vtkp_array_count(leaf, place) - 1);
    VTKP_TRY(vtkp_bind_array(incoming->received, leaf, array, blank.needs_memory, error));
    copy_properties(&record, leaf, array);
    for (int c = 0; record.has_component_names && c < record.values.width; c++) {
        const char *component = take_name(unpacking);
        if (*component)
            vtkp_set_component_name(leaf, place, name, c, component);
    }
    return check(unpacking, leaf);
}

struct leaf {
    struct unpacking *unpacking;
    struct vtkp_leaf_record record;
};

static int describe_leaf(vtkp_dataset *dataset, const void *given,
                         VTKP_UNUSED struct vtkp_error *error)
{
    const struct leaf *leaf = given;
    const struct vtkp_leaf_record *record = &leaf->record;
    memcpy(dataset->first, record->first, sizeof record->first);
    memcpy(dataset->dims, record->dims, sizeof record->dims);
    memcpy(dataset->origin, record->origin, sizeof record->origin);
    memcpy(dataset->spacing, record->spacing, sizeof record->spacing);
    memcpy(dataset->direction, record->direction, sizeof record->direction);
    dataset->has_direction = record->has_direction;
    dataset->ghost_layers = (int)record->ghost_layers;
    for (int list = 0; list < VTKP_MOST_CELL_LISTS; list++) {
        const struct vtkp_cells_record *cells = &record->cells[list];
        dataset->cell_lists[list] =
            (struct vtkp_cell_list){ .type = (int)cells->type,
                                     .count = cells->count,
                                     .is_one_per_point = cells->is_one_per_point,
                                     .has_offsets = cells->has_offsets,
                                     .allows_short_cells = cells->allows_short_cells,
                                     .nodes = cells->nodes };
    }
    for (int64_t i = 0; i < record->arrays; i++)
        VTKP_TRY(take_array(leaf->unpacking, dataset));
    return vtkp_set_time(dataset, leaf->unpacking->time);
}

static int take_leaf(struct unpacking *unpacking)
{
    struct leaf leaf = { .unpacking = unpacking };
    take(unpacking, &leaf.record, sizeof leaf.record);
    const struct vtkp_kind *kind = vtkp_find_kind(take_name(unpacking));
    vtkp_dataset *dataset, **holder = &unpacking->nodes[leaf.record.node].dataset;
    VTKP_TRY(vtkp_create_dataset(unpacking->context, kind, 0, describe_leaf, &leaf, &dataset));
    if (!*holder) {
        *holder = dataset;
        return VTKP_OK;
    }
    if ((*holder)->composite->level_count > 0)
        vtkp_amr_add(*holder, (int)leaf.record.level, dataset);
    else
        vtkp_pieces_add(*holder, dataset);
    vtkp_dataset_destroy(dataset);
    return check(unpacking, *holder);
}

static int take_description(struct unpacking *unpacking, struct vtkp_contribution *contribution,
                            bool takes_leaves)
{
    struct vtkp_step_record record;
    unpacking->contribution = contribution;
    unpacking->next = contribution->description.bytes;
    take(unpacking, &record, sizeof record);
    unpacking->method.effort = (int)record.effort;
    VTKP_TRY(vtkp_choose_codec((int)record.codec, (int)record.level, &unpacking->method.codec,
                               &unpacking->method.level, unpacking->call.error));
    if (!unpacking->nodes) {
        unpacking->nodes =
            vtkp_allocate_zeros(unpacking->call.allocator, record.nodes, sizeof(struct node));
        if (!unpacking->nodes)
            return VTKP_OUT_OF_MEMORY(unpacking->call.error);
        unpacking->node_count = record.nodes;
    }
    for (int64_t i = 0; i < unpacking->node_count; i++)
        VTKP_TRY(take_node(unpacking, &unpacking->nodes[i]));
    for (int64_t i = 0; takes_leaves && i < record.leaves; i++)
        VTKP_TRY(take_leaf(unpacking));
    return VTKP_OK;
}

static int unpack(struct unpacking *unpacking, struct vtkp_contribution *contributions, int count)
{
    for (int i = 0; i < VTKP_MAX(count, 1); i++)
        VTKP_TRY(take_description(unpacking, &contributions[i], count > 0));
    for (int64_t i = 1; i < unpacking->node_count; i++) {
        const struct node *block = &unpacking->nodes[i];
        vtkp_dataset *multiblock = unpacking->nodes[block->parent].dataset;
        vtkp_multiblock_add(multiblock, block->name, block->dataset);
        VTKP_TRY(check(unpacking, multiblock));
    }
    return vtkp_set_time(unpacking->nodes->dataset, unpacking->time);
}

int vtkp_unpack_step(vtkp_context *context, struct vtkp_contribution *contributions, int count,
                     double time, vtkp_dataset **dataset)
{
    struct unpacking unpacking = { context, vtkp_call_of(context), time, .joins = count != 1 };
    const int status = unpack(&unpacking, contributions, count);
    *dataset = status == VTKP_OK ? unpacking.nodes->dataset : NULL;
    for (int64_t i = status == VTKP_OK; i < unpacking.node_count; i++)
        vtkp_dataset_destroy(unpacking.nodes[i].dataset);
    vtkp_release(&context->allocator, unpacking.nodes);
    return status;
}
