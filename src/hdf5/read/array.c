#include "hdf5/read/array.h"

#include "hdf5/read/tile.h"
#include "hdf5/read/virtual.h"
#include "read/queue.h"

enum {
    /* If a share fills less than one part in so many of its chunks, its neighbours use them too.
     * HDF5 then expands them, since it caches them for the next step or partition. */
    LEAST_PART = 4,
    /* A share may cost this many times its size, before the budget pays for the waste. */
    FREE_WASTE = 16,
    /* Asking HDF5 for a missing chunk costs as much as expanding this many bytes. */
    PRICE_OF_CHUNK = 1024,
    /* The index of the chunks takes at least this much of the file for each. */
    LEAST_INDEX_ENTRY = 8,
};

/* The `held` buffer of a stored array has this struct, and then the list of linked files. */
struct tiled_share {
    struct vtkp_tiling tiling;
    struct vtkp_h5_file *file;
    struct vtkp_h5_slab slab;
};

/* What the sources of a share add up to. */
struct survey {
    struct vtkp_stored *stored;
    const struct vtkp_h5_slab *whole;
    int64_t values, expanded_values, unbacked_size, layer;
};

static int64_t sum_of(int64_t a, int64_t b)
{
    return VTKP_MIN(a + b, VTKP_LARGEST_ARRAY);
}

static int64_t product_of(int64_t a, int64_t b)
{
    int64_t product;
    return vtkp_multiply(a, b, &product) ? VTKP_MIN(product, VTKP_LARGEST_ARRAY)
                                         : VTKP_LARGEST_ARRAY;
}

/* Gives the values that are expanded for the slab. */
static int64_t expanded_values(const struct vtkp_h5_slab *slab)
{
    return slab->dataset->layout == H5D_CHUNKED
               ? product_of(vtkp_h5_slab_chunks(slab), slab->dataset->chunk_values)
               : vtkp_h5_slab_values(slab);
}

static bool is_cached_by_hdf5(const struct vtkp_h5_slab *slab, const struct vtkp_h5_slab *share)
{
    const int64_t values = expanded_values(slab);
    return values / LEAST_PART > vtkp_h5_slab_values(share) &&
           values <= VTKP_H5_CHUNK_CACHE / vtkp_type_size(slab->dataset->type);
}

/* Gives the values of the array from one layer of the slab's chunks to the next. */
static int64_t layer_of(const struct vtkp_h5_slab *slab, const struct vtkp_h5_slab *whole)
{
    int slowest = VTKP_H5_DIRECTIONS - 1;
    while (slowest > VTKP_H5_X && whole->high[slowest] == 1)
        slowest--;
    const int axis = slab->axis[slowest];
    return vtkp_h5_slab_values(whole) / whole->high[slowest] *
           (axis == VTKP_H5_NO_AXIS ? 1
                                    : VTKP_MIN(slab->dataset->chunk[axis], whole->high[slowest]));
}

/* The bytes of a part of a dataset are estimated, since only a visit to each chunk would tell. */
static void add_source(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                       void *state)
{
    struct survey *survey = state;
    struct vtkp_stored *stored = survey->stored;
    struct vtkp_h5_dataset *dataset = slab->dataset;
    const int64_t values = vtkp_h5_slab_values(slab), chunks = vtkp_h5_slab_chunks(slab),
                  size = vtkp_h5_check_sources(session, dataset);
    const int64_t length = values == dataset->values
                               ? size
                               : (int64_t)((double)size * (double)values / (double)dataset->values);
    const int64_t unexplained =
        values * vtkp_type_size(dataset->type) - product_of(length + 1, dataset->most_expansion);
    survey->unbacked_size = sum_of(survey->unbacked_size, VTKP_MAX(unexplained, 0));
    survey->unbacked_size = sum_of(
        survey->unbacked_size,
        product_of(VTKP_MAX(chunks - dataset->file_size / LEAST_INDEX_ENTRY, 0), PRICE_OF_CHUNK));
    survey->values = sum_of(survey->values, values);
    survey->layer = VTKP_MAX(survey->layer, layer_of(slab, survey->whole));
    stored->length = sum_of(stored->length, length);
    stored->blocks = sum_of(stored->blocks, dataset->compressor ? chunks : 0);
    stored->codec = dataset->filters.codec;
    if (dataset->linked.size > 0)
        vtkp_append(&stored->held, &dataset->linked, sizeof dataset->linked);

    /* What HDF5 caches is expanded once, as long as the shares come in the order of the file. */
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES];
    vtkp_h5_bounds(slab, start, count);
    const int64_t row = start[0] / dataset->chunk[0];
    if (!is_cached_by_hdf5(slab, survey->whole) || row < dataset->latest_row)
        survey->expanded_values = sum_of(survey->expanded_values, expanded_values(slab));
    dataset->latest_row = row;
}

/* Where steps leave gaps, a step takes whole chunks however few rows it has. So the dataset's bytes
 * are dealt out to the steps by chunks, and only within the step by rows. */
