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

    interface
        integer(c_int) function c_mpi_write(context, comm, piece, path) bind(c, &
            name='vtkp_fortran_mpi_write')
            import
            type(c_ptr), value :: context, piece
            integer(c_int), value :: comm
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_mpi_series_create(context, comm, path, series) bind(c, &
            name='vtkp_fortran_mpi_series_create')
            import
            type(c_ptr), value :: context
            integer(c_int), value :: comm
            character(kind=c_char), intent(in) :: path(*)
            type(c_ptr), intent(out) :: series
        end function

        integer(c_int) function c_mpi_series_restart(context, comm, path, time, series) bind(c, &
            name='vtkp_fortran_mpi_series_restart')
            import
            type(c_ptr), value :: context
            integer(c_int), value :: comm
            character(kind=c_char), intent(in) :: path(*)
            real(c_double), value :: time
            type(c_ptr), intent(out) :: series
        end function

        integer(c_int) function c_mpi_series_write(series, piece, time) bind(c, &
            name='vtkp_mpi_series_write')
            import
            type(c_ptr), value :: series, piece
            real(c_double), value :: time
        end function

        integer(c_int) function c_mpi_series_close(series) bind(c, name='vtkp_mpi_series_close')
            import
            type(c_ptr), value :: series
        end function
    end interface

contains

    subroutine vtkp_mpi_write(context, comm, piece, path, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        type(vtkp_dataset), intent(in) :: piece
        character(*), intent(in) :: path
        integer(c_int), intent(out) :: status
        status = c_mpi_write(context%handle, comm, piece%handle, c_text(path))
    end subroutine

    subroutine vtkp_mpi_series_create(context, comm, path, series, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        character(*), intent(in) :: path
        type(vtkp_mpi_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_mpi_series_create(context%handle, comm, c_text(path), series%handle)
    end subroutine

    subroutine vtkp_mpi_series_restart(context, comm, path, time, series, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        character(*), intent(in) :: path
        real(c_double), intent(in) :: time
        type(vtkp_mpi_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_mpi_series_restart(context%handle, comm, c_text(path), time, series%handle)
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
