#include "hdf5/describe.h"

#include <stdio.h>

#include "base/number.h"
#include "hdf5/declarations.h"
#include "hdf5/filters.h"
#include "hdf5/place.h"

/* The groups under Steps. The first three are in the order of the places. */
static const char *const step_groups[] = { "PointDataOffsets", "CellDataOffsets",
                                           "FieldDataOffsets", "FieldDataSizes" };

/* ---- Instructions ---- */

static void put_group(struct vtkp_buffer *script, const char *parent, const char *name,
                      bool is_ordered)
{
    const size_t begun = vtkp_begin_instruction(script, VTKP_H5_GROUP, parent, name);
    vtkp_put_word(script, is_ordered);
    vtkp_end_instruction(script, begun);
}

static void put_numbers(struct vtkp_buffer *script, const char *owner, const char *name, int type,
                        const void *words, size_t count)
{
    const size_t begun = vtkp_begin_instruction(script, VTKP_H5_NUMBERS, owner, NULL);
    vtkp_put_string(script, name);
    vtkp_put_word(script, type);
    vtkp_put_word(script, (int64_t)count);
    vtkp_put_words(script, words, count * sizeof(int64_t));
    vtkp_end_instruction(script, begun);
}

static void put_text(struct vtkp_buffer *script, const char *owner, const char *name,
                     const char *text)
{
    const size_t begun = vtkp_begin_instruction(script, VTKP_H5_TEXT, owner, NULL);
    vtkp_put_string(script, name);
    vtkp_put_string(script, text);
    vtkp_end_instruction(script, begun);
}

static void put_struct(struct vtkp_buffer *script, enum vtkp_h5_action action, const char *path,
                       const void *words, size_t size)
{
    const size_t begun = vtkp_begin_instruction(script, action, path, NULL);
    vtkp_put_words(script, words, size);
    vtkp_end_instruction(script, begun);
}

/* Says where some rows go in a small dataset. Their values follow in the script. */
struct rows {
    const char *parent, *name;
    int64_t first, columns;
    bool is_real;
};

static size_t begin_rows(struct vtkp_buffer *script, struct rows rows)
{
    const size_t begun = vtkp_begin_instruction(script, VTKP_H5_ROWS, rows.parent, rows.name);
    vtkp_put_word(script, rows.is_real ? VTKP_FLOAT64 : VTKP_INT64);
    vtkp_put_word(script, rows.columns);
    vtkp_put_word(script, rows.first);
    return begun;
}

static void put_row(struct vtkp_buffer *script, struct rows rows, const void *words)
{
    const size_t begun = begin_rows(script, rows);
    vtkp_put_words(script, words, (size_t)VTKP_MAX(rows.columns, 1) * sizeof(int64_t));
    vtkp_end_instruction(script, begun);
}

static void put_version(struct vtkp_buffer *script, const char *owner, int64_t version)
{
    put_numbers(script, owner, "Version", VTKP_INT64,
                (const int64_t[]){ version / 10, version % 10 }, 2);
}

/* ---- Arrays ---- */

/* The group names the array of every role, as in XML, but VTK obeys only an attribute of the
 * dataset, which holds one role. An array with several gets its last one there, since the last
 * roles decide the shape of the cells. */
static void describe_roles(struct vtkp_buffer *script, struct vtkp_h5_layout *layout,
                           const struct vtkp_h5_array *array)
{
    for (int role = 0; role < VTKP_ROLES; role++) {
        if (array->roles >> role & 1)
            put_text(script,
                     vtkp_layout_path(layout, array->unit->path, vtkp_place_elements[array->place]),
                     vtkp_role_names[role], array->name);
        if (array->roles >> role == 1)
            put_text(script, array->path, "Attribute", vtkp_role_names[role]);
    }
    struct vtkp_script_cursor names = array->component_names;
    for (int component = 0; names.size > 0; component++) {
        char attribute[sizeof VTKP_H5_COMPONENT_NAME + VTKP_NUMBER_CAPACITY];
        const char *name = vtkp_take_string(&names);
        (void)snprintf(attribute, sizeof attribute, VTKP_H5_COMPONENT_NAME "%d", component);
        if (*name)
            put_text(script, array->path, attribute, name);
    }
}

