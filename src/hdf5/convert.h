/* Turns a dataset or a series of any format into one VTKHDF file. */
#ifndef VTKP_HDF5_CONVERT_H
#define VTKP_HDF5_CONVERT_H

#include <vtkpress/vtkpress.h>

/* The file appears whole or not at all. Of a series, it holds one step's mesh and one array at a
 * time, and stores once whatever is as in the step before. */
int vtkp_convert_to_vtkhdf(vtkp_reader *reader, const char *path);

#endif
