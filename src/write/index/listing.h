/* Checks that the leaves of all ranks fit together, and prints the index of their files. */
#ifndef VTKP_WRITE_INDEX_LISTING_H
#define VTKP_WRITE_INDEX_LISTING_H

#include "write/spread.h"

/* Tells, alike on all ranks, whether there is anything to check or to print. */
bool vtkp_needs_listing(const struct vtkp_spread *spread);

/* Appends a record of each leaf that this process has. */
void vtkp_record_leaves(struct vtkp_buffer *records, const struct vtkp_spread *spread);

/* Takes the records of all ranks, and reorders them. Without an index, it only checks them. The
 * index of pieces needs a process that has the first piece. */
int vtkp_list_leaves(const struct vtkp_spread *spread, struct vtkp_buffer *records,
                     struct vtkp_xml *index);

#endif
