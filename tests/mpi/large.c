/* Sizes beyond MPI's int. Rows of a view overlap, so that gigabytes need no memory. */
#include "ranks.h"

enum { ROW = 1 << 18, ROWS_PER_GIB = 1024 };

/* Value i of row j is i + j. The ranks' pieces are stacked along y. */
static void write_rows(int64_t first_row, int64_t rows, int64_t all_rows, const char *options)
{
    int32_t *values = test_memory(sizeof(int32_t) * (size_t)(ROW + all_rows));
    for (int32_t i = 0; i < ROW + all_rows; i++)
        values[i] = i;
    const vtkp_array array = { values + first_row, .type = VTKP_INT32, .components = 1,
                               .extent = { ROW, rows, 1 }, .stride = { 4, 4, 0 } };
    vtkp_dataset *piece;
    vtkp_image_create(context, array.extent, NULL, NULL, &piece);
    vtkp_set_first_index(owned(piece), DIMS(0, first_row, 0));
    vtkp_add_point_array(piece, "values", &array);
    ASSERT_OK(vtkp_set_options(context, options));
    ASSERT_OK(write_together(piece, "out.vti"));

    vtkp_reader *reader;
    int32_t *found = test_memory(sizeof(int32_t[ROW]));
    ASSERT_OK(vtkp_reader_open(context, "out.vti", &reader));
    assert_true(vtkp_query_int(reader, VTKP_QUERY_ARRAY_STORED_BYTES, 0) > INT32_MAX);
    for (int64_t row = first_row + rows - 1; row >= first_row; row -= 31) {
        ASSERT_OK(
            vtkp_read_range(reader, 0, row * ROW, VIEW(vtkp_packed(VTKP_INT32, found, ROW, 1))));
        assert_true(memcmp(found, values + row, sizeof(int32_t[ROW])) == 0);
    }
    vtkp_reader_close(reader);
}

TEST(one_rank_holds_over_2_gib)
{
    const int64_t many = 2 * ROWS_PER_GIB + 9;
    write_rows(rank, rank == ranks - 1 ? many : 2, ranks - 1 + many, "codec=fast min-saving=1");
}

TEST(only_the_total_is_over_2_gib)
{
    const int64_t own = 2 * ROWS_PER_GIB / ranks + 9;
    write_rows(rank * own, own + 1, ranks * own + 1, "codec=none");
}

RUN_TOGETHER(TOGETHER(one_rank_holds_over_2_gib), TOGETHER(only_the_total_is_over_2_gib))
