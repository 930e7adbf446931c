/* Pins the files that three ranks write together. Rank 0 checks them, and its own report. */
#include "models.h"
#include "pins.h"
#include "ranks.h"
#if VTKP_HAVE_HDF5
#include "hdf5_hash.h"
#endif

enum { RANKS = 3 };

static const char *const schedules[] = {
    "mpi-schedule=exact",
    "mpi-schedule=predicted",
    "mpi-schedule=predicted mpi-extra-space=0 mpi-reorder=off mpi-overlap=off",
};

static const char *const forms[] = {
    "codec=fast",
    "codec=none",
    "encoding=base64 header-type=uint32",
    "block-size=10000 store=f32 rel-error=1e-3",
    "codec=zlib level=1",
    "codec=fast sink-speed=100",
};

static void begin(const char *list)
{
    assert_int_equal(ranks, RANKS);
    if (rank == 0)
        open_pins(list);
}

static void end(void)
{
    if (rank == 0)
        close_pins();
}

static void check_output(const char *subject, const char *path, const char *options)
{
    char name[100];
    (void)snprintf(name, sizeof name, "%s in %s", subject, path);
    MPI_Barrier(WORLD);
#if VTKP_HAVE_HDF5
    if (rank == 0 && strstr(path, ".vtkhdf"))
        check_pin_and_report(name, options, take_hdf5_output(path));
#endif
    if (rank == 0 && !strstr(path, ".vtkhdf"))
        check_pin_and_report(name, options, take_output());
    MPI_Barrier(WORLD);
}

static void pin_file(const char *subject, const vtkp_dataset *piece, const char *path,
                     const char *options)
{
    if (!start_case(options))
        return;
    ASSERT_OK(write_together(piece, path));
    check_output(subject, path, options);
}

static void pin_schedules(const char *subject, const vtkp_dataset *piece, const char *path,
                          const char *form)
{
    for (size_t i = 0; i < VTKP_COUNT_OF(schedules); i++) {
        char options[160];
        (void)snprintf(options, sizeof options, "%s %s", form, schedules[i]);
        pin_file(subject, piece, path, options);
    }
}

TEST(shared_files_keep_their_bytes)
{
    begin("mpi_shared");
    for (int model = 0; model < MODELS; model++) {
        const struct model_file *file = &model_files[model];
        const vtkp_dataset *piece = make_model(model, rank);
        for (size_t i = 0; i < (model <= MESH_MODEL ? VTKP_COUNT_OF(forms) : 1); i++)
            pin_schedules(file->name, piece, file->path, forms[i]);
        if (model <= NOISE_MODEL)
            pin_schedules(file->name, piece, file->path, "codec=fast sink-speed=50000");
    }
    vtkp_dataset *cached = make_model(MESH_MODEL, rank);
    vtkp_set_array_options(cached, VTKP_GEOMETRY, NULL, "static=on");
    pin_file("static mesh", cached, "out.vtu", "mpi-schedule=predicted");
    pin_schedules("cached mesh", cached, "out.vtu", "codec=fast");
    end();
}

TEST(indexes_keep_their_bytes)
{
    begin("mpi_indexes");
    for (int model = 0; model < MODELS; model++) {
        const struct model_file *file = &model_files[model];
        const vtkp_dataset *piece = make_model(model, rank);
        pin_file(file->name, piece, file->index_path, "mpi-files=0");
        pin_file(file->name, piece, file->index_path, "mpi-files=2 mpi-schedule=predicted");
        if (model > NOISE_MODEL)
            continue;
        pin_file(file->name, piece, file->index_path, "encoding=inline store=f32 rel-error=1e-3");
        pin_file(file->name, piece, file->index_path, "codec=fast sink-speed=50000");
        pin_file(file->name, piece, file->index_path, "codec=fast sink-speed=100 mpi-files=2");
    }
    end();
}

TEST(series_keep_their_bytes)
{
    static const char *const layouts[] = {
        "mode=sync",
        "mode=async",
        "mode=async codec=none",
        "mode=hybrid mpi-schedule=predicted mpi-extra-space=0",
        "mode=borrow mpi-files=2 rel-error=1e-3",
        "mode=async mpi-files=3 rel-error=1e-3",
        "mode=borrow mpi-files=3 codec=fast sink-speed=100",
        "mode=hybrid mpi-files=3",
    };
    vtkp_dataset *piece = make_model(MESH_MODEL, rank);
    vtkp_set_array_options(piece, VTKP_GEOMETRY, NULL, "static=on");
    begin("mpi_series");
    for (size_t i = 0; i < VTKP_COUNT_OF(layouts); i++) {
        vtkp_mpi_series *series;
        assert_true(start_case(layouts[i]));
        ASSERT_OK(vtkp_mpi_series_create(context, WORLD, "out.pvd", &series));
        ASSERT_OK(vtkp_mpi_series_write(series, piece, 1));
        ASSERT_OK(vtkp_mpi_series_write(series, piece, 2.5));
        ASSERT_OK(vtkp_mpi_series_close(series));
        check_output("mesh", "out.pvd", layouts[i]);
    }
    end();
}

TEST(vtkhdf_keeps_its_bytes)
{
    if (!VTKP_HAVE_HDF5)
        skip();
    begin("mpi_vtkhdf");
    for (int model = IMAGE_MODEL; model <= NOISE_MODEL; model++) {
        const vtkp_dataset *piece = make_model(model, rank);
        for (size_t i = 0; i < (model == NOISE_MODEL ? 1 : VTKP_COUNT_OF(forms)); i++)
            if (!strstr(forms[i], "encoding="))
                pin_schedules(model_files[model].name, piece, "out.vtkhdf", forms[i]);
    }
    end();
}

TEST(vtkhdf_that_is_not_worth_compressing_keeps_its_bytes)
{
    if (!VTKP_HAVE_HDF5)
        skip();
    begin("not_worth_mpi_vtkhdf");
    pin_schedules("noise", make_model(NOISE_MODEL, rank), "out.vtkhdf",
                  "codec=fast sink-speed=50000");
    end();
}

RUN_TOGETHER(TOGETHER(shared_files_keep_their_bytes), TOGETHER(indexes_keep_their_bytes),
             TOGETHER(series_keep_their_bytes), TOGETHER(vtkhdf_keeps_its_bytes),
             TOGETHER(vtkhdf_that_is_not_worth_compressing_keeps_its_bytes))
