/* Removes the temporaries that a killed conversion has left beside the files of a plan. */
#ifndef VTKP_CONVERT_LEFTOVERS_H
#define VTKP_CONVERT_LEFTOVERS_H

#include "convert/plan.h"

int vtkp_remove_leftovers(const struct vtkp_plan *plan);

#endif
