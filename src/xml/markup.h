/* The text of an XML file, and the places in it that are filled in once the arrays are written. */
#ifndef VTKP_XML_MARKUP_H
#define VTKP_XML_MARKUP_H

#include "xml/format.h"

/* Where an inline array goes, or where an appended one's offset attribute does. */
struct vtkp_mark {
    int64_t position; /* It is negative if there is nothing to fill in. */
    int64_t offset;
};

struct vtkp_xml {
    struct vtkp_buffer text;
    struct vtkp_buffer marks; /* It has a vtkp_mark for each array, in the order of the entries. */
};

VTKP_INLINE struct vtkp_xml vtkp_empty_xml(const struct vtkp_allocator *allocator)
{
    return (struct vtkp_xml){ .text.allocator = allocator, .marks.allocator = allocator };
}

VTKP_INLINE int64_t vtkp_mark_count(const struct vtkp_xml *xml)
{
    return (int64_t)(xml->marks.size / sizeof(struct vtkp_mark));
}

VTKP_INLINE struct vtkp_mark *vtkp_mark_at(const struct vtkp_xml *xml, int64_t index)
{
    return (struct vtkp_mark *)(void *)xml->marks.bytes + index;
}

/* Prints an array's format attribute and adds its mark. For an appended array, blanks for the
 * offset follow and the tag stays open. For an inline one, the tag and its line are ended. */
void vtkp_print_format(struct vtkp_xml *xml, const struct vtkp_settings *settings,
                       enum vtkp_form form);

/* Fails if printing has run out of memory. */
int vtkp_xml_status(const struct vtkp_xml *xml, struct vtkp_error *error);
void vtkp_free_xml(struct vtkp_xml *xml);

#endif
