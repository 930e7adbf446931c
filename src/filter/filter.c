#include "filter/filter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "codec/delta/delta.h"
#include "filter/anchor.h"

/* HDF5's own constants. */
enum {
    MOST_AXES = 32,
    FLAG_REVERSE = 0x100,
    CLASS_INTEGER = 0,
    CLASS_FLOAT = 1,
    ORDER_LITTLE = 0,
    SIGN_NONE = 0,
    FILL_USER_DEFINED = 2,
    MESSAGE_MAJOR = 0,
    DEFAULT_STACK = 0,
};

/* These are the positions of the filter's parameters, which files store. A user gives the first two
 * or none. If the type is 0 or absent, a chunk is taken as plain bytes of any length. */
enum {
    MANTISSA,
    EXPONENT,
    TYPE,
    COMPONENTS,
    LENGTHS,
    FILL_LOW = LENGTHS + VTKP_CHUNK_AXES,
    FILL_HIGH,
    PARAMETERS
};

/* A last axis up to the size of a tensor is more likely a tuple than a row. The codec keeps up to
 * 16 components apart. */
enum { LONGEST_TUPLE = 9, MOST_COMPONENTS = 16 };

/* ---- Creating a dataset ---- */

static bool is_ieee(const struct vtkp_filter_calls *hdf5, int64_t type, size_t size)
{
    size_t fraction = size == 4 ? 23 : 52, exponent = 8 * size - 1 - fraction;
    size_t found[5], wanted[5] = { 8 * size - 1, fraction, exponent, 0, fraction };
    return hdf5->H5Tget_fields(type, &found[0], &found[1], &found[2], &found[3], &found[4]) >= 0 &&
           memcmp(found, wanted, sizeof found) == 0 &&
           hdf5->H5Tget_ebias(type) == ((size_t)1 << (exponent - 1)) - 1;
}

/* Returns the type as which the codec takes the elements, or 0 if it takes their bytes. */
static int numeric_type(const struct vtkp_filter_calls *hdf5, int64_t type)
{
    size_t size = hdf5->H5Tget_size(type);
    int kind = hdf5->H5Tget_class(type);
    if ((kind != CLASS_INTEGER && kind != CLASS_FLOAT) || size == 0 || size > 8 ||
        (size & (size - 1)) != 0 || hdf5->H5Tget_order(type) != ORDER_LITTLE)
        return 0;
    if (kind == CLASS_FLOAT && size >= 4 && is_ieee(hdf5, type, size))
        return size == 4 ? VTKP_FLOAT32 : VTKP_FLOAT64;
    bool is_unsigned = kind == CLASS_FLOAT || hdf5->H5Tget_sign(type) == SIGN_NONE;
    return VTKP_INT8 + 2 * (int)vtkp_floor_log2((uint32_t)size) + is_unsigned;
}

static double fill_value(const struct vtkp_filter_calls *hdf5, int64_t properties, int64_t type,
                         int numeric)
{
    int state = 0;
    uint8_t bytes[8] = { 0 };
    if (vtkp_is_integer_type(numeric) || hdf5->H5Pfill_value_defined(properties, &state) < 0 ||
        state != FILL_USER_DEFINED || hdf5->H5Pget_fill_value(properties, type, bytes) < 0)
        return (double)NAN;
    return vtkp_load_float_le(bytes, vtkp_type_size(numeric));
}

