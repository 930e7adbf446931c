/* Chunks for H5Z-ZFP. ZFP promises its tolerance only for finite values and within its precision,
 * so every chunk is decoded again and compared. */
#include "hdf5/zfp.h"

#if VTKP_HAVE_ZFP
#include <math.h>
#include <zfp.h>

#include "base/number.h"

#define INSTEAD "; codec=delta can"

/* ZFP has a stream for its settings, and another for its bits. */
struct coder {
    zfp_field *field;
    zfp_stream *settings;
    bitstream *bits;
};

/* The padded box becomes a field without the axes of length 1. */
static bool open_coder(struct coder *coder, const struct vtkp_chunk *chunk, double tolerance)
{
    size_t sides[VTKP_CHUNK_AXES] = { 0, 0, 0 };
    for (int axis = VTKP_CHUNK_AXES, used = 0; axis-- > 0;)
        if (chunk->padded[axis] > 1)
            sides[used++] = (size_t)chunk->padded[axis];
    zfp_type type = chunk->type == VTKP_FLOAT32 ? zfp_type_float : zfp_type_double;
    *coder = (struct coder){ zfp_field_3d(NULL, type, sides[0], sides[1], sides[2]),
                             zfp_stream_open(NULL), NULL };
    if (!coder->field || !coder->settings)
        return false;
    if (tolerance > 0)
        zfp_stream_set_accuracy(coder->settings, tolerance);
    else
        zfp_stream_set_reversible(coder->settings);
    return true;
}

static bool attach_bits(struct coder *coder, void *bytes, size_t size)
{
    coder->bits = bytes ? stream_open(bytes, size) : NULL;
    zfp_stream_set_bit_stream(coder->settings, coder->bits);
    return coder->bits != NULL;
}

static void close_coder(const struct coder *coder)
{
    zfp_field_free(coder->field);
    zfp_stream_close(coder->settings);
    stream_close(coder->bits);
}

size_t vtkp_zfp_parameters(const struct vtkp_chunk *chunk,
                           unsigned parameters[VTKP_ZFP_MOST_PARAMETERS])
{
    enum { FILTER_VERSION = 0x110 };
    _Alignas(uint64_t) uint8_t header[4 * VTKP_ZFP_MOST_PARAMETERS] = { 0 };
    struct coder coder;
    size_t count = 0;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    if (open_coder(&coder, chunk, chunk->max_error) && attach_bits(&coder, header, sizeof header)) {
        count = 1 + (zfp_write_header(coder.settings, coder.field, ZFP_HEADER_FULL) + 31) / 32;
        zfp_stream_flush(coder.settings);
    }
    vtkp_leave_default_arithmetic(&host);
    close_coder(&coder);
    parameters[0] = (unsigned)ZFP_VERSION << 16 | ZFP_CODEC << 12 | FILTER_VERSION;
    for (size_t i = 1; i < count; i++)
        parameters[i] = (uint32_t)vtkp_load64(header + 4 * (i - 1));
    return count;
}

/* Fills the padding with the nearest values, as a step to 0 would cost bits. */
static void pad(const struct vtkp_chunk *chunk, const uint8_t *values, uint8_t *to)
{
    const int64_t size = vtkp_type_size(chunk->type), *lengths = chunk->lengths;
    for (int64_t z = 0; z < chunk->padded[0]; z++)
        for (int64_t y = 0; y < chunk->padded[1]; y++) {
            int64_t row = VTKP_MIN(z, lengths[0] - 1) * lengths[1] + VTKP_MIN(y, lengths[1] - 1);
            memcpy(to, values + row * lengths[2] * size, (size_t)(lengths[2] * size));
            to += lengths[2] * size;
            for (int64_t x = lengths[2]; x < chunk->padded[2]; x++, to += size)
                memcpy(to, to - size, (size_t)size);
        }
}

VTKP_INLINE double value_at(int type, const uint8_t *values, int64_t index)
{
    return vtkp_load_real(type, values + index * vtkp_type_size(type));
}

static const char *check_values(const struct vtkp_chunk *chunk, const uint8_t *values)
{
    for (int64_t i = 0; i < vtkp_box_tuples(chunk->padded); i++) {
        double value = value_at(chunk->type, values, i);
        if (!isfinite(value))
            return "under an error bound, codec 'zfp' cannot keep NaN or Inf" INSTEAD;
        if (value == chunk->fill)
            return "under an error bound, codec 'zfp' cannot keep the fill value" INSTEAD;
    }
    return NULL;
}

