/* What is known of a dataset: its shape, its type and how it is stored. HDF5 is asked once. */
#ifndef VTKP_HDF5_READ_DATASET_H
#define VTKP_HDF5_READ_DATASET_H

#include "hdf5/read/session.h"
#include "read/tiles.h"

enum {
    /* These are the step, z, y, x and the component. */
    VTKP_H5_MOST_AXES = 5,
    /* HDF5 keeps up to this much of a dataset's expanded chunks. */
    VTKP_H5_CHUNK_CACHE = 8 << 20,
};

/* The filters that are undone on our threads. A dataset has them in this order. */
struct vtkp_h5_filters {
    bool are_ours, has_shuffle;
    const struct vtkp_codec_info *codec; /* It may be NULL. */
};

struct vtkp_h5_dataset {
    const char *file, *path; /* `file` is NULL for the file that is being read. */
    const char *name;        /* It is for messages. */
    const char *location;    /* This is the file that it lies in, behind any external link. */
    struct vtkp_linked_file linked; /* Its size is 0 unless that is another file. */
    hid_t id;                       /* It is invalid while the dataset is closed. */

    const char *fault; /* It says why the values cannot be read. */
    int type;
    bool is_big_endian;
    bool is_converted; /* The stored type differs from `type`, so HDF5 must convert the values. */
    int axes;
    /* A scalar counts as having one axis. A dataset without chunks gets nominal ones, which are the
     * parts in which HDF5 is asked to read it. */
    int64_t lengths[VTKP_H5_MOST_AXES], values, chunk[VTKP_H5_MOST_AXES], chunk_values;
    H5D_layout_t layout;
    int64_t position;               /* Contiguous data starts here; or else it is VTKP_UNKNOWN. */
    int64_t stored_size, file_size; /* The first is VTKP_UNKNOWN until it is needed. */
    struct vtkp_h5_filters filters;
    const char *compressor;
    int most_expansion;

    struct vtkp_h5_mappings *mappings; /* These three are NULL until they are needed. */
    struct vtkp_declaration *labels;
    int64_t *table;
    /* These remember how the dataset was last used, to notice rows or chunks that are used
     * again. */
    int64_t latest_step, latest_use[3], latest_row;
};

/* Gives the dataset `name` of a group in the file that is read, or NULL if there is none. */
struct vtkp_h5_dataset *vtkp_h5_find(struct vtkp_h5_session *session, const char *group,
                                     const char *name);

/* Gives a dataset that must exist. `file` is NULL for the file that is being read. */
struct vtkp_h5_dataset *vtkp_h5_dataset_at(struct vtkp_h5_session *session, const char *file,
                                           const char *path);

/* Opens the dataset if it is closed. Only a few stay open, so the id lasts until the next call that
 * may open another. */
hid_t vtkp_h5_id(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset);

/* Has HDF5 read a box, packed, as values of the type `memory`. */
void vtkp_h5_read(struct vtkp_h5_session *session, struct vtkp_h5_dataset *dataset,
                  const int64_t *start, const int64_t *count, hid_t memory, void *values);

/* Gives the type of the values that the dataset stands for, in its own byte order. */
hid_t vtkp_h5_value_type(const struct vtkp_h5_dataset *dataset);

/* Opens a file for reading: from the disk, or from `memory` unless that is NULL. */
hid_t vtkp_h5_open_file(struct vtkp_h5_session *session, const char *path,
                        const struct vtkp_input *memory);

#endif