static const char *describe_chunks(const struct vtkp_filter_calls *hdf5, int64_t properties,
                                   int64_t type, unsigned parameters[PARAMETERS])
{
    uint64_t lengths[MOST_AXES + 1];
    int axes = hdf5->H5Pget_chunk(properties, MOST_AXES, lengths);
    if (axes < 1)
        return "the dataset has no chunks";
    uint64_t element = hdf5->H5Tget_size(type), bytes = element;
    for (int axis = 0; axis < axes; axis++)
        if (__builtin_mul_overflow(bytes, lengths[axis], &bytes) ||
            bytes > VTKP_DELTA_LARGEST_CHUNK)
            return "a chunk is larger than 2016 MiB";

    /* Each byte of an element that is not a number is predicted as a component of its own. */
    int numeric = numeric_type(hdf5, type);
    uint64_t components = numeric ? 1 : element;
    if (components > MOST_COMPONENTS) {
        lengths[axes++] = components;
        components = 1;
    } else if (axes > 1 && lengths[axes - 1] <= LONGEST_TUPLE &&
               lengths[axes - 1] * components <= MOST_COMPONENTS) {
        components *= lengths[--axes];
    }
    parameters[TYPE] = (unsigned)(numeric ? numeric : VTKP_UINT8);
    parameters[COMPONENTS] = (unsigned)components;
    for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++)
        parameters[LENGTHS + axis] = 1;
    for (int axis = 0; axis < axes; axis++)
        parameters[LENGTHS + VTKP_MAX(axis + VTKP_CHUNK_AXES - axes, 0)] *= (unsigned)lengths[axis];

    double fill = fill_value(hdf5, properties, type, numeric);
    /* Platforms differ in the bits of NAN, and files must not. */
    uint64_t fill_bits = isnan(fill) ? UINT64_MAX : VTKP_LOAD_AS(uint64_t, &fill);
    parameters[FILL_LOW] = (uint32_t)fill_bits;
    parameters[FILL_HIGH] = (uint32_t)(fill_bits >> 32);
    return NULL;
}

const char *vtkp_filter_set_local(const struct vtkp_filter_calls *hdf5, int64_t properties,
                                  int64_t type)
{
    unsigned flags, given[PARAMETERS] = { 0 };
    size_t count = PARAMETERS;
    if (hdf5->H5Pget_filter_by_id2(properties, VTKP_FILTER_NUMBER, &flags, &count, given, 0, NULL,
                                   NULL) < 0)
        return "cannot get the parameters";
    /* A copy of a dataset comes with all parameters, but its chunks may have another shape. */
    if (count != 0 && count != TYPE && count != PARAMETERS)
        return "give no parameters to keep every bit, or m and e for an error of at most m * 10^-e";
    unsigned parameters[PARAMETERS] = { given[MANTISSA], given[EXPONENT] };

    /* After another filter the bytes are no longer values, and their number is unknown. */
    if (hdf5->H5Pget_filter2(properties, 0, NULL, NULL, NULL, 0, NULL, NULL) ==
        VTKP_FILTER_NUMBER) {
        const char *cause = describe_chunks(hdf5, properties, type, parameters);
        if (cause)
            return cause;
    }
    if (hdf5->H5Pmodify_filter(properties, VTKP_FILTER_NUMBER, flags, PARAMETERS, parameters) < 0)
        return "cannot set the parameters";
    return NULL;
}

/* ---- Filtering a chunk ---- */

static const char out_of_memory[] = "out of memory";

/* Text without a decimal point gives the nearest double in every locale. */
static double error_bound(const unsigned parameters[])
{
    char text[32];
    int length = snprintf(text, sizeof text, "%ue-%u", parameters[MANTISSA], parameters[EXPONENT]);
    return length > 0 ? strtod(text, NULL) : 0;
}

/* Returns false unless the parameters, which come from a file, describe a chunk of that size. */
static bool read_parameters(size_t count, const unsigned parameters[], size_t size,
                            struct vtkp_chunk *chunk)
{
    *chunk = (struct vtkp_chunk){ VTKP_UINT8, 1, { 1, 1, (int64_t)size }, .fill = (double)NAN };
    if (count >= PARAMETERS && parameters[TYPE] != 0) {
        if (parameters[TYPE] > VTKP_FLOAT64)
            return false;
        chunk->type = (int)parameters[TYPE];
        chunk->components = parameters[COMPONENTS];
        for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++)
            chunk->lengths[axis] = parameters[LENGTHS + axis];
    }
    if (!vtkp_is_integer_type(chunk->type)) {
        uint64_t fill_bits = (uint64_t)parameters[FILL_HIGH] << 32 | parameters[FILL_LOW];
        chunk->fill = VTKP_LOAD_AS(double, &fill_bits);
        chunk->max_error = error_bound(parameters);
    }
    memcpy(chunk->padded, chunk->lengths, sizeof chunk->padded);
    int64_t bytes = chunk->components * vtkp_type_size(chunk->type);
    for (int axis = 0; axis < VTKP_CHUNK_AXES; axis++)
        if (!vtkp_multiply(bytes, chunk->lengths[axis], &bytes))
            return false;
    return bytes > 0 && bytes <= VTKP_DELTA_LARGEST_CHUNK && (size_t)bytes == size;
}

