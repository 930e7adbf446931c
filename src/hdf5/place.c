#include "hdf5/place.h"

#include <stdio.h>

#include "base/number.h"
#include "hdf5/cuts.h"
#include "hdf5/filters.h"
#include "hdf5/shares.h"

#define IN_ALL_STEPS "all steps in VTKHDF must have the same arrays, unlike those of a .pvd"

/* VTK chooses its type of output by the number of partitions at one step. If that is one, it shows
 * only one partition of the steps that have more. So once any step has several, every step lists at
 * least two. A step with one partition reserves the rows of a second, in case that happens. */
enum { SEVERAL = 2 };

int64_t vtkp_listed_parts(const struct vtkp_h5_layout *layout, const struct vtkp_h5_unit *unit)
{
    return VTKP_MAX(unit->piece_count, layout->is_step && unit->state.has_many_parts ? SEVERAL : 1);
}

static struct vtkp_digest digest_frame(struct vtkp_digest digest, const struct vtkp_h5_frame *frame)
{
    int64_t words[sizeof *frame / sizeof(int64_t)];
    memcpy(words, frame, sizeof words);
    return vtkp_digest_words(digest, words, VTKP_COUNT_OF(words));
}

static struct vtkp_digest digest_tree(const struct vtkp_h5_layout *layout, int64_t levels)
{
    struct vtkp_digest digest = { { layout->is_amr, layout->is_multiblock } };
    for (int64_t i = 0; i < layout->block_count; i++) {
        const struct vtkp_h5_block *block = &layout->blocks[i];
        digest = vtkp_digest_bytes(digest, block->link, strlen(block->link) + !block->unit);
    }
    for (int64_t i = 0; i < levels; i++)
        digest = digest_frame(digest, &layout->units[i].frame);
    return digest;
}

struct vtkp_digest vtkp_digest_of_tree(const struct vtkp_h5_layout *layout)
{
    return digest_tree(layout, layout->is_amr ? layout->unit_count : 0);
}

static int64_t count_earlier_levels(const struct vtkp_h5_history *history)
{
    for (int64_t level = 0;; level++) {
        char path[sizeof VTKP_H5_ROOT "/Level" + VTKP_NUMBER_CAPACITY];
        (void)snprintf(path, sizeof path, VTKP_H5_ROOT "/Level%" PRId64, level);
        if (vtkp_recall(history, path).is_bad)
            return level;
    }
}

/* AMR may gain finer levels, in which the steps before then have no boxes. */
static int check_tree(const struct vtkp_h5_layout *layout)
{
    struct vtkp_digest tree;
    if (!vtkp_recall_words(layout->step.history, VTKP_H5_TREE_NOTE, &tree, sizeof tree))
        return VTKP_OK;
    const int64_t levels = layout->is_amr ? count_earlier_levels(layout->step.history) : 0;
    if (levels > layout->unit_count)
        return VTKP_REFUSE(layout->call.error,
                           "the steps before have %" PRId64 " levels and this one has %" PRId64
                           ", but VTKHDF cannot drop a level; declare it, if need be without boxes",
                           levels, layout->unit_count);
    if (vtkp_is_same_digest(tree, digest_tree(layout, levels)))
        return VTKP_OK;
    if (levels > 0)
        return VTKP_REFUSE(layout->call.error, "the levels of the steps before have another origin "
                                               "or spacing, and VTKHDF cannot change those");
    return VTKP_REFUSE(layout->call.error,
                       "the steps before have other blocks or levels, and VTKHDF cannot change "
                       "those; give every step all of them, if need be without pieces");
}

static int64_t version_needed(const struct vtkp_h5_layout *layout, const struct vtkp_h5_unit *unit)
{
    const bool is_image = unit->kind && unit->kind->flags & VTKP_HAS_SPACING;
    if (vtkp_is_grid_unit(unit) && !is_image)
        return VTKP_H5_GRIDS_VERSION;
    if (unit->state.has_faces)
        return VTKP_H5_POLYHEDRA_VERSION;
    if (layout->is_amr && layout->is_step)
        return VTKP_H5_AMR_STEPS_VERSION;
    if (layout->is_multiblock)
        return VTKP_H5_MULTIBLOCK_VERSION;
    return layout->is_step || (unit->kind && unit->kind->cell_lists > 1) ? VTKP_H5_STEPS_VERSION
                                                                         : VTKP_H5_FIRST_VERSION;
}

