! Each rank but the last owns one row of cells; the last is empty.
program ranks
    use, intrinsic :: iso_fortran_env, only: dp => real64
    use mpi_f08
    use vtkpress_mpi
    use checks
    implicit none

    type(vtkp_dataset) :: piece
    type(vtkp_mpi_series) :: series
    type(MPI_Comm) :: backwards
    integer, allocatable, target :: cells(:)
    integer :: rank, count, i

    call vtkp_context_create(context)
    call vtkp_mpi_write(context, 0, piece, 'early.vti', status)
    call fails(VTKP_ERROR_ARGUMENT, 'MPI is not initialized')

    call MPI_Init_thread(MPI_THREAD_FUNNELED, i)
    call MPI_Comm_size(MPI_COMM_WORLD, count)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_split(MPI_COMM_WORLD, 0, count - rank, backwards)
    call MPI_Comm_rank(backwards, rank)

    allocate (cells(merge(0, 4, rank == count - 1)))
    cells = [(4 * rank + i, i = 1, size(cells))]
    call vtkp_image_create(context, [5, 2, 1] * min(size(cells), 1), piece)
    call vtkp_set_first_index(piece, [0, rank, 0])
    call vtkp_add_cell_array(piece, 'number', vtkp_view(cells))
    call vtkp_mpi_write(context, backwards%mpi_val, piece, 'shared.vti', status)
    call ok('one file')
    call vtkp_mpi_write(context, backwards%mpi_val, piece, 'spread.pvti', status)
    call ok('a file per rank')

    call vtkp_set_options(context, 'mode=async', status)
    call vtkp_mpi_series_create(context, backwards%mpi_val, 'ranks.pvd', series, status)
    call vtkp_mpi_series_write(series, piece, 1.0_dp, status)
    call vtkp_mpi_series_close(series, status)
    call vtkp_mpi_series_restart(context, backwards%mpi_val, 'ranks.pvd', 2.0_dp, series, status)
    cells(:) = -cells
    call vtkp_mpi_series_write(series, piece, 2.0_dp, status)
    call vtkp_mpi_series_close(series, status)
    call ok('a series')

    if (rank == 1) call vtkp_remove_array(piece, VTKP_CELL_DATA, 'number')
    call vtkp_mpi_write(context, backwards%mpi_val, piece, 'unlike.vti', status)
    call fails(VTKP_ERROR_ARGUMENT, 'rank 1')

    deallocate (cells)
    call vtkp_dataset_destroy(piece)
    call vtkp_context_destroy(context, status)
    call MPI_Comm_free(backwards)
    call MPI_Finalize()
end program
