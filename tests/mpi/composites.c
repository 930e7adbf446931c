/* Composites on many ranks, of which the first has no part unless it is alone. */
#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "dataset/composite.h"
#include "disk.h"
#include "forest.h"
#include "ledger.h"
#include "ranks.h"

#define IS_LAST (rank == ranks - 1)

static const struct job {
    int sort;
    const char *path, *options;
} jobs[] = {
    { PIECES, "out.pvti", "mpi-files=2" },
    { MULTIBLOCK, "out.vtm", "mpi-files=1 mpi-schedule=predicted" },
    { AMR, "out.vthb", "mpi-files=0" },
};

/* Rank r has r + 1 tiles. */
static int first_tile(int of_rank)
{
    return ranks == 1 ? 2 * of_rank : VTKP_MAX(of_rank * (of_rank + 1) / 2 - 1, 0);
}

static vtkp_dataset *share_of(int sort, double value)
{
    return make_composite(context, sort, first_tile(rank), first_tile(rank + 1), value);
}

static uint64_t listed(const char *index)
{
    MPI_Barrier(WORLD);
    uint64_t digest = digest_of_listed(index);
    MPI_Barrier(WORLD);
    return digest;
}

static uint64_t write_whole(const struct job *job, double value)
{
    ASSERT_OK(write_together(owned(share_of(job->sort, value)), job->path));
    return listed(job->path);
}

TEST(a_relative_bound_covers_the_parts_of_all_ranks)
{
    ASSERT_OK(vtkp_set_options(context, "rel-error=0.125"));
    for (size_t i = 0; i < VTKP_COUNT_OF(jobs); i++) {
        write_whole(&jobs[i], 100);
        const int64_t arrays = vtkp_report_int(context, VTKP_REPORT_ARRAYS, 0);
        assert_int_equal(arrays > 0, rank > 0 || ranks == 1);
        if (arrays > 0)
            assert_true(fabs(vtkp_report_real(context, VTKP_REPORT_MAX_ERROR, arrays - 1) -
                             0.125 * (first_tile(ranks) - 1)) < 1e-9);
    }
}

TEST(a_file_per_piece_does_not_depend_on_the_ranks)
{
    ASSERT_OK(vtkp_set_options(context, "mpi-files=1000"));
    for (size_t i = 0; i < VTKP_COUNT_OF(jobs); i++) {
        /* Each rank numbers its boxes level by level, so only the index of AMR would differ. */
        if (jobs[i].sort == AMR)
            continue;
        const uint64_t together = write_whole(&jobs[i], 0);
        if (rank == 0)
            ASSERT_OK(vtkp_write(
                context, owned(make_composite(context, jobs[i].sort, 0, first_tile(ranks), 0)),
                jobs[i].path));
        assert_int_equal(listed(jobs[i].path), together);
    }
}

TEST(steps_are_the_same_in_every_mode)
{
    for (int sort = 0; sort < SORTS; sort++) {
        uint64_t expected = 0;
        for (int mode = VTKP_MODE_SYNC; mode <= VTKP_MODE_HYBRID; mode++) {
            vtkp_mpi_series *series;
            ASSERT_OK(vtkp_set_int(context, VTKP_OPT_MODE, mode));
            ASSERT_OK(vtkp_mpi_series_create(context, WORLD, "run.pvd", &series));
            for (int step = 0; step < 2; step++) {
                vtkp_dataset *passing = share_of(sort, step);
                ASSERT_OK(unanimous(vtkp_mpi_series_write(series, passing, step)));
                vtkp_dataset_destroy(passing);
            }
            ASSERT_OK(unanimous(vtkp_mpi_series_close(series)));
            expected = mode == VTKP_MODE_SYNC ? digest_of_folder() : expected;
            assert_int_equal(digest_of_folder(), expected);
        }
    }
}

static void assert_refused(const vtkp_dataset *dataset, const char *path, int status,
                           const char *words)
{
    ASSERT_FAILS(write_together(dataset, path), status, words);
    assert_int_equal(digest_of_folder(), 0);
}

