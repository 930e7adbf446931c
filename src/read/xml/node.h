/* Finds elements in the tree, and reads their attributes. A NULL node has nothing. */
#ifndef VTKP_READ_XML_NODE_H
#define VTKP_READ_XML_NODE_H

#include "array/rounding.h"
#include "read/xml/tree.h"

/* These give the first child or the next sibling named as in a list like "Block|Piece", or NULL. */
const struct vtkp_node *vtkp_child(const struct vtkp_node *node, const char *names);
const struct vtkp_node *vtkp_sibling(const struct vtkp_node *node, const char *names);

#define VTKP_ARRAY_ELEMENTS "DataArray|Array|PDataArray|PArray"

/* Visits every array in or below the node, in the file's order, until a visit fails. */
int vtkp_visit_array_nodes(const struct vtkp_node *node,
                           int (*visit)(void *state, const void *array), void *state);

/* Returns NULL if it is absent. */
const char *vtkp_attribute(const struct vtkp_node *node, const char *name);

/* These leave their result as it is if the attribute is absent. */
int vtkp_get_numbers(const struct vtkp_node *node, const char *name, int type, int count,
                     void *numbers, struct vtkp_error *error);
int vtkp_get_count(const struct vtkp_node *node, const char *name, int64_t *count,
                   struct vtkp_error *error);
int vtkp_get_choice(const struct vtkp_node *node, const char *name, const char *choices,
                    int *choice, struct vtkp_error *error);

/* This also takes a blank value for an absent one, as VTK does. */
int vtkp_get_optional_count(const struct vtkp_node *node, const char *name, int64_t *count,
                            struct vtkp_error *error);

/* Gives a vtkp_type, or VTKP_STRING or VTKP_BIT. */
int vtkp_get_type(const struct vtkp_node *array, int *type, struct vtkp_error *error);

/* Gives the rounding that an array records. What is not understood counts as no record. */
struct vtkp_rounding vtkp_get_rounding(const struct vtkp_node *array);

#endif
