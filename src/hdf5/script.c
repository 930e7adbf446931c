#include "hdf5/script.h"

/* Words are stored as LEB128: each byte has seven bits, the lowest first, and a top bit that says
 * whether more follow. */
enum { BITS = 7, MORE = 1 << BITS, LONGEST_WORD = 10 };

void vtkp_put_word(struct vtkp_buffer *script, int64_t word)
{
    uint8_t bytes[LONGEST_WORD];
    size_t size = 0;
    uint64_t rest = (uint64_t)word;
    for (; rest >= MORE; rest >>= BITS)
        bytes[size++] = (uint8_t)(rest | MORE);
    bytes[size++] = (uint8_t)rest;
    vtkp_append(script, bytes, size);
}

void vtkp_put_words(struct vtkp_buffer *script, const void *words, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(int64_t)) {
        int64_t word;
        memcpy(&word, (const uint8_t *)words + at, sizeof word);
        vtkp_put_word(script, word);
    }
}

void vtkp_put_string(struct vtkp_buffer *script, const char *string)
{
    vtkp_append(script, string, strlen(string) + 1);
}

size_t vtkp_begin_instruction(struct vtkp_buffer *script, enum vtkp_h5_action action,
                              const char *parent, const char *name)
{
    vtkp_put_word(script, action);
    vtkp_print(script, "%s%s", parent, name ? "/" : "");
    vtkp_put_string(script, name ? name : "");
    vtkp_append(script, &(uint64_t){ 0 }, sizeof(uint64_t));
    return script->size;
}

void vtkp_end_instruction(struct vtkp_buffer *script, size_t begun)
{
    if (!script->has_failed)
        vtkp_store64(script->bytes + begun - sizeof(uint64_t), script->size - begun);
}

static const uint8_t *take_bytes(struct vtkp_script_cursor *cursor, uint64_t size)
{
    if (size > cursor->size) {
        *cursor = (struct vtkp_script_cursor){ .is_bad = true };
        return NULL;
    }
    cursor->size -= (size_t)size;
    cursor->bytes += size;
    return cursor->bytes - size;
}

int64_t vtkp_take_word(struct vtkp_script_cursor *cursor)
{
    uint64_t word = 0;
    for (int i = 0; i < LONGEST_WORD; i++) {
        const uint8_t *byte = take_bytes(cursor, 1);
        word |= byte ? (uint64_t)(*byte % MORE) << BITS * i : 0;
        if (!byte || *byte < MORE)
            break;
    }
    return (int64_t)word;
}

void vtkp_take_words(struct vtkp_script_cursor *cursor, void *words, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(int64_t))
        memcpy((uint8_t *)words + at, &(int64_t){ vtkp_take_word(cursor) }, sizeof(int64_t));
}

const char *vtkp_take_string(struct vtkp_script_cursor *cursor)
{
    const uint8_t *end = cursor->size > 0 ? memchr(cursor->bytes, 0, cursor->size) : NULL;
    const uint8_t *string =
        take_bytes(cursor, end ? (uint64_t)(end + 1 - cursor->bytes) : UINT64_MAX);
    return string ? (const char *)string : "";
}

bool vtkp_take_instruction(struct vtkp_script_cursor *script, struct vtkp_instruction *instruction)
{
    if (script->size == 0)
        return false;
    instruction->action = vtkp_take_word(script);
    instruction->path = vtkp_take_string(script);
    const uint8_t *header = take_bytes(script, sizeof(uint64_t));
    if (!header)
        return false;
    const uint64_t size = vtkp_load64(header);
    instruction->arguments =
        (struct vtkp_script_cursor){ take_bytes(script, size), (size_t)size, false };
    return !script->is_bad;
}
