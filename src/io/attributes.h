#ifndef VTKP_IO_ATTRIBUTES_H
#define VTKP_IO_ATTRIBUTES_H

#include "base/bits.h"
#include "base/memory.h"

/* Gives a private file the extended attributes and the ACL of the file at `model`, as far as the
 * process may. An ACL brings its mode with it, and without that ACL the mode could allow too much.
 * So `may_set_mode` is true only if no ACL is involved. Returns 0 or an errno value. */
int vtkp_copy_attributes(int descriptor, const char *model, bool has_same_group,
                         const struct vtkp_allocator *allocator, bool *may_set_mode);

#endif
