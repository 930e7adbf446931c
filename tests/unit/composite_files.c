/* Composites as XML files, from one process: in every mode, and when anything fails. */
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dataset/composite.h"
#include "disk.h"
#include "forest.h"
#include "ledger.h"

static const char *const indexes[SORTS] = { "out.pvti", "out.vtm", "out.vthb" };

static vtkp_dataset *composite(int sort, int tiles, double value)
{
    return owned(make_composite(context, sort, 0, tiles, value));
}

static vtkp_dataset *part_of(const vtkp_dataset *holder, int index)
{
    return vtkp_child_at(holder, index)->dataset;
}

static uint64_t write_whole(const vtkp_dataset *dataset, const char *index)
{
    ASSERT_OK(vtkp_write(context, dataset, index));
    ASSERT_OK(vtkp_wait(context));
    return digest_of_listed(index);
}

TEST(every_mode_and_any_number_of_threads_give_the_same_files)
{
    static const char *const changes[] = { "threads=3", "mode=async", "mode=borrow",
                                           "mode=hybrid" };
    static const char *const encodings[] = { "encoding=raw", "encoding=inline", "encoding=ascii" };
    for (int i = 0; i < SORTS * (int)VTKP_COUNT_OF(encodings); i++) {
        const int sort = i % SORTS;
        ASSERT_OK(vtkp_set_options(context, "threads=1 mode=sync block-size=64"));
        ASSERT_OK(vtkp_set_options(context, encodings[i / SORTS]));
        const uint64_t expected = write_whole(composite(sort, 5, 0), indexes[sort]);
        for (size_t change = 0; change < VTKP_COUNT_OF(changes); change++) {
            ASSERT_OK(vtkp_set_options(context, changes[change]));
            /* The background reuses the snapshot of one write for the next. */
            assert_int_not_equal(write_whole(composite(sort, 6, 1), indexes[sort]), expected);
            vtkp_dataset *passing = make_composite(context, sort, 0, 5, 0);
            ASSERT_OK(vtkp_write(context, passing, indexes[sort]));
            vtkp_dataset_destroy(passing);
            ASSERT_OK(vtkp_wait(context));
            assert_int_equal(digest_of_listed(indexes[sort]), expected);
        }
    }
    assert_int_equal(clear_folder(), 0);
}

static int count_queues(void *queues, int64_t done, int64_t total)
{
    *(int *)queues += done == total;
    return 0;
}

TEST(all_parts_go_through_one_queue_and_into_one_report)
{
    static const int arrays[SORTS] = { 4, 5, 8 };
    for (int sort = 0; sort < SORTS; sort++) {
        int queues = 0;
        ASSERT_OK(vtkp_set_progress(context, count_queues, &queues));
        write_whole(composite(sort, 4, 0), indexes[sort]);
        assert_int_equal(queues, 1);
        assert_int_equal(vtkp_report_int(context, VTKP_REPORT_ARRAYS, 0), arrays[sort]);
        assert_string_equal(vtkp_report_text(context, VTKP_REPORT_FILE, 0), indexes[sort]);
    }
    clear_folder();
}

TEST(a_relative_bound_covers_all_pieces_or_boxes_but_one_block)
{
    ASSERT_OK(vtkp_set_options(context, "rel-error=0.125"));
    for (int sort = 0; sort < SORTS; sort++) {
        write_whole(composite(sort, 9, 100), indexes[sort]);
        for (int i = 0; i < vtkp_report_int(context, VTKP_REPORT_ARRAYS, 0); i++) {
            /* The first block is a single tile, whose values are all equal. */
            const double bound = sort == MULTIBLOCK && i == 0 ? 0 : 1;
            assert_true(fabs(vtkp_report_real(context, VTKP_REPORT_MAX_ERROR, i) - bound) < 1e-9);
        }
    }
    clear_folder();
}

TEST(a_static_array_of_a_piece_is_read_once)
{
    double *values = test_memory(16 * sizeof *values);
    const vtkp_dataset *pieces = composite(PIECES, 3, 0);
    vtkp_dataset *tile = part_of(pieces, 1);
    ASSERT_OK(vtkp_rebind_array(tile, VTKP_CELL_DATA, "number",
                                VIEW(vtkp_packed(VTKP_FLOAT64, values, 16, 1))));
    const struct bytes plain = written(pieces);
    assert_int_equal(count_in(plain, "<Piece"), 3);
    ASSERT_OK(vtkp_set_array_options(tile, VTKP_CELL_DATA, "number", "static=on"));
    assert_same(written(pieces), plain);
    values[3] = 1;
    assert_same(written(pieces), plain);
}

