#include <stdio.h>
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "harness.h"

static const struct {
    const char *name;
    void (*run)(void);
} suites[] = {
    { "write", run_write_suite },     { "codec", run_codec_suite },   { "read", run_read_suite },
    { "lossy", run_lossy_suite },     { "insitu", run_insitu_suite }, { "hdf5", run_hdf5_suite },
    { "against", run_against_suite }, { "boxes", run_boxes_suite },
};

static int usage(FILE *out)
{
    (void)fputs(
        "usage: vtkpress-bench write|codec|read|boxes|lossy|insitu|hdf5|against [options]\n"
        "  write          whole files, beside the fastest uncompressed write of the same bytes\n"
        "  codec          the encoder on one core, beside zlib, libdeflate and ISA-L\n"
        "  read           whole arrays, beside a bare loop; scripts/bench_read.py adds VTK and "
        "fio\n"
        "  boxes          boxes, planes and rows of an image, beside reading all of it\n"
        "  lossy          error-bounded output on one core, beside ZFP; scripts/bench_peers.py "
        "adds SZ\n"
        "  insitu         background writing, min-saving, sink-speed and size estimates\n"
        "  hdf5           arrays into an HDF5 file, beside HDF5's own shuffle and gzip\n"
        "  against        the headline figures, beside those of the build that --earlier names\n"
        "  --corpus DIR   raw little-endian arrays, named like velocity_64x32x32x3.f64\n"
        "  --csv          comma-separated tables\n"
        "  --size N       the random case has N x N x N values (256); tiled arrays have\n"
        "                 three times its bytes\n"
        "  --runs N       runs per figure, of which the median is shown\n"
        "  --fastest      shows the fastest run instead, for a busy machine\n"
        "  --threads N    threads of the parallel runs (OpenMP's number)\n"
        "  --dir DIR      where files are written (.)\n"
        "  --only PARTS   of the write suite, separated by commas: tiled, plain, sync, codecs,\n"
        "                 threads, serial, layouts, arrays, mesh, corpus, zlib-scaling; and, as\n"
        "                 they need gigabytes and run only when named, memory, large, growth\n"
        "                 and orders.\n"
        "                 Of the read suite: memory, cube, inflate, layouts, blocks, cold; and\n"
        "                 orders if named\n"
        "                 Of the insitu suite: modes, choice, saving, estimate\n"
        "                 Of the lossy suite: delta, fast, libdeflate, zfp\n"
        "                 Of the hdf5 suite: arrays, tiled, cube, and exact, which has one core\n"
        "                 Of the against suite: encoder, own (the same on built-in arrays), "
        "lossy,\n"
        "                 tiled, plain, sync, small, axes\n"
        "  --options TEXT such as cpu=avx2, for lossy, hdf5, against, tiled, plain and sync\n"
        "  --earlier LIB  the shared library of another build, for against, tiled, plain and sync\n"
        "  --bound E      of lossy output, as a part of the range (1e-3)\n"
        "  --file FILE    is read by boxes, cube or cold, in place of their own\n",
        out);
    return out == stdout ? 0 : 2;
}

int main(int argc, char **argv)
{
#ifdef _OPENMP
    options.threads = omp_get_max_threads();
#endif
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0)
            return usage(stdout);
    if (argc > 1 && !parse_options(argv + 2))
        return usage(stderr);
    for (size_t i = 0; argc > 1 && i < VTKP_COUNT_OF(suites); i++)
        if (strcmp(argv[1], suites[i].name) == 0) {
            suites[i].run();
            return 0;
        }
    return usage(stderr);
}
