/* An open file: a dataset in one or more pieces, or an index of other files.
 *
 * A part is whatever a file lists: a piece, a block or a step. An item is an array of the whole
 * dataset, and a share is what one piece holds of an item. */
#ifndef VTKP_READ_READER_H
#define VTKP_READ_READER_H

#include "base/words.h"
#include "context/context.h"
#include "read/budget.h"
#include "read/input_file.h"

/* A part of a serial file, as a member of the whole dataset. */
struct vtkp_piece {
    const struct vtkp_input_file *file;
    const struct vtkp_part *part;
    const char *label; /* It names the piece in messages, and is NULL for the only one. */
    int64_t used[6];   /* This much of its extent belongs to the whole. */
    int64_t points, cells, first_point;
    /* These are known only by reading data, so they are VTKP_UNKNOWN until they are needed. */
    int64_t ids[VTKP_MOST_CELL_LISTS], face_values;
    int has_old_hexahedra;
    struct vtkp_budget *budget;
    _Atomic bool *is_paid; /* It has an entry for each declaration of the part. */
};

/* What an array has a tuple for, which decides how the pieces' shares of it join. */
enum vtkp_domain {
    VTKP_OF_POINTS,
    VTKP_OF_CELLS,
    VTKP_OF_FIELD,
    VTKP_OF_AXIS,
    VTKP_OF_IDS,
    VTKP_OF_OFFSETS,
    VTKP_OF_TYPES,
    VTKP_OF_FACES,
};

/* An array of the whole dataset. */
struct vtkp_item {
    const char *name, *stored_name;
    int place;
    enum vtkp_domain domain;
    int list;       /* This is the list of cells, or the axis. */
    int64_t tuples; /* It may be VTKP_UNKNOWN until the item is counted. */
    int type, components;
    bool is_counted, is_measured;
    int64_t stored_bytes, blocks; /* These are summed over the pieces when it is measured. */
    const struct vtkp_declaration *declared;
    struct vtkp_piece *pieces; /* Field data has one, which stands for the file that holds it. */
    int64_t piece_count;
    bool was_read_in_part;
    int64_t latest_tuple; /* The latest small read began here. */
};

struct vtkp_reader {
    vtkp_context *context;
    vtkp_reader *parent;       /* It is NULL unless this reader is a part. */
    int64_t holders;           /* Its user holds it, and so does each of its open parts. */
    struct vtkp_error missing; /* It says why the latest vtkp_find_array() gave -1. */
    struct vtkp_arena arena;
    const struct vtkp_input_file *file;
    struct vtkp_input_file *own_file, **piece_files; /* The second has an entry for each part. */
    enum vtkp_file_form form;
    const struct vtkp_kind *kind; /* It is NULL unless the file is a dataset. */
    struct vtkp_part *parts;
    int64_t part_count;
    struct vtkp_buffer pieces, items;
    struct vtkp_piece field_pieces[2]; /* These are the file itself, and its first piece's file. */
    struct vtkp_map item_names;
    struct vtkp_budget own_budget, *budget; /* The pointer may lead to that of an index. */
    struct vtkp_block_cache *cache;         /* It is NULL until small reads need it. */
    int64_t visits;                         /* A walk has reached this dataset so many times. */

    int64_t whole[6], points, cells, list_cells[VTKP_MOST_CELL_LISTS];
    int64_t disk_size; /* This is the size of its files. */
    /* The first read checks that the pieces leave no gap among the cells, or among the points. */
    bool is_covered, has_all_points;
    /* If it is set, an index gives only its entries and opens no pieces. Parts inherit it. */
    bool only_lists;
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

VTKP_LIST_OF(struct vtkp_piece, piece, pieces)
VTKP_LIST_OF(struct vtkp_item, item, items)

VTKP_INLINE bool vtkp_is_structured(const vtkp_reader *reader)
{
    return reader->kind && reader->kind->flags & VTKP_HAS_EXTENT;
}

VTKP_INLINE bool vtkp_is_amr_file(const vtkp_reader *reader)
{
    const char *type = reader->file->type_name;
    return vtkp_find_word(VTKP_AMR_TYPES, type, strlen(type)) >= 0;
}

VTKP_INLINE bool vtkp_needs_calling_thread(const vtkp_reader *reader)
{
    return reader->file->backend->needs_calling_thread;
}

#define VTKP_UNFINISHED_MESSAGE                                                                    \
    "its conversion has not finished, so its pieces may differ in type; convert it in place with " \
    "store=f32 to complete that"

/* Opens a file for converting. A parallel index does not open its pieces, and may be unfinished. */
int vtkp_open_listing(vtkp_context *context, const char *path, vtkp_reader **reader);

/* Opens something that is neither a file nor bytes in memory, such as a dataset. The back end gets
 * `state` as that of the file which it describes. */
int vtkp_open_backend(vtkp_context *context, const struct vtkp_backend *backend, const char *name,
                      void *state, vtkp_reader **reader);

/* Tells whether a part names the same file as the one before. An index lists a file once for each
 * of its pieces if those do not form a box. */
bool vtkp_repeats_file(const vtkp_reader *reader, int64_t part);

/* Fails unless there is such a part. */
int vtkp_check_part(const vtkp_reader *reader, int64_t part);

#endif
