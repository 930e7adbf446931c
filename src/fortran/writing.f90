! Files, indexes and series.
module vtkpress_writing
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    implicit none
    private
    public :: vtkp_write, vtkp_estimate_size, vtkp_write_piece_index, vtkp_write_multiblock
    public :: vtkp_series_create, vtkp_series_restart, vtkp_series_write, vtkp_series_add
    public :: vtkp_series_close

    interface
        integer(c_int) function c_write(context, dataset, path) bind(c, name='vtkp_write')
            import
            type(c_ptr), value :: context, dataset
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_estimate_size(context, dataset, place, name, size) bind(c, &
            name='vtkp_estimate_size')
            import
            type(c_ptr), value :: context, dataset, name
            integer(c_int), value :: place
            integer(c_int64_t), intent(out) :: size
        end function

        integer(c_int) function c_write_piece_index(context, model, count, files, extents, &
            path) bind(c, name='vtkp_write_piece_index')
            import
            type(c_ptr), value :: context, model, files
            integer(c_int64_t), value :: count
            integer(c_int64_t), intent(in), optional :: extents(*)
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_write_multiblock(context, count, files, names, depths, time, &
            path) bind(c, name='vtkp_write_multiblock')
            import
            type(c_ptr), value :: context, files, names
            integer(c_int64_t), value :: count
            integer(c_int32_t), intent(in), optional :: depths(*)
            real(c_double), intent(in), optional :: time
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_series_create(context, path, series) bind(c, &
            name='vtkp_series_create')
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
            type(c_ptr), intent(out) :: series
        end function

        integer(c_int) function c_series_restart(context, path, time, series) bind(c, &
            name='vtkp_series_restart')
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
            real(c_double), value :: time
            type(c_ptr), intent(out) :: series
        end function

        integer(c_int) function c_series_write(series, dataset, time) bind(c, &
            name='vtkp_series_write')
            import
            type(c_ptr), value :: series, dataset
            real(c_double), value :: time
        end function

        integer(c_int) function c_series_add(series, file, time) bind(c, name='vtkp_series_add')
            import
            type(c_ptr), value :: series
            character(kind=c_char), intent(in) :: file(*)
            real(c_double), value :: time
        end function

        integer(c_int) function c_series_close(series) bind(c, name='vtkp_series_close')
            import
            type(c_ptr), value :: series
        end function
    end interface

contains

    subroutine vtkp_write(context, dataset, path, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: dataset
        character(*), intent(in) :: path
        integer(c_int), intent(out) :: status
        status = c_write(context%handle, dataset%handle, c_text(path))
    end subroutine

    subroutine vtkp_estimate_size(context, dataset, place, name, size, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place
        character(*), intent(in), optional :: name
        integer(c_int64_t), intent(out) :: size
        integer(c_int), intent(out) :: status
        character(:, c_char), allocatable, target :: held
        status = c_estimate_size(context%handle, dataset%handle, place, text_address(name, &
            held), size)
    end subroutine

    subroutine vtkp_write_piece_index(context, model, files, path, status, extents)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: model
        character(*), intent(in) :: files(:), path
        integer(c_int), intent(out) :: status
        integer(c_int), intent(in), optional :: extents(6, size(files))
        type(string_list), target :: held
        integer(c_int64_t), allocatable :: wide(:, :)
        if (present(extents)) wide = extents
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
        status = c_write_multiblock(context%handle, size(files, kind=c_int64_t), &
            list_address(files, .true., held(1)), list_address(names, .true., held(2)), depths, &
            time, c_text(path))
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
