#include "hdf5/names.h"

const char *const vtkp_h5_list_names[VTKP_MOST_CELL_LISTS] = { "Vertices", "Lines", "Polygons",
                                                               "Strips" };

const char *const vtkp_h5_coordinate_names[3] = { "XCoordinates", "YCoordinates", "ZCoordinates" };

const char *const vtkp_h5_coordinate_offset_names[3] = { "XCoordinatesOffsets",
                                                         "YCoordinatesOffsets",
                                                         "ZCoordinatesOffsets" };
