/* vtkpress info: what a file holds, as a table or as JSON. */
#include <math.h>

#include "array/type.h"
#include "base/number.h"
#include "cli/contents.h"
#include "cli/escape.h"
#include "read/walk.h"

enum { JSON };
enum { NAME_WIDTH = 28 };

struct report {
    vtkp_context *context;
    bool is_json;
    int status;
    struct vtkp_walk walk;
};

struct row {
    struct array_facts facts;
    int64_t bytes; /* It is -1 for strings, which would have to be read to know it. */
    int64_t stored_bytes, blocks;
    const char *error_mode;
    double bound, max_error;
};

static bool measure(struct report *report, vtkp_reader *reader, int64_t array, struct row *row)
{
    struct array_facts facts = facts_of(reader, array);
    *row = (struct row){ facts, .bytes = -1, .stored_bytes = -1 };
    if (facts.tuples >= 0)
        row->stored_bytes = vtkp_query_int(reader, VTKP_QUERY_ARRAY_STORED_BYTES, array);
    if (row->stored_bytes < 0) {
        report->status = outcome_of(report->context, VTKP_ERROR_DATA);
        return false;
    }
    row->blocks = vtkp_query_int(reader, VTKP_QUERY_ARRAY_BLOCKS, array);
    row->error_mode = vtkp_query_text(reader, VTKP_QUERY_ARRAY_ERROR_MODE, array);
    row->bound = vtkp_query_real(reader, VTKP_QUERY_ARRAY_ERROR_BOUND, array);
    row->max_error = vtkp_query_real(reader, VTKP_QUERY_ARRAY_MAX_ERROR, array);
    int64_t values = facts.tuples * facts.components;
    if (facts.type != VTKP_STRING)
        row->bytes = facts.type == VTKP_BIT ? vtkp_divide_up(values, 8)
                                            : values * vtkp_type_size(facts.type);
    return true;
}

static bool has_ratio(const struct row *row)
{
    return row->bytes > 0 && row->stored_bytes > 0;
}

static void print_rounding(const struct row *row, bool is_json)
{
    if (!row->error_mode)
        return;
    char bound[VTKP_NUMBER_CAPACITY], max_error[VTKP_NUMBER_CAPACITY];
    vtkp_format_real(bound, row->bound, false);
    vtkp_format_real(max_error, row->max_error, false);
    printf(is_json ? ", \"error_mode\": \"%s\", \"error_bound\": %s" : "  lossy: %s %s",
           row->error_mode, bound);
    if (is_json && !isnan(row->max_error))
        printf(", \"max_error\": %s", max_error);
    else if (!isnan(row->max_error) && row->max_error != row->bound)
        printf(" (within %s)", max_error);
}

static void print_row(const struct row *row, int indent)
{
    char shape[64];
    (void)snprintf(shape, sizeof shape, "%" PRId64 " x %d", row->facts.tuples,
                   row->facts.components);
    printf("%*s%-9s", indent, "", place_names[row->facts.place]);
    int width = print_for_terminal(stdout, row->facts.name);
    printf("%*s %-8s %16s %7" PRId64 " %13" PRId64, VTKP_MAX(NAME_WIDTH - width, 0), "",
           vtkp_type_name(row->facts.type), shape, row->blocks, row->stored_bytes);
    if (has_ratio(row))
        printf(" %8.2f", (double)row->bytes / (double)row->stored_bytes);
    print_rounding(row, false);
    printf("\n");
}

static void print_json_row(const struct row *row, int indent, bool is_first)
{
    printf("%s\n%*s{\"name\": ", is_first ? "" : ",", indent + 2, "");
    print_json_string(stdout, row->facts.name);
    printf(", \"place\": \"%s\", \"type\": \"%s\", \"tuples\": %" PRId64
           ", \"components\": %d, \"blocks\": %" PRId64 ", \"stored_bytes\": %" PRId64,
           place_names[row->facts.place], vtkp_type_name(row->facts.type), row->facts.tuples,
           row->facts.components, row->blocks, row->stored_bytes);
    if (row->bytes >= 0)
        printf(", \"bytes\": %" PRId64, row->bytes);
    if (has_ratio(row))
        printf(", \"ratio\": %.4f", (double)row->bytes / (double)row->stored_bytes);
    print_rounding(row, true);
    printf("}");
}

static void print_arrays(struct report *report, vtkp_reader *reader, int indent)
{
    int64_t count = vtkp_query_int(reader, VTKP_QUERY_ARRAY_COUNT, 0), printed = 0;
    if (report->is_json)
        printf(",\n%*s\"arrays\": [", indent, "");
    else if (count > 0)
        printf("%*s%-9s%-*s %-8s %16s %7s %13s %8s\n", indent, "", "place", NAME_WIDTH, "name",
               "type", "shape", "blocks", "stored bytes", "ratio");
    for (int64_t array = 0; array < count && vtkp_budget_left(reader->budget) >= 0; array++) {
        struct row row;
        if (!measure(report, reader, array, &row))
            continue;
        if (report->is_json)
            print_json_row(&row, indent, printed++ == 0);
        else
            print_row(&row, indent);
    }
    (void)fputs(report->is_json ? "]" : "", stdout);
}

