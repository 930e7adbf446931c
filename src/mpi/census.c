#include "mpi/census.h"

#include <stdio.h>

#include "base/number.h"
#include "base/xml.h"
#include "dataset/nesting.h"
#include "dataset/validate.h"
#include "write/likeness.h"

static void describe_options(struct vtkp_buffer *text, const struct vtkp_group *group,
                             const struct vtkp_settings *settings)
{
    static const int keys[] = { VTKP_OPT_ENCODING, VTKP_OPT_HEADER_TYPE, VTKP_OPT_MODE,
                                VTKP_OPT_MPI_FILES, VTKP_OPT_MPI_SCHEDULE };
    const struct vtkp_codec_info *codec = settings->method.codec;
    const char *stream = codec->boxes ? codec->name : codec->vtk_name;
    vtkp_print(text, "a codec for %s\n%s sink-speed\n", stream ? stream : "plain data",
               settings->sink_cost ? "a" : "no");
    for (size_t i = 0; i < VTKP_COUNT_OF(keys); i++)
        vtkp_print(text, "option '%s' at %" PRId64 "\n",
                   vtkp_option_info(keys[i], VTKP_OPTION_NAME),
                   vtkp_option(group->call.options, keys[i]));
}

static void describe_levels(struct vtkp_buffer *text, const vtkp_dataset *amr)
{
    vtkp_print(text, "%d levels from the", amr->composite->level_count);
    vtkp_reals_attribute(text, "origin", amr->origin, 3);
    for (int level = 0; level < amr->composite->level_count; level++) {
        vtkp_print(text, "\nlevel %d with the", level);
        vtkp_reals_attribute(text, "spacing", amr->composite->levels[level].spacing, 3);
    }
}

/* A plain dataset and a set of pieces get the same description, since ranks may mix them. */
static void describe_tree(struct vtkp_buffer *text, const struct vtkp_outline *outline)
{
    for (int64_t i = 0; i < outline->node_count; i++) {
        const struct vtkp_outline_node *node = &outline->nodes[i];
        if (vtkp_is_amr(node->dataset))
            describe_levels(text, node->dataset);
        else
            vtkp_print(text, "a %s", vtkp_is_multiblock(node->dataset) ? "multiblock" : "dataset");
        if (node->name) {
            vtkp_print(text, " at depth %d with the", node->depth);
            vtkp_text_attribute(text, "name", node->name);
        }
        vtkp_print(text, "\n");
    }
    vtkp_print(text, "no more blocks\n");
}

static int compare_with_rank(const char *own, const char *wanted, int64_t rank,
                             struct vtkp_error *error)
{
    char other[sizeof "rank " + VTKP_NUMBER_CAPACITY];
    (void)snprintf(other, sizeof other, "rank %" PRId64, rank);
    return vtkp_compare_descriptions(own, wanted, other, "ranks", error);
}

struct census {
    const struct vtkp_group *group;
    struct vtkp_bundle *bundle;
    struct vtkp_buffer own, received;
};

static int compare_calls(struct census *census, const char *path)
{
    const struct vtkp_group *group = census->group;
    struct vtkp_buffer *text = group->rank == 0 ? &census->received : &census->own;
    vtkp_print(text, "the");
    vtkp_text_attribute(text, "path", path);
    vtkp_print(text, "\n");
    describe_options(text, group, &census->bundle->contents.settings);
    describe_tree(text, &census->bundle->outline);
    VTKP_TRY(vtkp_broadcast_buffer(group, &census->received));
    int status = vtkp_buffer_status(text, group->call.error);
    if (status == VTKP_OK)
        status = compare_with_rank(vtkp_text_of(text), vtkp_text_of(&census->received), 0,
                                   group->call.error);
    return vtkp_agree(group, status);
}

static int count_leaves(struct census *census)
{
    const struct vtkp_group *group = census->group;
    const struct vtkp_outline *outline = &census->bundle->outline;
    const int64_t count = outline->node_count;
    int64_t(*all)[2] = (void *)vtkp_buffer_reuse(&census->own, 2 * (size_t)count * sizeof *all);
    VTKP_TRY(vtkp_agree(group, vtkp_buffer_status(&census->own, group->call.error)));
    int64_t(*up_to_here)[2] = all + count;
    for (int64_t i = 0; i < count; i++) {
        all[i][0] = up_to_here[i][0] = outline->nodes[i].leaf_count;
        all[i][1] = up_to_here[i][1] = outline->nodes[i].leaf_count > 0;
    }
    VTKP_TRY(vtkp_inclusive_scan(group, up_to_here[0], 2 * count));
    VTKP_TRY(vtkp_allreduce(group, all[0], 2 * count, MPI_SUM));
    for (int64_t i = 0; i < count; i++) {
        struct vtkp_outline_node *node = &outline->nodes[i];
        node->leaves_before = up_to_here[i][0] - node->leaf_count;
        node->holders_before = up_to_here[i][1] - (node->leaf_count > 0);
        node->all_leaves = all[i][0];
        node->all_holders = all[i][1];
    }
    return VTKP_OK;
}

