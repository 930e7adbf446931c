/* Composites of small images, for tests on one process or many. */
#ifndef VTKP_TESTS_FOREST_H
#define VTKP_TESTS_FOREST_H

#include "harness.h"

enum sort { PIECES, MULTIBLOCK, AMR, SORTS };

/* Has the tiles from `first` up to `end`, which lie in a row along x. Each has the cell array
 * "number", which is `value` plus its own. The multiblock has them as "tiles", and tile 0 once more
 * as "group/single". In AMR, each has a finer box within it. No call is checked, since the
 * write reports any failure. */
vtkp_dataset *make_composite(vtkp_context *maker, int sort, int first, int end, double value);

/* Returns a digest of the index and the files that it lists, whatever their names. Without an index
 * it returns 0. */
uint64_t digest_of_listed(const char *index);

#endif
