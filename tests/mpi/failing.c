/* One rank fails. All must hear of it, none may hang, and older files must stay. */
#include "fills.h"
#include "ranks.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define IS_CULPRIT (rank == ranks - 1)

static const struct {
    const char *path, *options;
} layouts[] = {
    { "out.vtu", "mpi-schedule=exact" },
    { "out.vtu", "mpi-schedule=predicted" },
    { "out.pvtu", "mpi-files=0" },
    { "out.pvtu", "mpi-files=2" },
#if VTKP_HAVE_HDF5
    { "out.vtkhdf", "mpi-schedule=exact" },
#endif
    { "out.vtu", "codec=none" },
};

/* A line through two points, with `array` on them unless it has no name. */
static vtkp_dataset *line_to(int32_t second_id, const char *name, int type, int components)
{
    int32_t *ids = test_memory(2 * sizeof *ids);
    ids[1] = second_id;
    vtkp_dataset *piece;
    vtkp_unstructured_create(context, VIEW(vtkp_packed(VTKP_FLOAT32, test_memory(8), 2, 1)),
                             &piece);
    vtkp_set_cells_of_type(owned(piece), VTKP_LINE, VIEW(vtkp_packed(VTKP_INT32, ids, 1, 2)), NULL,
                           0);
    if (name)
        vtkp_add_point_array(piece, name, VIEW(vtkp_packed(type, test_memory(64), 2, components)));
    return piece;
}

static vtkp_dataset *sound_piece(void)
{
    return line_to(1, "p", VTKP_FLOAT32, 1);
}

static uint64_t write_older_files(size_t layout)
{
    ASSERT_OK(vtkp_set_options(context, layouts[layout].options));
    ASSERT_OK(write_together(line_to(1, "older", VTKP_INT8, 1), layouts[layout].path));
    return digest_of_folder();
}

static void assert_blamed(const char *path)
{
    char start[64];
    (void)snprintf(start, sizeof start, "%s: rank %d: ", path, ranks - 1);
    assert_memory_equal(vtkp_message(context), start, strlen(start));
}

TEST(ranks_must_agree)
{
    const struct {
        vtkp_dataset *piece;
        const char *options, *words;
    } cases[] = {
        { line_to(1, "q", VTKP_FLOAT32, 1), "",
          "'q' (1 x Float32) where rank 0 has point array 'p'" },
        { line_to(1, "p", VTKP_FLOAT64, 1), "", "'p' (1 x Float64) where" },
        { line_to(1, "p", VTKP_FLOAT32, 3), "", "'p' (3 x Float32) where" },
        { line_to(1, NULL, 0, 0), "", "where rank 0 has point array 'p'" },
        { sound_piece(), "rel-error=0.1", "rel-error" },
        { sound_piece(), "mpi-files=5", "'mpi-files' at 5" },
    };
    for (size_t i = 0; ranks > 1 && i < VTKP_COUNT_OF(cases) * VTKP_COUNT_OF(layouts); i++) {
        const char *path = layouts[i / VTKP_COUNT_OF(cases)].path;
        size_t number = i % VTKP_COUNT_OF(cases);
        ASSERT_OK(vtkp_set_options(context, IS_CULPRIT ? cases[number].options : ""));
        ASSERT_REFUSED(write_together(IS_CULPRIT ? cases[number].piece : sound_piece(), path),
                       cases[number].words);
        assert_blamed(path);
        ASSERT_OK(vtkp_set_options(context, "rel-error=0 mpi-files=0"));
    }
    if (ranks > 1)
        ASSERT_REFUSED(write_together(sound_piece(), IS_CULPRIT ? "a.vtu" : "b.pvtu"), "path");
    assert_int_equal(vtkp_mpi_write(IS_CULPRIT ? NULL : context, WORLD, sound_piece(), "a.vtu"),
                     VTKP_ERROR_ARGUMENT);
    ASSERT_REFUSED(write_together(IS_CULPRIT ? NULL : sound_piece(), "a.vtu"), "dataset is NULL");
    ASSERT_REFUSED(write_together(sound_piece(), "a.pvti"), "must be .pvtu");
    ASSERT_REFUSED(vtkp_mpi_write(context, MPI_COMM_NULL, sound_piece(), "a.vtu"), "COMM_NULL");
    assert_int_equal(digest_of_folder(), 0);
}

