! The constants, the handles, and the passing of strings and statuses.
module vtkpress_base
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: vtkp_context, vtkp_dataset, vtkp_series, vtkp_reader, string_list
    public :: tell, c_text, length_at, copy_text, list_address, from_zero, value_or, fail

    ! The build makes this file from vtkpress.h. It also makes the .inc file of each module, which
    ! declares every C function vtkp_name() that the module calls as c_name().
    include 'constants.inc'

    ! Each holds C's pointer, so that a program in both languages can share it.
    type :: vtkp_context
        type(c_ptr) :: handle = c_null_ptr
    end type

    type :: vtkp_dataset
        type(c_ptr) :: handle = c_null_ptr
    end type

    type :: vtkp_series
        type(c_ptr) :: handle = c_null_ptr
    end type

    type :: vtkp_reader
        type(c_ptr) :: handle = c_null_ptr
    end type

    type :: string_list
        character(kind=c_char), allocatable :: bytes(:)
        type(c_ptr), allocatable :: pointers(:)
    end type

    include 'base.inc'

contains

    ! Stores C's status, if the caller has asked for it.
    subroutine tell(outcome, status)
        integer(c_int), intent(in) :: outcome
        integer(c_int), intent(out), optional :: status
        if (present(status)) status = outcome
    end subroutine

    ! Stores the message of a failure that only the Fortran side can see, and returns the status.
    integer(c_int) function fail(context, status, message)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: status
        character(*), intent(in) :: message
        fail = c_fortran_fail(context%handle, status, c_text(message))
    end function

    ! Results here have explicit lengths, as gfortran keeps a deferred one in a static variable
    ! that threads would share.
    pure function c_text(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1, c_char) :: c_text
        c_text = trim(text) // c_null_char
    end function

    pure integer function length_at(address)
        type(c_ptr), intent(in) :: address
        interface
            pure integer(c_size_t) function strlen(text) bind(c)
                import
                type(c_ptr), value :: text
            end function
        end interface
        length_at = 0
        if (c_associated(address)) length_at = int(strlen(address))
    end function

    subroutine copy_text(address, text)
        type(c_ptr), intent(in) :: address
        character(*), intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        integer :: i
        text = ''
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [length_at(address)])
        do i = 1, min(len(text), size(letters))
            text(i:i) = letters(i)
        end do
    end subroutine

    ! Returns C's list of the strings, or NULL if they are absent. It lasts as long as `held`.
    function list_address(strings, blank_is_null, held) result(address)
        character(*), intent(in), optional :: strings(:)
        logical, intent(in) :: blank_is_null
        type(string_list), intent(out), target :: held
        type(c_ptr) :: address
        integer(c_int64_t) :: i, at, length
        address = c_null_ptr
        if (.not. present(strings)) return
        allocate (held%bytes(sum(len_trim(strings, c_int64_t) + 1)), &
            held%pointers(size(strings) + 1))
        at = 1
        do i = 1, size(strings)
            length = len_trim(strings(i))
            held%bytes(at:at + length) = transfer(c_text(strings(i)), held%bytes)
            held%pointers(i) = c_loc(held%bytes(at))
            if (length == 0 .and. blank_is_null) held%pointers(i) = c_null_ptr
            at = at + length + 1
        end do
        address = c_loc(held%pointers)
    end function

    ! Fortran counts from 1, and C from 0. An absent index is the first.
    pure integer(c_int64_t) function from_zero(index)
        integer(c_int), intent(in), optional :: index
        from_zero = 0
        if (present(index)) from_zero = index - 1_c_int64_t
    end function

    pure integer(c_int) function value_or(given, default)
        integer(c_int), intent(in), optional :: given
        integer(c_int), intent(in) :: default
        value_or = default
        if (present(given)) value_or = given
    end function
end module