static int64_t size_among_gaps(const struct vtkp_h5_share *share)
{
    const struct vtkp_h5_dataset *dataset = share->slab.dataset;
    const int64_t chunk = dataset->chunk[0], rows = dataset->lengths[0],
                  begin = share->step_rows->begin, end = VTKP_MIN(share->step_rows->end, rows);
    const int64_t chunks = vtkp_divide_up(end, chunk) - begin / chunk;
    const double size_of_step =
        (double)dataset->stored_size * (double)chunks / (double)vtkp_divide_up(rows, chunk);
    return (int64_t)(size_of_step * (double)share->slab.high[VTKP_H5_X] / (double)(end - begin));
}

struct listing {
    const struct vtkp_h5_slab *share;
    int64_t work;
    struct vtkp_tile_sink *sink;
};

static void fetch_source(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                         void *state)
{
    const struct listing *listing = state;
    vtkp_h5_fetch_tiles(session, slab, is_cached_by_hdf5(slab, listing->share), listing->work,
                        listing->sink);
}

static int list_tiles(const struct vtkp_call *call, const struct vtkp_tiling *tiling,
                      const struct vtkp_grid_box *box, struct vtkp_tile_sink *sink)
{
    const struct tiled_share *share = (const struct tiled_share *)tiling;
    struct vtkp_h5_slab slab = share->slab;
    for (int axis = 0; axis < 3; axis++) {
        if (box->low[axis] >= box->high[axis])
            return VTKP_OK;
        slab.low[VTKP_H5_X + axis] = box->low[axis];
        slab.high[VTKP_H5_X + axis] = box->high[axis];
    }
    struct listing listing = { &share->slab,
                               vtkp_h5_slab_values(&slab) * vtkp_type_size(slab.dataset->type),
                               sink };
    struct vtkp_h5_session session = vtkp_h5_begin(call, share->file);
    vtkp_h5_visit_sources(&session, &slab, &(struct vtkp_h5_visitor){ fetch_source, &listing, 0 });
    return vtkp_h5_end(&session);
}

static void open_tiled(struct vtkp_h5_session *session, const struct vtkp_h5_share *share,
                       struct vtkp_stored *stored)
{
    const struct vtkp_h5_slab *slab = &share->slab;
    const int unit = vtkp_type_size(stored->type);
    struct tiled_share tiled = { .file = session->file, .slab = *slab };
    struct survey survey = { stored, slab, .values = 0 };
    vtkp_append(&stored->held, &tiled, sizeof tiled);
    vtkp_h5_visit_sources(session, slab, &(struct vtkp_h5_visitor){ add_source, &survey, 0 });
    if (!vtkp_h5_need(session, stored->held.has_failed ? NULL : stored))
        return;
    const int64_t waste = VTKP_MAX(survey.expanded_values - FREE_WASTE * stored->values, 0);
    tiled.tiling = (struct vtkp_tiling){
        { slab->high[VTKP_H5_X], slab->high[VTKP_H5_X + 1], slab->high[VTKP_H5_X + 2] },
        slab->high[VTKP_H5_COMPONENT],
        survey.values > stored->values,
        share->is_flattened,
        sum_of(survey.unbacked_size, waste * unit),
        (int64_t)((stored->held.size - sizeof tiled) / sizeof(struct vtkp_linked_file)),
        (const void *)(stored->held.bytes + sizeof tiled),
        list_tiles,
        vtkp_h5_expand_tile
    };
    memcpy(stored->held.bytes, &tiled, sizeof tiled);
    if (share->step_rows && slab->dataset->layout == H5D_CHUNKED && vtkp_h5_ok(session))
        stored->length = size_among_gaps(share);
    stored->block_size = survey.layer * unit;
    stored->load = NULL;
}

/* Contiguous data is read like that of any other format, if the share is one run of it. */
static bool open_run(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                     struct vtkp_stored *stored)
{
    const struct vtkp_h5_dataset *dataset = slab->dataset;
    if (dataset->position == VTKP_UNKNOWN || dataset->linked.size > 0 || dataset->is_converted)
        return false;
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES], first = 0, last = 0;
    vtkp_h5_bounds(slab, start, count);
    for (int axis = 0; axis < dataset->axes; axis++) {
        first = first * dataset->lengths[axis] + start[axis];
        last = last * dataset->lengths[axis] + start[axis] + count[axis] - 1;
    }
    if (last - first + 1 != stored->values)
        return false;
    stored->start = dataset->position + first * vtkp_type_size(stored->type);
    stored->length = stored->size;
    stored->needs_swap = dataset->is_big_endian != VTKP_BIG_ENDIAN;
    if (stored->start + stored->size > stored->input.size)
        VTKP_H5_DAMAGED(session, "its data lies beyond the end; the file is cut short or damaged");
    return true;
}

