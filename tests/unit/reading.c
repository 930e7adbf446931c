/* Reading ranges of arrays into the caller's memory. Python's tests read other writers' files. */
#include "digest.h"
#include "forest.h"
#include "ledger.h"
#include "scenes.h"

#include <fcntl.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

static vtkp_reader *opened(struct bytes file)
{
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open_memory(context, file.data, (int64_t)file.size, &reader));
    return reader;
}

enum { TUPLES = 30000, WIDTH = 3 };

static vtkp_array counting(int64_t tuples)
{
    int32_t *values = test_memory((size_t)tuples * WIDTH * sizeof *values);
    for (int32_t i = 0; i < tuples * WIDTH; i++)
        values[i] = i - 1000;
    return vtkp_packed(VTKP_INT32, values, tuples, WIDTH);
}

/* Reads a random range into a box of Int32 or Float64, and checks that nothing else is touched. */
static void check_random_range(vtkp_reader *reader, int64_t tuples, uint64_t *seed)
{
    int64_t pad = (int64_t)random_below(seed, 2), rows = 1 + (int64_t)random_below(seed, 3);
    int64_t row =
        (int64_t)random_below(seed, (size_t)((tuples / rows >> random_below(seed, 9)) + 1));
    int64_t first = (int64_t)random_below(seed, (size_t)(tuples - row * rows + 1));
    bool is_real = random_below(seed, 2);
    int64_t size = is_real ? 8 : 4, width = WIDTH + pad * (int64_t)random_below(seed, 2),
            count = width * (row + pad) * rows;
    char *memory = calloc((size_t)count + 1, (size_t)size);
    vtkp_array view =
        vtkp_box(is_real ? VTKP_FLOAT64 : VTKP_INT32, memory, DIMS(row + pad, rows, 1),
                 DIMS(0, 0, 0), DIMS(row, rows, 1), (int)width);
    view.components = WIDTH;
    ASSERT_OK(
        vtkp_read_range(reader, vtkp_find_array(reader, VTKP_POINT_DATA, "values"), first, &view));
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t c = i % width, x = i / width % (row + pad), y = i / width / (row + pad);
        int64_t expected = c < WIDTH && x < row ? (first + y * row + x) * WIDTH + c - 1000 : 0;
        wrong += (is_real ? (int64_t)((double *)(void *)memory)[i]
                          : ((int32_t *)(void *)memory)[i]) != expected;
    }
    free(memory);
    assert_int_equal(wrong, 0);
}

/* Destinations differ in which members they set, and none may be taken for a view without
 * memory. */
TEST(the_view_of_each_constructor_is_filled)
{
    enum { SIZE = sizeof(int32_t), WAYS = 3 };
    int32_t *memory = test_memory((size_t)TUPLES * (WIDTH + 1) * SIZE);
    const void *apart[WIDTH] = { memory + 2 * (size_t)TUPLES, memory, memory + TUPLES };
    const vtkp_array views[] = {
        vtkp_packed(VTKP_INT32, memory, TUPLES, WIDTH),
        vtkp_box(VTKP_INT32, memory, DIMS(TUPLES + 1, 1, 1), DIMS(1, 0, 0), DIMS(TUPLES, 1, 1),
                 WIDTH),
        vtkp_member(VTKP_INT32, memory, TUPLES, WIDTH, (int64_t)(WIDTH + 1) * SIZE),
        vtkp_separate(VTKP_INT32, apart, TUPLES, WIDTH),
    };
    vtkp_reader *reader = opened(written(image_of(counting(TUPLES))));
    const int64_t array = vtkp_find_array(reader, VTKP_POINT_DATA, "values");
    for (size_t i = 0; i < WAYS * VTKP_COUNT_OF(views); i++) {
        const vtkp_array *view = &views[i / WAYS];
        memset(memory, 0x7F, (size_t)TUPLES * (WIDTH + 1) * SIZE);
        ASSERT_OK(i % WAYS == 0 ? vtkp_read_array(reader, array, view)
                  : i % WAYS == 1
                      ? vtkp_read_range(reader, array, 0, view)
                      : vtkp_read_box(reader, array, DIMS(0, 0, 0), DIMS(TUPLES, 1, 1), view));
        assert_same(written(image_of(*view)), written(image_of(counting(TUPLES))));
    }
    vtkp_reader_close(reader);
}

