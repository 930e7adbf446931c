#include "convert/steps.h"

#include <math.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "base/number.h"
#include "convert/inputs.h"
#include "convert/items.h"
#include "io/path.h"
#include "read/catalog.h"

#define DIGITS "0123456789"

/* It stands for the collection in messages. It has no folder, so paths stay as they are given. */
static const char name_of_list[] = "the list of steps";

/* Gives the position at which the steps' numbers start: the first at which two paths differ, moved
 * back to the start of a number. Only "0." makes a fraction, since run1.9 comes before run1.10. */
static size_t find_number(const struct vtkp_part *steps, int64_t count)
{
    const char *first = steps->path;
    size_t start = strlen(first);
    for (int64_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < start && first[same] == steps[i].path[same])
            same++;
        start = same;
    }
    while (count == 1 && start > vtkp_folder_length(first) && !vtkp_is_digit(first[start - 1]))
        start--;
    while (start > 0 && vtkp_is_digit(first[start - 1]))
        start--;
    size_t whole = start - (start > 0 && first[start - 1] == '.');
    const size_t point = whole;
    while (point < start && whole > 0 && first[whole - 1] == '0')
        whole--;
    return whole < point && (whole == 0 || strchr("_-=/ t", first[whole - 1])) ? whole : start;
}

static size_t number_length(const char *text)
{
    size_t length = strspn(text, DIGITS);
    if (length > 0 && text[length] == '.' && vtkp_is_digit(text[length + 1]))
        length += 1 + strspn(text + length + 1, DIGITS);
    const bool has_exponent = length > 0 && (text[length] | ' ') == 'e' &&
                              vtkp_is_sign(text[length + 1]) && vtkp_is_digit(text[length + 2]);
    return has_exponent ? length + 2 + strspn(text + length + 2, DIGITS) : length;
}

/* Sets each step's time to the number in its path. Returns the first step whose path differs from
 * the others in more than that number, or `count` if there is none. */
static int64_t read_numbers(struct vtkp_part *steps, int64_t count, size_t start)
{
    const char *ending = steps->path + start + number_length(steps->path + start);
    for (int64_t i = 0; i < count; i++) {
        const char *number = steps[i].path + start;
        const size_t length = number_length(number);
        if (!vtkp_parse_real(number, length, &steps[i].time) ||
            strcmp(number + length, ending) != 0)
            return i;
    }
    return count;
}

static int compare_times(const void *first, const void *second)
{
    const double a = ((const struct vtkp_part *)first)->time,
                 b = ((const struct vtkp_part *)second)->time;
    return vtkp_is_before(b, a) - vtkp_is_before(a, b);
}

/* Sorts the steps by their numbers. Files without numbers stay in the order in which the user named
 * them, and are refused if they come from a folder, which gives no order. */
static int put_in_order(struct vtkp_part *steps, int64_t count, bool has_folder,
                        struct vtkp_error *error)
{
    const size_t start = find_number(steps, count);
    int64_t other = read_numbers(steps, count, start);
    if (other < count && has_folder && count > 1) {
        while (other + 1 < count && (other == 0 || steps[other].path[start] == steps->path[start]))
            other++;
        return VTKP_REFUSE(error,
                           "%.400s and %.400s differ in more than a number, so they are no steps "
                           "of one series; name the files of one instead of their folder",
                           steps->path, steps[other].path);
    }
    if (other < count) {
        for (int64_t i = 0; i < count; i++)
            steps[i].time = (double)i;
        return VTKP_OK;
    }
    qsort(steps, (size_t)count, sizeof *steps, compare_times);
    for (int64_t i = 1; i < count; i++)
        if (compare_times(steps + i - 1, steps + i) == 0)
            return VTKP_REFUSE(error, "%.400s and %.400s have the same number", steps[i - 1].path,
                               steps[i].path);
    return VTKP_OK;
}

