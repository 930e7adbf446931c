#include "dataset/outline.h"

#include <stdlib.h>

#include "dataset/amr.h"
#include "dataset/validate.h"

int vtkp_blame_node(struct vtkp_error *error, int status, const struct vtkp_outline *outline,
                    int64_t node)
{
    for (; node > 0; node = outline->nodes[node].parent)
        vtkp_blame(error, status, "block '%s'", outline->nodes[node].name);
    return status;
}

int vtkp_blame_leaf(struct vtkp_error *error, int status, const struct vtkp_outline *outline,
                    int64_t leaf)
{
    const struct vtkp_leaf *blamed = &outline->leaves[leaf];
    const vtkp_dataset *holder = outline->nodes[blamed->node].dataset;
    if (vtkp_is_amr(holder))
        vtkp_blame(error, status, "box %" PRId64 " of level %d", blamed->number, blamed->level);
    else if (holder->composite)
        vtkp_blame(error, status, "piece %" PRId64, blamed->number);
    return vtkp_blame_node(error, status, outline, blamed->node);
}

static int64_t count_leaves(const vtkp_dataset *dataset)
{
    return !dataset->composite ? 1 : vtkp_is_multiblock(dataset) ? 0 : vtkp_child_count(dataset);
}

/* Counts the nodes and leaves, and fills in the nodes if they have been allocated. */
static int walk(struct vtkp_outline *outline, const vtkp_dataset *root, struct vtkp_error *error)
{
    struct {
        const vtkp_dataset *multiblock;
        int64_t node, next_block;
    } open[VTKP_DEEPEST_BLOCK];
    outline->node_count = outline->leaf_count = 0;
    struct vtkp_outline_node node = { root, .parent = -1 };
    for (;;) {
        node.first_leaf = outline->leaf_count;
        node.leaf_count = node.all_leaves = count_leaves(node.dataset);
        node.all_holders = node.leaf_count > 0;
        if (outline->nodes)
            outline->nodes[outline->node_count] = node;
        int depth = node.depth;
        if (vtkp_is_multiblock(node.dataset)) {
            if (depth == VTKP_DEEPEST_BLOCK)
                return VTKP_REFUSE(error, "multiblocks nest at most %d deep", VTKP_DEEPEST_BLOCK);
            open[depth].multiblock = node.dataset;
            open[depth].node = outline->node_count;
            open[depth++].next_block = 0;
        }
        outline->node_count++;
        outline->leaf_count += node.leaf_count;
        while (depth > 0 &&
               open[depth - 1].next_block == vtkp_child_count(open[depth - 1].multiblock))
            depth--;
        if (depth == 0)
            return VTKP_OK;
        const struct vtkp_child *block =
            vtkp_child_at(open[depth - 1].multiblock, open[depth - 1].next_block++);
        node = (struct vtkp_outline_node){ block->dataset, block->name, open[depth - 1].node,
                                           .depth = depth };
    }
}

static void list_leaves(struct vtkp_outline *outline, int64_t index)
{
    struct vtkp_outline_node *node = &outline->nodes[index];
    const struct vtkp_composite *composite = node->dataset->composite;
    struct vtkp_leaf *leaves = outline->leaves + node->first_leaf;
    int64_t starts[VTKP_MOST_LEVELS] = { 0 }, counts[VTKP_MOST_LEVELS] = { 0 };
    for (int level = 1; composite && level < composite->level_count; level++)
        starts[level] = starts[level - 1] + composite->levels[level - 1].boxes;
    for (int64_t i = 0; i < node->leaf_count; i++) {
        const struct vtkp_child *child = composite ? vtkp_child_at(node->dataset, i) : NULL;
        const int level = child ? child->level : 0;
        const int64_t number = counts[level]++;
        struct vtkp_leaf *leaf = &leaves[starts[level] + number];
        *leaf = (struct vtkp_leaf){ child ? child->dataset : node->dataset, index, number,
                                    .level = level };
        vtkp_extent_of(leaf->dataset, leaf->extent);
        node->leaf_kind = leaf->dataset->kind;
    }
}

