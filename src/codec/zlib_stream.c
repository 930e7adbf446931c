/* The expanding half of every codec that writes zlib streams. */
#include "base/cpu.h"
#include "codec/codec.h"

int vtkp_inflate_blocks(struct vtkp_expander *expander, const struct vtkp_expansion *blocks,
                        size_t count, size_t *damaged)
{
    if (!expander->state)
        expander->state = vtkp_allocate(expander->allocator, vtkp_inflate_scratch_size());
    if (!expander->state)
        return VTKP_ERROR_MEMORY;
    *damaged =
        vtkp_inflate_streams(expander->state, vtkp_cpu_resolve(VTKP_CPU_AUTO), blocks, count);
    return *damaged == count ? VTKP_OK : VTKP_ERROR_DATA;
}

int vtkp_inflate(struct vtkp_expander *expander, const uint8_t *data, size_t size, uint8_t *out,
                 size_t out_size)
{
    size_t damaged;
    return vtkp_inflate_blocks(expander, &(struct vtkp_expansion){ data, size, out, out_size }, 1,
                               &damaged);
}

void vtkp_free_inflater(struct vtkp_expander *expander)
{
    vtkp_release(expander->allocator, expander->state);
}
