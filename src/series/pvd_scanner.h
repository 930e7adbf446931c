/* Goes through the steps of a .pvd. A restart must work in a build without an XML library, and this
 * much of XML is all that it needs. */
#ifndef VTKP_SERIES_PVD_SCANNER_H
#define VTKP_SERIES_PVD_SCANNER_H

#include "series/index_format.h"

/* A step's text is the attributes of its element. */
int vtkp_next_pvd_step(struct vtkp_step_scanner *scanner, struct vtkp_listed_step *step);

#endif
