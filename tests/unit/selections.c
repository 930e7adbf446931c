/* Reading boxes of structured arrays, and many small parts of one array. */
#include "harness.h"
#include "ledger.h"

enum { WIDTH = 2, UNTOUCHED = -1 };

/* A grid of pieces. Its first index is not 0, so that indices and positions cannot be confused. */
struct grid {
    int64_t dims[3], pieces[3];
};

static const int64_t lowest[3] = { -3, 5, 100 };

static int32_t value_at(int place, const int64_t index[3], int64_t component)
{
    int64_t tuple =
        ((index[2] - lowest[2]) * 300 + index[1] - lowest[1]) * 300 + index[0] - lowest[0];
    return (int32_t)((tuple * WIDTH + component) * 2 + place);
}

static int64_t tuples_along(int place, int64_t points)
{
    return points - (place == VTKP_CELL_DATA && points > 1);
}

static void add_values(vtkp_dataset *piece, int place, const int64_t first[3],
                       const int64_t dims[3])
{
    const int64_t nx = tuples_along(place, dims[0]), ny = tuples_along(place, dims[1]),
                  tuples = nx * ny * tuples_along(place, dims[2]);
    int32_t *values = test_memory((size_t)tuples * WIDTH * sizeof *values);
    for (int64_t i = 0; i < tuples * WIDTH; i++) {
        const int64_t tuple = i / WIDTH;
        values[i] = value_at(
            place,
            DIMS(first[0] + tuple % nx, first[1] + tuple / nx % ny, first[2] + tuple / nx / ny),
            i % WIDTH);
    }
    const vtkp_array array = vtkp_packed(VTKP_INT32, values, tuples, WIDTH);
    ASSERT_OK((place == VTKP_CELL_DATA ? vtkp_add_cell_array
                                       : vtkp_add_point_array)(piece, "values", &array));
}

static void write_grid(const struct grid *grid)
{
    enum { MOST_PIECES = 12 };
    char names[MOST_PIECES][32];
    const char *files[MOST_PIECES];
    int64_t extents[MOST_PIECES][6];
    const int64_t count = grid->pieces[0] * grid->pieces[1] * grid->pieces[2];
    vtkp_dataset *piece = NULL;
    for (int i = 0; i < count; i++) {
        int64_t first[3], dims[3];
        for (int64_t axis = 0, rest = i; axis < 3; rest /= grid->pieces[axis++]) {
            const int64_t at = rest % grid->pieces[axis], cells = grid->dims[axis] - 1;
            first[axis] = extents[i][2 * axis] = lowest[axis] + cells * at / grid->pieces[axis];
            extents[i][2 * axis + 1] = lowest[axis] + cells * (at + 1) / grid->pieces[axis];
            dims[axis] = extents[i][2 * axis + 1] - first[axis] + 1;
        }
        ASSERT_OK(vtkp_image_create(context, dims, NULL, NULL, &piece));
        ASSERT_OK(vtkp_set_first_index(owned(piece), first));
        add_values(piece, VTKP_POINT_DATA, first, dims);
        add_values(piece, VTKP_CELL_DATA, first, dims);
        (void)snprintf(names[i], sizeof names[i], "piece%d.vti", i);
        files[i] = names[i];
        ASSERT_OK(vtkp_write(context, piece, files[i]));
    }
    ASSERT_OK(vtkp_write_piece_index(context, piece, count, files, extents[0], "grid.pvti"));
}

static vtkp_reader *opened(vtkp_context *user)
{
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open(user, "grid.pvti", &reader));
    return reader;
}

