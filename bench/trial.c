#include "trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "array/type.h"

enum { RUNS = 11, MOST_COMPRESSORS = 16 };

#define FIGURES "ratio,ratio of the file,MB/s,decoding MB/s,maximum error / bound"

/* NaN stands for a figure that a compressor does not have. */
enum { RATIO, FILE_RATIO, SPEED, DECODING_SPEED, ERROR, FIGURE_COUNT };

/* All figures but the error are sums of logarithms. */
struct sums {
    double figures[FIGURE_COUNT];
    int arrays;
};

struct comparison {
    const struct compressor *compressors;
    int count;
    bool is_lossy;
    struct sums sums[MOST_COMPRESSORS];
};

static double value_at(const struct sample *sample, int64_t index)
{
    return vtkp_load_real(sample->type, sample->bytes + index * vtkp_type_size(sample->type));
}

struct range {
    double low, high;
};

static struct range range_of(const struct sample *sample, double fill)
{
    struct range range = { (double)INFINITY, -(double)INFINITY };
    for (int64_t i = 0; i < sample->size / vtkp_type_size(sample->type); i++) {
        /* Not fmin() and fmax(), on whose reductions GCC 12 for ARM crashes. */
        double value = value_at(sample, i);
        if (isfinite(value) && value != fill)
            range = (struct range){ VTKP_MIN(value, range.low), VTKP_MAX(value, range.high) };
    }
    return range;
}

/* A mask is marked by a value far outside the others. */
static double fill_value_of(const struct sample *sample)
{
    const struct range range = range_of(sample, (double)NAN);
    return fabs(range.low) > fabs(range.high) ? range.low : range.high;
}

/* Returns the largest error in parts of the bound. Ours must keep it. */
static double measure_error(const struct trial *trial)
{
    const struct sample *sample = trial->sample;
    if (memcmp(sample->bytes, trial->restored.bytes, (size_t)sample->size) == 0)
        return 0;
    if (trial->bound == 0 && trial->context)
        die("%s does not read back from %s", sample->name, trial->compressor->name);
    double largest = 0;
    for (int64_t i = 0; i < sample->size / vtkp_type_size(sample->type); i++) {
        double before = value_at(sample, i), after = value_at(&trial->restored, i);
        double error = isnan(before) == isnan(after) ? fabs(before - after) : (double)INFINITY;
        largest = VTKP_MAX(error, largest);
    }
    if (trial->context && largest > trial->bound)
        die("%s: an error of %g by %s breaks the bound of %g", sample->name, largest,
            trial->compressor->name, trial->bound);
    return largest / trial->bound;
}

static void print_figures(const char *start, const double figures[FIGURE_COUNT])
{
    static const int decimals[FIGURE_COUNT] = { 3, 3, 0, 0, 4 };
    char cells[FIGURE_COUNT][32];
    for (int i = 0; i < FIGURE_COUNT; i++)
        if (isnan(figures[i]))
            strcpy(cells[i], "-");
        else
            (void)snprintf(cells[i], sizeof cells[i], "%.*f", decimals[i], figures[i]);
    print_row("%s,%s,%s,%s,%s,%s", start, cells[0], cells[1], cells[2], cells[3], cells[4]);
}

static void report(const struct trial *trial, double encoding, double decoding, struct sums *sums)
{
    double size = (double)trial->sample->size;
    const double figures[FIGURE_COUNT] = {
        size / (double)trial->stored_size,
        trial->file_size > 0 ? size / (double)trial->file_size : (double)NAN,
        1e-6 * size / encoding,
        1e-6 * size / decoding,
        isnan(decoding) ? (double)NAN : measure_error(trial),
    };
    print_figures(trial->compressor->name, figures);
    if (!sums)
        return;
    for (int i = 0; i < ERROR; i++)
        sums->figures[i] += log(figures[i]);
    if (!(figures[ERROR] <= sums->figures[ERROR]))
        sums->figures[ERROR] = figures[ERROR];
    sums->arrays++;
}

