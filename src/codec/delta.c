/* The predictive codec's row in the table. */
#include "codec/delta/delta.h"

#include "base/cpu.h"

static int compress(struct vtkp_compressor *compressor, struct vtkp_box *box)
{
    size_t size = vtkp_box_bytes(&box->chunk, box->chunk.lengths);
    uint8_t *out = vtkp_buffer_reuse(box->out, vtkp_delta_bound(size));
    return out && vtkp_delta_encode(compressor, &box->chunk, box->values, out, &box->out->size)
               ? VTKP_OK
               : VTKP_ERROR_MEMORY;
}

static int expand(struct vtkp_expander *expander, const uint8_t *data, size_t size, uint8_t *out,
                  size_t out_size)
{
    return vtkp_delta_decode(expander, vtkp_cpu_resolve(VTKP_CPU_AUTO), data, size, out, out_size);
}

static const struct vtkp_box_codec boxes = {
    .takes_integers = true,
    .takes_tuples = true,
    .tile = 1,
    .least_tuples = 1,
    .most_tuples = INT64_MAX,
    /* Smaller boxes overestimate smooth fields by a tenth or more, for their faces and tables. */
    .sample_tuples = 1 << 15,
    .least_samples = 4,
    .compress = compress,
};

const struct vtkp_codec_info vtkp_codec_delta = {
    .name = "delta",
    .largest_block = VTKP_DELTA_LARGEST_CHUNK,
    .state_per_byte = VTKP_DELTA_STATE_PER_BYTE,
    .bound = vtkp_delta_bound,
    .boxes = &boxes,
    .expand = expand,
    .free_expander = vtkp_delta_free_decoder,
};
