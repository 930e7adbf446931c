/* Arrays with their axes in any order must give the bytes of a packed copy, in both directions. */
#include "fills.h"
#include "ledger.h"

#if VTKP_HAVE_HDF5
#include <vtkpress/hdf5.h>
#endif

#include "array/view.h"

#define MIB ((int64_t)1 << 20)

enum { COMPONENTS = 3, AXES = 4, MOST_COMPONENTS = 40, UNTOUCHED = 0xA5 };

struct layout {
    vtkp_array array;
    const void *components[MOST_COMPONENTS];
    uint8_t *memory;
    size_t size;
};

#define ONE_OF(seed, type, ...)                                                                    \
    ((type[]){ __VA_ARGS__ })[random_below(seed, sizeof((type[]){ __VA_ARGS__ }) / sizeof(type))]

static int64_t below(uint64_t *seed, int64_t limit)
{
    return (int64_t)random_below(seed, (size_t)limit);
}

static int64_t count_values(const vtkp_array *array)
{
    return array->extent[0] * array->extent[1] * array->extent[2] * array->components;
}

/* Gives a packed array of about `size` bytes, which may be flat, thin or a cube. */
static vtkp_array random_shape(uint64_t *seed, int type, int64_t size)
{
    vtkp_array array = vtkp_packed(type, NULL, 1, ONE_OF(seed, int, 1, 1, 1, 1, 2, 3, 3, 6, 9, 40));
    int64_t weights[3], limits[3];
    for (int axis = 0; axis < 3; axis++) {
        weights[axis] = ONE_OF(seed, int, 1, 2, 2, 4);
        limits[axis] =
            axis == 0 || below(seed, 2) ? ONE_OF(seed, int, 1, 3, 17, 1000, 1000, 1000) : size;
    }
    limits[below(seed, 3)] = size;
    while (count_values(&array) * vtkp_type_size(type) < size) {
        int64_t axis = below(seed, 3), *length = &array.extent[axis];
        *length = VTKP_MIN(*length + 1 + *length * weights[axis] / 16, limits[axis]);
    }
    for (int axis = 1; axis < 3; axis++)
        array.stride[axis] = array.stride[axis - 1] * array.extent[axis - 1];
    return array;
}

/* The axes come in any order, and some run backwards, have gaps or lie within ghost layers. */
static void lay_out(uint64_t *seed, const vtkp_array *shape, int type, struct layout *layout)
{
    int order[AXES] = { COMPONENTS, 2, 1, 0 };
    for (int i = (int)below(seed, 2); i < AXES && below(seed, 5); i++) {
        int other = i + (int)below(seed, AXES - i), kept = order[i];
        order[i] = order[other];
        order[other] = kept;
    }
    vtkp_array *array = &layout->array;
    *array = *shape;
    array->type = type;
    int64_t stride = (int64_t)vtkp_type_size(type) * ONE_OF(seed, int, 1, 1, 1, 1, 1, 2),
            start = below(seed, 64);
    const int64_t lead = start;
    for (int i = 0; i < AXES; i++) {
        int64_t length = order[i] == COMPONENTS ? array->components : array->extent[order[i]];
        bool is_backwards = below(seed, 6) == 0;
        *(order[i] == COMPONENTS ? &array->component_stride : &array->stride[order[i]]) =
            is_backwards ? -stride : stride;
        start += is_backwards ? (length - 1) * stride : 0;
        stride *= length + (length > 1 && below(seed, 6) == 0);
    }
    layout->size = (size_t)(lead + stride);
    layout->memory = memset(malloc(layout->size), UNTOUCHED, layout->size);
    array->data = layout->memory + start;
    for (int c = 0; c < array->components; c++)
        layout->components[c] = vtkp_component_start(array, c);
    if (below(seed, 5) == 0)
        array->component_data = layout->components;
}

/* Moves each value on its own. */
static void copy_values(const vtkp_array *array, const uint8_t *packed)
{
    const size_t size = (size_t)vtkp_type_size(array->type);
    for (int64_t z = 0; z < array->extent[2]; z++)
        for (int64_t y = 0; y < array->extent[1]; y++)
            for (int64_t x = 0; x < array->extent[0]; x++)
                for (int c = 0; c < array->components; c++, packed += size) {
                    uint8_t *value = (uint8_t *)vtkp_component_start(array, c) +
                                     x * array->stride[0] + y * array->stride[1] +
                                     z * array->stride[2];
                    memcpy(value, packed, size);
                }
}

