/* Turns a dataset or a series of any format into one VTKHDF file. */
#ifndef VTKP_HDF5_CONVERT_H
#define VTKP_HDF5_CONVERT_H

#include <vtkpress/vtkpress.h>

/* The file appears whole or not at all. While a series is converted, only one step's mesh and one
 * array are in memory. What has not changed since the step before is not stored again. A dry run
 * only checks the options. */
int vtkp_convert_to_vtkhdf(vtkp_reader *reader, const char *path);

#endif
