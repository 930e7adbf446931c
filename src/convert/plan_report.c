#include "convert/plan_report.h"

#include "io/path.h"

static int add_row(vtkp_context *context, const char *real, const char *action, const char *notice,
                   const char **copy)
{
    const char *notice_copy = notice ? vtkp_arena_string(&context->plan_texts, notice) : NULL;
    *copy = vtkp_arena_string(&context->plan_texts, real);
    if (!*copy || (notice && !notice_copy))
        return VTKP_OUT_OF_MEMORY(&context->error);
    vtkp_append(&context->plan_rows, &(struct vtkp_plan_row){ { *copy, action, notice_copy } },
                sizeof(struct vtkp_plan_row));
    return vtkp_buffer_status(&context->plan_rows, &context->error);
}

int vtkp_report_output(vtkp_context *context, const char *real, bool exists, const char *notice,
                       const char **copy)
{
    return add_row(context, real, exists ? "replace" : "create", notice, copy);
}

int vtkp_report_notice(vtkp_context *context, const char *notice)
{
    struct vtkp_plan_row *first = (void *)context->plan_rows.bytes;
    const char **copy = &first->texts[VTKP_REPORT_PLAN_NOTICE - VTKP_REPORT_PLAN_PATH];
    if (!*copy)
        *copy = vtkp_arena_string(&context->plan_texts, notice);
    return *copy ? VTKP_OK : VTKP_OUT_OF_MEMORY(&context->error);
}

/* A path that cannot be resolved is reported as it is given, since that may be why it is
 * skipped. */
int vtkp_report_skipped(vtkp_context *context, const char *path, const char *cause)
{
    struct vtkp_buffer real = { .allocator = &context->allocator }, notice = real;
    const char *copy;
    vtkp_print(&notice, "it is skipped: %s", cause);
    const int resolved = vtkp_real_path(path, &real, &context->error);
    const int status = resolved == VTKP_ERROR_MEMORY || notice.has_failed
                           ? VTKP_OUT_OF_MEMORY(&context->error)
                           : add_row(context, resolved == VTKP_OK ? vtkp_text_of(&real) : path,
                                     "skip", vtkp_text_of(&notice), &copy);
    vtkp_buffer_free(&real);
    vtkp_buffer_free(&notice);
    return status;
}
