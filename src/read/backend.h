/* What a back end does for the reader: it describes a file in terms that fit every format, and it
 * opens an array as blocks. */
#ifndef VTKP_READ_BACKEND_H
#define VTKP_READ_BACKEND_H

#include "dataset/dataset.h"
#include "read/map.h"
#include "read/stored.h"

/* The order matters: an index may list only files of an earlier form, so none can include
 * itself. */
enum vtkp_file_form { VTKP_SERIAL, VTKP_PARALLEL, VTKP_MULTIBLOCK, VTKP_COLLECTION };

/* A file of these types reads as a multiblock, with a block for each level. */
#define VTKP_AMR_TYPES "vtkOverlappingAMR|vtkNonOverlappingAMR|vtkHierarchicalBoxDataSet"

enum { VTKP_UNKNOWN = -1, VTKP_CELL_LIST = VTKP_PLACES };

/* What a file says about one array. */
struct vtkp_declaration {
    int64_t number; /* This is its position among the arrays of its part. vtkp_declare() sets it. */
    int type;
    /* Only field data states its tuples, and even there they may be VTKP_UNKNOWN. */
    int64_t components, tuples;
    unsigned roles;
    bool holds_ghost_levels; /* Its values other than 0 mark ghosts. */
    struct vtkp_rounding rounding;
    /* An entry has the component as its number, "" as its name, and the component's name as its
     * value. */
    struct vtkp_map component_names;
    const char *fault;  /* If it is set, any use of the array fails with this text. */
    const void *handle; /* The back end finds the values by it. */
    bool is_repeated;   /* The step before, which was opened last, has the same values. */
};

/* A piece that a serial file holds, or an entry of an index. */
struct vtkp_part {
    const char *path, *name; /* Either may be NULL. The path is as the index gives it. */
    int depth;
    double time;
    bool has_extent, was_opened;
    int64_t extent[6], points, list_cells[VTKP_MOST_CELL_LISTS];
    /* The key of a declaration is its place and name. The geometry has "points", or "x", "y" and
     * "z". The arrays of cells have their names in XML, and VTKP_CELL_LIST + list as place. */
    struct vtkp_map arrays;
    const void *handle;
    const double *spacing; /* It is NULL unless this is a level of AMR that states it. */
};

/* One open file. The reader fills in the members down to `input`, and the back end the others. */
struct vtkp_input_file {
    const struct vtkp_backend *backend;
    struct vtkp_arena arena; /* It holds all that the description points to. */
    /* The name is for messages. The absolute path is NULL for a file in memory. */
    const char *name, *absolute;
    struct vtkp_input input;

    void *state;
    enum vtkp_file_form form;
    const struct vtkp_kind *kind; /* It is NULL unless the file is a dataset. */
    const char *type_name, *compressor;
    struct vtkp_part whole; /* It has the whole extent, field data and what an index declares. */
    struct vtkp_buffer parts;
    double origin[3], spacing[3], direction[9];
    /* Unless it is NULL, it says what is wrong with the origin, the spacing, the direction or the
     * whole extent. */
    const char *fault;
    bool has_old_node_order; /* Higher-order hexahedra have two edges the other way round. */
    bool prefers_old_faces;  /* It decides which layout of polyhedra counts if a piece has both. */
    /* These tell the budget what it has cost to describe the file. */
    int64_t elements, parsed_size;
    bool is_unfinished; /* It is an index whose files a conversion was replacing when it stopped. */
};

/* The functions may run on several threads at once, unless `needs_calling_thread` is set. */
struct vtkp_backend {
    const char *signature; /* Its files start with this text. */
    int (*describe)(const struct vtkp_call *call, struct vtkp_input_file *file);
    /* Fills in `stored`, whose input is open. With `only_measures`, it need set only the length and
     * the number of blocks. */
    int (*open_array)(const struct vtkp_call *call, const struct vtkp_input_file *file,
                      const void *handle, bool only_measures, struct vtkp_stored *stored);
    /* Visits all arrays, also those that no part declares, until a visit fails. */
    int (*visit_arrays)(const struct vtkp_input_file *file,
                        int (*visit)(void *state, const void *handle), void *state);
    /* It is NULL unless the steps and blocks of a file lie within that file. It describes one of
     * them in `file`, which is the same file opened again. The index stays open for as long as
     * `file` does. */
    int (*describe_part)(const struct vtkp_call *call, const struct vtkp_input_file *index,
                         const struct vtkp_part *part, struct vtkp_input_file *file);
    /* Releases what the arena does not hold, also after a failure to describe. It may be NULL. */
    void (*close)(struct vtkp_input_file *file);
    bool needs_calling_thread;
};

/* Gives the part's declaration of that place and name, whose handle is NULL if it is new. Returns
 * NULL if memory runs out. */
VTKP_INLINE struct vtkp_declaration *
vtkp_declare(struct vtkp_input_file *file, struct vtkp_part *part, int place, const char *name)
{
    struct vtkp_map_entry *entry = vtkp_map_add(&part->arrays, &file->arena, place, name);
    if (entry && !entry->value &&
        (entry->value = vtkp_arena_take(&file->arena, sizeof(struct vtkp_declaration))))
        ((struct vtkp_declaration *)entry->value)->number = entry->position;
    return entry ? entry->value : NULL;
}

/* Returns NULL if the part has no such array. */
VTKP_INLINE struct vtkp_declaration *vtkp_declared(const struct vtkp_part *part, int place,
                                                   const char *name)
{
    const struct vtkp_map_entry *entry = vtkp_map_find(&part->arrays, place, name);
    return entry ? entry->value : NULL;
}

/* Opens an array of the file. The caller closes `stored` whatever the status. */
VTKP_INLINE int vtkp_open_array(const struct vtkp_call *call, const struct vtkp_input_file *file,
                                const void *handle, bool only_measures, struct vtkp_stored *stored)
{
    VTKP_TRY(vtkp_begin_stored(call, &file->input, file->absolute, stored));
    return file->backend->open_array(call, file, handle, only_measures, stored);
}

#endif
