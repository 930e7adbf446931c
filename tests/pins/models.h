/* The datasets whose files are pinned. Their floats come from integers by exact steps, so every
 * platform has the same. Changing a model changes all of its hashes. */
#ifndef VTKP_TESTS_PINS_MODELS_H
#define VTKP_TESTS_PINS_MODELS_H

#include "harness.h"

enum model {
    IMAGE_MODEL,
    MESH_MODEL,
    NOISE_MODEL, /* an image that no codec shrinks */
    RECTILINEAR_MODEL,
    STRUCTURED_MODEL,
    POLYDATA_MODEL,
    POLYHEDRA_MODEL,
    MODELS
};

struct model_file {
    const char *name, *path, *index_path;
};
extern const struct model_file model_files[MODELS];

/* Makes a dataset that lasts to the end of the test. Structured pieces are stacked along z. Of the
 * other kinds, piece 1 is empty and piece 2 is smaller than piece 0. */
vtkp_dataset *make_model(int model, int piece);

/* Views of the arrays "pressure", "velocity", "noise" and "label" of the image model. */
enum { MODEL_SIDE = 28, MODEL_ARRAYS = 4 };
void make_model_arrays(vtkp_array arrays[MODEL_ARRAYS]);

#endif
