#include "io/lock.h"

#include "base/process.h"
#include "io/path.h"
#include "io/temporary.h"

int vtkp_prepare_lock(struct vtkp_file_lock *lock, const char *path, struct vtkp_error *error)
{
    struct vtkp_buffer place = { .allocator = lock->path.allocator };
    int status = vtkp_follow_links(path, &place, error);
    if (status == VTKP_OK)
        vtkp_name_lock_file(&lock->path, vtkp_text_of(&place));
    vtkp_buffer_free(&place);
    return status == VTKP_OK ? vtkp_buffer_status(&lock->path, error) : status;
}

int vtkp_take_lock(struct vtkp_file_lock *lock)
{
    int number = vtkp_os_lock(vtkp_text_of(&lock->path), &lock->system);
    lock->holder = number == 0 ? vtkp_process_id() : 0;
    return number;
}

bool vtkp_holds_lock(const struct vtkp_file_lock *lock)
{
    return lock->holder == vtkp_process_id();
}

void vtkp_free_lock(struct vtkp_file_lock *lock)
{
    if (vtkp_holds_lock(lock))
        vtkp_os_unlock(vtkp_text_of(&lock->path), &lock->system);
    lock->holder = 0;
    vtkp_buffer_free(&lock->path);
}