TEST(any_range_fills_any_layout_from_any_form)
{
    static const char *const forms[] = { "codec=fast",
                                         "block-size=1000",
                                         "encoding=base64",
                                         "header-type=uint32",
                                         "encoding=inline block-size=300000",
                                         "codec=none",
                                         "encoding=raw",
                                         "encoding=ascii" };
    vtkp_dataset *image = image_of(counting(TUPLES));
    uint64_t seed = 11;
    for (size_t i = 0; i < VTKP_COUNT_OF(forms); i++) {
        vtkp_reader *reader;
        ASSERT_OK(vtkp_set_options(context, forms[i]));
        ASSERT_OK(vtkp_write(context, image, "in.vti"));
        ASSERT_OK(vtkp_reader_open(context, "in.vti", &reader));
        for (int round = 0; round < 40; round++) {
            vtkp_set_int(context, VTKP_OPT_THREADS, 1 + round % 3);
            check_random_range(reader, TUPLES, &seed);
        }
        vtkp_reader_close(reader);
    }
}

/* More pieces than the process may have open files, each reaching one layer into its neighbours. */
TEST(any_range_is_put_together_from_many_boxes)
{
    enum { SIDE = 13, CUTS = 4, STEP = 3, BOXES = CUTS * CUTS * CUTS, POINTS = SIDE * SIDE * SIDE };
    const vtkp_array whole = counting(POINTS);
    char names[BOXES][16];
    const char *files[BOXES];
    int64_t extents[BOXES * 6];
    vtkp_dataset *piece = NULL;
    ASSERT_OK(vtkp_set_options(context, "block-size=50"));
    for (int64_t i = 0; i < BOXES; i++) {
        int64_t first[3], dims[3];
        for (int64_t axis = 0, rest = i; axis < 3; axis++, rest /= CUTS) {
            extents[6 * i + 2 * axis] = rest % CUTS * STEP;
            extents[6 * i + 2 * axis + 1] = (rest % CUTS + 1) * STEP;
            first[axis] = VTKP_MAX(rest % CUTS * STEP - 1, 0);
            dims[axis] = VTKP_MIN((rest % CUTS + 1) * STEP + 2, SIDE) - first[axis];
        }
        (void)snprintf(names[i], sizeof names[i], "%d.vti", (int)i);
        vtkp_image_create(context, dims, NULL, NULL, &piece);
        vtkp_set_first_index(owned(piece), first);
        vtkp_add_point_array(
            piece, "values",
            VIEW(vtkp_box(VTKP_INT32, whole.data, DIMS(SIDE, SIDE, SIDE), first, dims, WIDTH)));
        ASSERT_OK(vtkp_write(context, piece, files[i] = names[i]));
    }
    ASSERT_OK(vtkp_write_piece_index(context, piece, BOXES, files, extents, "whole.pvti"));

    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ BOXES / 2, usual.rlim_max });
    vtkp_reader *reader, *part;
    uint64_t seed = 12;
    ASSERT_OK(vtkp_reader_open(context, "whole.pvti", &reader));
    for (int round = 0; round < 200; round++)
        check_random_range(reader, POINTS, &seed);
    setrlimit(RLIMIT_NOFILE, &usual);
    ASSERT_OK(vtkp_reader_open_part(reader, 1, &part));
    assert_int_equal(vtkp_query_int(part, VTKP_QUERY_EXTENT, 0), STEP - 1);
    vtkp_reader_close(part);

    save("0.vti", "something else");
    ASSERT_FAILS(vtkp_read_range(reader, 0, 0, &whole), VTKP_ERROR_IO,
                 "0.vti: the file has changed");
    vtkp_reader_close(reader);
}

