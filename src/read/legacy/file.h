/* The back end for VTK's legacy format. Its state is the index of words, and a list of arrays. */
#ifndef VTKP_READ_LEGACY_FILE_H
#define VTKP_READ_LEGACY_FILE_H

#include "read/legacy/words.h"

/* How the file's values become those of the array. */
enum vtkp_legacy_encoding {
    VTKP_AS_WRITTEN,
    VTKP_AS_FLAGS,      /* Any value but 0 is a bit that is set. */
    VTKP_AS_COLOURS,    /* 0 to 1 stands for 0 to 255. */
    VTKP_AS_VISIBILITY, /* 0 marks a hidden point. */
    VTKP_AS_LINES,      /* Each string has a line. */
    VTKP_AS_VARIANTS,   /* The number of a type starts each line, in a binary file too. */
    VTKP_AS_COUNTED,    /* Each string follows its length. */
    /* These two are taken from a stream in which each cell starts with its size. */
    VTKP_AS_CELL_IDS,
    VTKP_AS_CELL_ENDS,
    VTKP_AS_DERIVED, /* The values were worked out when the file was opened. */
};

/* This is the handle of a declaration. */
struct vtkp_legacy_array {
    struct vtkp_word_run run; /* In a binary file, it has values instead of words. */
    int type;                 /* This is the type in the file. */
    enum vtkp_legacy_encoding encoding;
    int64_t header;      /* This is where the file announces it. */
    int64_t least_count; /* The geometry calls for this many values. */
    const struct vtkp_cell_stream *cells;
    const int64_t *derived;
    struct vtkp_legacy_array *next;
};

struct vtkp_legacy_file {
    struct vtkp_word_index index;
    struct vtkp_legacy_array *arrays;
};

/* An open array has this in the `held` of its vtkp_stored, where its `load` finds it. */
struct vtkp_legacy_source {
    const struct vtkp_word_index *index;
    const struct vtkp_legacy_array *array;
};

extern const struct vtkp_backend vtkp_legacy_backend;

/* Tells whether the input starts with "# vtk DataFile", and not just with the signature. */
int vtkp_find_legacy_header(const struct vtkp_call *call, const struct vtkp_input *input,
                            bool *is_found);

#endif
