/* vtkpress diff: compares what two files hold, however they store it. */
#include <math.h>
#include <stdarg.h>

#include "array/type.h"
#include "cli/contents.h"
#include "cli/escape.h"
#include "cli/progress.h"
#include "read/assemble.h"
#include "read/catalog.h"
#include "read/walk.h"

/* Reading a window of ascii values or of faces costs as much as reading their whole array. So an
 * array has few windows, and only one unless it is much larger than its file. */
enum { MOST_WINDOWS = 8, LEAST_WINDOW = 32 << 20, WINDOW_PER_BYTE = 8 };

struct comparison {
    vtkp_context *context;
    char where[128]; /* It names the parts that lead here, and starts each note. */
    int64_t differences;
    struct vtkp_walk walks[2];
    /* These are the pairs of repeated datasets that have been compared. If a pair differs, its
     * value is the `where` under which the differences were printed. */
    struct vtkp_map pairs;
};

VTKP_PRINTF(2, 3) static void note(struct comparison *comparison, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    clear_progress();
    (void)fputs(comparison->where, stdout);
    print_for_terminal(stdout, text);
    printf("\n");
    comparison->differences++;
}

static bool is_same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* Notes the first of `count` facts in which the files differ. Returns whether all agree. */
static bool compare_numbers(struct comparison *comparison, vtkp_reader *const *readers,
                            const char *name, int fact, int64_t first, int count)
{
    for (int64_t i = first; i < first + count; i++) {
        const double values[] = { number_of(readers[0], fact, i), number_of(readers[1], fact, i) };
        if (values[0] != values[1] && !(isnan(values[0]) && isnan(values[1]))) {
            note(comparison, "%s: %.17g against %.17g", name, values[0], values[1]);
            return false;
        }
    }
    return true;
}

struct side {
    vtkp_reader *reader;
    int64_t array;
    struct array_facts facts;
    int type; /* This is the type of the values in `bytes`. */
    uint8_t *bytes;
    int64_t size;
    int64_t first; /* This is the index of the first value in the bytes. */
};

static const uint8_t *address_of(const struct side *side, int64_t index)
{
    return side->bytes + (index - side->first) * vtkp_type_size(side->type);
}

static long double value_at(const struct side *side, int64_t index)
{
    const uint8_t *value = address_of(side, index);
    if (side->type == VTKP_UINT64)
        return (long double)VTKP_LOAD_AS(uint64_t, value);
    if (vtkp_is_integer_type(side->type))
        return (long double)vtkp_load_integer(side->type, value);
    return side->type == VTKP_FLOAT32 ? (long double)VTKP_LOAD_AS(float, value)
                                      : (long double)VTKP_LOAD_AS(double, value);
}

static bool has_same_bits(const struct side *a, const struct side *b, int64_t first, int64_t count)
{
    return a->type == b->type && memcmp(address_of(a, first), address_of(b, first),
                                        (size_t)(count * vtkp_type_size(a->type))) == 0;
}

struct tally {
    int64_t end; /* The values before this one have been added. */
    int64_t differing, first;
    long double first_values[2], largest;
    /* These give the PSNR, whose peak is the range of the first array. Values that are not finite,
     * or are the declared fill value, do not count. */
    long double fill, low, high, squares, counted;
};

/* Values of one type must agree in every bit. */
static void add_values(struct tally *tally, const struct side *left, const struct side *right,
                       int64_t end)
{
    for (int64_t i = tally->end; i < end; i++) {
        long double a = value_at(left, i), b = value_at(right, i);
        if (isfinite(a) && isfinite(b) && a != tally->fill) {
            tally->low = VTKP_MIN(tally->low, a);
            tally->high = VTKP_MAX(tally->high, a);
            tally->squares += (a - b) * (a - b);
            tally->counted++;
        }
        if (left->type == right->type ? has_same_bits(left, right, i, 1)
                                      : a == b || (isnan(a) && isnan(b)))
            continue;
        if (tally->differing++ == 0) {
            tally->first = i;
            tally->first_values[0] = a;
            tally->first_values[1] = b;
        }
        tally->largest =
            isnan(a) != isnan(b) ? (long double)INFINITY : fmaxl(tally->largest, fabsl(a - b));
    }
    tally->end = end;
}

