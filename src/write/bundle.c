#include "write/bundle.h"

#include <stdio.h>

#include "base/number.h"
#include "block/chunks.h"
#include "dataset/nesting.h"
#include "write/likeness.h"

void vtkp_describe_leaf(struct vtkp_buffer *text, const struct vtkp_bundle *bundle, int64_t leaf)
{
    const bool is_box = vtkp_is_amr(bundle->outline.nodes[0].dataset);
    vtkp_describe_piece(text, &bundle->documents[leaf],
                        is_box ? bundle->outline.leaves[leaf].extent : NULL);
}

static int compare_leaves(const struct vtkp_bundle *bundle, const struct vtkp_outline_node *node,
                          struct vtkp_buffer *first, struct vtkp_buffer *own)
{
    struct vtkp_error *error = bundle->call.error;
    char other[sizeof "box 0 of level " + VTKP_NUMBER_CAPACITY] = "piece 0";
    const bool is_amr = vtkp_is_amr(node->dataset);
    if (is_amr)
        (void)snprintf(other, sizeof other, "box 0 of level %d", bundle->outline.leaves[0].level);
    first->size = 0;
    vtkp_describe_leaf(first, bundle, node->first_leaf);
    VTKP_TRY(vtkp_buffer_status(first, error));
    for (int64_t leaf = node->first_leaf + 1; leaf < node->first_leaf + node->leaf_count; leaf++) {
        own->size = 0;
        vtkp_describe_leaf(own, bundle, leaf);
        VTKP_TRY(vtkp_buffer_status(own, error));
        int status = vtkp_compare_descriptions(vtkp_text_of(own), vtkp_text_of(first), other,
                                               is_amr ? "boxes" : "pieces", error);
        VTKP_TRY(vtkp_blame_leaf(error, status, &bundle->outline, leaf));
    }
    return VTKP_OK;
}

static int check_likeness(const struct vtkp_bundle *bundle)
{
    struct vtkp_buffer first = { .allocator = bundle->call.allocator }, own = first;
    int status = VTKP_OK;
    for (int64_t node = 0; node < bundle->outline.node_count && status == VTKP_OK; node++)
        if (bundle->outline.nodes[node].leaf_count > 1)
            status = compare_leaves(bundle, &bundle->outline.nodes[node], &first, &own);
    vtkp_buffer_free(&first);
    vtkp_buffer_free(&own);
    return status;
}

/* The bundle has its settings already. */
static int open_documents(struct vtkp_bundle *bundle, const double *time)
{
    const struct vtkp_outline *outline = &bundle->outline;
    bundle->time = time ? time : vtkp_time_of_node(outline, 0);
    bundle->documents =
        vtkp_allocate_zeros(bundle->call.allocator, outline->leaf_count, sizeof *bundle->documents);
    bundle->common_entries =
        vtkp_allocate_zeros(bundle->call.allocator, outline->node_count, sizeof(int64_t));
    if (!bundle->documents || !bundle->common_entries)
        return VTKP_OUT_OF_MEMORY(bundle->call.error);
    for (int64_t i = 0; i < outline->leaf_count; i++) {
        const struct vtkp_leaf *leaf = &outline->leaves[i];
        bundle->common_entries[leaf->node] = vtkp_common_entries(leaf->dataset);
        bundle->open_documents++;
        VTKP_TRY(vtkp_open_document(&bundle->documents[i], bundle->context, bundle->call,
                                    leaf->dataset, &bundle->contents.settings,
                                    time ? time : vtkp_time_of_node(outline, leaf->node)));
    }
    return check_likeness(bundle);
}

int vtkp_open_bundle(struct vtkp_bundle *bundle, vtkp_context *context, struct vtkp_call call,
                     const vtkp_dataset *dataset, const double *time)
{
    *bundle = (struct vtkp_bundle){ context, .call = call };
    VTKP_TRY(vtkp_make_outline(&bundle->outline, context, dataset));
    VTKP_TRY(vtkp_xml_settings(&call, vtkp_option(call.options, VTKP_OPT_ENCODING),
                               &bundle->contents.settings));
    return open_documents(bundle, time);
}

int vtkp_open_chunked_bundle(struct vtkp_bundle *bundle, vtkp_context *context,
                             struct vtkp_call call, const vtkp_dataset *dataset)
{
    *bundle = (struct vtkp_bundle){ context, .call = call };
    VTKP_TRY(vtkp_make_outline(&bundle->outline, context, dataset));
    VTKP_TRY(vtkp_chunk_settings(&call, &bundle->contents.settings));
    return open_documents(bundle, NULL);
}

static int join_entries(struct vtkp_bundle *bundle)
{
    struct vtkp_contents *all = &bundle->contents;
    int64_t count = 0;
    for (int64_t i = 0; i < bundle->open_documents; i++)
        count += bundle->documents[i].contents.count;
    all->entries = vtkp_allocate_zeros(bundle->call.allocator, count, sizeof *all->entries);
    if (!all->entries)
        return VTKP_OUT_OF_MEMORY(bundle->call.error);
    for (int64_t i = 0; i < bundle->open_documents; i++) {
        struct vtkp_contents *own = &bundle->documents[i].contents;
        memcpy(all->entries + all->count, own->entries, (size_t)own->count * sizeof *all->entries);
        vtkp_release(bundle->call.allocator, own->entries);
        own->entries = all->entries + all->count;
        all->count += own->count;
    }
    return VTKP_OK;
}

