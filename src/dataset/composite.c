/* The public calls that make composites and fill them. */
#include "dataset/composite.h"

#include "base/xml.h"
#include "dataset/amr.h"
#include "dataset/validate.h"

static const struct vtkp_kind pieces_kind = { "a set of pieces", "", .flags = VTKP_HAS_PIECES };
static const struct vtkp_kind multiblock_kind = { "a multiblock", "vtm", .flags = VTKP_HAS_BLOCKS };
static const struct vtkp_kind amr_kind = { "an AMR dataset", "vthb", .flags = VTKP_HAS_BOXES };

struct description {
    const struct vtkp_kind *kind;
    const double *origin, *spacings;
    int levels;
};

static int describe(vtkp_dataset *dataset, const void *description, struct vtkp_error *error)
{
    const struct description *given = description;
    if (given->origin) {
        VTKP_TRY(vtkp_check_finite("the origin", given->origin, 3, error));
        memcpy(dataset->origin, given->origin, sizeof dataset->origin);
    }
    dataset->composite = (struct vtkp_composite *)(dataset + 1);
    dataset->composite->children.allocator = &dataset->allocator;
    if (given->kind != &amr_kind)
        return VTKP_OK;
    if (given->levels < 1 || given->levels > VTKP_MOST_LEVELS)
        return VTKP_REFUSE(error, "there must be from 1 to %d levels, not %d", VTKP_MOST_LEVELS,
                           given->levels);
    dataset->composite->level_count = given->levels;
    return vtkp_set_levels(dataset->composite, given->spacings, error);
}

static int create(vtkp_context *context, struct description given, vtkp_dataset **dataset)
{
    const size_t levels = (size_t)VTKP_MIN(VTKP_MAX(given.levels, 0), (int)VTKP_MOST_LEVELS);
    return vtkp_create_dataset(context, given.kind,
                               sizeof(struct vtkp_composite) + levels * sizeof(struct vtkp_level),
                               describe, &given, dataset);
}

int vtkp_pieces_create(vtkp_context *context, vtkp_dataset **dataset)
{
    return create(context, (struct description){ .kind = &pieces_kind }, dataset);
}

int vtkp_multiblock_create(vtkp_context *context, vtkp_dataset **dataset)
{
    return create(context, (struct description){ .kind = &multiblock_kind }, dataset);
}

int vtkp_amr_create(vtkp_context *context, const double origin[3], int levels,
                    const double *spacings, vtkp_dataset **dataset)
{
    return create(context, (struct description){ &amr_kind, origin, spacings, levels }, dataset);
}

static int check_kind(const vtkp_dataset *composite, const struct vtkp_kind *kind,
                      struct vtkp_error *error)
{
    return composite->kind == kind ? VTKP_OK
                                   : VTKP_REFUSE(error, "this call is for %s, not for %s",
                                                 kind->name, composite->kind->name);
}

static int check_given(vtkp_dataset *composite, const vtkp_dataset *part, struct vtkp_error *error)
{
    if (composite->error.status == VTKP_OK)
        composite->composite->was_given_null = !part;
    return part ? VTKP_OK : VTKP_REFUSE(error, "the dataset is NULL");
}

static int hold(vtkp_dataset *composite, vtkp_dataset *part, const char *name, int level,
                struct vtkp_error *error)
{
    const struct vtkp_allocator *allocator = &composite->allocator;
    struct vtkp_buffer *children = &composite->composite->children;
    const struct vtkp_child child = { part, name ? vtkp_copy_string(allocator, name) : NULL,
                                      level };
    if (!vtkp_buffer_reserve(children, sizeof child) ||
        (name && !(child.name && vtkp_name_list_add(&composite->composite->names, child.name, part,
                                                    allocator)))) {
        children->has_failed = false;
        vtkp_release(allocator, child.name);
        return VTKP_OUT_OF_MEMORY(error);
    }
    vtkp_append(children, &child, sizeof child);
    part->more_holders++;
    if (part->kind == &multiblock_kind)
        part->composite->parent = composite;
    return VTKP_OK;
}

static int hold_piece(vtkp_dataset *pieces, vtkp_dataset *piece, struct vtkp_error *error)
{
    VTKP_TRY(check_given(pieces, piece, error));
    if (piece->composite)
        return VTKP_REFUSE(error, "%s cannot be a piece", piece->kind->name);
    const struct vtkp_kind *kind =
        (vtkp_child_count(pieces) > 0 ? vtkp_child_at(pieces, 0)->dataset : piece)->kind;
    if (piece->kind != kind)
        return VTKP_REFUSE(error, "it is %s, but piece 0 is %s; put them into a multiblock",
                           piece->kind->name, kind->name);
    return hold(pieces, piece, NULL, 0, error);
}

static int add_piece(vtkp_dataset *pieces, vtkp_dataset *piece, struct vtkp_error *error)
{
    VTKP_TRY(check_kind(pieces, &pieces_kind, error));
    int64_t number = vtkp_child_count(pieces);
    return vtkp_blame(error, hold_piece(pieces, piece, error), "piece %" PRId64, number);
}

int vtkp_pieces_add(vtkp_dataset *pieces, vtkp_dataset *piece)
{
    struct vtkp_error error;
    return pieces ? vtkp_keep_error(pieces, add_piece(pieces, piece, &error), &error)
                  : VTKP_ERROR_ARGUMENT;
}

