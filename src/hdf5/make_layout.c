#include "hdf5/make_layout.h"

#include <stdio.h>

#include "base/number.h"
#include "dataset/nesting.h"
#include "dataset/validate.h"
#include "hdf5/declarations.h"
#include "hdf5/filters.h"
#include "hdf5/grids.h"

static struct vtkp_h5_unit *add_unit(struct vtkp_h5_layout *layout, int64_t node, int level)
{
    struct vtkp_h5_unit *unit = &layout->units[layout->unit_count++];
    char name[sizeof "Block" + VTKP_NUMBER_CAPACITY];
    (void)snprintf(name, sizeof name, "%s%" PRId64, level < 0 ? "Block" : "Level",
                   level < 0 ? node : level);
    unit->node = node;
    unit->level = level;
    unit->path =
        level < 0 && node == 0 ? VTKP_H5_ROOT : vtkp_layout_path(layout, VTKP_H5_ROOT, name);
    unit->steps = level < 0 ? vtkp_layout_path(layout, unit->path, "Steps")
                            : vtkp_layout_path(layout, VTKP_H5_ROOT "/Steps", name);
    return unit;
}

static int add_block(struct vtkp_h5_layout *layout, const struct vtkp_bundle *bundle, int64_t index)
{
    const struct vtkp_outline_node *node = &bundle->outline.nodes[index];
    struct vtkp_h5_block *block = &layout->blocks[index];
    if (node->name)
        VTKP_TRY(vtkp_check_h5_name(node->name, layout->call.error));
    block->link = node->name
                      ? vtkp_layout_path(layout, layout->blocks[node->parent].link, node->name)
                      : VTKP_H5_ASSEMBLY;
    const double *time =
        node->leaf_count > 0 ? bundle->documents[node->first_leaf].time : bundle->time;
    block->has_time = time != NULL;
    block->time = time ? *time : 0;
    if (!layout->is_amr && !vtkp_is_multiblock(node->dataset))
        block->unit = add_unit(layout, index, -1);
    for (int level = 0; layout->is_amr && level < node->dataset->composite->level_count; level++) {
        struct vtkp_h5_frame *frame = &add_unit(layout, index, level)->frame;
        memcpy(frame->origin, node->dataset->origin, sizeof frame->origin);
        memcpy(frame->spacing, node->dataset->composite->levels[level].spacing,
               sizeof frame->spacing);
        block->unit = layout->units;
    }
    return VTKP_OK;
}

static int add_own_piece(struct vtkp_h5_layout *layout, const struct vtkp_bundle *bundle,
                         int64_t index, struct vtkp_buffer *pieces)
{
    const struct vtkp_leaf *leaf = &bundle->outline.leaves[index];
    const struct vtkp_document *document = &bundle->documents[index];
    struct vtkp_h5_unit *unit = layout->blocks[leaf->node].unit + leaf->level;
    struct vtkp_polyhedra *polyhedra = &layout->polyhedra[index];
    VTKP_TRY(vtkp_check_h5_arrays(layout, document));
    if (document->topologies[0].faces)
        VTKP_TRY(vtkp_mark_polyhedra(polyhedra, &document->topologies[0], &layout->call));
    if (unit->own_count++ == 0)
        unit->first_leaf = index;
    struct vtkp_h5_piece piece = { unit - layout->units, layout->ranks.rank,
                                   .counts = { vtkp_point_count(leaf->dataset),
                                               vtkp_cell_count(leaf->dataset), polyhedra->end.faces,
                                               polyhedra->end.ids } };
    memcpy(piece.extent, leaf->extent, sizeof piece.extent);
    for (int list = 0; list < leaf->dataset->kind->cell_lists; list++) {
        const struct vtkp_topology *topology = &document->topologies[list];
        piece.counts[VTKP_H5_LIST_CELLS + list] = topology->cells.count;
        piece.counts[VTKP_H5_LIST_IDS + list] = topology->ids;
        piece.has_wide_ids |= vtkp_cell_source(topology, VTKP_CONNECTIVITY).type == VTKP_INT64;
    }
    vtkp_append(pieces, &piece, sizeof piece);
    return VTKP_OK;
}

