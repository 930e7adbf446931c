/* Whole files at each effort, beside the fastest uncompressed write of the same run, and beside an
 * earlier build if one is given. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "write_case.h"

enum {
    MOST_WRITERS = 16,
    TILED_RUNS = 5,
    TILED_CUBES = 3, /* 192 MiB at the usual size */
    /* Deflate looks back no further, so it cannot profit from the repeats of a longer array. */
    DEFLATE_WINDOW = 32 << 10,
};

struct writer {
    char name[48];
    const struct library *library; /* NULL for a plain write() */
    const char *settings;
    enum plain_style style;
    int threads;
    bool is_compressed;
    int earlier; /* the index of its counterpart in the earlier build, or -1 */
};

struct lineup {
    struct writer writers[MOST_WRITERS];
    int count, slow_count; /* The slow ones come last. */
    int none;              /* the index of this build's codec=none */
    bool syncs, overwrites;
};

struct figures {
    double seconds[MOST_WRITERS], file_size[MOST_WRITERS];
    double fastest_uncompressed;
};

static vtkp_context *context_of(const struct lineup *lineup, const struct writer *writer)
{
    return try_context(writer->library, "%s threads=%d sync=%s", writer->settings, writer->threads,
                       lineup->syncs ? "on" : "off");
}

/* Returns the writer's index, or -1 if there is no such library or it lacks an option. */
static int add_writer(struct lineup *lineup, const char *name, const struct library *library,
                      const char *settings, int threads, int earlier)
{
    struct writer writer = { .library = library,
                             .settings = settings,
                             .threads = threads,
                             .is_compressed = !strstr(settings, "codec=none"),
                             .earlier = earlier };
    vtkp_context *context = library ? context_of(lineup, &writer) : NULL;
    if (!context)
        return -1;
    library->context_destroy(context);
    (void)snprintf(writer.name, sizeof writer.name, "%s%s", name,
                   threads < options.threads ? " on one thread" : "");
    lineup->writers[lineup->count] = writer;
    return lineup->count++;
}

static void add_plain_writers(struct lineup *lineup)
{
    struct sample probe = random_sample(1 << 14);
    char path[4096];
    name_file(path, 0);
    for (enum plain_style style = 0; style < PLAIN_STYLES; style++) {
        if (!write_plainly(path, &probe, style, false))
            continue;
        remove_file(path);
        struct writer *writer = &lineup->writers[lineup->count++];
        *writer = (struct writer){ .style = style, .earlier = -1 };
        (void)snprintf(writer->name, sizeof writer->name, "%s", plain_names[style]);
    }
    free(probe.bytes);
}

static struct lineup line_up(bool syncs, bool overwrites)
{
    struct lineup lineup = { .syncs = syncs, .overwrites = overwrites };
    const struct library *then = earlier_library(), *now = &this_library;
    const int threads[2] = { options.threads, 1 }, teams = options.threads > 1 ? 2 : 1;
    add_plain_writers(&lineup);
    int earlier_none = add_writer(&lineup, "earlier none", then, "codec=none", threads[0], -1);
    lineup.none = add_writer(&lineup, "none", now, "codec=none", threads[0], earlier_none);
    int earlier[2];
    for (int i = 0; i < teams; i++) {
        earlier[i] = add_writer(&lineup, "earlier fast", then, "codec=fast", threads[i], -1);
        add_writer(&lineup, "fast", now, "codec=fast", threads[i], earlier[i]);
        add_writer(&lineup, "effort=least", now, "effort=least", threads[i], earlier[i]);
    }
    for (int i = 0; i < teams; i++)
        lineup.slow_count +=
            add_writer(&lineup, "effort=most", now, "effort=most", threads[i], earlier[i]) >= 0;
    return lineup;
}

static struct figures measure(const struct lineup *lineup, const struct sample *sample,
                              int64_t side, int runs)
{
    const vtkp_array array = view_of(sample);
    struct write_case *writes = allocate(sizeof *writes * MOST_WRITERS);
    for (int i = 0; i < lineup->count; i++) {
        const struct writer *writer = &lineup->writers[i];
        writes[i] = (struct write_case){ .plain = sample,
                                         .overwrites = lineup->overwrites,
                                         .library = writer->library,
                                         .style = writer->style,
                                         .syncs = lineup->syncs,
                                         .is_slow = i >= lineup->count - lineup->slow_count };
        if (writer->library) {
            writes[i].context = context_of(lineup, writer);
            writes[i].dataset = image_in(writer->library, &array, side);
        }
    }
    race_writes(writes, lineup->count, runs);
    struct figures figures = { .fastest_uncompressed = (double)INFINITY };
    for (int i = 0; i < lineup->count; i++) {
        figures.seconds[i] = writes[i].seconds;
        figures.file_size[i] = writes[i].file_size;
        if (!lineup->writers[i].is_compressed)
            figures.fastest_uncompressed =
                VTKP_MIN(figures.fastest_uncompressed, writes[i].seconds);
        if (writes[i].library)
            writes[i].library->dataset_destroy((vtkp_dataset *)writes[i].dataset);
    }
    free(writes);
    return figures;
}

