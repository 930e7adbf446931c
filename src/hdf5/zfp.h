/* Compresses chunks for the HDF5 filter H5Z-ZFP. They have no header of their own, since the filter
 * keeps it in its parameters. */
#ifndef VTKP_HDF5_ZFP_H
#define VTKP_HDF5_ZFP_H

#include "codec/codec.h"

extern const struct vtkp_codec_info vtkp_linked_zfp;

enum { VTKP_ZFP_FILTER = 32013, VTKP_ZFP_MOST_PARAMETERS = 6 };

/* The chunk's max_error is that of its whole array. Returns the number of parameters, or 0 if
 * memory runs out or ZFP is not built in. */
size_t vtkp_zfp_parameters(const struct vtkp_chunk *chunk,
                           unsigned parameters[VTKP_ZFP_MOST_PARAMETERS]);

#endif