static void take_digests(struct vtkp_h5_unit *unit)
{
    struct vtkp_h5_unit_state *state = &unit->state;
    state->frame = vtkp_digest_bytes(state->frame, unit->kind->name, strlen(unit->kind->name));
    if (vtkp_is_grid_unit(unit))
        state->frame = vtkp_digest_words(state->frame, unit->dims, 3);
    if (vtkp_is_grid_unit(unit) && unit->kind->flags & VTKP_HAS_SPACING)
        state->frame = digest_frame(state->frame, &unit->frame);
    for (int64_t i = 0; i < unit->piece_count; i++) {
        state->cells = vtkp_digest_words(state->cells, unit->pieces[i].counts, VTKP_H5_COUNTS);
        state->cells = vtkp_digest_words(state->cells, unit->pieces[i].extent, 6);
    }
    for (const struct vtkp_h5_array *array = unit->arrays; array < unit->arrays + unit->array_count;
         array++) {
        state->named_arrays += array->place != VTKP_GEOMETRY;
        if (vtkp_describes_cells(array))
            state->cells =
                vtkp_digest_words(state->cells, (const int64_t *)array->findings.digest.words, 2);
    }
}

static int check_unit(const struct vtkp_h5_layout *layout, const struct vtkp_h5_unit *unit)
{
    struct vtkp_error *error = layout->call.error;
    struct vtkp_script_cursor declarations = vtkp_recall(layout->step.history, unit->steps);
    const struct vtkp_kind *kind = vtkp_find_kind(vtkp_take_string(&declarations));
    if (kind && kind != unit->kind)
        return VTKP_REFUSE(error,
                           "the steps before have another kind of dataset, %s instead of %s, and a "
                           "series cannot change that",
                           kind->name, unit->kind->name);
    if (vtkp_is_grid_unit(unit) &&
        (unit->is_new ? layout->step.number > 0 : unit->piece_count == 0))
        return VTKP_REFUSE(error, "a grid in VTKHDF must have its pieces at every step");
    if (!unit->is_new && !vtkp_is_same_digest(unit->state.frame, unit->earlier.frame))
        return VTKP_REFUSE(error, "the steps before have another extent, origin, spacing or "
                                  "direction, and VTKHDF cannot change those, unlike a .pvd");
    /* A new array is refused later, when it is placed, so that the message can name it. */
    if (!unit->is_new && unit->state.named_arrays < unit->earlier.named_arrays)
        return VTKP_REFUSE(error, "it lacks an array of the steps before; " IN_ALL_STEPS);
    return VTKP_OK;
}

static int64_t round_up(int64_t rows, const struct vtkp_shape *shape)
{
    return vtkp_divide_up(rows, shape->chunk_lengths[0]) * shape->chunk_lengths[0];
}

static bool recall_placement(const struct vtkp_h5_layout *layout, const struct vtkp_h5_array *array,
                             struct vtkp_h5_placement *placement)
{
    return vtkp_recall_words(layout->step.history, array->path, placement, sizeof *placement) &&
           vtkp_is_sound_placement(placement);
}

/* Chooses the rows at which the step's cells start. To find the offsets, VTK adds one row for each
 * earlier partition, but to find the types it adds none, and both must start in a new chunk. In
 * PolyData, it counts those partitions correctly only if the cells leave a gap. */
static void place_cells(const struct vtkp_h5_layout *layout, struct vtkp_h5_unit *unit)
{
    struct vtkp_h5_unit_state *state = &unit->state;
    for (int list = 0; list < unit->kind->cell_lists; list++)
        state->first_cells[list] = unit->earlier.cell_ends[list] + (state->first_part > 0);
    for (const struct vtkp_h5_array *array = unit->arrays; array < unit->arrays + unit->array_count;
         array++) {
        struct vtkp_h5_placement earlier;
        int64_t *first = array->purpose == VTKP_H5_FIRST_FACE_ARRAY + VTKP_FACE_ENDS
                             ? &state->first_face
                             : &state->first_cells[array->index];
        if ((vtkp_holds_offsets(array) || array->purpose == VTKP_H5_TYPES) &&
            recall_placement(layout, array, &earlier) && earlier.shape.type != VTKP_STRING)
            *first = VTKP_MAX(*first, round_up(earlier.end, &earlier.shape) -
                                          (vtkp_holds_offsets(array) ? state->first_part : 0));
    }
    for (int list = 0; list < unit->kind->cell_lists; list++) {
        state->cell_ends[list] = state->first_cells[list];
        for (int64_t i = 0; i < unit->piece_count; i++)
            state->cell_ends[list] += unit->pieces[i].counts[VTKP_H5_LIST_CELLS + list];
    }
}