/* The second new file may get the number of the original, and all of them one tick of the clock. */
TEST(a_piece_that_is_rewritten_at_once_is_noticed)
{
    int32_t value = 0, found;
    const char *const files[] = { "piece.vti" };
    vtkp_dataset *piece = image_of(vtkp_packed(VTKP_INT32, &value, 1, 1));
    ASSERT_OK(vtkp_set_options(context, "encoding=ascii"));
    ASSERT_OK(vtkp_write_piece_index(context, piece, 1, files, DIMS(0, 0, 0, 0, 0, 0), "all.pvti"));
    for (int round = 0; round < 40; round++) {
        vtkp_reader *reader;
        ASSERT_OK(vtkp_write(context, piece, files[0]));
        ASSERT_OK(vtkp_reader_open(context, "all.pvti", &reader));
        for (value = 1; value <= 2; value++)
            if (round % 2)
                ASSERT_OK(vtkp_write(context, piece, files[0]));
            else
                save(files[0], written(piece).data);
        ASSERT_FAILS(vtkp_read_array(reader, 0, VIEW(vtkp_packed(VTKP_INT32, &found, 1, 1))),
                     VTKP_ERROR_IO, "piece.vti: the file has changed");
        vtkp_reader_close(reader);
    }
}

TEST(only_the_blocks_of_the_range_are_touched)
{
    ASSERT_OK(vtkp_set_options(context, "block-size=1200"));
    const vtkp_array values = counting(300);
    struct bytes file = written(image_of(values));
    uint8_t *header = (uint8_t *)appended_array(file, "values"),
            *blocks = header + sizeof(uint64_t[6]);
    uint64_t first = vtkp_load64(header + 24), second = vtkp_load64(header + 32);
    memset(blocks, 0, first);
    memset(blocks + first + second, 0, vtkp_load64(header + 40));
    vtkp_reader *reader = opened(file);
    int32_t middle[100][WIDTH];
    const vtkp_array view = vtkp_packed(VTKP_INT32, middle, 100, WIDTH);
    ASSERT_OK(vtkp_read_range(reader, 0, 100, &view));
    assert_memory_equal(middle, (const char *)values.data + sizeof middle, sizeof middle);
    ASSERT_FAILS(vtkp_read_range(reader, 0, 101, &view), VTKP_ERROR_DATA,
                 "point array 'values': block 2 of 3 is damaged");
    vtkp_reader_close(reader);
}

TEST(a_file_that_is_not_in_the_cache_reads_the_same)
{
    enum { SIZE = 40 << 20 };
    const uint8_t *values = pattern_of(NOISE, 8, SIZE);
    uint8_t *copy = test_memory(SIZE);
    for (int codec = VTKP_CODEC_NONE; codec <= VTKP_CODEC_FAST; codec++) {
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_CODEC, codec));
        ASSERT_OK(
            vtkp_write(context, image_of(vtkp_packed(VTKP_UINT8, values, SIZE, 1)), "in.vti"));
        int file = open("in.vti", O_RDONLY);
        assert_true(fsync(file) == 0 && posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0 &&
                    close(file) == 0);
        vtkp_reader *reader;
        ASSERT_OK(vtkp_reader_open(context, "in.vti", &reader));
        memset(copy, 0, SIZE);
        ASSERT_OK(
            vtkp_read_range(reader, 0, 5, VIEW(vtkp_packed(VTKP_UINT8, copy + 5, SIZE - 5, 1))));
        ASSERT_OK(vtkp_read_range(reader, 0, 0, VIEW(vtkp_packed(VTKP_UINT8, copy, 5, 1))));
        assert_true(memcmp(copy, values, SIZE) == 0);
        vtkp_reader_close(reader);
    }
}

static int read_one(int type, const void *value, int as, void *result)
{
    vtkp_reader *reader = opened(written(image_of(vtkp_packed(type, value, 1, 1))));
    int status = vtkp_read_range(reader, 0, 0, VIEW(vtkp_packed(as, result, 1, 1)));
    vtkp_reader_close(reader);
    return status;
}

