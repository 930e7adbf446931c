/* The block plan, the layout of a compressed array, and the calls for single blocks. */
#include "harness.h"

#include <zlib.h>

#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)

TEST(the_plan_is_that_of_writevtk)
{
    static const int64_t rows[][5] = {
        /* size, value size, block, blocks, last */
        { 131080, 8, 131072, 2, 8 },
        { 1600000, 8, 131072, 13, 27136 },
        { 2 * MIB, 4, 131072, 16, 131072 },
        { 10 * MIB, 4, 131072, 80, 131072 },
        { 16 * MIB + 8, 4, 131076, 128, 130572 },
        { 25 * MIB, 4, 204800, 128, 204800 },
        { 100 * MIB, 4, 819200, 128, 819200 },
        { 128 * MIB - 8, 8, MIB, 128, 1048568 },
        { 128 * MIB, 4, MIB, 128, MIB },
        { 500 * MIB, 4, MIB, 500, MIB },
        { GIB, 4, MIB, 1024, MIB },
        { GIB + 8, 8, 1048584, 1024, 1040400 },
        { 10 * GIB, 4, 10485760, 1024, 10485760 },
        { 100 * GIB, 8, 104857600, 1024, 104857600 },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(rows); i++) {
        int64_t block, blocks;
        ASSERT_OK(vtkp_plan_blocks(context, rows[i][1] == 4 ? VTKP_FLOAT32 : VTKP_FLOAT64,
                                   rows[i][0], &block, &blocks));
        assert_int_equal(block, rows[i][2]);
        assert_int_equal(blocks, rows[i][3]);
        assert_int_equal(rows[i][0] - (blocks - 1) * block, rows[i][4]);
    }
}

TEST(any_size_gets_at_most_1024_blocks_of_whole_values)
{
    uint64_t seed = 5;
    for (int round = 0; round < 10000; round++) {
        int64_t size = 8 * (int64_t)(1 + (next_random(&seed) >> (14 + round % 50))), block, blocks;
        ASSERT_OK(vtkp_plan_blocks(context, VTKP_INT64, size, &block, &blocks));
        assert_in_range(blocks, 1, 1024);
        assert_in_range(size - (blocks - 1) * block, 8, block);
        assert_int_equal(block % 8, 0);
    }
}

TEST(a_given_block_size_is_rounded_up_to_whole_values)
{
    int64_t block, blocks;
    ASSERT_OK(vtkp_set_options(context, "block-size=61"));
    ASSERT_OK(vtkp_plan_blocks(context, VTKP_FLOAT64, 136, &block, &blocks));
    assert_true(block == 64 && blocks == 3);
    ASSERT_REFUSED(vtkp_plan_blocks(context, VTKP_FLOAT64, 135, &block, &blocks), "135 bytes");
    ASSERT_REFUSED(vtkp_plan_blocks(context, VTKP_FLOAT64, -8, &block, &blocks), "-8 bytes");
}

TEST(each_zlib_block_is_what_compress2_gives)
{
    enum { BLOCK = 131072, BLOCKS = 4, LAST = 40000, SIZE = (BLOCKS - 1) * BLOCK + LAST };
    uint8_t *values = pattern_of(PATCHWORK, 4, SIZE);
    uint8_t *expected = test_memory(compressBound(BLOCK));
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_FLOAT32, values, SIZE / 4, 1));
    fill_pattern(NOISE, 4, 1, values + BLOCK, BLOCK);
    values = reordered(values, SIZE, 4);
    ASSERT_OK(vtkp_set_options(context, "min-saving=0"));
    for (int level = 1; level <= 9; level++) {
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_LEVEL, level));
        const uint8_t *header = appended_array(written(image), "values");
        const uint8_t *stream = header + sizeof(uint64_t[3 + BLOCKS]);
        assert_true(vtkp_load64(header) == BLOCKS && vtkp_load64(header + 8) == BLOCK &&
                    vtkp_load64(header + 16) == LAST);
        for (size_t block = 0; block < BLOCKS; block++) {
            uLongf length = compressBound(BLOCK);
            compress2(expected, &length, values + block * BLOCK, block + 1 < BLOCKS ? BLOCK : LAST,
                      level);
            assert_int_equal(vtkp_load64(header + 24 + 8 * block), length);
            assert_memory_equal(stream, expected, length);
            stream += length;
        }
        assert_string_equal(stream, "\n  </AppendedData>\n</VTKFile>\n");
    }
}

static void check_single_block(int pattern, int64_t size)
{
    const uint8_t *values = pattern_of(pattern, 4, (size_t)size);
    int64_t room = vtkp_compress_bound(context, size), length;
    uint8_t *block = test_memory((size_t)room), *copy = test_memory((size_t)size + 4);
    ASSERT_OK(vtkp_compress_block(context, VTKP_INT32, 1, values, size, block, room, &length));
    ASSERT_OK(vtkp_expand_block(context, block, length, copy, size));
    assert_memory_equal(copy, values, (size_t)size);
    ASSERT_FAILS(vtkp_expand_block(context, block, length, copy, size + 4), VTKP_ERROR_DATA,
                 "does not expand to");
    if (size > 0)
        ASSERT_FAILS(vtkp_expand_block(context, block, length - 1, copy, size), VTKP_ERROR_DATA,
                     "damaged");
    ASSERT_REFUSED(
        vtkp_compress_block(context, VTKP_INT32, 1, values, size, block, room - 1, &length),
        "needs room");
}

TEST(single_blocks_expand_again_with_every_codec)
{
    for (int codec = VTKP_CODEC_NONE; codec <= VTKP_CODEC_LZMA; codec++)
        if (use_codec(codec)) {
            check_single_block(NOISE, 0);
            check_single_block(NOISE, 70000);
            check_single_block(MASKED, 70000);
        }
}

TEST(a_plan_that_the_format_cannot_express_is_refused)
{
    const vtkp_array broadcast = vtkp_member(VTKP_FLOAT64, &(double){ 1 }, GIB, 1, 0);
    static const char *const cases[][2] = {
        { "codec=none header-type=uint32", "point array 'values': a UInt32 header cannot hold" },
        { "codec=zlib block-size=5G", "set a smaller block-size" },
        { "codec=fast block-size=2G", "set a smaller block-size" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        ASSERT_OK(vtkp_set_options(context, cases[i][0]));
        ASSERT_FAILS(vtkp_write(context, image_of(broadcast), "out.vti"), VTKP_ERROR_UNSUPPORTED,
                     cases[i][1]);
    }
    assert_int_equal(count_files(), 0);
}

RUN_TESTS(LISTED(the_plan_is_that_of_writevtk),
          LISTED(any_size_gets_at_most_1024_blocks_of_whole_values),
          LISTED(a_given_block_size_is_rounded_up_to_whole_values),
          LISTED(each_zlib_block_is_what_compress2_gives),
          LISTED(single_blocks_expand_again_with_every_codec),
          LISTED(a_plan_that_the_format_cannot_express_is_refused))
