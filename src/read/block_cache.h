/* The blocks that a reader has expanded last, so that small reads which lie close together, such as
 * one row after another, do not expand them again. Once reads go forward, it expands ahead of them
 * on all threads. */
#ifndef VTKP_READ_BLOCK_CACHE_H
#define VTKP_READ_BLOCK_CACHE_H

#include "read/selection.h"

/* Leaves `is_done` false for a read that the queue should do instead. That is a large one, one far
 * from the last, or one that has met a fault: the cache expands more than is asked for, so the
 * fault may not concern the read. */
int vtkp_read_through_cache(vtkp_reader *reader, const struct vtkp_selection *selection,
                            bool *is_done);

void vtkp_free_block_cache(vtkp_reader *reader);

#endif
