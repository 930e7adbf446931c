#include "block/encode.h"

#include "base/process.h"
#include "block/box.h"
#include "codec/ascii.h"
#include "codec/shuffle.h"

/* At any block size, this covers the state of zlib together with the scratch of `fast`, which
 * judges whether a block is worth giving to zlib. */
enum { CODEC_STATE = 1280 << 10 };

static size_t base64_bound(size_t size)
{
    return (size_t)vtkp_base64_length((int64_t)(size + sizeof(struct vtkp_carry)));
}

int64_t vtkp_worker_need(const struct vtkp_settings *settings, const struct vtkp_array_plan *plan)
{
    if (!vtkp_is_compressed(settings))
        return 0;
    int copies = 1 + settings->container.shuffles + settings->method.codec->state_per_byte;
    int64_t search = plan->method.effort == VTKP_EFFORT_MOST ? (int64_t)vtkp_search_size() : 0;
    return CODEC_STATE + search + copies * vtkp_block_size(&plan->blocks, 0);
}

int64_t vtkp_slot_need(const struct vtkp_array_plan *plan)
{
    int type = plan->source.type;
    size_t binary = vtkp_block_bound(plan->method.codec, (size_t)vtkp_block_size(&plan->blocks, 0));
    size_t text = plan->form == VTKP_AS_BASE64 ? base64_bound(binary) : 0;
    if (plan->form == VTKP_AS_DIGITS)
        text = vtkp_ascii_bound(type, binary / (size_t)vtkp_type_size(type));
    return (int64_t)(binary + text);
}

static int fetch(const struct vtkp_array_plan *plan, int64_t block, struct vtkp_buffer *buffer,
                 struct vtkp_slot *slot)
{
    const struct vtkp_source *source = &plan->source;
    int value_size = vtkp_type_size(source->type);
    slot->size = (size_t)vtkp_block_size(&plan->blocks, block);
    uint8_t *scratch = vtkp_buffer_reuse(buffer, slot->size);
    slot->bytes = scratch;
    if (!scratch)
        return VTKP_ERROR_MEMORY;
    if (slot->size > 0)
        slot->bytes = source->fetch(source, block * plan->blocks.size / value_size,
                                    (int64_t)slot->size / value_size, scratch);
    if (!slot->bytes)
        return VTKP_ERROR_DATA;
    if (VTKP_BIG_ENDIAN && plan->form != VTKP_AS_DIGITS) {
        vtkp_swap_bytes(scratch, slot->bytes, slot->size, (size_t)value_size);
        slot->bytes = scratch;
    }
    return VTKP_OK;
}

static int compress(const struct vtkp_array_plan *plan, bool shuffles, struct vtkp_worker *worker,
                    struct vtkp_slot *slot)
{
    const struct vtkp_method *method = &plan->method;
    int size = vtkp_type_size(plan->source.type);
    struct vtkp_value_shape shape = { size, plan->source.components, 1,
                                      vtkp_is_integer_type(plan->source.type) };
    if (shuffles && size > 1) {
        uint8_t *planes = vtkp_buffer_reuse(&worker->shuffled, slot->size);
        if (!planes)
            return VTKP_ERROR_MEMORY;
        vtkp_shuffle(method->cpu, size, slot->bytes, slot->size / (size_t)size, planes);
        slot->bytes = planes;
        shape = (struct vtkp_value_shape){ 1, shape.components, size, shape.is_integer };
    }
    uint8_t *out = vtkp_buffer_reuse(&slot->binary, vtkp_block_bound(method->codec, slot->size));
    worker->compressor.time = 0;
    if (!out || !vtkp_compress(&worker->compressor, method, shape, slot->bytes, slot->size, out,
                               &slot->size))
        return VTKP_ERROR_MEMORY;
    slot->bytes = out;
    slot->modelled_time = worker->compressor.time;
    return VTKP_OK;
}