static int check_depth(const vtkp_dataset *multiblock, const vtkp_dataset *block,
                       struct vtkp_error *error)
{
    int depth = 0;
    for (const vtkp_dataset *above = multiblock; above; above = above->composite->parent) {
        if (above == block)
            return VTKP_REFUSE(error, "a multiblock cannot hold itself");
        if (++depth == VTKP_DEEPEST_BLOCK)
            return VTKP_REFUSE(error, "multiblocks nest at most %d deep", VTKP_DEEPEST_BLOCK);
    }
    return block->composite->parent
               ? VTKP_REFUSE(error, "a multiblock can lie in only one other at a time")
               : VTKP_OK;
}

static int hold_block(vtkp_dataset *multiblock, const char *name, vtkp_dataset *block,
                      struct vtkp_error *error)
{
    VTKP_TRY(check_given(multiblock, block, error));
    if (vtkp_name_list_find(&multiblock->composite->names, name))
        return VTKP_REFUSE(error, "the name is already in use");
    if (block->kind == &amr_kind)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "VTK reads no AMR within a multiblock; give it a file of its own");
    if (block->kind == &multiblock_kind)
        VTKP_TRY(check_depth(multiblock, block, error));
    return hold(multiblock, block, name, 0, error);
}

static int add_block(vtkp_dataset *multiblock, const char *name, vtkp_dataset *block,
                     struct vtkp_error *error)
{
    VTKP_TRY(check_kind(multiblock, &multiblock_kind, error));
    VTKP_TRY(vtkp_check_name(name, "the block's name", error));
    return vtkp_blame(error, hold_block(multiblock, name, block, error), "block '%s'", name);
}

int vtkp_multiblock_add(vtkp_dataset *multiblock, const char *name, vtkp_dataset *block)
{
    struct vtkp_error error;
    return multiblock
               ? vtkp_keep_error(multiblock, add_block(multiblock, name, block, &error), &error)
               : VTKP_ERROR_ARGUMENT;
}

static int hold_box(vtkp_dataset *amr, int level, vtkp_dataset *box, struct vtkp_error *error)
{
    int64_t extent[6];
    VTKP_TRY(check_given(amr, box, error));
    VTKP_TRY(vtkp_place_box(amr, level, box, extent, error));
    VTKP_TRY(hold(amr, box, NULL, level, error));
    amr->composite->levels[level].boxes++;
    return VTKP_OK;
}

static int add_box(vtkp_dataset *amr, int level, vtkp_dataset *box, struct vtkp_error *error)
{
    VTKP_TRY(check_kind(amr, &amr_kind, error));
    if (level < 0 || level >= amr->composite->level_count)
        return VTKP_REFUSE(error, "there is no level %d among %d", level,
                           amr->composite->level_count);
    int64_t number = amr->composite->levels[level].boxes;
    return vtkp_blame(error, hold_box(amr, level, box, error), "box %" PRId64 " of level %d",
                      number, level);
}

int vtkp_amr_add(vtkp_dataset *amr, int level, vtkp_dataset *box)
{
    struct vtkp_error error;
    return amr ? vtkp_keep_error(amr, add_box(amr, level, box, &error), &error)
               : VTKP_ERROR_ARGUMENT;
}

/* Puts a dataset that has lost its last holder on the list of those to free. */
static void let_go(vtkp_dataset *dataset, vtkp_dataset **unheld)
{
    if (dataset->more_holders-- > 0)
        return;
    dataset->next_unheld = *unheld;
    *unheld = dataset;
}

static void let_children_go(vtkp_dataset *dataset, vtkp_dataset **unheld)
{
    struct vtkp_composite *composite = dataset->composite;
    for (int64_t i = 0; i < vtkp_child_count(dataset); i++) {
        const struct vtkp_child *child = vtkp_child_at(dataset, i);
        if (child->dataset->composite)
            child->dataset->composite->parent = NULL;
        vtkp_release(&dataset->allocator, child->name);
        let_go(child->dataset, unheld);
    }
    vtkp_buffer_free(&composite->children);
    vtkp_name_list_free(&composite->names, &dataset->allocator);
    for (int level = 0; level < composite->level_count; level++)
        composite->levels[level].boxes = 0;
}

static void free_unheld(vtkp_dataset *unheld)
{
    while (unheld) {
        vtkp_dataset *dataset = unheld;
        unheld = dataset->next_unheld;
        if (dataset->composite)
            let_children_go(dataset, &unheld);
        vtkp_free_dataset(dataset);
    }
}

void vtkp_dataset_destroy(vtkp_dataset *dataset)
{
    vtkp_dataset *unheld = NULL;
    if (dataset)
        let_go(dataset, &unheld);
    free_unheld(unheld);
}

int vtkp_remove_parts(vtkp_dataset *composite)
{
    if (!composite)
        return VTKP_ERROR_ARGUMENT;
    struct vtkp_error error;
    if (!composite->composite)
        return vtkp_keep_error(
            composite, VTKP_REFUSE(&error, "%s has no parts", composite->kind->name), &error);
    vtkp_dataset *unheld = NULL;
    let_children_go(composite, &unheld);
    free_unheld(unheld);
    return VTKP_OK;
}

const char *vtkp_xml_extension(const vtkp_dataset *dataset)
{
    if (dataset->kind == &pieces_kind && vtkp_child_count(dataset) > 0)
        dataset = vtkp_child_at(dataset, 0)->dataset;
    return dataset->kind->extension;
}
