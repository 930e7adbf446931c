#include "mpi/stream/outgoing.h"

#include <stdlib.h>

#include "array/axes.h"
#include "block/ranges.h"
#include "dataset/faces.h"
#include "mpi/census.h"
#include "mpi/consistency.h"
#include "mpi/stream/channel.h"
#include "write/pieces.h"

struct vtkp_static_array {
    struct vtkp_digest identity;
    int64_t number;
};

static void set_option(struct vtkp_options *options, int key, int64_t value)
{
    options->values[key] = value;
    options->is_given[key] = true;
}

static void choose_options(struct vtkp_outgoing *step)
{
    struct vtkp_options *options = &step->options;
    *options = *step->group->call.options;
    set_option(options, VTKP_OPT_ENCODING, VTKP_ENCODING_RAW);
    set_option(options, VTKP_OPT_HEADER_TYPE, VTKP_HEADER_UINT64);
    step->compresses =
        vtkp_option(options, VTKP_OPT_STREAM_COMPRESS) == VTKP_STREAM_COMPRESS_SOLVER;
    if (step->compresses)
        return;
    set_option(options, VTKP_OPT_CODEC, VTKP_CODEC_NONE);
    set_option(options, VTKP_OPT_BLOCK_SIZE, VTKP_DATA_SIZE);
    options->is_given[VTKP_OPT_SINK_SPEED] = false;
}

int vtkp_open_outgoing(struct vtkp_outgoing *step, const struct vtkp_group *group,
                       const vtkp_dataset *piece, const double *time)
{
    *step = (struct vtkp_outgoing){ group, .call = group->call };
    choose_options(step);
    step->call.options = &step->options;
    int status = vtkp_open_bundle(&step->bundle, group->context, step->call, piece, time);
    const int64_t codec = vtkp_option(&step->options, VTKP_OPT_CODEC);
    if (codec == VTKP_CODEC_DELTA || codec == VTKP_CODEC_ZFP)
        status = VTKP_FAIL(group->call.error, VTKP_ERROR_UNSUPPORTED,
                           "the codecs delta and zfp need the chunks of the file, so only a "
                           "consumer can use them; set stream-compress=consumer");
    VTKP_TRY(vtkp_agree(group, status));
    return vtkp_take_census(group, &step->bundle, "");
}

/* The consumer is likely to put the pieces into one file, so their blocks are cut as such a file
 * needs them. */
static void cut_for_shared_file(const struct vtkp_bundle *bundle)
{
    for (int64_t i = 0; i < bundle->outline.leaf_count; i++) {
        const struct vtkp_outline_node *node =
            &bundle->outline.nodes[bundle->outline.leaves[i].node];
        if (node->all_leaves > 1 && !vtkp_is_amr(node->dataset))
            vtkp_cut_into_slices(&bundle->documents[i]);
    }
}

/* A document has its entries in the order of these places, but lacks those of some arrays. */
static void list_arrays_of(struct vtkp_outgoing *step, struct vtkp_document *document)
{
    static const int places[] = { VTKP_FIELD_DATA, VTKP_POINT_DATA, VTKP_CELL_DATA, VTKP_GEOMETRY };
    int64_t next = 0;
    for (size_t p = 0; p < VTKP_COUNT_OF(places); p++)
        for (int64_t i = 0; i < vtkp_array_count(document->dataset, places[p]); i++) {
            const struct vtkp_named_array *given = vtkp_array_at(document->dataset, places[p], i);
            const bool has_entry =
                next < document->contents.count && document->arrays[next] == given;
            const struct vtkp_entry *entry = has_entry ? &document->contents.entries[next++] : NULL;
            if (!entry && places[p] != VTKP_GEOMETRY)
                continue;
            if (entry && !vtkp_view_behind(&entry->input.source) && given->view.tuples == 0)
                entry = NULL;
            step->arrays[step->array_count++] = (struct vtkp_outgoing_array){
                given, document, entry,
                .record = { places[p], given->is_text, given->strings, given->roles,
                            given->component_names != NULL,
                            vtkp_option(&given->options, VTKP_OPT_STATIC), .earlier = -1 }
            };
        }
}

