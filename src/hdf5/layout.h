/* A dataset, from one rank or many, laid out as the groups and datasets of a VTKHDF file or of one
 * step.
 *
 * A unit is a group that holds one mesh or grid, in any number of pieces. A share is one piece's
 * part of an array. Every rank knows the whole layout, but has values only for its own pieces. Once
 * the layout is made, only the sources of the shares still point into the dataset.
 *
 * A struct that "has only words" consists of 64-bit integers and doubles, so that it can be put
 * into a script or sent between ranks. */
#ifndef VTKP_HDF5_LAYOUT_H
#define VTKP_HDF5_LAYOUT_H

#include "base/arena.h"
#include "block/tiles.h"
#include "hdf5/history.h"
#include "hdf5/names.h"
#include "hdf5/placement.h"
#include "hdf5/polyhedra.h"
#include "hdf5/ranks.h"
#include "write/bundle.h"

#define VTKP_H5_ASSEMBLY VTKP_H5_ROOT "/Assembly"

/* The versions of VTKHDF that added a feature, as ten times the major plus the minor number. */
enum {
    VTKP_H5_FIRST_VERSION = 10,
    VTKP_H5_STEPS_VERSION = 20, /* It also brought PolyData. */
    VTKP_H5_MULTIBLOCK_VERSION = 21,
    VTKP_H5_AMR_STEPS_VERSION = 23,
    VTKP_H5_POLYHEDRA_VERSION = 25,
    VTKP_H5_GRIDS_VERSION = 27
};

/* The counts of a piece. The last two come once for each list of cells. */
enum vtkp_h5_count {
    VTKP_H5_POINTS,
    VTKP_H5_CELLS,
    VTKP_H5_FACES,
    VTKP_H5_FACE_IDS,
    VTKP_H5_LIST_CELLS,
    VTKP_H5_LIST_IDS = VTKP_H5_LIST_CELLS + VTKP_MOST_CELL_LISTS,
    VTKP_H5_COUNTS = VTKP_H5_LIST_IDS + VTKP_MOST_CELL_LISTS
};

/* It has only words, since ranks send it. */
struct vtkp_h5_piece {
    int64_t unit, rank, has_wide_ids;
    int64_t extent[6], counts[VTKP_H5_COUNTS];
};

/* Where an image or a level lies in space. It has only words. */
struct vtkp_h5_frame {
    double origin[3], spacing[3], direction[9];
};

/* The state of a unit after a step. It has only words, and a series stores it as a note. */
struct vtkp_h5_unit_state {
    struct vtkp_digest frame, cells;
    int64_t version;
    int64_t has_faces, has_many_parts, named_arrays;
    /* The step's partitions take these rows of NumberOfPoints and the like. */
    int64_t first_part, parts_end;
    /* The step's cells and faces start at these rows, as VTK counts them, and its cells end at
     * `cell_ends`. */
    int64_t first_cells[VTKP_MOST_CELL_LISTS], cell_ends[VTKP_MOST_CELL_LISTS], first_face;
};

/* A group with a dataset of one kind, in any number of pieces: the root, a block or a level. */
struct vtkp_h5_unit {
    int64_t node;
    int level;                    /* It is -1 outside AMR. */
    const char *path, *steps;     /* `steps` is the group with the offsets of each step. */
    const struct vtkp_kind *kind; /* It is NULL while no piece has been seen. */
    struct vtkp_script_cursor declarations;
    struct vtkp_h5_frame frame;
    struct vtkp_h5_piece *pieces;
    int64_t piece_count;
    int64_t first_own, own_count, first_leaf; /* This rank's pieces, and their first leaf. */
    int64_t whole[6], dims[3];                /* They are those of a grid, as the file has it. */
    struct vtkp_h5_array *arrays;
    int64_t array_count;
    /* Placing sets the rest, on rank 0 alone. Only `state.has_faces` is known on all ranks. */
    struct vtkp_h5_unit_state state, earlier;
    bool is_new, reuses_cells;
};

enum vtkp_h5_purpose {
    VTKP_H5_NAMED, /* point, cell or field data */
    VTKP_H5_POINT_LIST,
    VTKP_H5_COORDINATES,
    /* The rest describe the cells, and are stored or reused together. */
    VTKP_H5_CONNECTIVITY,
    VTKP_H5_OFFSETS,
    VTKP_H5_TYPES,
    VTKP_H5_FIRST_FACE_ARRAY /* The others follow in the order of enum vtkp_face_array. */
};

/* What the ranks find out about an array together. It has only words, which they add up. */
struct vtkp_h5_findings {
    struct vtkp_digest digest;
    int64_t undigested_pieces;
    double added_error; /* It leaves out what was lost before this write. */
};