/* The memory has its axes in one of three orders, and perhaps padding and another type. */
static int read_and_compare(vtkp_reader *reader, int place, const int64_t first[3],
                            const int64_t count[3], size_t layout)
{
    static const int orders[][3] = { { 0, 1, 2 }, { 2, 1, 0 }, { 1, 0, 2 } };
    const bool is_real = layout / 3 % 2;
    const int64_t pad = layout / 6 % 2 == 1, size = is_real ? 8 : 4;
    vtkp_array view = vtkp_packed(is_real ? VTKP_FLOAT64 : VTKP_INT32, NULL, 1, WIDTH);
    int64_t values = WIDTH;
    for (int i = 0; i < 3; i++) {
        const int axis = orders[layout % 3][i];
        view.extent[axis] = count[axis];
        view.stride[axis] = values * size;
        values *= count[axis] + pad;
    }
    double *reals = malloc((size_t)((values + 1) * size));
    int32_t *integers = (void *)reals;
    for (int64_t i = 0; i < values; i++)
        is_real ? (reals[i] = UNTOUCHED) : (integers[i] = UNTOUCHED);
    view.data = reals;
    int status =
        vtkp_read_box(reader, vtkp_find_array(reader, place, "values"), first, count, &view);
    int64_t wrong = 0, touched = 0, wanted = count[0] * count[1] * count[2] * WIDTH;
    for (int64_t i = 0; i < wanted; i++) {
        const int64_t tuple = i / WIDTH, x = tuple % count[0], y = tuple / count[0] % count[1],
                      z = tuple / count[0] / count[1];
        const int64_t at =
            (x * view.stride[0] + y * view.stride[1] + z * view.stride[2]) / size + i % WIDTH;
        wrong += (is_real ? (int32_t)reals[at] : integers[at]) !=
                 value_at(place, DIMS(first[0] + x, first[1] + y, first[2] + z), i % WIDTH);
    }
    for (int64_t i = 0; i < values; i++)
        touched += (is_real ? (int32_t)reals[i] : integers[i]) != UNTOUCHED;
    free(reals);
    if (status == VTKP_OK) {
        assert_int_equal(wrong, 0);
        assert_int_equal(touched, wanted);
    }
    return status;
}

static void read_random_boxes(const struct grid *grid, int boxes, uint64_t *seed)
{
    vtkp_reader *reader = opened(context);
    for (int box = 0; box < boxes; box++) {
        const int place = (int)random_below(seed, 2);
        int64_t first[3], count[3];
        for (int axis = 0; axis < 3; axis++) {
            const int64_t all = tuples_along(place, grid->dims[axis]);
            const int64_t choices[] = { all, 1, (int64_t)random_below(seed, (size_t)all + 1),
                                        all - (int64_t)random_below(seed, (size_t)all / 4 + 1) };
            count[axis] = choices[random_below(seed, 4)];
            first[axis] =
                lowest[axis] + (int64_t)random_below(seed, (size_t)(all - count[axis] + 1));
        }
        ASSERT_OK(read_and_compare(reader, place, first, count, random_below(seed, 12)));
        /* A new reader has no blocks, so the queue does the next read. */
        if (random_below(seed, 2)) {
            vtkp_reader_close(reader);
            reader = opened(context);
        }
    }
    vtkp_reader_close(reader);
}

TEST(any_box_fills_any_layout_across_pieces)
{
    static const struct grid grids[] = { { { 21, 14, 9 }, { 1, 1, 1 } },
                                         { { 21, 14, 9 }, { 3, 2, 2 } },
                                         { { 50, 41, 1 }, { 2, 3, 1 } },
                                         { { 1, 30, 22 }, { 1, 2, 2 } },
                                         { { 300, 1, 1 }, { 4, 1, 1 } } };
    static const char *const forms[] = { "block-size=100", "block-size=3000 encoding=base64",
                                         "encoding=ascii", "encoding=raw codec=none" };
    uint64_t seed = 1;
    for (size_t form = 0; form < VTKP_COUNT_OF(forms); form++) {
        ASSERT_OK(vtkp_set_options(context, forms[form]));
        for (size_t grid = 0; grid < VTKP_COUNT_OF(grids); grid++) {
            write_grid(grids + grid);
            read_random_boxes(grids + grid, 60, &seed);
        }
    }
}

TEST(large_boxes_go_through_many_tasks_and_bands)
{
    static const struct grid grids[] = { { { 90, 70, 60 }, { 1, 1, 1 } },
                                         { { 90, 70, 60 }, { 2, 1, 2 } } };
    static const char *const forms[] = { "threads=3 block-size=20000", "codec=none" };
    uint64_t seed = 2;
    for (size_t form = 0; form < VTKP_COUNT_OF(forms); form++) {
        ASSERT_OK(vtkp_set_options(context, forms[form]));
        for (size_t grid = 0; grid < VTKP_COUNT_OF(grids); grid++) {
            write_grid(grids + grid);
            read_random_boxes(grids + grid, 30, &seed);
        }
    }
}

/* Spoils the checksum of each block of the point array for which `is_spared` is false. */
static void damage_blocks(bool (*is_spared)(int64_t block))
{
    struct bytes file = contents_of("piece0.vti");
    uint8_t *header = (uint8_t *)appended_array(file, "values");
    const int64_t blocks = (int64_t)vtkp_load64(header);
    uint8_t *end = header + 8 * (3 + blocks);
    for (int64_t block = 0; block < blocks; block++) {
        end += vtkp_load64(header + 8 * (3 + block));
        end[-1] ^= !is_spared(block);
    }
    FILE *out = fopen("piece0.vti", "wb");
    assert_int_equal(fwrite(file.data, 1, file.size, out), file.size);
    assert_int_equal(fclose(out), 0);
}

