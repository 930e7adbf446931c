#include "io/flusher.h"

#include "io/system.h"

static void *flush_on_request(void *state)
{
    struct vtkp_flusher *flusher = state;
    vtkp_lock(&flusher->monitor);
    while (!flusher->is_stopping && flusher->failure == 0) {
        if (!flusher->is_wanted) {
            vtkp_await_change(&flusher->monitor);
            continue;
        }
        flusher->is_wanted = false;
        vtkp_unlock(&flusher->monitor);
        int number = vtkp_os_flush_data(flusher->descriptor);
        vtkp_lock(&flusher->monitor);
        flusher->failure = number;
    }
    vtkp_unlock(&flusher->monitor);
    return NULL;
}

static bool start(struct vtkp_flusher *flusher, int descriptor)
{
    static const struct vtkp_cpu_set inherited_cpus;
    struct vtkp_error ignored;
    *flusher = (struct vtkp_flusher){ .descriptor = descriptor, .monitor = VTKP_NEW_MONITOR };
    flusher->has_started = vtkp_start_thread(&flusher->thread, flush_on_request, flusher,
                                             &inherited_cpus, &ignored) == VTKP_OK;
    return flusher->has_started;
}

int vtkp_request_flush(struct vtkp_flusher *flusher, int descriptor)
{
    if (!flusher->has_started && !start(flusher, descriptor))
        return 0;
    vtkp_lock(&flusher->monitor);
    int failure = flusher->failure;
    flusher->is_wanted = true;
    vtkp_announce_change(&flusher->monitor);
    vtkp_unlock(&flusher->monitor);
    return failure;
}

int vtkp_stop_flusher(struct vtkp_flusher *flusher)
{
    if (!flusher->has_started)
        return 0;
    vtkp_lock(&flusher->monitor);
    flusher->is_stopping = true;
    vtkp_announce_change(&flusher->monitor);
    vtkp_unlock(&flusher->monitor);
    vtkp_join_thread(flusher->thread);
    vtkp_free_monitor(&flusher->monitor);
    flusher->has_started = false;
    return flusher->failure;
}
