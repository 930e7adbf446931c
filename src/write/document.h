/* A dataset laid out as the arrays of a file, each with its plan and its method. */
#ifndef VTKP_WRITE_DOCUMENT_H
#define VTKP_WRITE_DOCUMENT_H

#include "block/queue.h"
#include "dataset/topology.h"

/* Points into itself, so it must stay where it is. */
struct vtkp_document {
    vtkp_context *context;
    const vtkp_dataset *dataset;
    struct vtkp_contents contents;
    struct vtkp_named_array **arrays; /* of each entry */
    int64_t field_count;              /* the entries before those of the piece */
    const double *time;
    bool needs_new_version; /* for Lagrange and Bezier hexahedra */
    struct vtkp_buffer xml; /* empty until it is printed */
    struct vtkp_topology topologies[VTKP_MOST_CELL_LISTS];
};

/* `time` overrides the dataset's unless it is NULL. Close the document whatever the status. */
int vtkp_lay_out(struct vtkp_document *document, vtkp_context *context, const vtkp_dataset *dataset,
                 const double *time);

/* The same in two steps. */
int vtkp_list_entries(struct vtkp_document *document, vtkp_context *context,
                      const vtkp_dataset *dataset, const double *time);
int vtkp_settle_entries(struct vtkp_document *document);

/* Between the two, for an unstructured grid that has cells but no faces. */
void vtkp_add_token_faces(struct vtkp_document *document);

/* And the second in parts, for ranks that agree on the measured ranges before these, and on
 * vtkp_gain_of_choices() between them. */
int vtkp_choose_for_entries(struct vtkp_document *document);
int vtkp_prepare_entries(struct vtkp_document *document, int64_t gain);

/* Sets each entry's estimate; that of a kept one is exact. */
int vtkp_estimate_document(struct vtkp_document *document);

/* Frees it, and replaces a bare "not valid" by the first cell at fault. Returns `status`. */
int vtkp_close_document(struct vtkp_document *document, int status);

VTKP_INLINE int vtkp_parts_in_file(const vtkp_dataset *dataset,
                                   const struct vtkp_topology *topology)
{
    bool has_faces = topology->faces || topology->has_token_faces;
    return VTKP_MIN(dataset->kind->cell_parts, has_faces ? VTKP_CELL_PARTS : VTKP_FACES);
}

#endif
