#include "read/legacy/stream.h"

#include "read/legacy/numbers.h"

enum {
    /* A load reads up to this many numbers more than it needs, at either end. */
    MARK_DISTANCE = 2048,
    /* Both count numbers. A load's batch stays in the L2 cache, and a batch for marking is enough
     * work for a few threads. */
    LOADED_AT_ONCE = 64 << 10,
    MARKED_AT_ONCE = 1 << 20,
};

static int refuse_size(const struct vtkp_call *call, const struct vtkp_input_file *file,
                       const struct vtkp_cell_stream *stream, struct vtkp_cell_mark at,
                       int64_t size)
{
    const struct vtkp_word_index *index = vtkp_source_in(file, NULL).index;
    const struct vtkp_word_run *run = &stream->numbers.run;
    int64_t position = run->begin + at.position * (int64_t)sizeof(int32_t);
    struct vtkp_text_window window;
    window.begin = window.end = 0;
    if (index->stretches)
        VTKP_TRY(vtkp_find_word_in_run(index, &file->input, &window, run, at.position, &position,
                                       call->error));
    return vtkp_blame_position(index, &file->input, position,
                               VTKP_DAMAGED(call,
                                            "cell %" PRId64 " states %" PRId64
                                            " ids, but its list has %" PRId64 " numbers left",
                                            at.cell, size, run->count - at.position - 1),
                               call->error);
}

static int walk(const struct vtkp_call *call, const struct vtkp_input_file *file,
                struct vtkp_cell_stream *stream, struct vtkp_cell_mark *marks, int32_t *numbers)
{
    const int64_t count = stream->numbers.run.count;
    struct vtkp_cell_mark at = { 0, 0 };
    int64_t next_mark = 0, usual = VTKP_UNKNOWN;
    while (at.position < count) {
        const struct vtkp_interval loaded = { at.position,
                                              VTKP_MIN(at.position + MARKED_AT_ONCE, count) };
        VTKP_TRY(vtkp_read_numbers(call, file, &stream->numbers, loaded, VTKP_INT32, numbers));
        for (; at.position < loaded.end; at.cell++) {
            const int64_t size = numbers[at.position - loaded.begin];
            if (VTKP_RARELY(size < 0 || size >= count - at.position))
                return refuse_size(call, file, stream, at, size);
            if (VTKP_RARELY(at.position >= next_mark)) {
                marks[stream->mark_count++] = at;
                next_mark = at.position + MARK_DISTANCE;
            }
            usual = at.cell == 0 || size == usual ? size : VTKP_UNKNOWN;
            at.position += 1 + size;
        }
    }
    marks[stream->mark_count++] = at;
    stream->cells = at.cell;
    stream->usual_size = usual;
    return VTKP_OK;
}

int vtkp_mark_cells(const struct vtkp_call *call, struct vtkp_input_file *file,
                    struct vtkp_cell_stream *stream)
{
    const int64_t count = stream->numbers.run.count;
    struct vtkp_cell_mark *marks =
        vtkp_arena_take(&file->arena, (size_t)(count / MARK_DISTANCE + 2) * sizeof *marks);
    int32_t *numbers =
        vtkp_allocate(call->allocator, (size_t)VTKP_MIN(count, MARKED_AT_ONCE) * sizeof *numbers);
    stream->marks = marks;
    const int status = marks && numbers ? walk(call, file, stream, marks, numbers)
                                        : VTKP_OUT_OF_MEMORY(call->error);
    vtkp_release(call->allocator, numbers);
    return status;
}

/* Gives the last mark with at most `count` ids before it, or that many cells unless `of_ids` is
 * set. */
static const struct vtkp_cell_mark *find_mark(const struct vtkp_cell_stream *stream, bool of_ids,
                                              int64_t count)
{
    int64_t low = 0;
    for (int64_t high = stream->mark_count - 2; low < high;) {
        const struct vtkp_cell_mark *mark = stream->marks + (high - (high - low) / 2);
        if ((of_ids ? mark->position - mark->cell : mark->cell) <= count)
            low = mark - stream->marks;
        else
            high = mark - stream->marks - 1;
    }
    return stream->marks + low;
}

/* A window on the part of the stream that one load needs. */
struct cursor {
    const struct vtkp_call *call;
    const struct vtkp_input *input;
    struct vtkp_legacy_source source;
    int64_t limit;
    struct vtkp_interval loaded;
    int32_t *numbers;
};

