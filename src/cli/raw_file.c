#include "cli/raw_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/arguments.h"
#include "io/system.h"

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
    struct vtkp_file_facts facts;
    if (file == stdin || vtkp_os_examine(path, &facts) != 0 || facts.kind != VTKP_REGULAR_FILE)
        return read_stream(path, file, raw);
    if (facts.size != (int64_t)raw->size)
        return refuse_size(path, "", facts.size, (int64_t)raw->size);
    raw->bytes = VTKP_BIG_ENDIAN ? NULL : vtkp_os_map(file, raw->size);
    raw->is_mapped = raw->bytes != NULL;
    return raw->is_mapped ? SUCCEEDED : read_stream(path, file, raw);
}

int load_raw_file(const char *path, int64_t size, int value_size, struct raw_file *raw)
{
    *raw = (struct raw_file){ .size = (size_t)size };
    FILE *file = strcmp(path, "-") == 0 ? stdin : vtkp_os_read_stream(path);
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
        vtkp_os_unmap(raw->bytes, raw->size);
    else
        free(raw->bytes);
}