/* Floats wander slowly, so that rounding has choices. */
static uint8_t *fill_at_random(uint64_t *seed, vtkp_array *packed)
{
    const int size = vtkp_type_size(packed->type);
    const int64_t count = count_values(packed);
    uint8_t *values = malloc((size_t)(count * size));
    double level = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = next_random(seed);
        level += ((double)(bits >> 40) - 0x1p23) / 0x1p24 - level / 1000;
        if (packed->type == VTKP_FLOAT32)
            memcpy(values + 4 * i, &(float){ (float)level }, 4);
        else if (packed->type == VTKP_FLOAT64)
            memcpy(values + 8 * i, &level, 8);
        else
            vtkp_store_integer(values + size * i, size, bits >> (65 - 8 * size));
    }
    packed->data = values;
    return values;
}

static int random_type(uint64_t *seed)
{
    return ONE_OF(seed, int, VTKP_UINT8, VTKP_INT16, VTKP_INT32, VTKP_FLOAT32, VTKP_FLOAT32,
                  VTKP_FLOAT64, VTKP_FLOAT64);
}

struct sample {
    vtkp_array packed;
    uint8_t *values;
    struct layout layout;
};

static void make_sample(uint64_t *seed, int64_t size, struct sample *sample)
{
    sample->packed = random_shape(seed, random_type(seed), size);
    sample->values = fill_at_random(seed, &sample->packed);
    lay_out(seed, &sample->packed, sample->packed.type, &sample->layout);
    copy_values(&sample->layout.array, sample->values);
}

static void free_sample(struct sample *sample)
{
    free(sample->values);
    free(sample->layout.memory);
}

static vtkp_dataset *grid_of(vtkp_context *owner, const vtkp_array *array)
{
    vtkp_dataset *image = NULL;
    vtkp_image_create(owner, array->extent, NULL, NULL, &image);
    vtkp_add_point_array(image, "values", array);
    return image;
}

/* A file has the array twice, so that the bands of one follow those of another. Two
 * components make points instead, which are filled up with zeros. */
static void write_file(const vtkp_array *array, bool is_hdf5, const char *path)
{
    vtkp_array squeezed = *array; /* VTKHDF wants the flat axes last. */
    for (int axis = 1; is_hdf5 && axis >= 0; axis--)
        for (int i = axis; i < 2 && squeezed.extent[i] == 1; i++) {
            squeezed.extent[i] = squeezed.extent[i + 1];
            squeezed.stride[i] = squeezed.stride[i + 1];
            squeezed.extent[i + 1] = 1;
        }
    array = &squeezed;
    vtkp_dataset *grid = grid_of(context, array);
    if (!is_hdf5 && vtkp_width(array) == 2 && !vtkp_is_integer_type(array->type)) {
        vtkp_dataset_destroy(grid);
        ASSERT_OK(vtkp_structured_create(context, array->extent, array, &grid));
    }
    vtkp_add_point_array(grid, "again", array);
#if VTKP_HAVE_HDF5
    ASSERT_OK((is_hdf5 ? vtkp_hdf5_write : vtkp_write)(context, grid, path));
#else
    ASSERT_OK(vtkp_write(context, grid, path));
#endif
    ASSERT_OK(vtkp_wait(context));
    vtkp_dataset_destroy(grid);
}

static void choose_resources(uint64_t *seed)
{
    ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, ONE_OF(seed, int, 1, 1, 2, 5)));
    ASSERT_OK(
        vtkp_set_int(context, VTKP_OPT_MAX_MEMORY,
                     ONE_OF(seed, int64_t, 0, MIB / 16, MIB / 4, 4 * MIB, 1024 * MIB, 1024 * MIB)));
}

static void assert_same_files(const vtkp_array *packed, const vtkp_array *other, bool is_hdf5,
                              int round)
{
    write_file(packed, is_hdf5, "packed");
    write_file(other, is_hdf5, "laid out");
    const struct bytes expected = contents_of("packed"), found = contents_of("laid out");
    if (found.size != expected.size || memcmp(found.data, expected.data, found.size) != 0)
        fail_msg("the files of round %d differ", round);
}

