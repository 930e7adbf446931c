/* The blocks of a MultiBlockDataSet or a PartitionedDataSetCollection. */
#ifndef VTKP_HDF5_READ_OUTLINE_H
#define VTKP_HDF5_READ_OUTLINE_H

#include "hdf5/read/session.h"

struct vtkp_h5_listed_block {
    const char *name, *group; /* The second is NULL unless the block is a dataset. */
    int depth;
    int64_t index;
};

/* Lists the blocks, each before those that it holds. The list lasts as long as the file. */
const struct vtkp_h5_listed_block *vtkp_h5_outline(struct vtkp_h5_session *session,
                                                   const char *root, bool is_collection,
                                                   int64_t *count);

#endif
