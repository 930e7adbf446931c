/* What the files of vtkpress-bench-mpi share. */
#ifndef BENCH_MPI_SHARED_H
#define BENCH_MPI_SHARED_H

#include <vtkpress/mpi.h>
#if VTKP_HAVE_HDF5
#include <hdf5.h>
#endif

#include "samples.h"

#ifdef H5_HAVE_PARALLEL
#define HAVE_PARALLEL_HDF5 1
#else
#define HAVE_PARALLEL_HDF5 0
#endif

extern int rank, ranks;

/* Slows all writing down to this many MB/s over all ranks; 0 leaves the disk as it is. */
void set_sink_speed(double speed);

/* The arrays of one rank. */
struct load {
    struct sample *arrays;
    const struct sample *originals; /* Each array repeats one along its slowest axis. */
    int count;
    double bytes; /* of all ranks */
};

struct writer {
    const char *name, *options; /* without options, it is HDF5's filter */
    bool writes_hdf5;
    const struct load *load;
    vtkp_context *context;
    bool syncs;
    char path[4096];
    /* Of the latest run; `compressing` in seconds per rank, and the rest in bytes. */
    double file_size, stored, compressing, overflowed;
};

/* Both take a writer. */
void write_load(void *state);
void remove_load(void *state);

/* Replaces the values by what lossy output would store. */
void round_load(struct load *load);

/* Writes options.file: a smooth field, cut into as many cubes as there are ranks. */
void write_field_in_pieces(const char *settings);

#endif
