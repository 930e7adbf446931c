/* Error-bounded output on one core, beside ZFP at the same bound. Both write into memory. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#if VTKP_HAVE_ZFP
#include <zfp.h>
#endif

#include "array/type.h"
#include "write_case.h"

enum { RUNS = 11 };

/* `options` is NULL for ZFP, which takes the components apart, or as one more dimension. */
static const struct compressor {
    const char *name, *options;
    bool takes_components_apart;
} compressors[] = {
#if VTKP_HAVE_ZFP
    { "ZFP", NULL, false },
    { "ZFP by component", NULL, true },
#endif
    { "fast", "codec=fast", false },
    { "fast with predict=off", "codec=fast predict=off", false },
#if VTKP_HAVE_LIBDEFLATE
    { "libdeflate 6", "codec=libdeflate", false },
    { "libdeflate 6 with predict=off", "codec=libdeflate predict=off", false },
#endif
};

enum { COMPRESSORS = VTKP_COUNT_OF(compressors) };

struct trial {
    const struct compressor *compressor;
    const struct sample *sample;
    double bound;
    vtkp_context *context;
    const vtkp_dataset *image;
    uint8_t *out;
    int64_t size, room;
};

static double value_at(int type, const uint8_t *values, int64_t index)
{
    return type == VTKP_FLOAT32 ? (double)VTKP_LOAD_AS(float, values + 4 * index)
                                : VTKP_LOAD_AS(double, values + 8 * index);
}

static double range_of(const struct sample *sample)
{
    double low = (double)INFINITY, high = -low;
    for (int64_t i = 0; i < sample->size / vtkp_type_size(sample->type); i++) {
        /* Not fmin() and fmax(), on whose reductions GCC 12 for ARM crashes. */
        double value = value_at(sample->type, sample->bytes, i);
        low = VTKP_MIN(value, low);
        high = VTKP_MAX(value, high);
    }
    return high - low;
}

#if VTKP_HAVE_ZFP
static zfp_field *field_of(const struct trial *trial, uint8_t *values, int component)
{
    const struct sample *sample = trial->sample;
    bool is_apart = trial->compressor->takes_components_apart || sample->components == 1;
    size_t n[4] = { (size_t)sample->components }, count = !is_apart;
    for (int axis = 0; axis < 3; axis++)
        if (axis == 0 || sample->dims[axis] > 1)
            n[count++] = (size_t)sample->dims[axis];
    zfp_field *field =
        zfp_field_1d(values + (ptrdiff_t)component * vtkp_type_size(sample->type),
                     sample->type == VTKP_FLOAT32 ? zfp_type_float : zfp_type_double, n[0]);
    zfp_field_set_size_4d(field, n[0], n[1], n[2], n[3]);
    ptrdiff_t x = is_apart ? sample->components : 1, y = x * (ptrdiff_t)n[0],
              z = y * (ptrdiff_t)n[1];
    zfp_field_set_stride_4d(field, x, y, z, z * (ptrdiff_t)n[2]);
    return field;
}

/* Expands into `restored`, or compresses if that is NULL. */
static void run_zfp(struct trial *trial, uint8_t *restored)
{
    bitstream *bits = stream_open(trial->out, (size_t)trial->room);
    zfp_stream *stream = zfp_stream_open(bits);
    zfp_stream_set_accuracy(stream, trial->bound);
    int fields = trial->compressor->takes_components_apart ? trial->sample->components : 1;
    for (int component = 0; component < fields; component++) {
        zfp_field *field = field_of(trial, restored ? restored : trial->sample->bytes, component);
        trial->size =
            (int64_t)(restored ? zfp_decompress(stream, field) : zfp_compress(stream, field));
        zfp_field_free(field);
        if (trial->size == 0)
            die("ZFP fails on %s", trial->sample->name);
    }
    zfp_stream_close(stream);
    stream_close(bits);
}
#else
static void run_zfp(struct trial *trial, const uint8_t *restored)
{
    (void)restored;
    die("%s is not built in", trial->compressor->name);
}
#endif

static int write_at(void *user, const void *bytes, int64_t size, int64_t position)
{
    struct trial *trial = user;
    if (position + size > trial->room)
        return -1;
    memcpy(trial->out + position, bytes, (size_t)size);
    trial->size = VTKP_MAX(trial->size, position + size);
    return 0;
}

static int append(void *user, const void *bytes, int64_t size)
{
    return write_at(user, bytes, size, ((struct trial *)user)->size);
}

