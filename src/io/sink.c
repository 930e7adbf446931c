#include "io/sink.h"

enum {
    /* Below this, a copy costs less than the system call that it saves. */
    SMALL_WRITE = 32 * 1024,
    JOINED_WRITE = 256 * 1024,
    /* The page cache takes aligned runs in a few large pieces, and others in many small ones. A
     * larger step gains no more than it costs to copy the ends of blocks. */
    ALIGNMENT = 64 * 1024,
    /* A smaller file takes one write, and is corrected while it is still in memory. */
    LEAST_FIRST_WRITE = 2 * ALIGNMENT,
};

static bool must_wait(const struct vtkp_sink *sink)
{
    return !sink->target.write || (sink->holds > 0 && !sink->target.write_at);
}

static int report(struct vtkp_sink *sink, int result)
{
    return vtkp_check_system(sink->error, result, "write");
}

static int send(struct vtkp_sink *sink, const void *bytes, size_t size)
{
    sink->sent += (int64_t)size;
    return size > 0 ? report(sink, sink->target.write(sink->target.user, bytes, (int64_t)size))
                    : VTKP_OK;
}

int vtkp_sink_flush(struct vtkp_sink *sink)
{
    if (must_wait(sink))
        return VTKP_OK;
    size_t size = sink->waiting->size;
    sink->waiting->size = 0;
    return send(sink, sink->waiting->bytes, size);
}

static int keep(struct vtkp_sink *sink, const void *bytes, size_t size)
{
    vtkp_append(sink->waiting, bytes, size);
    return vtkp_buffer_status(sink->waiting, sink->error);
}

/* Sends all up to the last aligned position, and copies only what lies beyond. */
static int write_aligned(struct vtkp_sink *sink, const uint8_t *bytes, size_t size)
{
    int64_t position = vtkp_sink_position(sink), end = position + (int64_t)size;
    int64_t cut = end - end % ALIGNMENT;
    if (cut <= position || cut < LEAST_FIRST_WRITE)
        return keep(sink, bytes, size);
    size_t waited = sink->waiting->size, head = (size_t)(cut - position);
    sink->waiting->size = 0;
    sink->sent = cut;
    VTKP_TRY(report(sink, sink->target.write_two(sink->target.user, sink->waiting->bytes, waited,
                                                 bytes, head)));
    return keep(sink, bytes + head, size - head);
}

int vtkp_sink_write(struct vtkp_sink *sink, const void *bytes, size_t size)
{
    if (sink->target.write_two)
        return write_aligned(sink, bytes, size);
    if (size >= SMALL_WRITE || sink->waiting->size >= JOINED_WRITE)
        VTKP_TRY(vtkp_sink_flush(sink));
    return size >= SMALL_WRITE && !must_wait(sink) ? send(sink, bytes, size)
                                                   : keep(sink, bytes, size);
}

int vtkp_sink_text(struct vtkp_sink *sink, const char *text)
{
    return vtkp_sink_write(sink, text, strlen(text));
}

void vtkp_sink_hold(struct vtkp_sink *sink)
{
    sink->holds++;
}

void vtkp_sink_let_go(struct vtkp_sink *sink)
{
    sink->holds--;
}

int vtkp_sink_correct(struct vtkp_sink *sink, const void *bytes, size_t size, int64_t position)
{
    size_t gone = (size_t)VTKP_MIN(VTKP_MAX(sink->sent - position, 0), (int64_t)size);
    if (gone < size)
        memcpy(sink->waiting->bytes + (position + (int64_t)gone - sink->sent),
               (const uint8_t *)bytes + gone, size - gone);
    if (gone == 0)
        return VTKP_OK;
    return report(sink, sink->target.write_at(sink->target.user, bytes, (int64_t)gone, position));
}
