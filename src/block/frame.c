#include "block/frame.h"

/* Before the blocks' compressed sizes come their number, their size, and the size of the last. */
enum { LEADING_WORDS = 3 };

struct vtkp_carry vtkp_plain_header(const struct vtkp_settings *settings,
                                    const struct vtkp_entry *entry)
{
    struct vtkp_carry header = { .count = (size_t)settings->header_word };
    vtkp_store_le(header.bytes, (uint64_t)vtkp_source_size(&entry->source), settings->header_word);
    return header;
}

int64_t vtkp_header_size(const struct vtkp_settings *settings, const struct vtkp_plan *plan)
{
    return (LEADING_WORDS + plan->blocks) * settings->header_word;
}

int64_t vtkp_plain_length(const struct vtkp_settings *settings, const struct vtkp_entry *entry)
{
    int64_t size = settings->header_word + vtkp_source_size(&entry->source);
    return entry->form == VTKP_AS_BYTES ? size : vtkp_base64_length(size);
}

static int put(struct vtkp_frame *frame, const struct vtkp_entry *entry, const uint8_t *bytes,
               size_t size)
{
    if (entry->kept) {
        vtkp_append(&entry->kept->bytes, bytes, size);
        VTKP_TRY(vtkp_buffer_status(&entry->kept->bytes, frame->sink->error));
    }
    return vtkp_sink_write(frame->sink, bytes, size);
}

static void set_word(struct vtkp_frame *frame, int64_t index, int64_t value)
{
    int width = frame->settings->header_word;
    vtkp_store_le(frame->header.bytes + index * width, (uint64_t)value, width);
}

static int start_header(struct vtkp_frame *frame, const struct vtkp_plan *plan)
{
    int64_t size = vtkp_header_size(frame->settings, plan);
    if (!vtkp_buffer_reuse(&frame->header, (size_t)size) ||
        !vtkp_buffer_reuse(&frame->header_text, (size_t)vtkp_base64_length(size)))
        return VTKP_OUT_OF_MEMORY(frame->sink->error);
    frame->header.size = (size_t)size;
    memset(frame->header.bytes, 0, frame->header.size);
    set_word(frame, 0, plan->blocks);
    set_word(frame, 1, plan->block_size);
    set_word(frame, 2, plan->last_size);
    frame->position = vtkp_sink_position(frame->sink);
    return VTKP_OK;
}

static const struct vtkp_buffer *encoded_header(struct vtkp_frame *frame, enum vtkp_form form)
{
    if (form == VTKP_AS_BYTES)
        return &frame->header;
    frame->header_text.size =
        vtkp_base64(frame->settings->method.cpu, (struct vtkp_carry){ .count = 0 },
                    frame->header.bytes, frame->header.size, true, frame->header_text.bytes);
    return &frame->header_text;
}

static int put_compressed(struct vtkp_frame *frame, const struct vtkp_entry *entry, int64_t block,
                          const struct vtkp_slot *slot)
{
    /* The header of a single block is complete when it is first written. */
    bool needs_correction = entry->plan.blocks > 1 && frame->settings->header_word > 0;
    if (block == 0)
        VTKP_TRY(start_header(frame, &entry->plan));
    set_word(frame, LEADING_WORDS + block, (int64_t)slot->binary_size);
    if (entry->block_sizes)
        entry->block_sizes[block] = (uint32_t)slot->binary_size;
    if (block == 0) {
        if (needs_correction)
            vtkp_sink_hold(frame->sink);
        const struct vtkp_buffer *header = encoded_header(frame, entry->form);
        VTKP_TRY(put(frame, entry, header->bytes, header->size));
    }
    VTKP_TRY(put(frame, entry, slot->bytes, slot->size));
    if (!needs_correction || block + 1 < entry->plan.blocks)
        return VTKP_OK;

    const struct vtkp_buffer *header = encoded_header(frame, entry->form);
    if (entry->kept)
        memcpy(entry->kept->bytes.bytes, header->bytes, header->size);
    VTKP_TRY(vtkp_sink_correct(frame->sink, header->bytes, header->size, frame->position));
    vtkp_sink_let_go(frame->sink);
    return VTKP_OK;
}

static int put_plain(struct vtkp_frame *frame, const struct vtkp_entry *entry, int64_t block,
                     const struct vtkp_slot *slot)
{
    if (block == 0 && entry->form == VTKP_AS_BYTES) {
        struct vtkp_carry header = vtkp_plain_header(frame->settings, entry);
        VTKP_TRY(put(frame, entry, header.bytes, header.count));
    }
    return put(frame, entry, slot->bytes, slot->size);
}

int vtkp_frame_block(struct vtkp_frame *frame, const struct vtkp_entry *entry, int64_t block,
                     const struct vtkp_slot *slot)
{
    VTKP_TRY(vtkp_is_compressed(frame->settings) ? put_compressed(frame, entry, block, slot)
                                                 : put_plain(frame, entry, block, slot));
    if (entry->kept && block + 1 == entry->plan.blocks)
        entry->kept->is_whole = true;
    return VTKP_OK;
}