static double psnr_of(const struct tally *tally)
{
    return tally->squares > 0 ? (double)(20 * log10l(tally->high - tally->low) -
                                         10 * log10l(tally->squares / tally->counted))
                              : (double)INFINITY;
}

static int read_side(struct side *side)
{
    void *bytes;
    int status = vtkp_read_all(side->reader, side->array, &bytes, &side->size);
    side->bytes = bytes;
    return status;
}

/* The second array is read in windows, so that the two together take little more than one. */
static int add_windows(struct tally *tally, const struct side *left, struct side *right,
                       int64_t count)
{
    vtkp_context *context = right->reader->context;
    int size = vtkp_type_size(right->type);
    int64_t least = VTKP_MAX(LEAST_WINDOW, WINDOW_PER_BYTE * right->reader->disk_size) / size;
    int64_t window = VTKP_MIN(VTKP_MAX(vtkp_divide_up(count, MOST_WINDOWS), least), count);
    right->bytes = (uint64_t)(window * size) <= SIZE_MAX
                       ? vtkp_allocate(&context->allocator, (size_t)(window * size))
                       : NULL;
    if (!right->bytes)
        return VTKP_OUT_OF_MEMORY(&context->error);
    for (right->first = 0; right->first < count; right->first += window) {
        int64_t length = VTKP_MIN(window, count - right->first);
        VTKP_TRY(vtkp_read_item_values(right->reader, vtkp_item_at(right->reader, right->array),
                                       right->first, length, right->bytes));
        if (has_same_bits(left, right, right->first, length))
            continue;
        add_values(tally, left, left, right->first);
        add_values(tally, left, right, right->first + length);
    }
    return VTKP_OK;
}

static int compare_values(struct comparison *comparison, const char *subject, struct side *sides)
{
    VTKP_TRY(read_side(sides));
    if (sides[0].facts.type == VTKP_STRING) {
        VTKP_TRY(read_side(sides + 1));
        if (sides[0].size != sides[1].size || !has_same_bits(sides, sides + 1, 0, sides[0].size))
            note(comparison, "%s: the strings differ", subject);
        return VTKP_OK;
    }
    int64_t count = sides[0].size / vtkp_type_size(sides[0].type);
    double fill = (double)NAN;
    vtkp_get_real(comparison->context, VTKP_OPT_FILL_VALUE, &fill);
    struct tally tally = { .fill = sides[0].type == VTKP_FLOAT32 ? (long double)(float)fill
                                                                 : (long double)fill,
                           .low = (long double)INFINITY,
                           .high = -(long double)INFINITY };
    VTKP_TRY(add_windows(&tally, sides, sides + 1, count));
    if (tally.differing == 0)
        return VTKP_OK;
    add_values(&tally, sides, sides, count);
    note(comparison,
         "%s: %" PRId64 " of %" PRId64 " values differ; maximum error %.9Lg, PSNR %.2f dB; "
         "the first is in tuple %" PRId64 ": %.17Lg against %.17Lg",
         subject, tally.differing, count, tally.largest, psnr_of(&tally),
         tally.first / sides[0].facts.components, tally.first_values[0], tally.first_values[1]);
    return VTKP_OK;
}

static void compare_labels(struct comparison *comparison, const char *subject,
                           vtkp_reader *const *readers, const int64_t *arrays,
                           struct array_facts facts)
{
    if (vtkp_query_int(readers[0], VTKP_QUERY_ARRAY_ROLES, arrays[0]) !=
        vtkp_query_int(readers[1], VTKP_QUERY_ARRAY_ROLES, arrays[1]))
        note(comparison, "%s: it is active in other roles", subject);
    /* Only the components that have a name are visited, as there may be very many others. */
    for (int side = 0; side < 2 && facts.tuples > 0; side++)
        for (const struct vtkp_map_entry *name =
                 vtkp_item_at(readers[side], arrays[side])->declared->component_names.first;
             name; name = name->next) {
            const char *other =
                vtkp_query_component_name(readers[1 - side], arrays[1 - side], name->number);
            if (name->number < facts.components && (side == 0 || !other) &&
                !is_same_text(name->value, other))
                note(comparison, "%s: component %d has another name", subject, name->number);
        }
}