TEST(pieces_must_be_placed)
{
    static const char *const paths[] = { "out.vti", "out.pvti", "out.vtkhdf" };
    vtkp_dataset *piece;
    vtkp_image_create(context, DIMS(5 + rank, 2, 2), NULL, NULL, &piece);
    owned(piece);
    for (int i = 0; ranks > 1 && i < 2 + VTKP_HAVE_HDF5; i++)
        ASSERT_FAILS(write_together(piece, paths[i]), VTKP_ERROR_DATA, "vtkp_set_first_index()");
    ASSERT_OK(vtkp_set_ghost_layers(piece, 4));
    ASSERT_OK(write_together(piece, "out.pvti"));
    assert_int_equal(count_in(contents_of("out.pvti"), "GhostLevel=\"4\""), 1);
}

TEST(neighbours_must_share_their_boundary)
{
    static const char *const paths[] = { "out.vti", "out.pvti", "out.vtkhdf" };
    vtkp_dataset *piece;
    vtkp_image_create(context, DIMS(5, 2, 2), NULL, NULL, &piece);
    vtkp_set_first_index(owned(piece), DIMS(5L * rank, 0, 0));
    for (int i = 0; i < 2 + VTKP_HAVE_HDF5; i++)
        ASSERT_FAILS(write_together(piece, paths[i]), ranks > 1 ? VTKP_ERROR_DATA : VTKP_OK,
                     ranks > 1 ? "neighbours must share their boundary points" : "");
    assert_true(ranks == 1 || digest_of_folder() == 0);
}

static int cancel(void *user, int64_t done, int64_t total)
{
    (void)user;
    (void)done;
    (void)total;
    return IS_CULPRIT;
}

static int write_under_size_limit(const char *path)
{
    struct rlimit before;
    /* In VTKHDF, a rank has something to write only if its piece fills a chunk. */
    enum { POINTS = 1024 };
    vtkp_dataset *piece = line_to(1, NULL, 0, 0);
    vtkp_rebind_array(
        piece, VTKP_GEOMETRY, "points",
        VIEW(vtkp_packed(VTKP_FLOAT32, pattern_of(NOISE, 4, sizeof(float[POINTS])), POINTS, 1)));
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    if (IS_CULPRIT)
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 2048, before.rlim_max }), 0);
    int status = write_together(piece, path);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    return status;
}

TEST(a_bad_cell_a_cancel_or_a_limit_stops_all)
{
    for (size_t i = 0; i < VTKP_COUNT_OF(layouts); i++) {
        const char *path = layouts[i].path;
        uint64_t older = write_older_files(i);
        ASSERT_FAILS(write_together(line_to(IS_CULPRIT ? 2 : 1, "p", VTKP_INT8, 1), path),
                     VTKP_ERROR_DATA, "cell 0: ");
        assert_blamed(path);
        ASSERT_OK(vtkp_set_progress(context, cancel, NULL));
        ASSERT_FAILS(write_together(sound_piece(), path), VTKP_ERROR_CANCELLED, "progress");
        assert_blamed(path);
        ASSERT_OK(vtkp_set_progress(context, NULL, NULL));
        ASSERT_FAILS(write_under_size_limit(path), VTKP_ERROR_IO, "File too large");
        assert_blamed(path);
        char missing[32];
        (void)snprintf(missing, sizeof missing, "missing/%s", path);
        ASSERT_FAILS(write_together(sound_piece(), missing), VTKP_ERROR_IO, "No such file");
        assert_int_equal(digest_of_folder(), older);
    }
}

TEST(so_does_any_call_of_a_fill)
{
    const vtkp_dataset *piece = owned(mesh_in_form(context, COMPUTED | WIDENED, 40));
    ASSERT_OK(vtkp_set_options(context, "rel-error=1e-3 threads=1"));
    /* More ranks than these play no new part, and each of the many writes would wait for them. */
    for (size_t i = 0; ranks <= 3 && i < VTKP_COUNT_OF(layouts); i++) {
        const char *path = layouts[i].path;
        const uint64_t older = write_older_files(i);
        for (int call = 1;; call++) {
            reset_fills(IS_CULPRIT ? call : 0);
            const int status = write_together(piece, path);
            if (!has_struck(call - (int)fills.calls, ranks - 1)) {
                assert_true(status == VTKP_OK && call > 10);
                break;
            }
            ASSERT_FAILS(status, VTKP_ERROR_DATA, "the fill callback returned 42");
            assert_blamed(path);
            assert_int_equal(digest_of_folder(), older);
        }
    }
}

