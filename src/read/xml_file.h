/* One VTK XML file: its tree, and what its root says about the binary data. */
#ifndef VTKP_READ_XML_FILE_H
#define VTKP_READ_XML_FILE_H

#include "context/context.h"
#include "read/node.h"

struct vtkp_xml_file {
    vtkp_context *context;
    struct vtkp_arena arena;
    const char *name;     /* for messages */
    const char *absolute; /* NULL for memory */
    struct vtkp_input input;
    struct vtkp_xml_tree tree;
    const struct vtkp_node *root, *body; /* VTKFile, and its child that the type names */
    int version;                         /* 100 * major + minor */
    int header_word;
    bool is_big_endian;
    const struct vtkp_codec_info *codec;
    bool is_appended_as_base64;
    int64_t appended_begin, appended_end;
};

/* From `bytes` if `path` is NULL. Close it whatever the status. */
int vtkp_open_xml_file(struct vtkp_xml_file *file, vtkp_context *context, const char *name,
                       const char *path, const void *bytes, int64_t size);
void vtkp_close_xml_file(struct vtkp_xml_file *file);

#endif
