/* Gathers neighbouring blocks together where they share cache lines, as when z runs fastest in
 * memory. See docs/layouts.md. */
#ifndef VTKP_BLOCK_BANDS_H
#define VTKP_BLOCK_BANDS_H

#include "block/sweep.h"
#include "parallel/ring.h"

/* All zeros is for a file whose blocks are each gathered alone. */
struct vtkp_bands {
    struct vtkp_ring ring;
    struct vtkp_entry_bands *of_entries;
};

/* Plans the bands of those entries that have parts in the sweep, and adds their memory to it. */
int vtkp_open_bands(const struct vtkp_call *call, const struct vtkp_contents *contents,
                    struct vtkp_sweep *sweep, struct vtkp_bands *bands);
void vtkp_close_bands(const struct vtkp_call *call, struct vtkp_bands *bands);

/* Does what vtkp_encode_block() does, after helping to gather the block's band. */
void vtkp_encode_in_band(const struct vtkp_bands *bands, const struct vtkp_sweep_part *part,
                         struct vtkp_worker *worker);

#endif
