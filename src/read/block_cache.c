#include "read/block_cache.h"

#include <stdlib.h>

#include "base/number.h"
#include "read/cut.h"
#include "read/queue.h"
#include "read/share.h"

enum {
    /* A larger read uses enough of its blocks that copying through the cache would not pay. This
     * size is a plane of 256 x 256 doubles. */
    LARGEST_READ = 512 << 10,
    /* A read within so many bytes of the one before is likely to be followed by more. */
    NEAR = 2 << 20,
    /* A row may cross this many pieces and arrays. With more, the search for a run would take
     * long. */
    MOST_RUNS = 256,
    /* The cache holds this many bytes. An array that fits is expanded about twice, in whatever
     * order its rows are read. */
    CAPACITY = 128 << 20,
    /* Each thread expands at least this much ahead, which makes up for waking it. */
    LEAST_AHEAD = 1 << 20,
    /* What is expanded ahead grows by this factor, as long as reads go forward. */
    GROWTH = 8,
};

/* Blocks of one share that follow each other. */
struct run {
    const struct vtkp_item *item;
    const struct vtkp_piece *piece; /* It is NULL if the run holds nothing. */
    struct vtkp_interval values;
    int type;
    /* Reads have come back to earlier values of this share, so the run is not overwritten when they
     * go forward. */
    bool is_revisited;
    bool is_passed; /* The share's last value has been read from it. */
    int64_t last_use, share_values;
    struct vtkp_buffer bytes;
};

struct vtkp_block_cache {
    int64_t clock, count, latest;
    struct run runs[MOST_RUNS];
};

struct small_read {
    vtkp_reader *reader;
    const struct vtkp_selection *selection;
    bool may_load;
};

/* This status only ends the visit of the boxes. It is never reported, as the queue then does the
 * read and meets any real fault itself. */
enum { LEFT_TO_QUEUE = VTKP_ERROR_UNSUPPORTED };

static bool is_of(const struct run *run, const struct small_read *read,
                  const struct vtkp_piece *piece)
{
    return run->piece == piece && run->item == read->selection->item;
}

/* Finds the run that holds a value. The search starts at the run that was found last, since the
 * pieces and arrays of each row use their runs in the same order. */
static struct run *find_run(const struct small_read *read, const struct vtkp_piece *piece,
                            int64_t value)
{
    struct vtkp_block_cache *cache = read->reader->cache;
    for (int64_t tried = 0, at = cache ? cache->latest : 0; cache && tried < cache->count;
         tried++, at = at + 1 < cache->count ? at + 1 : 0) {
        struct run *run = cache->runs + at;
        if (is_of(run, read, piece) && value >= run->values.begin && value < run->values.end) {
            cache->latest = at;
            return run;
        }
    }
    return NULL;
}

/* Returns the share's run that was used last, or NULL. */
static struct run *previous_run(const struct small_read *read, const struct vtkp_piece *piece)
{
    struct vtkp_block_cache *cache = read->reader->cache;
    struct run *previous = NULL;
    for (struct run *run = cache->runs; run < cache->runs + cache->count; run++)
        if (is_of(run, read, piece) && (!previous || run->last_use > previous->last_use))
            previous = run;
    return previous;
}

static void empty_run(struct run *run)
{
    vtkp_buffer_free(&run->bytes);
    run->piece = NULL;
}

/* Chooses a run to fill. One that reads have finished with comes first, since reusing its memory is
 * much cheaper than touching new pages. */
static struct run *choose_run(struct vtkp_block_cache *cache)
{
    struct run *oldest = cache->runs;
    for (struct run *run = cache->runs; run < cache->runs + cache->count; run++) {
        if (!run->piece || (run->is_passed && !run->is_revisited))
            return run;
        oldest = run->last_use < oldest->last_use ? run : oldest;
    }
    return cache->count < MOST_RUNS ? cache->runs + cache->count++ : oldest;
}

/* Frees the oldest of the other runs, until they and `size` more bytes fit. */
static void evict(struct vtkp_block_cache *cache, const struct run *spared, int64_t size,
                  int64_t capacity)
{
    for (;;) {
        struct run *oldest = NULL;
        int64_t held = VTKP_MAX(size, (int64_t)spared->bytes.capacity);
        for (struct run *run = cache->runs; run < cache->runs + cache->count; run++) {
            if (run == spared || !run->bytes.bytes)
                continue;
            held += (int64_t)run->bytes.capacity;
            oldest = !oldest || run->last_use < oldest->last_use ? run : oldest;
        }
        if (!oldest || held <= capacity)
            return;
        empty_run(oldest);
    }
}

