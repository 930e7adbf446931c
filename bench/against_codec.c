/* The encoder and lossy XML on one core, beside those of an earlier build. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "against.h"
#include "array/type.h"
#include "write_case.h"

enum { RUNS = 9 };

/* The earlier build comes first, as speeds are relative to it. The slow ones come last. */
enum { EARLIER, USUAL, LEAST, MOST, ZLIB, ENCODERS };
static const char *const names[ENCODERS] = { "earlier", "usual", "least", "most", "zlib 6" };
static const char *const settings[ENCODERS] = { "", "", "effort=least", "effort=most", "level=6" };

struct encoder {
    const struct library *library;
    vtkp_context *context; /* NULL if the library lacks it */
    const struct sample *sample;
    int64_t block_size, blocks, room, *sizes; /* Block i lies at out + i * room. */
    uint8_t *out;
};

struct figures {
    const struct sample *sample;
    double speed[ENCODERS], size[ENCODERS]; /* in MB/s and bytes */
};

static int64_t size_of_block(const struct encoder *encoder, int64_t block)
{
    return VTKP_MIN(encoder->block_size, encoder->sample->size - block * encoder->block_size);
}

static void encode_blocks(void *state)
{
    const struct encoder *encoder = state;
    const struct sample *sample = encoder->sample;
    for (int64_t i = 0; encoder->context && i < encoder->blocks; i++)
        check_in(encoder->library, encoder->context,
                 encoder->library->compress_block(
                     encoder->context, sample->type, sample->components,
                     sample->bytes + i * encoder->block_size, size_of_block(encoder, i),
                     encoder->out + i * encoder->room, encoder->room, &encoder->sizes[i]));
}

/* Returns the size of all blocks. */
static double verify_blocks(const struct encoder *encoder, const char *name)
{
    uint8_t *inflated = allocate((size_t)encoder->block_size);
    double total = 0;
    for (int64_t i = 0; i < encoder->blocks; i++) {
        uLongf size = (uLongf)encoder->block_size;
        if (uncompress(inflated, &size, encoder->out + i * encoder->room,
                       (uLong)encoder->sizes[i]) != Z_OK ||
            (int64_t)size != size_of_block(encoder, i) ||
            memcmp(inflated, encoder->sample->bytes + i * encoder->block_size, size) != 0)
            die("%s: block %d from %s is wrong", encoder->sample->name, (int)i, name);
        total += (double)encoder->sizes[i];
    }
    free(inflated);
    return total;
}

static struct figures measure_encoders(struct encoder *encoders, const struct sample *sample)
{
    struct contender contenders[ENCODERS];
    vtkp_context *planner = encoders[USUAL].context;
    for (int i = 0; i < ENCODERS; i++) {
        struct encoder *encoder = &encoders[i];
        check(planner, vtkp_plan_blocks(planner, sample->type, sample->size, &encoder->block_size,
                                        &encoder->blocks));
        encoder->sample = sample;
        encoder->room = (encoder->block_size + encoder->block_size / 8 + 16384) / 64 * 64;
        encoder->out = allocate((size_t)(encoder->room * encoder->blocks));
        encoder->sizes = allocate(sizeof(int64_t) * (size_t)encoder->blocks);
        contenders[i] = (struct contender){ encode_blocks, NULL, encoder, 0 };
    }
    race_unevenly(contenders, ENCODERS, RUNS, ENCODERS - ZLIB);
    struct figures figures = { .sample = sample };
    for (int i = 0; i < ENCODERS; i++) {
        if (encoders[i].context) {
            figures.speed[i] = 1e-6 * (double)sample->size / contenders[i].seconds;
            figures.size[i] = verify_blocks(&encoders[i], names[i]);
        }
        free(encoders[i].out);
        free(encoders[i].sizes);
    }
    return figures;
}

