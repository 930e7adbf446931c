#include "mpi/consistency.h"

#include "block/ranges.h"

static int sum_gain(void *state, int status, int64_t *gain)
{
    VTKP_TRY(vtkp_allreduce(state, gain, 1, MPI_SUM));
    return status;
}

static int join_all_ranges(void *state, int status, struct vtkp_range *ranges, int64_t count)
{
    const struct vtkp_group *group = state;
    VTKP_TRY(vtkp_agree(group, status));
    enum { BATCH = 128 };
    for (int64_t batch; count > 0; count -= batch, ranges += batch) {
        int64_t keys[BATCH][2];
        batch = VTKP_MIN(count, (int64_t)BATCH);
        for (int64_t i = 0; i < batch; i++)
            vtkp_range_to_keys(ranges[i], keys[i]);
        VTKP_TRY(vtkp_allreduce(group, keys[0], 2 * batch, MPI_MIN));
        for (int64_t i = 0; i < batch; i++)
            ranges[i] = vtkp_range_from_keys(keys[i]);
    }
    return VTKP_OK;
}

int vtkp_prepare_bundles(const struct vtkp_group *group, struct vtkp_bundle *bundle)
{
    const struct vtkp_bundle_agreement agreement = { join_all_ranges, sum_gain, (void *)group };
    return vtkp_agree(group, vtkp_prepare_bundle(bundle, &agreement));
}

int vtkp_close_bundles(const struct vtkp_group *group, struct vtkp_bundle *bundle, int status)
{
    struct vtkp_error *error = &group->context->error;
    status = vtkp_agree(group, status);
    const struct vtkp_error agreed = *error;
    vtkp_close_bundle(bundle, status);
    if (status != VTKP_OK)
        vtkp_agree(group, strcmp(agreed.message, error->message) == 0 ? VTKP_OK : status);
    return status;
}
