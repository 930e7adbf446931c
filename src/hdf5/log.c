#include "hdf5/log.h"

#include "block/digest.h"

enum { WORDS = VTKP_H5_RECORD_SIZE / sizeof(uint64_t) };

void vtkp_encode_record(struct vtkp_h5_record record, const struct vtkp_buffer *script,
                        uint8_t bytes[VTKP_H5_RECORD_SIZE])
{
    int64_t words[WORDS];
    memcpy(words, &record, sizeof words);
    const struct vtkp_digest digest =
        vtkp_digest_words((struct vtkp_digest){ { 0, 0 } }, words, WORDS - 1);
    words[WORDS - 1] = (int64_t)vtkp_digest_bytes(digest, script->bytes, script->size).words[0];
    for (size_t i = 0; i < WORDS; i++)
        vtkp_store64(bytes + i * sizeof *words, (uint64_t)words[i]);
}

static int refuse_damage(struct vtkp_error *error, int64_t position)
{
    return VTKP_FAIL(error, VTKP_ERROR_DATA, "the log of the steps is damaged at byte %" PRId64,
                     position);
}

static int read_head(const struct vtkp_input *input, int64_t position,
                     struct vtkp_h5_record *record, uint8_t bytes[VTKP_H5_RECORD_SIZE],
                     struct vtkp_error *error)
{
    if (position < 0 || position > input->size - VTKP_H5_RECORD_SIZE)
        return refuse_damage(error, position);
    VTKP_TRY(
        vtkp_input_status(vtkp_read_input(input, position, VTKP_H5_RECORD_SIZE, bytes), error));
    uint64_t words[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        words[i] = vtkp_load64(bytes + i * sizeof *words);
    memcpy(record, words, sizeof words);
    if (record->previous < 0 || record->previous >= position || record->script_size < 0 ||
        record->script_size > input->size - position - VTKP_H5_RECORD_SIZE || record->steps < 1 ||
        record->steps > position)
        return refuse_damage(error, position);
    return VTKP_OK;
}

int vtkp_read_record(const struct vtkp_input *input, int64_t position,
                     struct vtkp_h5_record *record, struct vtkp_buffer *script,
                     struct vtkp_error *error)
{
    uint8_t found[VTKP_H5_RECORD_SIZE], expected[VTKP_H5_RECORD_SIZE];
    VTKP_TRY(read_head(input, position, record, found, error));
    if (!vtkp_buffer_reuse(script, (size_t)record->script_size))
        return VTKP_OUT_OF_MEMORY(error);
    script->size = (size_t)record->script_size;
    VTKP_TRY(vtkp_input_status(
        vtkp_read_input(input, position + VTKP_H5_RECORD_SIZE, script->size, script->bytes),
        error));
    vtkp_encode_record(*record, script, expected);
    return memcmp(found, expected, sizeof found) == 0 ? VTKP_OK : refuse_damage(error, position);
}

int vtkp_begin_replay(struct vtkp_h5_replay *replay, const struct vtkp_input *input, int64_t seen,
                      int64_t last, const struct vtkp_call *call)
{
    const struct vtkp_buffer empty = { .allocator = call->allocator };
    *replay = (struct vtkp_h5_replay){ input, call->error, empty, empty, false };
    while (last != seen && last != 0) {
        struct vtkp_h5_record record;
        uint8_t bytes[VTKP_H5_RECORD_SIZE];
        vtkp_append(&replay->positions, &last, sizeof last);
        VTKP_TRY(read_head(input, last, &record, bytes, call->error));
        last = record.previous;
    }
    replay->starts_over = last == 0;
    return vtkp_buffer_status(&replay->positions, call->error);
}

void vtkp_end_replay(struct vtkp_h5_replay *replay)
{
    vtkp_buffer_free(&replay->positions);
    vtkp_buffer_free(&replay->script);
}

int vtkp_replay_next(struct vtkp_h5_replay *replay)
{
    struct vtkp_h5_record record;
    replay->positions.size -= sizeof(int64_t);
    return vtkp_read_record(replay->input,
                            VTKP_LOAD_AS(int64_t, replay->positions.bytes + replay->positions.size),
                            &record, &replay->script, replay->error);
}
