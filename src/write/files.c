#include "write/files.h"

#include "dataset/amr.h"
#include "write/pieces.h"
#include "write/snapshot.h"
#include "write/text.h"

static void print_single(struct vtkp_xml *xml, const struct vtkp_document *document)
{
    int64_t extent[6];
    vtkp_extent_of(document->dataset, extent);
    vtkp_print_head(xml, document, extent, document->needs_new_version);
    vtkp_print_piece(xml, document);
}

/* VTK expects a box's origin to be its corner, and its spacing to be exactly its level's. */
static void print_box(struct vtkp_xml *xml, const struct vtkp_bundle *bundle, int64_t index)
{
    const struct vtkp_leaf *leaf = &bundle->outline.leaves[index];
    const vtkp_dataset *amr = bundle->outline.nodes[leaf->node].dataset;
    vtkp_dataset box = *leaf->dataset;
    memset(box.first, 0, sizeof box.first);
    memcpy(box.spacing, amr->composite->levels[leaf->level].spacing, sizeof box.spacing);
    vtkp_corner_of_box(amr, leaf->level, leaf->extent, box.origin);
    struct vtkp_document document = bundle->documents[index];
    document.dataset = &box;
    print_single(xml, &document);
}

static int print_several(struct vtkp_xml *xml, const struct vtkp_piece_run *run,
                         struct vtkp_error *error)
{
    const struct vtkp_piece_summary summary = vtkp_summarize_pieces(run);
    const int64_t opener = vtkp_offer_opener(run, &summary);
    VTKP_TRY(vtkp_check_opener(opener, error));
    vtkp_print_head_of_pieces(xml, run->documents, &summary);
    vtkp_print_pieces(xml, run, opener);
    return VTKP_OK;
}

static int print_file(struct vtkp_xml *xml, const struct vtkp_spread *spread,
                      const struct vtkp_file_share *share)
{
    const struct vtkp_bundle *bundle = spread->bundle;
    struct vtkp_document *first = &bundle->documents[share->first_leaf];
    if (share->leaf_count > 1)
        VTKP_TRY(print_several(xml, &(struct vtkp_piece_run){ first, share->leaf_count, 0 },
                               bundle->call.error));
    else if (spread->form == VTKP_BOX_INDEX)
        print_box(xml, bundle, share->first_leaf);
    else
        print_single(xml, first);
    vtkp_print_tail(xml, first);
    return vtkp_xml_status(xml, bundle->call.error);
}

struct draft {
    const struct vtkp_spread *spread;
    struct vtkp_write_request request;
    struct vtkp_arena arena; /* It has the files and their names. */
    struct vtkp_buffer name;
};

static int add_file(struct draft *draft, const struct vtkp_file_share *share)
{
    const struct vtkp_bundle *bundle = draft->spread->bundle;
    struct vtkp_write_request *request = &draft->request;
    const struct vtkp_contents own =
        vtkp_contents_of_leaves(bundle, share->first_leaf, share->leaf_count);
    struct vtkp_requested_file *file = &request->files[request->file_count++];
    *file = (struct vtkp_requested_file){ vtkp_empty_xml(bundle->call.allocator), NULL,
                                          own.entries - request->contents.entries, own.count };
    if (draft->spread->form != VTKP_ONE_FILE) {
        draft->name.size = 0;
        vtkp_print_file_name(&draft->name, draft->spread, share->node, share->number);
        VTKP_TRY(vtkp_buffer_status(&draft->name, bundle->call.error));
        file->name = vtkp_arena_string(&draft->arena, vtkp_text_of(&draft->name));
        if (!file->name)
            return VTKP_OUT_OF_MEMORY(bundle->call.error);
    }
    return vtkp_blame_node(bundle->call.error, print_file(&file->xml, draft->spread, share),
                           &bundle->outline, share->node);
}

static int draft_and_write(struct draft *draft, int64_t first_leaf, int64_t leaf_count)
{
    const struct vtkp_bundle *bundle = draft->spread->bundle;
    struct vtkp_write_request *request = &draft->request;
    request->files = vtkp_arena_take(&draft->arena, (size_t)leaf_count * sizeof *request->files);
    if (!request->files)
        return VTKP_OUT_OF_MEMORY(bundle->call.error);
    for (int64_t leaf = first_leaf; leaf < first_leaf + leaf_count;) {
        const struct vtkp_file_share share = vtkp_share_at(draft->spread, leaf);
        VTKP_TRY(add_file(draft, &share));
        leaf += share.leaf_count;
    }
    return bundle->call.mode == VTKP_MODE_SYNC
               ? vtkp_run_request(&bundle->call, request)
               : vtkp_enqueue_request(bundle->context, &bundle->call, request);
}

int vtkp_write_own_files(const struct vtkp_spread *spread, int64_t first_leaf, int64_t leaf_count,
                         const struct vtkp_xml *index, struct vtkp_write_destination destination)
{
    const struct vtkp_bundle *bundle = spread->bundle;
    struct draft draft = {
        spread,
        { leaf_count > 0 ? vtkp_contents_of_leaves(bundle, first_leaf, leaf_count)
                         : bundle->contents,
          .index = index, .destination = destination, .report = &bundle->context->report },
        .arena.allocator = bundle->call.allocator,
        .name.allocator = bundle->call.allocator,
    };
    int status = draft_and_write(&draft, first_leaf, leaf_count);
    for (int64_t i = 0; i < draft.request.file_count; i++)
        vtkp_free_xml(&draft.request.files[i].xml);
    vtkp_arena_free(&draft.arena);
    vtkp_buffer_free(&draft.name);
    return status;
}
