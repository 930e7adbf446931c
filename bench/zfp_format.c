/* An array as ZFP's own stream in memory, at a fixed accuracy. */
#include "trial.h"

#if VTKP_HAVE_ZFP
#include <stdlib.h>
#include <zfp.h>

#include "array/type.h"

static size_t capacity_of(const struct trial *trial)
{
    return (size_t)(2 * trial->sample->size + (1 << 20));
}

static bool open_stream(struct trial *trial)
{
    trial->state = allocate(capacity_of(trial));
    return true;
}

static zfp_field *field_of(const struct sample *sample, bool is_apart, int component)
{
    size_t n[4] = { (size_t)sample->components }, count = !is_apart;
    for (int axis = 0; axis < 3; axis++)
        if (axis == 0 || sample->dims[axis] > 1)
            n[count++] = (size_t)sample->dims[axis];
    zfp_field *field =
        zfp_field_1d(sample->bytes + (ptrdiff_t)component * vtkp_type_size(sample->type),
                     sample->type == VTKP_FLOAT32 ? zfp_type_float : zfp_type_double, n[0]);
    zfp_field_set_size_4d(field, n[0], n[1], n[2], n[3]);
    ptrdiff_t x = is_apart ? sample->components : 1, y = x * (ptrdiff_t)n[0],
              z = y * (ptrdiff_t)n[1];
    zfp_field_set_stride_4d(field, x, y, z, z * (ptrdiff_t)n[2]);
    return field;
}

static void run_zfp(struct trial *trial, bool decodes)
{
    const struct sample *sample = decodes ? &trial->restored : trial->sample;
    bool is_apart = trial->compressor->format == &zfp_apart_format || sample->components == 1;
    bitstream *bits = stream_open(trial->state, capacity_of(trial));
    zfp_stream *stream = zfp_stream_open(bits);
    zfp_stream_set_accuracy(stream, trial->bound);
    for (int component = 0; component < (is_apart ? sample->components : 1); component++) {
        zfp_field *field = field_of(sample, is_apart, component);
        trial->stored_size =
            (int64_t)(decodes ? zfp_decompress(stream, field) : zfp_compress(stream, field));
        zfp_field_free(field);
        if (trial->stored_size == 0)
            die("ZFP fails on %s", sample->name);
    }
    zfp_stream_close(stream);
    stream_close(bits);
}

static void encode(void *trial)
{
    run_zfp(trial, false);
}

static bool finish(struct trial *trial)
{
    return trial->stored_size > 0;
}

static void decode(void *trial)
{
    run_zfp(trial, true);
}

static void close_stream(struct trial *trial)
{
    free(trial->state);
}

const struct format zfp_format = { open_stream, encode, NULL, finish, decode, close_stream };
const struct format zfp_apart_format = { open_stream, encode, NULL, finish, decode, close_stream };
#endif