static int list_arrays(struct vtkp_outgoing *step)
{
    const struct vtkp_bundle *bundle = &step->bundle;
    const struct vtkp_allocator *allocator = step->call.allocator;
    int64_t most = 0;
    for (int64_t leaf = 0; leaf < bundle->outline.leaf_count; leaf++)
        for (int place = 0; place < VTKP_PLACES; place++)
            most += vtkp_array_count(bundle->documents[leaf].dataset, place);
    step->arrays = vtkp_allocate_zeros(allocator, most, sizeof *step->arrays);
    step->statics.in_order = vtkp_allocate_zeros(allocator, 2 * most, sizeof *step->statics.sorted);
    step->contents =
        (struct vtkp_contents){ bundle->contents.settings,
                                vtkp_allocate_zeros(allocator, most, sizeof(struct vtkp_entry)), 0,
                                NULL };
    step->contents.settings.container.is_reversed = false;
    if (!step->arrays || !step->statics.in_order || !step->contents.entries)
        return VTKP_OUT_OF_MEMORY(step->call.error);
    for (int64_t leaf = 0; leaf < bundle->outline.leaf_count; leaf++)
        list_arrays_of(step, &bundle->documents[leaf]);
    return VTKP_OK;
}

static void record_view(struct vtkp_values_record *values, const vtkp_array *array, int64_t tuples)
{
    values->type = array->type;
    values->tuples = tuples;
    values->components = values->width = array->components;
    memcpy(values->extent, array->extent, sizeof values->extent);
    memcpy(values->stride, array->stride, sizeof values->stride);
    values->component_stride = array->component_stride;
}

static void record_source(struct vtkp_values_record *values, const struct vtkp_source *source)
{
    const int64_t tuples = source->values / source->components;
    const vtkp_array packed = vtkp_packed(source->type, NULL, tuples, source->components);
    record_view(values, &packed, tuples);
}

static struct vtkp_source plain_source(const struct vtkp_outgoing_array *array)
{
    const vtkp_array *viewed = &array->view.array;
    return vtkp_view_behind(&array->entry->input.source)
               ? vtkp_view_source(&array->view, viewed->type, viewed->components)
               : array->entry->input.source;
}

/* Transposing, padding, narrowing and rounding are all left to the consumer. */
static void plan_plain(struct vtkp_outgoing_array *array, struct vtkp_options *options)
{
    const struct vtkp_source *stored = &array->entry->input.source;
    const struct vtkp_view *view = vtkp_view_behind(stored);
    struct vtkp_values_record *values = &array->record.values;
    if (!view) {
        record_source(values, stored);
        return;
    }
    array->view = *view;
    const struct vtkp_source source = plain_source(array);
    record_source(values, &source);
    if (vtkp_tuples_to_transpose(&view->array) > 0) {
        array->view = vtkp_in_memory_order(view);
        /* No byte is read there. The address only shows where in a copy the view would start. */
        const uint8_t *copy = vtkp_component_start(&array->view.array, 0);
        const struct vtkp_view copied = vtkp_view_of_sorted_copy(view, view->array.type, copy);
        record_view(values, &copied.array, view->tuples);
        values->start = (const uint8_t *)copied.array.data - copy;
    }
    values->width = vtkp_width(&view->array);
    if (stored->type != view->array.type)
        set_option(options, VTKP_OPT_STORE, VTKP_STORE_FLOAT32);
    const struct vtkp_rounding *rounding = &stored->rounding;
    if (!rounding->mode)
        return;
    set_option(options, rounding->mode,
               rounding->mode == VTKP_OPT_KEEP_BITS ? (int64_t)rounding->bound
                                                    : VTKP_LOAD_AS(int64_t, &rounding->bound));
    set_option(options, VTKP_OPT_FILL_VALUE, VTKP_LOAD_AS(int64_t, &rounding->fill));
    set_option(options, VTKP_OPT_PREDICT, rounding->predicts);
}

/* What the solver has rounded is marked as exact, or a bound of the consumer's context would round
 * it again. */
