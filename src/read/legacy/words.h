/* The words of a legacy file, and where each lies.
 *
 * Nothing in an ascii file tells where an array ends but the number of its values. So all threads
 * first count the words in each stretch of the file. With those counts, the parser jumps over an
 * array, and a read starts at any value. */
#ifndef VTKP_READ_LEGACY_WORDS_H
#define VTKP_READ_LEGACY_WORDS_H

#include "base/decimal.h"
#include "read/backend.h"

enum {
    /* A read looks through half a stretch to find its first value, in about 2 microseconds. */
    VTKP_STRETCH = 2 << 10,
    /* A window of this size stays in the L1 cache, and is still worth a system call. */
    VTKP_TEXT_WINDOW = 16 * VTKP_STRETCH,
    /* The largest double has 309 digits before its point. */
    VTKP_LONGEST_NUMBER = 512,
    /* Telling a sign from the start of an exponent looks back over at most this many digits. */
    VTKP_LOOK_BACK = 64,
};

struct vtkp_stretch {
    int64_t words, lines; /* These count what comes before it. */
    bool is_plain;        /* It has no keyword. */
};

/* A binary file has no stretches. An ascii file has an extra one at the end, which holds the
 * totals. */
struct vtkp_word_index {
    struct vtkp_stretch *stretches;
};

/* A part of the file with margins, so that a number that starts in it can be scanned without
 * checking bounds. Blanks stand for what lies outside the file. */
struct vtkp_text_window {
    int64_t begin, end;
    char bytes[VTKP_LOOK_BACK + VTKP_TEXT_WINDOW + VTKP_LONGEST_NUMBER + VTKP_SCAN_PADDING];
};

/* Successive words of the file. They end where the next word begins, or with the file. */
struct vtkp_word_run {
    int64_t begin, end, count;
    /* This counts the words of the file before the run. It is set only if the run reaches another
     * stretch. */
    int64_t first;
};

/* Makes the window start at `begin`, and reach towards `end` as far as it can. */
int vtkp_move_window(struct vtkp_text_window *window, const struct vtkp_input *input, int64_t begin,
                     int64_t end, struct vtkp_error *error);

VTKP_INLINE const char *vtkp_text_at(const struct vtkp_text_window *window, int64_t position)
{
    return window->bytes + VTKP_LOOK_BACK + (position - window->begin);
}

/* Control characters separate words too, as some files end in a NUL or a Ctrl-Z. */
VTKP_INLINE bool vtkp_is_gap(char c)
{
    return (uint8_t)c <= ' ';
}

/* Tells whether a word begins at this place of a window, although no blank precedes it. Fixed
 * formats leave none before a minus, and some writers none before a keyword. */
bool vtkp_splits_word(const char *at);

/* Counts the words of an ascii file on all threads. */
int vtkp_index_words(const struct vtkp_call *call, struct vtkp_input_file *file,
                     struct vtkp_word_index *index);

/* Finds the end of a run of `count` numbers from `begin` on. If a keyword or the end of the file
 * comes first, it lowers the count. The window is moved only if it lacks the text that is
 * needed. */
int vtkp_pass_numbers(const struct vtkp_word_index *index, const struct vtkp_input *input,
                      struct vtkp_text_window *window, struct vtkp_word_run *run,
                      struct vtkp_error *error);

/* Gives the position of one of the run's words, and leaves it in the window. */
int vtkp_find_word_in_run(const struct vtkp_word_index *index, const struct vtkp_input *input,
                          struct vtkp_text_window *window, const struct vtkp_word_run *run,
                          int64_t number, int64_t *position, struct vtkp_error *error);

/* If `status` blames the data, puts the line, or in a binary file the byte, before the message. */
int vtkp_blame_position(const struct vtkp_word_index *index, const struct vtkp_input *input,
                        int64_t position, int status, struct vtkp_error *error);

#endif
