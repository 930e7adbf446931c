#include "cli/comparison.h"

#include <math.h>
#include <stdarg.h>

#include "array/type.h"
#include "cli/contents.h"
#include "cli/escape.h"
#include "cli/progress.h"
#include "read/assemble.h"
#include "read/catalog.h"

/* Reading a window of ascii values or of faces costs as much as reading their whole array. So an
 * array has few windows, and only one unless it is much larger than its file. */
enum { MOST_WINDOWS = 8, LEAST_WINDOW = 32 << 20, WINDOW_PER_BYTE = 8 };

void note_difference(struct comparison *comparison, const char *format, ...)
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
            note_difference(comparison, "%s: the strings differ", subject);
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
    note_difference(
        comparison,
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
        note_difference(comparison, "%s: it is active in other roles", subject);
    /* Only the components that have a name are visited, as there may be very many others. */
    for (int side = 0; side < 2 && facts.tuples > 0; side++)
        for (const struct vtkp_map_entry *name =
                 vtkp_item_at(readers[side], arrays[side])->declared->component_names.first;
             name; name = name->next) {
            const char *other =
                vtkp_query_component_name(readers[1 - side], arrays[1 - side], name->number);
            if (name->number < facts.components && (side == 0 || !other) &&
                !is_same_text(name->value, other))
                note_difference(comparison, "%s: component %d has another name", subject,
                                name->number);
        }
}

int compare_array(struct comparison *comparison, vtkp_reader *const *readers, const int64_t *arrays)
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
        note_difference(comparison, "%s: %" PRId64 " x %d %s against %" PRId64 " x %d %s", subject,
                        a.tuples, a.components, vtkp_type_name(a.type), b.tuples, b.components,
                        vtkp_type_name(b.type));
    if (!is_comparable)
        return VTKP_OK;
    name_progress(a.name);
    compare_labels(comparison, subject, readers, arrays, a);
    int status = compare_values(comparison, subject, sides);
    vtkp_free(comparison->context, sides[0].bytes);
    vtkp_free(comparison->context, sides[1].bytes);
    return status;
}