static void plan_compressed(const struct vtkp_outgoing *step, struct vtkp_outgoing_array *array,
                            struct vtkp_options *options)
{
    const struct vtkp_array_plan *plan = &array->entry->plan;
    record_source(&array->record.values, &plan->source);
    if (vtkp_is_compressed(&step->contents.settings))
        array->record.values.block_size = plan->blocks.size;
    if (!plan->source.rounding.mode)
        return;
    for (int key = VTKP_OPT_ABS_ERROR; key <= VTKP_OPT_KEEP_BITS; key++)
        options->is_given[key] = false;
    set_option(options, VTKP_OPT_ABS_ERROR, 0);
}

static void plan_array(const struct vtkp_outgoing *step, struct vtkp_outgoing_array *array)
{
    static const int keys[] = VTKP_ARRAY_OPTIONS;
    struct vtkp_array_record *record = &array->record;
    struct vtkp_options options = array->given->options;
    struct vtkp_rounding loss = array->given->earlier_loss;
    if (array->entry && step->compresses) {
        plan_compressed(step, array, &options);
        loss = vtkp_total_rounding(array->entry);
    } else if (array->entry) {
        plan_plain(array, &options);
    }
    record->values.loss_mode = loss.mode;
    record->values.loss_bound = loss.bound;
    record->values.loss_max_error = loss.max_error;
    for (size_t i = 0; i < VTKP_COUNT_OF(keys); i++) {
        record->has_option[i] = options.is_given[keys[i]];
        record->options[i] = options.values[keys[i]];
    }
}

/* Gives the array an entry of the contents. Faces cannot be fetched until they are marked. */
static int enter(struct vtkp_outgoing *step, const struct vtkp_outgoing_array *array,
                 struct vtkp_entry entry)
{
    struct vtkp_topology *topology = array->document->topologies;
    step->contents.entries[step->contents.count++] = entry;
    return entry.input.source.fetch == vtkp_fetch_faces && !topology->face_marks
               ? vtkp_mark_faces(topology, step->call.allocator, step->call.error)
               : VTKP_OK;
}

/* Computes the digests of static arrays. The dataset caches each until its array changes. */
static int digest_static_arrays(struct vtkp_outgoing *step)
{
    for (int64_t i = 0; i < step->array_count; i++) {
        const struct vtkp_outgoing_array *array = &step->arrays[i];
        if (array->entry && array->record.is_static && !array->given->cache.has_digest)
            VTKP_TRY(enter(step, array, *array->entry));
    }
    struct vtkp_digest *digests =
        vtkp_allocate_zeros(step->call.allocator, step->contents.count, sizeof *digests);
    const int status = digests ? vtkp_digest_entries(&step->call, &step->contents, digests)
                               : VTKP_OUT_OF_MEMORY(step->call.error);
    vtkp_release(step->call.allocator, digests);
    step->contents.count = 0;
    return status;
}

/* Each array of the cells is checked against the counts and the arrays before it, or is generated
 * from them. So those are part of its identity, or the consumer would reuse cached results that no
 * longer hold. */
static struct vtkp_digest identity_of_cells(const struct vtkp_outgoing_array *array)
{
    const vtkp_dataset *dataset = array->document->dataset;
    struct vtkp_digest digest = { { 0, 0 } };
    if (array->record.place != VTKP_GEOMETRY || dataset->kind->cell_lists == 0 ||
        array->given == vtkp_array_at(dataset, VTKP_GEOMETRY, 0))
        return digest;
    if (array->given != vtkp_cell_part(dataset, 0, 0))
        digest = array[-1].identity;
    for (int list = 0; list < dataset->kind->cell_lists; list++) {
        const struct vtkp_topology *topology = &array->document->topologies[list];
        const struct vtkp_cell_list *cells = &topology->cells;
        const int64_t words[] = { topology->points, cells->type, cells->count, cells->nodes,
                                  cells->is_one_per_point };
        digest = vtkp_digest_words(digest, words, VTKP_COUNT_OF(words));
    }
    return digest;
}