TEST(a_long_slice_of_a_piece_is_cut_into_equal_blocks)
{
    enum { SIDE = 301 }; /* A slice has 708 KiB, which makes no three blocks of whole values. */
    const vtkp_array *values =
        VIEW(vtkp_packed(VTKP_FLOAT64, test_memory(8L * SIDE * SIDE), (int64_t)SIDE * SIDE, 1));
    vtkp_dataset *pieces = composite(PIECES, 0, 0), *plane;
    for (int64_t i = 0; i < 2; i++) {
        vtkp_image_create(context, DIMS(SIDE, SIDE, 1), NULL, NULL, &plane);
        vtkp_set_first_index(plane, DIMS(i * (SIDE - 1), 0, 0));
        vtkp_add_point_array(plane, "p", values);
        vtkp_pieces_add(pieces, owned(plane));
    }
    written(pieces);
    assert_int_equal(vtkp_report_int(context, VTKP_REPORT_BLOCKS, 0), 3);
}

TEST(the_outermost_time_counts_and_a_file_has_the_fields_of_its_first_piece)
{
    vtkp_dataset *tree = composite(MULTIBLOCK, 2, 0), *tiles = part_of(tree, 1);
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(vtkp_set_time(part_of(tiles, i), 7 + i));
        ASSERT_OK(vtkp_add_strings(part_of(tiles, i), VTKP_FIELD_DATA, i ? "second" : "first",
                                   (const char *[]){ "a" }, 1));
    }
    assert_int_equal(count_in(written(tiles), "> 7 <"), 1);
    assert_int_equal(count_in(written(tiles), "\"first\""), 1);
    assert_int_equal(count_in(written(tiles), "\"second\""), 0);
    ASSERT_OK(vtkp_set_time(tiles, 5));
    assert_int_equal(count_in(written(tiles), "> 5 <"), 1);
    ASSERT_OK(vtkp_set_time(tree, 3));
    write_whole(tree, "out.vtm");
    assert_int_equal(count_in(contents_of("out.vtm"), "> 3 <"), 1);
    assert_int_equal(count_in(contents_of("out/out_block2_0.vti"), "> 3 <"), 1);
    clear_folder();
}

TEST(what_would_not_open_is_refused_before_anything_is_written)
{
    vtkp_dataset *pieces = composite(PIECES, 3, 0), *tree = composite(MULTIBLOCK, 3, 0);
    vtkp_dataset *amr = composite(AMR, 2, 0);
    void *bytes;
    int64_t size;
    ASSERT_REFUSED(vtkp_write(context, pieces, "out.vtm"), "must be .vti");
    ASSERT_REFUSED(vtkp_write(context, pieces, "out.pvtu"), "must be .pvti");
    ASSERT_REFUSED(vtkp_write(context, tree, "out.vthb"), "must be .vtm");
    ASSERT_REFUSED(vtkp_write(context, tree, "..vtm"), "no name");
    ASSERT_REFUSED(vtkp_write(context, amr, "out"), "must be .vthb");
    ASSERT_REFUSED(vtkp_write(context, part_of(amr, 0), "out.vthb"), "must be .vti");
    ASSERT_REFUSED(vtkp_write_memory(context, tree, &bytes, &size), "several files");
    ASSERT_REFUSED(vtkp_estimate_size(context, tree, VTKP_CELL_DATA, NULL, &size), "its parts");
    ASSERT_REFUSED(vtkp_write_multiblock(context, 0, NULL, NULL, NULL, NULL, "out.vthb"),
                   "vtkp_amr_create()");
    ASSERT_REFUSED(vtkp_write(context, composite(PIECES, 0, 0), "out.vti"), "no piece at all");
    ASSERT_REFUSED(vtkp_write(context, composite(AMR, 0, 0), "out.vthb"), "no box at all");

    ASSERT_OK(vtkp_set_first_index(part_of(part_of(tree, 1), 2), DIMS(9, 0, 0)));
    ASSERT_FAILS(vtkp_write(context, tree, "out.vtm"), VTKP_ERROR_DATA,
                 "block 'tiles': piece 1 borders on a gap");
    ASSERT_OK(vtkp_remove_array(part_of(pieces, 2), VTKP_CELL_DATA, "number"));
    ASSERT_REFUSED(vtkp_write(context, pieces, "out.vti"),
                   "piece 2: it has no more arrays where piece 0 has cell array 'number'");
    assert_int_equal(count_files(), 0);
}

