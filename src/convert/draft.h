/* A draft is the tree of XML that a conversion prints. An XML file brings its own. For a file of
 * another back end, one is made from what the reader knows, with the pieces joined. */
#ifndef VTKP_CONVERT_DRAFT_H
#define VTKP_CONVERT_DRAFT_H

#include "read/reader.h"
#include "read/xml/file.h"

/* It points into itself, so it must stay where it is. */
struct vtkp_draft {
    vtkp_reader *reader;
    const struct vtkp_xml_file *xml;
    struct vtkp_xml_file made;
    struct vtkp_arena arena;
    /* It collects the attributes of the latest element, until that is complete. */
    struct vtkp_buffer attributes;
    struct vtkp_node *latest;
    bool has_failed;
};

VTKP_INLINE bool vtkp_is_xml(const vtkp_reader *reader)
{
    return reader->file->backend == &vtkp_xml_backend;
}

/* Opens a step or a block that lies inside the index's own file. */
int vtkp_open_inner_part(vtkp_reader *index, int64_t number, vtkp_reader **part);

/* If the draft of an index has to be made, it lists `part_paths`, of which any may be NULL. The
 * caller frees the draft whatever the status. */
int vtkp_make_draft(struct vtkp_draft *draft, vtkp_reader *reader, const char *const *part_paths);
void vtkp_free_draft(struct vtkp_draft *draft);

/* Opens an array of the draft. The caller closes `stored` whatever the status. */
int vtkp_open_drafted(const struct vtkp_call *call, const struct vtkp_draft *draft,
                      const struct vtkp_node *array, struct vtkp_stored *stored);

#endif
