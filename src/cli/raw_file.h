/* A file of raw little-endian values, in memory and in the host's byte order. */
#ifndef VTKP_CLI_RAW_FILE_H
#define VTKP_CLI_RAW_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct raw_file {
    uint8_t *bytes;
    size_t size;
    bool is_mapped;
};

/* "-" is standard input. Complains unless it has exactly `size` bytes. Returns an exit status. */
int load_raw_file(const char *path, int64_t size, int value_size, struct raw_file *raw);

void unload_raw_file(struct raw_file *raw);

#endif
