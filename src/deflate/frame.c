#include "deflate/frame.h"

#include "deflate/deflate.h"

enum {
    ZLIB_FRAMING = 6,
    /* Deflate with a 32 KiB window, marked as a fast level. */
    ZLIB_HEADER = 0x0178,
};

size_t vtkp_deflate_longest(size_t size)
{
    size_t stored_blocks = size == 0 ? 1 : (size - 1) / VTKP_MAX_STORED + 1;
    return size + stored_blocks * VTKP_STORED_FRAMING + ZLIB_FRAMING;
}

struct vtkp_frame vtkp_open_frame(const struct vtkp_kernels *kernels, const uint8_t *data,
                                  uint8_t *out)
{
    struct vtkp_frame frame = { kernels, data, .adler = 1 };
    frame.writer.next = out;
    vtkp_put_bits(&frame.writer, ZLIB_HEADER, 16);
    return frame;
}

void vtkp_check_up_to(struct vtkp_frame *frame, uint32_t end)
{
    if (frame->checked >= end)
        return;
    frame->adler =
        frame->kernels->adler32(frame->adler, frame->data + frame->checked, end - frame->checked);
    frame->checked = end;
}

void vtkp_store_up_to(struct vtkp_frame *frame, uint32_t end, bool is_last)
{
    struct vtkp_bit_writer *writer = &frame->writer;
    do {
        const uint32_t length = VTKP_MIN(end - frame->written, (uint32_t)VTKP_MAX_STORED);
        const uint32_t stop = frame->written + length;
        vtkp_put_bits(writer, is_last && stop == end, 3);
        vtkp_finish_byte(writer);
        vtkp_put_bits(writer, length | ~length << 16, 32);
        const uint32_t checked = VTKP_MIN(frame->checked, stop), known = checked - frame->written;
        frame->kernels->copy(writer->next, frame->data + frame->written, known);
        frame->adler = frame->kernels->copy_with_adler32(frame->adler, writer->next + known,
                                                         frame->data + checked, stop - checked);
        writer->next += length;
        frame->written = stop;
        frame->checked = VTKP_MAX(frame->checked, stop);
    } while (frame->written < end);
}

uint8_t *vtkp_close_frame(struct vtkp_frame *frame, uint32_t size)
{
    if (frame->written < size || size == 0)
        vtkp_store_up_to(frame, size, true);
    vtkp_finish_byte(&frame->writer);
    vtkp_put_bits(&frame->writer, __builtin_bswap32(frame->adler), 32);
    return frame->writer.next;
}