/* A filter's result. Its bytes must be freed also after a failure. */
struct result {
    uint8_t *bytes;
    size_t size, capacity;
};

static const char *encode(size_t count, const unsigned parameters[], uint8_t *values, size_t size,
                          struct result *result)
{
    struct vtkp_chunk chunk;
    if (!read_parameters(count, parameters, size, &chunk))
        return "the size of a chunk does not fit the dataset's parameters";
    if (chunk.max_error > 0)
        vtkp_anchor_values(&chunk, values);
    result->capacity = vtkp_delta_bound(size);
    result->bytes = malloc(result->capacity);
    const struct vtkp_allocator heap = { 0 };
    struct vtkp_compressor compressor = { .method.cpu = vtkp_cpu_resolve(VTKP_CPU_AUTO),
                                          .allocator = &heap };
    bool is_done = result->bytes &&
                   vtkp_delta_encode(&compressor, &chunk, values, result->bytes, &result->size);
    vtkp_release(&heap, compressor.state);
    vtkp_release(&heap, compressor.scratch);
    return is_done ? NULL : out_of_memory;
}

static const char *cause_of(int status)
{
    if (status == VTKP_ERROR_UNSUPPORTED)
        return "a chunk is damaged, or needs a later version of this filter";
    if (status == VTKP_ERROR_MEMORY)
        return out_of_memory;
    return status == VTKP_OK ? NULL : "a chunk is damaged";
}

static const char *decode(size_t count, const unsigned parameters[], const uint8_t *data,
                          size_t size, struct result *result)
{
    struct vtkp_chunk found, expected;
    int status = vtkp_delta_describe(data, size, &found);
    if (status != VTKP_OK)
        return cause_of(status);
    /* HDF5 would read past the end of a chunk that is too short. */
    result->size = result->capacity = vtkp_box_bytes(&found, found.padded);
    if (!read_parameters(count, parameters, result->size, &expected))
        return "a chunk is damaged, or its size does not fit the dataset's parameters";
    result->bytes = malloc(result->size);
    if (!result->bytes)
        return out_of_memory;
    const struct vtkp_allocator heap = { 0 };
    struct vtkp_expander expander = { .allocator = &heap };
    status = vtkp_delta_decode(&expander, vtkp_cpu_resolve(VTKP_CPU_AUTO), data, size,
                               result->bytes, result->size);
    vtkp_delta_free_decoder(&expander);
    return cause_of(status);
}

const char *vtkp_filter_apply(unsigned flags, size_t count, const unsigned parameters[],
                              size_t *size, size_t *capacity, void **buffer)
{
    struct result result = { 0 };
    const char *cause = flags & FLAG_REVERSE ? decode(count, parameters, *buffer, *size, &result)
                                             : encode(count, parameters, *buffer, *size, &result);
    if (cause) {
        free(result.bytes);
        return cause;
    }
    free(*buffer);
    *buffer = result.bytes;
    *size = result.size;
    *capacity = result.capacity;
    return NULL;
}

void vtkp_filter_report(const struct vtkp_filter_calls *hdf5, const char *cause)
{
    /* Closing these two would clear the stack. HDF5 frees them when it shuts down. */
    int64_t library = hdf5->H5Eregister_class("vtkpress", "vtkpress", "filter");
    int64_t topic = hdf5->H5Ecreate_msg(library, MESSAGE_MAJOR, "The delta filter has failed");
    hdf5->H5Epush2(DEFAULT_STACK, "filter.c", "delta", 0, library, topic, topic,
                   "vtkpress delta: %s", cause);
}