static bool is_sound_state(const struct vtkp_h5_unit_state *state)
{
    uint64_t rows = (uint64_t)(state->first_part | state->parts_end | state->first_face);
    for (int list = 0; list < VTKP_MOST_CELL_LISTS; list++)
        rows |= (uint64_t)(state->first_cells[list] | state->cell_ends[list]);
    return rows < VTKP_LARGEST_ARRAY && (uint64_t)state->has_many_parts <= 1;
}

static int place_unit(const struct vtkp_h5_layout *layout, struct vtkp_h5_unit *unit)
{
    struct vtkp_h5_unit_state *state = &unit->state, *earlier = &unit->earlier;
    unit->is_new = !vtkp_recall_words(layout->step.history, unit->path, earlier, sizeof *earlier);
    state->version = version_needed(layout, unit);
    if (!layout->is_step || !unit->kind)
        return VTKP_OK;
    if (!is_sound_state(earlier))
        return vtkp_refuse_damaged_log(layout->call.error);
    take_digests(unit);
    VTKP_TRY(check_unit(layout, unit));
    unit->reuses_cells = !unit->is_new && vtkp_is_same_digest(state->cells, earlier->cells);
    if (unit->reuses_cells) {
        *state = *earlier;
        return VTKP_OK;
    }
    /* The steps before a unit's first piece show empty partitions at the start of its lists. */
    state->first_part =
        unit->is_new && layout->step.number > 0 && !layout->is_amr ? SEVERAL : earlier->parts_end;
    state->parts_end =
        state->first_part + VTKP_MAX(unit->piece_count, layout->is_amr ? 0 : SEVERAL);
    state->has_many_parts = earlier->has_many_parts || unit->piece_count > 1;
    place_cells(layout, unit);
    return VTKP_OK;
}

/* The unit is as before, so only a damaged log can give an array another shape. */
static bool fits_shape(const struct vtkp_h5_array *array, const struct vtkp_shape *earlier,
                       const struct vtkp_shape *joined)
{
    const bool holds_ids = vtkp_describes_cells(array) && array->purpose != VTKP_H5_TYPES;
    bool fits = earlier->axes == joined->axes &&
                earlier->has_components == joined->has_components &&
                (earlier->type == joined->type ||
                 (holds_ids && (earlier->type == VTKP_INT32 || earlier->type == VTKP_INT64)));
    for (int64_t axis = !vtkp_spans_grid(array); fits && axis < joined->axes; axis++)
        fits = earlier->lengths[axis] == joined->lengths[axis];
    return fits;
}

static int check_storage(const struct vtkp_h5_layout *layout, const struct vtkp_h5_array *array,
                         const struct vtkp_h5_placement *earlier, const struct vtkp_shape *joined)
{
    static const char *const codecs[] = { "none", "fast", "delta", "zfp" };
    struct vtkp_error *error = layout->call.error;
    const struct vtkp_shape *shape = &earlier->shape;
    const int64_t components = shape->has_components ? shape->lengths[shape->axes - 1] : 1;
    if (components != array->components ||
        (shape->type != joined->type && !vtkp_describes_cells(array)))
        return VTKP_REFUSE(
            error, "the steps before have it as %" PRId64 " x %s; " IN_ALL_STEPS, components,
            shape->type == VTKP_STRING ? "String" : vtkp_type_name((int)shape->type));
    for (int64_t i = 0;
         vtkp_describes_cells(array) && shape->type == VTKP_INT32 && i < array->unit->piece_count;
         i++)
        for (int count = 0; count < VTKP_H5_COUNTS; count++)
            if (array->unit->pieces[i].counts[count] > INT32_MAX)
                return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                                 "the mesh has outgrown the 32-bit ids of the first step");
    if (!fits_shape(array, shape, joined))
        return vtkp_refuse_damaged_log(layout->call.error);
    if (earlier->filter != vtkp_h5_filter_of(&layout->settings))
        return VTKP_REFUSE(error,
                           "the steps before have it with codec=%s, and a dataset of HDF5 "
                           "cannot change its filter",
                           codecs[earlier->filter]);
    if (earlier->filter == VTKP_H5_ZFP && shape->has_boxes &&
        earlier->zfp_error != array->findings.added_error)
        return VTKP_REFUSE(error, "ZFP needs the same absolute bound at every step; use abs-error, "
                                  "or codec=delta");
    return VTKP_OK;
}

static int64_t first_row(const struct vtkp_h5_array *array)
{
    const struct vtkp_h5_unit_state *state = &array->unit->state;
    if (array->purpose == VTKP_H5_FIRST_FACE_ARRAY + VTKP_FACE_ENDS)
        return state->first_face + state->first_part;
    if (vtkp_holds_offsets(array))
        return state->first_cells[array->index] + state->first_part;
    if (array->purpose == VTKP_H5_TYPES)
        return state->first_cells[0];
    return array->is_text ? array->placement.end
                          : round_up(array->placement.end, &array->placement.shape);
}

