/* What the suites that work on files share. */
#ifndef BENCH_WRITE_CASE_H
#define BENCH_WRITE_CASE_H

#include "library.h"
#include "write_plain.h"

/* Enough for a steady median of writes that take tens of milliseconds. */
enum { QUICK_RUNS = 21, SLOW_RUNS = 3 };

#define MIB (1024.0 * 1024.0)

/* A write of a dataset; or, without a context, a plain write of `plain`. */
struct write_case {
    vtkp_context *context;
    const vtkp_dataset *dataset;
    const struct sample *plain;
    struct throttle throttle; /* if it has a speed, it takes the file's place */
    bool overwrites; /* the file of the run before; otherwise that is deleted outside the timing */
    double file_size, started, seconds;
    char path[4096];
    const struct library *library; /* that of the context and the dataset; NULL is this build */
    enum plain_style style;
    bool syncs;   /* A plain write is flushed to the disk. */
    bool is_slow; /* It runs less often. Such cases come last. */
};

void name_file(char path[4096], int number);
double remove_file(const char *path); /* returns its size */

struct contender contender_for(struct write_case *write, int number);

/* Sets the times and sizes, and destroys the contexts. */
void race_writes(struct write_case *writes, int count, int runs);

/* A sink that keeps nothing; its `user` is a struct throttle. */
int write_throttled(void *throttle, const void *bytes, int64_t size);
int correct_throttled(void *throttle, const void *bytes, int64_t size, int64_t position);

/* A cube if `side` is above 0, or else a line. */
vtkp_dataset *image_of(const vtkp_array *array, int64_t side);

#define SWEEP_COLUMNS "array,threads,fast ms,fast speed-up,zlib 6 ms,zlib 6 speed-up"
void print_sweep(const struct sample *sample, int64_t side);

/* One table or a few. Those that are not usual run only when named. */
struct part {
    const char *name;
    void (*run)(const struct sample *cube);
    bool is_usual;
};

void run_parts(const struct part *parts, size_t count);

/* The parts of the write suite. Each is given the random cube. */
void compare_on_tiled_corpus(const struct sample *cube);
void compare_with_plain(const struct sample *cube);
void compare_synced(const struct sample *cube);
void compare_codecs(const struct sample *cube);
void compare_on_corpus(const struct sample *cube);
void sweep_threads(const struct sample *cube);
void compare_zlib_scaling(const struct sample *cube);
void measure_serial_share(const struct sample *cube);
void compare_layouts(const struct sample *cube);
void compare_many_arrays(const struct sample *cube);
void measure_memory(const struct sample *cube);
void measure_growth(const struct sample *cube);
void measure_mesh_costs(const struct sample *cube);
void write_large_mesh(const struct sample *cube);

/* Of the insitu suite. */
void compare_modes(const struct sample *cube);

#endif
