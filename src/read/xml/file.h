/* The back end for VTK's XML formats. Its state is the tree, and what the root says of the data. */
#ifndef VTKP_READ_XML_FILE_H
#define VTKP_READ_XML_FILE_H

#include "read/backend.h"
#include "read/xml/node.h"

/* While the files of an index are being replaced, this stands before its type, or alone in its
 * place. No reader then takes it for a dataset. */
#define VTKP_UNFINISHED "Unfinished"

struct vtkp_xml_file {
    struct vtkp_xml_tree tree;
    const struct vtkp_node *root, *body; /* These are VTKFile, and the child that its type names. */
    int version;                         /* It is 100 * major + minor. */
    int header_word;
    bool is_big_endian;
    const struct vtkp_codec_info *codec;
    bool is_appended_as_base64;
    int64_t appended_begin, appended_end;
    bool has_closing_tags;
    /* These are the offsets of uncompressed appended arrays, in rising order. */
    int64_t *offsets, offset_count;
};

extern const struct vtkp_backend vtkp_xml_backend;

/* This is the back end's `open_array`, which takes any array element and parses ascii whole. */
int vtkp_open_xml_array(const struct vtkp_call *call, const struct vtkp_input_file *document,
                        const void *handle, bool only_measures, struct vtkp_stored *stored);

/* Parses the file's input, and makes the result its state. */
int vtkp_parse_xml_file(struct vtkp_input_file *document, struct vtkp_error *error);

/* The handles of such a file's parts and arrays are their nodes. */
VTKP_INLINE const struct vtkp_xml_file *vtkp_xml_of(const struct vtkp_input_file *document)
{
    return document->state;
}

/* Gives the attribute by which an index of this form names a file. */
VTKP_INLINE const char *vtkp_path_attribute(enum vtkp_file_form form)
{
    return form == VTKP_PARALLEL ? "Source" : "file";
}

#endif