static void compress(void *state)
{
    struct trial *trial = state;
    trial->size = 0;
    if (trial->context)
        check(trial->context,
              vtkp_write_callback(trial->context, trial->image, append, write_at, trial));
    else
        run_zfp(trial, NULL);
}

/* In parts of the bound. */
static double measure_error(struct trial *trial)
{
    const struct sample *sample = trial->sample;
    struct sample restored = *sample;
    restored.bytes = allocate((size_t)sample->size);
    if (trial->context) {
        const vtkp_array destination = view_of(&restored);
        vtkp_reader *reader;
        check(trial->context,
              vtkp_reader_open_memory(trial->context, trial->out, trial->size, &reader));
        check(trial->context, vtkp_read_array(reader, 0, &destination));
        vtkp_reader_close(reader);
    } else {
        run_zfp(trial, restored.bytes);
    }
    double largest = 0;
    for (int64_t i = 0; i < sample->size / vtkp_type_size(sample->type); i++)
        largest = VTKP_MAX(fabs(value_at(sample->type, sample->bytes, i) -
                                value_at(sample->type, restored.bytes, i)),
                           largest);
    free(restored.bytes);
    if (trial->context && largest > trial->bound)
        die("%s: an error of %g breaks the bound of %g", sample->name, largest, trial->bound);
    return largest / trial->bound;
}

struct figures {
    double log_ratio, log_speed, error;
};

static void run_sample(const struct sample *sample, struct figures *sums)
{
    struct trial trials[COMPRESSORS];
    struct contender contenders[COMPRESSORS];
    const vtkp_array array = view_of(sample);
    vtkp_dataset *image = image_of(&array, 0);
    for (int i = 0; i < COMPRESSORS; i++) {
        const char *own = compressors[i].options;
        int64_t room = 2 * sample->size + (1 << 20);
        trials[i] =
            (struct trial){ &compressors[i],
                            sample,
                            strtod(options.bound, NULL) * range_of(sample),
                            own ? new_context("threads=1 rel-error=%s %s", options.bound, own)
                                : NULL,
                            image,
                            allocate((size_t)room),
                            0,
                            room };
        contenders[i] = (struct contender){ compress, NULL, &trials[i], 0 };
    }
    race(contenders, COMPRESSORS, RUNS);
    begin_table(sample->name, suits_relative_bound(sample) ? "" : "not in the means",
                "compressor,ratio,MB/s,maximum error / bound");
    for (int i = 0; i < COMPRESSORS; i++) {
        /* Without the XML, which does not grow with the array. */
        int64_t size = trials[i].context
                           ? vtkp_report_int(trials[i].context, VTKP_REPORT_STORED_BYTES, 0)
                           : trials[i].size;
        double ratio = (double)sample->size / (double)size;
        double speed = 1e-6 * (double)sample->size / contenders[i].seconds;
        double error = measure_error(&trials[i]);
        print_row("%s,%.2f,%.0f,%.4f", compressors[i].name, ratio, speed, error);
        if (suits_relative_bound(sample))
            sums[i] =
                (struct figures){ sums[i].log_ratio + log(ratio), sums[i].log_speed + log(speed),
                                  fmax(sums[i].error, error) };
        vtkp_context_destroy(trials[i].context);
        free(trials[i].out);
    }
    vtkp_dataset_destroy(image);
}

void run_lossy_suite(void)
{
    struct sample *samples;
    struct figures sums[COMPRESSORS] = { { 0, 0, 0 } };
    int count = load_samples(&samples), counted = 0;
    if (!options.as_csv)
        printf("The bound is %s of each array's range.%s\n\n", options.bound,
               VTKP_HAVE_ZFP ? "" : " Install libzfp-dev to see ZFP beside it.");
    for (int i = 0; i < count; i++)
        if (!vtkp_is_integer_type(samples[i].type)) {
            run_sample(&samples[i], sums);
            counted += suits_relative_bound(&samples[i]);
        }
    begin_table("means", "geometric",
                "compressor,arrays,ratio,MB/s,against the first,maximum error / bound");
    for (int i = 0; counted > 0 && i < COMPRESSORS; i++)
        print_row("%s,%d,%.2f,%.0f,%.2f,%.4f", compressors[i].name, counted,
                  exp(sums[i].log_ratio / counted), exp(sums[i].log_speed / counted),
                  exp((sums[i].log_speed - sums[0].log_speed) / counted), sums[i].error);
    free_samples(samples, count);
}
