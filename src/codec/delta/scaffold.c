/* Stands in until the codec is there: it stores the values after a copy of the description. */
#include "codec/delta/delta.h"
size_t vtkp_delta_bound(size_t size)
{
    return size + sizeof(struct vtkp_chunk);
}
bool vtkp_delta_encode(struct vtkp_compressor *c, const struct vtkp_chunk *chunk,
                       const uint8_t *values, uint8_t *out, size_t *out_size)
{
    (void)c;
    struct vtkp_chunk k;
    memset(&k, 0, sizeof k);
    k.type = chunk->type;
    k.components = chunk->components;
    memcpy(k.lengths, chunk->lengths, 24);
    memcpy(k.padded, chunk->padded, 24);
    memcpy(out, &k, sizeof k);
    size_t n = vtkp_box_bytes(chunk, chunk->lengths);
    memcpy(out + sizeof k, values, n);
    *out_size = n + sizeof k;
    return true;
}
int vtkp_delta_describe(const uint8_t *data, size_t size, struct vtkp_chunk *chunk)
{
    if (size < sizeof *chunk)
        return VTKP_ERROR_DATA;
    memcpy(chunk, data, sizeof *chunk);
    return VTKP_OK;
}
int vtkp_delta_decode(struct vtkp_expander *e, int cpu, const uint8_t *data, size_t size,
                      uint8_t *out, size_t out_size)
{
    (void)e;
    (void)cpu;
    struct vtkp_chunk k;
    VTKP_TRY(vtkp_delta_describe(data, size, &k));
    if (out_size != vtkp_box_bytes(&k, k.padded))
        return VTKP_ERROR_DATA;
    memset(out, 0, out_size);
    int64_t t = k.components * vtkp_type_size(k.type);
    data += sizeof k;
    for (int64_t z = 0; z < k.lengths[0]; z++)
        for (int64_t y = 0; y < k.lengths[1]; y++, data += k.lengths[2] * t)
            memcpy(out + (z * k.padded[1] + y) * k.padded[2] * t, data, (size_t)(k.lengths[2] * t));
    return VTKP_OK;
}
void vtkp_delta_free_decoder(struct vtkp_expander *e)
{
    (void)e;
}