static atomic_int allocations_left, allocated;

static void *allocate(void *user, size_t size)
{
    (void)user;
    void *memory = --allocations_left == 0 ? NULL : malloc(size + 1);
    allocated += memory != NULL;
    return memory;
}

static void release(void *user, void *memory)
{
    (void)user;
    allocated -= memory != NULL;
    free(memory);
}

/* It uses a fresh context, which has no memory to reuse. */
static bool fails_at_allocation(size_t layout, int call, int culprit)
{
    vtkp_dataset *piece = sound_piece();
    vtkp_context *usual = context;
    ASSERT_OK(vtkp_context_create_with_allocator(allocate, release, NULL, &context));
    ASSERT_OK(vtkp_set_options(context, layouts[layout].options));
    allocations_left = rank == culprit ? call : 0;
    int status = write_together(piece, layouts[layout].path);
    bool is_struck = has_struck(allocations_left, culprit);
    allocations_left = 0;
    if (status != VTKP_OK)
        ASSERT_FAILS(status, is_struck ? VTKP_ERROR_MEMORY : VTKP_OK, "out of memory");
    vtkp_context_destroy(context);
    context = usual;
    assert_int_equal(allocated, 0);
    return is_struck;
}

TEST(any_allocation_may_fail)
{
    /* More ranks would only take longer. */
    for (size_t i = 0; ranks <= 3 && i < VTKP_COUNT_OF(layouts); i++) {
        int call = 1;
        fails_at_allocation(i, 0, 0);
        uint64_t whole = digest_of_folder();
        for (; fails_at_allocation(i, call, ranks == 2 ? 0 : ranks / 2); call++)
            assert_int_equal(digest_of_folder(), whole);
        assert_true(call > 10);
    }
}

TEST(a_step_that_fails_in_the_background_is_not_listed)
{
    vtkp_mpi_series *series;
    char blocked[64];
    (void)snprintf(blocked, sizeof blocked, "run_000000/run_000000_%d.vtu", ranks - 1);
    assert_true(rank > 0 || (mkdir("run_000000", 0777) == 0 && mkdir(blocked, 0777) == 0));
    ASSERT_OK(vtkp_set_options(context, "mode=async mpi-files=100"));
    ASSERT_OK(unanimous(vtkp_mpi_series_create(context, WORLD, "run.pvd", &series)));
    for (int host_waits = 0; host_waits <= 1; host_waits++) {
        ASSERT_OK(unanimous(vtkp_mpi_series_write(series, sound_piece(), 0)));
        if (host_waits)
            assert_int_equal(vtkp_wait(context), IS_CULPRIT ? VTKP_ERROR_IO : VTKP_OK);
        ASSERT_FAILS(unanimous(host_waits ? vtkp_mpi_series_close(series)
                                          : vtkp_mpi_series_write(series, sound_piece(), 1)),
                     VTKP_ERROR_IO, "in the background");
    }
    assert_int_equal(count_in(contents_of("run.pvd"), "<DataSet"), 0);
}

TEST(a_background_step_replaces_nothing_unless_all_of_it_succeeds)
{
    vtkp_mpi_series *series;
    uint64_t older = 0;
    for (int round = 0; round < 3; round++) {
        ASSERT_OK(
            vtkp_set_options(context, round < 2 ? "mode=async mpi-files=100" : "mpi-files=2"));
        ASSERT_OK(unanimous(vtkp_mpi_series_create(context, WORLD, "run.pvd", &series)));
        ASSERT_OK(vtkp_set_progress(context, round > 0 ? cancel : NULL, NULL));
        int status =
            vtkp_mpi_series_write(series, line_to(1, round ? "new" : "old", VTKP_INT8, 1), 0);
        int closed = unanimous(vtkp_mpi_series_close(series));
        assert_int_equal(status ? status : closed, round ? VTKP_ERROR_CANCELLED : VTKP_OK);
        assert_true(rank > 0 || remove("run.pvd") == 0);
        older = round == 0 ? digest_of_folder() : older;
        assert_int_equal(digest_of_folder(), older);
    }
}