/* The sample gets further components of 0, and in every other round comes from a callback. */
static void compare_padded(const struct sample *sample, bool is_hdf5, int round)
{
    const vtkp_array *own = &sample->packed;
    const int zeros = 1 + round / 6 % 3;
    const int64_t tuples = count_values(own) / own->components;
    vtkp_array wider = vtkp_packed(own->type, NULL, own->extent[0], own->components + zeros);
    for (int axis = 1; axis < 3; axis++) {
        wider.extent[axis] = own->extent[axis];
        wider.stride[axis] = wider.stride[axis - 1] * wider.extent[axis - 1];
    }
    uint8_t *values = calloc((size_t)tuples, (size_t)wider.stride[0]);
    wider.data = values;
    vtkp_array within = wider;
    within.components = own->components;
    copy_values(&within, sample->values);
    assert_same_files(&wider,
                      VIEW(round % 2 ? in_form(COMPUTED | WIDENED, wider, zeros)
                                     : vtkp_padded(&sample->layout.array, wider.components)),
                      is_hdf5, round);
    free(values);
}

static void compare_files(uint64_t seed, int rounds, bool is_hdf5, const char *const *formats,
                          int64_t format_count)
{
    for (int round = 0; round < rounds; round++) {
        struct sample sample;
        make_sample(&seed, ONE_OF(&seed, int, 200, 5000, 40000, 200000), &sample);
        ASSERT_OK(vtkp_set_options(
            context, "codec=fast encoding=raw mode=sync abs-error=0 rel-error=0 keep-bits=52"));
        ASSERT_OK(vtkp_set_options(context, formats[below(&seed, format_count)]));
        ASSERT_OK(vtkp_set_options(context, ONE_OF(&seed, const char *, "", "", "abs-error=0.7",
                                                   "rel-error=1e-2", "keep-bits=9")));
        ASSERT_OK(vtkp_set_options(context, below(&seed, 3) ? "store=native" : "store=f32"));
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_BLOCK_SIZE,
                               below(&seed, 4) ? 500 + below(&seed, 20000) : 0));
        choose_resources(&seed);
        assert_same_files(&sample.packed, &sample.layout.array, is_hdf5, round);
        if (round % 3 == 1)
            compare_padded(&sample, is_hdf5, round);
        else if (round % 6 == 2)
            assert_same_files(&sample.packed, VIEW(in_form(COMPUTED, sample.packed, 0)), is_hdf5,
                              round);
        free_sample(&sample);
    }
}

TEST(any_layout_gives_the_xml_of_a_packed_copy)
{
    static const char *const formats[] = { "",
                                           "",
                                           "codec=none",
                                           "encoding=base64",
                                           "codec=none encoding=inline",
                                           "mode=async",
                                           "mode=borrow background-threads=2" };
    compare_files(1, 400, false, formats, VTKP_COUNT_OF(formats));
}

TEST(any_layout_gives_the_chunks_of_a_packed_copy)
{
    static const char *const formats[] = { "", "codec=none", "codec=delta",
                                           VTKP_HAVE_ZFP ? "codec=zfp" : "codec=delta" };
    if (!VTKP_HAVE_HDF5)
        skip();
    compare_files(2, 200, true, formats, VTKP_COUNT_OF(formats));
}

static vtkp_array box_of(vtkp_array array, const int64_t extent[6])
{
    for (size_t axis = 0; axis < 3; axis++) {
        array.data = (const uint8_t *)array.data + extent[2 * axis] * array.stride[axis];
        array.extent[axis] = extent[2 * axis + 1] - extent[2 * axis] + 1;
    }
    return array;
}

/* Cuts the array in two along some axes. Neighbours share their boundary, and some have more points
 * than the index takes from them. Every other piece has other values, to show which one wins. */
