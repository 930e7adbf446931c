/* How a VTK XML file stores its arrays: where they lie, and how wide their headers are. */
#ifndef VTKP_XML_FORMAT_H
#define VTKP_XML_FORMAT_H

#include "block/entry.h"

/* Before the sizes of a compressed array's blocks come their number, their size before compression,
 * and that of the last. */
enum { VTKP_LEADING_WORDS = 3 };

/* Resolves the options for an XML file. `encoding` counts instead of the option of that name. */
int vtkp_xml_settings(const struct vtkp_call *call, int64_t encoding,
                      struct vtkp_settings *settings);

VTKP_INLINE bool vtkp_is_appended(const struct vtkp_settings *settings)
{
    return settings->container.is_reversed;
}

/* Returns an uncompressed array's header, which is its size. */
struct vtkp_carry vtkp_plain_header(const struct vtkp_settings *settings,
                                    const struct vtkp_entry *entry);

/* Prints the attributes of <VTKFile> that tell a reader these settings. */
void vtkp_print_settings(struct vtkp_buffer *text, const struct vtkp_settings *settings);

#endif