TEST(boxes_must_nest)
{
    vtkp_dataset *amr = composite(AMR, 2, 0), *fine = part_of(amr, 3), *thick, *other;
    ASSERT_OK(vtkp_set_first_index(fine, DIMS(13, 0, 0)));
    ASSERT_FAILS(vtkp_write(context, amr, "out.vthb"), VTKP_ERROR_DATA,
                 "box 1 of level 1: along x it runs from index 13 to 17, but the boxes of level 0 "
                 "only from 0 to 16");
    ASSERT_OK(vtkp_set_first_index(fine, DIMS(0, 0, 0)));
    ASSERT_FAILS(vtkp_write(context, amr, "out.vthb"), VTKP_ERROR_DATA, "vtkp_set_first_index()");
    ASSERT_OK(vtkp_image_create(context, DIMS(2, 2, 2), NULL, NULL, &thick));
    ASSERT_OK(vtkp_amr_add(amr, 0, owned(thick)));
    ASSERT_REFUSED(vtkp_write(context, amr, "out.vthb"),
                   "box 2 of level 0: it has no flat axis where box 0 of level 0 has a flat z");

    const double spacings[] = { 1, 1, 2, 0.5, 0.5, 2, 0.25, 0.125, 2 };
    ASSERT_OK(vtkp_amr_create(context, NULL, 3, spacings, &other));
    ASSERT_OK(vtkp_amr_add(owned(other), 1, fine));
    ASSERT_FAILS(vtkp_write(context, other, "out.vthb"), VTKP_ERROR_DATA, "level 0 has no box");
    vtkp_amr_add(other, 2, fine);
    ASSERT_FAILS(vtkp_write(context, other, "out.vthb"), VTKP_ERROR_UNSUPPORTED,
                 "by 2 along x and by 4 along y");
    assert_int_equal(count_files(), 0);
}

TEST(a_bad_cell_is_named_with_its_block_and_piece)
{
    static const int32_t ids[] = { 0, 1, 2 };
    vtkp_dataset *tree = composite(MULTIBLOCK, 2, 0), *lines, *line;
    ASSERT_OK(vtkp_pieces_create(context, &lines));
    ASSERT_OK(vtkp_multiblock_add(tree, "lines", owned(lines)));
    for (int i = 0; i < 2; i++) {
        vtkp_unstructured_create(context, VIEW(vtkp_packed(VTKP_INT32, ids, 2, 1)), &line);
        vtkp_set_cells_of_type(line, VTKP_LINE, VIEW(vtkp_packed(VTKP_INT32, ids + i, 1, 2)), NULL,
                               0);
        ASSERT_OK(vtkp_pieces_add(lines, owned(line)));
    }
    for (int mode = VTKP_MODE_SYNC; mode <= VTKP_MODE_HYBRID; mode++) {
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_MODE, mode));
        ASSERT_FAILS(vtkp_write(context, tree, "out.vtm"), VTKP_ERROR_DATA,
                     "out.vtm: block 'lines': piece 1: cell 0: point id 2");
    }
    assert_int_equal(count_files(), 0);
}

static int write_counted(int sort, const char *options)
{
    vtkp_context *writer;
    int status = create_counted_context(&writer);
    if (status != VTKP_OK)
        return status;
    vtkp_set_options(writer, options);
    vtkp_dataset *dataset = make_composite(writer, sort, 0, 2, 0);
    status = vtkp_write(writer, dataset, indexes[sort]);
    status = status == VTKP_OK ? vtkp_wait(writer) : status;
    assert_true(status == VTKP_OK || strstr(vtkp_message(writer), "out of memory"));
    vtkp_dataset_destroy(dataset);
    vtkp_context_destroy(writer);
    return status;
}

