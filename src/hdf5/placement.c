#include "hdf5/placement.h"

#include "base/number.h"

int vtkp_join_h5_losses(struct vtkp_h5_loss *all, struct vtkp_h5_loss own, struct vtkp_error *error)
{
    if (!all->mode || !own.mode) {
        *all = all->mode ? *all : own;
        return VTKP_OK;
    }
    const bool counts_bits = own.mode == VTKP_OPT_KEEP_BITS;
    if (counts_bits != (all->mode == VTKP_OPT_KEEP_BITS))
        return VTKP_REFUSE(error, "VTKHDF records one bound for all steps and pieces of an array, "
                                  "so they cannot mix keep-bits with another bound");
    if (vtkp_is_before(all->max_error, own.max_error))
        all->max_error = own.max_error;
    if (all->mode != own.mode)
        *all = (struct vtkp_h5_loss){ VTKP_OPT_ABS_ERROR, all->max_error, all->max_error };
    else if (vtkp_is_before(all->bound, own.bound) != counts_bits)
        all->bound = own.bound;
    return VTKP_OK;
}

bool vtkp_is_sound_placement(const struct vtkp_h5_placement *placement)
{
    const struct vtkp_shape *shape = &placement->shape;
    const int64_t counts[] = { placement->stored_steps, placement->start, placement->end };
    bool is_sound = shape->type >= VTKP_INT8 && shape->type <= VTKP_STRING && shape->axes >= 1 &&
                    shape->axes <= VTKP_CHUNK_AXES + 1 && (uint64_t)shape->has_components <= 1 &&
                    (uint64_t)placement->filter <= VTKP_H5_ZFP &&
                    (placement->loss.mode == 0 || (placement->loss.mode >= VTKP_OPT_ABS_ERROR &&
                                                   placement->loss.mode <= VTKP_OPT_KEEP_BITS));
    for (size_t i = 0; i < VTKP_COUNT_OF(counts); i++)
        is_sound &= (uint64_t)counts[i] < VTKP_LARGEST_ARRAY;
    if (shape->type == VTKP_STRING)
        return is_sound && shape->axes == 1;
    is_sound &= shape->axes > shape->has_components &&
                (uint64_t)shape->has_boxes <= (placement->filter >= VTKP_H5_DELTA);
    int64_t in_chunk = 1, in_all = VTKP_MAX(placement->stored_steps, 1);
    for (int64_t axis = 0; is_sound && axis < shape->axes; axis++)
        is_sound = shape->lengths[axis] >= 0 && shape->chunk_lengths[axis] > 0 &&
                   vtkp_multiply(in_chunk, shape->chunk_lengths[axis], &in_chunk) &&
                   vtkp_multiply(in_all, VTKP_MAX(shape->lengths[axis], 1), &in_all) &&
                   in_chunk <= UINT32_MAX && in_all < VTKP_LARGEST_ARRAY;
    return is_sound;
}
