/* The reader's back end for VTKHDF. A file with steps is a collection of them, a composite or AMR
 * is a multiblock, and each of their parts is described when it is opened. */
#include "hdf5/read/backend.h"

#include <math.h>

#include "base/words.h"
#include "hdf5/driver.h"
#include "hdf5/filters.h"
#include "hdf5/names.h"
#include "hdf5/read/groups.h"
#include "hdf5/read/kinds.h"
#include "hdf5/read/outline.h"
#include "hdf5/read/tables.h"

#define COMPOSITES "MultiBlockDataSet|PartitionedDataSetCollection|OverlappingAMR"

enum composite { NO_COMPOSITE = -1, MULTIBLOCK, COLLECTION, AMR };

/* An element of a step comes from tables in memory, so this many of them are charged to the budget
 * as one element of XML. */
enum { ELEMENTS_PER_PAYMENT = 8 };

/* The first files had no Type, and VTK told the kind by the extent. */
static const char *type_of(struct vtkp_h5_session *session, const char *group)
{
    const hid_t id = session->file->id;
    const char *type = vtkp_h5_get_text(session, id, group, "Type");
    if (!type)
        return H5Aexists_by_name(id, group, "WholeExtent", H5P_DEFAULT) > 0 ? "ImageData"
                                                                            : "UnstructuredGrid";
    const struct vtkp_word word = vtkp_trim(type, strlen(type));
    return vtkp_h5_print(session, "%.*s", (int)word.length, word.text);
}

/* VTK takes a single step for none, so some writers leave its time out. */
static int64_t count_steps(struct vtkp_h5_session *session, const char *group)
{
    const char *steps = vtkp_h5_print(session, "%s/Steps", group);
    int64_t count = 0;
    if (vtkp_h5_names(session, steps, false))
        vtkp_h5_get_integers(session, steps, "NSteps", &count, 1);
    if (count < 0)
        VTKP_H5_DAMAGED(session, "%s: attribute 'NSteps': it is negative", steps);
    const struct vtkp_h5_dataset *times =
        count == 1 ? vtkp_h5_find(session, steps, "Values") : NULL;
    return !vtkp_h5_ok(session) || (count == 1 && (!times || times->values == 0)) ? 0 : count;
}

/* Takes the times from the steps of `group`. */
static void list_steps(struct vtkp_h5_session *session, struct vtkp_input_file *file,
                       const char *group, int64_t count)
{
    file->form = VTKP_COLLECTION;
    file->type_name = "Collection";
    struct vtkp_h5_dataset *table =
        vtkp_h5_table(session, vtkp_h5_print(session, "%s/Steps", group), "Values");
    vtkp_h5_can_afford(session, count, VTKP_PRICE_OF_ELEMENT, "steps");
    const double *times = vtkp_h5_reals(session, table, count);
    for (int64_t step = 0; step < count && vtkp_h5_ok(session); step++)
        vtkp_h5_add_inner_part(session, file, (struct vtkp_part){ .time = times[step] },
                               &(struct vtkp_h5_node){ VTKP_H5_ROOT, .step = step });
}

/* Each block has steps of its own. Those of the first that has any stand for all. */
static void describe_composite(const struct vtkp_h5_leaf *leaf, bool is_collection)
{
    struct vtkp_h5_session *session = leaf->session;
    int64_t count;
    const struct vtkp_h5_listed_block *blocks =
        vtkp_h5_outline(session, leaf->group, is_collection, &count);
    for (int64_t i = 0; leaf->step == VTKP_UNKNOWN && i < count; i++) {
        const int64_t steps = blocks[i].group ? count_steps(session, blocks[i].group) : 0;
        if (steps > 0) {
            list_steps(session, leaf->file, blocks[i].group, steps);
            return;
        }
    }
    for (int64_t i = 0; i < count; i++)
        vtkp_h5_add_inner_part(
            session, leaf->file,
            (struct vtkp_part){ NULL, blocks[i].name, blocks[i].depth, .time = (double)NAN },
            blocks[i].group ? &(struct vtkp_h5_node){ blocks[i].group, .step = leaf->step } : NULL);
}

static void describe_contents(struct vtkp_h5_leaf *leaf, const struct vtkp_h5_node *node)
{
    struct vtkp_h5_session *session = leaf->session;
    struct vtkp_input_file *file = leaf->file;
    const char *type = node->level ? "ImageData" : type_of(session, node->group);
    const enum composite composite = vtkp_find_word(COMPOSITES, type, strlen(type));
    file->kind = vtkp_find_kind(type);
    file->form = file->kind ? VTKP_SERIAL : VTKP_MULTIBLOCK;
    file->type_name = file->kind         ? file->kind->name
                      : composite == AMR ? "vtkOverlappingAMR"
                                         : "vtkMultiBlockDataSet";
    /* Only the root may be a composite, so no block can include itself. */
    if (!file->kind && (composite == NO_COMPOSITE || strcmp(node->group, VTKP_H5_ROOT) != 0))
        VTKP_H5_FAIL(session, VTKP_ERROR_UNSUPPORTED, "%s: VTKHDF of type %.60s cannot be read%s",
                     node->group, type, composite == NO_COMPOSITE ? "" : " as a block");
    if (!vtkp_h5_ok(session))
        return;
    if (leaf->step_count > 0 && node->step == VTKP_UNKNOWN) {
        file->kind = NULL;
        list_steps(session, file, node->group, leaf->step_count);
    } else if (node->level) {
        vtkp_h5_describe_amr_box(leaf, node);
    } else if (!file->kind && composite == AMR) {
        vtkp_h5_describe_amr(leaf);
    } else if (!file->kind) {
        describe_composite(leaf, composite == COLLECTION);
    } else if (file->kind->flags & VTKP_HAS_EXTENT) {
        vtkp_h5_describe_grid(leaf);
    } else {
        vtkp_h5_describe_mesh(leaf);
    }
    if (file->form != VTKP_COLLECTION && !node->level)
        vtkp_h5_declare_fields(leaf);
}