TEST(an_integer_destination_gets_exact_values_or_an_error)
{
    static const struct {
        double value;
        int type;
        bool fits;
    } cases[] = { { 127, VTKP_INT8, true },
                  { 128, VTKP_INT8, false },
                  { -128, VTKP_INT8, true },
                  { -129, VTKP_INT8, false },
                  { 65535, VTKP_UINT16, true },
                  { 65536, VTKP_UINT16, false },
                  { -1, VTKP_UINT64, false },
                  { 0x1p31, VTKP_INT32, false },
                  { 0x1p31, VTKP_UINT32, true },
                  { 0.5, VTKP_INT64, false },
                  { 0x1p63, VTKP_INT64, false },
                  { 1e19, VTKP_UINT64, true },
                  { 0x1p64, VTKP_UINT64, false },
                  { 0.5, VTKP_UINT64, false },
                  { (double)NAN, VTKP_UINT64, false },
                  { (double)NAN, VTKP_INT32, false } };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        uint64_t integer;
        double again = 0;
        ASSERT_FAILS(read_one(VTKP_FLOAT64, &cases[i].value, cases[i].type, &integer),
                     cases[i].fits ? VTKP_OK : VTKP_ERROR_DATA,
                     cases[i].fits ? "" : "does not fit");
        if (cases[i].fits)
            assert_true(read_one(cases[i].type, &integer, VTKP_FLOAT64, &again) == VTKP_OK &&
                        again == cases[i].value);
    }
    float real;
    ASSERT_FAILS(read_one(VTKP_UINT64, &(uint64_t){ UINT64_MAX }, VTKP_INT64, &(int64_t){ 0 }),
                 VTKP_ERROR_DATA, "does not fit");
    assert_true(read_one(VTKP_UINT64, &(uint64_t){ UINT64_MAX }, VTKP_FLOAT32, &real) == VTKP_OK &&
                real == 0x1p64F);
}

TEST(what_is_loaded_can_be_written_and_holds_the_same)
{
    for (int scene = 0; scene < SCENES; scene++) {
        vtkp_reader *reader = opened(written(owned(make_scene(context, scene, 9))));
        vtkp_dataset *loaded;
        uint64_t before, after;
        ASSERT_OK(digest_arrays(context, reader, &before));
        ASSERT_OK(vtkp_read_dataset(reader, &loaded));
        vtkp_reader_close(reader);
        reader = opened(written(owned(loaded)));
        ASSERT_OK(digest_arrays(context, reader, &after));
        assert_int_equal(after, before);
        int64_t velocity = vtkp_find_array(reader, VTKP_POINT_DATA, "velocity");
        assert_int_equal(vtkp_query_int(reader, VTKP_QUERY_ARRAY_ROLES, velocity),
                         1 << VTKP_ROLE_VECTORS);
        assert_string_equal(vtkp_query_component_name(reader, velocity, 1), "north");
        vtkp_reader_close(reader);
    }
}

static int cancel(void *user, int64_t done, int64_t total)
{
    *(int64_t *)user = total;
    return done > 0;
}

