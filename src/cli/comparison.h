/* The state of vtkpress diff, and how it compares one array of each file. */
#ifndef VTKP_CLI_COMPARISON_H
#define VTKP_CLI_COMPARISON_H

#include "read/walk.h"

struct comparison {
    vtkp_context *context;
    char where[128]; /* It names the parts that lead here, and starts each note. */
    int64_t differences;
    double time; /* It is that of the step or composite that leads here, or NaN. */
    struct vtkp_walk walks[2];
    /* These are the pairs of repeated datasets that have been compared. If a pair differs, its
     * value is the `where` under which the differences were printed. */
    struct vtkp_map pairs;
};

VTKP_INLINE bool is_same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* Prints a line that says where and how the files differ, and counts it. */
VTKP_PRINTF(2, 3) void note_difference(struct comparison *comparison, const char *format, ...);

/* Compares the types, names and values of arrays[0] of readers[0] and arrays[1] of readers[1]. */
int compare_array(struct comparison *comparison, vtkp_reader *const *readers,
                  const int64_t *arrays);

#endif
