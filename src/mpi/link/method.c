#include "mpi/link/method.h"

#include "block/estimate.h"
#include "block/prepare.h"
#include "codec/speed.h"

enum {
    /* Nothing travels while the first block is compressed, or while the last is expanded. With this
     * many blocks, that adds an eighth of the work of one end. */
    AIMED_BLOCKS = 8,
    /* Smaller blocks lose size and time to their tables, and larger ones leave the cache. */
    LEAST_BLOCK = 128 << 10,
    MOST_BLOCK = 512 << 10,
    /* Such small boxes take this percentage of the time per byte of a file's larger ones. */
    SMALL_BOX_TIME = 150,
    /* Expanding a box takes about this percentage of the time of compressing it. */
    BOX_EXPANDING_TIME = 80,
    /* Inflating a single block takes so many picoseconds per byte of output, and of input. */
    INFLATED_COST = 400,
    DEFLATED_COST = 3000,
    /* A relative bound has to find the range first, in so many picoseconds per byte. */
    RANGE_COST = 100,
    /* Compressing costs the two ends this many picoseconds whatever the size. */
    FIXED_COST = 15 * 1000 * 1000,
    /* A message that travels uncompressed in fewer picoseconds than this is not sampled, since that
     * would add over a tenth to its time. */
    LEAST_SAMPLED_TIME = 500 * 1000 * 1000,
    /* Below this size, a sample of boxes would be a large part of the array. */
    LEAST_SAMPLED_GRID = 16 << 20,
    /* Without a sample, an array is taken to shrink as fields do at a relative bound of 1e-4, or
     * else as exact floats do. */
    USUAL_BOUNDED_SIZE = VTKP_WHOLE_SIZE / 10,
    USUAL_EXACT_SIZE = VTKP_WHOLE_SIZE * 3 / 4,
    /* If compressing would slow even incompressible data by less than one part in so many, a sample
     * would cost more than it can save. */
    TOLERATED_LOSS = 6,
};

static int speed_key(bool is_local)
{
    return is_local ? VTKP_OPT_LOCAL_LINK_SPEED : VTKP_OPT_LINK_SPEED;
}

bool vtkp_always_goes_plain(const struct vtkp_options *options, bool is_local)
{
    return vtkp_leaves_codec_open(options)
               ? vtkp_real_option(options, speed_key(is_local)) == 0
               : vtkp_option(options, VTKP_OPT_CODEC) == VTKP_CODEC_NONE ||
                     vtkp_option(options, VTKP_OPT_LEVEL) == 0;
}

/* Returns the picoseconds per byte from the start of the first block to the end of the last. The
 * array shrinks to `size`, and `cost` is that of compressing on one core. Compressing, travelling
 * and expanding overlap, except for one block. */
static int64_t overlapped_cost(const struct vtkp_message *message, int64_t wire_cost, int64_t size,
                               int64_t cost)
{
    const struct vtkp_shape *shape = &message->chunked.shape;
    const struct vtkp_source *source = &message->entry.input.source;
    const int64_t blocks = VTKP_MAX(shape->chunks, 1);
    const int64_t threads = VTKP_MAX(VTKP_MIN(message->contents.settings.model_threads, blocks), 1);
    const int64_t compressing = cost * (shape->has_boxes ? SMALL_BOX_TIME : 100) / 100 / threads;
    const int64_t travelling = wire_cost * size / VTKP_WHOLE_SIZE;
    const int64_t expanding =
        shape->has_boxes ? compressing * BOX_EXPANDING_TIME / 100
                         : (INFLATED_COST + DEFLATED_COST * size / VTKP_WHOLE_SIZE) / threads;
    const int64_t slowest = VTKP_MAX(VTKP_MAX(compressing, travelling), expanding);
    return slowest + (compressing + travelling + expanding - slowest) / blocks +
           (source->rounding.mode == VTKP_OPT_REL_ERROR ? RANGE_COST : 0) +
           FIXED_COST / vtkp_source_size(source);
}

static int64_t expected_cost(const struct vtkp_message *message, int64_t wire_cost, int64_t size)
{
    return overlapped_cost(message, wire_cost, size,
                           vtkp_compression_cost(&message->contents.settings.method, size));
}

/* Decides whether compressing is faster than sending the array as it is. If so, the message has
 * been prepared. If not, it may have been too, for the sake of a sample. */