/* Gives the number of blocks to expand when reads go on past the end of a run of `before`
 * blocks. */
static int64_t blocks_ahead(const struct vtkp_call *call, const struct vtkp_stored *stored,
                            int64_t before, int64_t capacity)
{
    const int64_t block_size = vtkp_least_load(stored);
    const int64_t per_thread =
        VTKP_MAX(vtkp_blocks_side_by_side(stored->codec), vtkp_divide_up(LEAST_AHEAD, block_size));
    const int64_t most = VTKP_MIN(per_thread * vtkp_team_size(call->threads),
                                  capacity / 8 / block_size); /* Other shares need space too. */
    return VTKP_MAX(VTKP_MIN(GROWTH * before, most), 1);
}

static int fill_run(const struct small_read *read, const struct vtkp_call *call,
                    const struct vtkp_piece *piece, struct vtkp_stored *stored, int64_t value)
{
    struct vtkp_block_cache *cache = read->reader->cache;
    const int64_t limit = vtkp_option(call->options, VTKP_OPT_MAX_MEMORY),
                  capacity = VTKP_MIN(limit, CAPACITY);
    const int64_t unit = vtkp_type_size(stored->type), block = vtkp_least_load(stored) / unit;
    /* What has been parsed or derived is in memory already, and would cost as much again. */
    const bool is_held = vtkp_is_held(stored) && !stored->needs_swap;
    struct run *previous = previous_run(read, piece);
    const int64_t begin = is_held ? 0 : value / block * block;
    const bool goes_on = previous && begin == previous->values.end;
    const int64_t blocks =
        goes_on ? blocks_ahead(call, stored, vtkp_divide_up(begin - previous->values.begin, block),
                               capacity)
                : 1;
    const int64_t end = is_held ? stored->values : VTKP_MIN(begin + blocks * block, stored->values);
    const int64_t size = (end - begin) * unit;
    if (size > limit || (uint64_t)size > SIZE_MAX)
        return LEFT_TO_QUEUE;
    const bool is_revisited =
        previous && (previous->is_revisited || begin < previous->values.begin);
    struct run *run = previous && !is_revisited ? previous : choose_run(cache);
    evict(cache, run, size, capacity);
    *run = (struct run){ read->selection->item, NULL,         { begin, end },
                         stored->type,          is_revisited, .bytes = run->bytes };
    run->bytes.allocator = call->allocator;
    if (is_held) {
        empty_run(run);
        run->bytes = stored->held;
        stored->held = (struct vtkp_buffer){ .allocator = call->allocator };
    } else if (vtkp_buffer_reuse(&run->bytes, (size_t)size)) {
        VTKP_TRY(vtkp_refill_values(call, stored, begin, end - begin, run->bytes.bytes));
    } else {
        return VTKP_OUT_OF_MEMORY(call->error);
    }
    run->piece = piece;
    run->share_values = vtkp_share_tuples(run->item, piece) * run->item->components;
    cache->latest = run - cache->runs;
    return VTKP_OK;
}

/* Returns NULL after a failure. */
static struct run *load_run(const struct small_read *read, struct vtkp_piece *piece, int64_t value)
{
    vtkp_reader *reader = read->reader;
    struct vtkp_error ignored;
    struct vtkp_call call = vtkp_call_of(reader->context);
    call.error = &ignored;
    if (!reader->cache)
        reader->cache = vtkp_allocate_zeros(call.allocator, 1, sizeof *reader->cache);
    if (!reader->cache)
        return NULL;
    struct vtkp_stored stored = { 0 };
    int status =
        vtkp_open_share(&call, &(struct vtkp_share){ read->selection->item, NULL }, piece, &stored);
    if (status == VTKP_OK)
        status = fill_run(read, &call, piece, &stored, value);
    vtkp_close_stored(&call, &stored);
    return status == VTKP_OK ? reader->cache->runs + reader->cache->latest : NULL;
}

static bool place(const struct vtkp_placement *box, const struct vtkp_destination *destination,
                  int64_t first, struct vtkp_values values)
{
    if (values.type == destination->view.array.type && box->shift == 0)
        return vtkp_place(box, destination, first, values);
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    bool fits = vtkp_place(box, destination, first, values);
    vtkp_leave_default_arithmetic(&host);
    return fits;
}

