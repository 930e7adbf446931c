#include "read/expand.h"

#include <errno.h>

#include "base/number.h"
#include "io/direct.h"
#include "parallel/pool.h"

enum {
    /* A task takes whole blocks up to about this size, so that tiny blocks cost one read between
     * them, and what is converted is still in L2. */
    TASK_BYTES = 256 << 10,
    /* More threads than this get no more from a disk, and each takes a buffer. */
    MOST_DIRECT_WORKERS = 8,
    /* Smaller ranges are read through the cache, where the next reader finds them. */
    LEAST_DIRECT = 32 << 20,
    /* Below this, the system's own read-ahead does as well. */
    LEAST_ADVISED = 4 << 20,
    READ_AHEAD = 32 << 20,
    /* A slot is only a status, so many cost nothing and let the others pass a slow task. */
    SLOTS_PER_WORKER = 16,
    /* Beside the results of vtkp_fetch_stored(). */
    DAMAGED_BLOCK = -3,
    MISFIT = -4,
};

struct outcome {
    int result;
    int64_t block;
};

struct expansion {
    const struct vtkp_stored *stored;
    const struct vtkp_receiver *receiver;
    int64_t begin, end; /* in expanded bytes */
    int64_t task_size, first_task;
    int unit, slots;
    int64_t advised; /* up to here in the input; -1 for no advice */
    struct vtkp_direct direct;
    struct outcome *outcomes;
};

struct range {
    int64_t begin, end;
};

static struct range range_of_task(const struct expansion *expansion, int64_t task)
{
    int64_t begin = (expansion->first_task + task) * expansion->task_size;
    return (struct range){ VTKP_MAX(begin, expansion->begin),
                           VTKP_MIN(begin + expansion->task_size, expansion->end) };
}

/* The bytes of the data that hold an expanded range. */
static struct range stored_range(const struct vtkp_stored *stored, struct range range)
{
    if (!stored->codec)
        return range;
    return (struct range){ stored->block_starts[range.begin / stored->block_size],
                           stored->block_starts[vtkp_divide_up(range.end, stored->block_size)] };
}

/* `out` gets the start of the range's first block. */
static struct outcome expand_blocks(const struct vtkp_stored *stored, struct range range,
                                    const uint8_t *data, uint8_t *out)
{
    for (int64_t block = range.begin / stored->block_size; block * stored->block_size < range.end;
         block++) {
        size_t length = (size_t)(stored->block_starts[block + 1] - stored->block_starts[block]);
        size_t size =
            (size_t)VTKP_MIN(stored->block_size, stored->size - block * stored->block_size);
        int status = stored->codec->expand(&stored->context->allocator, data, length, out, size);
        if (status != VTKP_OK)
            return (struct outcome){ status == VTKP_ERROR_MEMORY ? ENOMEM : DAMAGED_BLOCK, block };
        data += length;
        out += size;
    }
    return (struct outcome){ 0, 0 };
}

/* Points `values` at the range: at `home` if it could be put there, or else into a buffer. */
static struct outcome load_range(const struct expansion *expansion, struct range range,
                                 uint8_t *home, int worker, const uint8_t **values)
{
    const struct vtkp_stored *stored = expansion->stored;
    struct vtkp_workspace *workspace = &stored->context->workspace;
    struct range source = stored_range(stored, range);
    size_t length = (size_t)(source.end - source.begin);
    struct outcome outcome = { 0, stored->codec ? range.begin / stored->block_size : -1 };
    if (expansion->direct.mapping) {
        outcome.result = vtkp_fetch_direct(
            &expansion->direct, worker, vtkp_stored_position(stored, source.begin), length, values);
        return outcome;
    }
    if (home && !stored->codec && !stored->is_base64) {
        *values = home;
        outcome.result = vtkp_read_input(&stored->input, vtkp_stored_position(stored, source.begin),
                                         length, home);
        return outcome;
    }
    outcome.result =
        vtkp_fetch_stored(stored, source.begin, length, &workspace->slots[worker].binary, values);
    if (outcome.result != 0 || !stored->codec)
        return outcome;

    int64_t lead = range.begin % stored->block_size;
    int64_t blocks_end =
        VTKP_MIN(vtkp_divide_up(range.end, stored->block_size) * stored->block_size, stored->size);
    uint8_t *out = home;
    if (!home || lead > 0 || blocks_end > range.end)
        out = vtkp_buffer_reuse(&workspace->workers[worker].gathered,
                                (size_t)(blocks_end - range.begin + lead));
    if (!out)
        return (struct outcome){ ENOMEM, -1 };
    outcome = expand_blocks(stored, range, *values, out);
    *values = out + lead;
    return outcome;
}

