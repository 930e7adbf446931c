/* Compares compressors on one core: their ratios, their speeds both ways, and their errors. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "samples.h"

struct trial;

/* Where a compressor puts an array. Only `encode` and `decode` are timed. */
struct format {
    /* Makes the trial's `state`. Returns false if the compressor refuses the array. */
    bool (*open)(struct trial *trial);
    void (*encode)(void *trial);
    void (*tidy)(void *trial); /* It follows each `encode`, and may be NULL. */
    /* Sets the sizes of what was last encoded. Returns false if nothing here can decode it. */
    bool (*finish)(struct trial *trial);
    void (*decode)(void *trial);
    void (*close)(struct trial *trial);
};

/* The first is VTK XML in memory. The next two are real files, with our chunks or with HDF5's own
 * shuffle and gzip 4. The others are ZFP's streams in memory, with the components as one more
 * dimension or each apart. */
extern const struct format xml_format, hdf5_format, hdf5_gzip_format, zfp_format, zfp_apart_format;

struct compressor {
    const char *name, *group; /* --only picks by the group. */
    const struct format *format;
    const char *options; /* They are NULL for ZFP's own streams. */
};

struct trial {
    const struct compressor *compressor;
    const struct sample *sample;
    double bound; /* It is absolute, and 0 keeps every bit. */
    vtkp_context *context;
    struct sample restored;
    /* The first counts what grows with the array. The second is 0 without a file. */
    int64_t stored_size, file_size;
    void *state;
};

/* Prints a table for each sample, and one of geometric means. A lossy comparison takes the floats,
 * within --bound of their range. */
void compare_compressors(const struct compressor *compressors, int count, bool is_lossy);

#endif