static void describe_loss(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout,
                          const struct vtkp_h5_array *array)
{
    const struct vtkp_h5_loss *loss = &array->placement.loss;
    struct vtkp_h5_placement earlier;
    vtkp_recall_words(layout->step.history, array->path, &earlier, sizeof earlier);
    if (!loss->mode || (loss->mode == earlier.loss.mode && loss->bound == earlier.loss.bound &&
                        loss->max_error == earlier.loss.max_error))
        return;
    if (loss->mode != earlier.loss.mode)
        put_text(script, array->path, VTKP_MODE_ATTRIBUTE,
                 vtkp_option_info((int)loss->mode, VTKP_OPTION_NAME));
    put_numbers(script, array->path, VTKP_BOUND_ATTRIBUTE, VTKP_FLOAT64, &loss->bound, 1);
    if (loss->mode != VTKP_OPT_KEEP_BITS)
        put_numbers(script, array->path, VTKP_MAX_ERROR_ATTRIBUTE, VTKP_FLOAT64, &loss->max_error,
                    1);
}

static void describe_array(struct vtkp_buffer *script, struct vtkp_h5_layout *layout,
                           struct vtkp_h5_array *array)
{
    struct vtkp_h5_placement *placement = &array->placement;
    if (placement->is_reused)
        return;
    if (placement->is_new) { /* sink-speed may have dropped the codec since it was placed. */
        placement->filter = vtkp_h5_filter_of(&layout->settings);
        placement->level = layout->settings.method.level;
    }
    put_struct(script, array->is_text ? VTKP_H5_NOTE : VTKP_H5_ARRAY, array->path, placement,
               sizeof *placement);
    if (array->is_text) {
        const size_t begun = vtkp_begin_instruction(script, VTKP_H5_STRINGS, array->path, NULL);
        vtkp_put_word(script, placement->start);
        vtkp_append(script, array->strings.bytes, array->strings.size);
        vtkp_end_instruction(script, begun);
    }
    describe_loss(script, layout, array);
    if (placement->is_new)
        describe_roles(script, layout, array);
}

/* ---- Units ---- */

static void describe_grid(struct vtkp_buffer *script, const struct vtkp_h5_unit *unit)
{
    const int64_t extent[6] = { 0, unit->dims[0] - 1, 0, unit->dims[1] - 1, 0, unit->dims[2] - 1 };
    if (!(unit->kind->flags & VTKP_HAS_SPACING)) {
        put_numbers(script, unit->path, "Dimensions", VTKP_INT64, unit->dims, 3);
        return;
    }
    put_numbers(script, unit->path, "Origin", VTKP_FLOAT64, unit->frame.origin, 3);
    put_numbers(script, unit->path, "WholeExtent", VTKP_INT64, extent, 6);
    put_numbers(script, unit->path, "Spacing", VTKP_FLOAT64, unit->frame.spacing, 3);
    put_numbers(script, unit->path, "Direction", VTKP_FLOAT64, unit->frame.direction, 9);
}

static void begin_unit(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout,
                       const struct vtkp_h5_unit *unit)
{
    if (!layout->is_amr)
        put_text(script, unit->path, "Type", unit->kind->name);
    if (vtkp_is_grid_unit(unit))
        describe_grid(script, unit);
    for (int place = 0; place < VTKP_GEOMETRY; place++)
        put_group(script, unit->path, vtkp_place_elements[place], false);
    for (int list = 0; unit->kind->cell_lists > 1 && list < unit->kind->cell_lists; list++)
        put_group(script, unit->path, vtkp_h5_list_names[list], false);
    for (size_t i = 0; layout->is_step && i < (layout->is_amr ? 2 : VTKP_COUNT_OF(step_groups));
         i++)
        put_group(script, unit->steps, step_groups[i], false);
    if (layout->is_step) {
        const size_t begun = vtkp_begin_instruction(script, VTKP_H5_NOTE, unit->steps, NULL);
        vtkp_append(script, unit->declarations.bytes, unit->declarations.size);
        vtkp_end_instruction(script, begun);
    }
}

static void put_counts(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout,
                       const struct vtkp_h5_unit *unit, const char *parent, const char *name,
                       int count)
{
    const size_t begun =
        begin_rows(script, (struct rows){ parent, name, .first = unit->state.first_part });
    for (int64_t i = 0; i < vtkp_listed_parts(layout, unit); i++)
        vtkp_put_word(script, i < unit->piece_count ? unit->pieces[i].counts[count] : 0);
    vtkp_end_instruction(script, begun);
}

