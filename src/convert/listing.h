/* Writes the steps of a collection as ParaView's .series. */
#ifndef VTKP_CONVERT_LISTING_H
#define VTKP_CONVERT_LISTING_H

#include "convert/rewrite.h"

/* Stages the new file in the transaction. */
int vtkp_list_steps(const struct vtkp_rewrite *rewrite, const char *path);

#endif
