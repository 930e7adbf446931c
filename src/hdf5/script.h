/* A script says what an HDF5 file has besides its chunks, and where those lie.
 *
 * It is a list of instructions in bytes that mean the same on any machine. So ranks can each write
 * a part, a thread that may not call HDF5 can make one, and a series keeps that of each step in its
 * file. skeleton.c carries them out. */
#ifndef VTKP_HDF5_SCRIPT_H
#define VTKP_HDF5_SCRIPT_H

#include "base/buffer.h"

/* Each action applies to the object at a path, and takes the arguments that are listed beside it.
 * These numbers are stored in files, so they must not change. */
enum vtkp_h5_action {
    VTKP_H5_GROUP = 1,   /* whether it keeps the order of its members */
    VTKP_H5_LINK = 2,    /* the target */
    VTKP_H5_NUMBERS = 3, /* an attribute: its name, type, count and words */
    VTKP_H5_TEXT = 4,    /* an attribute: its name and text */
    VTKP_H5_ARRAY = 5,   /* a vtkp_h5_placement; it creates or extends the dataset */
    VTKP_H5_CHUNKS = 6,  /* the number, position and size of each */
    VTKP_H5_ROWS = 7,    /* the type, the columns or 0 for a list, the first row, and words */
    VTKP_H5_STRINGS = 8, /* the first row, and strings */
    VTKP_H5_NOTE = 9     /* anything that a later step must know; HDF5 never sees it */
};

/* Starts an instruction for the path `parent`/`name`, or just `parent` if `name` is NULL. Put its
 * arguments, and then pass the result to vtkp_end_instruction(). */
size_t vtkp_begin_instruction(struct vtkp_buffer *script, enum vtkp_h5_action action,
                              const char *parent, const char *name);
void vtkp_end_instruction(struct vtkp_buffer *script, size_t begun);

/* A small number takes one byte. A real is put as the word that has its bits. */
void vtkp_put_word(struct vtkp_buffer *script, int64_t word);
void vtkp_put_words(struct vtkp_buffer *script, const void *words, size_t size);
void vtkp_put_string(struct vtkp_buffer *script, const char *string);

/* What is still to be read. Past the end it gives zeros and empty strings, and becomes bad. */
struct vtkp_script_cursor {
    const uint8_t *bytes;
    size_t size;
    bool is_bad;
};

int64_t vtkp_take_word(struct vtkp_script_cursor *cursor);
void vtkp_take_words(struct vtkp_script_cursor *cursor, void *words, size_t size);
const char *vtkp_take_string(struct vtkp_script_cursor *cursor);

struct vtkp_instruction {
    int64_t action;
    const char *path;
    struct vtkp_script_cursor arguments;
};

/* Returns false at the end, and if the script is bad. */
bool vtkp_take_instruction(struct vtkp_script_cursor *script, struct vtkp_instruction *instruction);

/* Only a script that was read back from the log of a series can be unsound. */
VTKP_INLINE int vtkp_refuse_damaged_log(struct vtkp_error *error)
{
    return VTKP_FAIL(error, VTKP_ERROR_DATA, "the log of the steps is damaged");
}

VTKP_INLINE struct vtkp_script_cursor vtkp_cursor_over(const struct vtkp_buffer *script)
{
    return (struct vtkp_script_cursor){ script->bytes, script->size, false };
}

#endif