static void begin_writers(const char *name, const char *title)
{
    char columns[160];
    (void)snprintf(columns, sizeof columns,
                   "writer,ms,against the fastest uncompressed,against none,file MiB%s",
                   options.earlier ? ",speed against earlier" : "");
    begin_table(name, title, columns);
}

static void print_writers(const struct lineup *lineup, const struct figures *figures,
                          const char *remark)
{
    const double *seconds = figures->seconds;
    for (int i = 0; i < lineup->count; i++) {
        const struct writer *writer = &lineup->writers[i];
        char gain[32] = ",-";
        if (writer->earlier >= 0)
            (void)snprintf(gain, sizeof gain, ",%.2f", seconds[writer->earlier] / seconds[i]);
        print_row("%s%s,%.1f,%.2f,%.2f,%.2f%s", writer->name, remark, 1e3 * seconds[i],
                  seconds[i] / figures->fastest_uncompressed, seconds[i] / seconds[lineup->none],
                  figures->file_size[i] / MIB, options.earlier ? gain : "");
    }
}

static void print_cube(const struct sample *cube, bool syncs, bool overwrites, const char *remark)
{
    const struct lineup lineup = line_up(syncs, overwrites);
    const struct figures figures =
        measure(&lineup, cube, options.size, syncs ? QUICK_RUNS / 2 + 1 : QUICK_RUNS);
    print_writers(&lineup, &figures, remark);
}

void compare_with_plain(const struct sample *cube)
{
    begin_writers("plain", "the cube, compressed and not");
    print_cube(cube, false, false, " (new file)");
    print_cube(cube, false, true, " (overwriting)");
}

void compare_synced(const struct sample *cube)
{
    begin_writers("sync", "the cube with sync=on, or with fsync()");
    print_cube(cube, true, false, "");
}

/* The table of single arrays has room only for the library's writers on all threads. */
static bool has_column(const struct writer *writer)
{
    return writer->library && writer->threads == options.threads;
}

static void begin_arrays(const struct lineup *lineup, int64_t size)
{
    char columns[400] = "array,fastest uncompressed", title[80];
    for (int i = 0; i < lineup->count; i++)
        if (has_column(&lineup->writers[i]))
            append_text(columns, sizeof columns, ",%s", lineup->writers[i].name);
    (void)snprintf(title, sizeof title, "ms for each array, repeated to %.3g MiB",
                   (double)size / MIB);
    begin_table("tiled-arrays", title, columns);
}

static void print_array(const struct lineup *lineup, const char *name,
                        const struct figures *figures)
{
    char cells[256] = "";
    for (int i = 0; i < lineup->count; i++)
        if (has_column(&lineup->writers[i]))
            append_text(cells, sizeof cells, ",%.1f", 1e3 * figures->seconds[i]);
    print_row("%s,%.1f%s", name, 1e3 * figures->fastest_uncompressed, cells);
}

void compare_on_tiled_corpus(const struct sample *cube)
{
    struct sample *samples;
    int count = load_samples(&samples), used = 0;
    for (int i = 0; i < count; i++)
        used += samples[i].size > DEFLATE_WINDOW;
    if (used < count)
        (void)fprintf(stderr, "Left out %d arrays of 32 KiB or less, whose repeats would match.\n",
                      count - used);
    const struct lineup lineup = line_up(false, false);
    struct figures means = { .fastest_uncompressed = 1 };
    for (int i = 0; i < lineup.count; i++)
        means.seconds[i] = means.file_size[i] = 1;
    begin_arrays(&lineup, TILED_CUBES * cube->size);
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        if (sample->size <= DEFLATE_WINDOW)
            continue;
        /* A tiny --size still leaves whole tuples. */
        struct sample tiled = tile_sample(sample, VTKP_MAX(TILED_CUBES * cube->size, 1024));
        const struct figures figures = measure(&lineup, &tiled, 0, TILED_RUNS);
        free(tiled.bytes);
        print_array(&lineup, sample->name, &figures);
        means.fastest_uncompressed *= pow(figures.fastest_uncompressed, 1.0 / used);
        for (int i = 0; i < lineup.count; i++) {
            means.seconds[i] *= pow(figures.seconds[i], 1.0 / used);
            means.file_size[i] *= pow(figures.file_size[i], 1.0 / used);
        }
    }
    begin_writers("tiled", "geometric means over those arrays");
    if (used > 0)
        print_writers(&lineup, &means, "");
    free_samples(samples, count);
}
