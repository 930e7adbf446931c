/* The names in a group, and the attributes of a group or dataset. */
#ifndef VTKP_HDF5_READ_GROUPS_H
#define VTKP_HDF5_READ_GROUPS_H

#include "hdf5/read/session.h"

struct vtkp_h5_name {
    const char *text;
    struct vtkp_h5_name *next;
};

/* The path starts at the file's root. */
bool vtkp_h5_exists(struct vtkp_h5_session *session, const char *path);

/* Lists a group's members by name, or with `by_creation` in the order of creation if the group
 * tracks that. A missing group has no names. The list lasts as long as the file. */
const struct vtkp_h5_name *vtkp_h5_names(struct vtkp_h5_session *session, const char *group,
                                         bool by_creation);

/* These read an attribute of the object at `path`, which is relative to `place`. The text lasts
 * until the session ends, and is NULL if the attribute is missing or is not a string. */
const char *vtkp_h5_get_text(struct vtkp_h5_session *session, hid_t place, const char *path,
                             const char *name);

/* Returns false if it is missing, and fails unless it has `count` numbers. */
bool vtkp_h5_get_numbers(struct vtkp_h5_session *session, hid_t place, const char *path,
                         const char *name, double *numbers, int count);

/* Reads integers that must exist and fit 32 bits. The path starts at the file's root. */
void vtkp_h5_get_integers(struct vtkp_h5_session *session, const char *path, const char *name,
                          int64_t *integers, int count);

#endif