static void print_array(const struct figures *row)
{
    char cells[256] = "";
    for (int i = USUAL; i < ZLIB; i++)
        append_text(cells, sizeof cells, ",%.2f", row->speed[i] / row->speed[EARLIER]);
    for (int i = EARLIER; i < ZLIB; i++)
        append_text(cells, sizeof cells, ",%.3f", row->size[i] / row->size[ZLIB]);
    print_row("%s,%.0f%s", row->sample->name, row->speed[EARLIER], cells);
}

static void print_means(const struct figures *rows, int count, int encoder)
{
    struct mean speed = { 0 }, gain = { 0 }, over_zlib = { 0 }, size = { 0 }, float_size = { 0 };
    double worst = 0;
    const char *worst_name = "";
    for (const struct figures *row = rows; row < rows + count; row++) {
        double share = row->size[encoder] / row->size[ZLIB];
        add_to_mean(&speed, row->speed[encoder]);
        add_to_mean(&gain, row->speed[encoder] / row->speed[EARLIER]);
        add_to_mean(&over_zlib, row->speed[encoder] / row->speed[ZLIB]);
        add_to_mean(&size, share);
        if (suits_relative_bound(row->sample))
            add_to_mean(&float_size, share);
        if (share > worst) {
            worst = share;
            worst_name = row->sample->name;
        }
    }
    print_row("%s,%.0f,%.2f,%.1f,%.3f,%.3f,%.3f,%s", names[encoder], mean_of(speed), mean_of(gain),
              mean_of(over_zlib), mean_of(size), mean_of(float_size), worst, worst_name);
}

static void compare_on_samples(const char *table, const char *means_table)
{
    struct encoder encoders[ENCODERS];
    for (int i = 0; i < ENCODERS; i++) {
        encoders[i].library = i == EARLIER ? earlier_library() : &this_library;
        encoders[i].context = try_context(encoders[i].library, "%s", settings[i]);
    }
    struct sample *samples;
    int count = load_samples(&samples);
    struct figures *rows = allocate(sizeof *rows * (size_t)count);
    begin_table(table, "the earlier MB/s, speeds against that, and sizes against zlib 6",
                "array,earlier MB/s,usual,least,most,earlier size,usual size,least size,most size");
    for (int i = 0; i < count; i++) {
        rows[i] = measure_encoders(encoders, &samples[i]);
        print_array(&rows[i]);
    }
    begin_table(means_table, "geometric means; floats are those without a mask or several scales",
                "encoder,MB/s,against earlier,against zlib 6,size,floats' size,worst size,on");
    for (int i = 0; i < ENCODERS; i++) {
        if (encoders[i].context)
            print_means(rows, count, i);
        encoders[i].library->context_destroy(encoders[i].context);
    }
    free(rows);
    free_samples(samples, count);
}

void compare_encoders(const struct sample *cube VTKP_UNUSED)
{
    compare_on_samples("encoder-arrays", "encoder");
}

void compare_encoders_on_own_arrays(const struct sample *cube VTKP_UNUSED)
{
    const char *corpus = options.corpus;
    options.corpus = NULL;
    compare_on_samples("own-arrays", "own");
    options.corpus = corpus;
}

/* A .vti in memory. */
struct lossy_write {
    const struct library *library;
    vtkp_context *context;
    vtkp_dataset *image;
    uint8_t *file;
    int64_t size, capacity;
};

static int write_at(void *user, const void *bytes, int64_t size, int64_t position)
{
    struct lossy_write *write = user;
    if (position + size > write->capacity)
        return -1;
    memcpy(write->file + position, bytes, (size_t)size);
    write->size = VTKP_MAX(write->size, position + size);
    return 0;
}

static int append(void *user, const void *bytes, int64_t size)
{
    return write_at(user, bytes, size, ((struct lossy_write *)user)->size);
}

static void write_lossy(void *state)
{
    struct lossy_write *write = state;
    write->size = 0;
    check_in(write->library, write->context,
             write->library->write_callback(write->context, write->image, append, write_at, write));
}