static struct vtkp_digest identity_of(const struct vtkp_outgoing *step,
                                      const struct vtkp_outgoing_array *array)
{
    struct vtkp_digest digest = vtkp_digest_bytes(identity_of_cells(array), &array->record.values,
                                                  sizeof array->record.values);
    if (array->entry)
        digest = vtkp_digest_bytes(digest, &array->given->cache.digest, sizeof digest);
    if (!array->entry || !step->compresses)
        return digest;
    const struct vtkp_cache_key key = vtkp_key_of(&step->contents.settings, array->entry);
    return vtkp_digest_bytes(digest, &key, sizeof key);
}

static int compare_identities(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(struct vtkp_digest));
}

/* Returns the number of the same array in the step before, or -1. The one at the same position is
 * tried first, so that equal arrays are not merged and the consumer has a cache for each. */
static int64_t find_earlier(const struct vtkp_static_arrays *held,
                            const struct vtkp_static_array *array, int64_t turn)
{
    if (turn < held->count && compare_identities(array, &held->in_order[turn]) == 0)
        return held->in_order[turn].number;
    const struct vtkp_static_array *found =
        held->count > 0
            ? bsearch(array, held->sorted, (size_t)held->count, sizeof *found, compare_identities)
            : NULL;
    return found ? found->number : -1;
}

static void match_static_arrays(struct vtkp_outgoing *step, const struct vtkp_static_arrays *held)
{
    struct vtkp_static_arrays *own = &step->statics;
    for (int64_t i = 0; i < step->array_count; i++) {
        struct vtkp_outgoing_array *array = &step->arrays[i];
        if (!array->record.is_static)
            continue;
        array->identity = identity_of(step, array);
        own->in_order[own->count] = (struct vtkp_static_array){ array->identity, i };
        array->record.earlier = find_earlier(held, &own->in_order[own->count], own->count);
        own->count++;
    }
    own->sorted =
        memcpy(own->in_order + own->count, own->in_order, (size_t)own->count * sizeof *own->sorted);
    qsort(own->sorted, (size_t)own->count, sizeof *own->sorted, compare_identities);
}

static struct vtkp_entry plain_entry(const struct vtkp_outgoing_array *array)
{
    const struct vtkp_array_input *given = &array->entry->input;
    return (struct vtkp_entry){ .input = { plain_source(array), given->noun, given->name,
                                           .place = given->place } };
}

static int enter_what_travels(struct vtkp_outgoing *step)
{
    bool needs_workers = step->compresses;
    for (int64_t i = 0; i < step->array_count; i++) {
        struct vtkp_outgoing_array *array = &step->arrays[i];
        if (array->record.earlier >= 0 || vtkp_size_of_values(&array->record.values) == 0)
            continue;
        array->sent = &step->contents.entries[step->contents.count];
        VTKP_TRY(enter(step, array, step->compresses ? *array->entry : plain_entry(array)));
        needs_workers |= !array->view.is_packed;
    }
    /* Packed values are taken where they lie, so other threads would only spin. */
    if (!needs_workers)
        step->call.threads = 1;
    return step->compresses ? VTKP_OK : vtkp_prepare(&step->call, &step->contents, NULL);
}

static int prepare(struct vtkp_outgoing *step, const struct vtkp_static_arrays *held)
{
    VTKP_TRY(list_arrays(step));
    for (int64_t i = 0; i < step->array_count; i++)
        plan_array(step, &step->arrays[i]);
    VTKP_TRY(digest_static_arrays(step));
    match_static_arrays(step, held);
    return enter_what_travels(step);
}

int vtkp_prepare_outgoing(struct vtkp_outgoing *step, const struct vtkp_static_arrays *held)
{
    if (step->compresses) {
        cut_for_shared_file(&step->bundle);
        VTKP_TRY(vtkp_prepare_bundles(step->group, &step->bundle));
    }
    return vtkp_agree(step->group, prepare(step, held));
}

int vtkp_close_outgoing(struct vtkp_outgoing *step, int status)
{
    vtkp_release(step->call.allocator, step->arrays);
    vtkp_release(step->call.allocator, step->contents.entries);
    vtkp_release(step->call.allocator, step->statics.in_order);
    return vtkp_close_bundles(step->group, &step->bundle, status);
}