TEST(ranks_must_agree)
{
    const int refused = VTKP_ERROR_ARGUMENT;
    assert_refused(owned(make_composite(context, PIECES, 0, 0, 0)), "out.vti", refused, "no piece");
    assert_refused(owned(make_composite(context, AMR, 0, 0, 0)), "out.vthb", refused, "no box");
    if (ranks < 3)
        return;
    assert_refused(owned(share_of(IS_LAST ? AMR : MULTIBLOCK, 0)), "out.vtm", refused,
                   "levels from the origin=\"0 0 0\" where rank 0 has a multiblock");
    vtkp_dataset *tree = owned(share_of(MULTIBLOCK, 0)), *amr = owned(share_of(AMR, 0));
    vtkp_dataset *tiles = vtkp_child_at(tree, 1)->dataset;
    for (int i = 0; IS_LAST && i < vtkp_child_count(tiles); i++)
        vtkp_remove_array(vtkp_child_at(tiles, i)->dataset, VTKP_CELL_DATA, "number");
    assert_refused(tree, "out.vtm", refused,
                   "block 'tiles': it has no more arrays where rank 1 has cell array 'number'");
    if (IS_LAST)
        vtkp_multiblock_add(tree, "more", owned(make_composite(context, PIECES, 0, 0, 0)));
    assert_refused(tree, "out.vtm", refused, "name=\"more\" where rank 0 has no more blocks");

    /* A box may refine those of another rank, but not leave them all. */
    if (rank == 1)
        vtkp_set_first_index(vtkp_child_at(amr, 3)->dataset, DIMS(8L * first_tile(ranks), 0, 0));
    assert_refused(amr, "out.vthb", VTKP_ERROR_DATA, "rank 1: box 1 of level 1: along x");
    if (rank == 1)
        vtkp_set_first_index(vtkp_child_at(amr, 3)->dataset,
                             DIMS(8L * first_tile(ranks) - 4, 0, 0));
    ASSERT_OK(write_together(amr, "out.vthb"));
}

static void exceed_quota_at_each_call(const struct job *job, int culprit)
{
    const vtkp_dataset *newer = owned(share_of(job->sort, 0));
    const uint64_t after = write_whole(job, 0), before = write_whole(job, 1);
    const uint64_t folder = digest_of_folder();
    disk = (struct disk){ .fault = FULL, .has_quota = true };
    for (int call = 1;; call++) {
        disk.calls_left = rank == culprit ? call : 0;
        int status = write_together(newer, job->path);
        const bool is_struck = has_struck(disk.calls_left, culprit);
        disk.calls_left = 0;
        ASSERT_FAILS(status, is_struck ? VTKP_ERROR_IO : VTKP_OK,
                     is_struck ? strerror(EDQUOT) : "");
        if (is_struck && !strstr(vtkp_message(context), "lists the new files")) {
            assert_int_equal(digest_of_folder(), folder);
            continue;
        }
        assert_int_equal(listed(job->path), after);
        assert_int_equal(write_whole(job, 1), before);
        assert_int_equal(digest_of_folder(), folder);
        if (!is_struck)
            return;
    }
}

TEST(a_failure_on_any_rank_leaves_the_old_files_or_the_new)
{
    /* More ranks would only take longer. */
    for (size_t i = 0; ranks <= 3 && i < VTKP_COUNT_OF(jobs); i++) {
        ASSERT_OK(vtkp_set_options(context, jobs[i].options));
        for (int culprit = 0; culprit < ranks; culprit++)
            exceed_quota_at_each_call(&jobs[i], culprit);
    }
}

/* It uses a fresh context, which has no memory to reuse. */
static bool fails_at_allocation(const struct job *job, const char *path, int call, int culprit)
{
    vtkp_dataset *dataset = share_of(job->sort, 0);
    vtkp_context *usual = context;
    ASSERT_OK(create_counted_context(&context));
    ASSERT_OK(vtkp_set_options(context, job->options));
    ASSERT_OK(vtkp_set_options(context, "threads=1 mode=async codec=none"));
    ledger.calls_left = rank == culprit ? call : 0;
    int status = write_or_add_step(dataset, path);
    const bool is_struck = has_struck((int)ledger.calls_left, culprit);
    ledger.calls_left = 0;
    if (status != VTKP_OK)
        ASSERT_FAILS(status, is_struck ? VTKP_ERROR_MEMORY : VTKP_OK, "out of memory");
    vtkp_context_destroy(context);
    context = usual;
    vtkp_dataset_destroy(dataset);
    assert_int_equal(ledger.held, 0);
    return is_struck;
}

TEST(any_allocation_may_fail)
{
    for (size_t i = 0; ranks == 3 && i < VTKP_COUNT_OF(jobs); i++)
        for (int culprit = 0; culprit < 2; culprit++) {
            const char *path = jobs[i].sort == MULTIBLOCK ? "run.pvd" : jobs[i].path;
            int call = 1;
            fails_at_allocation(&jobs[i], path, 0, 0);
            const uint64_t whole = digest_of_folder();
            for (; fails_at_allocation(&jobs[i], path, call, culprit); call++)
                assert_true(path != jobs[i].path || digest_of_folder() == whole);
            assert_int_equal(digest_of_folder(), whole);
            assert_true(call > 10);
        }
}

RUN_TOGETHER(TOGETHER(a_relative_bound_covers_the_parts_of_all_ranks),
             TOGETHER(a_file_per_piece_does_not_depend_on_the_ranks),
             TOGETHER(steps_are_the_same_in_every_mode), TOGETHER(ranks_must_agree),
             TOGETHER(a_failure_on_any_rank_leaves_the_old_files_or_the_new),
             TOGETHER(any_allocation_may_fail))
