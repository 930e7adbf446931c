/* The XML of a file as a tree. The text of arrays stays in the file; the tree only says where. */
#ifndef VTKP_READ_XML_TREE_H
#define VTKP_READ_XML_TREE_H

#include "base/arena.h"
#include "io/input.h"

struct vtkp_span {
    int64_t begin, end;
    struct vtkp_span *next;
};

enum vtkp_node_kind { VTKP_ELEMENT, VTKP_TEXT, VTKP_COMMENT, VTKP_INSTRUCTION };

struct vtkp_node {
    enum vtkp_node_kind kind;
    bool is_array;
    bool has_gaps;           /* Something lies between the characters of an array's text. */
    const char *text;        /* For an element, this is its name. */
    const char **attributes; /* Names and values come in turn, and then NULL. */
    struct vtkp_node *parent, *child, *next;
    struct vtkp_span *spans, *last_span; /* They locate an array's text, trimmed of blanks. */
};

struct vtkp_xml_tree {
    struct vtkp_node top; /* Its children are the root and the comments around that. */
    int64_t nodes;
    /* Parsing ends with this element, which is not among its parent's children. */
    const struct vtkp_node *appended;
    int64_t after_appended; /* This is the position after its opening tag. */
};

/* The tree must not move afterwards, since its nodes point to its top. */
int vtkp_parse_xml(const struct vtkp_input *input, struct vtkp_arena *arena,
                   struct vtkp_xml_tree *tree, struct vtkp_error *error);

#endif
