/* The model that every writer takes. */
#ifndef VTKP_DATASET_DATASET_H
#define VTKP_DATASET_DATASET_H

#include "base/name_list.h"
#include "block/cache.h"
#include "context/context.h"

enum {
    VTKP_PLACES = VTKP_GEOMETRY + 1,
    VTKP_ROLES = VTKP_ROLE_HIGHER_ORDER_DEGREES + 1,
    VTKP_FIRST_EXACT_ROLE = VTKP_ROLE_GLOBAL_IDS, /* ids, weights and degrees */
    VTKP_MOST_CELL_LISTS = 4,
    VTKP_MIXED_CELLS = -1,
};

enum vtkp_kind_flag {
    VTKP_HAS_EXTENT = 1,
    VTKP_HAS_SPACING = 2,
    VTKP_HAS_COORDINATES = 4,
    VTKP_HAS_POINTS = 8,
    /* A composite has one of these three, and no geometry or arrays of its own. */
    VTKP_HAS_PIECES = 16,
    VTKP_HAS_BLOCKS = 32,
    VTKP_HAS_BOXES = 64
};

/* The arrays of a cell list, in the order of the XML. */
enum vtkp_cell_part {
    VTKP_CONNECTIVITY,
    VTKP_OFFSETS,
    VTKP_TYPES,
    VTKP_FACES,
    VTKP_FACE_OFFSETS,
    VTKP_CELL_PARTS
};

struct vtkp_kind {
    const char *name, *extension;
    unsigned flags;
    int cell_lists, cell_parts;
    const char *list_names[VTKP_MOST_CELL_LISTS]; /* in the order of the cell data */
};

/* Values that an array keeps alive together with others, such as those of a stream's later steps.
 * When it lets go, they may take over what its cache has found out about them. */
struct vtkp_shared_values {
    void (*let_go)(struct vtkp_shared_values *values, struct vtkp_cache *cache);
};

struct vtkp_named_array {
    char *name;            /* shares the allocation of this struct */
    struct vtkp_view view; /* for strings, their bytes; for a generated part of the cells, empty */
    bool is_text;
    int64_t strings;
    char **component_names; /* NULL, or one per component, each of which may be NULL */
    unsigned roles;         /* one bit each */
    struct vtkp_options options;
    struct vtkp_rounding earlier_loss; /* of values that were read from a lossy file */
    struct vtkp_cache cache;
    struct vtkp_shared_values *shared; /* NULL, or what holds the view's values */
    struct vtkp_encoded *encoded;      /* NULL, or their blocks, which that holds too */
};

/* All zeros is a list without cells. */
struct vtkp_cell_list {
    int type; /* or VTKP_MIXED_CELLS */
    int first_id;
    int64_t count;
    bool is_one_per_point;
    bool has_offsets;
    bool allows_short_cells; /* files have lines of one point and the like, which VTK passes over */
    int64_t nodes;           /* per cell, if there are no offsets */
    int leading_offsets;     /* 0 or 1 */
    int first_offset;        /* the value of a leading one */
};

struct vtkp_dataset {
    struct vtkp_allocator allocator;
    const struct vtkp_kind *kind;
    struct vtkp_composite *composite; /* If not NULL, it shares the allocation of this struct. */
    int64_t more_holders;      /* It has one holder and so many more: its user or composites. */
    vtkp_dataset *next_unheld; /* Datasets wait in a list to be freed. */
    struct vtkp_error error;
    int64_t first[3], dims[3];
    double origin[3], spacing[3], direction[9];
    bool has_direction, has_time;
    double time;
    int ghost_layers;
    /* The items are of struct vtkp_named_array. The geometry has the points or coordinates, and
     * then every part of every cell list, all named "cells"; so copying and options need no special
     * case. */
    struct vtkp_name_list arrays[VTKP_PLACES];
    struct vtkp_named_array *active[VTKP_PLACES][VTKP_ROLES]; /* which array has each role */
    struct vtkp_cell_list cell_lists[VTKP_MOST_CELL_LISTS];
};

#define VTKP_GHOST_NAME "vtkGhostType"
#define VTKP_TIME_NAME "TimeValue"

/* Returns the kind that has this name in XML, or NULL. */
const struct vtkp_kind *vtkp_find_kind(const char *name);