static int refuse_change(const struct cursor *cursor)
{
    return VTKP_FAIL(cursor->call->error, VTKP_ERROR_IO,
                     "the file has changed since it was opened");
}

/* Makes sure that the window holds a position, which must not be before an earlier one. */
VTKP_INLINE int reach(struct cursor *cursor, int64_t position)
{
    if (position < cursor->loaded.end)
        return VTKP_OK;
    if (position >= cursor->limit)
        return refuse_change(cursor);
    cursor->loaded =
        (struct vtkp_interval){ position, VTKP_MIN(position + LOADED_AT_ONCE, cursor->limit) };
    return vtkp_load_numbers(cursor->call, cursor->input, cursor->source, cursor->loaded,
                             (uint8_t *)cursor->numbers);
}

VTKP_INLINE int read_size(struct cursor *cursor, int64_t position, int64_t *size)
{
    VTKP_TRY(reach(cursor, position));
    *size = cursor->numbers[position - cursor->loaded.begin];
    return *size >= 0 ? VTKP_OK : refuse_change(cursor);
}

static int load_ids(struct cursor *cursor, struct vtkp_cell_mark at, struct vtkp_interval ids,
                    uint8_t *to)
{
    for (int64_t next = ids.begin, size; next < ids.end; at.cell++, at.position += 1 + size) {
        VTKP_TRY(read_size(cursor, at.position, &size));
        for (const int64_t end = VTKP_MIN(at.position - at.cell + size, ids.end); next < end;
             next++, to += sizeof(int32_t)) {
            const int64_t position = next + at.cell + 1;
            VTKP_TRY(reach(cursor, position));
            memcpy(to, cursor->numbers + (position - cursor->loaded.begin), sizeof(int32_t));
        }
    }
    return VTKP_OK;
}

static int load_ends(struct cursor *cursor, struct vtkp_cell_mark at, struct vtkp_interval cells,
                     int unit, uint8_t *to)
{
    for (int64_t size; at.cell < cells.end; at.cell++, at.position += 1 + size) {
        VTKP_TRY(read_size(cursor, at.position, &size));
        if (at.cell >= cells.begin)
            vtkp_store_integer(to + (at.cell - cells.begin) * unit, unit,
                               (uint64_t)(at.position - at.cell + size));
    }
    return VTKP_OK;
}

static int load(const struct vtkp_call *call, const struct vtkp_stored *stored,
                struct vtkp_interval range, uint8_t *target, const uint8_t **values)
{
    const struct vtkp_legacy_source source = vtkp_source_held(stored);
    const struct vtkp_cell_stream *stream = source.array->cells;
    const bool of_ids = source.array->encoding == VTKP_AS_CELL_IDS;
    const int unit = vtkp_type_size(stored->type);
    const struct vtkp_interval wanted = { range.begin / unit, range.end / unit };
    if (!(*values = target = vtkp_output_buffer(call, range, target)))
        return VTKP_OUT_OF_MEMORY(call->error);
    if (!of_ids && stream->usual_size != VTKP_UNKNOWN) {
        for (int64_t cell = wanted.begin; cell < wanted.end; cell++, target += unit)
            vtkp_store_integer(target, unit, (uint64_t)((cell + 1) * stream->usual_size));
        return VTKP_OK;
    }
    const struct vtkp_cell_mark first = *find_mark(stream, of_ids, wanted.begin);
    const int64_t limit = find_mark(stream, of_ids, wanted.end - 1)[1].position;
    const size_t capacity =
        (size_t)VTKP_MIN(limit - first.position, LOADED_AT_ONCE) * sizeof(int32_t);
    struct cursor cursor = { call,
                             &stored->input,
                             { source.index, &stream->numbers },
                             limit,
                             .numbers = (void *)vtkp_buffer_reuse(&call->workspace->slots->binary,
                                                                  capacity) };
    if (!cursor.numbers)
        return VTKP_OUT_OF_MEMORY(call->error);
    return of_ids ? load_ids(&cursor, first, wanted, target)
                  : load_ends(&cursor, first, wanted, unit, target);
}

int vtkp_open_cell_stream(const struct vtkp_call *call, struct vtkp_legacy_source source,
                          struct vtkp_stored *stored)
{
    VTKP_TRY(vtkp_open_numbers(call, source, stored));
    stored->size = stored->values * vtkp_type_size(stored->type);
    stored->load = load;
    return VTKP_OK;
}
