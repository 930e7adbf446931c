/* Makes HDF5 objects, and turns HDF5's failures into messages. */
#ifndef VTKP_HDF5_OBJECTS_H
#define VTKP_HDF5_OBJECTS_H

#include <vtkpress/hdf5.h>

#include "block/entry.h"

/* Keeps the first failure of a run of calls, so that one check after them is enough. A call with an
 * invalid id fails in turn, and does no harm. */
struct vtkp_h5 {
    struct vtkp_error *error;
    int status;
    H5E_auto2_t callers_printer;
    void *printers_data;
};

/* Between these two calls HDF5 prints no errors. The second returns the first failure. */
struct vtkp_h5 vtkp_enter_h5(struct vtkp_error *error);
int vtkp_leave_h5(const struct vtkp_h5 *h5);

/* Notes a failure if `result`, an id or a status of HDF5, is negative. Returns `result`. */
hid_t vtkp_h5_check(struct vtkp_h5 *h5, hid_t result);

/* Closes an id of any kind, and ignores an invalid one. */
void vtkp_h5_close(struct vtkp_h5 *h5, hid_t id);

/* These give HDF5's type for a file, which is little-endian, and for a 64-bit value in memory.
 * Neither needs closing. */
hid_t vtkp_h5_stored_type(int type);
hid_t vtkp_h5_native_type(int type);

/* The caller closes the ids that these return. */
hid_t vtkp_h5_space(struct vtkp_h5 *h5, int64_t axes, const int64_t *lengths);
hid_t vtkp_h5_group(struct vtkp_h5 *h5, hid_t parent, const char *name, bool is_ordered);
hid_t vtkp_h5_properties(struct vtkp_h5 *h5);
/* Creates a dataset, and closes the space and the properties. */
hid_t vtkp_h5_dataset(struct vtkp_h5 *h5, hid_t parent, const char *name, hid_t type, hid_t space,
                      hid_t properties);

void vtkp_h5_set_chunk(struct vtkp_h5 *h5, hid_t properties, const struct vtkp_shape *shape);
void vtkp_h5_put_chunk(struct vtkp_h5 *h5, hid_t dataset, const struct vtkp_shape *shape,
                       int64_t chunk, const void *bytes, size_t size);

/* These set attributes, and replace any of the same name. New numbers must be as many as the
 * old. */
void vtkp_h5_numbers(struct vtkp_h5 *h5, hid_t owner, const char *name, int type,
                     const void *values, int64_t count);
void vtkp_h5_text(struct vtkp_h5 *h5, hid_t owner, const char *name, const char *text);
void vtkp_h5_rounding(struct vtkp_h5 *h5, hid_t owner, const struct vtkp_rounding *rounding);

#endif
