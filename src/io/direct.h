/* Reads a file past the system's cache, which is two or three times as fast if it is not there. */
#ifndef VTKP_IO_DIRECT_H
#define VTKP_IO_DIRECT_H

#include "io/input.h"

/* With one read per thread at a time, it takes this much to keep a fast disk busy. With the sectors
 * that it touches at both ends, it fills one huge page. */
enum { VTKP_DIRECT_READ = (2 << 20) - 8192 };

/* All zeros is not in use. */
struct vtkp_direct {
    int descriptor;
    uint8_t *mapping;
    size_t mapped;
};

/* Returns false if most of the range is in the cache, or if the system does not allow it. Until the
 * end, the input can be read in no other way. */
bool vtkp_start_direct(struct vtkp_direct *direct, const struct vtkp_input *input, int64_t position,
                       int64_t size, int threads);
void vtkp_end_direct(struct vtkp_direct *direct);

/* This is vtkp_fetch_input() for up to VTKP_DIRECT_READ bytes. They last until the thread's next
 * call. */
int vtkp_fetch_direct(const struct vtkp_direct *direct, int thread, int64_t position, size_t size,
                      const uint8_t **bytes);

#endif
