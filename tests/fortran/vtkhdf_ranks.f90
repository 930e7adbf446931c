! Rank r has r points, so the first has none. The series is restarted with the ranks reversed.
program vtkhdf_ranks
    use mpi_f08
    use vtkpress_mpi
    use vtkpress_mpi_hdf5
    use checks
    use fillers
    implicit none

    type(vtkp_dataset) :: piece
    type(vtkp_mpi_series) :: series
    type(MPI_Comm) :: backwards
    type(ramp), target :: filler
    real, allocatable, target :: xyz(:, :)
    integer :: rank, provided

    call vtkp_context_create(context)
    call vtkp_mpi_hdf5_write(context, 0, piece, 'early.vtkhdf', status)
    call fails(VTKP_ERROR_ARGUMENT, 'MPI is not initialized')

    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, backwards)
    allocate (xyz(3, rank), source=real(rank))
    filler%scale = 10 * rank
    call vtkp_unstructured_create(context, vtkp_view(xyz, 3), piece)
    call vtkp_set_vertex_cells(piece)
    call vtkp_add_point_array(piece, 'ramp', vtkp_computed(filler, rank))
    call vtkp_mpi_hdf5_write(context, MPI_COMM_WORLD%mpi_val, piece, 'shared.vtkhdf', status)
    call ok('one file')

    call vtkp_set_options(context, 'mode=async', status)
    call vtkp_mpi_hdf5_series_create(context, MPI_COMM_WORLD%mpi_val, 'ranks.vtkhdf', series, &
        status)
    call vtkp_mpi_series_write(series, piece, 1.0_real64, status)
    call vtkp_mpi_series_write(series, piece, 3.0_real64, status)
    call vtkp_mpi_series_close(series, status)
    call ok('a series')
    call vtkp_mpi_hdf5_series_restart(context, backwards%mpi_val, 'ranks.vtkhdf', 2.0_real64, &
        series, status)
    call vtkp_mpi_series_write(series, piece, 2.0_real64, status)
    call vtkp_dataset_destroy(piece)
    call vtkp_context_destroy(context, status)
    call vtkp_mpi_series_close(series, status)
    call ok('a restart, closed last')

    deallocate (xyz)
    call MPI_Comm_free(backwards)
    call MPI_Finalize()
end program
