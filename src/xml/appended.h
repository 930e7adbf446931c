/* The AppendedData element, and the offset attributes that point into it. */
#ifndef VTKP_XML_APPENDED_H
#define VTKP_XML_APPENDED_H

#include "xml/markup.h"

struct vtkp_appended {
    const struct vtkp_contents *contents;
    /* Its text is all that comes before the element. If that is empty, the sink's target has the
     * text already, and the marks are positions there. */
    struct vtkp_xml *xml;
    /* Writes the arrays and gives each mark its offset. If it is NULL, the prepared entries of
     * `contents` are written. Otherwise only their settings count. */
    int (*write_arrays)(void *state, struct vtkp_sink *sink);
    void *state;
};

/* Writes the text and the element, and fills in the offsets. */
int vtkp_write_appended(const struct vtkp_call *call, const struct vtkp_appended *appended,
                        struct vtkp_sink *sink);

/* Gives each mark its offset and returns true, if the stored size of every entry is known. */
bool vtkp_predict_offsets(const struct vtkp_contents *contents, const struct vtkp_xml *xml);

/* Gives each mark the offset at which its entry was written. */
void vtkp_copy_offsets(const struct vtkp_contents *contents, const struct vtkp_xml *xml);

#endif
