! vtkpress/mpi_hdf5.h for Fortran. Its series are written and closed by the module vtkpress_mpi.
module vtkpress_mpi_hdf5
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_mpi, only: vtkp_mpi_series
    implicit none
    private
    public :: vtkp_mpi_hdf5_write, vtkp_mpi_hdf5_series_create, vtkp_mpi_hdf5_series_restart

    include 'vtkpress_mpi_hdf5.inc'

contains

    subroutine vtkp_mpi_hdf5_write(context, comm, piece, path, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        type(vtkp_dataset), intent(in) :: piece
        character(*), intent(in) :: path
        integer(c_int), intent(out) :: status
        status = c_fortran_mpi_hdf5_write(context%handle, comm, piece%handle, c_text(path))
    end subroutine

    subroutine vtkp_mpi_hdf5_series_create(context, comm, path, series, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        character(*), intent(in) :: path
        type(vtkp_mpi_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_fortran_mpi_hdf5_series_create(context%handle, comm, c_text(path), &
            series%handle)
    end subroutine

    subroutine vtkp_mpi_hdf5_series_restart(context, comm, path, time, series, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        character(*), intent(in) :: path
        real(c_double), intent(in) :: time
        type(vtkp_mpi_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_fortran_mpi_hdf5_series_restart(context%handle, comm, c_text(path), time, &
            series%handle)
    end subroutine
end module
