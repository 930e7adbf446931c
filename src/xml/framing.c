#include "xml/framing.h"

#include "block/cache.h"
#include "block/queue.h"

static void set_word(struct vtkp_framer *framer, int64_t index, int64_t value)
{
    int width = framer->settings->container.size_width;
    vtkp_store_le(framer->header.bytes + index * width, (uint64_t)value, width);
}

/* The header's buffer has capacity for its base64 behind it. */
static int start_header(struct vtkp_framer *framer, const struct vtkp_array_plan *plan)
{
    int64_t size =
        (VTKP_LEADING_WORDS + plan->blocks.count) * framer->settings->container.size_width;
    if (!vtkp_buffer_reuse(&framer->header, (size_t)(size + vtkp_base64_length(size))))
        return VTKP_OUT_OF_MEMORY(framer->sink->error);
    framer->header.size = (size_t)size;
    memset(framer->header.bytes, 0, framer->header.size);
    set_word(framer, 0, plan->blocks.count);
    set_word(framer, 1, plan->blocks.size);
    set_word(framer, 2, plan->blocks.last_size);
    for (int64_t i = 0; plan->is_cached && i < plan->blocks.count; i++)
        set_word(framer, VTKP_LEADING_WORDS + i,
                 (int64_t)((const size_t *)(void *)plan->cache->blocks.bytes)[i]);
    return VTKP_OK;
}

static const uint8_t *encode_header(struct vtkp_framer *framer, const struct vtkp_array_plan *plan)
{
    uint8_t *header = framer->header.bytes, *text = header + framer->header.size;
    if (plan->form == VTKP_AS_BYTES)
        return header;
    vtkp_base64(plan->method.cpu, (struct vtkp_carry){ .count = 0 }, header, framer->header.size,
                true, text);
    return text;
}

/* The header is written with the first block, when the sizes of any others may still be unknown. */
static bool needs_correction(const struct vtkp_framer *framer, const struct vtkp_array_plan *plan)
{
    return vtkp_is_compressed(framer->settings) && plan->blocks.count > 1 && !plan->is_cached;
}

static int write_text_up_to(struct vtkp_framer *framer, int64_t end)
{
    int64_t start = framer->text_written;
    framer->text_written = end;
    return vtkp_sink_write(framer->sink, framer->xml->text.bytes + start, (size_t)(end - start));
}

static int begin_array(void *state, struct vtkp_entry *entry)
{
    struct vtkp_framer *framer = state;
    if (framer->xml)
        VTKP_TRY(
            write_text_up_to(framer, vtkp_mark_at(framer->xml, entry - framer->first)->position));
    entry->result.offset = vtkp_sink_position(framer->sink) - framer->start;
    if (needs_correction(framer, &entry->plan))
        vtkp_sink_hold(framer->sink);
    if (vtkp_is_compressed(framer->settings))
        return start_header(framer, &entry->plan);
    const struct vtkp_carry header = vtkp_plain_header(framer->settings, entry);
    return vtkp_sink_write(framer->sink, header.bytes,
                           (size_t)vtkp_overhead(framer->settings, entry));
}

static int write_block(void *state, struct vtkp_entry *entry, const struct vtkp_block *block)
{
    struct vtkp_framer *framer = state;
    if (vtkp_is_compressed(framer->settings)) {
        if (!entry->plan.is_cached)
            set_word(framer, VTKP_LEADING_WORDS + block->index, (int64_t)block->binary_size);
        if (block->index == 0)
            VTKP_TRY(vtkp_sink_write(framer->sink, encode_header(framer, &entry->plan),
                                     (size_t)vtkp_overhead(framer->settings, entry)));
    }
    return vtkp_sink_write(framer->sink, block->bytes, block->size);
}

static int end_array(void *state, struct vtkp_entry *entry)
{
    struct vtkp_framer *framer = state;
    int64_t position = framer->start + entry->result.offset;
    entry->result.stored_bytes = vtkp_sink_position(framer->sink) - position;
    if (!needs_correction(framer, &entry->plan))
        return VTKP_OK;
    VTKP_TRY(vtkp_sink_correct(framer->sink, encode_header(framer, &entry->plan),
                               (size_t)vtkp_overhead(framer->settings, entry), position));
    vtkp_sink_let_go(framer->sink);
    return VTKP_OK;
}

struct vtkp_consumer vtkp_framing(struct vtkp_framer *framer)
{
    return (struct vtkp_consumer){ begin_array, write_block, end_array, framer, 0 };
}

void vtkp_start_framing(struct vtkp_framer *framer, const struct vtkp_contents *contents,
                        const struct vtkp_xml *xml, struct vtkp_sink *sink)
{
    *framer = (struct vtkp_framer){
        &contents->settings, sink, vtkp_sink_position(sink), framer->header, xml,
        contents->entries,   0
    };
}

int vtkp_finish_framing(struct vtkp_framer *framer)
{
    return framer->xml ? write_text_up_to(framer, (int64_t)framer->xml->text.size) : VTKP_OK;
}

int vtkp_write_framed(const struct vtkp_call *call, const struct vtkp_contents *contents,
                      const struct vtkp_xml *xml, struct vtkp_sink *sink)
{
    struct vtkp_framer framer = { .header.allocator = call->allocator };
    vtkp_start_framing(&framer, contents, xml, sink);
    const struct vtkp_consumer consumer = vtkp_framing(&framer);
    int status = vtkp_run_queue(call, contents, &consumer);
    vtkp_buffer_free(&framer.header);
    return status == VTKP_OK ? vtkp_finish_framing(&framer) : status;
}