static struct trial new_trial(const struct comparison *comparison, int index,
                              const struct sample *sample, double fill)
{
    struct trial trial = { &comparison->compressors[index], sample, .restored = *sample };
    trial.restored.bytes = allocate((size_t)sample->size);
    if (trial.compressor->options)
        trial.context = new_context(
            "threads=1 %s%s %s %s", comparison->is_lossy ? "rel-error=" : "",
            comparison->is_lossy ? options.bound : "", trial.compressor->options, options.settings);
    if (trial.context && !isnan(fill))
        check(trial.context, vtkp_set_real(trial.context, VTKP_OPT_FILL_VALUE, fill));
    if (comparison->is_lossy) {
        const struct range range = range_of(sample, fill);
        trial.bound = strtod(options.bound, NULL) * VTKP_MAX(range.high - range.low, 0);
    }
    return trial;
}

static void do_nothing(void *state)
{
    (void)state;
}

static void run_sample(struct comparison *comparison, const struct sample *sample, double fill,
                       bool is_in_means)
{
    const struct contender idle = { do_nothing, NULL, NULL, 0 };
    struct trial trials[MOST_COMPRESSORS];
    struct contender encoders[MOST_COMPRESSORS], decoders[MOST_COMPRESSORS];
    for (int i = 0; i < comparison->count; i++) {
        const struct format *format = comparison->compressors[i].format;
        trials[i] = new_trial(comparison, i, sample, fill);
        encoders[i] = decoders[i] = idle;
        if (format->open(&trials[i]))
            encoders[i] = (struct contender){ format->encode, format->tidy, &trials[i], 0 };
    }
    race(encoders, comparison->count, RUNS);
    for (int i = 0; i < comparison->count; i++) {
        const struct format *format = comparison->compressors[i].format;
        if (encoders[i].state && format->finish(&trials[i]))
            decoders[i] = (struct contender){ format->decode, NULL, &trials[i], 0 };
    }
    race(decoders, comparison->count, RUNS);

    char name[sizeof sample->name + 32];
    (void)snprintf(name, sizeof name, "%s%s", sample->name,
                   isnan(fill) ? "" : " with its fill value");
    begin_table(name, is_in_means ? "" : "not in the means", "compressor," FIGURES);
    for (int i = 0; i < comparison->count; i++) {
        if (encoders[i].state)
            report(&trials[i], encoders[i].seconds,
                   decoders[i].state ? decoders[i].seconds : (double)NAN,
                   is_in_means ? &comparison->sums[i] : NULL);
        else
            print_row("%s,refused,-,-,-,-", comparison->compressors[i].name);
        comparison->compressors[i].format->close(&trials[i]);
        vtkp_context_destroy(trials[i].context);
        free(trials[i].restored.bytes);
    }
}

static void print_means(const struct comparison *comparison)
{
    begin_table("means", "geometric", "compressor,arrays," FIGURES);
    for (int i = 0; i < comparison->count; i++) {
        struct sums means = comparison->sums[i];
        char start[128];
        (void)snprintf(start, sizeof start, "%s,%d", comparison->compressors[i].name, means.arrays);
        for (int figure = 0; figure < ERROR; figure++)
            means.figures[figure] = exp(means.figures[figure] / means.arrays);
        if (means.arrays > 0)
            print_figures(start, means.figures);
    }
}

void compare_compressors(const struct compressor *compressors, int count, bool is_lossy)
{
    if (count > MOST_COMPRESSORS)
        die("too many compressors");
    struct comparison comparison = { compressors, count, is_lossy, { { { 0 }, 0 } } };
    struct sample *samples;
    int sample_count = load_samples(&samples);
    for (int i = 0; i < sample_count; i++) {
        const struct sample *sample = &samples[i];
        if (is_lossy && vtkp_is_integer_type(sample->type))
            continue;
        /* Offsets with one step shrink a thousandfold, and would decide the mean alone. */
        run_sample(&comparison, sample, (double)NAN,
                   is_lossy ? suits_relative_bound(sample) : !strstr(sample->name, "offsets"));
        if (is_lossy && strstr(sample->name, "masked"))
            run_sample(&comparison, sample, fill_value_of(sample), false);
    }
    print_means(&comparison);
    free_samples(samples, sample_count);
}