/* The plan has found that digits can express all values, but a callback may now give others. */
static int check_digits(const struct vtkp_source *source, const uint8_t *values, int64_t count)
{
    const struct vtkp_view *given = vtkp_view_behind(source);
    if (!given || !vtkp_is_computed(&given->array))
        return VTKP_OK;
    const struct vtkp_view view = vtkp_packed_view(source->type, values, count, 1);
    const struct vtkp_source block = vtkp_view_source(&view, source->type, 1);
    return vtkp_survives_ascii(&block)
               ? VTKP_OK
               : VTKP_FAIL(source->error, VTKP_ERROR_DATA,
                           "the fill callback has changed its answer, to a value that VTK cannot "
                           "read as ascii");
}

static int format_digits(const struct vtkp_array_plan *plan, int64_t block, struct vtkp_slot *slot)
{
    int value_size = vtkp_type_size(plan->source.type);
    size_t count = slot->size / (size_t)value_size;
    VTKP_TRY(check_digits(&plan->source, slot->bytes, (int64_t)count));
    uint8_t *text = vtkp_buffer_reuse(&slot->text, vtkp_ascii_bound(plan->source.type, count));
    if (!text)
        return VTKP_ERROR_MEMORY;
    slot->size = vtkp_ascii(&plan->source, block * plan->blocks.size / value_size, count,
                            slot->bytes, (char *)text);
    slot->bytes = text;
    return VTKP_OK;
}

static int encode_run(const struct vtkp_settings *settings, const struct vtkp_array_plan *plan,
                      int64_t block, struct vtkp_worker *worker, struct vtkp_slot *slot)
{
    bool is_compressed = vtkp_is_compressed(settings);
    VTKP_TRY(fetch(plan, block, is_compressed ? &worker->gathered : &slot->binary, slot));
    /* A band is used again before the block has had its turn. */
    if (!is_compressed && plan->source.gathered && slot->bytes != slot->binary.bytes)
        slot->bytes = memcpy(slot->binary.bytes, slot->bytes, slot->size);
    if (is_compressed)
        VTKP_TRY(compress(plan, settings->container.shuffles, worker, slot));
    return plan->form == VTKP_AS_DIGITS ? format_digits(plan, block, slot) : VTKP_OK;
}

static int encode_box(const struct vtkp_array_plan *plan, int64_t block, struct vtkp_worker *worker,
                      struct vtkp_slot *slot)
{
    struct vtkp_box box = { .scratch = &worker->shuffled, .out = &slot->binary };
    VTKP_TRY(vtkp_gather_box(plan, block, &worker->gathered, &box));
    int status = vtkp_compress_box(&worker->compressor, &plan->method, &box);
    slot->bytes = slot->binary.bytes;
    slot->size = slot->binary.size;
    slot->refusal = box.refusal;
    return status;
}

void vtkp_encode_block(const struct vtkp_settings *settings, const struct vtkp_array_plan *plan,
                       int64_t block, struct vtkp_worker *worker, struct vtkp_slot *slot,
                       struct vtkp_error *error)
{
    int64_t start = vtkp_nanoseconds();
    struct vtkp_array_plan own = *plan;
    own.source.error = error;
    slot->status = plan->shape ? encode_box(&own, block, worker, slot)
                               : encode_run(settings, &own, block, worker, slot);
    slot->binary_size = slot->size;
    slot->nanoseconds = vtkp_nanoseconds() - start;
}

void vtkp_block_to_base64(const struct vtkp_array_plan *plan, int64_t block, struct vtkp_slot *slot)
{
    uint8_t *text = vtkp_buffer_reuse(&slot->text, base64_bound(slot->size));
    if (!text) {
        slot->status = VTKP_ERROR_MEMORY;
        return;
    }
    slot->size = vtkp_base64(plan->method.cpu, slot->carry, slot->bytes, slot->size,
                             block + 1 == plan->blocks.count, text);
    slot->bytes = text;
}