static void describe_partitions(struct vtkp_buffer *script, struct vtkp_h5_layout *layout,
                                const struct vtkp_h5_unit *unit)
{
    put_counts(script, layout, unit, unit->path, "NumberOfPoints", VTKP_H5_POINTS);
    for (int list = 0; list < unit->kind->cell_lists; list++) {
        const char *parent = vtkp_group_of_cells(layout, unit, list);
        put_counts(script, layout, unit, parent, "NumberOfCells", VTKP_H5_LIST_CELLS + list);
        put_counts(script, layout, unit, parent, "NumberOfConnectivityIds",
                   VTKP_H5_LIST_IDS + list);
    }
    if (!unit->state.has_faces)
        return;
    put_counts(script, layout, unit, unit->path, "NumberOfFaces", VTKP_H5_FACES);
    put_counts(script, layout, unit, unit->path, "NumberOfFaceConnectivityIds", VTKP_H5_FACE_IDS);
    put_counts(script, layout, unit, unit->path, "NumberOfPolyhedronToFaceIds", VTKP_H5_FACES);
}

/* VTKHDF gives the bounds of a box in cells, so each upper bound is one less than in points. */
static void describe_boxes(struct vtkp_buffer *script, const struct vtkp_h5_unit *unit)
{
    const size_t begun = begin_rows(
        script, (struct rows){ unit->path, "AMRBox", unit->state.first_part, .columns = 6 });
    for (int64_t i = 0; i < unit->piece_count; i++)
        for (int bound = 0; bound < 6; bound++)
            vtkp_put_word(script, unit->pieces[i].extent[bound] - bound % 2);
    vtkp_end_instruction(script, begun);
}

/* ---- Steps ---- */

static void put_offset(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout,
                       const char *parent, const char *name, int64_t offset)
{
    put_row(script, (struct rows){ parent, name, .first = layout->step.number }, &offset);
}

static void describe_time(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout,
                          const char *steps)
{
    put_numbers(script, steps, "NSteps", VTKP_INT64, &(int64_t){ layout->step.number + 1 }, 1);
    put_row(script, (struct rows){ steps, "Values", layout->step.number, .is_real = true },
            &layout->step.time);
}

static void describe_array_step(struct vtkp_buffer *script, struct vtkp_h5_layout *layout,
                                const struct vtkp_h5_array *array)
{
    const char *steps = array->unit->steps;
    const int64_t start = array->placement.start;
    if (array->purpose == VTKP_H5_NAMED)
        put_offset(script, layout, vtkp_layout_path(layout, steps, step_groups[array->place]),
                   array->name, start);
    else if (array->purpose == VTKP_H5_POINT_LIST)
        put_offset(script, layout, steps, "PointOffsets", start);
    else if (array->purpose == VTKP_H5_COORDINATES)
        put_offset(script, layout, steps, vtkp_h5_coordinate_offset_names[array->index], start);
    else if (array->purpose == VTKP_H5_FIRST_FACE_ARRAY + VTKP_FACE_POINTS)
        put_offset(script, layout, steps, "FaceConnectivityOffsets", start);
    else if (array->purpose == VTKP_H5_FIRST_FACE_ARRAY + VTKP_FACE_ENDS)
        put_offset(script, layout, steps, "FaceOffsetsOffsets", array->unit->state.first_face);
    else if (array->purpose == VTKP_H5_FIRST_FACE_ARRAY + VTKP_FACES_OF_CELLS)
        put_offset(script, layout, steps, "PolyhedronToFaceIdOffsets", start);
    /* VTK passes over an array whose sizes are both 0. */
    if (array->place == VTKP_FIELD_DATA)
        put_row(script,
                (struct rows){ vtkp_layout_path(layout, steps, "FieldDataSizes"), array->name,
                               layout->step.number, .columns = 2 },
                (const int64_t[]){ array->field_tuples > 0 ? array->components : 0,
                                   array->field_tuples });
}