static bool hand_over(const struct expansion *expansion, struct range range, const uint8_t *bytes)
{
    struct vtkp_values values = { bytes, vtkp_unit_type(expansion->stored->type),
                                  (range.end - range.begin) / expansion->unit, 0 };
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    bool fits = expansion->receiver->take(expansion->receiver->state, range.begin / expansion->unit,
                                          values);
    vtkp_leave_default_arithmetic(&host);
    return fits;
}

static struct outcome run_task(const struct expansion *expansion, struct range range, int worker)
{
    const struct vtkp_stored *stored = expansion->stored;
    uint8_t *memory = expansion->receiver->memory;
    uint8_t *home = memory ? memory + (range.begin - expansion->begin) : NULL;
    size_t size = (size_t)(range.end - range.begin);
    const uint8_t *values = NULL;
    struct outcome outcome = load_range(expansion, range, home, worker, &values);
    if (outcome.result != 0)
        return outcome;
    if (stored->needs_swap && expansion->unit > 1) {
        uint8_t *swapped =
            home ? home
            : stored->codec
                ? (uint8_t *)values
                : vtkp_buffer_reuse(&stored->context->workspace.workers[worker].gathered, size);
        if (!swapped)
            return (struct outcome){ ENOMEM, -1 };
        vtkp_swap_bytes(swapped, values, size, (size_t)expansion->unit);
        values = swapped;
    }
    if (home && values != home)
        memcpy(home, values, size);
    return home || hand_over(expansion, range, values) ? outcome : (struct outcome){ MISFIT, -1 };
}

static void start_task(void *state, int64_t task, int worker)
{
    const struct expansion *expansion = state;
    expansion->outcomes[task % expansion->slots] =
        run_task(expansion, range_of_task(expansion, task), worker);
}

static void advise(struct expansion *expansion, int64_t from)
{
    const struct vtkp_stored *stored = expansion->stored;
    if (expansion->advised < 0 || from >= expansion->end)
        return;
    struct range rest = stored_range(stored, (struct range){ from, expansion->end });
    int64_t begin = VTKP_MAX(expansion->advised, vtkp_stored_position(stored, rest.begin));
    expansion->advised = vtkp_stored_position(stored, VTKP_MIN(rest.begin + READ_AHEAD, rest.end));
    vtkp_read_ahead(&stored->input, begin, expansion->advised - begin);
}

static int report(const struct vtkp_stored *stored, struct outcome outcome)
{
    struct vtkp_error *error = &stored->context->error;
    if (outcome.result == DAMAGED_BLOCK)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "block %" PRId64 " of %" PRId64 " is damaged",
                         outcome.block, stored->blocks);
    if (outcome.result == MISFIT)
        return VTKP_FAIL(error, VTKP_ERROR_DATA,
                         "a value does not fit the integer type that it is read as");
    int status = vtkp_fetch_status(outcome.result, error);
    return outcome.block < 0 || status == VTKP_ERROR_MEMORY
               ? status
               : vtkp_blame(error, status, "from block %" PRId64 " on", outcome.block);
}

static int consume(void *state, int64_t task)
{
    struct expansion *expansion = state;
    struct range range = range_of_task(expansion, task);
    struct vtkp_progress *progress = expansion->receiver->progress;
    VTKP_TRY(report(expansion->stored, expansion->outcomes[task % expansion->slots]));
    advise(expansion, range.end);
    if (!progress)
        return VTKP_OK;
    /* Pieces that overlap can add up to more than the whole. */
    progress->done = VTKP_MIN(progress->done + (range.end - range.begin) / expansion->unit *
                                                   progress->value_size,
                              progress->total);
    const struct vtkp_call call = vtkp_call_of(expansion->stored->context);
    return vtkp_report_progress(&call, progress->done, progress->total);
}

/* Compressed data is read ahead while it is expanded; plain data is fastest straight from the disk.
 */
static void choose_way_to_read(struct expansion *expansion, int threads)
{
    const struct vtkp_stored *stored = expansion->stored;
    struct range source = stored_range(stored, (struct range){ expansion->begin, expansion->end });
    int64_t position = vtkp_stored_position(stored, source.begin);
    int64_t length = vtkp_stored_position(stored, source.end) - position;
    bool is_direct = length >= LEAST_DIRECT && !stored->codec && !stored->is_base64 &&
                     vtkp_start_direct(&expansion->direct, &stored->input, position, length,
                                       VTKP_MIN(threads, MOST_DIRECT_WORKERS));
    expansion->advised = length >= LEAST_ADVISED && !is_direct ? 0 : -1;
    expansion->task_size = is_direct ? VTKP_DIRECT_READ : TASK_BYTES;
    if (stored->codec) {
        /* A block may split a value, but a task may not. */
        int64_t least =
            stored->block_size * (stored->block_size % expansion->unit ? expansion->unit : 1);
        expansion->task_size = VTKP_MAX(TASK_BYTES / least, 1) * least;
    }
    expansion->first_task = expansion->begin / expansion->task_size;
}

