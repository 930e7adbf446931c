/* The AppendedData element, and the offset attributes that point into it. */
#ifndef VTKP_XML_APPENDED_H
#define VTKP_XML_APPENDED_H

#include "xml/markup.h"

/* Writes the text, which is all that comes before the element, and the element with the prepared
 * entries. If the text is empty, the sink's target has it already, and marks are positions there.
 */
int vtkp_write_appended(const struct vtkp_call *call, const struct vtkp_contents *contents,
                        struct vtkp_xml *xml, struct vtkp_sink *sink);

/* These are its two ends, for a caller that runs the queue itself. */
int vtkp_start_appended(const struct vtkp_contents *contents, struct vtkp_xml *xml,
                        struct vtkp_sink *sink, bool *has_final_offsets);
int vtkp_finish_appended(const struct vtkp_contents *contents, const struct vtkp_xml *xml,
                         struct vtkp_sink *sink, bool has_final_offsets);

/* These are the same for a caller that has no contents at hand, and sets the offsets in between. */
int vtkp_begin_appended(const struct vtkp_settings *settings, struct vtkp_xml *xml,
                        struct vtkp_sink *sink);
int vtkp_end_appended(const struct vtkp_xml *xml, struct vtkp_sink *sink);

/* Gives each mark its offset and returns true, if the stored size of every entry is known. */
bool vtkp_predict_offsets(const struct vtkp_contents *contents, const struct vtkp_xml *xml);

/* Gives each mark the offset at which its entry was written. */
void vtkp_copy_offsets(const struct vtkp_contents *contents, const struct vtkp_xml *xml);

#endif