static void describe_mesh_step(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout,
                               const struct vtkp_h5_unit *unit)
{
    const struct vtkp_h5_unit_state *state = &unit->state;
    const int64_t step = layout->step.number, lists = unit->kind->cell_lists;
    /* The steps before get their empty partitions now. */
    const bool goes_back = unit->is_new || state->has_many_parts != unit->earlier.has_many_parts;
    const size_t begun = begin_rows(
        script, (struct rows){ unit->steps, "NumberOfParts", .first = goes_back ? 0 : step });
    for (int64_t i = 0; goes_back && i < step; i++)
        vtkp_put_word(script, 1 + state->has_many_parts);
    vtkp_put_word(script, vtkp_listed_parts(layout, unit));
    vtkp_end_instruction(script, begun);
    put_offset(script, layout, unit->steps, "PartOffsets", state->first_part);
    int64_t first_ids[VTKP_MOST_CELL_LISTS] = { 0 };
    for (int64_t i = 0; i < unit->array_count; i++)
        if (unit->arrays[i].purpose == VTKP_H5_CONNECTIVITY)
            first_ids[unit->arrays[i].index] = unit->arrays[i].placement.start;
    put_row(script, (struct rows){ unit->steps, "CellOffsets", step, .columns = lists },
            state->first_cells);
    put_row(script, (struct rows){ unit->steps, "ConnectivityIdOffsets", step, .columns = lists },
            first_ids);
}

static void describe_unit_step(struct vtkp_buffer *script, struct vtkp_h5_layout *layout,
                               const struct vtkp_h5_unit *unit)
{
    if (!unit->reuses_cells)
        put_struct(script, VTKP_H5_NOTE, unit->path, &unit->state, sizeof unit->state);
    if (layout->is_amr) {
        put_offset(script, layout, unit->steps, "NumberOfAMRBoxes", unit->piece_count);
        put_offset(script, layout, unit->steps, "AMRBoxOffsets", unit->state.first_part);
    } else if (!vtkp_is_grid_unit(unit)) {
        describe_mesh_step(script, layout, unit);
    }
    for (int64_t i = 0; i < unit->array_count; i++)
        describe_array_step(script, layout, &unit->arrays[i]);
}

/* ---- The whole ---- */

static bool is_composite(const struct vtkp_h5_layout *layout)
{
    return layout->is_multiblock || layout->is_amr;
}

static void describe_unit(struct vtkp_buffer *script, struct vtkp_h5_layout *layout,
                          const struct vtkp_h5_unit *unit)
{
    const struct vtkp_h5_block *block = &layout->blocks[unit->node];
    if (layout->is_step && !layout->is_amr)
        describe_time(script, layout, unit->steps);
    if (!unit->kind)
        return;
    if (unit->is_new)
        begin_unit(script, layout, unit);
    if (!layout->is_amr && unit->state.version != unit->earlier.version)
        put_version(script, unit->path, unit->state.version);
    if (!unit->reuses_cells && layout->is_amr)
        describe_boxes(script, unit);
    else if (!unit->reuses_cells && !vtkp_is_grid_unit(unit))
        describe_partitions(script, layout, unit);
    if (block->has_time && !layout->is_step && !layout->is_amr)
        put_row(script, (struct rows){ unit->path, "FieldData/" VTKP_TIME_NAME, .is_real = true },
                &block->time);
    for (int64_t i = 0; i < unit->array_count; i++)
        describe_array(script, layout, &unit->arrays[i]);
    if (layout->is_step)
        describe_unit_step(script, layout, unit);
}

static void add_groups(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout,
                       const struct vtkp_h5_unit *unit)
{
    if (is_composite(layout))
        put_group(script, unit->path, NULL, false);
    if (layout->is_amr)
        put_numbers(script, unit->path, "Spacing", VTKP_FLOAT64, unit->frame.spacing, 3);
    if (layout->is_step)
        put_group(script, unit->steps, NULL, false);
}