/* A dataset of the file, which joins an array of all pieces of its unit. */
struct vtkp_h5_array {
    struct vtkp_h5_unit *unit;
    const char *path, *name;
    int place, purpose;
    int index; /* It tells the list of cells, or the axis of coordinates. */
    int type, exact_type, components;
    int64_t roles, field_tuples;
    bool is_text;
    struct vtkp_script_cursor component_names, strings;
    /* Each piece of this rank has a share. Field data has just one, in the first piece of all
     * ranks. */
    struct vtkp_entry *shares;
    int64_t share_count;
    struct vtkp_range range;
    struct vtkp_h5_loss loss; /* It covers the pieces of all ranks. */
    struct vtkp_h5_findings findings;
    struct vtkp_h5_placement placement;
};

/* A node of the outline. */
struct vtkp_h5_block {
    const char *link;          /* It is the path in the assembly. */
    struct vtkp_h5_unit *unit; /* A multiblock has none. */
    bool has_time;
    double time;
};

struct vtkp_h5_step {
    int64_t number;
    double time;
    const struct vtkp_h5_history *history; /* Only rank 0 has it, and only after the first step. */
};

struct vtkp_h5_layout {
    struct vtkp_call call;
    struct vtkp_h5_ranks ranks;
    struct vtkp_settings settings;
    bool is_step, is_multiblock, is_amr;
    struct vtkp_h5_step step;
    struct vtkp_h5_block *blocks;
    struct vtkp_h5_unit *units;
    struct vtkp_h5_array *arrays;
    int64_t block_count, unit_count, array_count;
    /* Measuring, placing and joining act on the arrays that are due. Those are all of them, unless
     * a conversion stores them one at a time. */
    struct vtkp_h5_array **due;
    int64_t due_count;
    struct vtkp_polyhedra *polyhedra; /* It has one for each leaf. */
    int64_t leaf_count;
    struct vtkp_buffer declarations;
    struct vtkp_arena arena;
    bool lacks_memory, has_placed_units;
};

void vtkp_free_layout(struct vtkp_h5_layout *layout);

/* Both allocate from the layout's arena. If memory runs out, they return NULL and "" respectively,
 * and vtkp_layout_status() reports it. */
void *vtkp_layout_take(struct vtkp_h5_layout *layout, int64_t count, size_t size);
const char *vtkp_layout_path(struct vtkp_h5_layout *layout, const char *parent, const char *name);

/* Returns the path of the group that holds one of a unit's lists of cells. */
const char *vtkp_group_of_cells(struct vtkp_h5_layout *layout, const struct vtkp_h5_unit *unit,
                                int list);

/* Refuses a name of an array or block that cannot be the name of an HDF5 object. */
int vtkp_check_h5_name(const char *name, struct vtkp_error *error);

/* Puts the names of the array and its block before the message of a failure. Returns `status`. */
int vtkp_blame_h5_unit(const struct vtkp_h5_layout *layout, int status,
                       const struct vtkp_h5_unit *unit);
int vtkp_blame_h5_array(const struct vtkp_h5_layout *layout, int status,
                        const struct vtkp_h5_array *array);

VTKP_INLINE int vtkp_layout_status(const struct vtkp_h5_layout *layout)
{
    return layout->lacks_memory ? VTKP_OUT_OF_MEMORY(layout->call.error) : VTKP_OK;
}

/* Returns this rank's shares of an array, in the form that the pipeline takes. */
VTKP_INLINE struct vtkp_contents vtkp_own_shares(const struct vtkp_h5_layout *layout,
                                                 const struct vtkp_h5_array *array)
{
    return (struct vtkp_contents){ layout->settings, array->shares, array->share_count, NULL };
}

/* An image, rectilinear or structured grid, whose pieces are joined in space. */
VTKP_INLINE bool vtkp_is_grid_unit(const struct vtkp_h5_unit *unit)
{
    return unit->kind && unit->kind->flags & VTKP_HAS_EXTENT && unit->level < 0;
}

VTKP_INLINE bool vtkp_describes_cells(const struct vtkp_h5_array *array)
{
    return array->purpose >= VTKP_H5_CONNECTIVITY;
}

/* Such an array has a 0 before the values of each piece. */
VTKP_INLINE bool vtkp_holds_offsets(const struct vtkp_h5_array *array)
{
    const int of_faces = array->purpose - VTKP_H5_FIRST_FACE_ARRAY;
    return array->purpose == VTKP_H5_OFFSETS || of_faces == VTKP_FACE_ENDS ||
           of_faces == VTKP_ENDS_OF_CELLS;
}

#endif