/* Declares the nodes whose first piece is here. Rank 0 speaks for those that have none. */
static void declare_nodes(struct vtkp_h5_layout *layout, const struct vtkp_bundle *bundle)
{
    struct vtkp_buffer *script = &layout->declarations;
    for (int64_t i = 0; i < layout->block_count; i++) {
        const struct vtkp_outline_node *node = &bundle->outline.nodes[i];
        const struct vtkp_h5_unit *unit = layout->blocks[i].unit;
        const bool is_first = node->leaf_count > 0 && node->holders_before == 0;
        if (!unit || !(is_first || layout->step.history))
            continue;
        struct vtkp_h5_unit_state earlier;
        vtkp_recall_words(layout->step.history, unit->path, &earlier, sizeof earlier);
        const struct vtkp_script_cursor recalled = vtkp_recall(layout->step.history, unit->steps);
        const size_t begun = vtkp_begin_instruction(script, VTKP_H5_NOTE, "", NULL);
        vtkp_put_word(script, i);
        vtkp_put_word(script, earlier.has_faces);
        if (is_first)
            vtkp_declare_document(script, layout, &bundle->documents[node->first_leaf]);
        else if (node->all_leaves == 0 && !recalled.is_bad)
            vtkp_append(script, recalled.bytes, recalled.size);
        vtkp_end_instruction(script, begun);
    }
}

static int describe_own(struct vtkp_h5_layout *layout, const struct vtkp_bundle *bundle,
                        struct vtkp_buffer *pieces)
{
    const struct vtkp_outline *outline = &bundle->outline;
    struct vtkp_error *error = layout->call.error;
    VTKP_TRY(vtkp_h5_adapt_settings(&layout->call, &layout->settings));
    if (layout->is_amr && layout->ranks.size == 1) { /* Several ranks check this in their census. */
        struct vtkp_level_survey survey;
        vtkp_survey_levels(outline, &survey);
        VTKP_TRY(vtkp_check_nesting(outline, &survey, error));
    }
    layout->blocks = vtkp_layout_take(layout, outline->node_count, sizeof *layout->blocks);
    layout->units = vtkp_layout_take(
        layout,
        layout->is_amr ? outline->nodes[0].dataset->composite->level_count : outline->node_count,
        sizeof *layout->units);
    layout->polyhedra = vtkp_layout_take(layout, outline->leaf_count, sizeof *layout->polyhedra);
    VTKP_TRY(vtkp_layout_status(layout));
    layout->block_count = outline->node_count;
    layout->leaf_count = outline->leaf_count;
    for (int64_t i = 0; i < outline->node_count; i++)
        VTKP_TRY(vtkp_blame_node(error, add_block(layout, bundle, i), outline, i));
    for (int64_t i = 0; i < outline->leaf_count; i++)
        VTKP_TRY(vtkp_blame_leaf(error, add_own_piece(layout, bundle, i, pieces), outline, i));
    declare_nodes(layout, bundle);
    return vtkp_layout_status(layout);
}

/* The pieces of a unit stay in the order of their ranks. */
static int sort_pieces(struct vtkp_h5_layout *layout, const struct vtkp_buffer *all)
{
    const struct vtkp_h5_piece *pieces = (const void *)all->bytes;
    const int64_t count = (int64_t)(all->size / sizeof *pieces);
    for (int64_t i = 0; i < count; i++)
        layout->units[pieces[i].unit].piece_count++;
    for (struct vtkp_h5_unit *unit = layout->units; unit < layout->units + layout->unit_count;
         unit++) {
        unit->pieces = vtkp_layout_take(layout, unit->piece_count, sizeof *pieces);
        unit->piece_count = 0;
    }
    VTKP_TRY(vtkp_layout_status(layout));
    for (int64_t i = 0; i < count; i++) {
        struct vtkp_h5_unit *unit = &layout->units[pieces[i].unit];
        unit->pieces[unit->piece_count++] = pieces[i];
        unit->first_own += pieces[i].rank < layout->ranks.rank;
        unit->state.has_faces |= pieces[i].counts[VTKP_H5_FACES] > 0;
    }
    return VTKP_OK;
}