static int run_tasks(vtkp_context *context, struct expansion *expansion, int threads)
{
    struct vtkp_job job = { .tasks = vtkp_divide_up(expansion->end, expansion->task_size) -
                                     expansion->first_task,
                            .threads = threads,
                            .state = expansion,
                            .start = start_task,
                            .consume = consume };
    int64_t affordable =
        vtkp_option(&context->options, VTKP_OPT_MAX_MEMORY) / (2 * expansion->task_size);
    if (expansion->direct.mapping)
        affordable = VTKP_MIN(affordable, MOST_DIRECT_WORKERS);
    job.workers = (int)VTKP_MAX(VTKP_MIN(VTKP_MIN(job.tasks, job.threads), affordable), 1);
    job.slots = expansion->slots = job.workers * SLOTS_PER_WORKER;
    VTKP_TRY(vtkp_workspace_prepare(&context->workspace, job.workers, job.workers,
                                    &context->allocator, &context->error));
    expansion->outcomes =
        vtkp_allocate_zeros(&context->allocator, job.slots, sizeof(struct outcome));
    if (!expansion->outcomes)
        return VTKP_OUT_OF_MEMORY(&context->error);
    advise(expansion, expansion->begin);
    int status = vtkp_run_job(&job, &context->allocator, &context->error);
    vtkp_release(&context->allocator, expansion->outcomes);
    vtkp_workspace_trim(&context->workspace);
    return status;
}

int vtkp_expand(struct vtkp_stored *stored, int64_t first, int64_t count,
                const struct vtkp_receiver *receiver)
{
    if (count <= 0)
        return VTKP_OK;
    if (stored->codec)
        VTKP_TRY(vtkp_check_built_in(stored->codec, &stored->context->error));
    int unit = vtkp_type_size(vtkp_unit_type(stored->type));
    struct expansion expansion = { stored, receiver, first * unit, (first + count) * unit,
                                   .unit = unit };
    int threads = vtkp_team_size((int)vtkp_option(&stored->context->options, VTKP_OPT_THREADS));
    choose_way_to_read(&expansion, threads);
    int status = run_tasks(stored->context, &expansion, threads);
    vtkp_end_direct(&expansion.direct);
    return status;
}

int vtkp_expand_all(struct vtkp_stored *stored, struct vtkp_buffer *values)
{
    int64_t unit = vtkp_type_size(vtkp_unit_type(stored->type)), count = stored->size / unit;
    uint8_t *memory =
        (uint64_t)stored->size > SIZE_MAX ? NULL : vtkp_buffer_reuse(values, (size_t)stored->size);
    if (!memory)
        return VTKP_OUT_OF_MEMORY(&stored->context->error);
    values->size = (size_t)(count * unit);
    return vtkp_expand(stored, 0, count, &(struct vtkp_receiver){ .memory = memory });
}

struct integers {
    struct vtkp_view view;
    int64_t first;
};

static bool take_integers(const void *state, int64_t first, struct vtkp_values values)
{
    const struct integers *integers = state;
    return vtkp_scatter(&integers->view, first - integers->first, values);
}

int vtkp_need_values(const struct vtkp_stored *stored, int64_t count)
{
    if (stored->values < count)
        return VTKP_FAIL(&stored->context->error, VTKP_ERROR_DATA,
                         "it has %" PRId64 " values, but the XML calls for %" PRId64,
                         stored->values, count);
    return VTKP_OK;
}

int vtkp_expand_integers(struct vtkp_stored *stored, int64_t first, int64_t count,
                         int64_t *integers)
{
    if (!vtkp_is_type(stored->type))
        return VTKP_FAIL(&stored->context->error, VTKP_ERROR_DATA,
                         "it must hold numbers, not be of type %s", vtkp_type_name(stored->type));
    VTKP_TRY(vtkp_need_values(stored, first + count));
    const struct integers state = {
        { vtkp_packed(VTKP_INT64, integers, count, 1), count, true, NULL }, first
    };
    return vtkp_expand(stored, first, count,
                       &(struct vtkp_receiver){ .take = take_integers, .state = &state });
}
