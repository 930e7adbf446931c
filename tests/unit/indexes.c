/* What a .pvt* or a .vtm must not say. The reader tests open those that are valid. */
#include "scenes.h"

enum { MOST_PIECES = 6, SIDE = 4 };

static const char *const files[MOST_PIECES] = {
    "0.vti", "1.vti", "2.vti", "3.vti", "4.vti", "5.vti"
};

TEST(neighbours_must_share_their_boundary_points)
{
    vtkp_dataset *image = owned(make_scene(context, IMAGE, 2));
    ASSERT_FAILS(
        vtkp_write_piece_index(context, image, 2, files, DIMS(0, 4, 0, 0, 0, 0, 5, 9, 0, 0, 0, 0),
                               "out.pvti"),
        VTKP_ERROR_DATA,
        "out.pvti: piece 0 borders on a gap: no piece has the cells in the extent 4 5 0 0 0 0; "
        "neighbours must share their boundary points");
    assert_int_equal(count_files(), 0);
}

static bool holds_cell(const int64_t *extent, int cell)
{
    for (size_t axis = 0; axis < 3; axis++, cell /= SIDE)
        if (cell % SIDE < extent[2 * axis] || cell % SIDE >= extent[2 * axis + 1])
            return false;
    return true;
}

static bool covers_cell_by_cell(int64_t extents[MOST_PIECES][6])
{
    for (int cell = 0; cell < SIDE * SIDE * SIDE; cell++) {
        int piece = 0;
        while (piece < MOST_PIECES && !holds_cell(extents[piece], cell))
            piece++;
        if (piece == MOST_PIECES)
            return false;
    }
    return true;
}

TEST(a_gap_is_found_exactly_when_there_is_one)
{
    vtkp_dataset *image = owned(make_scene(context, IMAGE, 2));
    uint64_t seed = 8;
    int covered = 0;
    for (int round = 0; round < 2000; round++) {
        /* Two corners fix the whole extent. */
        int64_t extents[MOST_PIECES][6] = { { 0, 1, 0, 1, 0, 1 }, { 3, 4, 3, 4, 3, 4 } };
        for (int piece = 2; piece < MOST_PIECES; piece++)
            for (int bound = 0; bound < 6; bound++) {
                int64_t inset = random_below(&seed, 3) ? 0 : (int64_t)random_below(&seed, SIDE);
                extents[piece][bound] = bound % 2 ? SIDE - inset : inset;
            }
        bool covers = covers_cell_by_cell(extents);
        covered += covers;
        ASSERT_FAILS(vtkp_write_piece_index(context, image, MOST_PIECES, files,
                                            (const int64_t *)extents, "out.pvti"),
                     covers ? VTKP_OK : VTKP_ERROR_DATA, covers ? "" : "gap");
    }
    assert_in_range(covered, 200, 1800);
}

TEST(wrong_pieces_are_refused)
{
    vtkp_dataset *image = owned(make_scene(context, IMAGE, 2));
    const int64_t *extent = DIMS(0, 1, 0, 1, 0, 1);
    ASSERT_REFUSED(vtkp_write_piece_index(context, image, 0, files, extent, "out.pvti"),
                   "at least one");
    ASSERT_REFUSED(vtkp_write_piece_index(context, image, 1, files, NULL, "out.pvti"),
                   "need extents");
    ASSERT_REFUSED(vtkp_write_piece_index(context, image, 1, files, extent, "out.pvtu"), ".pvti");
    ASSERT_REFUSED(
        vtkp_write_piece_index(context, image, 1, (const char *[]){ NULL }, extent, "out.pvti"),
        "piece 0");
    ASSERT_REFUSED(vtkp_write_piece_index(context, image, 1, files, DIMS(0, INT64_MAX, 0, 1, 0, 1),
                                          "out.pvti"),
                   "overflows");
    vtkp_set_direction(image, (const double[]){ 0, 1, 0, 1, 0, 0, 0, 0, 1 });
    ASSERT_FAILS(vtkp_write_piece_index(context, image, 1, files, extent, "out.pvti"),
                 VTKP_ERROR_UNSUPPORTED, "direction");
    assert_int_equal(count_files(), 0);
}

TEST(wrong_outlines_are_refused)
{
    const struct {
        const char *files[2];
        int32_t depths[2];
        const char *fault;
    } cases[] = {
        { { NULL, "a.vti" }, { 0, 2 }, "block 1: its depth must be from 0 to 1, not 2" },
        { { "a.vti", "b.vti" }, { 0, -1 }, "block 1: its depth" },
        { { "a.vti", "b.vti" }, { 0, 1 }, "block 0: it holds deeper blocks" },
        { { "a.vti", "b.pvtu" }, { 0, 0 }, "block 1: b.pvtu: VTK takes only" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++)
        ASSERT_REFUSED(vtkp_write_multiblock(context, 2, cases[i].files, NULL, cases[i].depths,
                                             NULL, "out.vtm"),
                       cases[i].fault);
    assert_int_equal(count_files(), 0);
}

RUN_TESTS(LISTED(neighbours_must_share_their_boundary_points),
          LISTED(a_gap_is_found_exactly_when_there_is_one), LISTED(wrong_pieces_are_refused),
          LISTED(wrong_outlines_are_refused))