/* Advances the earlier step's placement to the rows that this step takes. */
static void take_rows(const struct vtkp_h5_layout *layout, struct vtkp_h5_array *array,
                      int64_t rows)
{
    struct vtkp_h5_placement *placement = &array->placement;
    const struct vtkp_h5_unit *unit = array->unit;
    if (vtkp_spans_grid(array)) {
        placement->needs_step_axis = array->purpose == VTKP_H5_POINT_LIST;
        placement->start = placement->stored_steps;
        placement->end = placement->stored_steps += layout->is_step;
        return;
    }
    int64_t spare = 0;
    if (vtkp_holds_offsets(array)) { /* An empty partition has an offset of 0. */
        rows += vtkp_listed_parts(layout, unit) - unit->piece_count;
        spare = layout->is_step && vtkp_listed_parts(layout, unit) < SEVERAL;
    }
    placement->start = first_row(array);
    placement->shape.lengths[0] = placement->start + rows;
    placement->end = placement->start + rows + spare;
}

static int place_array(const struct vtkp_h5_layout *layout, struct vtkp_h5_array *array)
{
    struct vtkp_h5_placement *placement = &array->placement;
    struct vtkp_shape joined = vtkp_joined_shape(array);
    joined.type = array->is_text ? VTKP_STRING : joined.type;
    const bool is_new = !recall_placement(layout, array, placement);
    if (is_new && array->place != VTKP_GEOMETRY && !array->unit->is_new)
        return VTKP_REFUSE(layout->call.error, "the steps before lack it; " IN_ALL_STEPS);
    if (is_new) {
        *placement =
            (struct vtkp_h5_placement){ joined, .filter = vtkp_h5_filter_of(&layout->settings),
                                        .zfp_error = array->findings.added_error };
        /* A unit without pieces has one empty partition. */
        placement->shape.lengths[0] += vtkp_holds_offsets(array) && array->unit->piece_count == 0;
        if (!array->is_text)
            vtkp_cut_joined(layout, array, &placement->shape);
    } else {
        VTKP_TRY(check_storage(layout, array, placement, &joined));
    }
    const bool is_known = array->findings.undigested_pieces == 0;
    const struct vtkp_digest digest =
        is_known ? array->findings.digest : (struct vtkp_digest){ { 1, 1 } };
    placement->is_new = is_new;
    /* VTK 9.7 makes the boxes of AMR anew at each step, and can leave out an array whose rows are
     * those that it has read last. So every step of AMR gets rows of its own. */
    placement->is_reused =
        !is_new && !layout->is_amr &&
        (vtkp_describes_cells(array) ? array->unit->reuses_cells
                                     : is_known && vtkp_is_same_digest(digest, placement->digest));
    placement->digest = digest;
    if (!placement->is_reused)
        take_rows(layout, array, joined.lengths[0]);
    return vtkp_join_h5_losses(&placement->loss, array->loss, layout->call.error);
}

static int place_all(struct vtkp_h5_layout *layout, struct vtkp_buffer *placements)
{
    VTKP_TRY(check_tree(layout));
    for (int64_t i = 0; !layout->has_placed_units && i < layout->unit_count; i++)
        VTKP_TRY(
            vtkp_blame_h5_unit(layout, place_unit(layout, &layout->units[i]), &layout->units[i]));
    layout->has_placed_units = true;
    for (int64_t i = 0; i < layout->due_count; i++) {
        struct vtkp_h5_array *array = layout->due[i];
        VTKP_TRY(vtkp_blame_h5_array(layout, place_array(layout, array), array));
        vtkp_put_words(placements, &array->placement, sizeof array->placement);
    }
    return VTKP_OK;
}

int vtkp_place_h5_arrays(struct vtkp_h5_layout *layout)
{
    const struct vtkp_h5_ranks *ranks = &layout->ranks;
    struct vtkp_buffer placements = { .allocator = layout->call.allocator };
    int status =
        vtkp_ranks_agree(ranks, ranks->rank == 0 ? place_all(layout, &placements) : VTKP_OK);
    if (status == VTKP_OK)
        status = ranks->broadcast(ranks->group, &placements);
    struct vtkp_script_cursor cursor = vtkp_cursor_over(&placements);
    for (int64_t i = 0; status == VTKP_OK && i < layout->due_count; i++)
        vtkp_take_words(&cursor, &layout->due[i]->placement, sizeof(struct vtkp_h5_placement));
    vtkp_buffer_free(&placements);
    return status;
}
