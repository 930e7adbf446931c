#include <stdio.h>
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "harness.h"

struct bench_options options = { .folder = ".", .bound = "1e-3", .size = 256, .threads = 1 };

static const struct {
    const char *name;
    void (*run)(void);
} suites[] = {
    { "write", run_write_suite }, { "codec", run_codec_suite },   { "read", run_read_suite },
    { "lossy", run_lossy_suite }, { "insitu", run_insitu_suite },
};

static int usage(FILE *out)
{
    (void)fputs(
        "usage: vtkpress-bench write|codec|read|lossy|insitu [options]\n"
        "  write          whole files, beside one plain write() of the same bytes\n"
        "  codec          the encoder on one core, beside zlib, libdeflate and ISA-L\n"
        "  read           whole arrays, beside a bare loop; scripts/bench_read.py adds VTK and "
        "fio\n"
        "  lossy          error-bounded output on one core, beside ZFP\n"
        "  insitu         background writing, min-saving, sink-speed and size estimates\n"
        "  --corpus DIR   raw little-endian arrays, named like velocity_64x32x32x3.f64\n"
        "  --csv          comma-separated tables\n"
        "  --size N       the random case has N x N x N values (256)\n"
        "  --runs N       runs per figure, of which the median is shown\n"
        "  --threads N    threads of the parallel runs (OpenMP's number)\n"
        "  --dir DIR      where files are written (.)\n"
        "  --only PARTS   of the write suite, separated by commas: plain, codecs, threads,\n"
        "                 serial, layouts, arrays, mesh, corpus, zlib-scaling; and, as they\n"
        "                 need gigabytes and run only when named, memory and large.\n"
        "                 Of the read suite: memory, cube, blocks, cold\n"
        "                 Of the insitu suite: modes, choice, saving, estimate\n"
        "  --bound E      of lossy output, as a part of the range (1e-3)\n"
        "  --file FILE    is read by cube or cold, in place of their own\n",
        out);
    return out == stdout ? 0 : 2;
}

static bool parse_count(const char *text, int most, int *count)
{
    char *end;
    long value = strtol(text, &end, 10);
    *count = (int)value;
    return *end == '\0' && value >= 1 && value <= most;
}

static bool set_option(const char *flag, const char *value)
{
    if (strcmp(flag, "--size") == 0)
        return parse_count(value, 2048, &options.size);
    if (strcmp(flag, "--runs") == 0)
        return parse_count(value, 10000, &options.runs);
    if (strcmp(flag, "--threads") == 0)
        return parse_count(value, 4096, &options.threads);
    if (strcmp(flag, "--corpus") == 0)
        options.corpus = value;
    else if (strcmp(flag, "--dir") == 0)
        options.folder = value;
    else if (strcmp(flag, "--file") == 0)
        options.file = value;
    else if (strcmp(flag, "--bound") == 0)
        options.bound = value;
    else if (strcmp(flag, "--only") == 0)
        options.only = value;
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
#ifdef _OPENMP
    options.threads = omp_get_max_threads();
#endif
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0)
            return usage(stdout);
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "--csv") == 0) {
            options.as_csv = true;
        } else if (i + 1 < argc && set_option(argv[i], argv[i + 1])) {
            i++;
        } else {
            (void)fprintf(stderr, "vtkpress-bench: unknown option, or wrong value for, '%s'\n",
                          argv[i]);
            return usage(stderr);
        }
    }
    for (size_t i = 0; argc > 1 && i < VTKP_COUNT_OF(suites); i++)
        if (strcmp(argv[1], suites[i].name) == 0) {
            suites[i].run();
            return 0;
        }
    return usage(stderr);
}