static void write_pieces(uint64_t *seed, const vtkp_array *packed, const char *path)
{
    enum { MOST = 8 };
    static const char *const names[MOST] = { "0.vti", "1.vti", "2.vti", "3.vti",
                                             "4.vti", "5.vti", "6.vti", "7.vti" };
    vtkp_array sources[2] = { *packed, *packed };
    uint8_t *other = fill_at_random(seed, &sources[1]);
    int64_t cuts[3], extents[MOST][6], count = 1;
    for (int axis = 0; axis < 3; axis++) {
        cuts[axis] = packed->extent[axis] > 2 && below(seed, 2)
                         ? 1 + below(seed, packed->extent[axis] - 2)
                         : 0;
        count *= cuts[axis] ? 2 : 1;
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t own[6], first[3], rest = i, margin = below(seed, 2);
        for (size_t axis = 0; axis < 3; rest /= cuts[axis++] ? 2 : 1) {
            const bool is_lower = cuts[axis] && rest % 2 == 0;
            extents[i][2 * axis] = is_lower ? 0 : cuts[axis];
            extents[i][2 * axis + 1] = is_lower ? cuts[axis] : packed->extent[axis] - 1;
            own[2 * axis] = first[axis] = VTKP_MAX(extents[i][2 * axis] - margin, 0);
            own[2 * axis + 1] =
                VTKP_MIN(extents[i][2 * axis + 1] + margin, packed->extent[axis] - 1);
        }
        vtkp_dataset *piece = grid_of(context, VIEW(box_of(sources[i % 2], own)));
        vtkp_set_first_index(piece, first);
        ASSERT_OK(vtkp_write(context, piece, names[i]));
        if (i + 1 == count)
            ASSERT_OK(vtkp_write_piece_index(context, piece, count, names, extents[0], path));
        vtkp_dataset_destroy(piece);
    }
    free(other);
}

/* Reads some layers, or any run of tuples, both packed and in a random layout. */
static void compare_reads(uint64_t *seed, vtkp_reader *reader, vtkp_array packed)
{
    const int axis = packed.extent[2] > 1 ? 2 : packed.extent[1] > 1 ? 1 : 0;
    const int64_t tuples = count_values(&packed) / packed.components,
                  layer = tuples / packed.extent[axis];
    int64_t first = 0;
    if (below(seed, 3) == 0) {
        packed.extent[axis] -= below(seed, packed.extent[axis]);
        first = below(seed, tuples - packed.extent[axis] * layer + 1);
        first -= below(seed, 4) ? first % layer : 0;
    }
    const int wider = vtkp_is_integer_type(packed.type) ? VTKP_INT64 : VTKP_FLOAT64;
    const int type = ONE_OF(seed, int, packed.type, packed.type, packed.type, wider, VTKP_FLOAT32);
    const int64_t count = count_values(&packed);
    uint8_t *values = malloc((size_t)(count * vtkp_type_size(type)));
    ASSERT_OK(vtkp_read_range(
        reader, 0, first,
        VIEW(vtkp_packed(type, values, count / packed.components, packed.components))));
    struct layout expected, found;
    lay_out(&(uint64_t){ *seed }, &packed, type, &expected);
    lay_out(seed, &packed, type, &found);
    copy_values(&expected.array, values);
    ASSERT_OK(vtkp_read_range(reader, 0, first, &found.array));
    assert_true(memcmp(found.memory, expected.memory, found.size) == 0); /* The gaps count too. */
    free(values);
    free(expected.memory);
    free(found.memory);
}

TEST(any_layout_is_read_as_a_packed_one)
{
    if (!VTKP_HAVE_EXPAT)
        skip();
    uint64_t seed = 3;
    for (int round = 0; round < 100; round++) {
        /* Only arrays of several tasks are read in bands. */
        vtkp_array packed = random_shape(&seed, random_type(&seed),
                                         ONE_OF(&seed, int, 300, 9000, 90000, 700000, 1500000));
        uint8_t *values = fill_at_random(&seed, &packed);
        ASSERT_OK(vtkp_set_options(context, below(&seed, 2) ? "codec=fast" : "codec=none"));
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_BLOCK_SIZE, 1000 + below(&seed, 200000)));
        if (round % 2)
            write_pieces(&seed, &packed, "whole");
        else
            ASSERT_OK(vtkp_write(context, owned(grid_of(context, &packed)), "whole"));
        vtkp_reader *reader;
        ASSERT_OK(vtkp_reader_open(context, "whole", &reader));
        for (int read = 0; read < 3; read++) {
            choose_resources(&seed);
            compare_reads(&seed, reader, packed);
        }
        vtkp_reader_close(reader);
        free(values);
    }
}

