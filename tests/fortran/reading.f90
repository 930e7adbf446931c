program reading
    use, intrinsic :: iso_fortran_env, only: dp => real64, int64
    use checks
    implicit none

    type :: particle
        integer :: id = -1
        real(dp) :: x = -1, y = -1
    end type

    integer, target :: values(2, 4, 3)
    type(vtkp_dataset) :: image
    type(vtkp_reader) :: file, piece
    character(4) :: notes(3)
    character(3) :: short(3)
    integer :: i, pairs

    values = reshape([(i, i = 1, 24)], shape(values))
    call vtkp_context_create(context)
    call vtkp_image_create(context, [4, 3, 1], image, spacing=[0.5_dp, 2.0_dp, 3.0_dp])
    call vtkp_add_point_array(image, 'pairs', vtkp_view(values, 2))
    call vtkp_set_component_name(image, VTKP_POINT_DATA, 'pairs', 2, 'second')
    call vtkp_add_strings(image, VTKP_FIELD_DATA, 'notes', ['a   ', '    ', 'long'])
    call vtkp_add_strings(image, VTKP_FIELD_DATA, 'none', [character ::])
    call vtkp_write(context, image, 'read.vti', status)
    call vtkp_dataset_destroy(image)
    call vtkp_convert(context, 'read.vti', 'read.vti', status)
    call ok('converting')

    call vtkp_reader_open(context, 'missing.vti', file, status)
    call fails(VTKP_ERROR_IO, 'missing.vti')
    call vtkp_reader_open(context, 'read.vti', file, status)
    pairs = vtkp_find_array(file, VTKP_POINT_DATA, 'pairs')
    call queries()
    call numbers()

    call vtkp_read_strings(file, vtkp_find_array(file, VTKP_FIELD_DATA, 'notes'), notes, status)
    call require(status == VTKP_OK .and. all(notes == ['a   ', '    ', 'long']), 'strings')
    call vtkp_read_strings(file, vtkp_find_array(file, VTKP_FIELD_DATA, 'notes'), short, status)
    call fails(VTKP_ERROR_ARGUMENT, 'a string has 4 bytes')
    call vtkp_read_strings(file, vtkp_find_array(file, VTKP_FIELD_DATA, 'none'), notes, status)
    call fails(VTKP_ERROR_ARGUMENT, 'it has 0 strings, but the destination has 3')
    call vtkp_read_strings(file, pairs, notes, status)
    call fails(VTKP_ERROR_ARGUMENT, 'it holds numbers')

    call vtkp_reader_open_part(file, 1, piece, status)
    call vtkp_reader_close(file)
    call vtkp_read_dataset(piece, image, status)
    call vtkp_write(context, image, 'again.vti', status)
    call require(vtkp_report_int(context, VTKP_REPORT_ARRAYS) == 3, 'a loaded dataset')
    call vtkp_context_destroy(context, status)
    call vtkp_reader_close(piece)
    call vtkp_dataset_destroy(image)

contains

    subroutine queries()
        call require(pairs == 1, 'arrays count from 1')
        call require(vtkp_query_text(file, VTKP_QUERY_KIND) == 'ImageData', 'the kind')
        call require(vtkp_query_text(file, VTKP_QUERY_ARRAY_NAME, pairs) == 'pairs', 'the name')
        call require(vtkp_query_int(file, VTKP_QUERY_POINT_COUNT) == 12, 'the points')
        call require(vtkp_query_int(file, VTKP_QUERY_EXTENT, 2) == 3, 'the extent')
        call require(vtkp_query_real(file, VTKP_QUERY_SPACING, 1) == 0.5_dp, 'the spacing')
        call require(vtkp_query_component_name(file, pairs, 2) == 'second', 'a component')
        call require(vtkp_query_component_name(file, pairs, 1) == '', 'no component')
    end subroutine

    subroutine numbers()
        real, target :: padded(0:5, 0:4, 2)
        type(particle), target :: p(3)
        padded = -1
        call vtkp_read_array(file, pairs, vtkp_view(padded(1:4, 1:3, :), component_dim=3), status)
        call require(all(padded(1:4, 1:3, 2) == real(values(2, :, :))), 'within ghosts')
        call require(count(padded == -1) == size(padded) - size(values), 'the ghosts')
        call vtkp_read_range(file, pairs, 10, &
            vtkp_separate([vtkp_view(p%y, first=p(1)%y, last=p(3)%y), &
            vtkp_member(vtkp_view(p(1)%x), vtkp_view(p(3)%x), 3)]), status)
        call require(all(p%y == [19, 21, 23] .and. p%x == p%y + 1 .and. p%id == -1), 'members')
        call vtkp_read_range(file, pairs, 12_int64, vtkp_view(padded(:1, 0, 1), 2), status)
        call require(all(padded(:1, 0, 1) == [23, 24]), 'the last tuple')
        call vtkp_read_box(file, pairs, [1, 1, 0], [3, 2, 1], &
            vtkp_view(padded(1:3, 1:2, :), component_dim=3), status)
        call require(all(padded(1:3, 1:2, 2) == real(values(2, 2:4, 2:3))), 'a box')
        call vtkp_read_array(file, vtkp_find_array(file, VTKP_CELL_DATA, 'pears'), &
            vtkp_view(padded), status)
        call fails(VTKP_ERROR_ARGUMENT, "'pears': there is no such array")
    end subroutine
end program
