/* Where VTKHDF holds the same data in another form than XML does. vtkpress diff looks past these,
 * so that a faithful conversion shows no difference. */
#ifndef VTKP_CLI_VTKHDF_FORMS_H
#define VTKP_CLI_VTKHDF_FORMS_H

#include "cli/comparison.h"

bool is_in_vtkhdf(const vtkp_reader *reader);

/* VTKHDF does not keep a grid's first index, so only its size and its place in space count. */
void compare_without_first_index(struct comparison *comparison, vtkp_reader *const *readers);

/* A step in XML repeats its time as a field array. VTKHDF has it only in the list of the steps. */
bool repeats_step_time(const struct comparison *comparison, vtkp_reader *reader, int64_t array);

/* The steps of VTKHDF have no names, and its blocks need distinct ones. So a conversion calls an
 * unnamed block "Block 3", and adds a number to a name that is repeated. */
bool have_same_name(vtkp_reader *const *readers, int64_t part);

/* A VTKHDF series lists every level of AMR at every step, while XML omits the empty last ones. This
 * counts the parts of one side without such levels as the other lacks. */
int64_t count_parts(vtkp_reader *const *readers, int side);

#endif
