/* Finds the field data that a conversion to VTKHDF leaves out, so that it can say so. A composite
 * or a series holds none but its time, which also replaces the times of its parts. */
#ifndef VTKP_HDF5_OMISSIONS_H
#define VTKP_HDF5_OMISSIONS_H

#include "read/reader.h"

/* The quoted names, each once. It starts as all zeros, and a list that is too long ends in "...".
 */
struct vtkp_h5_omissions {
    char names[400];
};

/* Gives the file's field array TimeValue, or NaN unless that is one finite number. */
int vtkp_read_time_value(vtkp_reader *reader, double *time);

/* Adds the file's field arrays that are lost when it is written with this time. That is NaN if
 * nothing around the file has one. */
int vtkp_add_omissions(struct vtkp_h5_omissions *omissions, vtkp_reader *reader, double time);

#endif