static int check_leaf(const struct vtkp_outline *outline, struct vtkp_leaf *leaf,
                      vtkp_context *context)
{
    const vtkp_dataset *holder = outline->nodes[leaf->node].dataset;
    if (holder != leaf->dataset)
        VTKP_TRY(vtkp_check_writable(context, leaf->dataset));
    /* The box may have been moved since it was added. */
    return vtkp_is_amr(holder)
               ? vtkp_place_box(holder, leaf->level, leaf->dataset, leaf->extent, &context->error)
               : VTKP_OK;
}

struct occurrence {
    uintptr_t address;
    int64_t leaf;
};

static int compare_occurrences(const void *first, const void *second)
{
    const struct occurrence *a = first, *b = second;
    if (a->address != b->address)
        return a->address > b->address ? 1 : -1;
    return (a->leaf > b->leaf) - (a->leaf < b->leaf);
}

/* A dataset that occurs twice is usually a mistake, and two entries of one write cannot share a
 * static array's cache. */
static int refuse_repeats(const struct vtkp_outline *outline, vtkp_context *context)
{
    const int64_t count = outline->leaf_count;
    struct occurrence *sorted = vtkp_allocate_zeros(&context->allocator, count, sizeof *sorted);
    if (!sorted)
        return VTKP_OUT_OF_MEMORY(&context->error);
    for (int64_t i = 0; i < count; i++)
        sorted[i] = (struct occurrence){ (uintptr_t)outline->leaves[i].dataset, i };
    qsort(sorted, (size_t)count, sizeof *sorted, compare_occurrences);
    int64_t repeat = count;
    for (int64_t i = 1; i < count; i++)
        if (sorted[i].address == sorted[i - 1].address)
            repeat = VTKP_MIN(repeat, sorted[i].leaf);
    vtkp_release(&context->allocator, sorted);
    if (repeat == count)
        return VTKP_OK;
    return vtkp_blame_leaf(&context->error,
                           VTKP_REFUSE(&context->error, "the same dataset has been added before"),
                           outline, repeat);
}

int vtkp_make_outline(struct vtkp_outline *outline, vtkp_context *context,
                      const vtkp_dataset *dataset)
{
    struct vtkp_error *error = &context->error;
    *outline = (struct vtkp_outline){ .nodes = NULL };
    VTKP_TRY(vtkp_check_writable(context, dataset));
    VTKP_TRY(walk(outline, dataset, error));
    outline->nodes =
        vtkp_allocate_zeros(&context->allocator, outline->node_count, sizeof *outline->nodes);
    outline->leaves =
        vtkp_allocate_zeros(&context->allocator, outline->leaf_count, sizeof *outline->leaves);
    if (!outline->nodes || !outline->leaves)
        return VTKP_OUT_OF_MEMORY(error);
    VTKP_TRY(walk(outline, dataset, error));
    for (int64_t i = 0; i < outline->node_count; i++)
        list_leaves(outline, i);
    for (int64_t i = 1; i < outline->node_count; i++)
        VTKP_TRY(vtkp_blame_node(error, vtkp_check_writable(context, outline->nodes[i].dataset),
                                 outline, i));
    for (int64_t i = 0; i < outline->leaf_count; i++)
        VTKP_TRY(
            vtkp_blame_leaf(error, check_leaf(outline, &outline->leaves[i], context), outline, i));
    return outline->leaf_count > 1 ? refuse_repeats(outline, context) : VTKP_OK;
}

void vtkp_free_outline(struct vtkp_outline *outline, const struct vtkp_allocator *allocator)
{
    vtkp_release(allocator, outline->nodes);
    vtkp_release(allocator, outline->leaves);
}

const double *vtkp_time_of_node(const struct vtkp_outline *outline, int64_t node)
{
    const double *time = NULL;
    for (; node >= 0; node = outline->nodes[node].parent)
        if (outline->nodes[node].dataset->has_time)
            time = &outline->nodes[node].dataset->time;
    return time;
}
