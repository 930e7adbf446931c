#include "block/report.h"

#include <math.h>

static size_t add_text(struct vtkp_report *report, const char *text)
{
    size_t start = report->texts.size;
    vtkp_append(&report->texts, text ? text : "", (text ? strlen(text) : 0) + 1);
    return start;
}

int vtkp_make_report(struct vtkp_report *report, const struct vtkp_contents *contents,
                     const char *path, struct vtkp_error *error)
{
    vtkp_buffer_reuse(&report->rows, (size_t)contents->count * sizeof(struct vtkp_report_row));
    vtkp_buffer_reuse(&report->texts, 0);
    add_text(report, path);
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_entry *entry = &contents->entries[i];
        const struct vtkp_array_plan *plan = &entry->plan;
        const struct vtkp_array_result *result = &entry->result;
        bool is_compressed = plan->method.codec != &vtkp_codec_none;
        bool has_blocks = is_compressed && (!entry->input.chunked || plan->source.values > 0);
        const struct vtkp_rounding *rounding = &plan->source.rounding;
        const struct vtkp_report_row row = {
            { entry->input.name ? entry->input.place : VTKP_NO_ANSWER,
              vtkp_source_size(&entry->input.source), result->stored_bytes,
              has_blocks ? plan->blocks.count : 0, result->plain_blocks,
              is_compressed ? plan->method.level : 0, result->reserved_bytes },
            { result->compressing, result->writing },
            rounding->mode == VTKP_OPT_KEEP_BITS ? (double)NAN : rounding->max_error,
            add_text(report, entry->input.name),
            plan->method.codec->name,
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