/* VTK goes through the blocks in the order in which they were made. */
static void begin_file(struct vtkp_buffer *script, const struct vtkp_h5_layout *layout)
{
    put_group(script, VTKP_H5_ROOT, NULL, layout->is_multiblock);
    if (is_composite(layout))
        put_text(script, VTKP_H5_ROOT, "Type",
                 layout->is_amr ? "OverlappingAMR" : "MultiBlockDataSet");
    if (layout->is_amr)
        put_numbers(script, VTKP_H5_ROOT, "Origin", VTKP_FLOAT64, layout->units[0].frame.origin, 3);
    /* VTK 9.7 reads the blocks at some time only if the root has steps too. */
    if (is_composite(layout) && layout->is_step) {
        put_group(script, VTKP_H5_ROOT, "Steps", false);
    } else if (is_composite(layout) && layout->blocks[0].has_time) {
        put_group(script, VTKP_H5_ROOT, "FieldData", false);
        put_row(script, (struct rows){ VTKP_H5_ROOT, "FieldData/" VTKP_TIME_NAME, .is_real = true },
                &layout->blocks[0].time);
    }
    for (int64_t i = 0; i < layout->unit_count; i++)
        add_groups(script, layout, &layout->units[i]);
    for (int64_t i = 0; layout->is_multiblock && i < layout->block_count; i++) {
        const struct vtkp_h5_block *block = &layout->blocks[i];
        if (!block->unit) {
            put_group(script, block->link, NULL, true);
            continue;
        }
        const size_t begun = vtkp_begin_instruction(script, VTKP_H5_LINK, block->link, NULL);
        vtkp_put_string(script, block->unit->path);
        vtkp_end_instruction(script, begun);
    }
}

int vtkp_describe_layout(struct vtkp_buffer *script, struct vtkp_h5_layout *layout)
{
    const struct vtkp_digest tree = vtkp_digest_of_tree(layout);
    if (layout->step.number == 0)
        begin_file(script, layout);
    const bool gains_levels =
        layout->is_amr && layout->step.number > 0 && layout->units[layout->unit_count - 1].is_new;
    for (int64_t i = 0; gains_levels && i < layout->unit_count; i++)
        if (layout->units[i].is_new)
            add_groups(script, layout, &layout->units[i]);
    if ((layout->step.number == 0 && layout->is_step) || gains_levels)
        put_struct(script, VTKP_H5_NOTE, VTKP_H5_TREE_NOTE, &tree, sizeof tree);
    if (is_composite(layout) && layout->is_step)
        describe_time(script, layout, VTKP_H5_ROOT "/Steps");
    int64_t version = layout->is_multiblock ? VTKP_H5_MULTIBLOCK_VERSION : 0;
    for (int64_t i = 0; i < layout->unit_count; i++) {
        describe_unit(script, layout, &layout->units[i]);
        version = VTKP_MAX(version, layout->units[i].state.version);
    }
    if (is_composite(layout))
        put_version(script, VTKP_H5_ROOT, version);
    VTKP_TRY(vtkp_layout_status(layout));
    return vtkp_buffer_status(script, layout->call.error);
}

void vtkp_describe_no_steps(struct vtkp_buffer *script)
{
    static const char *const lists[] = { "NumberOfPoints", "NumberOfCells",
                                         "NumberOfConnectivityIds", "Offsets" };
    static const struct {
        const char *path;
        struct vtkp_h5_placement placement;
    } arrays[] = {
        { VTKP_H5_ROOT "/Points",
          { .shape = { VTKP_FLOAT32, 2, { 0, 3 }, true, .chunk_lengths = { 1, 3 } },
            .is_new = true } },
        { VTKP_H5_ROOT "/Connectivity",
          { .shape = { VTKP_INT64, 1, .chunk_lengths = { 1 } }, .is_new = true } },
        { VTKP_H5_ROOT "/Types",
          { .shape = { VTKP_UINT8, 1, .chunk_lengths = { 1 } }, .is_new = true } },
    };
    put_group(script, VTKP_H5_ROOT, NULL, false);
    put_version(script, VTKP_H5_ROOT, VTKP_H5_STEPS_VERSION);
    put_text(script, VTKP_H5_ROOT, "Type", "UnstructuredGrid");
    for (size_t i = 0; i < VTKP_COUNT_OF(lists); i++)
        put_row(script, (struct rows){ VTKP_H5_ROOT, .name = lists[i] }, &(int64_t){ 0 });
    for (size_t i = 0; i < VTKP_COUNT_OF(arrays); i++)
        put_struct(script, VTKP_H5_ARRAY, arrays[i].path, &arrays[i].placement,
                   sizeof arrays[i].placement);
    put_group(script, VTKP_H5_ROOT, "Steps", false);
    put_numbers(script, VTKP_H5_ROOT "/Steps", "NSteps", VTKP_INT64, &(int64_t){ 0 }, 1);
    vtkp_end_instruction(script, begin_rows(script, (struct rows){ VTKP_H5_ROOT "/Steps", "Values",
                                                                   .is_real = true }));
}