TEST(any_allocation_may_fail)
{
    static const char *const options[SORTS] = { "threads=1 codec=none encoding=inline",
                                                "threads=1 mode=async codec=none",
                                                "threads=1 rel-error=0.1" };
    for (int sort = 0; sort < SORTS; sort++) {
        const vtkp_dataset *older = composite(sort, 3, 1);
        ASSERT_OK(write_counted(sort, options[sort]));
        const uint64_t newer = digest_of_listed(indexes[sort]);
        const uint64_t before = write_whole(older, indexes[sort]);
        int status = VTKP_ERROR_MEMORY, call = 0;
        while (status != VTKP_OK) {
            ledger.calls_left = ++call;
            status = write_counted(sort, options[sort]);
            assert_int_equal(status, ledger.calls_left <= 0 ? VTKP_ERROR_MEMORY : VTKP_OK);
            assert_int_equal(ledger.held, 0);
            assert_int_equal(digest_of_listed(indexes[sort]), status == VTKP_OK ? newer : before);
        }
        ledger.calls_left = 0;
        assert_true(call > 50);
    }
    assert_int_equal(clear_folder(), 0);
}

/* Returns whether the fault has struck. */
static bool write_with_fault(const vtkp_dataset *dataset, const char *index, enum fault fault,
                             int call)
{
    const pid_t child = fault == KILL ? fork() : 0;
    if (child != 0) {
        int outcome;
        assert_int_equal(waitpid(child, &outcome, 0), child);
        assert_true(outcome == 0 || WTERMSIG(outcome) == SIGKILL);
        return outcome != 0;
    }
    const int descriptors = count_descriptors();
    disk.fault = fault;
    disk.calls_left = call;
    int status = vtkp_write(context, dataset, index);
    if (fault == KILL)
        _exit(status);
    const bool has_struck = disk.calls_left <= 0;
    disk.calls_left = 0;
    ASSERT_FAILS(status, has_struck ? VTKP_ERROR_IO : VTKP_OK, has_struck ? "No space" : "");
    assert_int_equal(count_descriptors(), descriptors);
    return has_struck;
}

static void strike_each_call(int sort, enum fault fault)
{
    const char *index = indexes[sort];
    const vtkp_dataset *older = composite(sort, 3, 1), *newer = composite(sort, 2, 0);
    const uint64_t after = write_whole(newer, index), before = write_whole(older, index);
    int kept = 0, replaced = 0;
    for (int call = 1; write_with_fault(newer, index, fault, call); call++) {
        const uint64_t found = digest_of_listed(index);
        kept += found == before;
        replaced += found == after;
        assert_true(found == before || found == after || (found == 0 && disk.lacks_hard_links));
        if (fault == FULL && found == after && !disk.lacks_hard_links)
            assert_non_null(strstr(vtkp_message(context), "lists the new files"));
        /* The next writer may be struck too, while the index lists the names of the first. */
        write_with_fault(older, index, fault, call);
        const uint64_t again = digest_of_listed(index);
        assert_true(again == before || again == found || disk.lacks_hard_links);
        assert_int_equal(write_whole(older, index), before);
    }
    assert_true(kept > 5 && (replaced > 1 || disk.lacks_hard_links));
    assert_int_equal(digest_of_listed(index), after);
    const int hidden = clear_folder();
    assert_true(hidden == 0 || fault == KILL);
}

TEST(a_full_disk_or_a_kill_leaves_the_old_files_or_the_new)
{
    ASSERT_OK(vtkp_set_options(context, "threads=1 sync=on"));
    for (int sort = 0; sort < SORTS; sort++) {
        strike_each_call(sort, FULL);
        strike_each_call(sort, KILL);
    }
}

TEST(without_hard_links_no_index_lists_a_mixture)
{
    ASSERT_OK(vtkp_set_options(context, "threads=1"));
    disk.lacks_hard_links = disk.lacks_unnamed_files = true;
    strike_each_call(AMR, FULL);
    strike_each_call(MULTIBLOCK, KILL);
    disk.lacks_hard_links = disk.lacks_unnamed_files = false;
}

RUN_TESTS(LISTED(every_mode_and_any_number_of_threads_give_the_same_files),
          LISTED(all_parts_go_through_one_queue_and_into_one_report),
          LISTED(a_relative_bound_covers_all_pieces_or_boxes_but_one_block),
          LISTED(a_static_array_of_a_piece_is_read_once),
          LISTED(a_long_slice_of_a_piece_is_cut_into_equal_blocks),
          LISTED(the_outermost_time_counts_and_a_file_has_the_fields_of_its_first_piece),
          LISTED(what_would_not_open_is_refused_before_anything_is_written),
          LISTED(boxes_must_nest), LISTED(a_bad_cell_is_named_with_its_block_and_piece),
          LISTED(any_allocation_may_fail),
          LISTED(a_full_disk_or_a_kill_leaves_the_old_files_or_the_new),
          LISTED(without_hard_links_no_index_lists_a_mixture))
