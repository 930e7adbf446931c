#define _GNU_SOURCE /* nftw */
#include "runs.h"

#include <ftw.h>
#include <sys/stat.h>

enum { MOST_DESCRIPTORS = 8 };

static FILE *start_file(const char *path, const char *type)
{
    FILE *file = fopen(path, "w");
    assert_true(file && fprintf(file, "<VTKFile type='%s'><%s>", type, type) > 0);
    return file;
}

static void end_file(FILE *file, const char *type)
{
    assert_true(fprintf(file, "</%s></VTKFile>", type) > 0 && fclose(file) == 0);
}

static void write_piece(const char *path, double first)
{
    FILE *file = start_file(path, "UnstructuredGrid");
    (void)fprintf(file,
                  "<Piece NumberOfPoints='2' NumberOfCells='1'><PointData>"
                  "<DataArray type='Float64' Name='p' format='ascii'>%.17g %.17g</DataArray>"
                  "</PointData><Points>"
                  "<DataArray type='Float64' NumberOfComponents='3' format='ascii'>0 0 0 1 0 0"
                  "</DataArray></Points><Cells>"
                  "<DataArray type='Int32' Name='connectivity' format='ascii'>0 1</DataArray>"
                  "<DataArray type='Int32' Name='offsets' format='ascii'>2</DataArray>"
                  "<DataArray type='UInt8' Name='types' format='ascii'>3</DataArray>"
                  "</Cells></Piece>",
                  first, first + 1);
    end_file(file, "UnstructuredGrid");
}

void write_run(const char *stem, double first, int steps, int pieces, int last_pieces)
{
    char path[96];
    (void)snprintf(path, sizeof path, "%s.pvd", stem);
    FILE *series = start_file(path, "Collection");
    for (int step = 0; step < steps; step++) {
        (void)snprintf(path, sizeof path, "%s_s%d.pvtu", stem, step);
        (void)fprintf(series, "<DataSet timestep='%d' file='%s'/>", step, path);
        FILE *index = start_file(path, "PUnstructuredGrid");
        (void)fputs("<PPointData><PDataArray type='Float64' Name='p'/></PPointData>"
                    "<PPoints><PDataArray type='Float64' NumberOfComponents='3'/></PPoints>",
                    index);
        for (int piece = 0; piece < (step + 1 < steps ? pieces : last_pieces); piece++) {
            (void)snprintf(path, sizeof path, "%s_s%d_p%d.vtu", stem, step, piece);
            (void)fprintf(index, "<Piece Source='%s'/>", path);
            write_piece(path, first + 10 * step + 2 * piece);
        }
        end_file(index, "PUnstructuredGrid");
    }
    end_file(series, "Collection");
}

static struct snapshot *being_taken;

static int add_file(const char *path, const struct stat *facts VTKP_UNUSED, int kind,
                    struct FTW *place)
{
    bool is_hidden = path[place->base] == '.';
    being_taken->hidden += is_hidden && place->level > 0;
    if (is_hidden)
        return 0;
    assert_true(being_taken->count < MOST_SNAPSHOT_FILES);
    struct snapshot_file *copy = &being_taken->files[being_taken->count++];
    (void)snprintf(copy->path, sizeof copy->path, "%s%s", path + strlen("./"),
                   kind == FTW_D ? "/" : "");
    copy->size = 0;
    if (kind == FTW_D)
        return 0;
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    copy->size = fread(copy->data, 1, sizeof copy->data, file);
    assert_true(fclose(file) == 0 && copy->size < sizeof copy->data);
    return 0;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct snapshot_file *)a)->path, ((const struct snapshot_file *)b)->path);
}

void take_snapshot(struct snapshot *snapshot)
{
    being_taken = snapshot;
    snapshot->count = snapshot->hidden = 0;
    assert_int_equal(nftw(".", add_file, MOST_DESCRIPTORS, FTW_PHYS), 0);
    qsort(snapshot->files, (size_t)snapshot->count, sizeof *snapshot->files, compare_paths);
}

void unpack_snapshot(const struct snapshot *snapshot, const char *folder)
{
    for (const struct snapshot_file *at = snapshot->files; at < snapshot->files + snapshot->count;
         at++) {
        char path[4096];
        int length = snprintf(path, sizeof path, "%s%s", folder, at->path);
        if (path[length - 1] == '/') {
            assert_int_equal(mkdir(path, 0777), 0);
            continue;
        }
        FILE *file = fopen(path, "wb");
        assert_true(file && fwrite(at->data, 1, at->size, file) == at->size && fclose(file) == 0);
    }
}

static bool is_within(const struct snapshot *part, const struct snapshot *whole, const char *start)
{
    for (const struct snapshot_file *at = part->files; at < part->files + part->count; at++) {
        const struct snapshot_file *twin =
            bsearch(at, whole->files, (size_t)whole->count, sizeof *at, compare_paths);
        if (strncmp(at->path, start, strlen(start)) == 0 &&
            !(twin && twin->size == at->size && memcmp(twin->data, at->data, at->size) == 0))
            return false;
    }
    return true;
}

bool are_alike(const struct snapshot *a, const struct snapshot *b, const char *start)
{
    return is_within(a, b, start) && is_within(b, a, start);
}
