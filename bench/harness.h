/* Timing and tables. Any failure ends the program. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <vtkpress/vtkpress.h>

#include "base/bits.h"

struct bench_options {
    const char *corpus, *folder, *only, *file, *bound, *settings, *earlier;
    int size, runs, threads; /* runs: 0 leaves it to each table */
    bool as_csv, takes_fastest;
};

extern struct bench_options options;

/* Up to a NULL. Returns false, having said why, if one is wrong. */
bool parse_options(char **words);

void run_write_suite(void);
void run_codec_suite(void);
void run_read_suite(void);
void run_boxes_suite(void);
void run_lossy_suite(void);
void run_insitu_suite(void);
void run_hdf5_suite(void);
void run_against_suite(void);

__attribute__((noreturn)) VTKP_PRINTF(1, 2) void die(const char *format, ...);
void check(const vtkp_context *context, int status);

/* Zeroed, and already touched. */
void *allocate(size_t size);

VTKP_PRINTF(1, 2) vtkp_context *new_context(const char *format, ...);

double now(void);

/* The most resident memory that the process has had. */
double peak_mib(void);

/* Sorts the values. */
double median(double *values, int count);

/* A geometric mean. All zeros is that of no values, which is given as 0. */
struct mean {
    double sum_of_logs;
    int count;
};

void add_to_mean(struct mean *mean, double value);
double mean_of(struct mean mean);

struct contender {
    void (*run)(void *state);
    void (*tidy)(void *state); /* after each run, outside the timing; may be NULL */
    void *state;
    double seconds; /* the median, or with --fastest the least */
};

/* Runs the contenders in turn, `runs` times over, so that a drift of the machine hits all alike. */
void race(struct contender *contenders, int count, int runs);

/* The same, but the last `slow_count` contenders take part only in every third run. */
void race_unevenly(struct contender *contenders, int count, int runs, int slow_count);

/* The same, in another order at each run. What a write costs depends on the pages that the writes
 * before it have freed, so a fixed order can slow one writer by a third throughout. */
void race_in_changing_order(struct contender *contenders, int count, int runs, int slow_count);

/* Stands for a disk of a given speed: the caller sleeps for as long as its bytes would take. */
struct throttle {
    double speed; /* in MB/s */
    double overslept;
};

void pass_throttle(struct throttle *throttle, int64_t size);

/* Columns and cells are separated by commas. The first column is the row's name. */
void begin_table(const char *name, const char *title, const char *columns);
VTKP_PRINTF(1, 2) void print_row(const char *format, ...);

/* Adds to the text in an array of `size` bytes. */
VTKP_PRINTF(3, 4) void append_text(char *text, size_t size, const char *format, ...);

#endif
