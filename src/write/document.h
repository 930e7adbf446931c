/* A dataset laid out as XML text and the arrays that go with it. */
#ifndef VTKP_WRITE_DOCUMENT_H
#define VTKP_WRITE_DOCUMENT_H

#include "block/queue.h"
#include "dataset/topology.h"

/* Points into itself, so it must stay where it is. */
struct vtkp_document {
    vtkp_context *context;
    const vtkp_dataset *dataset;
    struct vtkp_contents contents;
    struct vtkp_buffer xml; /* up to the end of the dataset's element */
    struct vtkp_topology topologies[VTKP_MOST_CELL_LISTS];
};

/* `time` overrides the dataset's unless it is NULL. Free the document whatever the status. */
int vtkp_lay_out(struct vtkp_document *document, vtkp_context *context, const vtkp_dataset *dataset,
                 const double *time);

void vtkp_document_free(struct vtkp_document *document);

#endif