static void append_strings(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                           hid_t type, struct vtkp_buffer *text)
{
    const bool is_variable = H5Tis_variable_str(type) > 0;
    const size_t size = VTKP_MAX(H5Tget_size(type), (size_t)1);
    const int64_t values = vtkp_h5_slab_values(slab);
    char *strings =
        vtkp_h5_can_afford(session, values, (int64_t)size + VTKP_PRICE_OF_LOOKUP, "strings")
            ? vtkp_h5_need(session, vtkp_arena_take(&session->scratch, (size_t)values * size))
            : NULL;
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES];
    vtkp_h5_bounds(slab, start, count);
    vtkp_h5_check_sources(session, slab->dataset);
    vtkp_h5_read(session, slab->dataset, start, count, type, strings);
    const bool has_blanks = H5Tget_strpad(type) == H5T_STR_SPACEPAD;
    for (int64_t i = 0; strings && vtkp_h5_ok(session) && i < values; i++) {
        char *string = is_variable ? ((char **)(void *)strings)[i] : strings + (size_t)i * size;
        size_t length = 0;
        while (string && (is_variable || length < size) && string[length])
            length++;
        while (has_blanks && length > 0 && string[length - 1] == ' ')
            length--;
        vtkp_append(text, string, length);
        vtkp_append(text, "", 1);
        if (is_variable)
            H5free_memory(string);
    }
}

static void open_strings(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                         struct vtkp_stored *stored)
{
    struct vtkp_buffer text = { .allocator = session->call->allocator };
    const hid_t type = vtkp_h5_try(session, H5Dget_type(vtkp_h5_id(session, slab->dataset)));
    append_strings(session, slab, type, &text);
    vtkp_h5_close(&session->h5, type);
    if (vtkp_h5_ok(session))
        session->h5.status = vtkp_replace_stored(session->call, stored, VTKP_STRING, &text);
    stored->length = stored->size;
    vtkp_buffer_free(&text);
}

static void check_share(struct vtkp_h5_session *session, const struct vtkp_h5_share *share)
{
    const struct vtkp_h5_dataset *dataset = share->slab.dataset;
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES];
    vtkp_h5_bounds(&share->slab, start, count);
    if (dataset->fault)
        VTKP_H5_FAIL(session, VTKP_ERROR_UNSUPPORTED, "%s", dataset->fault);
    if (share->fault)
        VTKP_H5_DAMAGED(session, "%s", share->fault);
    for (int axis = 0; axis < dataset->axes; axis++)
        if (count[axis] > 0 && start[axis] + count[axis] > dataset->lengths[axis])
            VTKP_H5_DAMAGED(session, "it has %" PRId64 " %s, but %" PRId64 " are needed",
                            dataset->lengths[axis], axis == 0 ? "rows" : "columns",
                            start[axis] + count[axis]);
}

static int open_share(const struct vtkp_call *call, struct vtkp_h5_file *file,
                      const struct vtkp_h5_share *share, struct vtkp_stored *stored)
{
    const struct vtkp_h5_slab *slab = &share->slab;
    struct vtkp_h5_session session = vtkp_h5_begin(call, file);
    check_share(&session, share);
    stored->type = slab->dataset->type;
    stored->values = vtkp_h5_ok(&session) ? vtkp_h5_slab_values(slab) : 0;
    stored->size = stored->values * vtkp_type_size(vtkp_unit_type(stored->type));
    if (stored->values > 0 && stored->type == VTKP_STRING)
        open_strings(&session, slab, stored);
    else if (stored->values > 0 && !open_run(&session, slab, stored))
        open_tiled(&session, share, stored);
    vtkp_h5_blame(&session, slab->dataset->name);
    return vtkp_h5_end(&session);
}

/* Offsets that count on from an earlier partition would otherwise give wrong cells silently. */
static int check_leading_zero(const struct vtkp_call *call, const struct vtkp_input_file *file,
                              struct vtkp_h5_share *share)
{
    struct vtkp_h5_share with_zero = *share;
    with_zero.slab.origin[0]--;
    with_zero.slab.high[VTKP_H5_X]++;
    struct vtkp_stored stored;
    int64_t value = 0;
    int status = vtkp_begin_stored(call, &file->input, file->absolute, &stored);
    if (status == VTKP_OK)
        status = open_share(call, file->state, &with_zero, &stored);
    if (status == VTKP_OK && vtkp_is_type(stored.type))
        status = vtkp_read_values(call, &stored, 0, VTKP_MIN(stored.values, 1), VTKP_INT64, &value);
    vtkp_close_stored(call, &stored);
    if (status == VTKP_OK && value != 0)
        return VTKP_DAMAGED(
            call, "%s: row %" PRId64 " has %" PRId64 ", but a partition's offsets start with 0",
            share->slab.dataset->name, with_zero.slab.origin[0], value);
    share->follows_zero = status != VTKP_OK;
    return status;
}

int vtkp_h5_open_array(const struct vtkp_call *call, const struct vtkp_input_file *file,
                       const void *handle, bool only_measures, struct vtkp_stored *stored)
{
    struct vtkp_h5_share *share = (struct vtkp_h5_share *)handle;
    if (share->follows_zero && !only_measures)
        VTKP_TRY(check_leading_zero(call, file, share));
    return open_share(call, file->state, share, stored);
}
