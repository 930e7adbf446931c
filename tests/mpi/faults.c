/* Each system call of each kind of collective write fails in turn, on one rank. */
#include "disk.h"
#include "ranks.h"

#include <errno.h>

struct job {
    const char *path, *options;
    const char *first_piece; /* the file that has rank 0's values */
};

static const struct job jobs[] = {
    { "out.vtu", "mpi-schedule=exact sync=off", "out.vtu" },
    { "out.vtu", "mpi-schedule=predicted sync=on", "out.vtu" },
    { "out.vtu", "codec=none sync=on", "out.vtu" },
    { "out.pvtu", "codec=fast mpi-files=0 sync=on", "out/out_0.vtu" },
    { "out.pvtu", "mpi-files=2 sync=on", "out/out_0.vtu" },
#if VTKP_HAVE_HDF5
    { "out.vtkhdf", "mpi-schedule=exact sync=on", "out.vtkhdf" },
    { "out.vtkhdf", "mpi-schedule=predicted sync=off", "out.vtkhdf" },
#endif
    { "run.pvd", "mpi-files=1 mode=sync sync=on", "run_000000.vtu" },
    { "run.pvd", "mode=async sync=on", "run_000000.vtu" },
    { "run.pvd", "mode=hybrid sync=off", "run_000000.vtu" },
    { "run.pvd", "mpi-files=2 mode=async sync=on", "run_000000/run_000000_0.vtu" },
};

/* The faults start once a series is open. Its index is removed, so that only the step remains. */
static int attempt(const struct job *job, const vtkp_dataset *piece, int calls_left, int *steps)
{
    vtkp_mpi_series *series = NULL;
    int descriptors = count_descriptors();
    disk.calls_left = 0;
    if (strstr(job->path, ".pvd"))
        ASSERT_OK(vtkp_mpi_series_create(context, WORLD, job->path, &series));
    disk.calls_left = calls_left;
    int status = series ? unanimous(vtkp_mpi_series_write(series, piece, 0))
                        : write_together(piece, job->path);
    *steps = 0;
    if (series) {
        int closed = unanimous(vtkp_mpi_series_close(series));
        status = status == VTKP_OK ? closed : status;
    }
    if (series && rank == 0) {
        *steps = count_in(contents_of(job->path), "<DataSet");
        assert_int_equal(remove(job->path), 0);
    }
    assert_int_equal(count_descriptors(), descriptors);
    return status;
}

struct state {
    uint64_t digest;
    struct bytes first_piece;
};

static struct state write_undisturbed(const struct job *job, const vtkp_dataset *piece)
{
    int steps;
    ASSERT_OK(attempt(job, piece, 0, &steps));
    const struct bytes first_piece = contents_of(job->first_piece);
    return (struct state){ digest_of_folder(), first_piece };
}

static bool is_same(struct bytes a, struct bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static void fail_each_call(const struct job *job, int culprit)
{
    /* In VTKHDF, a rank has something to write only if its piece fills a chunk. */
    const vtkp_dataset *old_piece = noisy_piece(3, "old"),
                       *piece = noisy_piece(strstr(job->path, ".vtkhdf") ? 1500 : 50, "new");
    const struct state newer = write_undisturbed(job, piece);
    const struct state older = write_undisturbed(job, old_piece);
    disk = (struct disk){ .fault = FULL, .has_quota = true };
    for (int call = 1, steps;; call++) {
        int status = attempt(job, piece, rank == culprit ? call : 0, &steps);
        if (!has_struck(disk.calls_left, culprit)) {
            ASSERT_OK(status);
            break;
        }
        ASSERT_FAILS(status, VTKP_ERROR_IO, strerror(EDQUOT));
        /* Until the faults reach the culprit's first renaming, nothing may change. */
        if (has_struck(disk.faults[RENAMING], culprit)) {
            assert_int_equal(steps, 0);
            assert_int_equal(digest_of_folder(), older.digest);
        } else {
            const struct bytes found = contents_of(job->first_piece);
            assert_true(is_same(found, newer.first_piece) ||
                        (is_same(found, older.first_piece) && steps == 0));
            assert_int_equal(write_undisturbed(job, old_piece).digest, older.digest);
        }
    }
    assert_int_equal(digest_of_folder(), newer.digest);
    if (rank == culprit) {
        assert_true(disk.faults[WRITING] > 0 && disk.faults[CLOSING] > 0);
        assert_int_equal(disk.faults[FLUSHING] > 0, strstr(job->options, "sync=on") != NULL);
    }
}

TEST(any_system_call_of_any_rank_may_exceed_the_quota)
{
    for (size_t i = 0; i < VTKP_COUNT_OF(jobs); i++) {
        ASSERT_OK(vtkp_set_options(context, jobs[i].options));
        fail_each_call(&jobs[i], 0);
        if (ranks > 1)
            fail_each_call(&jobs[i], ranks - 1);
    }
}

TEST(a_short_or_interrupted_write_goes_on)
{
    const vtkp_dataset *piece = noisy_piece(50, "new");
    /* More ranks would only take longer. */
    for (size_t i = 0; ranks <= 2 && i < VTKP_COUNT_OF(jobs); i++) {
        ASSERT_OK(vtkp_set_options(context, jobs[i].options));
        uint64_t whole = write_undisturbed(&jobs[i], piece).digest;
        for (int call = 1, steps; call == 1 || has_struck(disk.calls_left, 0); call++) {
            disk.fault = (call + rank) % 2 ? SHORT : INTERRUPTED;
            ASSERT_OK(attempt(&jobs[i], piece, call, &steps));
            assert_int_equal(digest_of_folder(), whole);
        }
    }
}

RUN_TOGETHER(TOGETHER(any_system_call_of_any_rank_may_exceed_the_quota),
             TOGETHER(a_short_or_interrupted_write_goes_on))