/* A block is four rows, so a slice has ten. */
static bool is_in_middle(int64_t block)
{
    return block / 10 >= 5 && block / 10 < 15 && block % 10 >= 2 && block % 10 < 6;
}

TEST(blocks_outside_the_box_are_not_needed)
{
    ASSERT_OK(vtkp_set_options(context, "block-size=1600 header-type=uint64"));
    write_grid(&(struct grid){ { 50, 40, 30 }, { 1, 1, 1 } });
    damage_blocks(is_in_middle);
    const int64_t first[3] = { lowest[0] + 7, lowest[1] + 8, lowest[2] + 5 };
    for (size_t layout = 0; layout < 12; layout++) {
        vtkp_reader *reader = opened(context);
        ASSERT_OK(read_and_compare(reader, VTKP_POINT_DATA, first, DIMS(30, 16, 10), layout));
        vtkp_reader_close(reader);
    }
    /* Expanding ahead runs into the damage, which is no fault of these rows. */
    vtkp_reader *reader = opened(context);
    for (int64_t row = 0; row < 160; row++)
        ASSERT_OK(read_and_compare(reader, VTKP_POINT_DATA,
                                   DIMS(first[0], first[1] + row % 16, first[2] + row / 16),
                                   DIMS(30, 1, 1), 0));
    ASSERT_FAILS(read_and_compare(reader, VTKP_POINT_DATA, first, DIMS(30, 17, 10), 0),
                 VTKP_ERROR_DATA, "block 56 of 300 is damaged");
    vtkp_reader_close(reader);
}

TEST(pieces_outside_the_box_are_not_opened_again)
{
    write_grid(&(struct grid){ { 21, 21, 21 }, { 2, 2, 2 } });
    vtkp_reader *reader = opened(context);
    assert_int_equal(remove("piece1.vti"), 0);
    ASSERT_OK(read_and_compare(reader, VTKP_CELL_DATA, lowest, DIMS(10, 20, 20), 0));
    ASSERT_FAILS(read_and_compare(reader, VTKP_CELL_DATA, lowest, DIMS(11, 20, 20), 0),
                 VTKP_ERROR_IO, "piece1.vti");
    vtkp_reader_close(reader);
}

/* Each opening of an array allocates, so the number of allocations shows how often that is done. */
TEST(rows_in_any_order_open_each_piece_a_few_times)
{
    const struct grid grid = { { 40, 100, 100 }, { 2, 2, 1 } };
    ASSERT_OK(vtkp_set_options(context, "block-size=64K"));
    write_grid(&grid);
    for (int order = 0; order < 3; order++) {
        vtkp_context *counted;
        ASSERT_OK(create_counted_context(&counted));
        vtkp_reader *reader = opened(counted);
        ledger.calls_left = INT64_MAX;
        for (int64_t i = 0; i < 10000; i++) {
            const int64_t row = order == 2 ? 9999 - i : i, fast = row % 100, slow = row / 100;
            ASSERT_OK(read_and_compare(reader, VTKP_POINT_DATA,
                                       DIMS(lowest[0], lowest[1] + (order == 1 ? slow : fast),
                                            lowest[2] + (order == 1 ? fast : slow)),
                                       DIMS(40, 1, 1), 0));
        }
        assert_in_range(INT64_MAX - ledger.calls_left, 1, 2000);
        vtkp_reader_close(reader);
        vtkp_context_destroy(counted);
        assert_int_equal(ledger.held, 0);
    }
}

TEST(a_share_takes_memory_for_its_blocks_alone)
{
    enum { WHOLE_SIZE = 200 * 200 * 60 * WIDTH * 4 };
    write_grid(&(struct grid){ { 200, 200, 60 }, { 1, 1, 2 } });
    vtkp_context *counted;
    ASSERT_OK(create_counted_context(&counted));
    ASSERT_OK(vtkp_set_options(counted, "threads=1"));
    vtkp_reader *reader = opened(counted);
    ledger.most_held = 0;
    ASSERT_OK(read_and_compare(reader, VTKP_POINT_DATA, lowest, DIMS(100, 100, 60), 6));
    for (int64_t row = 0; row < 6000; row++)
        ASSERT_OK(read_and_compare(reader, VTKP_POINT_DATA,
                                   DIMS(lowest[0], lowest[1] + row % 100, lowest[2] + row / 100),
                                   DIMS(100, 1, 1), 0));
    assert_in_range(ledger.most_held, 1, WHOLE_SIZE / 4);
    vtkp_reader_close(reader);
    vtkp_context_destroy(counted);
}

