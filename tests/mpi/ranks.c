#include "ranks.h"

#include <glob.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>
#if VTKP_HAVE_HDF5
#include <vtkpress/mpi_hdf5.h>
#endif

#include "io/path.h"

int rank, ranks;
_Atomic int calls_off_the_main_thread;

static pthread_t main_thread;
static char own_folder[4096];

/* This takes the place of MPI's, through its profiling interface. */
int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    calls_off_the_main_thread += !pthread_equal(pthread_self(), main_thread);
    return PMPI_Wait(request, status);
}

int start_ranks(void **state)
{
    (void)state;
    int provided;
    main_thread = pthread_self();
    return setenv("CMOCKA_TEST_ABORT", "1", 1) || unsetenv("OMP_NUM_THREADS") ||
           MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) ||
           MPI_Comm_rank(WORLD, &rank) || MPI_Comm_size(WORLD, &ranks);
}

int end_ranks(void **state)
{
    (void)state;
    return MPI_Finalize();
}

int start_together(void **state)
{
    char shared[sizeof own_folder];
    if (start_test(state) || !getcwd(own_folder, sizeof own_folder))
        return -1;
    return MPI_Bcast(memcpy(shared, own_folder, sizeof shared), sizeof shared, MPI_CHAR, 0,
                     WORLD) ||
           chdir(shared);
}

static glob_t files_here(void)
{
    static const char *const patterns[] = { "*", ".vtk*", "*/*", "*/.vtk*" };
    glob_t found = { 0 };
    for (size_t i = 0; i < VTKP_COUNT_OF(patterns); i++)
        glob(patterns[i], i > 0 ? GLOB_APPEND : 0, NULL, &found);
    return found;
}

int end_together(void **state)
{
    MPI_Barrier(WORLD);
    glob_t found = files_here();
    for (size_t i = found.gl_pathc; rank == 0 && i-- > 0;)
        (void)remove(found.gl_pathv[i]);
    globfree(&found);
    return calls_off_the_main_thread || chdir(own_folder) || end_test(state);
}

int unanimous_in(MPI_Comm group, int status)
{
    char own[2048] = "", first[sizeof own];
    (void)snprintf(own, sizeof own, "%d %s", status, status ? vtkp_message(context) : "");
    MPI_Bcast(memcpy(first, own, sizeof own), sizeof first, MPI_CHAR, 0, group);
    assert_string_equal(own, first);
    return status;
}

int unanimous(int status)
{
    return unanimous_in(WORLD, status);
}

int write_together(const vtkp_dataset *piece, const char *path)
{
#if VTKP_HAVE_HDF5
    if (vtkp_has_extension(path, "vtkhdf"))
        return unanimous(vtkp_mpi_hdf5_write(context, WORLD, piece, path));
#endif
    return unanimous(vtkp_mpi_write(context, WORLD, piece, path));
}

int write_or_add_step(const vtkp_dataset *piece, const char *path)
{
    if (!vtkp_has_extension(path, "pvd"))
        return write_together(piece, path);
    vtkp_mpi_series *series;
    VTKP_TRY(unanimous(vtkp_mpi_series_create(context, WORLD, path, &series)));
    int status = unanimous(vtkp_mpi_series_write(series, piece, 0));
    int closed = unanimous(vtkp_mpi_series_close(series));
    return status == VTKP_OK ? closed : status;
}

vtkp_dataset *noisy_piece(int points, const char *name)
{
    uint64_t seed = (uint64_t)rank + 1;
    int32_t *values = test_memory(sizeof *values * (size_t)points);
    for (int i = 0; i < points; i++)
        values[i] = (int32_t)random_below(&seed, 1000);
    vtkp_dataset *piece;
    ASSERT_OK(vtkp_unstructured_create(
        context, VIEW(vtkp_packed(VTKP_FLOAT32, test_memory(4 * (size_t)points), points, 1)),
        &piece));
    ASSERT_OK(
        vtkp_add_point_array(owned(piece), name, VIEW(vtkp_packed(VTKP_INT32, values, points, 1))));
    return piece;
}

bool has_struck(int countdown, int culprit)
{
    MPI_Bcast(&countdown, 1, MPI_INT, culprit, WORLD);
    return countdown <= 0;
}

static uint64_t mixed_in(uint64_t digest, struct bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        digest = (digest ^ (uint8_t)text.data[i]) * 0x100000001B3U;
    return digest;
}

uint64_t digest_of_folder(void)
{
    uint64_t digest = 0;
    MPI_Barrier(WORLD);
    glob_t found = files_here();
    for (size_t i = 0; rank == 0 && i < found.gl_pathc; i++) {
        char *name = found.gl_pathv[i];
        struct stat status;
        digest = mixed_in(digest, (struct bytes){ name, strlen(name) });
        if (stat(name, &status) == 0 && S_ISREG(status.st_mode))
            digest = mixed_in(digest, contents_of(name));
    }
    globfree(&found);
    MPI_Bcast(&digest, 1, MPI_UINT64_T, 0, WORLD);
    return digest;
}