/* A node's first leaf over all ranks, which its other leaves must match. In a message, its
 * description follows it, and ends in a NUL. */
struct model {
    int64_t node, rank, common_entries;
    char kind[sizeof "UnstructuredGrid"];
};

static int share_models(struct census *census)
{
    const struct vtkp_group *group = census->group;
    const struct vtkp_bundle *bundle = census->bundle;
    struct vtkp_buffer *own = &census->own;
    own->size = 0;
    for (int64_t i = 0; i < bundle->outline.node_count; i++) {
        const struct vtkp_outline_node *node = &bundle->outline.nodes[i];
        if (node->leaf_count == 0 || node->holders_before > 0)
            continue;
        struct model model = { i, group->callers_rank, bundle->common_entries[i], "" };
        (void)snprintf(model.kind, sizeof model.kind, "%s", node->leaf_kind->name);
        vtkp_append(own, &model, sizeof model);
        vtkp_describe_leaf(own, bundle, node->first_leaf);
        vtkp_append(own, "", 1);
    }
    VTKP_TRY(vtkp_agree(group, vtkp_buffer_status(own, group->call.error)));
    VTKP_TRY(vtkp_gather(group, own->bytes, own->size, &census->received));
    return vtkp_broadcast_buffer(group, &census->received);
}

static int follow_models(struct census *census)
{
    struct vtkp_bundle *bundle = census->bundle;
    struct vtkp_error *error = census->group->call.error;
    for (size_t at = 0; at < census->received.size;) {
        struct model model;
        memcpy(&model, census->received.bytes + at, sizeof model);
        const char *wanted = vtkp_text_of(&census->received) + at + sizeof model;
        at += sizeof model + strlen(wanted) + 1;
        struct vtkp_outline_node *node = &bundle->outline.nodes[model.node];
        node->leaf_kind = vtkp_find_kind(model.kind);
        bundle->common_entries[model.node] = model.common_entries;
        if (node->leaf_count == 0)
            continue;
        census->own.size = 0;
        vtkp_describe_leaf(&census->own, bundle, node->first_leaf);
        VTKP_TRY(vtkp_buffer_status(&census->own, error));
        int status = compare_with_rank(vtkp_text_of(&census->own), wanted, model.rank, error);
        VTKP_TRY(vtkp_blame_node(error, status, &bundle->outline, model.node));
    }
    return VTKP_OK;
}

static int check_nesting(const struct vtkp_group *group, const struct vtkp_outline *outline)
{
    struct vtkp_level_survey survey;
    vtkp_survey_levels(outline, &survey);
    VTKP_TRY(vtkp_allreduce(group, (int64_t *)survey.bounds, VTKP_BOUNDS_OF_ALL_LEVELS, MPI_MIN));
    VTKP_TRY(vtkp_allreduce(group, survey.boxes_at_origin, VTKP_MOST_LEVELS, MPI_SUM));
    return vtkp_agree(group, vtkp_check_nesting(outline, &survey, group->call.error));
}

static int take_census(struct census *census, const char *path)
{
    VTKP_TRY(compare_calls(census, path));
    VTKP_TRY(count_leaves(census));
    VTKP_TRY(share_models(census));
    VTKP_TRY(vtkp_agree(census->group, follow_models(census)));
    const struct vtkp_outline *outline = &census->bundle->outline;
    return vtkp_is_amr(outline->nodes->dataset) ? check_nesting(census->group, outline) : VTKP_OK;
}

int vtkp_take_census(const struct vtkp_group *group, struct vtkp_bundle *bundle, const char *path)
{
    const struct vtkp_buffer empty = { .allocator = group->call.allocator };
    struct census census = { group, bundle, empty, empty };
    int status = take_census(&census, path);
    vtkp_buffer_free(&census.own);
    vtkp_buffer_free(&census.received);
    return status;
}

int vtkp_agree_on_extension(const struct vtkp_group *group, const vtkp_dataset *dataset,
                            char extension[VTKP_EXTENSION_CAPACITY])
{
    /* The letters are reduced as one number, so that any extension wins over an empty one. If ranks
     * have different ones, the census reports that later. */
    char own[VTKP_EXTENSION_CAPACITY] = "";
    (void)snprintf(own, sizeof own, "%s", vtkp_xml_extension(dataset));
    int64_t letters = VTKP_LOAD_AS(int64_t, own);
    VTKP_TRY(vtkp_allreduce(group, &letters, 1, MPI_MAX));
    memcpy(extension, &letters, sizeof letters);
    return letters ? VTKP_OK : vtkp_refuse_no_pieces(group->call.error);
}