TEST(wrong_calls_are_refused)
{
    vtkp_reader *reader = opened(written(owned(make_scene(context, IMAGE, 2)))), *other;
    double values[9];
    const vtkp_array eight = vtkp_packed(VTKP_FLOAT64, values, 8, 1);
    ASSERT_REFUSED(vtkp_read_range(reader, 0, 1, &eight),
                   "8 tuples from 1 on are asked for, but it has 8");
    ASSERT_REFUSED(vtkp_read_range(reader, 0, -1, &eight), "from -1 on");
    ASSERT_REFUSED(vtkp_read_range(reader, 1, 0, &eight),
                   "it has 3 components, but the destination has 1");
    ASSERT_REFUSED(
        vtkp_read_range(reader, vtkp_find_array(reader, VTKP_CELL_DATA, "pressure"), 0, &eight),
        "cell array 'pressure': there is no such array");
    ASSERT_REFUSED(
        vtkp_read_range(reader, vtkp_find_array(reader, VTKP_FIELD_DATA, "notes"), 0, &eight),
        "strings");
    ASSERT_REFUSED(vtkp_read_range(reader, 0, 0, NULL), "the view is NULL");
    ASSERT_REFUSED(vtkp_reader_open_part(reader, 1, &other), "no part 1 among 1");
    ASSERT_REFUSED(vtkp_reader_open(context, NULL, &other), "NULL");
    ASSERT_FAILS(vtkp_reader_open(context, "missing.vti", &other), VTKP_ERROR_IO,
                 "missing.vti: cannot open");
    ASSERT_FAILS(vtkp_reader_open(context, ".", &other), VTKP_ERROR_IO, "a folder");
    assert_true(vtkp_query_int(reader, VTKP_QUERY_KIND, 0) == VTKP_NO_ANSWER &&
                isnan(vtkp_query_real(reader, VTKP_QUERY_ORIGIN, 3)));
    assert_true(!other && vtkp_query_int(NULL, VTKP_QUERY_ARRAY_COUNT, 0) == VTKP_NO_ANSWER);
    int64_t total;
    vtkp_set_progress(context, cancel, &total);
    ASSERT_FAILS(vtkp_read_range(reader, 0, 0, &eight), VTKP_ERROR_CANCELLED, "cancelled");
    assert_int_equal(total, 8 * sizeof(double));
    vtkp_reader_close(reader);
}

/* The tests of streams compare every kind of dataset with its file. */
TEST(a_dataset_is_read_without_a_file)
{
    static const int32_t values[] = { 4, 5, 6 };
    vtkp_dataset *image;
    vtkp_reader *reader;
    double found[2] = { 0 };
    ASSERT_OK(vtkp_image_create(context, DIMS(3, 1, 1), NULL, NULL, &image));
    ASSERT_OK(vtkp_add_point_array(image, "p", VIEW(vtkp_packed(VTKP_INT32, values, 3, 1))));
    ASSERT_OK(vtkp_reader_open_dataset(context, image, &reader));
    vtkp_dataset_destroy(image);
    ASSERT_OK(vtkp_read_range(reader, vtkp_find_array(reader, VTKP_POINT_DATA, "p"), 1,
                              VIEW(vtkp_packed(VTKP_FLOAT64, found, 2, 1))));
    assert_true(found[0] == 5 && found[1] == 6);
    vtkp_reader_close(reader);
}

TEST(empty_pieces_keep_their_kind_and_only_a_set_without_any_has_none)
{
    vtkp_dataset *pieces, *mesh;
    vtkp_reader *reader;
    ASSERT_OK(vtkp_pieces_create(context, &pieces));
    ASSERT_OK(vtkp_reader_open_dataset(context, owned(pieces), &reader));
    assert_string_equal(vtkp_query_text(reader, VTKP_QUERY_KIND, 0), "vtkMultiBlockDataSet");
    assert_int_equal(vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0), 0);
    vtkp_reader_close(reader);

    const vtkp_array nothing = vtkp_packed(VTKP_FLOAT32, NULL, 0, 3);
    ASSERT_OK(vtkp_unstructured_create(context, &nothing, &mesh));
    ASSERT_OK(vtkp_add_point_array(owned(mesh), "u", &nothing));
    ASSERT_OK(vtkp_pieces_add(pieces, mesh));
    ASSERT_OK(vtkp_reader_open_dataset(context, pieces, &reader));
    assert_string_equal(vtkp_query_text(reader, VTKP_QUERY_KIND, 0), "UnstructuredGrid");
    assert_int_equal(vtkp_query_int(reader, VTKP_QUERY_ARRAY_COMPONENTS,
                                    vtkp_find_array(reader, VTKP_POINT_DATA, "u")),
                     3);
    vtkp_reader_close(reader);
}

static const double zeros[9];

/* Has three points from `first` on, and the point array "p". */
static vtkp_dataset *row_from(int64_t first, const double *origin, const double *spacing)
{
    vtkp_dataset *row;
    ASSERT_OK(vtkp_image_create(context, DIMS(3, 1, 1), origin, spacing, &row));
    ASSERT_OK(vtkp_set_first_index(row, DIMS(first, 0, 0)));
    ASSERT_OK(vtkp_add_point_array(row, "p", VIEW(vtkp_packed(VTKP_FLOAT32, zeros, 3, 1))));
    return owned(row);
}

