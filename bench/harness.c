#include "harness.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { LINE = 512, MOST_COLUMNS = 32, NAME_WIDTH = 42, LEAST_WIDTH = 6 };

static char table_name[LINE];
static int widths[MOST_COLUMNS];

#define FORMAT_ARGUMENTS(text, format)                                                             \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (void)vsnprintf(text, sizeof(text), format, arguments);                                    \
        va_end(arguments);                                                                         \
    } while (0)

void die(const char *format, ...)
{
    char text[4 * LINE];
    FORMAT_ARGUMENTS(text, format);
    (void)fprintf(stderr, "vtkpress-bench: %s\n", text);
    exit(1);
}

void check(const vtkp_context *context, int status)
{
    if (status != VTKP_OK)
        die("%s", vtkp_message(context));
}

void *allocate(size_t size)
{
    volatile char *memory = calloc(size + 1, 1);
    if (!memory)
        die("out of memory for %zu bytes", size);
    for (size_t at = 0; at < size; at += 4096)
        memory[at] = 0;
    return (void *)memory;
}

vtkp_context *new_context(const char *format, ...)
{
    char text[LINE];
    FORMAT_ARGUMENTS(text, format);
    vtkp_context *context;
    if (vtkp_context_create(&context) != VTKP_OK)
        die("out of memory");
    check(context, vtkp_set_int(context, VTKP_OPT_THREADS, options.threads));
    check(context, vtkp_set_options(context, text));
    return context;
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double peak_mib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void add_to_mean(struct mean *mean, double value)
{
    mean->sum_of_logs += log(value);
    mean->count++;
}

double mean_of(struct mean mean)
{
    return mean.count > 0 ? exp(mean.sum_of_logs / mean.count) : 0;
}

static void run_race(struct contender *contenders, int count, int runs, int slow_count,
                     bool shuffles)
{
    runs = options.runs > 0 ? options.runs : runs;
    double *seconds = allocate(sizeof *seconds * (size_t)count * (size_t)runs);
    int *done = allocate(sizeof *done * (size_t)count);
    int *order = allocate(sizeof *order * (size_t)count);
    uint32_t draws = 0;
    for (int run = 0; run < runs; run++) {
        const int turns = count - (run % 3 == 0 ? 0 : slow_count);
        for (int i = 0; i < turns; i++) {
            int place = shuffles ? (int)vtkp_jitter(draws++, (uint32_t)i + 1) : i;
            order[i] = order[place];
            order[place] = i;
        }
        for (int turn = 0; turn < turns; turn++) {
            const int i = order[turn];
            double start = now();
            contenders[i].run(contenders[i].state);
            seconds[i * runs + done[i]++] = now() - start;
            if (contenders[i].tidy)
                contenders[i].tidy(contenders[i].state);
        }
    }
    for (int i = 0; i < count; i++) {
        double *own = seconds + (ptrdiff_t)i * runs, middle = median(own, done[i]);
        contenders[i].seconds = options.takes_fastest ? own[0] : middle;
    }
    free(order);
    free(done);
    free(seconds);
}

void race_unevenly(struct contender *contenders, int count, int runs, int slow_count)
{
    run_race(contenders, count, runs, slow_count, false);
}

void race_in_changing_order(struct contender *contenders, int count, int runs, int slow_count)
{
    run_race(contenders, count, runs, slow_count, true);
}

void race(struct contender *contenders, int count, int runs)
{
    race_unevenly(contenders, count, runs, 0);
}

void pass_throttle(struct throttle *throttle, int64_t size)
{
    double start = now(), owed = (double)size / (1e6 * throttle->speed) - throttle->overslept;
    struct timespec rest = { (time_t)owed, (long)(1e9 * (owed - (double)(time_t)owed)) };
    if (owed > 0)
        nanosleep(&rest, NULL);
    throttle->overslept = now() - start - owed;
}

static void print_cells(const char *cells, bool is_heading)
{
    if (options.as_csv)
        printf("%s,%s", is_heading ? "table" : table_name, cells);
    for (int column = 0; !options.as_csv && column < MOST_COLUMNS && *cells; column++) {
        int length = (int)strcspn(cells, ",");
        if (is_heading)
            widths[column] = column == 0 ? -NAME_WIDTH : VTKP_MAX(length, LEAST_WIDTH);
        printf("  %*.*s", widths[column], length, cells);
        cells += length + (cells[length] == ',');
    }
    printf("\n");
    (void)fflush(stdout);
}

void begin_table(const char *name, const char *title, const char *columns)
{
    if (*table_name)
        printf("\n");
    (void)snprintf(table_name, sizeof table_name, "%s", name);
    if (!options.as_csv)
        printf("[%s] %s\n", name, title);
    print_cells(columns, true);
}

void print_row(const char *format, ...)
{
    char cells[LINE];
    FORMAT_ARGUMENTS(cells, format);
    print_cells(cells, false);
}

void append_text(char *text, size_t size, const char *format, ...)
{
    char more[LINE];
    FORMAT_ARGUMENTS(more, format);
    size_t length = strlen(text);
    (void)snprintf(text + length, size - length, "%s", more);
}
