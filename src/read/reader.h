/* An open file: a dataset in one or more pieces, or an index of other files. */
#ifndef VTKP_READ_READER_H
#define VTKP_READ_READER_H

#include "dataset/dataset.h"
#include "io/file_set.h"
#include "read/xml_file.h"

/* A file may list only those of an earlier form, so no index can include itself. */
enum vtkp_file_form { VTKP_SERIAL, VTKP_PARALLEL, VTKP_MULTIBLOCK, VTKP_COLLECTION };

enum { VTKP_UNKNOWN = -1 };

struct vtkp_piece {
    const struct vtkp_xml_file *file;
    const struct vtkp_node *node;
    int64_t extent[6]; /* that its arrays cover */
    int64_t used[6];   /* the part of it that belongs to the whole */
    int64_t points, cells, list_cells[VTKP_MOST_CELL_LISTS];
    /* These take reading data, so they are VTKP_UNKNOWN until needed. */
    int64_t ids[VTKP_MOST_CELL_LISTS], face_values;
    int has_old_hexahedra;
};

/* What an array has a tuple for, and so how the pieces' parts join. */
enum vtkp_span_of {
    VTKP_OF_POINTS,
    VTKP_OF_CELLS,
    VTKP_OF_NOTHING, /* field data */
    VTKP_OF_AXIS,
    VTKP_OF_IDS,
    VTKP_OF_OFFSETS,
    VTKP_OF_TYPES,
    VTKP_OF_FACES,
};

/* An array of the whole dataset. */
struct vtkp_item {
    const char *name;
    int place, type, components;
    enum vtkp_span_of span;
    int list; /* of cells; or the axis */
    unsigned roles;
    int64_t tuples;                   /* may be VTKP_UNKNOWN */
    const struct vtkp_node *declared; /* in `file`; may be NULL for cells */
    const struct vtkp_xml_file *file;
};

struct vtkp_part {
    const struct vtkp_node *node;
    const char *path; /* as the index spells it, or NULL */
    int depth;
    double time;
    bool was_opened;
};

/* What an index and all below it have opened, to refuse lists that multiply without bound. */
struct vtkp_visits {
    struct vtkp_file_set files;
    int64_t repeated;
};

struct vtkp_reader {
    vtkp_context *context;
    vtkp_reader *parent;       /* of a part */
    int64_t holders;           /* its user, and each of its parts that is open */
    struct vtkp_error missing; /* why the latest search gave -1, for the call that receives that */
    const struct vtkp_xml_file *file;
    enum vtkp_file_form form;
    const struct vtkp_kind *kind; /* NULL unless it is a dataset */
    struct vtkp_buffer files;     /* pointers to those that it owns */
    struct vtkp_buffer parts, pieces, items;
    struct vtkp_visits own_visits, *visits; /* NULL if they are not counted */

    int64_t whole[6], points, cells;
    double origin[3], spacing[3], direction[9];
    bool is_covered; /* checked at the first read */
};

#define VTKP_LIST_OF(type, name, buffer)                                                           \
    VTKP_INLINE int64_t vtkp_##name##_total(const vtkp_reader *reader)                             \
    {                                                                                              \
        return (int64_t)(reader->buffer.size / sizeof(type));                                      \
    }                                                                                              \
    VTKP_INLINE type *vtkp_##name##_at(const vtkp_reader *reader, int64_t index)                   \
    {                                                                                              \
        return (type *)(void *)reader->buffer.bytes + index;                                       \
    }

VTKP_LIST_OF(struct vtkp_part, part, parts)
VTKP_LIST_OF(struct vtkp_piece, piece, pieces)
VTKP_LIST_OF(struct vtkp_item, item, items)

/* The attribute by which a part of this reader names its file. */
VTKP_INLINE const char *vtkp_path_attribute(const vtkp_reader *reader)
{
    return reader->form == VTKP_PARALLEL ? "Source" : "file";
}

/* An index lists a file once for each of its pieces, if those do not form a box. */
bool vtkp_repeats_file(const vtkp_reader *reader, int64_t part);

/* Fail unless there is such a part, or array. */
int vtkp_check_part(const vtkp_reader *reader, int64_t part);
int vtkp_check_item(const vtkp_reader *reader, int64_t array);

#endif