/* Returns the largest error in parts of the bound, which this build must keep. */
static double verify_bound(const struct lossy_write *write, const struct sample *sample)
{
    struct sample restored = *sample;
    restored.bytes = allocate((size_t)sample->size);
    const vtkp_array destination = view_of(&restored);
    vtkp_reader *reader;
    check(write->context,
          vtkp_reader_open_memory(write->context, write->file, write->size, &reader));
    check(write->context, vtkp_read_array(reader, 0, &destination));
    vtkp_reader_close(reader);
    double low = (double)INFINITY, high = -low, largest = 0;
    for (int64_t at = 0; at < sample->size; at += vtkp_type_size(sample->type)) {
        double value = vtkp_load_real(sample->type, sample->bytes + at);
        if (!isfinite(value))
            continue;
        double error = fabs(value - vtkp_load_real(sample->type, restored.bytes + at));
        low = VTKP_MIN(low, value);
        high = VTKP_MAX(high, value);
        largest = VTKP_MAX(largest, isnan(error) ? (double)INFINITY : error);
    }
    free(restored.bytes);
    double bound = strtod(options.bound, NULL) * (high - low);
    if (largest > 0 && largest > bound)
        die("%s: an error of %g breaks the bound of %g", sample->name, largest, bound);
    return largest > 0 ? largest / bound : 0;
}

#define LOSSY_ROW "%s,%.0f,%.0f,%.2f,%.3f,%.3f,%.4f"

/* Adds to the means of the earlier and the present speed and ratio. Returns the largest error. */
static double measure_lossy(const struct sample *sample, struct mean speeds[2],
                            struct mean ratios[2])
{
    const vtkp_array array = view_of(sample);
    char text[128];
    (void)snprintf(text, sizeof text, "threads=1 rel-error=%s", options.bound);
    struct lossy_write writes[2];
    struct contender contenders[2];
    for (int i = 0; i < 2; i++) {
        const struct library *library = i == 0 ? earlier_library() : &this_library;
        int64_t capacity = 2 * sample->size + (1 << 20);
        writes[i] =
            (struct lossy_write){ library, context_in(library, text), image_in(library, &array, 0),
                                  allocate((size_t)capacity), .capacity = capacity };
        contenders[i] = (struct contender){ write_lossy, NULL, &writes[i], 0 };
    }
    race(contenders, 2, QUICK_RUNS);
    double speed[2], ratio[2], error = verify_bound(&writes[1], sample);
    for (int i = 0; i < 2; i++) {
        const struct library *library = writes[i].library;
        speed[i] = 1e-6 * (double)sample->size / contenders[i].seconds;
        ratio[i] = (double)sample->size /
                   (double)library->report_int(writes[i].context, VTKP_REPORT_STORED_BYTES, 0);
        add_to_mean(&speeds[i], speed[i]);
        add_to_mean(&ratios[i], ratio[i]);
        library->dataset_destroy(writes[i].image);
        library->context_destroy(writes[i].context);
        free(writes[i].file);
    }
    print_row(LOSSY_ROW, sample->name, speed[0], speed[1], speed[1] / speed[0], ratio[0], ratio[1],
              error);
    return error;
}

void compare_lossy(const struct sample *cube VTKP_UNUSED)
{
    struct sample *samples;
    int count = load_samples(&samples);
    struct mean speeds[2] = { { 0 } }, ratios[2] = { { 0 } };
    double largest = 0;
    begin_table("lossy", "XML in memory on one thread, within --bound",
                "array,earlier MB/s,MB/s,against earlier,earlier ratio,ratio,error / bound");
    for (int i = 0; i < count; i++) {
        double error =
            suits_relative_bound(&samples[i]) ? measure_lossy(&samples[i], speeds, ratios) : 0;
        largest = VTKP_MAX(largest, error);
    }
    print_row(LOSSY_ROW, "geometric mean", mean_of(speeds[0]), mean_of(speeds[1]),
              mean_of(speeds[1]) / mean_of(speeds[0]), mean_of(ratios[0]), mean_of(ratios[1]),
              largest);
    free_samples(samples, count);
}