static vtkp_dataset *row_with(int type, int components)
{
    vtkp_dataset *row = row_from(2, NULL, NULL);
    ASSERT_OK(vtkp_remove_array(row, VTKP_POINT_DATA, "p"));
    ASSERT_OK(type == VTKP_STRING
                  ? vtkp_add_strings(row, VTKP_POINT_DATA, "p", (const char *[]){ "", "", "" }, 3)
                  : vtkp_add_point_array(row, "p", VIEW(vtkp_packed(type, zeros, 3, components))));
    return row;
}

static vtkp_dataset *pair_of(vtkp_dataset *first, vtkp_dataset *second)
{
    vtkp_dataset *pieces;
    ASSERT_OK(vtkp_pieces_create(context, &pieces));
    ASSERT_OK(vtkp_pieces_add(pieces, first));
    ASSERT_OK(vtkp_pieces_add(pieces, second));
    return owned(pieces);
}

/* A write must refuse them in the same way, and so must a reader that meets them as a block. */
static void assert_not_joined(vtkp_dataset *first, vtkp_dataset *second, int status,
                              const char *words)
{
    vtkp_dataset *pieces = pair_of(first, second), *blocks;
    vtkp_reader *reader, *part;
    assert_int_equal(vtkp_write(context, pieces, "pieces"), status);
    ASSERT_FAILS(vtkp_reader_open_dataset(context, pieces, &reader), status, words);
    ASSERT_OK(vtkp_multiblock_create(context, &blocks));
    ASSERT_OK(vtkp_multiblock_add(owned(blocks), "sound", row_from(0, NULL, NULL)));
    ASSERT_OK(vtkp_multiblock_add(blocks, "unlike", pieces));
    ASSERT_OK(vtkp_reader_open_dataset(context, blocks, &reader));
    ASSERT_FAILS(vtkp_reader_open_part(reader, 1, &part), status, words);
    assert_non_null(strstr(vtkp_message(context), "block 'unlike'"));
    vtkp_reader_close(reader);
}

TEST(pieces_in_memory_are_not_joined_if_values_would_move_change_or_vanish)
{
    static const double twos[] = { 2, 2, 2 }, turn[] = { 0, 1, 0, -1, 0, 0, 0, 0, 1 };
    vtkp_dataset *model = row_from(0, NULL, NULL), *turned = row_from(2, NULL, NULL),
                 *richer = row_from(2, NULL, NULL), *narrow, *wide;
    ASSERT_OK(vtkp_set_direction(turned, turn));
    ASSERT_OK(vtkp_add_cell_array(richer, "c", VIEW(vtkp_packed(VTKP_INT8, zeros, 2, 1))));
    ASSERT_OK(vtkp_polydata_create(context, VIEW(vtkp_packed(VTKP_FLOAT32, zeros, 1, 3)), &narrow));
    ASSERT_OK(vtkp_polydata_create(context, VIEW(vtkp_packed(VTKP_FLOAT64, zeros, 1, 3)), &wide));
    const struct {
        vtkp_dataset *first, *second;
        const char *words;
    } cases[] = {
        { model, row_from(2, twos, NULL), "piece 1: it has another origin than piece 0" },
        { model, row_from(2, NULL, twos), "piece 1: it has another spacing" },
        { model, turned, "piece 1: it has another direction" },
        { model, richer, "piece 1: piece 0 lacks the cell array 'c'" },
        { richer, model, "piece 1: it lacks the cell array 'c'" },
        { model, row_with(VTKP_FLOAT64, 1), "'p' is 1 x Float64, but 1 x Float32 in piece 0" },
        { model, row_with(VTKP_FLOAT32, 3), "'p' is 3 x Float32, but 1 x Float32" },
        { row_with(VTKP_UINT8, 1), row_with(VTKP_STRING, 1), "'p' is 1 x String, but 1 x UInt8" },
        { owned(narrow), owned(wide), "'points' is 3 x Float64, but 3 x Float32" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++)
        assert_not_joined(cases[i].first, cases[i].second, VTKP_ERROR_ARGUMENT, cases[i].words);
    assert_not_joined(model, row_from(0, NULL, NULL), VTKP_ERROR_DATA, "both start at index 0 0 0");
}

static void assert_joined(vtkp_dataset *first, vtkp_dataset *second, int64_t points)
{
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open_dataset(context, pair_of(first, second), &reader));
    assert_int_equal(vtkp_query_int(reader, VTKP_QUERY_POINT_COUNT, 0), points);
    vtkp_reader_close(reader);
}