struct preparation {
    const struct vtkp_bundle *bundle;
    const struct vtkp_bundle_agreement *agreement;
    struct vtkp_range *ranges;
    int64_t range_count;
};

/* Widens the ranges of the nodes to those of their entries, or the other way round. */
static void pass_ranges(const struct preparation *preparation, bool is_to_nodes)
{
    const struct vtkp_bundle *bundle = preparation->bundle;
    struct vtkp_range *ranges = preparation->ranges;
    for (int64_t n = 0; n < bundle->outline.node_count; ranges += bundle->common_entries[n++]) {
        const struct vtkp_outline_node *node = &bundle->outline.nodes[n];
        for (int64_t leaf = 0; leaf < node->leaf_count; leaf++) {
            const struct vtkp_document *document = &bundle->documents[node->first_leaf + leaf];
            struct vtkp_entry *entries = document->contents.entries + document->field_count;
            for (int64_t i = 0; i < bundle->common_entries[n]; i++)
                if (is_to_nodes)
                    ranges[i] = vtkp_range_union(ranges[i], entries[i].plan.range);
                else
                    entries[i].plan.range = ranges[i];
        }
    }
}

static int join_ranges(void *state, int status, const struct vtkp_contents *contents)
{
    (void)contents;
    const struct preparation *preparation = state;
    const struct vtkp_bundle_agreement *agreement = preparation->agreement;
    for (int64_t i = 0; status == VTKP_OK && i < preparation->range_count; i++)
        preparation->ranges[i] = VTKP_EMPTY_RANGE;
    if (status == VTKP_OK)
        pass_ranges(preparation, true);
    if (agreement)
        VTKP_TRY(agreement->join_ranges(agreement->state, status, preparation->ranges,
                                        preparation->range_count));
    if (status == VTKP_OK)
        pass_ranges(preparation, false);
    return status;
}

static int sum_gain(void *state, int status, int64_t *gain)
{
    const struct vtkp_bundle_agreement *agreement = ((struct preparation *)state)->agreement;
    return agreement ? agreement->sum_gain(agreement->state, status, gain) : status;
}

static int index_faces(struct vtkp_bundle *bundle, bool is_planned)
{
    for (int64_t i = 0; i < bundle->open_documents; i++) {
        bundle->documents[i].contents.settings = bundle->contents.settings;
        VTKP_TRY(vtkp_index_faces(&bundle->documents[i], is_planned));
    }
    return VTKP_OK;
}

int vtkp_prepare_bundle(struct vtkp_bundle *bundle, const struct vtkp_bundle_agreement *agreement)
{
    if (!agreement && vtkp_is_amr(bundle->outline.nodes->dataset)) {
        struct vtkp_level_survey survey;
        vtkp_survey_levels(&bundle->outline, &survey);
        VTKP_TRY(vtkp_check_nesting(&bundle->outline, &survey, bundle->call.error));
    }
    struct preparation preparation = { bundle, .agreement = agreement };
    for (int64_t node = 0; node < bundle->outline.node_count; node++)
        preparation.range_count += bundle->common_entries[node];
    preparation.ranges = vtkp_allocate_zeros(bundle->call.allocator, preparation.range_count,
                                             sizeof *preparation.ranges);
    int status = preparation.ranges ? join_entries(bundle) : VTKP_OUT_OF_MEMORY(bundle->call.error);
    if (status == VTKP_OK)
        status = index_faces(bundle, false);
    if (status == VTKP_OK)
        status = vtkp_prepare(&bundle->call, &bundle->contents,
                              &(struct vtkp_agreement){ join_ranges, sum_gain, &preparation });
    else /* The other ranks wait in that hook for our status. */
        status = join_ranges(&preparation, status, NULL);
    vtkp_release(bundle->call.allocator, preparation.ranges);
    return status == VTKP_OK ? index_faces(bundle, true) : status;
}

struct vtkp_contents vtkp_contents_of_leaves(const struct vtkp_bundle *bundle, int64_t first,
                                             int64_t count)
{
    struct vtkp_contents contents = bundle->documents[first].contents;
    const struct vtkp_contents *last = &bundle->documents[first + count - 1].contents;
    contents.count = last->entries + last->count - contents.entries;
    return contents;
}

int vtkp_close_bundle(struct vtkp_bundle *bundle, int status)
{
    const struct vtkp_allocator *allocator = &bundle->context->allocator;
    bool seeks_cell = status == VTKP_ERROR_DATA;
    for (int64_t i = 0; i < bundle->open_documents; i++) {
        struct vtkp_document *document = &bundle->documents[i];
        if (seeks_cell && vtkp_explain_bad_cell(document)) {
            vtkp_blame_leaf(&bundle->context->error, status, &bundle->outline, i);
            seeks_cell = false;
        }
        if (bundle->contents.entries)
            document->contents.entries = NULL;
        vtkp_close_document(document);
    }
    vtkp_release(allocator, bundle->contents.entries);
    vtkp_release(allocator, bundle->documents);
    vtkp_release(allocator, bundle->common_entries);
    vtkp_free_outline(&bundle->outline, allocator);
    return status;
}
