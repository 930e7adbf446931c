/* Blocks that were compressed elsewhere, such as in another process, and that a file may take as
 * they are. */
#ifndef VTKP_BLOCK_ENCODED_H
#define VTKP_BLOCK_ENCODED_H

#include "block/cache.h"

/* Writes only read it, so many may share it. */
struct vtkp_encoded {
    struct vtkp_cache cache; /* It has the blocks as bytes, and not shuffled. */
    struct vtkp_blocks blocks;
    struct vtkp_method method;
    int type;
};

/* If the entry has encoded blocks that suit its plan and the options, this makes them the plan's
 * cache and returns true. */
bool vtkp_adopt_encoded(const struct vtkp_options *options, const struct vtkp_settings *settings,
                        struct vtkp_entry *entry);

#endif
