! Lends an object of the user's to C, as the `user` pointer of a callback.
!
! A polymorphic object has no C address, so C gets that of a link inside it, which points back to
! the whole. Nothing is allocated, and so nothing has to be released after the last write.
module vtkpress_callbacks
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: vtkp_callback, is_lent, lend, find_callback

    ! An assignment to the object clears its link, or copies in that of another object. Either way,
    ! `home` then differs from the link's own address.
    type :: back_link
        class(vtkp_callback), pointer :: owner => null()
        type(c_ptr) :: home = c_null_ptr
    end type

    type, abstract :: vtkp_callback
        type(back_link), private :: vtkp_link = back_link()
    end type

contains

    logical function is_lent(callback)
        class(vtkp_callback), intent(in), target :: callback
        is_lent = c_associated(callback%vtkp_link%home, c_loc(callback%vtkp_link))
    end function

    ! An object that is lent already stays untouched, since a background write may be reading it.
    function lend(callback) result(user)
        class(vtkp_callback), intent(inout), target :: callback
        type(c_ptr) :: user
        user = c_loc(callback%vtkp_link)
        if (is_lent(callback)) return
        callback%vtkp_link%owner => callback
        callback%vtkp_link%home = user
    end function

    ! Gives null if the object has been assigned to since it was lent.
    subroutine find_callback(user, callback)
        type(c_ptr), intent(in) :: user
        class(vtkp_callback), pointer, intent(out) :: callback
        type(back_link), pointer :: found
        callback => null()
        call c_f_pointer(user, found)
        if (c_associated(found%home, user)) callback => found%owner
    end subroutine
end module
