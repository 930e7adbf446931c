#include "block/report.h"

#include <math.h>

#include "base/number.h"
#include "block/context.h"

struct row {
    int64_t
        integers[VTKP_REPORT_SLOT_BYTES - VTKP_REPORT_PLACE + 1]; /* in the order of the facts */
    int64_t nanoseconds[2];
    double max_error;
    size_t name;
    const char *codec;
};

static size_t add_text(struct vtkp_report *report, const char *text)
{
    size_t start = report->texts.size;
    vtkp_append(&report->texts, text ? text : "", (text ? strlen(text) : 0) + 1);
    return start;
}

int vtkp_make_report(struct vtkp_report *report, const struct vtkp_contents *contents,
                     const char *path, struct vtkp_error *error)
{
    vtkp_buffer_reuse(&report->rows, (size_t)contents->count * sizeof(struct row));
    vtkp_buffer_reuse(&report->texts, 0);
    add_text(report, path);
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_entry *entry = &contents->entries[i];
        const struct vtkp_method *method = vtkp_method_of(&contents->settings, entry);
        const struct row row = {
            { entry->name ? entry->place : VTKP_NO_ANSWER, vtkp_source_size(&entry->source),
              entry->account.stored_bytes, method->codec->vtk_name ? entry->plan.blocks : 0,
              entry->account.plain_blocks, method->codec->vtk_name ? method->level : 0,
              entry->room },
            { entry->account.compressing, entry->account.writing },
            entry->source.rounding.mode == VTKP_OPT_KEEP_BITS ? (double)NAN
                                                              : entry->source.rounding.max_error,
            add_text(report, entry->name),
            method->codec->name,
        };
        vtkp_append(&report->rows, &row, sizeof row);
    }
    if (!report->rows.has_failed && !report->texts.has_failed)
        return VTKP_OK;
    vtkp_free_report(report);
    return VTKP_OUT_OF_MEMORY(error);
}

void vtkp_free_report(struct vtkp_report *report)
{
    vtkp_buffer_free(&report->rows);
    vtkp_buffer_free(&report->texts);
}

static int64_t count_rows(const vtkp_context *context)
{
    return context ? (int64_t)(context->report.rows.size / sizeof(struct row)) : 0;
}

static const struct row *row_at(const vtkp_context *context, int64_t index)
{
    return index >= 0 && index < count_rows(context)
               ? (const struct row *)(const void *)context->report.rows.bytes + index
               : NULL;
}

int64_t vtkp_report_int(const vtkp_context *context, int fact, int64_t index)
{
    const struct row *row = row_at(context, index);
    if (fact == VTKP_REPORT_ARRAYS)
        return count_rows(context);
    return row && fact >= VTKP_REPORT_PLACE && fact <= VTKP_REPORT_SLOT_BYTES
               ? row->integers[fact - VTKP_REPORT_PLACE]
               : VTKP_NO_ANSWER;
}

double vtkp_report_real(const vtkp_context *context, int fact, int64_t index)
{
    const struct row *row = row_at(context, index);
    if (!row || fact < VTKP_REPORT_COMPRESS_SECONDS || fact > VTKP_REPORT_MAX_ERROR)
        return (double)NAN;
    if (fact == VTKP_REPORT_MAX_ERROR)
        return row->max_error;
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    volatile double seconds = 1e-9 * (double)row->nanoseconds[fact - VTKP_REPORT_COMPRESS_SECONDS];
    vtkp_leave_default_arithmetic(&host);
    return seconds;
}

const char *vtkp_report_text(const vtkp_context *context, int fact, int64_t index)
{
    const struct row *row = row_at(context, index);
    const char *texts = context ? vtkp_text_of(&context->report.texts) : NULL;
    const char *text = fact == VTKP_REPORT_FILE           ? texts
                       : row && fact == VTKP_REPORT_NAME  ? texts + row->name
                       : row && fact == VTKP_REPORT_CODEC ? row->codec
                                                          : NULL;
    return text && *text ? text : NULL;
}
