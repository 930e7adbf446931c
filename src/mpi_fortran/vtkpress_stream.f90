! vtkpress/stream.h for Fortran. The solver's series is written and closed by the module
! vtkpress_mpi.
module vtkpress_stream
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_mpi, only: vtkp_mpi_series
    implicit none
    private
    public :: vtkp_stream_split, vtkp_stream_series_create, vtkp_stream_series_fail
    public :: vtkp_stream_series_query, vtkp_stream, vtkp_stream_open, vtkp_stream_receive
    public :: vtkp_stream_forward, vtkp_stream_fail, vtkp_stream_query, vtkp_stream_close

    include 'stream_constants.inc'

    type :: vtkp_stream
        type(c_ptr) :: handle = c_null_ptr
    end type

    include 'vtkpress_stream.inc'

contains

    subroutine vtkp_stream_split(context, world, side, comm, intercomm, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: world, side
        integer(c_int), intent(out) :: comm, intercomm, status
        status = c_fortran_stream_split(context%handle, world, side, comm, intercomm)
    end subroutine

    subroutine vtkp_stream_series_create(context, comm, intercomm, series, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm, intercomm
        type(vtkp_mpi_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_fortran_stream_series_create(context%handle, comm, intercomm, series%handle)
    end subroutine

    ! An absent message means that of the series' context.
    subroutine vtkp_stream_series_fail(series, status, message)
        type(vtkp_mpi_series), intent(in) :: series
        integer(c_int), intent(in) :: status
        character(*), intent(in), optional :: message
        character(:, c_char), allocatable :: held
        if (present(message)) held = c_text(message)
        call tell(c_stream_series_fail(series%handle, status, held))
    end subroutine

    function vtkp_stream_series_query(series, fact) result(value)
        type(vtkp_mpi_series), intent(in) :: series
        integer(c_int), intent(in) :: fact
        integer(c_int64_t) :: value
        value = c_stream_series_query(series%handle, fact)
    end function

    subroutine vtkp_stream_open(context, comm, intercomm, stream, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm, intercomm
        type(vtkp_stream), intent(out) :: stream
        integer(c_int), intent(out) :: status
        status = c_fortran_stream_open(context%handle, comm, intercomm, stream%handle)
    end subroutine

    ! `has_step` is false at the end of the stream and after an error, and the time is then 0.
    subroutine vtkp_stream_receive(stream, dataset, time, has_step, status)
        type(vtkp_stream), intent(in) :: stream
        type(vtkp_dataset), intent(out) :: dataset
        real(c_double), intent(out) :: time
        logical, intent(out) :: has_step
        integer(c_int), intent(out) :: status
        status = c_stream_receive(stream%handle, dataset%handle, time)
        has_step = c_associated(dataset%handle)
        if (.not. has_step) time = 0
    end subroutine

    subroutine vtkp_stream_forward(stream, series, status)
        type(vtkp_stream), intent(in) :: stream
        type(vtkp_mpi_series), intent(in) :: series
        integer(c_int), intent(out) :: status
        status = c_stream_forward(stream%handle, series%handle)
    end subroutine

    ! An absent message means that of the stream's context.
    subroutine vtkp_stream_fail(stream, status, message)
        type(vtkp_stream), intent(in) :: stream
        integer(c_int), intent(in) :: status
        character(*), intent(in), optional :: message
        character(:, c_char), allocatable :: held
        if (present(message)) held = c_text(message)
        call tell(c_stream_fail(stream%handle, status, held))
    end subroutine

    function vtkp_stream_query(stream, fact) result(value)
        type(vtkp_stream), intent(in) :: stream
        integer(c_int), intent(in) :: fact
        integer(c_int64_t) :: value
        value = c_stream_query(stream%handle, fact)
    end function

    subroutine vtkp_stream_close(stream, status)
        type(vtkp_stream), intent(inout) :: stream
        integer(c_int), intent(out) :: status
        status = c_stream_close(stream%handle)
        stream%handle = c_null_ptr
    end subroutine
end module