TEST(pieces_in_memory_may_have_ghosts_a_gap_or_types_that_are_stored_alike)
{
    vtkp_dataset *model = row_from(0, NULL, NULL), *with_ghosts = row_from(0, NULL, NULL);
    ASSERT_OK(vtkp_set_ghost_layers(with_ghosts, 1));
    assert_joined(with_ghosts, model, 3);
    assert_joined(model, row_from(7, NULL, NULL), 10);
    ASSERT_OK(vtkp_set_options(context, "store=f32"));
    assert_joined(model, row_with(VTKP_FLOAT64, 1), 5);
}

/* Reads the arrays of the whole, and then those of its last part. */
static int digest_counted(vtkp_dataset *dataset, uint64_t digests[2])
{
    vtkp_context *counted = NULL;
    vtkp_reader *reader = NULL, *part = NULL;
    int status = create_counted_context(&counted);
    if (status == VTKP_OK)
        status = vtkp_set_options(counted, "threads=1");
    if (status == VTKP_OK)
        status = vtkp_reader_open_dataset(counted, dataset, &reader);
    if (status == VTKP_OK)
        status = digest_arrays(counted, reader, digests);
    if (status == VTKP_OK)
        status = vtkp_reader_open_part(reader, vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0) - 1,
                                       &part);
    if (status == VTKP_OK)
        status = digest_arrays(counted, part, digests + 1);
    vtkp_reader_close(part);
    vtkp_reader_close(reader);
    vtkp_context_destroy(counted);
    assert_int_equal(ledger.held, 0);
    return status;
}

TEST(any_allocation_may_fail_while_a_dataset_is_read)
{
    for (int kind = 0; kind < SCENES + SORTS; kind++) {
        vtkp_dataset *dataset =
            owned(kind < SCENES ? make_scene(context, kind, 3)
                                : make_composite(context, kind - SCENES, 0, 2, 1));
        uint64_t expected[2] = { 0 }, found[2] = { 0 };
        ledger.calls_left = 0;
        ASSERT_OK(digest_counted(dataset, expected));
        int64_t call = 0;
        do {
            ledger.calls_left = ++call;
            const int status = digest_counted(dataset, found);
            assert_true(status == VTKP_OK ? memcmp(found, expected, sizeof found) == 0
                                          : status == VTKP_ERROR_MEMORY);
        } while (ledger.calls_left <= 0);
    }
    ledger.calls_left = 0;
}

RUN_TESTS(LISTED(a_dataset_is_read_without_a_file),
          LISTED(pieces_in_memory_are_not_joined_if_values_would_move_change_or_vanish),
          LISTED(pieces_in_memory_may_have_ghosts_a_gap_or_types_that_are_stored_alike),
          LISTED(any_allocation_may_fail_while_a_dataset_is_read),
          LISTED(empty_pieces_keep_their_kind_and_only_a_set_without_any_has_none),
          LISTED(the_view_of_each_constructor_is_filled),
          LISTED(any_range_fills_any_layout_from_any_form),
          LISTED(any_range_is_put_together_from_many_boxes),
          LISTED(a_piece_that_is_rewritten_at_once_is_noticed),
          LISTED(only_the_blocks_of_the_range_are_touched),
          LISTED(a_file_that_is_not_in_the_cache_reads_the_same),
          LISTED(an_integer_destination_gets_exact_values_or_an_error),
          LISTED(what_is_loaded_can_be_written_and_holds_the_same), LISTED(wrong_calls_are_refused))
