! Files, indexes and series.
module vtkpress_writing
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    implicit none
    private
    public :: vtkp_write, vtkp_estimate_size, vtkp_write_piece_index, vtkp_write_multiblock
    public :: vtkp_series_create, vtkp_series_restart, vtkp_series_write, vtkp_series_add
    public :: vtkp_series_close, vtkp_write_memory

    include 'writing.inc'

contains

    subroutine vtkp_write(context, dataset, path, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: dataset
        character(*), intent(in) :: path
        integer(c_int), intent(out) :: status
        status = c_write(context%handle, dataset%handle, c_text(path))
    end subroutine

    ! After a failure, `bytes` is not allocated.
    subroutine vtkp_write_memory(context, dataset, bytes, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int8_t), allocatable, intent(out) :: bytes(:)
        integer(c_int), intent(out) :: status
        integer(c_int8_t), pointer :: written(:)
        integer(c_int64_t) :: size
        type(c_ptr) :: address
        integer :: refusal
        status = c_write_memory(context%handle, dataset%handle, address, size)
        if (status /= VTKP_OK) return
        call c_f_pointer(address, written, [size])
        allocate (bytes, source=written, stat=refusal)
        call c_free(context%handle, address)
        if (refusal /= 0) status = fail(context, VTKP_ERROR_MEMORY, 'out of memory')
    end subroutine

    subroutine vtkp_estimate_size(context, dataset, place, name, size, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place
        character(*), intent(in), optional :: name
        integer(c_int64_t), intent(out) :: size
        integer(c_int), intent(out) :: status
        character(:, c_char), allocatable :: held
        if (present(name)) held = c_text(name)
        status = c_estimate_size(context%handle, dataset%handle, place, held, size)
    end subroutine

    subroutine vtkp_write_piece_index(context, model, files, path, status, extents)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: model
        character(*), intent(in) :: files(:), path
        integer(c_int), intent(out) :: status
        integer(c_int), intent(in), optional :: extents(6, size(files))
        type(string_list), target :: held
        integer(c_int64_t), allocatable :: wide(:, :)
        if (present(extents)) allocate (wide, source=int(extents, c_int64_t))
        status = c_write_piece_index(context%handle, model%handle, size(files, kind=c_int64_t), &
            list_address(files, .false., held), wide, c_text(path))
    end subroutine

    ! A blank file or name is none.
    subroutine vtkp_write_multiblock(context, files, path, status, names, depths, time)
        type(vtkp_context), intent(in) :: context
        character(*), intent(in) :: files(:), path
        integer(c_int), intent(out) :: status
        character(*), intent(in), optional :: names(size(files))
        integer(c_int), intent(in), optional :: depths(size(files))
        real(c_double), intent(in), optional :: time
        type(string_list), target :: held(2)
        real(c_double), allocatable :: times(:)
        if (present(time)) allocate (times, source=[time])
        status = c_write_multiblock(context%handle, size(files, kind=c_int64_t), &
            list_address(files, .true., held(1)), list_address(names, .true., held(2)), depths, &
            times, c_text(path))
    end subroutine

    subroutine vtkp_series_create(context, path, series, status)
        type(vtkp_context), intent(in) :: context
        character(*), intent(in) :: path
        type(vtkp_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_series_create(context%handle, c_text(path), series%handle)
    end subroutine

    ! huge(time) keeps all steps.
    subroutine vtkp_series_restart(context, path, time, series, status)
        type(vtkp_context), intent(in) :: context
        character(*), intent(in) :: path
        real(c_double), intent(in) :: time
        type(vtkp_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_series_restart(context%handle, c_text(path), time, series%handle)
    end subroutine

    subroutine vtkp_series_write(series, dataset, time, status)
        type(vtkp_series), intent(in) :: series
        type(vtkp_dataset), intent(in) :: dataset
        real(c_double), intent(in) :: time
        integer(c_int), intent(out) :: status
        status = c_series_write(series%handle, dataset%handle, time)
    end subroutine

    subroutine vtkp_series_add(series, file, time, status)
        type(vtkp_series), intent(in) :: series
        character(*), intent(in) :: file
        real(c_double), intent(in) :: time
        integer(c_int), intent(out) :: status
        status = c_series_add(series%handle, c_text(file), time)
    end subroutine

    subroutine vtkp_series_close(series, status)
        type(vtkp_series), intent(inout) :: series
        integer(c_int), intent(out) :: status
        status = c_series_close(series%handle)
        series%handle = c_null_ptr
    end subroutine
end module