static void mark_used(struct vtkp_block_cache *cache, struct run *run, int64_t end)
{
    run->last_use = ++cache->clock;
    run->is_passed = end == run->share_values;
}

static int serve_box(void *state, struct vtkp_placement *box, struct vtkp_piece *piece)
{
    const struct small_read *read = state;
    const struct vtkp_destination *destination = &read->selection->destination;
    const int64_t width = destination->view.array.components;
    const struct vtkp_interval values = vtkp_narrow(box, destination);
    for (int64_t at = values.begin; at < values.end;) {
        struct run *run = find_run(read, piece, at);
        if (!run && !(read->may_load && (run = load_run(read, piece, at))))
            return LEFT_TO_QUEUE;
        const int64_t end = VTKP_MIN(values.end, run->values.end);
        const uint8_t *bytes =
            run->bytes.bytes + (at - run->values.begin) * vtkp_type_size(run->type);
        if (!place(box, destination, at, (struct vtkp_values){ bytes, run->type, end - at, 0 }))
            return LEFT_TO_QUEUE;
        mark_used(read->reader->cache, run, end);
        at = end < values.end ? vtkp_next_in_box(box, width, end) : end;
    }
    return VTKP_OK;
}

static int64_t first_tuple_of(const vtkp_reader *reader, const struct vtkp_selection *selection)
{
    if (!selection->box)
        return selection->destination.first;
    const int64_t *low = selection->box->low;
    return (low[2] * vtkp_tuples_along(selection->item, reader->whole, 1) + low[1]) *
               vtkp_tuples_along(selection->item, reader->whole, 0) +
           low[0];
}

/* This is a short cut for the usual row, which lies in one run of the only piece. Working out its
 * placement would take longer than copying it. `first` is its first tuple. */
static bool copy_row(const struct small_read *read, int64_t first)
{
    const struct vtkp_item *item = read->selection->item;
    const struct vtkp_grid_box *box = read->selection->box;
    const struct vtkp_view *view = &read->selection->destination.view;
    const int64_t begin = first * item->components, count = vtkp_view_values(view);
    if (item->piece_count != 1 || !view->is_packed ||
        (box && box->high[0] - box->low[0] != view->tuples))
        return false;
    struct run *run = find_run(read, item->pieces, begin);
    /* A piece with more values than the whole reaches outside it. */
    if (!run || run->share_values != item->tuples * item->components ||
        run->type != view->array.type || begin + count > run->values.end)
        return false;
    const int64_t unit = vtkp_type_size(run->type);
    memcpy((void *)view->array.data, run->bytes.bytes + (begin - run->values.begin) * unit,
           (size_t)(count * unit));
    mark_used(read->reader->cache, run, begin + count);
    return true;
}

int vtkp_read_through_cache(vtkp_reader *reader, const struct vtkp_selection *selection,
                            bool *is_done)
{
    struct vtkp_item *item = selection->item;
    const struct vtkp_view *view = &selection->destination.view;
    const int64_t tuple_size =
        (int64_t)item->components * vtkp_type_size(vtkp_unit_type(item->type));
    *is_done = false;
    if (view->tuples == 0 || view->tuples == item->tuples ||
        view->tuples * tuple_size > LARGEST_READ)
        return VTKP_OK;
    const int64_t first = first_tuple_of(reader, selection);
    struct small_read read = { reader, selection,
                               item->was_read_in_part &&
                                   llabs(first - item->latest_tuple) * tuple_size <= NEAR };
    item->was_read_in_part = true;
    item->latest_tuple = first;
    *is_done =
        copy_row(&read, first) || vtkp_visit_boxes(reader, selection, serve_box, &read) == VTKP_OK;
    if (!*is_done || !reader->context->progress.callback)
        return VTKP_OK;
    const struct vtkp_call call = vtkp_call_of(reader->context);
    const int64_t size = vtkp_view_values(view) * vtkp_type_size(view->array.type);
    return vtkp_report_progress(&call, size, size);
}

void vtkp_free_block_cache(vtkp_reader *reader)
{
    for (int64_t i = 0; reader->cache && i < reader->cache->count; i++)
        empty_run(reader->cache->runs + i);
    vtkp_release(&reader->context->allocator, reader->cache);
}