static const char *compare(const struct vtkp_box *box, const uint8_t *given, const uint8_t *decoded)
{
    const struct vtkp_chunk *chunk = &box->chunk;
    if (box->array_error == 0)
        return memcmp(given, decoded, vtkp_box_bytes(chunk, chunk->padded)) == 0
                   ? NULL
                   : "codec 'zfp' cannot keep these values exactly" INSTEAD;
    for (int64_t i = 0; i < vtkp_box_tuples(chunk->padded); i++) {
        double value = value_at(chunk->type, decoded, i);
        double error = fabs(value - value_at(chunk->type, given, i));
        /* The difference may have been rounded down to the bound. */
        if (!(error < chunk->max_error || error == 0))
            return "codec 'zfp' cannot keep so tight an error bound for these values" INSTEAD;
        if (value == chunk->fill)
            return "codec 'zfp' cannot keep other values from becoming the fill value" INSTEAD;
    }
    return NULL;
}

static int round_trip(struct coder *coder, struct vtkp_box *box)
{
    const struct vtkp_chunk *chunk = &box->chunk;
    size_t size = vtkp_box_bytes(chunk, chunk->padded);
    size_t capacity = zfp_stream_maximum_size(coder->settings, coder->field);
    uint8_t *padded = vtkp_buffer_reuse(box->scratch, 2 * size);
    if (!padded || !attach_bits(coder, vtkp_buffer_reuse(box->out, capacity), capacity))
        return VTKP_ERROR_MEMORY;
    pad(chunk, box->values, padded);
    if (VTKP_BIG_ENDIAN)
        vtkp_swap_bytes(padded, padded, size, (size_t)vtkp_type_size(chunk->type));
    box->refusal = box->array_error > 0 ? check_values(chunk, padded) : NULL;
    if (VTKP_BIG_ENDIAN && stream_word_bits != 8)
        box->refusal = "on this processor, H5Z-ZFP needs a libzfp with 8-bit stream words";
    if (box->refusal)
        return VTKP_ERROR_DATA;
    zfp_field_set_pointer(coder->field, padded);
    box->out->size = zfp_compress(coder->settings, coder->field);
    zfp_stream_rewind(coder->settings);
    zfp_field_set_pointer(coder->field, padded + size);
    box->refusal = box->out->size > 0 && zfp_decompress(coder->settings, coder->field) > 0
                       ? compare(box, padded, padded + size)
                       : "libzfp has failed";
    return box->refusal ? VTKP_ERROR_DATA : VTKP_OK;
}

static int compress(VTKP_UNUSED struct vtkp_compressor *compressor, struct vtkp_box *box)
{
    struct coder coder;
    int status = open_coder(&coder, &box->chunk, box->array_error) ? round_trip(&coder, box)
                                                                   : VTKP_ERROR_MEMORY;
    close_coder(&coder);
    return status;
}

/* This counts towards max-memory. Noise grows a little, and more in a box that is thinner than a
 * tile. The buffer itself is sized by libzfp. */
static size_t bound(size_t size)
{
    return 2 * size;
}

static const struct vtkp_box_codec boxes = {
    .tile = 4,
    .least_tuples = 2, /* H5Z-ZFP takes no chunk of one value. */
    /* ZFP's header has 16 bits for each of three axes. The other two are at least 2 long, so this
     * limit keeps every axis within that. */
    .most_tuples = 1 << 18,
    /* Tiles are encoded on their own, so small samples compress as well as large ones, and more of
     * them cover the array better. */
    .sample_tuples = 256,
    .least_samples = 64,
    .compress = compress,
};
#else
size_t vtkp_zfp_parameters(VTKP_UNUSED const struct vtkp_chunk *chunk,
                           unsigned parameters[VTKP_ZFP_MOST_PARAMETERS])
{
    parameters[0] = 0;
    return 0;
}
#endif

const struct vtkp_codec_info vtkp_linked_zfp = {
    .name = "zfp",
    .largest_block = VTKP_LARGEST_BLOCK,
    .state_per_byte = 1,
#if VTKP_HAVE_ZFP
    .bound = bound,
    .boxes = &boxes,
#endif
};
