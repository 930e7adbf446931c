/* Reads a legacy file in order: its keywords, names, counts and strings. */
#ifndef VTKP_READ_LEGACY_SCANNER_H
#define VTKP_READ_LEGACY_SCANNER_H

#include "read/legacy/file.h"

/* VTK itself stops at 255 characters. */
enum { VTKP_LONGEST_WORD = 4096 };

struct vtkp_scanner {
    const struct vtkp_call *call;
    const struct vtkp_input *input;
    const struct vtkp_word_index *index;
    int64_t position;
    /* After a failure to read, the file seems to end, and vtkp_scan_status() gives the cause. */
    struct vtkp_error failure;
    int64_t word_begin;
    size_t word_length; /* It is 0 at the end of the file, and may exceed what `word` holds. */
    char word[VTKP_LONGEST_WORD + 1];
    struct vtkp_text_window window;
};

/* The caller releases it. Returns NULL if memory runs out. */
struct vtkp_scanner *vtkp_new_scanner(const struct vtkp_call *call, const struct vtkp_input *input,
                                      const struct vtkp_word_index *index, int64_t position);
int vtkp_scan_status(const struct vtkp_scanner *scanner, int status);

/* Fails with a message that names the place of the latest word. */
#define VTKP_FAIL_AT_WORD(scanner, status, ...)                                                    \
    (vtkp_blame_position((scanner)->index, (scanner)->input, (scanner)->word_begin,                \
                         VTKP_FAIL((scanner)->call->error, status, __VA_ARGS__),                   \
                         (scanner)->call->error),                                                  \
     (status))
#define VTKP_BAD_WORD(scanner, ...) VTKP_FAIL_AT_WORD(scanner, VTKP_ERROR_DATA, __VA_ARGS__)

/* Says that the latest word, or the end of the file, stands where something else is due. */
int vtkp_refuse_word(struct vtkp_scanner *scanner, const char *expected);

/* Returns false at the end of the file. */
bool vtkp_scan_word(struct vtkp_scanner *scanner);

/* Compares the start of the latest word with a keyword. Like VTK, it ignores case. */
bool vtkp_word_starts_with(const struct vtkp_scanner *scanner, const char *keyword);

/* Moves past the next word only if it is the keyword. Either way, `word` then has that next
 * word. */
bool vtkp_accept_word(struct vtkp_scanner *scanner, const char *keyword);

/* Counts the words that are left in the line, but no further than `most`. */
int vtkp_words_in_line(struct vtkp_scanner *scanner, int most);

void vtkp_pass_line(struct vtkp_scanner *scanner);

/* `what` is for the message, such as "the number of points". */
int vtkp_scan_number(struct vtkp_scanner *scanner, const char *what, int type, void *number);
int vtkp_scan_count(struct vtkp_scanner *scanner, const char *what, int64_t *count);

/* Gives the next word without its %XX escapes, as text that XML can hold. */
int vtkp_scan_name(struct vtkp_scanner *scanner, struct vtkp_arena *arena, const char **name);

/* Passes over the strings of an array, which start at the scanner's position. Unless `text` is
 * NULL, each is appended to it with a NUL. */
int vtkp_scan_strings(struct vtkp_scanner *scanner, const struct vtkp_legacy_array *array,
                      struct vtkp_buffer *text);

#endif