TEST(an_axis_heeds_its_own_direction)
{
    const float x[] = { 1, 2, 4 }, y[] = { 10, 20, 40, 80 };
    vtkp_dataset *grid;
    ASSERT_OK(vtkp_rectilinear_create(context, VIEW(vtkp_packed(VTKP_FLOAT32, x, 3, 1)),
                                      VIEW(vtkp_packed(VTKP_FLOAT32, y, 4, 1)), NULL, &grid));
    ASSERT_OK(vtkp_set_first_index(owned(grid), lowest));
    ASSERT_OK(vtkp_write(context, grid, "grid.vtr"));
    vtkp_reader *reader;
    ASSERT_OK(vtkp_reader_open(context, "grid.vtr", &reader));
    float found[2];
    ASSERT_OK(vtkp_read_box(reader, vtkp_find_array(reader, VTKP_GEOMETRY, "y"),
                            DIMS(lowest[0], lowest[1] + 2, lowest[2]), DIMS(3, 2, 1),
                            VIEW(vtkp_packed(VTKP_FLOAT32, found, 2, 1))));
    assert_memory_equal(found, y + 2, sizeof found);
    vtkp_reader_close(reader);
}

TEST(a_wrong_box_is_refused)
{
    write_grid(&(struct grid){ { 5, 4, 3 }, { 1, 1, 1 } });
    vtkp_reader *reader = opened(context);
    const int64_t cells = vtkp_find_array(reader, VTKP_CELL_DATA, "values");
    int32_t memory[24 * WIDTH];
    const vtkp_array all = vtkp_packed(VTKP_INT32, memory, 24, WIDTH);
    ASSERT_REFUSED(vtkp_read_box(reader, cells, DIMS(-3, 6, 100), DIMS(4, 3, 2), &all),
                   "along y, 3 cells from 6 on are asked for, but it has those from 5 to 7");
    ASSERT_REFUSED(vtkp_read_box(reader, cells, DIMS(INT64_MIN, 5, 100), DIMS(4, 3, 2), &all),
                   "along x");
    ASSERT_REFUSED(vtkp_read_box(reader, cells, lowest, DIMS(4, 3, INT64_MAX), &all), "along z");
    ASSERT_REFUSED(vtkp_read_box(reader, cells, lowest, DIMS(4, -3, -2), &all), "along y");
    ASSERT_REFUSED(vtkp_read_box(reader, cells, lowest, DIMS(4, 3, 1), &all),
                   "the box has 12 tuples, but the destination has 24");
    ASSERT_REFUSED(vtkp_read_box(reader, cells, lowest, DIMS(4, 3, 2),
                                 VIEW(vtkp_box(VTKP_INT32, memory, DIMS(2, 3, 4), DIMS(0, 0, 0),
                                               DIMS(2, 3, 4), WIDTH))),
                   "2 x 3 x 4");
    ASSERT_REFUSED(vtkp_read_box(reader, cells, NULL, DIMS(4, 3, 2), &all), "NULL");
    ASSERT_REFUSED(vtkp_read_box(reader, cells, lowest, DIMS(4, 3, 2), NULL), "NULL");
    assert_int_equal(vtkp_read_box(NULL, cells, lowest, lowest, &all), VTKP_ERROR_ARGUMENT);
    vtkp_reader_close(reader);

    vtkp_dataset *cloud;
    ASSERT_OK(
        vtkp_unstructured_create(context, VIEW(vtkp_packed(VTKP_FLOAT32, memory, 1, 3)), &cloud));
    ASSERT_OK(vtkp_write(context, owned(cloud), "cloud.vtu"));
    ASSERT_OK(vtkp_reader_open(context, "cloud.vtu", &reader));
    ASSERT_REFUSED(vtkp_read_box(reader, 0, DIMS(0, 0, 0), DIMS(1, 1, 1),
                                 VIEW(vtkp_packed(VTKP_FLOAT32, memory, 1, 3))),
                   "no boxes");
    vtkp_reader_close(reader);
}

