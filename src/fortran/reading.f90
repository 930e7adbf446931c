! Readers: opening files, asking what they hold, reading arrays, and converting.
module vtkpress_reading
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_views
    implicit none
    private
    public :: vtkp_read_range, vtkp_query_text, vtkp_reader_open, vtkp_reader_open_part
    public :: vtkp_reader_close, vtkp_query_int, vtkp_query_real, vtkp_query_component_name
    public :: vtkp_find_array, vtkp_read_array, vtkp_read_strings, vtkp_read_dataset, vtkp_convert
    public :: vtkp_read_box, vtkp_reader_open_memory, vtkp_reader_open_dataset

    interface vtkp_read_range
        module procedure vtkp_read_range32, vtkp_read_range64
    end interface

    ! There are two procedures, since an optional argument may not decide a result's length.
    interface vtkp_query_text
        module procedure vtkp_query_text_at, vtkp_query_text_whole
    end interface

    include 'reading.inc'

contains

    subroutine vtkp_reader_open(context, path, reader, status)
        type(vtkp_context), intent(in) :: context
        character(*), intent(in) :: path
        type(vtkp_reader), intent(out) :: reader
        integer(c_int), intent(out) :: status
        status = c_reader_open(context%handle, c_text(path), reader%handle)
    end subroutine

    ! Borrows the bytes, so they must be a target, and contiguous.
    subroutine vtkp_reader_open_memory(context, bytes, reader, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int8_t), pointer, intent(in) :: bytes(:)
        type(vtkp_reader), intent(out) :: reader
        integer(c_int), intent(out) :: status
        integer(c_int64_t) :: size
        type(c_ptr) :: address
        call find_bytes(context, vtkp_view(bytes), address, size, status)
        if (status /= VTKP_OK) return
        status = c_reader_open_memory(context%handle, address, size, reader%handle)
    end subroutine

    subroutine vtkp_reader_open_dataset(context, dataset, reader, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: dataset
        type(vtkp_reader), intent(out) :: reader
        integer(c_int), intent(out) :: status
        status = c_reader_open_dataset(context%handle, dataset%handle, reader%handle)
    end subroutine

    subroutine vtkp_reader_open_part(reader, part, part_reader, status)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: part
        type(vtkp_reader), intent(out) :: part_reader
        integer(c_int), intent(out) :: status
        status = c_reader_open_part(reader%handle, from_zero(part), part_reader%handle)
    end subroutine

    subroutine vtkp_reader_close(reader)
        type(vtkp_reader), intent(inout) :: reader
        call c_reader_close(reader%handle)
        reader%handle = c_null_ptr
    end subroutine

    function vtkp_query_int(reader, fact, index) result(value)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: fact
        integer(c_int), intent(in), optional :: index
        integer(c_int64_t) :: value
        value = c_query_int(reader%handle, fact, from_zero(index))
    end function

    function vtkp_query_real(reader, fact, index) result(value)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: fact
        integer(c_int), intent(in), optional :: index
        real(c_double) :: value
        value = c_query_real(reader%handle, fact, from_zero(index))
    end function

    function vtkp_query_text_at(reader, fact, index) result(text)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: fact, index
        character(length_at(c_query_text(reader%handle, fact, from_zero(index)))) :: text
        call copy_text(c_query_text(reader%handle, fact, from_zero(index)), text)
    end function

    function vtkp_query_text_whole(reader, fact) result(text)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: fact
        character(length_at(c_query_text(reader%handle, fact, 0_c_int64_t))) :: text
        call copy_text(c_query_text(reader%handle, fact, 0_c_int64_t), text)
    end function

    function vtkp_query_component_name(reader, array, component) result(text)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: array, component
        character(length_at(c_query_component_name(reader%handle, from_zero(array), &
            component - 1))) :: text
        call copy_text(c_query_component_name(reader%handle, from_zero(array), component - 1), text)
    end function

    ! Returns 0 if there is no such array.
    function vtkp_find_array(reader, place, name) result(array)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: place
        character(*), intent(in) :: name
        integer(c_int) :: array
        array = int(c_find_array(reader%handle, place, c_text(name)) + 1, c_int)
    end function

    subroutine vtkp_read_array(reader, array, destination, status)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: array
        type(vtkp_array), intent(in) :: destination
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held
        status = c_read_array(reader%handle, from_zero(array), address_of(destination, held))
    end subroutine

    subroutine vtkp_read_range32(reader, array, first_tuple, destination, status)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: array, first_tuple
        type(vtkp_array), intent(in) :: destination
        integer(c_int), intent(out) :: status
        call vtkp_read_range64(reader, array, int(first_tuple, c_int64_t), destination, status)
    end subroutine

    subroutine vtkp_read_range64(reader, array, first_tuple, destination, status)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: array
        integer(c_int64_t), intent(in) :: first_tuple
        type(vtkp_array), intent(in) :: destination
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held
        status = c_read_range(reader%handle, from_zero(array), first_tuple - 1, &
            address_of(destination, held))
    end subroutine

    ! `first` is an index within the file's extent, which usually starts at 0.
    subroutine vtkp_read_box(reader, array, first, count, destination, status)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: array, first(3), count(3)
        type(vtkp_array), intent(in) :: destination
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held
        status = c_read_box(reader%handle, from_zero(array), int(first, c_int64_t), &
            int(count, c_int64_t), address_of(destination, held))
    end subroutine

    ! `strings` must have an element for each string, and room for the longest.
    subroutine vtkp_read_strings(reader, array, strings, status)
        type(vtkp_reader), intent(in) :: reader
        integer(c_int), intent(in) :: array
        character(*), intent(out), contiguous :: strings(:)
        integer(c_int), intent(out) :: status
        status = c_read_padded_strings(reader%handle, from_zero(array), strings, &
            size(strings, kind=c_int64_t), len(strings, kind=c_int64_t))
    end subroutine

    subroutine vtkp_read_dataset(reader, dataset, status)
        type(vtkp_reader), intent(in) :: reader
        type(vtkp_dataset), intent(out) :: dataset
        integer(c_int), intent(out) :: status
        status = c_read_dataset(reader%handle, dataset%handle)
    end subroutine

    subroutine vtkp_convert(context, in, out, status)
        type(vtkp_context), intent(in) :: context
        character(*), intent(in) :: in, out
        integer(c_int), intent(out) :: status
        status = c_convert(context%handle, c_text(in), c_text(out))
    end subroutine
end module
