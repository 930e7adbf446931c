#include "cli/raw_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/bits.h"
#include "cli/arguments.h"

static int refuse_size(const char *path, const char *about, int64_t found, int64_t size)
{
    return complain(FAILED,
                    "%s: its size is %s%" PRId64
                    " bytes, but --dims, --components and --type call for %" PRId64,
                    path, about, found, size);
}

static int read_stream(const char *path, FILE *file, struct raw_file *raw)
{
    raw->bytes = malloc(raw->size);
    if (!raw->bytes)
        return complain(FAILED, "%s: out of memory for %zu bytes", path, raw->size);
    size_t found = fread(raw->bytes, 1, raw->size, file);
    bool has_more = found == raw->size && getc(file) != EOF;
    if (ferror(file))
        return complain(FAILED, "%s: cannot read: %s", path, strerror(errno));
    if (found < raw->size || has_more)
        return refuse_size(path, has_more ? "over " : "", (int64_t)found, (int64_t)raw->size);
    return SUCCEEDED;
}

static int load(const char *path, FILE *file, struct raw_file *raw)
{
    struct stat status;
    if (file == stdin || fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        return read_stream(path, file, raw);
    if (status.st_size != (off_t)raw->size)
        return refuse_size(path, "", status.st_size, (int64_t)raw->size);
    void *mapped = VTKP_BIG_ENDIAN ? MAP_FAILED
                                   : mmap(NULL, raw->size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    if (mapped == MAP_FAILED)
        return read_stream(path, file, raw);
    raw->bytes = mapped;
    raw->is_mapped = true;
    return SUCCEEDED;
}

int load_raw_file(const char *path, int64_t size, int value_size, struct raw_file *raw)
{
    *raw = (struct raw_file){ .size = (size_t)size };
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file)
        return complain(FAILED, "%s: cannot open: %s", path, strerror(errno));
    int status = load(path, file, raw);
    (void)fclose(file);
    if (VTKP_BIG_ENDIAN && status == SUCCEEDED)
        vtkp_swap_bytes(raw->bytes, raw->bytes, raw->size, (size_t)value_size);
    return status;
}

void unload_raw_file(struct raw_file *raw)
{
    if (raw->is_mapped)
        munmap(raw->bytes, raw->size);
    else
        free(raw->bytes);
}