/* Gives a file of one piece, whose header states the extent `whole`. */
static struct bytes piece_within(const int64_t dims[3], const int64_t whole[6])
{
    vtkp_dataset *piece;
    ASSERT_OK(vtkp_image_create(context, dims, NULL, NULL, &piece));
    ASSERT_OK(vtkp_set_first_index(owned(piece), lowest));
    add_values(piece, VTKP_POINT_DATA, lowest, dims);
    add_values(piece, VTKP_CELL_DATA, lowest, dims);
    const struct bytes file = written(piece);
    const char *begin = strstr(file.data, "WholeExtent=\""), *end = strstr(begin, "\" ");
    char *text = test_memory(file.size + 256);
    const size_t head = (size_t)sprintf(
        text, "%.*sWholeExtent=\"%d %d %d %d %d %d", (int)(begin - file.data), file.data,
        (int)whole[0], (int)whole[1], (int)whole[2], (int)whole[3], (int)whole[4], (int)whole[5]);
    const size_t tail = file.size - (size_t)(end - file.data);
    memcpy(text + head, end, tail);
    return (struct bytes){ .data = text, .size = head + tail };
}

static void assert_has_common_part(vtkp_reader *reader, int place, const int64_t dims[3],
                                   const int64_t whole[6])
{
    int64_t first[3], count[3], size;
    for (int64_t axis = 0; axis < 3; axis++) {
        first[axis] = VTKP_MAX(whole[2 * axis], lowest[axis]);
        const int64_t last = VTKP_MIN(whole[2 * axis + 1], lowest[axis] + dims[axis] - 1);
        count[axis] = tuples_along(place, VTKP_MAX(last - first[axis] + 1, 0));
        first[axis] = VTKP_MIN(first[axis], lowest[axis] + tuples_along(place, dims[axis]) - 1);
    }
    void *bytes;
    ASSERT_OK(vtkp_read_all(reader, vtkp_find_array(reader, place, "values"), &bytes, &size));
    assert_int_equal(size, count[0] * count[1] * count[2] * WIDTH * (int64_t)sizeof(int32_t));
    const int32_t *value = bytes;
    for (int64_t z = first[2]; z < first[2] + count[2]; z++)
        for (int64_t y = first[1]; y < first[1] + count[1]; y++)
            for (int64_t i = 0; i < count[0] * WIDTH; i++)
                assert_int_equal(*value++,
                                 value_at(place, DIMS(first[0] + i / WIDTH, y, z), i % WIDTH));
    vtkp_free(context, bytes);
}

TEST(a_whole_extent_may_cut_a_piece_anywhere)
{
    enum { POINTS = 3, ENDS = POINTS + 2 };
    static const char *const forms[] = { "block-size=16", "codec=none", "encoding=ascii" };
    for (size_t form = 0; form < VTKP_COUNT_OF(forms); form++) {
        ASSERT_OK(vtkp_set_options(context, forms[form]));
        for (int64_t choice = 0; choice < (int64_t)3 * POINTS * ENDS * ENDS; choice++) {
            const int64_t axis = choice % 3, ends = choice / 3 / POINTS;
            int64_t dims[3] = { POINTS, POINTS, POINTS }, whole[6];
            for (int bound = 0; bound < 6; bound++)
                whole[bound] = lowest[bound / 2] + (bound % 2 ? POINTS - 1 : 0);
            dims[axis] = 1 + choice / 3 % POINTS;
            whole[2 * axis] = lowest[axis] - 1 + ends % ENDS;
            whole[2 * axis + 1] = lowest[axis] - 1 + ends / ENDS;
            const struct bytes file = piece_within(dims, whole);
            vtkp_reader *reader;
            ASSERT_OK(vtkp_reader_open_memory(context, file.data, (int64_t)file.size, &reader));
            assert_has_common_part(reader, VTKP_POINT_DATA, dims, whole);
            assert_has_common_part(reader, VTKP_CELL_DATA, dims, whole);
            vtkp_reader_close(reader);
        }
    }
}

RUN_TESTS(LISTED(a_whole_extent_may_cut_a_piece_anywhere),
          LISTED(any_box_fills_any_layout_across_pieces),
          LISTED(large_boxes_go_through_many_tasks_and_bands),
          LISTED(blocks_outside_the_box_are_not_needed),
          LISTED(pieces_outside_the_box_are_not_opened_again),
          LISTED(rows_in_any_order_open_each_piece_a_few_times),
          LISTED(a_share_takes_memory_for_its_blocks_alone),
          LISTED(an_axis_heeds_its_own_direction), LISTED(a_wrong_box_is_refused))