static int list_arrays(struct vtkp_h5_layout *layout, const struct vtkp_bundle *bundle)
{
    struct vtkp_script_cursor script = vtkp_cursor_over(&layout->declarations);
    for (struct vtkp_instruction next; vtkp_take_instruction(&script, &next);) {
        struct vtkp_h5_unit *unit = layout->blocks[vtkp_take_word(&next.arguments)].unit;
        unit->state.has_faces |= vtkp_take_word(&next.arguments);
        if (next.arguments.size > 0)
            unit->declarations = next.arguments;
    }
    struct vtkp_h5_unit *const end = layout->units + layout->unit_count;
    for (struct vtkp_h5_unit *unit = layout->units; unit < end; unit++) {
        unit->declarations = layout->blocks[unit->node].unit->declarations;
        unit->array_count = vtkp_take_kind(unit);
        layout->array_count += unit->array_count;
    }
    if (!layout->is_multiblock && !layout->units[0].kind)
        return vtkp_refuse_no_pieces(layout->call.error);
    struct vtkp_h5_array *arrays = layout->arrays =
        vtkp_layout_take(layout, layout->array_count, sizeof *arrays);
    layout->due = vtkp_layout_take(layout, layout->array_count, sizeof(void *));
    VTKP_TRY(vtkp_layout_status(layout));
    for (; layout->due_count < layout->array_count; layout->due_count++)
        layout->due[layout->due_count] = &arrays[layout->due_count];
    for (struct vtkp_h5_unit *unit = layout->units; unit < end; arrays += unit++->array_count) {
        unit->arrays = arrays;
        VTKP_TRY(vtkp_list_h5_arrays(layout, unit, bundle));
        if (layout->is_amr)
            VTKP_TRY(vtkp_thicken_boxes(layout, unit));
        if (vtkp_is_grid_unit(unit))
            VTKP_TRY(vtkp_blame_h5_unit(layout, vtkp_join_grid(layout, unit, bundle), unit));
    }
    return VTKP_OK;
}

static int lay_out(struct vtkp_h5_layout *layout, const struct vtkp_bundle *bundle,
                   struct vtkp_buffer *pieces)
{
    const struct vtkp_h5_ranks *ranks = &layout->ranks;
    VTKP_TRY(vtkp_ranks_agree(ranks, describe_own(layout, bundle, pieces)));
    VTKP_TRY(ranks->gather(ranks->group, pieces));
    VTKP_TRY(ranks->broadcast(ranks->group, pieces));
    VTKP_TRY(ranks->gather(ranks->group, &layout->declarations));
    VTKP_TRY(ranks->broadcast(ranks->group, &layout->declarations));
    int status = sort_pieces(layout, pieces);
    return vtkp_ranks_agree(ranks, status == VTKP_OK ? list_arrays(layout, bundle) : status);
}

int vtkp_make_layout(struct vtkp_h5_layout *layout, const struct vtkp_bundle *bundle,
                     struct vtkp_h5_ranks ranks, const struct vtkp_h5_step *step)
{
    const vtkp_dataset *root = bundle->outline.nodes[0].dataset;
    const struct vtkp_allocator *allocator = bundle->call.allocator;
    *layout = (struct vtkp_h5_layout){ bundle->call,
                                       ranks,
                                       bundle->contents.settings,
                                       step != NULL,
                                       vtkp_is_multiblock(root),
                                       vtkp_is_amr(root),
                                       step ? *step : (struct vtkp_h5_step){ 0 },
                                       .declarations.allocator = allocator,
                                       .arena.allocator = allocator };
    /* A dataset keeps its filters from step to step. */
    layout->settings.may_go_plain = !step;
    struct vtkp_buffer pieces = { .allocator = allocator };
    int status = lay_out(layout, bundle, &pieces);
    vtkp_buffer_free(&pieces);
    return status;
}
