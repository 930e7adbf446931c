#include "write/index/save.h"

#include "io/file.h"
#include "io/folders.h"

int vtkp_save_index(vtkp_context *context, struct vtkp_xml *index, const char *path, int status)
{
    struct vtkp_error *error = &context->error;
    if (status == VTKP_OK)
        status = vtkp_provide_folders(path, &context->options, error);
    if (status == VTKP_OK)
        status = vtkp_save_text(path, &index->text, vtkp_wants_sync(&context->options), error);
    vtkp_free_xml(index);
    return vtkp_blame(error, status, "%s", path);
}
