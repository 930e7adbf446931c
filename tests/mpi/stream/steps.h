/* Series of every kind of dataset, written by the solver itself and through its consumers. */
#ifndef VTKP_TESTS_STEPS_H
#define VTKP_TESTS_STEPS_H

#include "forest.h"
#include "scenes.h"
#include "sides.h"

/* The scenes are followed by the sorts of composites, and by a mesh of one type of cells. */
enum { FIRST_COMPOSITE = SCENES, FLAT_MESH = FIRST_COMPOSITE + SORTS, KINDS, STEPS = 2 };

/* This solver rank's part of a step. Of several ranks, the second has nothing. */
vtkp_dataset *make_step(int kind, int step);

struct staging {
    int kind;
    const char *format;            /* It is what follows the stem of the series. */
    const char *solver, *consumer; /* The options of the direct series are the solver's. */
};

/* Writes the series directSUFFIX and stagedSUFFIX. */
void write_both(const struct staging *staging, int number);

/* These use each kind, format and way of compressing. */
extern const struct staging stagings[];
extern const int staging_count;

#endif
