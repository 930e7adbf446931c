#include "mpi/stream/describe.h"

static void put_name(struct vtkp_buffer *description, const char *name)
{
    vtkp_append(description, name ? name : "", name ? strlen(name) + 1 : 1);
}

static void put_node(struct vtkp_buffer *description, const struct vtkp_outline_node *node)
{
    const vtkp_dataset *dataset = node->dataset;
    const struct vtkp_composite *composite = dataset->composite;
    struct vtkp_node_record record = { !composite                    ? VTKP_PLAIN_NODE
                                       : vtkp_is_multiblock(dataset) ? VTKP_MULTIBLOCK_NODE
                                       : vtkp_is_amr(dataset)        ? VTKP_AMR_NODE
                                                                     : VTKP_PIECES_NODE,
                                       node->parent,
                                       .levels = composite ? composite->level_count : 0 };
    memcpy(record.origin, dataset->origin, sizeof record.origin);
    vtkp_append(description, &record, sizeof record);
    put_name(description, node->name);
    for (int level = 0; level < record.levels; level++)
        vtkp_append(description, composite->levels[level].spacing, sizeof(double[3]));
}

static void put_leaf(struct vtkp_buffer *description, const struct vtkp_leaf *leaf, int64_t arrays)
{
    const vtkp_dataset *dataset = leaf->dataset;
    struct vtkp_leaf_record record = { leaf->node, leaf->level, arrays,
                                       .ghost_layers = dataset->ghost_layers,
                                       .has_direction = dataset->has_direction };
    memcpy(record.first, dataset->first, sizeof record.first);
    memcpy(record.dims, dataset->dims, sizeof record.dims);
    memcpy(record.origin, dataset->origin, sizeof record.origin);
    memcpy(record.spacing, dataset->spacing, sizeof record.spacing);
    memcpy(record.direction, dataset->direction, sizeof record.direction);
    for (int list = 0; list < VTKP_MOST_CELL_LISTS; list++) {
        const struct vtkp_cell_list *cells = &dataset->cell_lists[list];
        record.cells[list] =
            (struct vtkp_cells_record){ cells->type,        cells->count,
                                        cells->nodes,       cells->is_one_per_point,
                                        cells->has_offsets, cells->allows_short_cells };
    }
    vtkp_append(description, &record, sizeof record);
    put_name(description, dataset->kind->name);
}

static void put_array(struct vtkp_buffer *description, const struct vtkp_outgoing_array *array,
                      const uint8_t **block_sizes)
{
    struct vtkp_array_record record = array->record;
    record.plain_blocks = array->sent ? array->sent->result.plain_blocks : 0;
    vtkp_append(description, &record, sizeof record);
    put_name(description, array->given->name);
    if (array->sent && record.values.block_size > 0) {
        const size_t size = (size_t)array->sent->plan.blocks.count * sizeof(size_t);
        vtkp_append(description, *block_sizes, size);
        *block_sizes += size;
    }
    for (int64_t c = 0; record.has_component_names && c < record.values.width; c++)
        put_name(description, array->given->component_names[c]);
}

int vtkp_describe_outgoing(const struct vtkp_outgoing *step, const struct vtkp_buffer *block_sizes,
                           struct vtkp_buffer *description)
{
    const struct vtkp_outline *outline = &step->bundle.outline;
    const struct vtkp_step_record record = { outline->node_count, outline->leaf_count,
                                             vtkp_option(&step->options, VTKP_OPT_CODEC),
                                             vtkp_option(&step->options, VTKP_OPT_LEVEL),
                                             vtkp_option(&step->options, VTKP_OPT_EFFORT) };
    vtkp_buffer_reuse(description, 0);
    vtkp_append(description, &record, sizeof record);
    for (int64_t node = 0; node < outline->node_count; node++)
        put_node(description, &outline->nodes[node]);
    const uint8_t *sizes = block_sizes->bytes;
    for (int64_t leaf = 0, next = 0; leaf < outline->leaf_count; leaf++) {
        int64_t end = next;
        while (end < step->array_count &&
               step->arrays[end].document == &step->bundle.documents[leaf])
            end++;
        put_leaf(description, &outline->leaves[leaf], end - next);
        for (; next < end; next++)
            put_array(description, &step->arrays[next], &sizes);
    }
    return vtkp_buffer_status(description, step->call.error);
}