/* Prints nothing if the file has no such fact. */
static void print_numbers(const struct report *report, vtkp_reader *reader, const char *name,
                          int fact, int64_t first, int count)
{
    if (count == 0 || isnan(number_of(reader, fact, first)))
        return;
    bool is_list = report->is_json && count > 1;
    printf(report->is_json ? ", \"%s\": %s" : ", %s %s", name, is_list ? "[" : "");
    for (int i = 0; i < count; i++) {
        double value = number_of(reader, fact, first + i);
        char text[VTKP_NUMBER_CAPACITY];
        vtkp_format_real(text, value, false);
        if (i > 0)
            printf(is_list ? ", " : " ");
        printf("%s", isfinite(value) || !report->is_json ? text : "null");
    }
    printf("%s", is_list ? "]" : "");
}

static void print_text(const struct report *report, const char *name, const char *text)
{
    if (!text)
        return;
    printf(report->is_json ? ", \"%s\": " : ", %s ", name);
    if (report->is_json)
        print_json_string(stdout, text);
    else
        print_for_terminal(stdout, text);
}

static void print_summary(const struct report *report, vtkp_reader *reader)
{
    printf(report->is_json ? ", \"kind\": \"%s\"" : ": %s",
           vtkp_query_text(reader, VTKP_QUERY_KIND, 0));
    if (!is_collection(reader)) {
        print_numbers(report, reader, "points", VTKP_QUERY_POINT_COUNT, 0, 1);
        print_numbers(report, reader, "cells", VTKP_QUERY_CELL_COUNT, 0, 1);
        print_numbers(report, reader, "pieces", VTKP_QUERY_PART_COUNT, 0, 1);
        print_numbers(report, reader, "extent", VTKP_QUERY_EXTENT, 0, 6);
        print_numbers(report, reader, "origin", VTKP_QUERY_ORIGIN, 0, 3);
        print_numbers(report, reader, "spacing", VTKP_QUERY_SPACING, 0, 3);
        print_numbers(report, reader, "direction", VTKP_QUERY_DIRECTION, 0,
                      report->is_json ? 9 : 0);
        print_text(report, "compressor", vtkp_query_text(reader, VTKP_QUERY_COMPRESSOR, 0));
    }
    (void)fputs(report->is_json ? "" : "\n", stdout);
}

static void print_contents(struct report *report, vtkp_reader *reader, int indent);

/* Prints a part, and returns whether to go on with the next. The reader limits how deep indexes
 * nest, which bounds the recursion. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool print_part(struct report *report, vtkp_reader *reader, int64_t part, int indent)
{
    const char *file = vtkp_query_text(reader, VTKP_QUERY_PART_FILE, part);
    indent += 2 * (int)vtkp_query_int(reader, VTKP_QUERY_PART_DEPTH, part);
    if (report->is_json)
        printf("%s\n%*s{\"part\": %" PRId64, part > 0 ? "," : "", indent + 2, "", part);
    else
        printf("%*spart %" PRId64, indent, "", part);
    print_numbers(report, reader, "depth", VTKP_QUERY_PART_DEPTH, part, report->is_json);
    print_numbers(report, reader, "time", VTKP_QUERY_PART_TIME, part, 1);
    print_text(report, "name", vtkp_query_text(reader, VTKP_QUERY_PART_NAME, part));
    print_text(report, "file", file);
    vtkp_reader *contents = NULL;
    int status = file ? vtkp_walk_to_part(&report->walk, reader, part, &contents) : VTKP_OK;
    if (contents)
        print_contents(report, contents, indent + (report->is_json ? 4 : 2));
    (void)fputs(report->is_json ? "}" : contents ? "" : "\n", stdout);
    vtkp_reader_close(contents);
    if (status != VTKP_OK)
        report->status = outcome_of(report->context, VTKP_ERROR_DATA);
    return status != VTKP_ERROR_UNSUPPORTED && vtkp_budget_left(reader->budget) >= 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void print_contents(struct report *report, vtkp_reader *reader, int indent)
{
    print_summary(report, reader);
    print_arrays(report, reader, indent);
    if (!is_collection(reader))
        return;
    if (report->is_json)
        printf(",\n%*s\"parts\": [", indent, "");
    int64_t part = 0, parts = vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0);
    while (part < parts && print_part(report, reader, part, indent))
        part++;
    (void)fputs(report->is_json ? "]" : "", stdout);
}

static int info(vtkp_context *context, const struct arguments *arguments)
{
    vtkp_reader *reader;
    int status = vtkp_reader_open(context, arguments->operands[0], &reader);
    if (status != VTKP_OK)
        return outcome_of(context, status);
    struct report report = { context, arguments->flags[JSON] != NULL, SUCCEEDED,
                             vtkp_begin_walk(reader) };
    if (report.is_json) {
        printf("{\"file\": ");
        print_json_string(stdout, arguments->operands[0]);
    } else {
        print_for_terminal(stdout, arguments->operands[0]);
    }
    print_contents(&report, reader, 2);
    (void)fputs(report.is_json ? "}\n" : "", stdout);
    vtkp_end_walk(&report.walk);
    vtkp_reader_close(reader);
    return report.status;
}

const struct command info_command = {
    .name = "info",
    .usage = "FILE [--json]",
    .help =
        "  Lists each array's type, shape, blocks, ratio and error bound, reading only headers.\n\n"
        "  vtkpress info flow.vtu\n"
        "  vtkpress info run.pvd --json\n",
    .operand_count = 1,
    .flags = { [JSON] = "json" },
    .switches = 1 << JSON,
    .run = info,
};
