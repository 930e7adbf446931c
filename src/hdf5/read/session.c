#include "hdf5/read/session.h"

#include <stdarg.h>
#include <stdio.h>

struct vtkp_h5_session vtkp_h5_begin(const struct vtkp_call *call, struct vtkp_h5_file *file)
{
    return (struct vtkp_h5_session){ vtkp_enter_h5(call->error), call, file,
                                     .scratch.allocator = call->allocator };
}

int vtkp_h5_end(struct vtkp_h5_session *session)
{
    vtkp_arena_free(&session->scratch);
    return vtkp_leave_h5(&session->h5);
}

hid_t vtkp_h5_try(struct vtkp_h5_session *session, hid_t result)
{
    if (result < 0 && vtkp_h5_ok(session)) {
        vtkp_h5_check(&session->h5, result);
        session->h5.status = session->h5.error->status = VTKP_ERROR_DATA;
    }
    return result;
}

void vtkp_h5_blame(struct vtkp_h5_session *session, const char *name)
{
    vtkp_blame(session->h5.error, session->h5.status, "%s", name);
}

void *vtkp_h5_need(struct vtkp_h5_session *session, void *memory)
{
    if (!memory && vtkp_h5_ok(session))
        session->h5.status = VTKP_OUT_OF_MEMORY(session->h5.error);
    return vtkp_h5_ok(session) ? memory : NULL;
}

bool vtkp_h5_can_afford(struct vtkp_h5_session *session, int64_t count, int64_t size,
                        const char *things)
{
    const struct vtkp_budget *budget = &session->file->budget;
    if (count > VTKP_MIN(vtkp_budget_left(budget), (int64_t)PTRDIFF_MAX) / size)
        VTKP_H5_FAIL(session, VTKP_ERROR_UNSUPPORTED,
                     "%" PRId64 " %s are beyond the reader's budget for a file of %" PRId64
                     " bytes",
                     count, things, budget->disk_size);
    return vtkp_h5_ok(session);
}

void *vtkp_h5_keep(struct vtkp_h5_session *session, int64_t count, size_t size)
{
    if (!vtkp_h5_can_afford(session, count, (int64_t)size, "more entries"))
        return NULL;
    session->file->budget.spent += count * (int64_t)size;
    return vtkp_h5_need(session, vtkp_arena_take(&session->file->arena, (size_t)count * size));
}

const char *vtkp_h5_keep_text(struct vtkp_h5_session *session, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = vtkp_h5_keep(session, (int64_t)size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

const char *vtkp_h5_print(struct vtkp_h5_session *session, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = vtkp_h5_need(session, vtkp_arena_take(&session->scratch, size));
    if (text)
        (void)vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text ? text : "";
}

struct vtkp_map_entry *vtkp_h5_record(struct vtkp_h5_session *session,
                                      enum vtkp_h5_record_kind kind, const char *path)
{
    struct vtkp_h5_file *file = session->file;
    struct vtkp_map_entry *entry = vtkp_map_find(&file->records, (int)kind, path);
    const char *key = entry ? NULL : vtkp_h5_keep_text(session, path);
    return vtkp_h5_need(session,
                        key ? vtkp_map_add(&file->records, &file->arena, (int)kind, key) : entry);
}
