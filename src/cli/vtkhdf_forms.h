/* Where VTKHDF holds the same data in another form than XML does. vtkpress diff looks past these,
 * so that a faithful conversion shows no difference. */
#ifndef VTKP_CLI_VTKHDF_FORMS_H
#define VTKP_CLI_VTKHDF_FORMS_H

#include "cli/comparison.h"

bool is_in_vtkhdf(const vtkp_reader *reader);

/* VTKHDF does not keep a grid's first index, so only its size and its place in space count. */
void compare_without_first_index(struct comparison *comparison, vtkp_reader *const *readers);

/* VTKHDF has one time for all of a multiblock or AMR. This gives it, or NaN. */
double time_of_composite(vtkp_reader *const *readers);

/* The two formats repeat the time of a step or composite as the field array TimeValue in different
 * places. This tells whether each of the files has either that time there, or no such array. */
bool only_repeat_time(const struct comparison *comparison, vtkp_reader *const *readers);

/* The steps of VTKHDF have no names, and its blocks need distinct ones. So a conversion calls an
 * unnamed block "Block 3", and adds a number to a name that is repeated. */
bool have_same_name(vtkp_reader *const *readers, int64_t part);

/* A VTKHDF series lists every level of AMR at every step, while XML omits the empty last ones. This
 * counts the parts of one side without such levels as the other lacks. */
int64_t count_parts(vtkp_reader *const *readers, int side);

#endif
