/* Writes the files that one process has to itself. */
#ifndef VTKP_WRITE_FILES_H
#define VTKP_WRITE_FILES_H

#include "write/request.h"
#include "write/spread.h"

/* Makes one request for some consecutive leaves of a prepared bundle, none of which lies in a
 * shared file. It runs now, or as one task in the background, as the bundle's mode says; so it
 * follows vtkp_begin_write(). `index` may be NULL. */
int vtkp_write_own_files(const struct vtkp_spread *spread, int64_t first_leaf, int64_t leaf_count,
                         const struct vtkp_xml *index, struct vtkp_write_destination destination);

#endif