static int decide_compression(const struct vtkp_call *call, struct vtkp_message *message,
                              int64_t wire_cost, bool *pays)
{
    const int64_t raw_size = vtkp_source_size(&message->entry.input.source);
    const bool is_sampled = message->chunked.shape.has_boxes
                                ? raw_size >= LEAST_SAMPLED_GRID
                                : raw_size >= LEAST_SAMPLED_TIME / wire_cost;
    const int64_t usual = message->chunked.shape.has_boxes ? USUAL_BOUNDED_SIZE : USUAL_EXACT_SIZE;
    *pays = expected_cost(message, wire_cost, is_sampled ? 0 : usual) < wire_cost;
    if (!*pays)
        return VTKP_OK;
    VTKP_TRY(vtkp_prepare(call, &message->contents, NULL));
    if (!is_sampled ||
        expected_cost(message, wire_cost, VTKP_WHOLE_SIZE) < wire_cost + wire_cost / TOLERATED_LOSS)
        return VTKP_OK;
    int64_t size = VTKP_UNKNOWN_SIZE, cost;
    VTKP_TRY(vtkp_sample_sizes(call, &message->contents, VTKP_ROUGHLY, &size, &cost));
    size = VTKP_MIN(size / vtkp_divide_up(raw_size, VTKP_WHOLE_SIZE), (int64_t)VTKP_WHOLE_SIZE);
    cost = vtkp_sampled_cost(&message->contents.settings.method, size, cost);
    *pays = overlapped_cost(message, wire_cost, size, cost) < wire_cost;
    return VTKP_OK;
}

/* Nothing is shuffled, since in blocks this small that takes three times as long. */
static int resolve_settings(const struct vtkp_call *call, struct vtkp_settings *settings)
{
    VTKP_TRY(vtkp_resolve_settings(call, settings));
    if (settings->method.codec == &vtkp_codec_zfp)
        return VTKP_FAIL(call->error, VTKP_ERROR_UNSUPPORTED,
                         "codec 'zfp' is only for HDF5; set codec=delta");
    settings->sink_cost = 0;
    return VTKP_OK;
}

static void cut_chunks(const struct vtkp_call *call, const vtkp_array *array,
                       struct vtkp_message *message)
{
    struct vtkp_settings *settings = &message->contents.settings;
    struct vtkp_source *source = &message->entry.input.source;
    if (!vtkp_is_integer_type(source->type))
        source->rounding = vtkp_rounding_from(call->options, NULL, settings->method.cpu);
    const int mode = source->rounding.mode;
    if (vtkp_leaves_codec_open(call->options) &&
        (mode == VTKP_OPT_ABS_ERROR || mode == VTKP_OPT_REL_ERROR))
        settings->method.codec = &vtkp_codec_delta;
    settings->block_size =
        VTKP_MIN(VTKP_MAX(vtkp_source_size(source) / AIMED_BLOCKS, (int64_t)LEAST_BLOCK),
                 (int64_t)MOST_BLOCK);
    const bool has_components = source->components > 1;
    message->chunked.shape = (struct vtkp_shape){ source->type,
                                                  3 + has_components,
                                                  { array->extent[2], array->extent[1],
                                                    array->extent[0], source->components },
                                                  .has_components = has_components };
    vtkp_cut_chunks(settings, &message->entry.input, &message->chunked);
}

static void describe_chunks(const struct vtkp_options *options, const struct vtkp_message *message,
                            struct vtkp_envelope *envelope)
{
    const struct vtkp_array_plan *plan = &message->entry.plan;
    const int64_t chosen = vtkp_option(options, VTKP_OPT_CODEC);
    envelope->shape = message->chunked.shape;
    envelope->block_bound =
        (int64_t)vtkp_block_bound(plan->method.codec, (size_t)plan->blocks.size);
    envelope->codec = envelope->shape.has_boxes                               ? VTKP_CODEC_DELTA
                      : chosen == VTKP_CODEC_LZ4 || chosen == VTKP_CODEC_LZMA ? chosen
                                                                              : VTKP_CODEC_FAST;
}

int vtkp_prepare_message(const struct vtkp_call *call, const vtkp_array *array,
                         const struct vtkp_view *view, bool is_local, struct vtkp_message *message,
                         struct vtkp_envelope *envelope)
{
    const struct vtkp_array_input exact = {
        vtkp_view_source(view, view->array.type, vtkp_width(array)), .noun = "array"
    };
    struct vtkp_settings *settings = &message->contents.settings;
    *message =
        (struct vtkp_message){ { .entries = &message->entry, .count = 1 }, .entry.input = exact };
    VTKP_TRY(resolve_settings(call, settings));

    bool is_compressed = !vtkp_always_goes_plain(call->options, is_local);
    if (is_compressed) {
        cut_chunks(call, array, message);
        VTKP_TRY(vtkp_leaves_codec_open(call->options)
                     ? decide_compression(call, message,
                                          vtkp_cost_of_speed(call->options, speed_key(is_local)),
                                          &is_compressed)
                     : vtkp_prepare(call, &message->contents, NULL));
    }
    if (is_compressed) {
        describe_chunks(call->options, message, envelope);
    } else {
        message->entry.input = exact;
        settings->method.codec = &vtkp_codec_none;
        settings->block_size = MOST_BLOCK;
        VTKP_TRY(vtkp_prepare(call, &message->contents, NULL));
        envelope->block_bound = vtkp_block_size(&message->entry.plan.blocks, 0);
    }
    envelope->blocks = message->entry.plan.blocks.count;
    return VTKP_OK;
}
