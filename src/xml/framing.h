/* The consumer that writes each array's blocks to a sink, behind the header that VTK XML wants. */
#ifndef VTKP_XML_FRAMING_H
#define VTKP_XML_FRAMING_H

#include "block/consumer.h"
#include "xml/markup.h"

struct vtkp_framer {
    const struct vtkp_settings *settings;
    struct vtkp_sink *sink;
    int64_t start;             /* Offsets count from this position of the sink. */
    struct vtkp_buffer header; /* It needs an allocator, and is the owner's to free. */
    /* For inline arrays, the text around them and the entry that its first mark belongs to. */
    const struct vtkp_xml *xml;
    const struct vtkp_entry *first;
    int64_t text_written;
};

struct vtkp_consumer vtkp_framing(struct vtkp_framer *framer);

/* Writes prepared arrays. If `xml` is NULL they follow each other, and their offsets count from the
 * first. Otherwise they are inline: its whole text is written, with each array at its mark. */
int vtkp_write_framed(const struct vtkp_call *call, const struct vtkp_contents *contents,
                      const struct vtkp_xml *xml, struct vtkp_sink *sink);

/* These are its two ends, for a caller that runs the queue itself. The framer keeps its header. */
void vtkp_start_framing(struct vtkp_framer *framer, const struct vtkp_contents *contents,
                        const struct vtkp_xml *xml, struct vtkp_sink *sink);
int vtkp_finish_framing(struct vtkp_framer *framer);

#endif
