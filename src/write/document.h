/* A dataset laid out as the arrays of a file, each with its plan and its method. */
#ifndef VTKP_WRITE_DOCUMENT_H
#define VTKP_WRITE_DOCUMENT_H

#include "block/prepare.h"
#include "dataset/topology.h"
#include "xml/markup.h"

/* It points into itself, so it must stay where it is. */
struct vtkp_document {
    vtkp_context *context;
    struct vtkp_call call;
    const vtkp_dataset *dataset;
    struct vtkp_contents contents;
    struct vtkp_named_array **arrays; /* It has the dataset's array for each entry. */
    struct vtkp_chunked *chunked;     /* It is NULL, or has one for each entry. */
    int64_t field_count;              /* The entries of the field data come first. */
    const double *time;
    bool needs_new_version; /* Lagrange and Bezier hexahedra do. */
    struct vtkp_topology topologies[VTKP_MOST_CELL_LISTS];
};

/* Lists the arrays of a checked dataset, which is no composite, as entries. `time` overrides the
 * dataset's unless it is NULL. Close the document whatever the status. */
int vtkp_open_document(struct vtkp_document *document, vtkp_context *context, struct vtkp_call call,
                       const vtkp_dataset *dataset, const struct vtkp_settings *settings,
                       const double *time);
void vtkp_close_document(struct vtkp_document *document);

/* Indexes the faces of polyhedra if they will be read: before planning for the samples of
 * sink-speed, and afterwards unless they are cached. */
int vtkp_index_faces(struct vtkp_document *document, bool is_planned);

/* If a cell is wrong, replaces the message by one that names the first, and returns true. */
bool vtkp_explain_bad_cell(const struct vtkp_document *document);

/* Drops the entries of the field data, since a file has only that of its first piece. */
void vtkp_drop_fields(struct vtkp_document *document);

/* Adds arrays of faces to an unstructured grid that has cells but no polyhedra. */
void vtkp_add_placeholder_faces(struct vtkp_document *document);

#endif
