/* vtkpress diff: compares what two files hold, however they store it. */
#include <math.h>
#include <stdarg.h>

#include "array/type.h"
#include "cli/contents.h"
#include "cli/escape.h"
#include "cli/progress.h"

struct comparison {
    vtkp_context *context;
    char where[128]; /* the parts that lead here */
    int64_t differences;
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
    struct array_facts facts;
    int type; /* of the bytes */
    uint8_t *bytes;
    int64_t size;
};

static long double value_at(const struct side *side, int64_t index)
{
    const uint8_t *value = side->bytes + index * vtkp_type_size(side->type);
    if (side->type == VTKP_UINT64)
        return (long double)VTKP_LOAD_AS(uint64_t, value);
    if (vtkp_is_integer_type(side->type))
        return (long double)vtkp_load_integer(side->type, value);
    return side->type == VTKP_FLOAT32 ? (long double)VTKP_LOAD_AS(float, value)
                                      : (long double)VTKP_LOAD_AS(double, value);
}

/* The peak is the range of the first array. Values that are not finite, or are the declared fill
 * value, do not count. */
static double psnr_of(const struct side *sides, int64_t count, double fill)
{
    long double low = (long double)INFINITY, high = -low, squares = 0, counted = 0;
    long double skipped =
        sides[0].type == VTKP_FLOAT32 ? (long double)(float)fill : (long double)fill;
    for (int64_t i = 0; i < count; i++) {
        long double a = value_at(sides, i), b = value_at(sides + 1, i);
        if (!isfinite(a) || !isfinite(b) || a == skipped)
            continue;
        low = VTKP_MIN(low, a);
        high = VTKP_MAX(high, a);
        squares += (a - b) * (a - b);
        counted++;
    }
    return squares > 0 ? (double)(20 * log10l(high - low) - 10 * log10l(squares / counted))
                       : (double)INFINITY;
}

/* Values of one type must agree in every bit. */
static void compare_values(struct comparison *comparison, const char *subject,
                           const struct side *sides)
{
    bool is_same_type = sides[0].type == sides[1].type;
    if (is_same_type && sides[0].size == sides[1].size &&
        memcmp(sides[0].bytes, sides[1].bytes, (size_t)sides[0].size) == 0)
        return;
    if (sides[0].facts.type == VTKP_STRING) {
        note(comparison, "%s: the strings differ", subject);
        return;
    }
    int64_t size = vtkp_type_size(sides[0].type), count = sides[0].size / size, differing = 0,
            first = 0;
    long double largest = 0;
    for (int64_t i = count - 1; i >= 0; i--) {
        long double a = value_at(sides, i), b = value_at(sides + 1, i);
        if (is_same_type
                ? memcmp(sides[0].bytes + i * size, sides[1].bytes + i * size, (size_t)size) == 0
                : a == b || (isnan(a) && isnan(b)))
            continue;
        differing++;
        first = i;
        largest = isnan(a) != isnan(b) ? (long double)INFINITY : fmaxl(largest, fabsl(a - b));
    }
    double fill = (double)NAN;
    vtkp_get_real(comparison->context, VTKP_OPT_FILL_VALUE, &fill);
    if (differing > 0)
        note(comparison,
             "%s: %" PRId64 " of %" PRId64 " values differ; maximum error %.9Lg, PSNR %.2f dB; "
             "the first is in tuple %" PRId64 ": %.17Lg against %.17Lg",
             subject, differing, count, largest, psnr_of(sides, count, fill),
             first / sides[0].facts.components, value_at(sides, first), value_at(sides + 1, first));
}

static void compare_labels(struct comparison *comparison, const char *subject,
                           vtkp_reader *const *readers, const int64_t *arrays,
                           struct array_facts facts)
{
    if (vtkp_query_int(readers[0], VTKP_QUERY_ARRAY_ROLES, arrays[0]) !=
        vtkp_query_int(readers[1], VTKP_QUERY_ARRAY_ROLES, arrays[1]))
        note(comparison, "%s: it is active in other roles", subject);
    for (int c = 0; c < facts.components && facts.tuples > 0; c++)
        if (!is_same_text(vtkp_query_component_name(readers[0], arrays[0], c),
                          vtkp_query_component_name(readers[1], arrays[1], c)))
            note(comparison, "%s: component %d has another name", subject, c);
}

static int compare_array(struct comparison *comparison, vtkp_reader *const *readers,
                         const int64_t *arrays)
{
    struct side sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = (struct side){ .facts = facts_of(readers[i], arrays[i]) };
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
    int status = VTKP_OK;
    name_progress(a.name);
    for (int i = 0; i < 2 && is_comparable && status == VTKP_OK; i++) {
        void *bytes;
        status = vtkp_read_all(readers[i], arrays[i], &bytes, &sides[i].size);
        sides[i].bytes = bytes;
    }
    if (is_comparable && status == VTKP_OK) {
        compare_labels(comparison, subject, readers, arrays, a);
        compare_values(comparison, subject, sides);
    }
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
        status = vtkp_reader_open_part(readers[side], part, &contents[side]);
    if (contents[1])
        status = compare(comparison, contents);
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
    if (status == VTKP_OK)
        status = compare(&comparison, readers);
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
    .further_option = VTKP_OPT_FILL_VALUE,
    .run = diff,
};
