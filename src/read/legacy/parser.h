/* The state while a legacy file is described, and the steps that all its sections share. */
#ifndef VTKP_READ_LEGACY_PARSER_H
#define VTKP_READ_LEGACY_PARSER_H

#include "read/legacy/scanner.h"

struct vtkp_parser {
    struct vtkp_scanner *scanner;
    struct vtkp_input_file *file;
    struct vtkp_legacy_file *legacy;
    struct vtkp_part piece;
    int major_version;
    int place;      /* The arrays that follow belong there. */
    int64_t tuples; /* POINT_DATA or CELL_DATA has stated this. */
    unsigned taken_roles[VTKP_PLACES];
};

VTKP_INLINE bool vtkp_is_ascii(const struct vtkp_parser *parser)
{
    return parser->legacy->index.stretches != NULL;
}

/* What the header of an array says. */
struct vtkp_array_header {
    const char *name;
    int place;
    int type, stored_type; /* The second is 0 if they are the same. */
    enum vtkp_legacy_encoding encoding;
    int64_t tuples, components;
    unsigned roles; /* The array gets those of these roles that no earlier array has. */
};

/* Sets the header's types and encoding from the next word. */
int vtkp_scan_type(struct vtkp_parser *parser, struct vtkp_array_header *header);

/* Adds a copy of `model` to the file's list of arrays. */
int vtkp_add_legacy_array(struct vtkp_parser *parser, struct vtkp_legacy_array model,
                          struct vtkp_legacy_array **array);

/* Finds the `run.count` values that follow the latest word, and passes over them. An ascii array
 * that `may_be_short` ends at the next keyword instead. */
int vtkp_pass_values(struct vtkp_parser *parser, const char *name, bool may_be_short,
                     struct vtkp_legacy_array *array);

/* Makes the array known under the header's name, in place of any earlier one of that name. */
int vtkp_declare_legacy_array(struct vtkp_parser *parser, const struct vtkp_array_header *header,
                              const struct vtkp_legacy_array *array,
                              struct vtkp_declaration **declaration);

/* Passes over the values that follow a header and over their METADATA, and adds and declares their
 * array. */
int vtkp_take_array(struct vtkp_parser *parser, const struct vtkp_array_header *header);

/* Returns NULL if the piece has no such array. */
VTKP_INLINE struct vtkp_legacy_array *vtkp_legacy_array_of(const struct vtkp_parser *parser,
                                                           int place, const char *name)
{
    const struct vtkp_declaration *declaration = vtkp_declared(&parser->piece, place, name);
    return declaration ? (struct vtkp_legacy_array *)declaration->handle : NULL;
}

#endif