static int describe_node(struct vtkp_h5_session *session, struct vtkp_input_file *file,
                         const struct vtkp_h5_node *node)
{
    struct vtkp_h5_leaf leaf = { session, file, node->group, .step = node->step,
                                 .step_count = count_steps(session, node->group) };
    if (leaf.step_count > 0)
        leaf.steps = vtkp_h5_print(session, "%s/Steps", node->group);
    if (leaf.step_count > 0 && leaf.step >= leaf.step_count)
        VTKP_H5_DAMAGED(session, "%s: it has only %" PRId64 " steps", leaf.steps, leaf.step_count);
    describe_contents(&leaf, node);
    file->compressor = file->compressor ? file->compressor : "none";
    file->elements = vtkp_divide_up(file->elements, ELEMENTS_PER_PAYMENT);
    return vtkp_h5_end(session);
}

/* Only the series of vtkpress are known to leave gaps. */
static int look_for_gaps(struct vtkp_h5_file *h5, struct vtkp_error *error)
{
    uint8_t mark[sizeof VTKP_H5_SERIES_MARK];
    if (h5->top->input.size < VTKP_H5_HEAD)
        return VTKP_OK;
    VTKP_TRY(vtkp_input_status(
        vtkp_read_input(&h5->top->input, VTKP_H5_SUPERBLOCK, sizeof mark, mark), error));
    h5->has_gaps = memcmp(mark, VTKP_H5_SERIES_MARK, sizeof mark) == 0;
    return VTKP_OK;
}

static int describe(const struct vtkp_call *call, struct vtkp_input_file *file)
{
    struct vtkp_h5_file *h5 = file->state = vtkp_arena_take(&file->arena, sizeof *h5);
    if (!h5)
        return VTKP_OUT_OF_MEMORY(call->error);
    *h5 = (struct vtkp_h5_file){ file, H5I_INVALID_HID, .arena.allocator = call->allocator,
                                 .budget.disk_size = file->input.size,
                                 .outline.allocator = call->allocator };
    VTKP_TRY(look_for_gaps(h5, call->error));
    struct vtkp_h5_session session = vtkp_h5_begin(call, h5);
    vtkp_h5_try(&session, vtkp_h5_register_delta());
    /* HDF5 tells files in memory apart by their names, and wants none that exists. */
    h5->id = file->absolute
                 ? vtkp_h5_open_file(&session, file->absolute, NULL)
                 : vtkp_h5_open_file(&session,
                                     vtkp_h5_print(&session, "vtkpress/in memory/%p", (void *)h5),
                                     &file->input);
    if (!vtkp_h5_exists(&session, VTKP_H5_ROOT))
        VTKP_H5_DAMAGED(&session,
                        "it is an HDF5 file, but not VTKHDF: it lacks the group " VTKP_H5_ROOT);
    return describe_node(&session, file,
                         &(struct vtkp_h5_node){ VTKP_H5_ROOT, .step = VTKP_UNKNOWN });
}

static int describe_part(const struct vtkp_call *call, const struct vtkp_input_file *index,
                         const struct vtkp_part *part, struct vtkp_input_file *file)
{
    struct vtkp_h5_session session = vtkp_h5_begin(call, file->state = index->state);
    if (file->absolute && !vtkp_is_same_file(file->input.identity, index->input.identity))
        VTKP_H5_FAIL(&session, VTKP_ERROR_IO, "it has been replaced since it was opened");
    return describe_node(&session, file, part->handle);
}

static int visit_part(const struct vtkp_part *part, int (*visit)(void *state, const void *handle),
                      void *state)
{
    for (const struct vtkp_map_entry *entry = part->arrays.first; entry; entry = entry->next)
        VTKP_TRY(visit(state, ((const struct vtkp_declaration *)entry->value)->handle));
    return VTKP_OK;
}

static int visit_arrays(const struct vtkp_input_file *file,
                        int (*visit)(void *state, const void *handle), void *state)
{
    const struct vtkp_part *parts = (const void *)file->parts.bytes;
    for (size_t i = 0; i < file->parts.size / sizeof *parts; i++)
        VTKP_TRY(visit_part(parts + i, visit, state));
    return visit_part(&file->whole, visit, state);
}

static void close_file(struct vtkp_input_file *file)
{
    struct vtkp_h5_file *h5 = file->state;
    if (!h5 || h5->top != file)
        return;
    struct vtkp_error ignored;
    struct vtkp_h5 closing = vtkp_enter_h5(&ignored);
    for (int i = 0; i < VTKP_H5_OPEN_DATASETS; i++)
        vtkp_h5_close(&closing, h5->open[i] ? h5->open[i]->id : H5I_INVALID_HID);
    vtkp_h5_close(&closing, h5->id);
    vtkp_leave_h5(&closing);
    vtkp_buffer_free(&h5->outline);
    vtkp_arena_free(&h5->arena);
}

const struct vtkp_backend vtkp_h5_backend = { .describe = describe,
                                              .open_array = vtkp_h5_open_array,
                                              .visit_arrays = visit_arrays,
                                              .describe_part = describe_part,
                                              .close = close_file,
                                              .needs_calling_thread = true };
