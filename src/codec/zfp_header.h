/* The parameters of the HDF5 filter H5Z-ZFP, which are the header that its chunks lack. */
#ifndef VTKP_CODEC_ZFP_HEADER_H
#define VTKP_CODEC_ZFP_HEADER_H

#include "codec/chunk.h"

enum { VTKP_ZFP_FILTER = 32013, VTKP_ZFP_MOST_PARAMETERS = 6 };

/* The chunk's max_error is that of its whole array. Returns the number of parameters, or 0 if
 * memory runs out or ZFP is not built in. */
size_t vtkp_zfp_parameters(const struct vtkp_chunk *chunk,
                           unsigned parameters[VTKP_ZFP_MOST_PARAMETERS]);

#endif
