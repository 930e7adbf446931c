#include "convert/json_series.h"

#include "base/json.h"
#include "base/number.h"

int vtkp_write_json_series(const struct vtkp_rewrite *rewrite, const char *path)
{
    const vtkp_reader *reader = rewrite->reader;
    struct vtkp_buffer json = { .allocator = &reader->context->allocator };
    const char *separator = "";
    vtkp_print(&json, "{\n  \"file-series-version\": \"1.0\",\n  \"files\": [");
    for (int64_t i = 0; i < reader->part_count; i++) {
        if (!rewrite->part_paths[i])
            continue;
        char time[VTKP_NUMBER_CAPACITY];
        const double stated = reader->parts[i].time;
        vtkp_format_real(time, vtkp_is_finite(stated) ? stated : (double)i, false);
        vtkp_print(&json, "%s\n    {\"name\": ", separator);
        vtkp_print_json_string(&json, rewrite->part_paths[i]);
        vtkp_print(&json, ", \"time\": %s}", time);
        separator = ",";
    }
    vtkp_print(&json, "\n  ]\n}\n");
    const int status = vtkp_stage_text_file(rewrite->transaction, path, &json, rewrite->phase);
    vtkp_buffer_free(&json);
    return status;
}