static int compare_array(struct comparison *comparison, vtkp_reader *const *readers,
                         const int64_t *arrays)
{
    /* Arrays that both files repeat were compared at the step before. */
    if (vtkp_is_repeated(vtkp_item_at(readers[0], arrays[0])) &&
        vtkp_is_repeated(vtkp_item_at(readers[1], arrays[1])))
        return VTKP_OK;
    struct side sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = (struct side){ readers[i], arrays[i], .facts = facts_of(readers[i], arrays[i]) };
        sides[i].type = vtkp_is_type(sides[i].facts.type) ? sides[i].facts.type : VTKP_UINT8;
        if (sides[i].facts.tuples < 0)
            return VTKP_ERROR_DATA;
    }
    const struct array_facts a = sides[0].facts, b = sides[1].facts;
    char subject[256];
    (void)snprintf(subject, sizeof subject, "%s array '%.200s'", place_names[a.place], a.name);
    bool is_comparable = a.tuples == b.tuples && a.components == b.components &&
                         (a.type == VTKP_STRING) == (b.type == VTKP_STRING);
    /* The width of the integers that describe cells is only a matter of storage. */
    bool type_matters =
        a.place != VTKP_GEOMETRY || !vtkp_is_integer_type(a.type) || !vtkp_is_integer_type(b.type);
    if (!is_comparable || (a.type != b.type && type_matters))
        note(comparison, "%s: %" PRId64 " x %d %s against %" PRId64 " x %d %s", subject, a.tuples,
             a.components, vtkp_type_name(a.type), b.tuples, b.components, vtkp_type_name(b.type));
    if (!is_comparable)
        return VTKP_OK;
    name_progress(a.name);
    compare_labels(comparison, subject, readers, arrays, a);
    int status = compare_values(comparison, subject, sides);
    vtkp_free(comparison->context, sides[0].bytes);
    vtkp_free(comparison->context, sides[1].bytes);
    return status;
}

static int compare_arrays(struct comparison *comparison, vtkp_reader *const *readers)
{
    for (int side = 0; side < 2; side++)
        for (int64_t array = 0; array < vtkp_query_int(readers[side], VTKP_QUERY_ARRAY_COUNT, 0);
             array++) {
            const char *name = vtkp_query_text(readers[side], VTKP_QUERY_ARRAY_NAME, array);
            int place = (int)vtkp_query_int(readers[side], VTKP_QUERY_ARRAY_PLACE, array);
            int64_t other = vtkp_find_array(readers[1 - side], place, name);
            if (other < 0)
                note(comparison, "%s array '%s': only in the %s file", place_names[place], name,
                     side == 0 ? "first" : "second");
            else if (side == 0)
                VTKP_TRY(compare_array(comparison, readers, (const int64_t[]){ array, other }));
        }
    return VTKP_OK;
}

static int compare(struct comparison *comparison, vtkp_reader *const *readers);

/* NOLINTNEXTLINE(misc-no-recursion) */
static int compare_once(struct comparison *comparison, vtkp_reader *const *readers)
{
    if (readers[0]->visits < 2 || readers[1]->visits < 2)
        return compare(comparison, readers);
    struct vtkp_arena *arena = &comparison->walks[0].arena;
    char key[64];
    (void)snprintf(key, sizeof key, "%p %p", (void *)readers[0], (void *)readers[1]);
    struct vtkp_map_entry *pair = vtkp_map_find(&comparison->pairs, 0, key);
    if (pair && pair->value)
        note(comparison, "it differs as %s does", (const char *)pair->value);
    if (pair)
        return VTKP_OK;
    int64_t before = comparison->differences;
    VTKP_TRY(compare(comparison, readers));
    char *where =
        vtkp_arena_copy(arena, comparison->where, strlen(comparison->where) - strlen(": "));
    pair = where ? vtkp_map_add_copy(&comparison->pairs, arena, 0, key) : NULL;
    if (!pair)
        return VTKP_OUT_OF_MEMORY(&comparison->context->error);
    pair->value = comparison->differences > before ? where : NULL;
    return VTKP_OK;
}