/* Leaves the time NaN unless the file states one. The names are VTK's, and VisIt's. */
static int read_time(vtkp_context *context, const char *path, double *time)
{
    static const char *const names[] = { VTKP_TIME_NAME, "TIME", "Time", "time" };
    vtkp_reader *reader;
    *time = (double)NAN;
    VTKP_TRY(vtkp_reader_open(context, path, &reader));
    struct vtkp_item *item = NULL;
    for (size_t i = 0; !item && i < VTKP_COUNT_OF(names); i++)
        item = vtkp_item_called(reader, VTKP_FIELD_DATA, names[i]);
    struct vtkp_buffer values = { .allocator = &context->allocator };
    const int status =
        item && vtkp_is_type(item->type) ? vtkp_read_item(reader, item, &values) : VTKP_OK;
    if (item && values.size > 0)
        *time = vtkp_is_integer_type(item->type)
                    ? (double)vtkp_load_integer(item->type, values.bytes)
                    : vtkp_load_real(item->type, values.bytes);
    /* A Float32 of 0.1 stands for 0.1, and not for 0.10000000149. */
    char text[VTKP_NUMBER_CAPACITY];
    if (item && item->type == VTKP_FLOAT32 && vtkp_is_finite(*time))
        vtkp_parse_real(text, vtkp_format_real(text, *time, true), time);
    vtkp_buffer_free(&values);
    vtkp_reader_close(reader);
    return status;
}

/* The times that the files state replace the numbers, if each file has one and they rise. A file
 * that cannot be read is ignored here, as converting it will fail or skip it. */
static int prefer_stated_times(vtkp_context *context, struct vtkp_part *steps, int64_t count,
                               double *times)
{
    double latest = -HUGE_VAL;
    for (int64_t i = 0; i < count; i++) {
        const int status = read_time(context, steps[i].path, times + i);
        if (status == VTKP_ERROR_MEMORY)
            return status;
        if (status != VTKP_OK)
            continue;
        if (!vtkp_is_finite(times[i]) || !vtkp_is_before(latest, times[i]))
            return VTKP_OK;
        latest = times[i];
    }
    for (int64_t i = 0; i < count && vtkp_is_finite(latest); i++)
        steps[i].time = times[i];
    return VTKP_OK;
}

static int list_steps(vtkp_reader *reader, const struct vtkp_inputs *inputs)
{
    vtkp_context *context = reader->context;
    struct vtkp_input_file *file = reader->own_file;
    const int64_t count = vtkp_input_total(inputs);
    struct vtkp_part *steps = vtkp_arena_take(&file->arena, (size_t)count * sizeof *steps);
    double *times = vtkp_arena_take(&file->arena, (size_t)count * sizeof *times);
    file->name = file->absolute = name_of_list;
    for (int64_t i = 0; steps && i < count; i++)
        if (!(steps[i].path = vtkp_arena_string(&file->arena, vtkp_input_paths(inputs)[i])))
            steps = NULL;
    if (!steps || !times)
        return VTKP_OUT_OF_MEMORY(&context->error);
    reader->parts = steps;
    reader->part_count = count;
    VTKP_TRY(put_in_order(steps, count, inputs->has_folder, &context->error));
    return prefer_stated_times(context, steps, count, times);
}

int vtkp_open_steps(vtkp_context *context, const char *const *operands, int64_t count,
                    vtkp_reader **reader)
{
    static const char empty_series[] = "{\"files\": []}";
    struct vtkp_inputs inputs;
    *reader = NULL;
    int status = vtkp_gather_inputs(context, operands, count, true, &inputs);
    if (status == VTKP_OK)
        status = vtkp_reader_open_memory(context, empty_series, sizeof empty_series - 1, reader);
    if (status == VTKP_OK)
        status = list_steps(*reader, &inputs);
    vtkp_free_inputs(&inputs);
    if (status != VTKP_OK) {
        vtkp_reader_close(*reader);
        *reader = NULL;
    }
    return status;
}
