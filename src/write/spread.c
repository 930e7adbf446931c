#include "write/spread.h"

#include "base/xml.h"
#include "dataset/validate.h"
#include "io/path.h"
#include "write/pieces.h"

static int choose_form(struct vtkp_spread *spread, const char *path, bool is_piece)
{
    struct vtkp_error *error = spread->bundle->call.error;
    const struct vtkp_outline_node *root = spread->bundle->outline.nodes;
    const struct vtkp_kind *kind = root->dataset->kind;
    if (vtkp_is_multiblock(root->dataset) || vtkp_is_amr(root->dataset)) {
        spread->form = vtkp_is_amr(root->dataset) ? VTKP_BOX_INDEX : VTKP_BLOCK_INDEX;
        if (!path)
            return VTKP_REFUSE(error, "%s takes several files, so it needs a path", kind->name);
        if (!vtkp_has_extension(path, kind->extension))
            return VTKP_REFUSE(error, "the extension of %s must be .%s%s", kind->name,
                               kind->extension, vtkp_hint_at_hdf5(path));
        return spread->form == VTKP_BOX_INDEX && root->all_leaves == 0
                   ? VTKP_REFUSE(error, "there is no box at all, which VTK cannot read")
                   : VTKP_OK;
    }
    if (!root->leaf_kind)
        return vtkp_refuse_no_pieces(error);
    if (!path)
        return VTKP_OK;
    if ((is_piece || root->dataset->composite) &&
        vtkp_has_extension(path, VTKP_PIECE_INDEX_EXTENSIONS))
        spread->form = VTKP_PIECE_INDEX;
    return vtkp_check_extension(path, spread->form == VTKP_PIECE_INDEX ? "p" : "",
                                root->leaf_kind->extension, error);
}

int vtkp_plan_spread(struct vtkp_spread *spread, struct vtkp_bundle *bundle, const char *path,
                     bool is_piece)
{
    *spread = (struct vtkp_spread){ bundle, .form = VTKP_ONE_FILE };
    VTKP_TRY(choose_form(spread, path, is_piece));
    if (!path || spread->form == VTKP_ONE_FILE)
        return VTKP_OK;
    spread->stem = path + vtkp_folder_length(path);
    spread->stem_length = (int)(vtkp_extension(path) - 1 - spread->stem);
    if (strspn(spread->stem, ".") > (size_t)spread->stem_length)
        return VTKP_REFUSE(bundle->call.error, "the index has no name before its extension");
    return vtkp_check_name(spread->stem, "the file's name", bundle->call.error);
}

int64_t vtkp_files_of_node(const struct vtkp_spread *spread, int64_t node)
{
    const struct vtkp_outline_node *set = &spread->bundle->outline.nodes[node];
    const int64_t wanted = vtkp_option(spread->bundle->call.options, VTKP_OPT_MPI_FILES);
    if (set->all_leaves <= 1 || spread->form == VTKP_BOX_INDEX)
        return set->all_leaves;
    if (spread->form == VTKP_ONE_FILE || (spread->form == VTKP_BLOCK_INDEX && wanted <= 1))
        return 1;
    /* The grids of some ranks need not form a box, and a .vtm cannot say which part of a file to
     * read. */
    if (wanted == 0 || wanted >= set->all_leaves ||
        (spread->form == VTKP_BLOCK_INDEX && set->leaf_kind->flags & VTKP_HAS_EXTENT))
        return set->all_leaves;
    return VTKP_MIN(wanted, set->all_holders);
}

struct vtkp_file_share vtkp_share_at(const struct vtkp_spread *spread, int64_t leaf)
{
    const int64_t node = spread->bundle->outline.leaves[leaf].node;
    const struct vtkp_outline_node *set = &spread->bundle->outline.nodes[node];
    const int64_t files = vtkp_files_of_node(spread, node), holders = set->all_holders;
    if (files == set->all_leaves)
        return (struct vtkp_file_share){ node, set->leaves_before + leaf - set->first_leaf, leaf, 1,
                                         .is_first = true };
    /* Neighbouring ranks share a file. */
    const int64_t number = set->holders_before * files / holders;
    const int64_t first = vtkp_divide_up(number * holders, files);
    const int64_t ranks = vtkp_divide_up((number + 1) * holders, files) - first;
    return (struct vtkp_file_share){ node,      number,
                                     leaf,      set->leaf_count,
                                     ranks > 1, set->holders_before == first };
}

/* The names differ from form to form, since flow.pvtu, flow.vtm and flow.vthb have one folder. */
void vtkp_print_file_name(struct vtkp_buffer *name, const struct vtkp_spread *spread, int64_t node,
                          int64_t number)
{
    vtkp_print(name, "%.*s/%.*s_", spread->stem_length, spread->stem, spread->stem_length,
               spread->stem);
    if (spread->form == VTKP_BLOCK_INDEX)
        vtkp_print(name, "block%" PRId64 "_", node - 1);
    vtkp_print(name, "%s%" PRId64 ".%s", spread->form == VTKP_BOX_INDEX ? "box" : "", number,
               spread->bundle->outline.nodes[node].leaf_kind->extension);
}

bool vtkp_has_polyhedra(const struct vtkp_bundle *bundle)
{
    for (int64_t leaf = 0; leaf < bundle->outline.leaf_count; leaf++)
        if (bundle->documents[leaf].topologies[0].faces)
            return true;
    return false;
}

static int adapt_share(const struct vtkp_spread *spread, const struct vtkp_file_share *share)
{
    struct vtkp_bundle *bundle = spread->bundle;
    if (share->is_shared && !vtkp_is_appended(&bundle->contents.settings))
        return VTKP_FAIL(bundle->call.error, VTKP_ERROR_UNSUPPORTED,
                         "ranks can share a file only with encoding raw or base64");
    for (int64_t i = 0; (share->is_shared || share->leaf_count > 1) && i < share->leaf_count; i++)
        VTKP_TRY(vtkp_adapt_to_pieces(&bundle->documents[share->first_leaf + i],
                                      share->is_first && i == 0));
    return VTKP_OK;
}

int vtkp_adapt_to_spread(const struct vtkp_spread *spread, bool has_polyhedra)
{
    struct vtkp_bundle *bundle = spread->bundle;
    const bool needs_faces =
        has_polyhedra && spread->form == VTKP_PIECE_INDEX && vtkp_files_of_node(spread, 0) > 1;
    for (int64_t leaf = 0; needs_faces && leaf < bundle->outline.leaf_count; leaf++) {
        const struct vtkp_topology *topology = &bundle->documents[leaf].topologies[0];
        if (!topology->faces && topology->cells.count > 0)
            vtkp_add_placeholder_faces(&bundle->documents[leaf]);
    }
    for (int64_t leaf = 0; leaf < bundle->outline.leaf_count;) {
        const struct vtkp_file_share share = vtkp_share_at(spread, leaf);
        VTKP_TRY(vtkp_blame_node(bundle->call.error, adapt_share(spread, &share), &bundle->outline,
                                 share.node));
        leaf += share.leaf_count;
    }
    return VTKP_OK;
}