/* The reader limits how deep indexes nest. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int compare_part(struct comparison *comparison, vtkp_reader *const *readers, int64_t part)
{
    compare_numbers(comparison, readers, "depth", VTKP_QUERY_PART_DEPTH, part, 1);
    compare_numbers(comparison, readers, "time", VTKP_QUERY_PART_TIME, part, 1);
    if (!is_same_text(vtkp_query_text(readers[0], VTKP_QUERY_PART_NAME, part),
                      vtkp_query_text(readers[1], VTKP_QUERY_PART_NAME, part)))
        note(comparison, "it has another name");
    int files = !!vtkp_query_text(readers[0], VTKP_QUERY_PART_FILE, part) +
                !!vtkp_query_text(readers[1], VTKP_QUERY_PART_FILE, part);
    if (files == 1)
        note(comparison, "it is empty in one of the files");
    vtkp_reader *contents[2] = { NULL, NULL };
    int status = VTKP_OK;
    for (int side = 0; side < 2 && files == 2 && status == VTKP_OK; side++)
        status = vtkp_walk_to_part(&comparison->walks[side], readers[side], part, &contents[side]);
    if (contents[1])
        status = compare_once(comparison, contents);
    vtkp_reader_close(contents[0]);
    vtkp_reader_close(contents[1]);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int compare(struct comparison *comparison, vtkp_reader *const *readers)
{
    const char *kinds[] = { vtkp_query_text(readers[0], VTKP_QUERY_KIND, 0),
                            vtkp_query_text(readers[1], VTKP_QUERY_KIND, 0) };
    if (!is_same_text(kinds[0], kinds[1])) {
        note(comparison, "kind: %s against %s", kinds[0], kinds[1]);
        return VTKP_OK;
    }
    compare_numbers(comparison, readers, "extent", VTKP_QUERY_EXTENT, 0, 6);
    compare_numbers(comparison, readers, "origin", VTKP_QUERY_ORIGIN, 0, 3);
    compare_numbers(comparison, readers, "spacing", VTKP_QUERY_SPACING, 0, 3);
    compare_numbers(comparison, readers, "direction", VTKP_QUERY_DIRECTION, 0, 9);
    VTKP_TRY(compare_arrays(comparison, readers));
    if (!is_collection(readers[0]) ||
        !compare_numbers(comparison, readers, "parts", VTKP_QUERY_PART_COUNT, 0, 1))
        return VTKP_OK;
    size_t length = strlen(comparison->where);
    for (int64_t part = 0; part < vtkp_query_int(readers[0], VTKP_QUERY_PART_COUNT, 0); part++) {
        (void)snprintf(comparison->where + length, sizeof comparison->where - length,
                       "part %" PRId64 ": ", part);
        VTKP_TRY(compare_part(comparison, readers, part));
    }
    return VTKP_OK;
}

static int diff(vtkp_context *context, const struct arguments *arguments)
{
    struct comparison comparison = { .context = context };
    vtkp_reader *readers[2] = { NULL, NULL };
    int status = vtkp_reader_open(context, arguments->operands[0], &readers[0]);
    if (status == VTKP_OK)
        status = vtkp_reader_open(context, arguments->operands[1], &readers[1]);
    if (status == VTKP_OK) {
        for (int side = 0; side < 2; side++)
            comparison.walks[side] = vtkp_begin_walk(readers[side]);
        status = compare(&comparison, readers);
        for (int side = 0; side < 2; side++)
            vtkp_end_walk(&comparison.walks[side]);
    }
    vtkp_reader_close(readers[0]);
    vtkp_reader_close(readers[1]);
    return comparison.differences > 0 && status == VTKP_OK ? FAILED : outcome_of(context, status);
}

const struct command diff_command = {
    .name = "diff",
    .usage = "A B",
    .help =
        "  Prints each difference in geometry, arrays or values, with the maximum error and the\n"
        "  PSNR over A's range. How values are stored, and in how many pieces, does not count.\n\n"
        "  vtkpress diff before.vtu after.vtu\n"
        "  vtkpress diff exact.vti lossy.vti --fill-value 1e20\n",
    .operand_count = 2,
    .further_options = { VTKP_OPT_FILL_VALUE },
    .run = diff,
};
