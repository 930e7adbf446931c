#include "mpi/consistency.h"

#include "base/xml.h"
#include "dataset/coverage.h"
#include "write/elements.h"

/* Counts the entries that all ranks have alike. They come after the field data and before the
 * cells, whose types and parts may differ from rank to rank. */
static int64_t count_common(const vtkp_dataset *dataset)
{
    int geometry;
    return vtkp_array_count(dataset, VTKP_POINT_DATA) + vtkp_array_count(dataset, VTKP_CELL_DATA) +
           (vtkp_geometry_element(dataset, &geometry) ? geometry : 0);
}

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

/* Prints a line for each thing that must be the same. */
static void describe(struct vtkp_buffer *text, const struct vtkp_group *group,
                     const struct vtkp_document *document, const char *path)
{
    const vtkp_dataset *dataset = document->dataset;
    vtkp_print(text, "the");
    vtkp_text_attribute(text, "path", path);
    vtkp_print(text, "\n%s", dataset->kind->name);
    vtkp_print_frame(text, dataset, NULL);
    vtkp_print(text, "\n");
    describe_options(text, group, &document->contents.settings);
    for (int64_t i = 0; i < count_common(dataset); i++) {
        const struct vtkp_entry *entry = &document->contents.entries[document->field_count + i];
        const struct vtkp_rounding *rounding = &entry->input.source.rounding;
        vtkp_print(text, "%s '", entry->input.noun);
        vtkp_print_escaped(text, entry->input.name);
        vtkp_print(text, "' (%d x %s)", entry->input.source.components,
                   document->arrays[document->field_count + i]->is_text
                       ? "String"
                       : vtkp_type_name(entry->input.source.type));
        if (rounding->mode)
            vtkp_reals_attribute(text, vtkp_option_info(rounding->mode, VTKP_OPTION_NAME),
                                 &rounding->bound, 1);
        vtkp_print(text, "\n");
    }
    vtkp_print(text, "no more arrays\n");
}

static int compare(const char *own, const char *first, struct vtkp_error *error)
{
    enum { LONGEST_QUOTE = 300 };
    size_t line = 0, at = 0;
    for (; own[at] && own[at] == first[at]; at++)
        line = own[at] == '\n' ? at + 1 : line;
    if (own[at] == first[at])
        return VTKP_OK;
    own += line;
    first += line;
    return VTKP_REFUSE(error, "it has %.*s where rank 0 has %.*s; all ranks must agree",
                       (int)VTKP_MIN(strcspn(own, "\n"), (size_t)LONGEST_QUOTE), own,
                       (int)VTKP_MIN(strcspn(first, "\n"), (size_t)LONGEST_QUOTE), first);
}

int vtkp_check_consistency(const struct vtkp_group *group, const struct vtkp_document *document,
                           const char *path)
{
    struct vtkp_error *error = &group->context->error;
    struct vtkp_buffer own = { .allocator = &group->context->allocator }, first = own;
    describe(group->rank == 0 ? &first : &own, group, document, path);
    int status = vtkp_broadcast_buffer(group, &first);
    if (status == VTKP_OK) {
        status = vtkp_buffer_status(&own, error);
        if (status == VTKP_OK && group->rank > 0)
            status = compare(vtkp_text_of(&own), vtkp_text_of(&first), error);
        status = vtkp_agree(group, status);
    }
    vtkp_buffer_free(&own);
    vtkp_buffer_free(&first);
    return status;
}

/* Maps a double's bits to an integer of the same order, and back. MPI would compare doubles in
 * whatever arithmetic the host has set. */
