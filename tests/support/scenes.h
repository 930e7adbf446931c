/* A dataset of each kind that uses most of what the kind offers. */
#ifndef VTKP_TESTS_SCENES_H
#define VTKP_TESTS_SCENES_H

#include "harness.h"

enum scene { IMAGE, RECTILINEAR, STRUCTURED, UNSTRUCTURED, POLYDATA, SCENES };

/* It has side^3 points. No call is checked: as for users, the write reports any failure. */
vtkp_dataset *make_scene(vtkp_context *maker, int scene, int side);

#endif
