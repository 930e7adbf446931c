/* Sends the values of a piece to the ranks that write the chunks in which they lie. */
#ifndef VTKP_HDF5_EXCHANGE_H
#define VTKP_HDF5_EXCHANGE_H

#include "hdf5/join.h"

/* A box of values that passes between two ranks. Both list their transfers in the same order, so
 * the messages need no headers. */
struct vtkp_h5_transfer {
    struct vtkp_h5_joined *joined;
    int64_t rank; /* It is the rank at the other end. */
    struct vtkp_tuple_box box;
    bool is_sent;
    struct vtkp_fragment share; /* A sender takes the values from here. */
    int64_t fragment;           /* A receiver gives them to the fragment of this number. */
    struct vtkp_view view;
};

/* Carries out the transfers of the join, on all ranks. */
int vtkp_exchange_values(struct vtkp_h5_join *join, struct vtkp_h5_layout *layout);

#endif
