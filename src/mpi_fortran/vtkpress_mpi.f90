! vtkpress/mpi.h for Fortran. A communicator is the integer of `use mpi`, or comm%mpi_val.
module vtkpress_mpi
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    implicit none
    private
    public :: vtkp_mpi_series, vtkp_mpi_write, vtkp_mpi_series_create, vtkp_mpi_series_restart
    public :: vtkp_mpi_series_write, vtkp_mpi_series_close

    type :: vtkp_mpi_series
        type(c_ptr) :: handle = c_null_ptr
    end type

    include 'vtkpress_mpi.inc'

contains

    subroutine vtkp_mpi_write(context, comm, piece, path, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        type(vtkp_dataset), intent(in) :: piece
        character(*), intent(in) :: path
        integer(c_int), intent(out) :: status
        status = c_fortran_mpi_write(context%handle, comm, piece%handle, c_text(path))
    end subroutine

    subroutine vtkp_mpi_series_create(context, comm, path, series, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        character(*), intent(in) :: path
        type(vtkp_mpi_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_fortran_mpi_series_create(context%handle, comm, c_text(path), series%handle)
    end subroutine

    subroutine vtkp_mpi_series_restart(context, comm, path, time, series, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        character(*), intent(in) :: path
        real(c_double), intent(in) :: time
        type(vtkp_mpi_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_fortran_mpi_series_restart(context%handle, comm, c_text(path), time, &
            series%handle)
    end subroutine

    subroutine vtkp_mpi_series_write(series, piece, time, status)
        type(vtkp_mpi_series), intent(in) :: series
        type(vtkp_dataset), intent(in) :: piece
        real(c_double), intent(in) :: time
        integer(c_int), intent(out) :: status
        status = c_mpi_series_write(series%handle, piece%handle, time)
    end subroutine

    subroutine vtkp_mpi_series_close(series, status)
        type(vtkp_mpi_series), intent(inout) :: series
        integer(c_int), intent(out) :: status
        status = c_mpi_series_close(series%handle)
        series%handle = c_null_ptr
    end subroutine
end module
