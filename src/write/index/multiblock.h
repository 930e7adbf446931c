/* Prints the index of a tree of datasets: .vtm. */
#ifndef VTKP_WRITE_INDEX_MULTIBLOCK_H
#define VTKP_WRITE_INDEX_MULTIBLOCK_H

#include "dataset/composite.h"
#include "xml/markup.h"

enum vtkp_block_element { VTKP_DATASET_ELEMENT, VTKP_BLOCK_ELEMENT, VTKP_PIECE_ELEMENT };

struct vtkp_tree_printer {
    struct vtkp_xml *xml;
    int depth; /* So many elements are open. */
    enum vtkp_block_element open[VTKP_DEEPEST_BLOCK + 1];
    int64_t siblings[VTKP_DEEPEST_BLOCK + 2];
};

void vtkp_begin_tree(struct vtkp_tree_printer *printer, struct vtkp_xml *xml);

/* An element other than a DataSet holds the deeper ones that follow it. `depth` starts at 0. The
 * name and the file may be NULL. */
void vtkp_print_block(struct vtkp_tree_printer *printer, int depth, enum vtkp_block_element element,
                      const char *name, const char *file);

/* `time` may be NULL. */
void vtkp_end_tree(struct vtkp_tree_printer *printer, const double *time);

#endif
