/* The last step of the public calls that write only an index. */
#ifndef VTKP_WRITE_INDEX_SAVE_H
#define VTKP_WRITE_INDEX_SAVE_H

#include "context/context.h"
#include "xml/markup.h"

/* Writes the index if `status` is VTKP_OK, and frees it in any case. Returns the outcome, and puts
 * the path before the message of a failure. */
int vtkp_save_index(vtkp_context *context, struct vtkp_xml *index, const char *path, int status);

#endif
