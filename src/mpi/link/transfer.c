#include "mpi/link/transfer.h"

int vtkp_threads_of(const vtkp_link *link)
{
    const int chosen = (int)vtkp_option(&link->context->options, VTKP_OPT_THREADS);
    return chosen > 0 ? chosen : link->threads;
}

void vtkp_fail_transfer(struct vtkp_transfer *transfer, int status, const struct vtkp_error *error)
{
    if (status == VTKP_OK || transfer->error.status != VTKP_OK)
        return;
    transfer->error = *error;
    transfer->error.status = status;
}

void vtkp_check_transfer(struct vtkp_transfer *transfer, int mpi_result)
{
    if (mpi_result != MPI_SUCCESS && transfer->error.status == VTKP_OK)
        vtkp_check_mpi(mpi_result, "reach the other rank", &transfer->error);
}

bool vtkp_has_completed(struct vtkp_transfer *transfer, MPI_Request *request, int *size)
{
    int has_completed = 0;
    MPI_Status status;
    const int result = MPI_Test(request, &has_completed, &status);
    vtkp_check_transfer(transfer, result);
    if (size && has_completed && result == MPI_SUCCESS)
        MPI_Get_count(&status, MPI_BYTE, size);
    return has_completed || result != MPI_SUCCESS;
}