/* Returns Float32 values with z fastest in memory, as NumPy has them. */
static vtkp_array numpy_array(int64_t nx, int64_t ny, int64_t nz)
{
    vtkp_array array =
        vtkp_packed(VTKP_FLOAT32, pattern_of(SMOOTH, 4, (size_t)(4 * nx * ny * nz)), 1, 1);
    memcpy(array.extent, DIMS(nx, ny, nz), sizeof array.extent);
    memcpy(array.stride, DIMS(4 * ny * nz, 4 * nz, 4), sizeof array.stride);
    return array;
}

static int read_file(vtkp_context *reading, const vtkp_array *array)
{
    vtkp_reader *reader = NULL;
    int status = vtkp_reader_open(reading, "out.vti", &reader);
    if (status == VTKP_OK)
        status = vtkp_read_array(reader, 0, array);
    vtkp_reader_close(reader);
    return status;
}

/* Cancels at the call that `user` counts down to. */
static int cancel_in_time(void *user, int64_t done, int64_t total)
{
    assert_true(done <= total);
    return --*(int64_t *)user == 0;
}

static int write_and_read(const char *options, const vtkp_array *array, int64_t *calls_left)
{
    vtkp_context *counted;
    int status = create_counted_context(&counted);
    if (status != VTKP_OK)
        return status;
    assert_int_equal(vtkp_set_options(counted, options), VTKP_OK);
    vtkp_set_progress(counted, cancel_in_time, calls_left);
    vtkp_dataset *image = grid_of(counted, array);
    status = image ? vtkp_write(counted, image, "out.vti") : VTKP_ERROR_MEMORY;
    if (status == VTKP_OK && VTKP_HAVE_EXPAT)
        status = read_file(counted, array);
    vtkp_dataset_destroy(image);
    vtkp_context_destroy(counted);
    assert_int_equal(ledger.held, 0);
    return status;
}

TEST(bands_survive_failed_allocations_and_cancelling)
{
    static const char *const options[] = { "threads=1", "threads=3 codec=none",
                                           "threads=3 abs-error=1 max-memory=0" };
    for (size_t i = 0; i < VTKP_COUNT_OF(options); i++) {
        /* A failed read leaves anything in the array, which still makes a valid one. */
        const vtkp_array array = numpy_array(64, 48, 100);
        int64_t call = 0, calls_left = 0;
        do {
            ledger.calls_left = ++call;
            int status = write_and_read(options[i], &array, &calls_left);
            assert_true(status == VTKP_OK || status == VTKP_ERROR_MEMORY);
        } while (ledger.calls_left <= 0);
        ledger.calls_left = call = 0;
        do {
            calls_left = ++call;
            int status = write_and_read(options[i], &array, &calls_left);
            assert_int_equal(status, calls_left > 0 ? VTKP_OK : VTKP_ERROR_CANCELLED);
        } while (calls_left <= 0);
        assert_true(call > 8);
    }
}

TEST(a_damaged_block_fails_its_band)
{
    if (!VTKP_HAVE_EXPAT)
        skip();
    const vtkp_array array = numpy_array(64, 64, 160);
    const struct bytes file = written(owned(grid_of(context, &array)));
    for (size_t part = 1; part < 8; part++) {
        char *byte = file.data + file.size * part / 8;
        *byte ^= 0x55;
        FILE *out = fopen("out.vti", "wb");
        assert_true(out && fwrite(file.data, file.size, 1, out) == 1 && fclose(out) == 0);
        *byte ^= 0x55;
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, 1 + (int64_t)part % 4));
        ASSERT_FAILS(read_file(context, &array), VTKP_ERROR_DATA, "is damaged");
    }
}

TEST(bands_stay_within_max_memory)
{
    const vtkp_array array = numpy_array(512, 512, 32);
    ledger.most_held = 0;
    assert_int_equal(write_and_read("threads=8 max-memory=12M", &array, &(int64_t){ 0 }), VTKP_OK);
    assert_in_range(ledger.most_held, 3 * MIB, 15 * MIB); /* The sink has a buffer besides. */
}

RUN_TESTS(LISTED(any_layout_gives_the_xml_of_a_packed_copy),
          LISTED(any_layout_gives_the_chunks_of_a_packed_copy),
          LISTED(any_layout_is_read_as_a_packed_one),
          LISTED(bands_survive_failed_allocations_and_cancelling),
          LISTED(a_damaged_block_fails_its_band), LISTED(bands_stay_within_max_memory))
