/* Goes through the steps of a .series. Like ParaView, it passes over comments and spare commas. */
#ifndef VTKP_SERIES_JSON_SCANNER_H
#define VTKP_SERIES_JSON_SCANNER_H

#include "series/index_format.h"

/* A step's text is the members of its object, as strict JSON. */
int vtkp_next_json_step(struct vtkp_step_scanner *scanner, struct vtkp_listed_step *step);

#endif