static int64_t in_order(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

struct preparation {
    const struct vtkp_group *group;
    const struct vtkp_document *document;
};

static int join_ranges(void *state, int status, const struct vtkp_contents *contents)
{
    const struct preparation *preparation = state;
    const struct vtkp_group *group = preparation->group;
    struct vtkp_entry *entries = contents->entries + preparation->document->field_count;
    int64_t count = count_common(preparation->document->dataset);
    VTKP_TRY(vtkp_agree(group, status));
    enum { BATCH = 128 };
    for (int64_t first = 0; first < count; first += BATCH) {
        int64_t keys[BATCH][2], batch = VTKP_MIN(count - first, (int64_t)BATCH);
        for (int64_t i = 0; i < batch; i++) {
            keys[i][0] = in_order(VTKP_LOAD_AS(int64_t, &entries[first + i].plan.range.low));
            keys[i][1] = ~in_order(VTKP_LOAD_AS(int64_t, &entries[first + i].plan.range.high));
        }
        VTKP_TRY(vtkp_allreduce(group, keys[0], 2 * batch, MPI_MIN));
        for (int64_t i = 0; i < batch; i++) {
            const int64_t low = in_order(keys[i][0]), high = in_order(~keys[i][1]);
            entries[first + i].plan.range =
                (struct vtkp_range){ VTKP_LOAD_AS(double, &low), VTKP_LOAD_AS(double, &high) };
        }
    }
    return VTKP_OK;
}

static int sum_gain(void *state, int status, int64_t *gain)
{
    VTKP_TRY(vtkp_allreduce(((const struct preparation *)state)->group, gain, 1, MPI_SUM));
    return status;
}

int vtkp_prepare_together(const struct vtkp_group *group, struct vtkp_document *document)
{
    const struct vtkp_agreement agreement = { join_ranges, sum_gain,
                                              &(struct preparation){ group, document } };
    return vtkp_agree(group, vtkp_prepare_document(document, &agreement));
}

int vtkp_close_together(const struct vtkp_group *group, struct vtkp_document *document, int status)
{
    struct vtkp_error *error = &group->context->error;
    status = vtkp_agree(group, status);
    const struct vtkp_error agreed = *error;
    vtkp_close_document(document, status);
    if (status != VTKP_OK)
        vtkp_agree(group, strcmp(agreed.message, error->message) == 0 ? VTKP_OK : status);
    return status;
}

static int join_all_ranges(void *state, int status, struct vtkp_range *ranges, int64_t count)
{
    const struct vtkp_group *group = ((const struct preparation *)state)->group;
    VTKP_TRY(vtkp_agree(group, status));
    enum { BATCH = 128 };
    for (int64_t batch; count > 0; count -= batch, ranges += batch) {
        int64_t keys[BATCH][2];
        batch = VTKP_MIN(count, (int64_t)BATCH);
        for (int64_t i = 0; i < batch; i++) {
            keys[i][0] = in_order(VTKP_LOAD_AS(int64_t, &ranges[i].low));
            keys[i][1] = ~in_order(VTKP_LOAD_AS(int64_t, &ranges[i].high));
        }
        VTKP_TRY(vtkp_allreduce(group, keys[0], 2 * batch, MPI_MIN));
        for (int64_t i = 0; i < batch; i++) {
            const int64_t low = in_order(keys[i][0]), high = in_order(~keys[i][1]);
            ranges[i] =
                (struct vtkp_range){ VTKP_LOAD_AS(double, &low), VTKP_LOAD_AS(double, &high) };
        }
    }
    return VTKP_OK;
}

int vtkp_prepare_bundles(const struct vtkp_group *group, struct vtkp_bundle *bundle)
{
    const struct vtkp_bundle_agreement agreement = { join_all_ranges, sum_gain,
                                                     &(struct preparation){ group, NULL } };
    return vtkp_agree(group, vtkp_prepare_bundle(bundle, &agreement));
}

int vtkp_close_bundles(const struct vtkp_group *group, struct vtkp_bundle *bundle, int status)
{
    struct vtkp_error *error = &group->context->error;
    status = vtkp_agree(group, status);
    const struct vtkp_error agreed = *error;
    vtkp_close_bundle(bundle, status);
    if (status != VTKP_OK)
        vtkp_agree(group, strcmp(agreed.message, error->message) == 0 ? VTKP_OK : status);
    return status;
}

int vtkp_gather_extents(const struct vtkp_group *group, const vtkp_dataset *piece,
                        struct vtkp_buffer *extents)
{
    int64_t extent[6];
    vtkp_extent_of(piece, extent);
    return vtkp_gather(group, extent, sizeof extent, extents);
}

int vtkp_check_extents(const struct vtkp_group *group, const vtkp_dataset *piece,
                       const int64_t *extents, int64_t whole[6])
{
    vtkp_context *context = group->context;
    VTKP_TRY(
        vtkp_check_coverage(extents, group->size, whole, &context->allocator, &context->error));
    return vtkp_has_ghosts(piece) || !(piece->kind->flags & VTKP_HAS_EXTENT)
               ? VTKP_OK
               : vtkp_check_placed(extents, group->size, whole, &context->error);
}
