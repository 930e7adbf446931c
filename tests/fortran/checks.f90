module checks
    use, intrinsic :: iso_fortran_env, only: error_unit
    use vtkpress
    implicit none

    type(vtkp_context) :: context
    integer :: status

contains

    subroutine require(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (condition) return
        write (error_unit, '(4a)') 'failed: ', what, '; the message is: ', vtkp_message(context)
        error stop 1
    end subroutine

    subroutine ok(what)
        character(*), intent(in) :: what
        call require(status == VTKP_OK, what)
    end subroutine

    subroutine fails(expected, words)
        integer, intent(in) :: expected
        character(*), intent(in) :: words
        call require(status == expected .and. index(vtkp_message(context), words) > 0, words)
    end subroutine
end module
