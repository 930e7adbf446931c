/* The public questions about the latest write. */
#include <math.h>

#include "base/number.h"
#include "context/context.h"

static int64_t count_rows(const vtkp_context *context)
{
    return context ? (int64_t)(context->report.rows.size / sizeof(struct vtkp_report_row)) : 0;
}

static const struct vtkp_report_row *row_at(const vtkp_context *context, int64_t index)
{
    return index >= 0 && index < count_rows(context)
               ? (const struct vtkp_report_row *)(const void *)context->report.rows.bytes + index
               : NULL;
}

static int64_t count_plan_rows(const vtkp_context *context)
{
    return context ? (int64_t)(context->plan_rows.size / sizeof(struct vtkp_plan_row)) : 0;
}

static const char *plan_text(const vtkp_context *context, int fact, int64_t index)
{
    if (index < 0 || index >= count_plan_rows(context))
        return NULL;
    const struct vtkp_plan_row *rows = (const void *)context->plan_rows.bytes;
    return rows[index].texts[fact - VTKP_REPORT_PLAN_PATH];
}

int64_t vtkp_report_int(const vtkp_context *context, int fact, int64_t index)
{
    const struct vtkp_report_row *row = row_at(context, index);
    if (fact == VTKP_REPORT_ARRAYS)
        return count_rows(context);
    if (fact == VTKP_REPORT_PLAN_FILES)
        return count_plan_rows(context);
    return row && fact >= VTKP_REPORT_PLACE && fact <= VTKP_REPORT_SLOT_BYTES
               ? row->integers[fact - VTKP_REPORT_PLACE]
               : VTKP_NO_ANSWER;
}

double vtkp_report_real(const vtkp_context *context, int fact, int64_t index)
{
    const struct vtkp_report_row *row = row_at(context, index);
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
    if (fact >= VTKP_REPORT_PLAN_PATH && fact <= VTKP_REPORT_PLAN_NOTICE)
        return plan_text(context, fact, index);
    const struct vtkp_report_row *row = row_at(context, index);
    const char *texts = context ? vtkp_text_of(&context->report.texts) : NULL;
    const char *text = fact == VTKP_REPORT_FILE           ? texts
                       : row && fact == VTKP_REPORT_NAME  ? texts + row->name
                       : row && fact == VTKP_REPORT_CODEC ? row->codec
                                                          : NULL;
    return text && *text ? text : NULL;
}