TEST(a_series_has_one_writer_and_a_displaced_one_replaces_nothing)
{
    static const char *const changes[] = { "mpi-files=1", "mpi-files=100", "mode=async",
                                           "mpi-files=1" };
    for (size_t i = 0; i < VTKP_COUNT_OF(changes); i++) {
        vtkp_mpi_series *series, *second;
        ASSERT_OK(vtkp_set_options(context, changes[i]));
        ASSERT_OK(unanimous(vtkp_mpi_series_create(context, WORLD, "run.pvd", &series)));
        ASSERT_OK(unanimous(vtkp_mpi_series_write(series, line_to(1, "old", VTKP_INT8, 1), 0)));
        ASSERT_FAILS(unanimous(vtkp_mpi_series_restart(context, WORLD, "run.pvd", 0, &second)),
                     VTKP_ERROR_IO, "another writer has this series open");
        ASSERT_OK(unanimous(vtkp_mpi_series_close(series)));

        ASSERT_OK(unanimous(vtkp_mpi_series_create(context, WORLD, "run.pvd", &series)));
        if (rank == 0)
            save("run.pvd", "of a writer that takes no lock");
        assert_true(rank > 0 || remove(".vtkpress-run.pvd.lock") == 0);
        const uint64_t before = digest_of_folder();
        int status = unanimous(vtkp_mpi_series_write(series, line_to(1, "new", VTKP_INT8, 1), 0));
        assert_int_equal(status, i < 2 ? VTKP_ERROR_IO : VTKP_OK);
        ASSERT_FAILS(unanimous(vtkp_mpi_series_close(series)), VTKP_ERROR_IO,
                     "another writer has changed the index");
        assert_int_equal(digest_of_folder(), before);
    }
}

TEST(the_failure_of_another_write_is_told_and_spares_the_step)
{
    for (int files = 1; files <= 100; files *= 100) {
        vtkp_mpi_series *series;
        ASSERT_OK(vtkp_set_options(context, "mode=async"));
        ASSERT_OK(vtkp_set_int(context, VTKP_OPT_MPI_FILES, files));
        ASSERT_OK(unanimous(vtkp_mpi_series_create(context, WORLD, "run.pvd", &series)));
        ASSERT_OK(unanimous(vtkp_mpi_series_write(series, sound_piece(), 0)));
        if (IS_CULPRIT)
            ASSERT_OK(vtkp_write(context, sound_piece(), "missing/own.vtu"));
        ASSERT_FAILS(unanimous(vtkp_mpi_series_close(series)), VTKP_ERROR_IO, "missing/own.vtu");
        assert_int_equal(count_in(contents_of("run.pvd"), "<DataSet"), 1);
    }
}

TEST(what_vtk_would_misread_is_refused)
{
    static const int32_t ids[] = { 0, 1, 2 };
    const int status = ranks > 1 ? VTKP_ERROR_UNSUPPORTED : VTKP_OK;
    vtkp_dataset *surface, *image;
    vtkp_polydata_create(context, VIEW(vtkp_packed(VTKP_FLOAT32, ids, 3, 1)), &surface);
    vtkp_set_cells_of_type(owned(surface), IS_CULPRIT ? VTKP_POLY_LINE : VTKP_TRIANGLE,
                           VIEW(vtkp_packed(VTKP_INT32, ids, 1, 3)), NULL, 0);
    ASSERT_FAILS(write_together(surface, "out.vtp"), status, status ? "a file per rank" : "");
    ASSERT_OK(write_together(surface, "out.pvtp"));
    vtkp_image_create(context, DIMS(2, 1, 1), NULL, NULL, &image);
    vtkp_set_first_index(owned(image), DIMS(rank, 0, 0));
    vtkp_add_strings(image, VTKP_POINT_DATA, "names", (const char *[]){ "a", "b" }, 2);
    ASSERT_FAILS(write_together(image, "out.vti"), status, status ? "'names'" : "");
}

RUN_TOGETHER(TOGETHER(a_background_step_replaces_nothing_unless_all_of_it_succeeds),
             TOGETHER(a_series_has_one_writer_and_a_displaced_one_replaces_nothing),
             TOGETHER(the_failure_of_another_write_is_told_and_spares_the_step),
             TOGETHER(what_vtk_would_misread_is_refused), TOGETHER(ranks_must_agree),
             TOGETHER(pieces_must_be_placed), TOGETHER(neighbours_must_share_their_boundary),
             TOGETHER(a_bad_cell_a_cancel_or_a_limit_stops_all),
             TOGETHER(so_does_any_call_of_a_fill), TOGETHER(any_allocation_may_fail),
             TOGETHER(a_step_that_fails_in_the_background_is_not_listed))