/* What each place is called in messages and in XML, and each role in XML. */
extern const char *const vtkp_place_nouns[VTKP_PLACES];
extern const char *const vtkp_place_elements[VTKP_PLACES];
extern const char *const vtkp_role_names[VTKP_ROLES];

/* What files call the parts of the cells, and what messages call those that a user gives. */
extern const char *const vtkp_cell_part_names[VTKP_CELL_PARTS];
extern const char *const vtkp_cell_part_nouns[VTKP_FACES + 1];

VTKP_INLINE int64_t vtkp_array_count(const vtkp_dataset *dataset, int place)
{
    return (int64_t)dataset->arrays[place].count;
}

/* The result is not const, since writing fills the caches of static arrays. */
VTKP_INLINE struct vtkp_named_array *vtkp_array_at(const vtkp_dataset *dataset, int place,
                                                   int64_t index)
{
    return vtkp_name_list_at(&dataset->arrays[place], (size_t)index);
}

VTKP_INLINE struct vtkp_named_array *vtkp_cell_part(const vtkp_dataset *dataset, int list, int part)
{
    return vtkp_array_at(dataset, VTKP_GEOMETRY, 1 + list * dataset->kind->cell_parts + part);
}

/* Both give NULL if there is none. */
struct vtkp_named_array *vtkp_array_called(const vtkp_dataset *dataset, int place,
                                           const char *name);
struct vtkp_named_array *vtkp_active_array(const vtkp_dataset *dataset, int place, int role);

/* Returns how many tuples the arrays of a place have along an axis of so many points. Along a flat
 * axis there is one layer of cells. */
VTKP_INLINE int64_t vtkp_place_length(int64_t points, int place)
{
    return points - (place == VTKP_CELL_DATA && points > 1);
}

int64_t vtkp_point_count(const vtkp_dataset *dataset);
int64_t vtkp_cells_in_list(const vtkp_dataset *dataset, int list);
int64_t vtkp_cell_count(const vtkp_dataset *dataset);
void vtkp_extent_of(const vtkp_dataset *dataset, int64_t extent[6]);

/* Moves an image's origin to the first point of the extent, with the same bits on any machine. */
void vtkp_move_origin(double origin[3], const double spacing[3], const double direction[9],
                      const int64_t extent[6]);

/* Tells whether the dataset says that it has ghosts, so that it may well overlap others. */
bool vtkp_has_ghosts(const vtkp_dataset *dataset);

/* Returns the name of the element that holds a dataset's points or coordinates, or NULL if it has
 * neither. Sets the number of arrays in that element. */
const char *vtkp_geometry_element(const vtkp_dataset *dataset, int *arrays);

/* Returns an array's unrounded values as a file has them. `store` is the context's option. */
struct vtkp_source vtkp_source_of(const vtkp_dataset *dataset, int place,
                                  const struct vtkp_named_array *array, int64_t store);

/* A context's bound covers the floats of point and cell data, unless they describe the mesh. */
struct vtkp_rounding vtkp_rounding_of(const struct vtkp_named_array *array, int place,
                                      const struct vtkp_options *context, int cpu);

/* Takes over the view, also on failure. */
int vtkp_append_array(vtkp_dataset *dataset, int place, const char *name, struct vtkp_view view,
                      struct vtkp_error *error);
void vtkp_replace_view(vtkp_dataset *dataset, struct vtkp_named_array *array,
                       struct vtkp_view view);
/* Empties the cache of an array, because it or an array that its blocks depend on has changed. */
void vtkp_forget_blocks(struct vtkp_named_array *array);
void vtkp_delete_array(vtkp_dataset *dataset, int place, struct vtkp_named_array *array);

typedef int vtkp_describe_fn(vtkp_dataset *dataset, const void *given, struct vtkp_error *error);

/* Does what all public _create calls share. `describe` fills in a dataset that has its kind, and is
 * followed by `extra` bytes of zeros. */
int vtkp_create_dataset(vtkp_context *context, const struct vtkp_kind *kind, size_t extra,
                        vtkp_describe_fn *describe, const void *given, vtkp_dataset **dataset);

/* Frees a dataset that has neither holders nor children. */
void vtkp_free_dataset(vtkp_dataset *dataset);

/* Keeps `error` in the dataset if it is the first failure. Returns `status`. */
int vtkp_keep_error(vtkp_dataset *dataset, int status, const struct vtkp_error *error);

#endif
